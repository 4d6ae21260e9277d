//! What a sample of simulations says of the whole period.

use crate::engine::{
    evaluation::Evaluation,
    sim::{Cause, Report},
    study::luck::Missed,
};

/// Starting a simulation and summing it up takes as long as this many requests.
pub const RUN_WORK: f64 = 3_000.0;

pub struct Finding {
    /// Its resources and shares. The misses are below.
    pub evaluation: Evaluation,
    /// The standard error of that evaluation's cost.
    pub cost_error_per_month: f64,
    pub missed_share: f64,
    /// Of the group that fares worse. See `verdict::judged_groups`.
    pub judged: Missed,
    /// Its range as it would be with no error of sampling.
    pub narrowest: (f64, f64),
    pub bottleneck: Option<Cause>,
    pub work: f64,
    pub can_grow: bool,
}

/// A request and one of the autoscaler's polls take about as long.
pub fn work_of(report: &Report, poll_s: f64) -> f64 {
    report.requests.offered as f64 + (report.to_s - report.from_s) / poll_s + RUN_WORK
}

/// Misses by cause, over reports that each have a weight.
#[derive(Default)]
pub struct Causes(Vec<(Cause, f64)>);

impl Causes {
    pub fn add(&mut self, report: &Report, weight: f64) {
        for (cause, misses) in &report.causes {
            let misses = *misses as f64 * weight / report.fraction;
            match self.0.iter_mut().find(|(known, _)| known == cause) {
                Some((_, sum)) => *sum += misses,
                None => self.0.push((*cause, misses)),
            }
        }
    }

    pub fn most(&self) -> Option<Cause> {
        self.0.iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(cause, _)| *cause)
    }
}
