//! Stress tests: one bad hour at the peak, simulated on the plan's own fleet.

use serde::{Deserialize, Serialize};

use super::{
    runner::Runner,
    trial::{Budget, Event, Period, Trial},
};
use crate::engine::{
    bill::Bill,
    demand::overlay::Surge,
    design::Design,
    random::nth_seed,
    sim::Report,
    stats::{mean_and_variance, ratio, student_t},
    verdict::Verdict,
    workload::Workload,
};

/// Parts of the event's length: the time watched before and after it, the time that a surge takes to
/// rise, and the time on target that counts as recovered.
const LEAD_IN: f64 = 0.5;
const AFTERMATH: f64 = 2.0;
const RISE: f64 = 1.0 / 6.0;
const SETTLED: f64 = 1.0 / 12.0;
/// Each test is run on so many seeds, with the same arrivals as the run that has nothing wrong.
const SEEDS: usize = 4;
const REQUESTS: f64 = 1.5e6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stress {
    Surge,
    LostReplica,
    NoBurst,
    ProviderOutage,
    LongPrompts,
}

impl Stress {
    pub const ALL: [Self; 5] =
        [Self::Surge, Self::LostReplica, Self::NoBurst, Self::ProviderOutage, Self::LongPrompts];

    pub fn label(self) -> &'static str {
        match self {
            Self::Surge => "A 5× surge",
            Self::LostReplica => "A lost replica",
            Self::NoBurst => "No burst GPUs to be had",
            Self::ProviderOutage => "A provider outage",
            Self::LongPrompts => "Prompts twice as long",
        }
    }

    /// Whether the plan has what it would take away.
    pub fn can_happen(self, workload: &Workload, design: &Design) -> bool {
        match self {
            Self::LostReplica => design.fleet.reserved_replicas > 0,
            Self::NoBurst => design.scales(),
            Self::ProviderOutage => !workload.settings().providers.is_empty(),
            Self::Surge | Self::LongPrompts => true,
        }
    }
}

/// Means over the seeds. Where a figure differs from the run with nothing wrong by no more than chance, that run's
/// figure is given, so that noise is not reported as harm.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StressResult {
    /// `None` with nothing wrong.
    pub stress: Option<Stress>,
    /// Time in which more requests missed the target than it allows.
    pub minutes_late: f64,
    /// Answered, but slower than the target.
    pub requests_late: f64,
    pub requests_lost: f64,
    pub recovery: Recovery,
    /// Over the same stretch with nothing wrong.
    pub extra_cost: f64,
    /// Instants, each with the share of the arrivals from then on that missed the target.
    pub missed_shares: Vec<(f64, f64)>,
}

impl StressResult {
    pub fn requests_missed(&self) -> f64 {
        self.requests_late + self.requests_lost
    }
}

/// Seconds from the end of the event until arrivals are on target again and stay so.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Recovery {
    After(f64),
    NotWithin(f64),
}

impl Recovery {
    fn of(late: &[bool], settled: usize, step_s: f64) -> Self {
        match late.windows(settled).position(|buckets| !buckets.contains(&true)) {
            Some(bucket) => Self::After(bucket as f64 * step_s),
            None => Self::NotWithin(late.len() as f64 * step_s),
        }
    }

    pub fn seconds(self) -> Option<f64> {
        match self {
            Self::After(seconds) => Some(seconds),
            Self::NotWithin(_) => None,
        }
    }
}

/// The result with nothing wrong, and then that of each of `stresses`.
pub async fn stress_tests(
    workload: &Workload,
    design: &Design,
    stresses: &[Stress],
    runner: &impl Runner,
) -> Vec<StressResult> {
    let test = Test { workload, design, event: Event::at_peak(workload) };
    let calm = test.run(None, runner).await;
    let mut results = vec![test.result(None, &calm, &calm)];
    for stress in stresses {
        runner.report(results.len() as f64 / (stresses.len() + 1) as f64);
        results.push(test.result(Some(*stress), &test.run(Some(*stress), runner).await, &calm));
    }
    results
}

struct Test<'a> {
    workload: &'a Workload,
    design: &'a Design,
    event: Event,
}

