//! Limits that the providers of several workloads share.
//!
//! Each workload is planned apart, so it is given a share of the limits: the one at which it fares as it would on the
//! account. That follows from what all of them ask in each window, so peaks at different hours leave each nearly all.

use std::sync::Arc;

use serde_json::Value;

use super::{align, unit::Unit};
use crate::engine::{
    demand::Load,
    design::Pools,
    scenario::Scenario,
    serving::provider::{
        Limit, Provider,
        counting::{lasting_charge, limit_use},
    },
    stats::ratio,
    workload::Workload,
};

/// Reserved GPUs are taken to keep this part of their capacity away from the provider.
const GPU_USE: f64 = 0.8;
/// A small workload may use what is left of the account for so many requests at once.
const BURST_REQUESTS: f64 = 10.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Account {
    pub name: String,
    /// Each unit's name, and its share of the limits.
    pub shares: Vec<(String, f64)>,
    /// Of the tightest limit: the use in the busiest window, and what the units' own busiest windows add up to.
    pub peak_use: f64,
    pub sum_of_peaks: f64,
}

/// A limit's key in a provider's table.
pub fn key(limit: Limit) -> String {
    serde_json::json!(limit).as_str().unwrap_or_default().to_owned()
}

pub fn share_limits(units: &mut [Unit]) -> Vec<Account> {
    let mut holders: Vec<(String, Vec<(usize, usize)>)> = Vec::new();
    for (index, unit) in units.iter().enumerate() {
        for (place, provider) in
            unit.scenario.settings.providers.iter().enumerate().filter(|(_, it)| !it.account.is_empty())
        {
            match holders.iter_mut().find(|(name, _)| *name == provider.account) {
                Some((_, places)) => places.push((index, place)),
                None => holders.push((provider.account.clone(), vec![(index, place)])),
            }
        }
    }
    holders
        .into_iter()
        .filter(|(_, places)| places.len() > 1)
        .filter_map(|(name, places)| share(name, units, &places))
        .collect()
}

/// `places` are those of units, and of the provider in each. `None` for an account without limits.
fn share(name: String, units: &mut [Unit], places: &[(usize, usize)]) -> Option<Account> {
    let scenarios: Vec<Arc<Scenario>> =
        places.iter().map(|(unit, _)| units[*unit].scenario.clone()).collect();
    let stated =
        scenarios.iter().zip(places).map(|(scenario, (_, place))| &scenario.settings.providers[*place]);
    let providers = with_lowest_limits(&stated.collect::<Vec<_>>());
    let limits: Vec<Limit> = providers[0].limits().map(|(limit, _)| limit).collect();
    limits.first()?;
    let window = scenarios.iter().map(|scenario| scenario.window()).max();
    let build = |scenario: &Arc<Scenario>| {
        let mut scenario = Scenario::clone(scenario);
        // A link's plan then gets the shares that it was searched with.
        scenario.settings = scenario.settings.reopened();
        scenario.settings.demand.window = window;
        Workload::new(&scenario, None)
    };
    let workloads: Vec<Workload> = scenarios.iter().map(build).collect();
    let base = &workloads[align::base(workloads.iter().map(|it| (&it.scenario, &it.windows.timeline)))]
        .windows
        .timeline;
    let loads: Vec<Vec<Load>> = workloads
        .iter()
        .map(|it| align::aligned(&it.scenario, &it.windows.timeline, &beyond_gpus(it), base))
        .collect();

    // For each window, the use of the tightest limit: by each unit, and by all together.
    let mut sums = vec![vec![0.0; base.len]; limits.len()];
    let mut own_uses = Vec::new();
    for (provider, loads) in providers.iter().zip(&loads) {
        let uses: Vec<Vec<f64>> =
            limit_use(provider, loads, workloads[own_uses.len()].need.mix.input_cv, base)
                .into_iter()
                .map(|(_, uses)| uses)
                .collect();
        sums.iter_mut().flatten().zip(uses.iter().flatten()).for_each(|(sum, used)| *sum += used);
        own_uses.push(tightest(&uses));
    }
    let together = tightest(&sums);
    let mut shares = Vec::new();
    for (index, mut provider) in providers.into_iter().enumerate() {
        let (unit, place) = places[index];
        let share = own_share(&provider, &loads[index], &own_uses[index], &together);
        provider.limit_share *= share;
        Arc::make_mut(&mut units[unit].scenario).settings.providers[place] = provider;
        shares.push((units[unit].name.clone(), share));
    }
    Some(Account {
        name,
        shares,
        peak_use: peak(&together),
        sum_of_peaks: own_uses.iter().map(|uses| peak(uses)).sum(),
    })
}

