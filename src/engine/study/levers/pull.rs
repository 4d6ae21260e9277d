//! Pulling a lever by a usual amount, and what stands in its way.

use serde::{Deserialize, Serialize};

use super::Lever;
use crate::engine::{
    demand::{Class, Demand, day::HOUR_S, lever::Levers},
    design::Design,
    scenario::{MAX_PROVIDERS, Settings},
    serving::provider::{Provider, presets::PRESETS},
    stats::{Ranked, ceil_whole, ratio},
    workload::Workload,
};

const QUOTA_PERCENTILE: f64 = 90.0;
const BATCH_WAIT_S: f64 = 2.0 * HOUR_S;
const MORE_GPUS_SHARE: f64 = 0.1;
const MAX_SAFETY_FACTOR: f64 = 3.0;

/// Why pulling a lever would do nothing as things stand.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Hindrance {
    NoTenants,
    NoBatchWork,
    NoJobs,
    NoPrices,
    NoLimits,
    NoProvider,
    TooManyProviders,
    NoGpus,
}

/// The scenario's settings with a lever pulled by a usual amount. `design` is the plan's.
pub fn pulled(lever: Lever, workload: &Workload, design: &Design) -> Settings {
    let mut pulled = workload.settings().reopened();
    match lever {
        Lever::Quota => pulled.tenancy.quota_tokens_per_minute = Some(usual_quota(&workload.demand)),
        Lever::Priority => {
            pulled.tenancy.priority = true;
            pulled.tenancy.batch_wait_s.get_or_insert(BATCH_WAIT_S);
        }
        Lever::ApiTier => {
            if let Some(provider) = pulled.providers.iter_mut().find(|provider| provider.sells_tokens()) {
                *provider = next_tier(provider);
            }
        }
        Lever::AnotherProvider => pulled.providers.extend(another_region(&workload.settings().providers)),
        Lever::MoreGpus => add_replicas(&mut pulled, &workload.need.ranked, design),
        _ => lever.copy(&Settings { levers: Levers::all_on(), ..Settings::default() }, &mut pulled),
    }
    pulled
}

pub fn hindrance(lever: Lever, workload: &Workload, design: &Design) -> Option<Hindrance> {
    let Settings { providers, levers, .. } = workload.settings();
    let has_batch = workload.demand.streams.iter().any(|stream| stream.class == Class::Batch);
    let first = providers.iter().find(|provider| provider.sells_tokens());
    let has_price = |input: Option<f64>, output: Option<f64>| first.is_some() || input.and(output).is_some();
    let (holds, hindrance) = match lever {
        Lever::Quota => (!workload.demand.tenants.is_empty(), Hindrance::NoTenants),
        Lever::Priority => (has_batch, Hindrance::NoBatchWork),
        Lever::Stagger => (has_batch, Hindrance::NoJobs),
        Lever::BatchApi => {
            let api = levers.batch_api.clone().unwrap_or_default();
            (has_price(api.input_per_million, api.output_per_million), Hindrance::NoPrices)
        }
        Lever::SmallerModel => {
            let model = levers.smaller_model.clone().unwrap_or_default();
            (has_price(model.input_per_million, model.output_per_million), Hindrance::NoPrices)
        }
        Lever::ApiTier => (first.is_some_and(|first| first.limits().next().is_some()), Hindrance::NoLimits),
        Lever::AnotherProvider if first.is_none() => (false, Hindrance::NoProvider),
        Lever::AnotherProvider => (providers.len() < MAX_PROVIDERS, Hindrance::TooManyProviders),
        Lever::MoreGpus => (design.fleet.max_gpus > 0, Hindrance::NoGpus),
        _ => return None,
    };
    (!holds).then_some(hindrance)
}

/// What the largest tenant stays under in nine windows of ten.
fn usual_quota(demand: &Demand) -> f64 {
    let minutes = f64::from(demand.timeline.step_s) / 60.0;
    let usual = |tenant: usize| {
        let loads = demand.tenant_loads(tenant).into_iter().filter(|load| load.tokens() > 0.0);
        Ranked::new(loads.map(|load| load.tokens() / minutes)).percentile(QUOTA_PERCENTILE)
    };
    let tokens = (0..demand.tenants.len()).map(usual).fold(1.0, f64::max);
    let unit = libm::pow(10.0, libm::log10(tokens).floor() - 1.0);
    ceil_whole(tokens / unit) * unit
}

/// The vendor's next tier, or twice the limits where none is known.
fn next_tier(provider: &Provider) -> Provider {
    let listed = PRESETS
        .vendor_of(provider)
        .and_then(|vendor| vendor.tiers_for(provider).skip_while(|tier| tier.tier != provider.tier).nth(1));
    listed.unwrap_or_else(|| provider.with_limits_times(2.0))
}

fn another_region(providers: &[Provider]) -> Option<Provider> {
    let first = providers
        .iter()
        .find(|provider| provider.sells_tokens())
        .filter(|_| providers.len() < MAX_PROVIDERS)?;
    let name = format!("{}, region {}", first.name, providers.len() + 1);
    Some(Provider { name, provisioned: None, ..first.clone() })
}

/// Adds a tenth more replicas, as spares where it can.
///
/// Where a percentile caps the fleet, spares would only take the place of burst replicas, so the safety factor rises
/// instead. A search would reserve that many fewer, so a fleet that is left to it is fixed first.
fn add_replicas(settings: &mut Settings, need: &Ranked, design: &Design) {
    let (fleet, replicas) = (&mut settings.fleet, f64::from(design.fleet.max_replicas()));
    let more = ceil_whole(replicas * MORE_GPUS_SHARE).max(1.0);
    let is_reserved_open = fleet.reserved_replicas.is_none() && fleet.reserved_percentile.is_none();
    let factor =
        |percentile: f64| (ratio(replicas + more, need.percentile(percentile)) * 100.0).floor() / 100.0;
    let followed = fleet.percentiles_in_use()[1].filter(|percentile| *percentile > 0.0 && !is_reserved_open);
    match followed.map(factor).filter(|factor| *factor > fleet.safety_factor && *factor <= MAX_SAFETY_FACTOR)
    {
        Some(factor) => fleet.safety_factor = factor,
        None => {
            if is_reserved_open || fleet.max_burst_replicas.is_none() {
                *settings = design.applied_to(settings);
            }
            settings.fleet.spare_replicas += more as u32;
        }
    }
}
