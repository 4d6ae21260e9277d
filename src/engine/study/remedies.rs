//! What protects paying customers for less than more GPUs: serving them first, and limiting those who pay nothing.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    churn::Churn,
    customers::{Margins, margins},
    evaluator::{Evaluator, Outcome},
    growth::Projection,
    roi::HeadroomLevel,
    runner::Runner,
};
use crate::engine::{
    bill::Cost,
    demand::{
        day::MONTH_S,
        usage::{Usage, within_limits},
    },
    flow::Flow,
    scenario::{
        Scenario, Settings,
        pricing::{PricePlan, rate_limits},
    },
    stats::{ratio, significant},
    workload::{Workload, customers::unapplied_limit},
};

/// The limit is this many times the mean rate of a typical heavy user: the free customer who, with all lighter ones, uses
/// half of the free plans' tokens.
const LIMIT_OVER_MEAN: f64 = 2.0;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Remedy {
    /// For every plan with a price.
    Priority,
    /// On every free plan that has none.
    Limit { tokens_per_minute: f64 },
}

/// A remedy on the plan's own fleet.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Remedied {
    pub remedy: Remedy,
    pub level: HeadroomLevel,
    /// The share of all tokens that it turns away.
    pub refused_share: f64,
}

impl Remedy {
    pub fn apply(self, settings: &mut Settings) {
        for plan in &mut settings.business.plans {
            match self {
                Self::Priority => plan.priority = !plan.is_free(),
                Self::Limit { tokens_per_minute } if is_unlimited_free(plan) => {
                    plan.tokens_per_minute = Some(tokens_per_minute)
                }
                Self::Limit { .. } => {}
            }
        }
    }
}

fn is_unlimited_free(plan: &PricePlan) -> bool {
    plan.is_free() && plan.tokens_per_minute.is_none()
}

/// Those that would change something. A limit on imported usage takes its `rows`, as they were before any limit.
pub async fn remedies(
    evaluator: &Evaluator,
    planned: &HeadroomLevel,
    rows: Option<&Usage>,
    runner: &impl Runner,
) -> Vec<Remedied> {
    let (workload, mut found) = (evaluator.workload(), Vec::new());
    let Some(margins) = margins(workload, &planned.outcome).filter(|it| it.total.revenue > 0.0) else {
        return found;
    };
    let projection = Projection::expected(workload);
    let with = |remedy: Remedy| {
        let mut scenario = workload.scenario.clone();
        remedy.apply(&mut scenario.settings);
        scenario
    };
    let scenario = with(Remedy::Priority);
    let has_others = margins
        .plans
        .iter()
        .any(|it| it.sums.tokens > 0.0 && it.terms.as_ref().is_none_or(PricePlan::is_free));
    if has_others && scenario.settings != *workload.settings() {
        runner.pause().await;
        let level = HeadroomLevel::new(
            &Churn::new(&scenario, &projection),
            &evaluator.flow,
            planned.headroom,
            planned.outcome,
        );
        found.push(Remedied { remedy: Remedy::Priority, level, refused_share: 0.0 });
    }
    let remedy = usual_limit(&margins).map(|tokens_per_minute| Remedy::Limit { tokens_per_minute });
    if let Some((remedy, limited)) =
        remedy.and_then(|remedy| Some((remedy, limited(workload, with(remedy), rows)?)))
    {
        runner.pause().await;
        let flow = Flow::new(&limited);
        let outcome = changed(&planned.outcome, &evaluator.flow, &flow);
        let level =
            HeadroomLevel::new(&Churn::new(&limited.scenario, &projection), &flow, planned.headroom, outcome);
        let refused_share = 1.0 - ratio(limited.tokens_per_month(), workload.tokens_per_month());
        found.extend((refused_share > 1e-9).then_some(Remedied { remedy, level, refused_share }));
    }
    found
}

fn usual_limit(margins: &Margins) -> Option<f64> {
    let is_free = |plan: usize| margins.plans[plan].terms.as_ref().is_some_and(is_unlimited_free);
    let mut free: Vec<_> = margins.customers.iter().filter(|it| is_free(it.plan)).map(|it| it.sums).collect();
    free.sort_unstable_by(|a, b| a.each().tokens.total_cmp(&b.each().tokens));
    let mut left = free.iter().map(|sums| sums.tokens).sum::<f64>() / 2.0;
    let middle = free.iter().filter(|sums| sums.tokens > 0.0).find(|sums| {
        left -= sums.tokens;
        left <= 0.0
    })?;
    Some(significant(LIMIT_OVER_MEAN * middle.each().tokens * 60.0 / MONTH_S, 2).clamp(1.0, 1e13))
}

fn limited(workload: &Workload, mut scenario: Scenario, rows: Option<&Usage>) -> Option<Workload> {
    let mut log = workload.log.clone();
    if unapplied_limit(&scenario).is_some() {
        let settings = &scenario.settings;
        let rows =
            within_limits(rows.filter(|_| is_of_rows(&scenario))?, &rate_limits(&settings.business.plans))?;
        log = log.and_then(|_| rows.log(&settings.usage));
        scenario.profile = Some(Arc::new(rows.profile(&settings.usage, settings.demand.window)));
    }
    Some(Workload::new(&scenario, log))
}

/// Whether totalling the rows again would give this demand. It would not for a pool that adds up workloads at different
/// scales, or estimates, and whose customers therefore use less or more than all of it.
fn is_of_rows(scenario: &Scenario) -> bool {
    let Some((profile, roster)) = scenario.profile.as_ref().and_then(|it| Some((it, it.customers.as_ref()?)))
    else {
        return false;
    };
    let used: f64 = roster.accounts.iter().map(|account| account.load.tokens()).sum();
    (used - profile.loads.iter().map(|load| load.tokens()).sum::<f64>()).abs() <= 0.01 * used
}

/// The plan's outcome, which may be a simulation's, moved as far as the flow model's moves between two demands.
fn changed(plan: &Outcome, before: &Flow, after: &Flow) -> Outcome {
    let [before, after] = [before, after].map(|flow| Outcome::estimate(flow, &plan.design));
    Outcome {
        missed_share: (plan.missed_share * ratio(after.missed_share, before.missed_share)).min(1.0),
        cost: Cost {
            per_year: plan.cost.per_year * ratio(after.cost.per_month, before.cost.per_month),
            ..after.cost
        },
        ..after
    }
}
