//! The plan's cost, shared out over its customers.

use foldhash::HashMap;

use crate::engine::{
    demand::{
        Load,
        day::{HOUR_S, MONTH_S},
        usage::{Account, name_key},
    },
    scenario::Settings,
    serving::hardware::{Capacity, Mix},
    stats::ratio,
    study::evaluator::Outcome,
    workload::{Workload, customers::CustomerBase},
};

/// A month's cost, by what it is shared out by.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct CostShares {
    pub by_tokens: f64,
    pub by_replica_time: f64,
    pub by_peak: f64,
}

impl CostShares {
    pub fn of(workload: &Workload, outcome: &Outcome) -> Self {
        let (cost, fleet, need) = (&outcome.cost, outcome.design.fleet, &workload.need.ranked);
        let on_gpus = cost.reserved_per_month + cost.burst_per_month + cost.staff_per_month;
        // Reserved replicas above the peak are nobody's doing, and go with the replica time.
        let held = f64::from(fleet.reserved_replicas).min(need.max());
        let busy: f64 = need.values().iter().map(|need| need.min(held)).sum();
        let room = held * need.values().len() as f64;
        let reserved_per_gpu_hour =
            ratio(cost.reserved_per_month, fleet.reserved_gpus as f64 * MONTH_S / HOUR_S);
        let dearer = cost.burst_per_month - cost.burst_gpu_hours_per_month * reserved_per_gpu_hour;
        let by_peak = match held > 0.0 && need.max() > need.mean() * (1.0 + 1e-9) {
            true => cost.reserved_per_month * ratio(room - busy, room).max(0.0) + dearer.max(0.0),
            false => 0.0,
        };
        Self { by_tokens: (cost.per_month - on_gpus).max(0.0), by_replica_time: on_gpus - by_peak, by_peak }
    }

    pub fn times(self, factor: f64) -> Self {
        Self {
            by_tokens: self.by_tokens * factor,
            by_replica_time: self.by_replica_time * factor,
            by_peak: self.by_peak * factor,
        }
    }

    fn total(self) -> f64 {
        self.by_tokens + self.by_replica_time + self.by_peak
    }
}

/// A month's cost of each of `base`'s accounts, over all the workloads that serve them.
pub(super) fn costs(base: &CustomerBase, planned: &[(&Workload, CostShares)]) -> (Vec<f64>, CostShares) {
    let (mut costs, mut total) = (vec![0.0; base.roster.accounts.len()], CostShares::default());
    for &(workload, shares) in planned {
        total.by_tokens += shares.by_tokens;
        total.by_replica_time += shares.by_replica_time;
        total.by_peak += shares.by_peak;
        let other = (!base.is_of(&workload.scenario)).then(|| CustomerBase::of(&workload.scenario));
        match other.as_ref().map_or(Some(base), Option::as_ref) {
            Some(own) => {
                let rates = Rates::new(workload, own, shares);
                let each = own.roster.accounts.iter().map(|account| rates.cost(own, account));
                match other {
                    None => costs.iter_mut().zip(each).for_each(|(sum, cost)| *sum += cost),
                    Some(_) => carry_over(own, each, base, &mut costs),
                }
            }
            None => _ = spread(shares.total(), base, |_| true, &mut costs),
        }
    }
    (costs, total)
}

/// From one workload's customers to the same among all: by name, and for those who have none by their plan.
fn carry_over(own: &CustomerBase, each: impl Iterator<Item = f64>, base: &CustomerBase, costs: &mut [f64]) {
    let named = base.roster.accounts.iter().map(|account| account.name.as_str()).zip(0..);
    let places: HashMap<&str, usize> = named.filter(|(name, _)| !name.is_empty()).collect();
    let mut unnamed = vec![[0.0; 2]; own.roster.plans.len()];
    let mut is_known = vec![false; costs.len()];
    for (account, cost) in own.roster.accounts.iter().zip(each) {
        match places.get(account.name.as_str()) {
            Some(&place) => (costs[place], is_known[place]) = (costs[place] + cost, true),
            None => unnamed[account.plan][usize::from(account.count > 0.0)] += cost,
        }
    }
    let keys: Vec<String> = base.roster.plans.iter().map(|plan| name_key(&plan.name)).collect();
    for (plan, by_kind) in own.roster.plans.iter().zip(unnamed) {
        for (cost, has_customers) in by_kind.into_iter().zip([false, true]).filter(|(cost, _)| *cost > 0.0) {
            let key = name_key(&plan.name);
            let is_like = |place: usize| {
                let account = &base.roster.accounts[place];
                !is_known[place] && (account.count > 0.0) == has_customers && keys[account.plan] == key
            };
            _ = spread(cost, base, is_like, costs) || spread(cost, base, |_| true, costs);
        }
    }
}

