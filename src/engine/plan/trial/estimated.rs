//! The estimate's cost of a simulated period, to set beside the simulation's.

use crate::engine::{demand::day::MONTH_S, plan::Plan, sim::report::Cost};

impl Plan {
    /// At the mean rate of the windows that the period touches.
    pub(super) fn cost_between(&self, from_s: f64, to_s: f64) -> Cost {
        let timeline = &self.windows.timeline;
        let windows = timeline.step_at(from_s)..timeline.step_at(to_s - 1e-3) + 1;
        let (cost, months) = (self.tiers.within(windows).outcome(self.fleet).cost, (to_s - from_s) / MONTH_S);
        Cost {
            reserved: cost.reserved_per_month * months,
            burst: cost.burst_per_month * months,
            api: cost.api_per_month * months,
            side: cost.diverted_per_month * months,
            staff: cost.staff_per_month * months,
        }
    }
}
