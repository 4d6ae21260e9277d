//! The instant estimate: a scenario sized, split over its tiers and priced.

use std::sync::Arc;

use super::{Cost, FleetSize, Need, Outcome, Scenario, Settings, TierShares, Tiers, fleet::MAX_REPLICAS};
use crate::engine::{
    demand::{Demand, Windows},
    stats::{Ranked, ratio},
    words,
};

/// What every view starts from. Sizing tables, headroom, return and the searches are its methods,
/// so that a slider pays only for those on screen.
#[derive(Debug, Clone, PartialEq)]
pub struct Plan {
    pub settings: Settings,
    pub demand: Demand,
    pub windows: Arc<Windows>,
    /// The need of the windows that count.
    pub ranked_need: Ranked,
    pub tiers: Tiers,
    pub fleet: FleetSize,
    pub cost: Cost,
    pub shares: TierShares,
    /// The estimate's figure. A simulation has the last word.
    pub missed_share: f64,
    /// The customers of a full estimate.
    pub(super) estimated_customers: Option<f64>,
}

impl Plan {
    pub fn estimate(scenario: &Scenario) -> Self {
        let settings = scenario.settings.clone();
        let (demand, windows) = scenario.windowed_demand();
        let need = Need::new(&settings, &demand, &windows);
        let windows = Arc::new(windows);
        let tiers = Tiers::new(&settings, windows.clone(), need, demand.burstiness);
        let ranked_need = Ranked::new(tiers.counted_need());
        let Outcome { fleet, cost, shares, missed_share } =
            tiers.outcome(FleetSize::planned(&settings, &ranked_need));
        let estimate = settings.demand.estimate.as_ref().filter(|_| scenario.profile.is_none());
        let estimated_customers =
            estimate.map(|estimate| f64::from(estimate.customers.count) * settings.demand.scale);
        Self {
            settings,
            demand,
            windows,
            ranked_need,
            tiers,
            fleet,
            cost,
            shares,
            missed_share,
            estimated_customers,
        }
    }

    pub fn need(&self) -> &Need {
        &self.tiers.need
    }

    pub fn outcome(&self) -> Outcome {
        Outcome { fleet: self.fleet, cost: self.cost, shares: self.shares, missed_share: self.missed_share }
    }

    pub fn has_demand(&self) -> bool {
        self.ranked_need.max() > 0.0
    }

    /// Whether the estimate expects the target to be met.
    pub fn meets_target(&self) -> bool {
        self.missed_share <= self.tiers.allowed_missed_share()
    }

    pub fn cost_per_million_tokens(&self) -> f64 {
        ratio(self.cost.per_month * 1e6, self.tiers.tokens_per_month())
    }

    /// `Reserve 24 H100s, burst to 72, send 3% to the API: $172k a month.`
    pub fn answer(&self) -> String {
        if !self.has_demand() && self.fleet.max_gpus == 0 {
            return "There is no demand, so there is nothing to buy.".to_owned();
        }
        self.describe(&self.outcome())
    }

    /// Any fleet on this demand, in the words of [`Self::answer`].
    pub fn describe(&self, outcome: &Outcome) -> String {
        let (Outcome { fleet, shares, cost, .. }, gpu) = (outcome, self.settings.deployment.gpu());
        let gpus = |count: u64| words::plural(count as f64, gpu);
        let mut parts = vec![match (fleet.reserved_gpus, fleet.max_burst_replicas) {
            (0, 0) => "Run no GPUs".to_owned(),
            (0, _) => format!("Reserve nothing, rent up to {} on demand", gpus(fleet.max_gpus)),
            (reserved, 0) => format!("Reserve {}", gpus(reserved)),
            (reserved, _) => {
                format!("Reserve {}, burst to {}", gpus(reserved), words::count(fleet.max_gpus as f64))
            }
        }];
        if shares.api > 0.0 {
            parts.push(format!("send {} to the API", words::percent(shares.api)));
        }
        if shares.unserved > 0.0 {
            parts.push(format!("leave {} over capacity", words::percent(shares.unserved)));
        }
        format!("{}: {} a month.", parts.join(", "), words::money(cost.per_month))
    }

    /// What the user should know before trusting the plan.
    pub fn warnings(&self) -> Vec<String> {
        let Settings { deployment, target, fleet, providers, .. } = &self.settings;
        if !self.has_demand() {
            return vec![
                "There is no demand to plan for. Raise the demand scale or open a usage file.".to_owned(),
            ];
        }
        let mut warnings = Vec::new();
        if self.fleet.max_gpus > 0 {
            warnings.extend(deployment.warnings(self.need().mix, target.tpot_ms));
            warnings.extend(self.out_of_reach());
            warnings.extend(self.tight_fleet());
            if fleet.on_demand_per_gpu_hour == 0.0 {
                warnings.push(
                    "GPUs are priced at $0, so any number of them costs nothing. Enter their price.".into(),
                );
            }
        }
        for provider in providers {
            let name = &provider.name;
            if provider.input_per_million == 0.0 && provider.output_per_million == 0.0 {
                warnings.push(format!(
                    "{name} is priced at $0, so what it serves costs nothing. Enter its prices."
                ));
            }
            if !self.tiers.is_timely(provider) {
                warnings.push(format!(
                    "{name} is assumed to be slower than the target, so all that it serves misses."
                ));
            }
        }
        if fleet.replicas_for(self.ranked_need.max()) == MAX_REPLICAS {
            let most = words::count(MAX_REPLICAS.into());
            warnings.push(format!(
                "The peak needs over {most} replicas, where counts stop. Check the scale and the hardware."
            ));
        }
        warnings
    }

    /// Why no number of these replicas meets the target, if that is so.
    pub fn out_of_reach(&self) -> Option<String> {
        (!self.need().can_meet_target).then(|| {
            format!(
                "No number of replicas meets the target: one that serves a mean request alone is already too slow for \
                 a first token within {} and each next within {}. Relax the target or choose faster hardware.",
                words::duration(self.settings.target.ttft_ms / 1e3),
                words::duration(self.settings.target.tpot_ms / 1e3),
            )
        })
    }

    /// The arithmetic says that the GPUs are enough, but they are so full that requests will wait.
    fn tight_fleet(&self) -> Option<String> {
        let load = ratio(self.ranked_need.percentile(95.0), self.fleet.max_replicas().into());
        (self.settings.providers.is_empty() && (0.9..=1.0).contains(&load)).then(|| {
            format!(
                "These GPUs run at {} load in busy windows, so requests will queue. See the simulation.",
                words::percent(load)
            )
        })
    }

    /// Everything that was assumed rather than measured, in sentences.
    pub fn assumptions(&self) -> Vec<String> {
        let mut assumptions = self.demand.assumptions.clone();
        assumptions.push(format!("Arrivals {}.", self.demand.burstiness.describe()));
        assumptions.push(format!(
            "A month is 730 hours like the {} of demand that were sized, with no further growth.",
            words::duration(self.ranked_need.values().len() as f64 * f64::from(self.windows.timeline.step_s)),
        ));
        if self.fleet.max_burst_replicas > 0
            || (self.fleet.max_gpus > 0 && !self.settings.providers.is_empty())
        {
            assumptions.push(
                "Cost goes by each window's mean. Bursts inside a window add to it, by as much as the simulation shows.".to_owned(),
            );
        }
        assumptions
    }
}
