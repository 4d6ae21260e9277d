//! Provider limits against the demand: which binds first, which tier is enough, and what to ask for.

mod fit;

pub use self::fit::TierFit;
use super::{answer::Answer, evaluator::allowed_share, headroom::ceiling, runway::runway};
use crate::engine::{
    demand::{Load, day::MONTH_S},
    design::FleetSize,
    flow::Overflow,
    serving::provider::{
        Limit, Provider, counting,
        presets::{PRESETS, with_prices_of},
    },
    stats::{ratio, sort_by},
    workload::Workload,
};

/// The traffic that limits are held against.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Traffic {
    /// What the plan leaves for this provider.
    Planned { provider: usize },
    /// Everything, as if there were no GPUs and no units.
    All,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Limits {
    /// The provider in question; one with no limits and no prices if the plan has none.
    pub fit: TierFit,
    /// Its place in the list, and the fleet before it, if the traffic is that which the plan leaves for it.
    behind: (usize, Option<FleetSize>),
    /// A busy minute over its window's mean: what the target's share of requests needs under the burst setting.
    pub burst_factor: f64,
    /// For each limit that the provider has, its use in each window.
    pub uses: Vec<(Limit, Vec<f64>)>,
    /// The provider on each tier of its vendor, if its limits came from a preset.
    pub ladder: Vec<TierFit>,
    /// Each model whose vendor publishes its limits, cheapest first, on the smallest tier that passes or else the largest.
    pub offers: Vec<TierFit>,
}

pub fn limits(workload: &Workload, answer: &Answer, traffic: Traffic) -> Limits {
    let (settings, fleet) = (workload.settings(), answer.outcome.design.fleet);
    let burst_factor = workload.demand.burstiness.busy_minute(workload.window_s(), allowed_share(settings));
    let (index, planned) = match traffic {
        Traffic::Planned { provider }
            if provider > 0 || fleet.max_gpus > 0 || !fleet.provisioned.is_none() =>
        {
            (
                provider,
                answer
                    .overflow
                    .get(provider)
                    .filter(|overflow| overflow.mean.len() == workload.windows.loads.len()),
            )
        }
        _ => (settings.first_by_token().unwrap_or(0), None),
    };
    let loads = &workload.windows.loads;
    let all =
        || Overflow { mean: loads.clone(), busy: loads.iter().map(|load| *load * burst_factor).collect() };
    let offered = Offered { workload, loads: planned.cloned().unwrap_or_else(all) };
    let provider = settings.providers.get(index).cloned().unwrap_or_default();
    let use_of = |(limit, value): (Limit, f64)| {
        (limit, offered.needs(&provider, limit).into_iter().map(|need| Limit::use_of(need, value)).collect())
    };
    let ladder = PRESETS.vendor_of(&provider).into_iter().flat_map(|vendor| vendor.tiers_for(&provider));
    Limits {
        fit: offered.fit(&provider),
        behind: (index, planned.map(|_| fleet)),
        burst_factor,
        uses: provider.limits().map(use_of).collect(),
        ladder: offered.ladder(ladder),
        offers: offered.offers(&provider),
    }
}

/// For each provider that is on one of a known vendor's tiers, against what the plan sends it.
pub fn on_known_tiers(workload: &Workload, answer: &Answer) -> Vec<Limits> {
    let providers = workload.settings().providers.iter().enumerate();
    let known = providers.filter(|(_, it)| {
        it.sells_tokens() && it.limits().next().is_some() && PRESETS.vendor_of(it).is_some()
    });
    known.map(|(provider, _)| limits(workload, answer, Traffic::Planned { provider })).collect()
}

/// The traffic that reaches a provider.
struct Offered<'a> {
    workload: &'a Workload,
    loads: Overflow,
}

impl Offered<'_> {
    /// Bursts matter to a rate, and average out over a day's or a month's allowance.
    fn needs(&self, provider: &Provider, limit: Limit) -> Vec<f64> {
        let loads = if limit.is_allowance() { &self.loads.mean } else { &self.loads.busy };
        counting::needs(
            provider,
            limit,
            loads,
            self.workload.need.mix.input_cv,
            &self.workload.windows.timeline,
        )
    }

    fn fit(&self, provider: &Provider) -> TierFit {
        let counted =
            || self.loads.mean.iter().zip(&self.workload.windows.counted).filter(|(_, counted)| **counted);
        let counted_s = counted().count() as f64 * self.workload.window_s();
        TierFit {
            provider: provider.clone(),
            needs: Limit::ALL.map(|limit| self.needs(provider, limit).into_iter().fold(0.0, f64::max)),
            cost_per_month: ratio(
                provider.cost(&counted().map(|(load, _)| *load).sum::<Load>()) * MONTH_S,
                counted_s,
            ),
        }
    }

    /// A vendor's tiers count alike and cost the same, so their needs are worked out once.
    fn ladder(&self, mut tiers: impl Iterator<Item = Provider>) -> Vec<TierFit> {
        let Some(first) = tiers.next().map(|tier| self.fit(&tier)) else { return Vec::new() };
        [first.clone()]
            .into_iter()
            .chain(tiers.map(|provider| TierFit { provider, ..first.clone() }))
            .collect()
    }

    fn offers(&self, provider: &Provider) -> Vec<TierFit> {
        let mut offers = Vec::new();
        for vendor in &PRESETS.vendors {
            for price in vendor.models.iter().filter_map(|model| PRESETS.price(model)) {
                let priced = Provider { name: price.name.clone(), ..with_prices_of(provider, price) };
                let ladder = self.ladder(vendor.tiers_for(&priced));
                offers.extend(ladder.iter().find(|tier| tier.passes()).or(ladder.last()).cloned());
            }
        }
        sort_by(&mut offers, |a, b| a.cost_per_month.total_cmp(&b.cost_per_month));
        offers
    }
}

impl Limits {
    /// The days until the plan's ceiling is reached with the provider on this tier: the runway's own date.
    pub fn days_until_outgrown(&self, workload: &Workload, tier: &TierFit) -> Option<f64> {
        let (index, fleet) = self.behind;
        let on_tier = workload.with_terms(|settings| match settings.providers.get_mut(index) {
            Some(provider) => *provider = tier.provider.clone(),
            None => settings.providers.push(tier.provider.clone()),
        });
        runway(&on_tier, ceiling(&on_tier, fleet.unwrap_or_default()).as_ref()).runs_out()?.in_days
    }

    pub fn smallest_passing_tier(&self) -> Option<&TierFit> {
        self.ladder.iter().find(|tier| tier.passes())
    }
}
