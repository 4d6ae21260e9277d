//! The part of the demand that a trial covers.

use serde::{Deserialize, Serialize};

use crate::engine::{
    demand::{
        Demand,
        day::{DAY_S, HOUR_S},
    },
    sim::Stretch,
    workload::Workload,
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
    pub(super) fn stretch(self, workload: &Workload, budget: f64) -> (Stretch, f64) {
        let demand = workload.arriving();
        let (first_s, last_s) = demand.covered_s;
        let (loads, warm_up_s) = (demand.loads(), WARM_UP_S.max(workload.need.cache_warm_up_s()));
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
                warm_up_from_s: (from_s - warm_up_s).max(first_s),
                from_s,
                to_s: to_s.min(last_s).max(from_s),
            }
        };
        let stretch = match self {
            Self::All => between(first_s, last_s),
            Self::Stretch { from_s, to_s } => between(from_s, to_s),
            Self::Busiest => {
                let peak_s = peak_s(workload, demand);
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
fn peak_s(workload: &Workload, demand: &Demand) -> f64 {
    let (windows, peak) = (&workload.windows, workload.need.busiest(&workload.windows));
    let (from_s, to_s) = (windows.timeline.time_s(peak), windows.timeline.time_s(peak + 1));
    if to_s - from_s <= HOUR_S {
        return 0.5 * (from_s + to_s);
    }
    let (timeline, loads) = (&demand.timeline, demand.loads());
    let tokens = |step: &usize| loads.get(*step).map_or(0.0, |load| load.tokens());
    let steps = timeline.step_at(from_s)..=timeline.step_at(to_s - 1.0);
    steps.max_by(|a, b| tokens(a).total_cmp(&tokens(b))).map_or(from_s, |step| timeline.time_s(step))
}

/// The busiest hour, or the busiest third of a period that is shorter than three.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub from_s: f64,
    pub to_s: f64,
}

impl Event {
    pub fn at_peak(workload: &Workload) -> Self {
        let (timeline, (first_s, last_s)) = (&workload.windows.timeline, workload.demand.covered_s);
        let length_s = HOUR_S.min((last_s - first_s) / 3.0);
        // Ties go to the window nearest the middle, which leaves room to warm up and to recover.
        let merit =
            |window: &usize| (workload.need.replicas[*window], -(window.abs_diff(timeline.len / 2) as f64));
        let counted = (0..timeline.len).filter(|window| workload.windows.counted[*window]);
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
