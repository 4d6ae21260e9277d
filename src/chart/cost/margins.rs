//! Margins by customer.

use crate::{
    chart::{Axis, Chart, Ink, Marker, Series, Unit},
    engine::{
        stats::ratio,
        study::customers::{BreakEven, CustomerMargin, Margins},
        words,
    },
    explain::customers::plan_name,
};

/// The curve has a point wherever it has moved by this part of its width or its height.
const DETAIL: f64 = 1.0 / 300.0;
const USAGE_POINTS: usize = 60;

/// `ranked` runs from the best customer to the worst.
pub fn cumulative_margin(margins: &Margins, ranked: &[&CustomerMargin]) -> Chart {
    let (total, height) = (margins.total, ranked.iter().map(|it| it.sums.margin().abs()).sum::<f64>());
    let (mut points, mut at, mut top) = (vec![(0.0, 0.0)], (0.0, 0.0), (0.0, 0.0));
    for (index, customer) in ranked.iter().enumerate() {
        at = (at.0 + ratio(customer.sums.customers, total.customers), at.1 + customer.sums.margin());
        top = if at.1 > top.1 { at } else { top };
        let last = points[points.len() - 1];
        if at.0 - last.0 >= DETAIL || (at.1 - last.1).abs() >= DETAIL * height || index + 1 == ranked.len() {
            points.push((at.0.min(1.0), at.1));
        }
    }
    let caption = match top.1 - total.margin() {
        _ if top.1 == 0.0 => "No customer brings more than they cost.".to_owned(),
        lost if lost <= 1e-9 * top.1 => format!(
            "Nobody is served at a loss, so the margin rises all the way, to {}.",
            words::money(top.1)
        ),
        lost => format!(
            "The best {} of customers earn {} a month. The others take {} of it back, which leaves {}.",
            words::percent(top.0),
            words::money(top.1),
            words::money(lost),
            words::money(total.margin()),
        ),
    };
    Chart::new(
        "Cumulative margin",
        Axis::linear("Customers, from the best to the worst", Unit::Share).to(1.0),
        Axis::linear("Margin a month", Unit::Money),
    )
    .caption(caption)
    .with(Series::line("Margin so far", Ink::Strong, points))
    .markers((top.1 > total.margin().max(0.0)).then(|| Marker::point(top.0, top.1, "Most", Ink::Good)))
}

/// Each priced plan's margin on one customer, from light use up to its heaviest customer's.
pub fn margin_by_usage(margins: &Margins) -> Chart {
    let mut largest = vec![0.0_f64; margins.plans.len()];
    margins.customers.iter().for_each(|it| largest[it.plan] = largest[it.plan].max(it.sums.each().tokens));
    let mut chart = Chart::new(
        "Where each plan breaks even",
        Axis::log("A customer's tokens a month", Unit::Number),
        Axis::log("Bill over cost", Unit::Times),
    );
    let mut sentences = Vec::new();
    for (index, plan) in margins.plans.iter().enumerate() {
        let (name, cost) = (plan_name(margins, index), margins.cost_per_token(plan));
        let Some(terms) = plan.terms.as_ref().filter(|terms| !terms.is_free() && cost > 0.0) else {
            continue;
        };
        let turn = match margins.break_even(plan) {
            Some(BreakEven::Above(tokens) | BreakEven::Between(tokens, _)) => Some(tokens),
            _ => None,
        };
        let centre = turn.unwrap_or((terms.price_per_month / cost).max(largest[index] / 100.0)).max(1.0);
        let (from, to) = (centre / 20.0, largest[index].max(2.0 * centre));
        let point = |step: usize| {
            let tokens = from * libm::pow(to / from, step as f64 / USAGE_POINTS as f64);
            let times = (terms.price_per_month + terms.overage(tokens)) / (cost * tokens);
            (tokens, if times > 0.0 { times } else { f64::NAN })
        };
        chart = chart.with(Series::line(&name, Ink::Nth(index), (0..=USAGE_POINTS).map(point)));
        let heaviest = words::compact(largest[index]);
        sentences.extend(turn.map(|tokens| {
            format!(
                "{name} breaks even at {} tokens, and its heaviest customer uses {heaviest}.",
                words::compact(tokens)
            )
        }));
    }
    let caption = match sentences.is_empty() {
        true => "No plan's bill turns from covering its cost to falling short of it.".to_owned(),
        false => sentences.join(" "),
    };
    chart.caption(caption).marker(Marker::y(1.0, "Break-even", Ink::Bad))
}
