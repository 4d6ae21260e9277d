//! The charts of provisioned throughput.

use super::{Axis, Chart, Ink, Marker, Series, Unit};
use crate::{
    engine::{
        serving::provider::{Provisioned, units_for},
        stats::ratio,
        study::{evaluator::Outcome, provisioned::Offer},
        verdict::Verdict,
        words,
        workload::Workload,
    },
    explain::provisioned::{count, noun},
};

/// The plan with other orders from one provider.
pub fn curve(workload: &Workload, plan: &Outcome, offer: &Offer) -> Chart {
    let terms = workload.settings().providers.get(offer.provider).and_then(|it| it.provisioned.clone());
    let terms = terms.unwrap_or_default();
    let x = |outcome: &Outcome| f64::from(outcome.design.fleet.provisioned.of(offer.provider).units);
    let point = |outcome: &Outcome| (x(outcome), outcome.cost.per_month);
    let dots = |(verdict, name, ink): (Verdict, &str, Ink)| {
        let points: Vec<_> =
            offer.curve.iter().filter(|outcome| outcome.verdict == verdict).map(point).collect();
        (!points.is_empty()).then(|| Series::points(name, ink, points))
    };
    let verdicts = [
        (Verdict::Meets, "Meets the target", Ink::Good),
        (Verdict::Close, "Too close to call", Ink::Warn),
        (Verdict::Misses, "Misses it", Ink::Bad),
    ];
    let drops_some = offer.curve.iter().any(|outcome| outcome.shares.unserved > 1e-3);
    let caption = format!(
        "A month costs {} with {}, and {} with the formula's {}.{}",
        words::money(plan.cost.per_month),
        count(&terms, offer.units),
        words::money(offer.at_peak.cost.per_month),
        count(&terms, offer.units_at_peak),
        if drops_some { " Small orders leave requests unserved, which cost nothing here." } else { "" },
    );
    let label = format!("{}{}s", if terms.output.is_some() { "Input " } else { "" }, noun(&terms));
    Chart::new(
        "Cost against units",
        Axis::linear(label, Unit::Whole),
        Axis::linear("Cost a month", Unit::Money),
    )
    .caption(caption)
    .with(Series::line("Cost", Ink::Strong, offer.curve.iter().map(point)))
    .with_all(verdicts.into_iter().filter_map(dots))
    .marker(Marker::point(x(plan), plan.cost.per_month, "This plan", Ink::Provisioned))
    .markers(
        (offer.units != offer.units_at_peak).then(|| Marker::x(x(&offer.at_peak), "Formula", Ink::Muted)),
    )
}

/// All of the demand in the units of the provider from which the plan has most. `None` unless the plan has no GPUs
/// and something is on offer.
pub fn timeline(workload: &Workload, plan: &Outcome) -> Option<Chart> {
    let (fleet, windows) = (plan.design.fleet, &workload.windows);
    let offers = workload.settings().provisioned().filter(|_| fleet.max_gpus == 0);
    let price = |(index, _, terms): &(usize, _, &Provisioned)| terms.per_month(fleet.provisioned.of(*index));
    let (index, provider, terms) =
        offers.reduce(|most, next| if price(&next) > price(&most) { next } else { most })?;
    let units = f64::from(fleet.provisioned.of(index).units);
    let needs: Vec<f64> =
        windows.loads.iter().map(|load| units_for(provider, load, workload.window_s())[0]).collect();
    let counted =
        || needs.iter().zip(&windows.counted).filter(|(_, counted)| **counted).map(|(need, _)| *need);
    let label = format!("{}{}s", if terms.output.is_some() { "input " } else { "" }, noun(terms));
    let caption = format!(
        "The demand fills {} {label} on average, and {} in the busiest {}.",
        words::number(ratio(counted().sum(), counted().count() as f64)),
        words::number(counted().fold(0.0, f64::max)),
        words::stretch(workload.window_s()),
    );
    let area = |name: &str, ink: Ink, part: &dyn Fn(f64) -> f64| {
        let points = Series::over(&windows.timeline, needs.iter().map(|need| part(*need)));
        points
            .iter()
            .any(|(_, units)| *units > 0.0)
            .then(|| Series::area(name, ink, points).stacked().stepped())
    };
    let above = match fleet.provisioned.spills_from(workload.settings(), index) {
        true => area("Spills over", Ink::Api, &|need| (need - units).max(0.0)),
        false => area("Over capacity", Ink::Bad, &|need| (need - units).max(0.0)),
    };
    let y = Axis::linear(format!("Full {label}"), Unit::Number);
    let chart =
        Chart::new("Need over time", Axis::time(&windows.timeline.clock), y).caption(caption).height(210.0);
    let order =
        (units > 0.0).then(|| Marker::y(units, format!("Provisioned {}", words::count(units)), Ink::Strong));
    Some(
        chart
            .with_all(area("On units", Ink::Provisioned, &|need| need.min(units)))
            .with_all(above)
            .markers(order),
    )
}
