//! Throughput against latency: a fuller batch serves more tokens, and each more slowly.

use super::log_steps;
use crate::{
    chart::{Axis, Chart, Ink, Marker, Series, Unit},
    engine::{
        serving::hardware::{Bound, Capacity, MeasuredPoint, Mix},
        words::{compact, count, number},
        workload::Workload,
    },
};

/// More measured shapes than this share one colour and get no curves.
const MAX_SHAPES: usize = 4;

pub fn trade_off(workload: &Workload) -> Chart {
    let (deployment, target_ms) = (&workload.settings().deployment, workload.settings().target.tpot_ms);
    let (mix, point) = (workload.need.mix, workload.need.point);
    let capacity = Capacity::new(deployment, target_ms);
    let curve = |mix: Mix, from: f64, to: f64| {
        let at = |batch| capacity.at_batch(mix, batch);
        log_steps(from, to)
            .map(at)
            .map(|at| (at.requests_per_s * mix.output_tokens, at.tpot_ms))
            .collect::<Vec<_>>()
    };
    let mut chart = Chart::new(
        "Throughput against latency",
        Axis::linear("Output tokens a second, one replica", Unit::Whole).from(0.0),
        Axis::linear("Time for each output token (TPOT)", Unit::Milliseconds).from(0.0),
    );
    let measured = deployment.measured().into_iter().flat_map(|benchmark| benchmark.runs.points());
    let shapes = by_shape(measured.filter(|run| run.output_tokens_per_s > 0.0 && run.tpot_ms > 0.0));
    let spots = |runs: &[MeasuredPoint]| {
        runs.iter().map(|run| (run.output_tokens_per_s, run.tpot_ms)).collect::<Vec<_>>()
    };
    if shapes.len() > MAX_SHAPES {
        chart = chart.with(Series::points(
            "Measured",
            Ink::Muted,
            shapes.iter().flat_map(|(_, runs)| spots(runs)),
        ));
    }
    for (index, (shape, runs)) in shapes.iter().enumerate().filter(|_| shapes.len() <= MAX_SHAPES) {
        let name = format!("{} in, {} out", compact(shape.input_tokens), compact(shape.output_tokens));
        let batches = runs.iter().map(|run| run.output_tokens_per_s * run.tpot_ms / 1e3);
        let largest = (1.1 * batches.fold(1.0, f64::max)).min(capacity.largest_batch(*shape));
        chart = chart
            .with(Series::points(format!("Measured: {name}"), Ink::Nth(index), spots(runs)))
            .with(Series::line("", Ink::Nth(index), curve(*shape, 1.0, largest)).dashed());
    }
    // Far past the target the curve would only flatten the part that matters.
    let shown = Capacity::new(deployment, 1.5 * target_ms.max(point.tpot_ms)).at(mix);
    let name = format!("Your traffic: {} in, {} out", compact(mix.input_tokens), compact(mix.output_tokens));
    let label = format!("{} at once", count(point.batch));
    chart
        .with(Series::line(name, Ink::Strong, curve(mix, 1.0, shown.batch)))
        .markers((target_ms <= 4.0 * shown.tpot_ms).then(|| Marker::y(target_ms, "Target", Ink::Warn)))
        .marker(Marker::point(point.requests_per_s * mix.output_tokens, point.tpot_ms, label, Ink::Strong))
        .caption(caption(workload, !shapes.is_empty() && shapes.len() <= MAX_SHAPES))
        .height(300.0)
}

fn caption(workload: &Workload, has_fitted_curves: bool) -> String {
    let (mix, point) = (workload.need.mix, workload.need.point);
    let (tokens_per_s, tpot_ms) = (count(point.requests_per_s * mix.output_tokens), number(point.tpot_ms));
    let finding = match point.bound_by {
        Bound::TargetOutOfReach => {
            format!("Even alone, a request takes {tpot_ms} ms a token, which misses the target.")
        }
        bound => format!(
            "On your traffic a replica writes {tokens_per_s} tokens a second at {tpot_ms} ms each, and {} stops it there.",
            crate::explain::hardware::bound(bound)
        ),
    };
    if has_fitted_curves {
        format!("{finding} Dashed lines are the fit to each measured request size.")
    } else {
        finding
    }
}

fn by_shape(runs: impl Iterator<Item = MeasuredPoint>) -> Vec<(Mix, Vec<MeasuredPoint>)> {
    let mut shapes: Vec<(Mix, Vec<MeasuredPoint>)> = Vec::new();
    for run in runs {
        let mix = Mix::new(run.input_tokens, run.output_tokens);
        match shapes.iter_mut().find(|(shape, _)| shape.is_like(&mix)) {
            Some((_, runs)) => runs.push(run),
            None => shapes.push((mix, vec![run])),
        }
    }
    shapes
}
