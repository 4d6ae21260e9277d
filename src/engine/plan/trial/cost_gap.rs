//! How far a simulation's cost lies from the estimate's for the same period.

use crate::engine::{sim::Report, words};

/// A smaller gap is not worth a reader's attention.
const LEAST_GAP: f64 = 0.05;

impl Report {
    /// `Simulated: 30% more`.
    pub fn cost_gap_in_brief(&self) -> Option<String> {
        Some(format!("Simulated{}: {}", if self.is_whole_period { "" } else { " peak" }, self.cost_gap()?))
    }

    pub fn describe_cost_gap(&self) -> Option<String> {
        let (gap, simulated) = (self.cost_gap()?, self.cost.total());
        let why = match simulated > self.estimated_cost.total() {
            true => {
                "The estimate goes by windows' means, while bursts keep more GPUs rented and spill to the API."
            }
            false => {
                "The estimate rents GPUs for whole windows, with the safety factor, and pays for requests that fail."
            }
        };
        Some(match self.is_whole_period {
            true => format!(
                "In the simulation a month costs {}, {gap} than estimated. {why}",
                words::money(self.cost_per_month.total())
            ),
            false => format!(
                "In the simulation the busiest stretch costs {}, {gap} than estimated. {why} A simulation of the whole period gives a month's figure.",
                words::money(simulated),
            ),
        })
    }

    fn cost_gap(&self) -> Option<String> {
        let gap = self.cost.total() / self.estimated_cost.total() - 1.0;
        (gap.is_finite() && gap.abs() >= LEAST_GAP)
            .then(|| format!("{} {}", words::percent(gap.abs()), if gap > 0.0 { "more" } else { "less" }))
    }
}
