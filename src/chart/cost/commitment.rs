//! Cost by tier, and cost against commitment.

use crate::{
    chart::{Axis, Chart, Ink, Marker, Series, Shade, Unit},
    engine::{
        plan::{Commitments, Cost, Outcome, Plan},
        words,
    },
};

/// Each part of a cost with its name and colour.
pub(super) fn parts(cost: &Cost) -> [(&'static str, Ink, f64); 5] {
    [
        ("Reserved", Ink::Reserved, cost.reserved_per_month),
        ("Burst", Ink::Burst, cost.burst_per_month),
        ("API", Ink::Api, cost.api_per_month),
        ("Diverted by levers", Ink::Nth(0), cost.diverted_per_month),
        ("Staff", Ink::Muted, cost.staff_per_month),
    ]
}

pub fn by_tier(plan: &Plan) -> Chart {
    let shown: Vec<_> = parts(&plan.cost)
        .into_iter()
        .enumerate()
        .filter(|(index, part)| *index < 3 || part.2 > 0.0)
        .collect();
    let bar = |&(index, (name, ink, amount)): &(usize, (&str, Ink, f64))| {
        let values = shown.iter().map(|(other, _)| if *other == index { amount } else { f64::NAN });
        Series::bars(name, ink, values).stacked().labelled(shown.iter().map(|_| words::money(amount)))
    };
    let caption = format!(
        "{} a month, or {} a million tokens.",
        words::money(plan.cost.per_month),
        words::money(plan.cost_per_million_tokens())
    );
    Chart::new(
        "Cost by tier",
        Axis::categories("", shown.iter().map(|(_, part)| part.0)),
        Axis::linear("Cost a month", Unit::Money),
    )
    .caption(caption)
    .horizontal()
    .with_all(shown.iter().map(bar))
}

pub fn commitment(plan: &Plan, commitments: &Commitments) -> Chart {
    let fleet = &plan.settings.fleet;
    let chosen =
        commitments.best.map_or(0, |best| best.fleet.committed_replicas).max(plan.fleet.committed_replicas);
    // Far past the peak the cost is a straight line, which would flatten the part that matters.
    let most = fleet.replicas_at(&plan.ranked_need, 99.0).max(chosen + chosen / 4) + 1;
    let curve = || commitments.curve.iter().filter(|outcome| outcome.fleet.committed_replicas <= most);
    let point = |outcome: &Outcome| (outcome.fleet.reserved_gpus as f64, outcome.cost.per_month);
    let line = |name: &str, ink: Ink, passes: bool| {
        let points = curve().map(|outcome| match point(outcome) {
            (gpus, _) if plan.tiers.passes(outcome) != passes => (gpus, f64::NAN),
            point => point,
        });
        curve().any(|outcome| plan.tiers.passes(outcome) == passes).then(|| Series::line(name, ink, points))
    };
    let mark = |outcome: &Outcome, label: &str, ink: Ink| {
        Marker::point(point(outcome).0, point(outcome).1, label, ink)
    };
    let landmarks = [("No commitment", 0.0), ("P50", 50.0), ("P70", 70.0)].map(|(label, percentile)| {
        commitments
            .at(fleet.replicas_at(&plan.ranked_need, percentile))
            .map(|outcome| mark(outcome, label, Ink::Muted))
    });
    let band = commitments.band_gpus.filter(|(least, most)| least < most);
    Chart::new(
        "Cost against commitment",
        Axis::linear("Reserved GPUs", Unit::Whole),
        Axis::linear("Cost a month", Unit::Money),
    )
    .caption(format!("Cheapest by the estimate. {}", plan.describe_commitments(commitments)))
    .with_all(line("With the best burst cap", Ink::Strong, true))
    .with_all(line("Misses the target with any cap", Ink::Bad, false).map(Series::dashed))
    .with(Series::points("This plan", Ink::Reserved, [point(&plan.outcome())]))
    .shades(
        band.map(|(least, most)| Shade::x(least as f64, most as f64, "Within 2% of the cheapest", Ink::Good)),
    )
    .markers(commitments.best.map(|best| mark(&best, "Cheapest", Ink::Good)))
    .markers(landmarks.into_iter().flatten())
}