/// By tokens, over the accounts whose place meets a condition. False if they have none.
fn spread(cost: f64, base: &CustomerBase, holds: impl Fn(usize) -> bool, costs: &mut [f64]) -> bool {
    let tokens = |(place, account)| {
        if holds(place) { base.billed_tokens(account) * base.weight(account) } else { 0.0 }
    };
    let weights: Vec<f64> = base.roster.accounts.iter().enumerate().map(tokens).collect();
    let all = weights.iter().sum();
    costs.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += cost * ratio(weight, all));
    all > 0.0
}

/// What each token of an account's `load` costs, and each of its `peak`: the capacity that idles for its sake.
struct Rates {
    load: Load,
    peak: Load,
    /// Where nobody uses anything, all customers share the cost alike.
    per_customer: f64,
}

impl Rates {
    fn new(workload: &Workload, base: &CustomerBase, shares: CostShares) -> Self {
        let (mut load, mut peak, mut count) = (Load::default(), Load::default(), 0.0);
        for account in &base.roster.accounts {
            let weight = base.weight(account);
            load += base.month(account.load) * weight;
            peak += base.month(account.peak) * weight;
            count += account.count * weight;
        }
        let (time, price) = (replica_time(workload), api_price(workload.settings()));
        let rates = |cost: f64, weights: Load, total: Load| {
            let by =
                [weights, Load::request(1.0, 1.0)].into_iter().find(|weights| dot(*weights, total) > 0.0)?;
            Some(by * (cost / dot(by, total)))
        };
        let peak = rates(shares.by_peak, time, peak);
        let on_gpus = shares.by_replica_time + if peak.is_none() { shares.by_peak } else { 0.0 };
        let load = rates(on_gpus, time, load).zip(rates(shares.by_tokens, price, load)).map(|(a, b)| a + b);
        Self {
            per_customer: if load.is_none() { ratio(on_gpus + shares.by_tokens, count) } else { 0.0 },
            load: load.unwrap_or_default(),
            peak: peak.unwrap_or_default(),
        }
    }

    /// A month's cost of all that an account stands for.
    fn cost(&self, base: &CustomerBase, account: &Account) -> f64 {
        let used = dot(self.load, base.month(account.load)) + dot(self.peak, base.month(account.peak));
        base.weight(account) * (used + self.per_customer * account.count).max(0.0)
    }
}

fn dot(rates: Load, load: Load) -> f64 {
    let products = rates.zip(load, |rate, amount| rate * amount);
    products.requests + products.tokens() + products.cached_input_tokens
}

/// Rates to multiply a load by, figure by figure. Its input includes the cached tokens, so their rate is the difference
/// from the input's.
fn per_token(input: f64, cached: f64, output: f64) -> Load {
    Load { requests: 0.0, input_tokens: input, cached_input_tokens: cached - input, output_tokens: output }
}

/// At the first provider's prices. Only their proportions count.
fn api_price(settings: &Settings) -> Load {
    let price =
        |load: Load| settings.first_by_token().map_or(0.0, |first| settings.providers[first].cost(&load));
    let prompt = Load::request(1.0, 0.0);
    per_token(
        price(prompt),
        price(Load { cached_input_tokens: 1.0, ..prompt }),
        price(Load::request(0.0, 1.0)),
    )
}

/// What one more token of each kind adds to the mean request's time on a replica.
fn replica_time(workload: &Workload) -> Load {
    let (settings, mix) = (workload.settings(), workload.need.mix);
    let capacity = Capacity::new(&settings.deployment, settings.target.tpot_ms);
    let seconds = |mix: Mix| ratio(1.0, capacity.at(mix).requests_per_s);
    let (more_in, more_out) = (0.1 * mix.input_tokens, 0.1 * mix.output_tokens);
    let added = |longer: Mix, tokens: f64| ratio((seconds(longer) - seconds(mix)).max(0.0), tokens);
    let longer_prompt = Mix { input_tokens: mix.input_tokens + more_in, ..mix };
    let read = added(longer_prompt, more_in);
    let cached =
        added(Mix { cached_input_tokens: mix.cached_input_tokens + more_in, ..longer_prompt }, more_in);
    let output = added(Mix { output_tokens: mix.output_tokens + more_out, ..mix }, more_out);
    // Where the GPUs' own cache decides, every customer is taken to have its hit rate.
    match workload.need.cached_share.map(|share| read + share * (cached - read)) {
        Some(input) => per_token(input, input, output),
        None => per_token(read, cached, output),
    }
}
