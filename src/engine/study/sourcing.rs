//! Self-host or not: the same demand on the API alone, on GPUs alone and on the planned mix.

use serde::{Deserialize, Serialize};

use super::{
    alternatives::without_gpus,
    confirm::judge,
    evaluator::{Evaluator, Outcome, clearly_allowed_share},
    runner::Runner,
    search::{Hint, Space, cheapest_by_flow, cheapest_near},
};
use crate::engine::{
    demand::day::MONTH_S,
    design::Design,
    flow::Flow,
    scenario::Settings,
    stats::{ratio, sort_by},
    workload::Workload,
};

/// Break-even is looked for from this part of the demand to as many times it.
const SCALE_REACH: f64 = 1e4;
/// Past so many replicas at the peak, counts stop, and GPUs would seem to stop costing more.
const MOST_REPLICAS: f64 = 1e5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Way {
    AllApi,
    AllOnDemand,
    AllReserved,
    AsPlanned,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sourcing {
    /// All API is there only if the scenario has a provider.
    pub options: Vec<(Way, Outcome)>,
    pub tokens_per_month: f64,
    /// What the first provider would charge for everything by the token, whatever its limits.
    pub api_cost_per_month: Option<f64>,
    /// Tokens a month, rising, each with what the cheapest plan with no API costs there. Empty if there is no API.
    pub gpus_alone: Vec<(f64, f64)>,
    /// Above this, GPUs alone cost less than the API alone. `None`: they never do, or there is no API.
    pub break_even_tokens_per_month: Option<f64>,
}

pub async fn sourcing(evaluator: &Evaluator, plan: &Outcome, runner: &impl Runner) -> Sourcing {
    let (workload, settings) = (evaluator.workload(), evaluator.settings());
    let (tokens_per_month, api_cost_per_month) = (workload.tokens_per_month(), api_cost_per_month(workload));
    let mut options = Vec::new();
    if !settings.providers.is_empty() {
        options.push((
            Way::AllApi,
            judge(evaluator, &without_gpus(evaluator, plan, runner).await, runner).await,
        ));
    }
    for way in [Way::AllOnDemand, Way::AllReserved] {
        options.push((way, on_one_pool(evaluator, plan, way, runner).await));
    }
    options.push((Way::AsPlanned, *plan));
    let by_scale = match api_cost_per_month.filter(|cost| *cost > 0.0) {
        Some(api) => gpus_by_scale(&evaluator.flow, api, runner).await,
        None => Vec::new(),
    };
    Sourcing {
        options,
        tokens_per_month,
        api_cost_per_month,
        break_even_tokens_per_month: api_cost_per_month
            .and_then(|api| break_even(&by_scale, api))
            .map(|scale| scale * tokens_per_month),
        gpus_alone: by_scale.into_iter().map(|(scale, cost)| (scale * tokens_per_month, cost)).collect(),
    }
}

pub fn api_cost_per_month(workload: &Workload) -> Option<f64> {
    let settings = workload.settings();
    let cost = settings.providers[settings.first_by_token()?].cost(&workload.demand.total());
    Some(ratio(cost * MONTH_S, workload.demand.known_s()))
}

pub(super) fn without_api(settings: &mut Settings) {
    *settings = Settings { providers: Vec::new(), ..settings.clone() }.with_open_pools();
}

/// The cheapest count that meets the target with no API: under the usual rules if those can, and else under any.
async fn on_one_pool(evaluator: &Evaluator, plan: &Outcome, way: Way, runner: &impl Runner) -> Outcome {
    let (fleet, has_api) = (plan.design.fleet, !evaluator.settings().providers.is_empty());
    let other_pool = if way == Way::AllReserved { fleet.max_burst_replicas } else { fleet.reserved_replicas };
    if other_pool == 0 && !has_api && plan.meets_target() {
        return *plan;
    }
    let flow = evaluator.flow.with_terms(|settings| {
        without_api(settings);
        match way {
            Way::AllReserved => settings.fleet.max_burst_replicas = Some(0),
            _ => (settings.fleet.reserved_replicas, settings.fleet.spare_replicas) = (Some(0), 0),
        }
    });
    let (own, limit) =
        (has_api.then(|| Evaluator::new(flow.clone())), Some(clearly_allowed_share(flow.settings())));
    let cheapest = async |space: Space| {
        let design = cheapest_by_flow(&flow, space, limit, runner).await;
        judge(own.as_ref().unwrap_or(evaluator), &design, runner).await
    };
    match cheapest(Space::new(flow.workload()).with_given_rules()).await {
        usual if usual.meets_target() || way == Way::AllReserved => usual,
        _ => cheapest(Space::new(flow.workload())).await,
    }
}

/// Multiples of the demand, rising, each with a month's cost on GPUs alone. They reach as far as break-even may lie.
async fn gpus_by_scale(flow: &Flow, api_cost: f64, runner: &impl Runner) -> Vec<(f64, f64)> {
    let alone = flow.sampled().with_terms(|settings| {
        without_api(settings);
        settings.gateway.requests_per_s = None;
    });
    let own: Design = cheapest_near(&alone, None, None, runner).await;
    let hint = Hint::new(alone.workload(), own);
    let at = async |scale: f64| {
        let scaled = alone.scaled(scale);
        (
            scale,
            Outcome::estimate(&scaled, &cheapest_near(&scaled, Some(&hint), None, runner).await)
                .cost
                .per_month,
        )
    };
    let over_api = |(scale, cost): (f64, f64)| cost / (scale * api_cost);
    let mut found =
        vec![at(0.1).await, (1.0, Outcome::estimate(&alone, &own).cost.per_month), at(10.0).await];
    while over_api(found[0]) <= 1.0 && found[0].0 * SCALE_REACH > 1.5 {
        found.insert(0, at(found[0].0 / 10.0).await);
    }
    let most = SCALE_REACH.min(MOST_REPLICAS / flow.workload().need.ranked.max());
    // A token's cost falls with scale only while GPUs idle or fixed costs matter.
    while let [.., before, last] = found[..]
        && over_api(last) > 1.0
        && over_api(last) < 0.9 * over_api(before)
        && 10.0 * last.0 <= most
    {
        found.push(at(10.0 * last.0).await);
    }
    for _ in 0..3 {
        let Some(scale) = break_even(&found, api_cost).filter(|scale| *scale > found[0].0) else { break };
        found.push(at(scale).await);
        sort_by(&mut found, |a, b| a.0.total_cmp(&b.0));
    }
    found
}

/// The scale from which GPUs stay cheaper, along straight lines between the scales that were tried.
fn break_even(by_scale: &[(f64, f64)], api_cost: f64) -> Option<f64> {
    let dearer_by = |(scale, cost): (f64, f64)| cost - scale * api_cost;
    match by_scale.iter().rposition(|point| dearer_by(*point) > 0.0) {
        None => by_scale.first().map(|(scale, _)| *scale),
        Some(last) => {
            let (low, high) = (by_scale[last], *by_scale.get(last + 1)?);
            Some(low.0 + (high.0 - low.0) * dearer_by(low) / (dearer_by(low) - dearer_by(high)))
        }
    }
}
