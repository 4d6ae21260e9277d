//! All that a plan is worked out from. A result is kept with its basis, and is shown only while the page has the same.

use std::sync::Arc;

use loadline::engine::{
    scenario::{Scenario, Settings, pricing::demand_terms},
    study::evaluator::Outcome,
};

use crate::workers::Rows;

#[derive(Clone)]
pub struct Basis {
    /// It may note what a search chose, as a link does. That plan is then confirmed, and no other is looked for.
    pub scenario: Arc<Scenario>,
    /// The single requests behind its usage, if they can be replayed.
    pub rows: Option<Rows>,
    /// What the plan came to when it was settled. It outlasts the rows, which a reload loses.
    pub outcome: Option<Outcome>,
}

impl Basis {
    pub fn of(scenario: Arc<Scenario>) -> Self {
        Self { scenario, rows: None, outcome: None }
    }

    /// Whether both lead to the same plan.
    pub fn is_same(&self, other: &Self) -> bool {
        let (own, others) = (&self.scenario, &other.scenario);
        own.shares_usage_with(others)
            && (&self.rows, self.outcome) == (&other.rows, other.outcome)
            && (Arc::ptr_eq(own, others) || described_as(&own.settings, &others.settings) == others.settings)
    }

    /// This plan, as from a link, if `scenario` still has the inputs that it was made for. No new search is needed then.
    pub(super) fn carried_to(&self, open: &Scenario) -> Option<Self> {
        let settings = described_as(&self.scenario.settings, &open.settings);
        (self.scenario.shares_usage_with(open) && settings.reopened() == open.settings).then(|| Self {
            scenario: Arc::new(Scenario { settings, profile: open.profile.clone() }),
            ..self.clone()
        })
    }
}

/// The settings with the name and the business figures of `other`. These do not change the fleet, so a new price for
/// customers needs no new search. Plans that change the demand, as by a rate limit, are not taken over.
fn described_as(settings: &Settings, other: &Settings) -> Settings {
    let terms = |Settings { business, .. }: &Settings| {
        let plans = demand_terms(&business.plans);
        (!plans.is_empty()).then_some((plans, business.customers, business.reprice_listed))
    };
    let business = if terms(settings) == terms(other) { &other.business } else { &settings.business };
    Settings { name: other.name.clone(), business: business.clone(), ..settings.clone() }
}
