//! One simulation with its bill, and how much its result owes to chance.

use serde::{Deserialize, Serialize};

use super::{runner::Runner, trial::Trial};
use crate::engine::{
    bill::{Bill, Cost},
    design::Design,
    flow::Flow,
    sim::Report,
    workload::Workload,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Simulated {
    pub report: Report,
    /// For the time that was simulated, and the flow model's figure for the same time.
    pub cost: Bill,
    pub estimated_cost: Bill,
    /// As if the whole month were like that time.
    pub cost_per_month: Bill,
}

impl Simulated {
    pub fn new(workload: &Workload, trial: &Trial, report: Report) -> Self {
        let (settings, fleet) = (workload.settings(), trial.design.fleet);
        let estimate = Flow::new(workload).reseeded(trial.seed).evaluate_between(
            &trial.design,
            report.from_s,
            report.to_s,
        );
        Self {
            cost: Bill::of(settings, fleet, &report.evaluation),
            estimated_cost: Bill::of(settings, fleet, &estimate),
            cost_per_month: Cost::of(workload, fleet, &report.evaluation).month(),
            report,
        }
    }
}

/// Each pair is the lowest and the highest of the runs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SeedRange {
    pub seeds: usize,
    pub seeds_meeting_target: usize,
    pub mean_missed_share: f64,
    pub missed_share: (f64, f64),
    pub ttft_p99_ms: (f64, f64),
    pub cost_per_month: (f64, f64),
}

/// Runs a trial on its own seed and those that follow, `seeds` in all. `first` is its own report, if that is at hand.
pub async fn over_seeds(
    workload: &Workload,
    trial: &Trial,
    first: Option<&Report>,
    seeds: u64,
    runner: &impl Runner,
) -> SeedRange {
    let system = |offset: u64| Trial { seed: trial.seed + offset, ..*trial }.system(workload);
    let others = runner.simulate((u64::from(first.is_some())..seeds).map(system).collect()).await;
    SeedRange::of(workload, &trial.design, &others.iter().chain(first).collect::<Vec<_>>())
}

impl SeedRange {
    fn of(workload: &Workload, design: &Design, reports: &[&Report]) -> Self {
        let range = |figure: &dyn Fn(&Report) -> f64| {
            let values = reports.iter().map(|report| figure(report));
            values.fold((f64::MAX, 0.0_f64), |(low, high), value| (low.min(value), high.max(value)))
        };
        Self {
            seeds: reports.len(),
            seeds_meeting_target: reports.iter().filter(|report| report.meets_target).count(),
            mean_missed_share: reports.iter().map(|report| report.missed_share / reports.len() as f64).sum(),
            missed_share: range(&|report| report.missed_share),
            ttft_p99_ms: range(&|report| report.ttft_ms.p99),
            cost_per_month: range(&|report| Cost::of(workload, design.fleet, &report.evaluation).per_month),
        }
    }
}
