//! The hour that a plan is tested in, and the plan held fixed for the test.

use serde::{Deserialize, Serialize};

use crate::engine::{
    demand::day::HOUR_S,
    plan::{
        Plan,
        trial::{Period, Trial},
    },
};

/// The busiest hour, or the busiest third of a period that is shorter than three.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub from_s: f64,
    pub to_s: f64,
}

impl Event {
    pub fn at_peak(plan: &Plan) -> Self {
        let (timeline, (first_s, last_s)) = (&plan.windows.timeline, plan.demand.covered_s);
        let length_s = HOUR_S.min((last_s - first_s) / 3.0);
        // Ties go to the window nearest the middle, which leaves room to warm up and to recover.
        let merit =
            |window: &usize| (plan.need().replicas[*window], -(window.abs_diff(timeline.len / 2) as f64));
        let counted = (0..timeline.len).filter(|window| plan.windows.counted[*window]);
        let busiest =
            counted.max_by(|a, b| merit(a).partial_cmp(&merit(b)).unwrap_or(std::cmp::Ordering::Equal));
        let middle_s = timeline.time_s(busiest.unwrap_or(0)) + f64::from(timeline.step_s) / 2.0;
        let from_s = (middle_s - length_s / 2.0).min(last_s - length_s).max(first_s);
        Self { from_s, to_s: from_s + length_s }
    }

    pub fn length_s(&self) -> f64 {
        self.to_s - self.from_s
    }
}

/// A simulation of a stretch with the fleet that `plan` chose, which no added demand can resize.
pub(super) fn fixed_fleet_trial(plan: &Plan, from_s: f64, to_s: f64) -> Trial {
    Trial::new(&plan.fleet.applied_to(&plan.settings), Period::Stretch { from_s, to_s })
}
