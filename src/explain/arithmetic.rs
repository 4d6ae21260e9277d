//! Headline numbers worked out step by step, with the user's own figures.

use super::{
    provisioned,
    typed::{typed_money, typed_number, typed_percent},
};
use crate::engine::{
    demand::day::MONTH_S,
    scenario::Settings,
    stats::{ceil_whole, ratio, significant},
    study::{answer::Answer, evaluator::Outcome, roi::Roi},
    words::{count, money, number, percent, plural},
    workload::Workload,
};

/// From one replica's capacity to the GPUs at a percentile.
pub fn sizing(workload: &Workload, percentile: f64) -> Vec<String> {
    let (fleet, point, mix) = (&workload.settings().fleet, workload.need.point, workload.need.mix);
    let (need, gpus) = (workload.need.ranked.percentile(percentile), workload.settings().deployment.gpus());
    let replicas = f64::from(fleet.replicas_at(&workload.need.ranked, percentile));
    // With as many digits as it takes for the sum to come out as it does.
    let with_digits = |digits| {
        [significant(need, digits), significant(significant(need, digits) * fleet.safety_factor, digits)]
    };
    let shown = (3..9)
        .map(with_digits)
        .find(|[need, product]| [need * fleet.safety_factor, *product].map(ceil_whole) == [replicas; 2]);
    let [need, product] = shown.unwrap_or([need, need * fleet.safety_factor]).map(typed_number);
    vec![
        format!(
            "On the mean request, {} tokens in and {} out, one replica serves {} requests a minute. It is held there by {}.",
            count(mix.input_tokens),
            count(mix.output_tokens),
            number(point.requests_per_s * 60.0),
            super::hardware::bound(point.bound_by),
        ),
        format!(
            "Each window's requests over what a replica serves of that window's own mix is its need. P{} of {} is {need} replicas.",
            typed_number(percentile),
            plural(workload.need.ranked.values().len() as f64, "window"),
        ),
        format!(
            "{need} × safety factor {} = {product}, rounded up to {}.",
            typed_number(fleet.safety_factor),
            count(replicas)
        ),
        format!(
            "{} × {} = {}.",
            plural(replicas, "replica"),
            plural(gpus.into(), "GPU"),
            plural(replicas * f64::from(gpus), "GPU")
        ),
    ]
}

pub fn reserved(workload: &Workload, answer: &Answer) -> Vec<String> {
    let (settings, size) = (workload.settings().reopened(), answer.outcome.design.fleet);
    let fleet = &settings.fleet;
    let mut steps = match (fleet.reserved_replicas, fleet.reserved_percentile) {
        (Some(replicas), _) => vec![format!("The count is fixed at {}.", plural(replicas.into(), "replica"))],
        (None, Some(0.0)) => vec!["Percentile 0 reserves nothing.".to_owned()],
        (None, Some(percentile)) => sizing(workload, percentile),
        (None, None) => vec![
            format!(
                "The mean window keeps {} replicas fully busy, and the busiest {}.",
                number(workload.need.ranked.mean()),
                number(workload.need.ranked.max()),
            ),
            format!(
                "The search tries counts and rules together. The cheapest that meets the target reserves {} of {} each.",
                plural(size.committed_replicas.into(), "replica"),
                plural(settings.deployment.gpus().into(), "GPU"),
            ),
        ],
    };
    if fleet.spare_replicas > 0 || fleet.gpus_per_node.is_some() {
        steps.push(format!(
            "With {} and whole nodes of {}, that is {}.",
            plural(fleet.spare_replicas.into(), "spare replica"),
            fleet.gpus_per_node.unwrap_or(1),
            plural(size.reserved_gpus as f64, "GPU"),
        ));
    }
    steps
}

