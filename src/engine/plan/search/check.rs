//! Whether one fleet meets the target, over the whole period and in its busiest stretch.

use serde::Serialize;

use crate::engine::{
    plan::{
        Outcome, Plan,
        trial::{Period, Trial},
    },
    sim::Report,
    words,
};

/// A period with more requests than this is sampled.
pub(super) const SAMPLE_REQUESTS: f64 = 4e6;
/// A sample may use this part of the misses that the target allows. The rest is for its error.
const SAMPLE_MARGIN: f64 = 0.75;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Checked {
    #[serde(flatten)]
    pub outcome: Outcome,
    /// Over the whole period.
    pub simulated_missed_share: f64,
    pub busiest_missed_share: f64,
    /// Fleets are ranked by `outcome.cost`, which has no sampling error.
    pub simulated_cost_per_month: f64,
    /// Whether the whole period's figure comes from a sample of stretches.
    pub is_sampled: bool,
    pub passes: bool,
    /// What held requests up in the busiest stretch, in a sentence.
    pub bottleneck: String,
    #[serde(skip)]
    pub(super) judged_share: f64,
    #[serde(skip)]
    pub(super) requests: u64,
}

impl Checked {
    /// What was wrong with this fleet, if the one that passed costs much more.
    pub(super) fn why_dearer(&self, best: &Self) -> Option<String> {
        (best.outcome.cost.per_month > 1.1 * self.outcome.cost.per_month).then(|| {
            format!(
                " The estimate's own choice, at {}, missed {} at worst. {}",
                words::money(self.outcome.cost.per_month),
                words::percent(self.busiest_missed_share.max(self.simulated_missed_share)),
                self.bottleneck,
            )
        })
    }

    pub(super) fn rules_out(&self, other: &Outcome) -> bool {
        let (fleet, own) = (other.fleet, self.outcome.fleet);
        match self.passes {
            true => other.cost.per_month >= self.outcome.cost.per_month * (1.0 - 1e-9),
            false => {
                fleet.reserved_replicas <= own.reserved_replicas && fleet.max_replicas() <= own.max_replicas()
            }
        }
    }
}

impl Plan {
    pub async fn check(
        &self,
        outcome: Outcome,
        simulate: &impl AsyncFn(Vec<Trial>) -> Vec<Report>,
    ) -> Checked {
        let settings = outcome.fleet.applied_to(&self.settings);
        let sample = self.sample(&settings, outcome.fleet, SAMPLE_REQUESTS);
        let reports =
            simulate([vec![Trial::new(&settings, Period::Busiest)], sample.trials.clone()].concat()).await;
        let (busiest, whole) = (reports.first(), reports.get(1..).unwrap_or_default());
        let (simulated_missed_share, is_sampled) = (sample.missed_share(whole), !sample.is_whole_period());
        let busiest_missed_share = busiest.map_or(1.0, |report| report.missed_share);
        let margin = if is_sampled { SAMPLE_MARGIN } else { 1.0 };
        Checked {
            outcome,
            simulated_missed_share,
            busiest_missed_share,
            simulated_cost_per_month: sample.cost_per_month(whole, outcome.cost.per_month),
            is_sampled,
            passes: sample.meets_target(whole, margin * self.tiers.allowed_missed_share())
                && busiest.is_some_and(|report| report.meets_target),
            bottleneck: busiest.map(Report::describe_bottleneck).unwrap_or_default(),
            judged_share: busiest_missed_share.max(simulated_missed_share / margin),
            requests: reports.iter().map(|report| report.requests.offered).sum(),
        }
    }
}
