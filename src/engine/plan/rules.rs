//! The field's rules of thumb, each applied to the user's own demand.

use serde::Serialize;

use super::{FleetSize, Outcome, Plan, fleet::whole_replicas, tiers::PriceList};
use crate::engine::stats::{Ranked, ratio};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Rule {
    pub name: &'static str,
    /// With the plan's own providers behind it.
    #[serde(flatten)]
    pub outcome: Outcome,
}

impl Plan {
    pub fn rules_of_thumb(&self) -> Vec<Rule> {
        let (need, settings) = (&self.ranked_need, &self.settings);
        // A quick estimate's loads hold its own growth buffer, and no margin may count twice.
        let mean = need.mean() / self.demand.margins.map_or(1.0, |margins| margins.growth_factor);
        let at = |percentile: f64| settings.fleet.replicas_at(need, percentile);
        let reserved = |replicas: f64| FleetSize::new(settings, whole_replicas(replicas), 0);
        let up_to_p95 = |percentile: f64| FleetSize::up_to(settings, at(percentile), at(95.0));
        let rules = [
            ("Mean load, no margin", reserved(mean)),
            ("Mean load × 1.25 safety", reserved(mean * 1.25)),
            (
                "Output tokens only, at P95",
                reserved(self.output_only_need().percentile(95.0) * settings.fleet.safety_factor),
            ),
            (
                "Reserve the discount's percentile, burst to P95",
                up_to_p95(100.0 * settings.fleet.reserved_discount),
            ),
            ("Reserve P50, burst to P95", up_to_p95(50.0)),
            ("Reserve P70, burst to P95", up_to_p95(70.0)),
            ("Reserve P90", reserved(at(90.0).into())),
            ("Reserve P99", reserved(at(99.0).into())),
            ("Reserve the peak", reserved(at(100.0).into())),
            ("Mean × 3 peak × 1.2 growth", reserved(mean * 3.0 * 1.2)),
            ("Mean × 5 peak × 1.3 growth", reserved(mean * 5.0 * 1.3)),
            ("Hold 3 × the peak", reserved(need.max() * 3.0)),
            ("Every margin stacked: 30 × the mean", reserved(mean * 5.0 * 1.3 * 1.25 / 0.8 * 3.0)),
        ];
        let mut prices = PriceList::new(&self.tiers);
        rules.map(|(name, fleet)| Rule { name, outcome: prices.outcome(fleet) }).into()
    }

    /// Need by a single tokens-a-second figure: that of a replica on short prompts.
    fn output_only_need(&self) -> Ranked {
        let window_s = f64::from(self.windows.timeline.step_s);
        Ranked::new(
            self.windows
                .counted_loads()
                .map(|load| ratio(load.output_tokens / window_s, self.need().decode_tokens_per_s)),
        )
    }
}