pub fn burst(workload: &Workload, answer: &Answer) -> Vec<String> {
    let (settings, size) = (workload.settings().reopened(), answer.outcome.design.fleet);
    let mut steps = match (settings.fleet.max_burst_replicas, settings.fleet.burst_percentile) {
        (None, Some(percentile)) if percentile > 0.0 => sizing(workload, percentile),
        (None, None) => vec!["The search chooses the cap: high enough for the target, and to keep busy windows under the Urgent level.".to_owned()],
        _ => Vec::new(),
    };
    steps.push(format!(
        "{} reserved and up to {} on demand make {}.",
        plural(size.reserved_replicas.into(), "replica"),
        count(size.max_burst_replicas.into()),
        plural(size.max_gpus as f64, "GPU"),
    ));
    steps
}

pub fn cost(workload: &Workload, outcome: &Outcome) -> Vec<String> {
    let (fleet, cost) = (&workload.settings().fleet, &outcome.cost);
    let by_token = outcome.shares.api - outcome.shares.provisioned;
    let api_requests = by_token * workload.windows.rate().requests * MONTH_S;
    let price = typed_money(fleet.on_demand_per_gpu_hour);
    let gpus = plural(outcome.design.fleet.reserved_gpus as f64, "GPU");
    let parts = [
        (
            cost.reserved_per_month,
            match workload.settings().held.len() + workload.settings().offers.len() {
                0 => format!(
                    "Reserved: {gpus} × 730 hours × {price}, less {}",
                    typed_percent(fleet.reserved_discount)
                ),
                _ => "Reserved: the GPUs that are held and ordered × 730 hours, each at its contract's price"
                    .to_owned(),
            },
        ),
        (
            cost.burst_per_month,
            format!(
                "Burst: {} GPU-hours, start-up included, × {}",
                count(cost.burst_gpu_hours_per_month),
                typed_money(fleet.burst_per_gpu_hour()),
            ),
        ),
        (
            cost.api_per_month,
            format!(
                "API: {} of requests, or {}, at {} a thousand by its token prices",
                percent(by_token),
                count(api_requests),
                typed_money(significant(ratio(1e3 * cost.api_per_month, api_requests), 4)),
            ),
        ),
        (cost.diverted_per_month, "Work that levers send to a batch API or a smaller model".to_owned()),
        (cost.staff_per_month, "Staff".to_owned()),
    ];
    let lines = provisioned::cost_steps(workload.settings(), outcome.design.fleet.provisioned)
        .into_iter()
        .chain(parts)
        .filter(|(amount, _)| *amount > 0.0)
        .map(|(amount, how)| format!("{how} = {}.", money(amount)));
    let (month, year) = (money(cost.per_month), money(cost.per_year));
    let together = match (cost.year_in_months() - 12.0).abs() < 1e-6 {
        true => format!("Together {month} a month, and × 12 = {year} a year."),
        false => format!("Together {month} in month 1. With the budget's next eleven months, {year} a year."),
    };
    lines.chain([together]).collect()
}

pub fn roi(settings: &Settings, roi: &Roi) -> Vec<String> {
    let business = &settings.business;
    let avoided = typed_percent(business.churn_avoided.unwrap_or(significant(roi.churn_avoided, 3)));
    let churn = match business.churn_avoided {
        Some(_) => {
            format!("Churn avoided is {} of revenue a year, as typed.", avoided)
        }
        None => format!(
            "The level that costs least misses {} of requests, and this plan {}{}. On the assumed curve that avoids {} of churn a year.",
            percent(roi.baseline.harm.missed_share),
            percent(roi.planned.harm.missed_share),
            if roi.plans.is_empty() { "" } else { ", with each plan's weighted by its revenue" },
            avoided,
        ),
    };
    let (kept, extra) = (money(roi.margin_kept_per_year), money(roi.extra_cost_per_year));
    let cost = match business.headroom_cost_per_month {
        Some(cost) => format!("Extra cost: {} a month, as typed, × 12 = {extra}.", money(cost)),
        None => format!(
            "Extra cost: {} − {} = {extra}.",
            money(roi.planned.cost_per_year()),
            money(roi.baseline.cost_per_year())
        ),
    };
    vec![
        churn,
        format!(
            "Margin kept: {} × {} margin × {} = {kept}.",
            money(roi.arr),
            typed_percent(business.gross_margin),
            avoided
        ),
        cost,
        format!("Net: {kept} − {extra} = {} a year.", money(roi.net_per_year)),
    ]
}
