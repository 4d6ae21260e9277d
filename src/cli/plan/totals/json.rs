//! Several workloads as JSON.

use loadline::{
    engine::{
        bill::Cost,
        stats::ratio,
        study::{
            evaluator::Outcome,
            hosting::Hosting,
            totals::{Planned, Totals, largest},
        },
        workload::Workload,
    },
    explain::workloads,
};
use serde_json::{Value, json};

use super::shared::Shared;
use crate::{
    json::with,
    opened::Opened,
    plan::{budget, json as detail, provisioned as units},
};

/// The fields that take the place of the largest workload's.
pub fn totals(opened: &Opened, all: &[Planned], shared: &Shared, check: bool) -> Value {
    let totals = Totals::of(all);
    let named = |it: &Planned, alert: Value| with(json!({ "workload": it.unit.name }), alert);
    // One list of each unit's, whose entries say which they are of.
    let of_each = |list: &dyn Fn(usize) -> Value| -> Value {
        let own = |(index, it)| {
            list(index).as_array().cloned().unwrap_or_default().into_iter().map(move |entry| named(it, entry))
        };
        all.iter().enumerate().flat_map(own).collect()
    };
    let pool = |(it, apart): (&Planned, &Vec<Outcome>)| {
        let cost: f64 = apart.iter().map(|outcome| outcome.cost.per_month).sum();
        json!({
            "name": it.unit.name,
            "saving_per_month": cost - it.answer.outcome.cost.per_month,
            "apart": apart.iter().map(detail::outcome).collect::<Value>(),
        })
    };
    let accounts = opened
        .split
        .accounts
        .iter()
        .map(|it| json!({ "name": it.name, "peak_use": it.peak_use, "sum_of_peaks": it.sum_of_peaks }));
    let mut json = json!({
        "answer": workloads::headline(all, &opened.coverage),
        "verdict": workloads::verdict(all),
        "next_step": workloads::next_step(all, &opened.coverage),
        "meets_target": totals.verdict.meets_target(),
        "recommended": all.iter().any(|it| it.answer.is_recommended),
        "simulated": all.iter().all(|it| it.answer.outcome.is_simulated),
        "fleet": totals.fleet,
        "shares": totals.shares,
        "missed_share": totals.missed_share,
        "missed_share_range": totals.range,
        "cost": with(json!(totals.cost), json!({ "per_million_tokens": totals.cost_per_million_tokens() })),
        "alerts": of_each(&|index| detail::alerts(all[index].workload, all[index].answer).into()),
        "ceiling_use": all.iter().filter_map(|it| it.answer.ceiling_use).reduce(f64::max),
        "budget": with(budget::ledger(&totals.budget), json!({ "orders": of_each(&|index| budget::ledger(&all[index].answer.budget)["orders"].clone()) })),
        "provisioned": of_each(&|index| units::offers_json(all[index].workload, &all[index].answer.outcome, &shared.offers[index])),
        "api_tiers": of_each(&|index| units::tiers_json(all[index].workload, all[index].answer)),
        "detail_of": all[largest(all)].unit.name,
        "pools": shared.pools(all).map(pool).collect::<Value>(),
        "accounts": accounts.collect::<Value>(),
    });
    if check {
        json["check"] = json!({
            "passes": all.iter().all(|it| it.answer.passes()),
            "meets_target": totals.verdict.meets_target(),
            "missed_share": totals.missed_share,
            "ceiling_is_urgent": all.iter().any(|it| it.answer.ceiling_is_urgent),
            "verdict": workloads::verdict(all),
        });
    }
    json
}

/// A unit's workloads. Those of a pool each have its whole fleet, and their part of its cost.
pub fn members(planned: &Planned, hosting: Option<&Hosting>) -> Vec<Value> {
    let (unit, outcome) = (planned.unit, &planned.answer.outcome);
    let member = |name: &str, share: f64, tokens_per_month: f64| {
        let cost = Cost::weighted_sum(&[(outcome.cost, share)]);
        json!({
            "name": name,
            "pool": unit.is_pool().then_some(&unit.name),
            "fleet": outcome.design.fleet,
            "cost": with(json!(cost), json!({ "per_million_tokens": ratio(cost.per_month * 1e6, tokens_per_month) })),
            "meets_target": outcome.verdict.meets_target(),
            "missed_share": outcome.missed_share,
            "shares": outcome.shares,
            "rules": detail::rules(&outcome.design),
            "budget": (!unit.is_pool()).then(|| budget::ledger(&planned.answer.budget)),
            "on_api": hosting.and_then(|it| it.on_api.as_ref()).map(detail::outcome),
            "on_gpus": hosting.map(|it| detail::outcome(&it.on_gpus)),
            "models_differ": workloads::other_model(&unit.scenario).is_some(),
        })
    };
    if !unit.is_pool() {
        let name =
            [unit.name.as_str(), &planned.workload.settings().name].into_iter().find(|name| !name.is_empty());
        return vec![member(name.unwrap_or("Workload 1"), 1.0, planned.workload.tokens_per_month())];
    }
    let shared = unit.members.iter().zip(unit.shares());
    shared
        .map(|(it, share)| member(&it.name, share, Workload::new(&it.scenario, None).tokens_per_month()))
        .collect()
}
