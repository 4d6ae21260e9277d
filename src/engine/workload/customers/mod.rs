//! A scenario's customers with their plans: those that its usage names, or else those of an estimate.

mod estimated;

use std::sync::Arc;

use self::estimated::Estimated;
use crate::engine::{
    demand::{
        Demand, Load, Profile,
        day::MONTH_S,
        usage::{Account, Roster, limit_of},
    },
    scenario::{
        Scenario,
        pricing::{PricePlan, plan_named, rate_limits, shapes_demand},
    },
    stats::{ratio, significant},
};

#[derive(Debug, Clone)]
pub struct CustomerBase<'a> {
    scenario: &'a Scenario,
    pub roster: Arc<Roster>,
    pub is_estimate: bool,
    /// How many customers each of the roster's stands for. More demand is more customers like these.
    pub multiple: f64,
    /// Above 1 where the roster is of one workload, and its customers use the others too.
    pub billed_times: f64,
    /// For each of the roster's plans, the scenario's plan of that name, and its customers' response to its price.
    plans: Vec<(Option<usize>, f64)>,
}

impl<'a> CustomerBase<'a> {
    /// `None` where nothing says who the customers are.
    pub fn of(scenario: &'a Scenario) -> Option<Self> {
        Self::with_limits(scenario).map(|(base, _)| base)
    }

    /// For an estimate, also the share of each step's demand that rate limits let through. Usage has lost the rest.
    fn with_limits(scenario: &'a Scenario) -> Option<(Self, Vec<f64>)> {
        let (settings, terms) = (&scenario.settings, &scenario.settings.business.plans);
        let (roster, scale, kept, places): (_, _, _, Vec<Option<usize>>) = match named_roster(scenario) {
            Some(roster) => {
                let places = roster.plans.iter().map(|plan| plan_named(terms, &plan.name)).collect();
                (roster.clone(), settings.demand.scale, Vec::new(), places)
            }
            None => {
                let Estimated { roster, scale, kept } = Estimated::of(scenario)?;
                (Arc::new(roster), scale, kept, (0..terms.len()).map(Some).chain([None]).collect())
            }
        };
        let response = |place: Option<usize>| (place, place.map_or(1.0, |place| terms[place].response()));
        let base = Self {
            scenario,
            roster,
            is_estimate: named_roster(scenario).is_none(),
            multiple: scale * settings.overlays.growth.as_ref().map_or(1.0, |growth| growth.factor()),
            billed_times: 1.0,
            plans: places.into_iter().map(response).collect(),
        };
        Some((base, kept))
    }

    pub fn is_of(&self, scenario: &Scenario) -> bool {
        std::ptr::eq(self.scenario, scenario)
    }

    /// The scenario's plan that one of the roster's is.
    pub fn place_of(&self, plan: usize) -> Option<usize> {
        self.plans[plan].0
    }

    pub fn terms(&self, account: &Account) -> Option<&'a PricePlan> {
        self.place_of(account.plan).map(|place| &self.scenario.settings.business.plans[place])
    }

    /// One of the roster's loads as a month of 730 hours.
    pub fn month(&self, load: Load) -> Load {
        let demand = &self.scenario.settings.demand;
        let whole = match self.scenario.profile.as_ref().filter(|_| !self.is_estimate) {
            Some(profile) => profile.complete(load, &demand.assumed),
            None => load,
        };
        whole.with_prompts_scaled(demand.prompt_scale) * ratio(MONTH_S, self.roster.known_s)
    }

    /// A month's tokens of all models and features.
    pub fn billed_tokens(&self, account: &Account) -> f64 {
        self.month(account.billed()).tokens() * self.billed_times
    }

    /// What one of an account's customers uses in a month.
    pub fn tokens_each(&self, account: &Account) -> f64 {
        ratio(self.billed_tokens(account), account.count)
    }

    /// What the customer list says that an account pays, unless the plans are to price it.
    pub fn listed_revenue(&self, account: &Account) -> Option<f64> {
        account.revenue_per_month.filter(|_| !self.scenario.settings.business.reprice_listed)
    }

    /// How many times over an account's customers are there.
    pub fn weight(&self, account: &Account) -> f64 {
        self.multiple * self.response(account)
    }

    /// A month's revenue from all that an account stands for.
    pub fn revenue(&self, account: &Account) -> f64 {
        let by_plan = |plan: &PricePlan| {
            account.count * (plan.price_per_month + plan.overage(self.tokens_each(account)))
        };
        self.weight(account)
            * self.listed_revenue(account).or_else(|| self.terms(account).map(by_plan)).unwrap_or(0.0)
    }

    fn response(&self, account: &Account) -> f64 {
        if self.listed_revenue(account).is_some() { 1.0 } else { self.plans[account.plan].1 }
    }

    /// For each figure of the load, what is left of it after customers' response to prices.
    fn responding_load(&self) -> Load {
        let (mut before, mut after) = (Load::default(), Load::default());
        for account in &self.roster.accounts {
            let load = self.month(account.load);
            before += load;
            after += load * self.response(account);
        }
        // Rounded, so that the same customers in groups give the very same demand.
        after.zip(before, |after, before| significant(ratio(after, before), 9))
    }
}

