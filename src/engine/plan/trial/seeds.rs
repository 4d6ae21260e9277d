//! How much a result owes to chance: one trial under several seeds.

use serde::Serialize;

use super::Trial;
use crate::engine::{sim::Report, words};

/// Each pair is the lowest and the highest of the runs.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SeedRange {
    pub seeds: usize,
    pub seeds_meeting_target: usize,
    pub missed_share: (f64, f64),
    pub ttft_p99_ms: (f64, f64),
    pub cost_per_month: (f64, f64),
}

impl SeedRange {
    /// Runs the seeds that follow the trial's own, whose report is `first`, up to `seeds` in all.
    pub async fn find(
        trial: &Trial,
        first: &Report,
        seeds: u64,
        simulate: impl AsyncFn(Vec<Trial>) -> Vec<Report>,
    ) -> Self {
        let reseeded = |offset: u64| {
            let mut trial = trial.clone();
            trial.settings.seed += offset;
            trial
        };
        let others = simulate((1..seeds).map(reseeded).collect()).await;
        let reports = || others.iter().chain([first]);
        let range = |figure: fn(&Report) -> f64| {
            reports()
                .map(figure)
                .fold((f64::MAX, 0.0_f64), |(low, high), value| (low.min(value), high.max(value)))
        };
        Self {
            seeds: reports().count(),
            seeds_meeting_target: reports().filter(|report| report.meets_target).count(),
            missed_share: range(|report| report.missed_share),
            ttft_p99_ms: range(|report| report.ttft_ms.p99),
            cost_per_month: range(|report| report.cost_per_month.total()),
        }
    }

    pub fn describe(&self) -> String {
        let range = |(low, high): (f64, f64), write: fn(f64) -> String| match (write(low), write(high)) {
            (low, high) if low == high => low,
            (low, high) => format!("{low} to {high}"),
        };
        format!(
            "The target is met under {} of {} seeds: {} of requests miss it, the P99 first token takes {}, and a month like this costs {}.",
            self.seeds_meeting_target,
            self.seeds,
            range(self.missed_share, words::percent),
            range(self.ttft_p99_ms, |ms| words::duration(ms / 1e3)),
            range(self.cost_per_month, words::money),
        )
    }
}