impl Test<'_> {
    async fn run(&self, stress: Option<Stress>, runner: &impl Runner) -> Vec<Report> {
        let (event, mut settings) = (self.event, self.workload.settings().clone());
        let period = Period::Stretch {
            from_s: event.from_s - LEAD_IN * event.length_s(),
            to_s: event.to_s + AFTERMATH * event.length_s(),
        };
        let mut trial = Trial { budget: Budget::of(REQUESTS), ..Trial::new(&settings, *self.design, period) };
        let during = (event.from_s, event.to_s);
        match stress {
            None => {}
            Some(Stress::Surge) => settings.overlays.stress = Some(self.surge(5.0, 1.0)),
            Some(Stress::LongPrompts) => settings.overlays.stress = Some(self.surge(1.0, 2.0)),
            Some(Stress::LostReplica) => trial.faults.lost_replicas = Some((1, during)),
            // By the peak the burst replicas are already running, so the shortage has to begin before it.
            Some(Stress::NoBurst) => trial.faults.no_burst = Some((f64::NEG_INFINITY, event.to_s)),
            Some(Stress::ProviderOutage) => trial.faults.provider_outage = Some(during),
        }
        let workload = self.workload.with_settings(settings);
        let system = |run: usize| Trial { seed: nth_seed(trial.seed, run), ..trial }.system(&workload);
        runner.simulate((0..SEEDS).map(system).collect()).await
    }

    fn surge(&self, multiple: f64, prompt_multiple: f64) -> Surge {
        let (minutes, (day, hour)) =
            (self.event.length_s() / 60.0, self.workload.demand.day_and_hour(self.event.from_s));
        Surge {
            multiple,
            prompt_multiple,
            rise_minutes: minutes * RISE,
            hold_minutes: minutes * (1.0 - RISE),
            fall_minutes: Some(0.0),
            day: Some(day),
            hour: Some(hour),
        }
    }

    fn result(&self, stress: Option<Stress>, reports: &[Report], calm: &[Report]) -> StressResult {
        let mean = |figure: &dyn Fn(&Report) -> f64| calm.iter().map(figure).sum::<f64>() / calm.len() as f64;
        // The mean difference from the runs with nothing wrong, or none if chance could have made it.
        let added = |figure: &dyn Fn(&Report) -> f64| {
            let differences: Vec<f64> =
                reports.iter().zip(calm).map(|(own, calm)| figure(own) - figure(calm)).collect();
            let (difference, variance) = mean_and_variance(&differences);
            let is_clear = difference.abs() > student_t(calm.len()) * (variance / calm.len() as f64).sqrt();
            // Harm that comes on every seed is no chance, however much its size varies.
            if is_clear || differences.iter().all(|difference| *difference > 0.0) { difference } else { 0.0 }
        };
        // A fault cannot help, though it may happen to start replicas that a later burst then finds ready.
        let harmed = |figure: &dyn Fn(&Report) -> f64| mean(figure) + added(figure).max(0.0);
        let series = &reports[0].series;
        let share = |bucket: usize| {
            let buckets = || reports.iter().map(|report| report.series.buckets[bucket]);
            ratio(buckets().map(|bucket| bucket.missed).sum(), buckets().map(|bucket| bucket.offered).sum())
        };
        let missed_shares: Vec<(f64, f64)> =
            (0..series.buckets.len()).map(|bucket| (series.time_s(bucket), share(bucket))).collect();
        let late: Vec<bool> =
            missed_shares.iter().map(|(_, share)| !Verdict::allows(&reports[0].target, *share)).collect();
        let ended = ((self.event.to_s - series.from_s) / series.step_s).round() as usize;
        let settled = (SETTLED * self.event.length_s() / series.step_s).ceil() as usize;
        let requests_late = |report: &Report| {
            report.series.buckets.iter().map(|bucket| (bucket.missed - bucket.failed).max(0.0)).sum()
        };
        let requests_lost = |report: &Report| report.series.buckets.iter().map(|bucket| bucket.failed).sum();
        let is_harmless = added(&requests_late) <= 0.0 && added(&requests_lost) <= 0.0;
        StressResult {
            stress,
            minutes_late: harmed(&minutes_late),
            requests_late: harmed(&requests_late),
            requests_lost: harmed(&requests_lost),
            recovery: match is_harmless {
                true => Recovery::After(0.0),
                false => Recovery::of(late.get(ended..).unwrap_or_default(), settled.max(1), series.step_s),
            },
            extra_cost: added(&|report| {
                Bill::of(self.workload.settings(), self.design.fleet, &report.evaluation).total()
            }),
            missed_shares,
        }
    }
}

fn minutes_late(report: &Report) -> f64 {
    let late = report
        .series
        .buckets
        .iter()
        .filter(|bucket| !Verdict::allows(&report.target, ratio(bucket.missed, bucket.offered)));
    late.count() as f64 * report.series.step_s / 60.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lull_is_not_a_recovery() {
        let late = [true, false, true, false, false, true];
        assert_eq!(Recovery::of(&late, 2, 30.0), Recovery::After(90.0));
        assert_eq!(Recovery::of(&late, 3, 30.0), Recovery::NotWithin(180.0));
    }
}
