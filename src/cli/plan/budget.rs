//! The budget, as text and as JSON.

use loadline::{
    engine::{
        scenario::Settings,
        study::{
            budget::{Budget, Month, Placed, UnitOrder},
            other_hardware::OtherHardware,
        },
    },
    explain::budget as explain,
};
use serde_json::{Value, json};

use super::findings::Findings;
use crate::output::{columns, lines};

/// Each with its title.
pub fn sections(settings: &Settings, found: &Findings) -> [(String, String); 3] {
    let (budget, others) = (&found.answer.budget, &found.other_hardware);
    let opening = [explain::summary(budget), explain::commitment(settings, budget)]
        .into_iter()
        .chain(explain::endings(settings, budget));
    let orders = if !budget.has_orders() {
        String::new()
    } else {
        format!("\n{}", columns(&explain::order_rows(budget)))
    };
    let outlook = found.outlook.as_ref().map_or_else(String::new, |outlook| {
        lines([explain::outlook(outlook)]) + &columns(&explain::outlook_rows(outlook))
    });
    let hardware = match others.is_empty() {
        true => String::new(),
        false => {
            lines([explain::other_hardware(budget, others)])
                + &columns(&explain::hardware_rows(settings, &found.answer, others))
        }
    };
    [
        ("Budget".to_owned(), lines(opening) + &columns(&explain::month_rows(budget)) + &orders),
        ("If growth is otherwise".to_owned(), outlook),
        ("Other hardware on offer".to_owned(), hardware),
    ]
}

pub fn json(settings: &Settings, found: &Findings) -> Value {
    let other = |other: &OtherHardware| {
        json!({
            "hardware": other.deployment.label(),
            "offers": other.offers,
            "total": other.total(),
            "meets_target": other.answer.outcome.verdict.meets_target(),
            "budget": ledger(&other.answer.budget),
        })
    };
    let mut json = ledger(&found.answer.budget);
    json["signing"] = explain::signing(settings, &found.answer.budget).into();
    json["outlook"] = json!(found.outlook);
    json["other_hardware"] = found.other_hardware.iter().map(other).collect();
    json
}

pub fn ledger(budget: &Budget) -> Value {
    let month = |month: &Month| {
        json!({
            "month": month.month,
            "cost": month.bill.total(),
            "reserved_gpus": month.reserved_gpus,
            "missed_share": month.missed_share,
            "meets_target": month.verdict.meets_target(),
            "demand": month.level,
            "max_burst_replicas": month.design.fleet.max_burst_replicas,
            "provisioned": month.design.fleet.provisioned,
            "cost_by_tier": month.bill,
            "cash": month.cash,
        })
    };
    let order = |Placed { offer, contract, order_in_days }: &Placed| {
        json!({
            "month": contract.first_month,
            "offer": offer,
            "gpus": contract.gpus,
            "months": contract.months,
            "per_gpu_hour": contract.per_gpu_hour,
            "total": contract.total(),
            "order_in_days": order_in_days,
            "order_by": explain::order_date(*order_in_days),
        })
    };
    let of_units = |order: &UnitOrder| {
        json!({
            "month": order.first_month,
            "offer": order.offer,
            "gpus": 0,
            "units": order.units.units,
            "output_units": order.units.output_units,
            "months": order.months,
            "per_month": order.per_month,
            "total": order.total(),
            "order_in_days": budget.days_to(order.first_month),
            "order_by": explain::order_date(budget.days_to(order.first_month)),
        })
    };
    let mut orders: Vec<Value> =
        budget.orders().iter().map(order).chain(budget.unit_orders().map(of_units)).collect();
    orders.sort_by_key(|order| order["month"].as_u64());
    json!({
        "months": budget.months().iter().map(month).collect::<Value>(),
        "orders": orders,
        "total": budget.total(),
        "owed_after": budget.owed_after(),
        "growth_per_month": budget.growth_per_month,
        "begins_in_days": budget.start_days,
    })
}