fn named_roster(scenario: &Scenario) -> Option<&Arc<Roster>> {
    scenario.profile.as_ref()?.customers.as_ref()
}

/// Applies the plans' limits and the response to their prices to a scenario's demand in its own steps.
pub(super) fn apply_plans(scenario: &Scenario, demand: &mut Demand) {
    let plans = &scenario.settings.business.plans;
    let Some((base, kept)) = shapes_demand(plans).then(|| CustomerBase::with_limits(scenario)).flatten()
    else {
        return;
    };
    let responding = plans.iter().any(|plan| plan.response() != 1.0).then(|| base.responding_load());
    for (step, load) in demand.streams.iter_mut().flat_map(|stream| stream.loads.iter_mut().enumerate()) {
        *load = *load * kept.get(step).copied().unwrap_or(1.0);
        if let Some(factors) = responding {
            *load = load.zip(factors, |amount, factor| amount * factor);
            load.cached_input_tokens = load.cached_input_tokens.min(load.input_tokens);
        }
    }
}

/// Only the limits, for a demand that goes into a pool. The response to prices is applied to the pool as a whole.
pub fn apply_rate_limits(scenario: &Scenario, demand: &mut Demand) {
    let has_limits = !rate_limits(&scenario.settings.business.plans).is_empty();
    let Some((_, kept)) = has_limits.then(|| CustomerBase::with_limits(scenario)).flatten() else { return };
    for stream in &mut demand.streams {
        stream.loads.iter_mut().zip(&kept).for_each(|(load, kept)| *load = *load * *kept);
    }
}

/// A plan whose rate limit is not the one that the usage was totalled under. Only the rows can mend that.
pub fn unapplied_limit(scenario: &Scenario) -> Option<&str> {
    let limits = rate_limits(&scenario.settings.business.plans);
    let mut plans = named_roster(scenario)?.plans.iter();
    let stale =
        plans.find(|plan| plan.limited.map(|it| it.tokens_per_minute) != limit_of(&limits, &plan.name));
    stale.map(|plan| plan.name.as_str())
}

/// The scenario with its usage's customers in about `most` accounts. Each plan keeps its revenue and its cost.
pub fn with_customers_grouped(scenario: &Scenario, most: usize) -> Scenario {
    let is_long = named_roster(scenario).is_some_and(|roster| roster.accounts.len() > most);
    let Some((base, profile)) =
        is_long.then(|| CustomerBase::of(scenario).zip(scenario.profile.as_deref())).flatten()
    else {
        return scenario.clone();
    };
    let pays_overage = |account: &Account| {
        base.terms(account).is_some_and(|plan| {
            plan.included_tokens > 0.0 && base.tokens_each(account) > plan.included_tokens
        })
    };
    let customers = Some(Arc::new(base.roster.grouped(most, pays_overage)));
    Scenario {
        settings: scenario.settings.clone(),
        profile: Some(Arc::new(Profile { customers, ..profile.clone() })),
    }
}
