//! A plan as JSON. These names are released.

use loadline::{
    engine::{
        design::Design,
        serving::router::Routing,
        study::{
            answer::Answer,
            cache::cache,
            evaluator::Outcome,
            headroom::{self, Alert, Kind},
            regret::Regret,
            roi::{HeadroomLevel, Roi},
            runway::runway,
            sensitivity::Sensitivity,
            sizing::{self, SizingStep},
            sourcing::Sourcing,
        },
        verdict::Verdict,
        workload::Workload,
    },
    explain::{self, business, caveats},
};
use serde_json::{Value, json};

use super::{
    customers,
    findings::{Cheapest, Findings},
    provisioned,
};
use crate::json::with;

pub fn plan(workload: &Workload, found: &Findings, check: bool) -> Value {
    let (settings, answer) = (workload.settings(), &found.answer);
    let (plan, fleet) = (&answer.outcome, answer.outcome.design.fleet);
    let resources = headroom::resources(workload, fleet, &answer.overflow);
    let step = |step: &SizingStep| json!({ "label": explain::sizing::reason(step.reason), "gpus": step.gpus, "factor": step.factor });
    let regret = |regret: &Regret| {
        json!({
            "name": business::commitment_name(regret),
            "reserved_gpus": regret.reserved_gpus,
            "cost_per_year": regret.cost_per_year,
            "regret_per_year": regret.regret_per_year,
        })
    };
    let input = |found: &Sensitivity| json!({ "input": business::input(found.input), "change_per_year": found.change_per_year });
    let backtest = found.backtest.as_ref().map(|backtest| {
        json!({
            "split_s": backtest.split_s,
            "by_cheapest": backtest.by_cheapest,
            "expected": outcome(&backtest.expected),
            "actual": outcome(&backtest.actual),
            "hindsight": outcome(&backtest.hindsight),
            "held": backtest.actual.verdict.meets_target(),
        })
    });
    let mut json = json!({
        "answer": explain::answer::sentence(workload, answer),
        "verdict": explain::answer::verdict(settings, plan),
        "next_step": explain::answer::next_step(workload, answer),
        "meets_target": plan.verdict.meets_target(),
        "recommended": answer.is_recommended,
        "simulated": plan.is_simulated,
        "fleet": fleet,
        "rules": rules(&plan.design),
        "shares": plan.shares,
        "missed_share": plan.missed_share,
        "missed_share_range": plan.range,
        "cost": with(json!(plan.cost), json!({ "per_million_tokens": plan.cost_per_million_tokens(workload) })),
        "budget": super::budget::json(settings, found),
        "provisioned": provisioned::offers_json(workload, plan, &found.offers),
        "api_tiers": provisioned::tiers_json(workload, answer),
        "sizing": sizing::sizing(workload),
        "steps": sizing::steps(workload, fleet).iter().map(step).collect::<Value>(),
        "cheapest": cheapest(workload, &found.cheapest),
        "roi": roi(&found.roi),
        "alerts": alerts(workload, answer),
        "ceiling_use": answer.ceiling_use,
        "runway": runway(workload, resources.iter().find(|resource| resource.kind == Kind::Ceiling)),
        "rules_of_thumb": found.rules.iter().map(|(rule, found)| named(explain::sizing::rule(*rule), found)).collect::<Value>(),
        "sourcing": sourcing(workload, &found.sourcing),
        "regrets": found.regrets.iter().map(regret).collect::<Value>(),
        "sensitivities": found.sensitivities.iter().map(input).collect::<Value>(),
        "backtest": backtest,
        "assumptions": caveats::assumptions(workload),
    });
    json["roi"]["remedies"] = found.remedies.iter().map(customers::remedy).collect();
    json["prefix_cache"] = json!(cache(workload, fleet).map(|study| {
        with(json!(study), json!({ "other_routing": found.other_routing.as_ref().map(outcome) }))
    }));
    if check {
        json["check"] = json!({
            "passes": answer.passes(),
            "meets_target": plan.verdict.meets_target(),
            "missed_share": plan.missed_share,
            "ceiling_is_urgent": answer.ceiling_is_urgent,
            "verdict": explain::answer::check(workload, answer),
        });
    }
    json
}

