//! Self-host or not.

use super::commitment::parts;
use crate::{
    chart::{Axis, Chart, Ink, Marker, Series, Unit},
    engine::plan::{Plan, Sourcing},
};

pub fn options(plan: &Plan, sourcing: &Sourcing) -> Chart {
    let options = &sourcing.options;
    let bars = |(index, (name, ink, _)): (usize, (&str, Ink, f64))| {
        let values: Vec<f64> =
            options.iter().map(|option| 12.0 * parts(&option.outcome.cost)[index].2).collect();
        values.iter().any(|value| *value > 0.0).then(|| Series::bars(name, ink, values).stacked())
    };
    Chart::new(
        "A year, four ways",
        Axis::categories("", options.iter().map(|option| option.name)),
        Axis::linear("Cost a year", Unit::Money),
    )
    .caption(sourcing.verdict())
    .with_all(parts(&plan.cost).into_iter().enumerate().filter_map(bars))
}

pub fn break_even(plan: &Plan, sourcing: &Sourcing) -> Chart {
    let (tokens, even) = (sourcing.tokens_per_month, sourcing.break_even_tokens_per_month);
    let chart = Chart::new(
        "Break-even volume",
        Axis::log("Tokens a month", Unit::Number),
        Axis::log("Cost a million tokens", Unit::Money),
    )
    .caption(sourcing.describe_break_even());
    if tokens <= 0.0 {
        return chart;
    }
    let (from, to) = (even.unwrap_or(tokens).min(tokens) / 30.0, even.unwrap_or(tokens).max(tokens) * 10.0);
    let volumes = || (0..=60).map(|point| from * libm::pow(to / from, f64::from(point) / 60.0));
    let on_gpus = volumes().map(|volume| (volume, plan.gpu_cost_per_month(volume / tokens) * 1e6 / volume));
    let on_api = |cost: f64| {
        Series::line("API alone", Ink::Api, volumes().map(|volume| (volume, cost * 1e6 / tokens))).dashed()
    };
    chart
        .with(Series::line("GPUs alone", Ink::Reserved, on_gpus))
        .with_all(plan.api_cost_per_month().map(on_api))
        .marker(Marker::x(tokens, "Your volume", Ink::Strong))
        .markers(even.map(|even| Marker::x(even, "Break-even", Ink::Muted)))
}
