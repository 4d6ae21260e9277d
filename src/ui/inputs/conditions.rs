//! When an input is of use. One that is not is hidden, or says what has taken its place.

use loadline::engine::{
    demand::{estimate::Spread, lever::StaggerMethod, usage::Roster},
    scenario::Scenario,
    serving::settings::{Metric, RouteBy},
};

type Condition = fn(&Scenario) -> bool;

/// When a key is shown, for those that are not always.
pub fn shown_when(key: &str) -> Option<Condition> {
    fn spread(scenario: &Scenario) -> Option<Spread> {
        scenario.settings.demand.estimate.as_ref().map(|estimate| estimate.customers.spread)
    }
    fn method(scenario: &Scenario) -> Option<StaggerMethod> {
        scenario.settings.levers.stagger.as_ref().map(|stagger| stagger.method)
    }
    fn roster(scenario: &Scenario) -> Option<&Roster> {
        scenario.profile.as_ref()?.customers.as_deref()
    }
    let is_of_plan = |name: &str| key.starts_with("business.plans.") && key.rsplit('.').next() == Some(name);
    Some(match key {
        "usage" | "demand.assumed" => |it| it.profile.is_some(),
        "demand.quick" => |it| it.profile.is_none() && it.settings.demand.quick.is_some(),
        "demand.estimate" => |it| it.profile.is_none() && it.settings.demand.estimate.is_some(),
        "demand.estimate.customers.top_share" => |it| spread(it) != Some(Spread::Even),
        "demand.estimate.customers.top_usage" => |it| spread(it) == Some(Spread::PowerLaw),
        "demand.estimate.customers.heavy_multiple" => |it| spread(it) == Some(Spread::HeavyGroup),
        "deployment.step_ms" => |it| it.settings.deployment.step_ms.is_some(),
        "deployment.flat" => |it| it.settings.deployment.flat.is_some(),
        "deployment.specs" => |it| it.settings.deployment.specs.is_some(),
        "levers.stagger.within_minutes" => |it| method(it) != Some(StaggerMethod::Load),
        "levers.stagger.cohorts" => |it| method(it) == Some(StaggerMethod::Cohort),
        "levers.stagger.under_use" => |it| method(it) == Some(StaggerMethod::Load),
        "autoscaler.output_weight" | "autoscaler.replica_tokens_per_s" => {
            |it| it.settings.autoscaler.metric == Metric::Tokens
        }
        "business.reprice_listed" => |it| roster(it).is_some_and(Roster::lists_revenue),
        _ if is_of_plan("share") || is_of_plan("relative_use") => |it| roster(it).is_none(),
        _ => return None,
    })
}

/// When another input overrules a key, and what to tell the user then.
pub fn overruled_when(key: &str) -> Option<(Condition, &'static str)> {
    Some(match key {
        "fleet.reserved_percentile" => {
            (|it| it.settings.fleet.reserved_replicas.is_some(), "Not used while Reserved replicas is set.")
        }
        "fleet.burst_percentile" => {
            (|it| it.settings.fleet.max_burst_replicas.is_some(), "Not used while Burst cap is set.")
        }
        "fleet.reserved_discount" => {
            (|it| !it.settings.offers.is_empty(), "Not used for GPUs that an offer covers.")
        }
        _ if key.ends_with(".cache_write_share") || key.ends_with(".hour_write_share") => (
            |it| it.profile.iter().flat_map(|it| &it.models).any(|model| model.all.writes() != [0.0; 2]),
            "Not used, since the usage has cache writes of its own.",
        ),
        _ if key.ends_with(".batch_share") => (
            |it| it.profile.iter().flat_map(|it| &it.models).any(|model| model.batch.is_some()),
            "Not used, since the usage marks its own batch work.",
        ),
        "router.use_threshold" => {
            (|it| it.settings.router.by == Some(RouteBy::Wait), "Not used when moving on by wait.")
        }
        "router.max_wait_ms" => {
            (|it| it.settings.router.by == Some(RouteBy::Use), "Not used when moving on by use.")
        }
        "business.base_churn" | "business.slow_service_share" | "business.fully_felt_missed_share" => {
            (|it| it.settings.business.churn_avoided.is_some(), "Not used while Churn avoided is set.")
        }
        _ => return None,
    })
}
