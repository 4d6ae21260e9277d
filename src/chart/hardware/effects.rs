//! What the batch limit and the length of prompts do to a replica's capacity.

use super::log_steps;
use crate::{
    chart::{Axis, Chart, Ink, Marker, Series, Shade, Unit},
    engine::{
        serving::hardware::{Bound, Capacity},
        stats::{ratio, sort_by},
        words::{count, percent, times},
        workload::Workload,
    },
};

const CAPACITY: &str = "Requests a second, one replica";

pub fn batch_limit(workload: &Workload) -> Chart {
    let (deployment, mix, point) = (&workload.settings().deployment, workload.need.mix, workload.need.point);
    let capacity = Capacity::new(deployment, workload.settings().target.tpot_ms);
    let at = |limit: f64| capacity.with_max_batch(limit.round() as u32).at(mix).requests_per_s;
    let limit = f64::from(deployment.model().max_batch);
    let end = (4.0 * limit).clamp(256.0, 65_536.0);
    let mut limits: Vec<f64> = log_steps(1.0, end).map(f64::round).chain([limit]).collect();
    sort_by(&mut limits, f64::total_cmp);
    limits.dedup();
    let measured = deployment.measured().and_then(|benchmark| benchmark.largest_batch).map(f64::from);
    let gain = ratio(at(2.0 * limit), point.requests_per_s) - 1.0;
    let caption = match point.bound_by {
        Bound::Batch if gain >= 0.005 => {
            let doubt = if measured.is_some_and(|largest| 2.0 * limit > largest) {
                ", but that was never measured"
            } else {
                ""
            };
            format!(
                "A limit of {} in place of {} would add {}{doubt}.",
                count(2.0 * limit),
                count(limit),
                percent(gain)
            )
        }
        Bound::Batch => "A larger batch limit would add nothing.".to_owned(),
        bound => format!(
            "A larger batch limit would add nothing, since {} binds first.",
            crate::explain::hardware::bound(bound)
        ),
    };
    Chart::new(
        "Batch limit",
        Axis::log("Most requests at once", Unit::Whole),
        Axis::linear(CAPACITY, Unit::Number).from(0.0),
    )
    .with(Series::line("Capacity", Ink::Strong, limits.into_iter().map(|limit| (limit, at(limit)))))
    .shades(
        measured
            .filter(|largest| *largest < end)
            .map(|largest| Shade::x(largest, end, "Not measured", Ink::Muted)),
    )
    .marker(Marker::point(limit, point.requests_per_s, "Now", Ink::Strong))
    .caption(caption)
}

pub fn context_length(workload: &Workload) -> Chart {
    let (deployment, mix, point) = (&workload.settings().deployment, workload.need.mix, workload.need.point);
    let capacity = Capacity::new(deployment, workload.settings().target.tpot_ms);
    let at = |input_tokens: f64| capacity.at(mix.with_input(input_tokens)).requests_per_s;
    let now = mix.input_tokens.max(1.0);
    let (start, end) = ((now / 2.0).clamp(1.0, 100.0), (8.0 * now).max(32_000.0));
    let range =
        deployment.measured().and_then(|benchmark| benchmark.runs.range()).map(|range| range.input_tokens);
    let unmeasured = range
        .into_iter()
        .flat_map(|(shortest, longest)| [(start, shortest.min(end)), (longest.max(start), end)]);
    Chart::new(
        "Prompt length",
        Axis::log("Mean prompt, tokens", Unit::Whole),
        Axis::linear(CAPACITY, Unit::Number).from(0.0),
    )
    .with(Series::line("Capacity", Ink::Strong, log_steps(start, end).map(|tokens| (tokens, at(tokens)))))
    .shades(
        unmeasured
            .filter(|(from, to)| from < to)
            .map(|(from, to)| Shade::x(from, to, "Not measured", Ink::Muted)),
    )
    .marker(Marker::point(now, point.requests_per_s, "Now", Ink::Strong))
    .caption(format!(
        "Prompts of {} tokens, 5 times yours, would take {} the GPU time with the same answers.",
        count(5.0 * now),
        times(ratio(point.requests_per_s, at(5.0 * now)))
    ))
}
