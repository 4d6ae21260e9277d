//! The chart and the tables of API limits.

pub mod tables;

use super::{Axis, Chart, Ink, Marker, Series, Unit};
use crate::engine::{serving::provider::Limit, study::limits::Limits, words, workload::Workload};

pub fn uses(workload: &Workload, limits: &Limits) -> Chart {
    let timeline = &workload.windows.timeline;
    let line = |(index, (limit, uses)): (usize, &(Limit, Vec<f64>))| {
        let series =
            Series::line(title(*limit), Ink::Nth(index as _), Series::over(timeline, uses.iter().copied()))
                .stepped();
        if index % 2 == 1 { series.dashed() } else { series }
    };
    Chart::new("Use of each limit", Axis::time(&timeline.clock), Axis::linear("Use", Unit::Share))
        .caption(finding(limits))
        .with_all(limits.uses.iter().enumerate().map(line))
        .marker(Marker::y(1.0, "Limit", Ink::Bad))
}

pub fn finding(limits: &Limits) -> String {
    let name = &limits.fit.provider.name;
    match limits.fit.binding() {
        None => {
            format!("{name} has no limits in this plan. Real ones do: pick one of its tiers, or enter yours.")
        }
        Some((_, 0.0)) => format!("None of this traffic reaches {name}."),
        Some((limit, used)) => {
            let outcome = if limits.fit.passes() {
                "so nothing should be refused"
            } else {
                "so requests will be refused"
            };
            format!(
                "At {name}, the limit on {} binds first. The peak needs {} of it, {outcome}.",
                limit.label(),
                use_text(used)
            )
        }
    }
}

/// A limit's name at the start of a line.
pub fn title(limit: Limit) -> String {
    crate::explain::capitalised(limit.label())
}

/// `85%`, and `12×` where a percentage would be hard to read.
pub fn use_text(used: f64) -> String {
    if used < 3.0 { words::percent(used) } else { words::times(used) }
}