/// Each provider with the lowest value that any of them states for each limit.
fn with_lowest_limits(providers: &[&Provider]) -> Vec<Provider> {
    let documents: Vec<Value> = providers.iter().map(|provider| serde_json::json!(provider)).collect();
    let lowest = |key: &str| {
        let stated = documents.iter().filter_map(|document| Some((document[key].as_f64()?, &document[key])));
        stated.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, value)| value.clone())
    };
    let lowered = |(provider, document): (&&Provider, &Value)| {
        let mut document = document.clone();
        for key in Limit::ALL.map(key) {
            lowest(&key).into_iter().for_each(|value| document[&key] = value);
        }
        serde_json::from_value(document).unwrap_or_else(|_| Provider::clone(provider))
    };
    providers.iter().zip(&documents).map(lowered).collect()
}

/// What may reach a provider in each window. GPUs that are left to the search are not counted on.
fn beyond_gpus(workload: &Workload) -> Vec<Load> {
    let served = GPU_USE * f64::from(Pools::given(workload).committed_replicas.unwrap_or(0));
    let rest = |(load, need): (&Load, &f64)| *load * (1.0 - ratio(served, *need)).max(0.0);
    workload.windows.loads.iter().zip(&workload.need.replicas).map(rest).collect()
}

fn tightest(uses: &[Vec<f64>]) -> Vec<f64> {
    (0..uses[0].len()).map(|window| uses.iter().map(|uses| uses[window]).fold(0.0, f64::max)).collect()
}

fn peak(uses: &[f64]) -> f64 {
    uses.iter().copied().fold(0.0, f64::max)
}

/// A unit's share of the account's limits.
///
/// Within the limits, it makes the unit's peak use equal to the account's: one that takes 30% of an account that peaks at
/// 60% gets half. Over them, it is the share at which the unit loses as many requests as the account would refuse it.
fn own_share(provider: &Provider, loads: &[Load], own: &[f64], together: &[f64]) -> f64 {
    let busy = || (0..loads.len()).filter(|window| loads[*window].requests > 0.0);
    let (own_peak, shared_peak) = (peak(own), busy().map(|window| together[window]).fold(0.0, f64::max));
    if own_peak == 0.0 {
        return (1.0 - peak(together)).max(0.0);
    }
    if shared_peak <= 1.0 {
        let total: Load = loads.iter().copied().sum();
        let burst = total * ratio(BURST_REQUESTS, total.requests);
        let of_limit = |(limit, value): (Limit, f64)| match limit {
            Limit::ConcurrentRequests => ratio(BURST_REQUESTS, value),
            _ => ratio(lasting_charge(provider, limit, &burst, 0.0), value),
        };
        let least = provider.limits().map(of_limit).fold(0.0, f64::max).min(1.0 - shared_peak + own_peak);
        return ratio(own_peak, shared_peak).max(least).min(1.0);
    }
    let lost = |uses: &[f64], share: f64| -> f64 {
        busy().map(|it| loads[it].requests * (1.0 - share / uses[it].max(f64::MIN_POSITIVE)).max(0.0)).sum()
    };
    let (refused, mut low, mut high) = (lost(together, 1.0), 0.0, own_peak.min(1.0));
    for _ in 0..40 {
        let middle = (low + high) / 2.0;
        *if lost(own, middle) > refused { &mut low } else { &mut high } = middle;
    }
    high
}