pub fn alerts(workload: &Workload, answer: &Answer) -> Vec<Value> {
    let settings = workload.settings();
    let alert = |alert: &Alert| {
        json!({
            "resource": explain::headroom::name(settings, alert.resource),
            "severity": alert.severity,
            "level": alert.level,
            "use": alert.used,
            "action": explain::headroom::action(alert),
        })
    };
    let resources = headroom::resources(workload, answer.outcome.design.fleet, &answer.overflow);
    headroom::alerts(workload, &resources).iter().map(alert).collect()
}

pub fn rules(design: &Design) -> Value {
    let router = match design.routing {
        Routing::Use { threshold } => json!({ "by": "use", "use_threshold": threshold }),
        Routing::Wait { max_wait_ms } => json!({ "by": "wait", "max_wait_ms": max_wait_ms }),
    };
    let router = with(router, json!({ "replica_by": design.replica_by }));
    json!({ "router": router, "autoscaler": design.scaling })
}

pub fn outcome(outcome: &Outcome) -> Value {
    let figures = json!({
        "rules": rules(&outcome.design),
        "cost": outcome.cost,
        "shares": outcome.shares,
        "missed_share": outcome.missed_share,
        "meets_target": outcome.verdict.meets_target(),
    });
    with(json!(outcome.design.fleet), figures)
}

fn named(name: &str, found: &Outcome) -> Value {
    with(json!({ "name": name }), outcome(found))
}

fn simulated(found: &Outcome) -> Value {
    let figures = json!({
        "simulated_missed_share": found.missed_share,
        "simulated_cost_per_month": found.cost.per_month,
        "passes": found.meets_target(),
    });
    with(outcome(found), figures)
}

/// `reserved_replicas` is null where no plan meets the target, and `verdict` then says why.
fn cheapest(workload: &Workload, cheapest: &Cheapest) -> Value {
    let none = || json!({ "reserved_replicas": null });
    match cheapest {
        Cheapest::Confirmed(answer, busiest) => {
            let Answer { outcome: best, tried, .. } = &**answer;
            let figures = json!({
                "confirmed": true,
                "verdict": explain::answer::recommendation(workload, answer),
                "busiest_missed_share": busiest.as_ref().map(|range| range.mean_missed_share),
                "busiest_seed_range": busiest,
                "tried": tried.iter().map(simulated).collect::<Value>(),
            });
            with(if best.meets_target() { simulated(best) } else { none() }, figures)
        }
        Cheapest::ByFlow(best) => {
            let figures = json!({ "confirmed": false, "verdict": explain::answer::by_flow(workload, best) });
            with(if best.verdict == Verdict::Misses { none() } else { outcome(best) }, figures)
        }
    }
}

fn roi(roi: &Roi) -> Value {
    let level = |level: &HeadroomLevel| {
        json!({
            "headroom": level.headroom,
            "cost_per_year": level.cost_per_year(),
            "missed_share": level.outcome.missed_share,
            "margin_lost_per_year": level.margin_lost_per_year,
            "fleet": level.outcome.design.fleet,
            "meets_target": level.outcome.verdict.meets_target(),
        })
    };
    let levels =
        json!({ "planned": level(&roi.planned), "baseline": level(&roi.baseline), "best": level(&roi.best) });
    let mut json = with(json!(roi), levels);
    json.as_object_mut().map(|fields| fields.shift_remove("curve"));
    json
}

fn sourcing(workload: &Workload, sourcing: &Sourcing) -> Value {
    let options = sourcing.options.iter().map(|(way, found)| {
        with(
            named(business::way(*way), found),
            json!({ "per_million_tokens": found.cost_per_million_tokens(workload) }),
        )
    });
    json!({
        "options": options.collect::<Value>(),
        "break_even_tokens_per_month": sourcing.break_even_tokens_per_month,
        "tokens_per_month": sourcing.tokens_per_month,
        "quota_warning": business::api_limits_warning(sourcing),
    })
}
