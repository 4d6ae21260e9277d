//! Customers and their plans, as text and as JSON.

use loadline::{
    engine::{
        scenario::Settings,
        study::{
            customers::{BreakEven, Margins, PlanMargin, Suggestion, Sums, suggestion},
            remedies::{Remedied, Remedy},
            roi::Roi,
        },
    },
    explain::{customers, remedies},
};
use serde_json::{Value, json};

use crate::output::{columns, lines};

const WORST_LISTED: usize = 5;

/// Empty for usage with neither plans nor revenue, about whose customers there is only their cost to tell.
pub fn text(settings: &Settings, margins: Option<&Margins>) -> String {
    let has_plans = |margins: &&Margins| {
        margins.total.revenue > 0.0
            || margins.plans.iter().any(|plan| plan.terms.is_some() || !plan.name.is_empty())
    };
    let Some(margins) = margins.filter(has_plans) else { return String::new() };
    let target = settings.business.target_margin;
    let worst: Vec<_> =
        margins.ranked().into_iter().rev().filter(|it| it.sums.is_at_loss()).take(WORST_LISTED).collect();
    [
        lines([customers::finding(margins), customers::losses(margins)]),
        columns(&customers::plan_rows(margins)),
        if worst.is_empty() {
            String::new()
        } else {
            format!("\n{}", columns(&customers::customer_rows(margins, worst.into_iter())))
        },
        lines(customers::limits(margins)),
        lines(customers::suggestion(margins, target, &suggestion(margins, target))),
        lines([customers::rule(margins)]),
        lines(customers::assumptions(settings, margins)),
    ]
    .concat()
}

pub fn remedies_text(settings: &Settings, roi: &Roi, found: &[Remedied]) -> String {
    match found {
        [] => String::new(),
        _ => {
            lines([remedies::finding(roi, found)]) + &columns(&remedies::rows(&settings.business, roi, found))
        }
    }
}

/// From the worst margin to the best.
pub fn each(margins: Option<&Margins>) -> Value {
    let Some(margins) = margins else { return json!([]) };
    let row = |it: &_| {
        let name = Some(margins.name(it)).filter(|name| !name.is_empty());
        with_sums(json!({ "name": name, "plan": plan_name(margins, it.plan) }), it.sums)
    };
    margins.ranked().into_iter().rev().map(row).collect()
}

pub fn pricing(settings: &Settings, margins: &Margins) -> Value {
    let plan = |(index, plan): (usize, &PlanMargin)| {
        let (from, to) = match margins.break_even(plan) {
            Some(BreakEven::Always) => (Some(0.0), None),
            Some(BreakEven::Above(from)) => (Some(from), None),
            Some(BreakEven::Between(from, to)) => (Some(from), Some(to)),
            Some(BreakEven::Never) | None => (None, None),
        };
        let figures = json!({
            "name": plan_name(margins, index),
            "at_loss": plan.at_loss.customers,
            "paying_overage": plan.paying_overage,
            "break_even_tokens": from,
            "recovers_at_tokens": to,
            "limited": plan.limited,
        });
        with_sums(figures, plan.sums)
    };
    let suggested = match suggestion(margins, settings.business.target_margin) {
        Suggestion::Reached => json!([]),
        Suggestion::OutOfReach => Value::Null,
        Suggestion::Change(changes, _) => (changes.iter())
            .map(|it| json!({ "plan": plan_name(margins, it.plan), "included_tokens": it.included_tokens, "overage_per_million": it.overage_per_million }))
            .collect(),
    };
    let figures = json!({
        "plans": margins.plans.iter().enumerate().map(plan).collect::<Value>(),
        "suggested": suggested,
        "rule": customers::rule(margins),
        "assumptions": customers::assumptions(settings, margins),
    });
    with_sums(figures, margins.total)
}

pub fn remedy(found: &Remedied) -> Value {
    let (name, limit) = match found.remedy {
        Remedy::Priority => ("priority", None),
        Remedy::Limit { tokens_per_minute } => ("limit", Some(tokens_per_minute)),
    };
    json!({
        "remedy": name,
        "tokens_per_minute": limit,
        "refused_share": found.refused_share,
        "cost_per_year": found.level.cost_per_year(),
        "margin_lost_per_year": found.level.margin_lost_per_year,
    })
}

fn plan_name(margins: &Margins, plan: usize) -> Option<String> {
    let row = &margins.plans[plan];
    (row.terms.is_some() || !row.name.is_empty()).then(|| customers::plan_name(margins, plan))
}

fn with_sums(mut object: Value, sums: Sums) -> Value {
    let Sums { customers, tokens, revenue, cost } = sums;
    for (name, amount) in [
        ("revenue", revenue),
        ("cost", cost),
        ("margin", sums.margin()),
        ("tokens", tokens),
        ("count", customers),
    ] {
        object[name] = amount.into();
    }
    object
}
