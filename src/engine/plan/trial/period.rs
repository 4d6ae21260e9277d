//! The part of the demand that a trial covers.

use serde::{Deserialize, Serialize};

use crate::engine::{
    demand::{
        Demand,
        day::{DAY_S, HOUR_S},
    },
    plan::Plan,
    sim::Stretch,
};

/// Long enough for queues and token buckets to settle, and for a first burst replica to come.
const WARM_UP_S: f64 = 900.0;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Period {
    /// From an hour to a day around the peak: as much as the request budget allows.
    Busiest,
    All,
    /// On the demand's clock.
    Stretch {
        from_s: f64,
        to_s: f64,
    },
}

impl Period {
    /// The stretch, and the requests in it and in its warm-up.
    pub(super) fn stretch(self, plan: &Plan, demand: &Demand, budget: f64) -> (Stretch, f64) {
        let (first_s, last_s) = demand.covered_s;
        let loads = demand.loads();
        let requests = |stretch: &Stretch| -> f64 {
            let (timeline, range_s) = (&demand.timeline, (stretch.warm_up_from_s, stretch.to_s));
            let share = |step| {
                timeline.share_within(step, range_s)
                    / timeline.share_within(step, demand.covered_s).max(f64::MIN_POSITIVE)
            };
            let steps = timeline.step_at(range_s.0)..=timeline.step_at(range_s.1);
            steps.filter_map(|step| Some(loads.get(step)?.requests * share(step))).sum()
        };
        let between = |from_s: f64, to_s: f64| {
            let from_s = from_s.max(first_s).min(last_s);
            Stretch {
                warm_up_from_s: (from_s - WARM_UP_S).max(first_s),
                from_s,
                to_s: to_s.min(last_s).max(from_s),
            }
        };
        let stretch = match self {
            Self::All => between(first_s, last_s),
            Self::Stretch { from_s, to_s } => between(from_s, to_s),
            Self::Busiest => {
                let peak_s = peak_s(plan, demand);
                let around_peak = |half_hours: u32| {
                    let length_s = f64::from(half_hours) * 0.5 * HOUR_S;
                    let from_s = (peak_s - 0.5 * length_s).min(last_s - length_s).max(first_s);
                    between(
                        from_s,
                        if from_s + length_s >= last_s - 1e-3 { last_s } else { from_s + length_s },
                    )
                };
                let mut longest_first = (3..=(2.0 * DAY_S / HOUR_S) as u32).rev().map(around_peak);
                longest_first.find(|stretch| requests(stretch) <= budget).unwrap_or(around_peak(2))
            }
        };
        (stretch, requests(&stretch))
    }
}

/// The middle of the window that needs the most, or of its busiest step if it is over an hour long.
fn peak_s(plan: &Plan, demand: &Demand) -> f64 {
    let (windows, need) = (&plan.windows, &plan.need().replicas);
    let counted = (0..need.len()).filter(|window| windows.counted[*window]);
    let peak = counted.rev().max_by(|a, b| need[*a].total_cmp(&need[*b])).unwrap_or(0);
    let (from_s, to_s) = (windows.timeline.time_s(peak), windows.timeline.time_s(peak + 1));
    if to_s - from_s <= HOUR_S {
        return 0.5 * (from_s + to_s);
    }
    let (timeline, loads) = (&demand.timeline, demand.loads());
    let tokens = |step: &usize| loads.get(*step).map_or(0.0, |load| load.tokens());
    let steps = timeline.step_at(from_s)..=timeline.step_at(to_s - 1.0);
    steps.max_by(|a, b| tokens(a).total_cmp(&tokens(b))).map_or(from_s, |step| timeline.time_s(step))
}
