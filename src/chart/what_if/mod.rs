//! The charts of levers and stress tests.

use super::{Axis, Chart, Ink, Series, Shade, Unit};
use crate::{
    engine::{
        demand::{Clock, day::DAY_S},
        stats::ratio,
        study::{
            levers::{RankedLever, Ranking},
            stress::StressResult,
            trial::Event,
        },
        words,
        workload::Workload,
    },
    explain::{levers::summary, stress::label},
};

const HEIGHT_PX: f64 = 240.0;
const MOST_BARS: usize = 8;
/// Shown on either side of the peak.
const AROUND_PEAK_S: f64 = 1.5 * DAY_S;

pub fn savings(ranking: Option<&Ranking>) -> Chart {
    let all = ranking.into_iter().flat_map(|ranking| &ranking.levers);
    let levers: Vec<&RankedLever> =
        all.filter(|ranked| ranked.effect.saved_per_month >= 0.5).take(MOST_BARS).collect();
    let bars = |name: &str, ink: Ink, is_on: bool| {
        let saving = |ranked: &&RankedLever| {
            if ranked.is_on == is_on { ranked.effect.saved_per_month } else { f64::NAN }
        };
        Series::bars(name, ink, levers.iter().map(saving)).stacked()
    };
    let names = levers.iter().map(|ranked| ranked.lever.label());
    Chart::new("Largest savings", Axis::categories("", names), Axis::linear("Saved a month", Unit::Money))
        .caption(ranking.map_or_else(|| "Ranking the levers…".to_owned(), summary))
        .horizontal()
        .height(HEIGHT_PX)
        .with(bars("Switched on", Ink::Good, true))
        .with(bars("If switched on next", Ink::Muted, false))
}

/// The load in the days around the peak, with the levers and without. `bare` is the workload with no lever on.
pub fn load_with_levers(workload: &Workload, bare: Option<&Workload>, has_gpus: bool) -> Chart {
    let before = bare.unwrap_or(workload);
    let (timeline, peak_s) = (&workload.windows.timeline, Event::at_peak(before).from_s);
    let shown = timeline.step_at(peak_s - AROUND_PEAK_S)..=timeline.step_at(peak_s + AROUND_PEAK_S);
    let load = |workload: &Workload, window: usize| match has_gpus {
        _ if !workload.windows.counted[window] => f64::NAN,
        true => workload.need.replicas[window] * f64::from(workload.settings().deployment.gpus()),
        false => workload.windows.loads[window].tokens() * 60.0 / f64::from(timeline.step_s),
    };
    let points = |workload: &Workload| -> Vec<(f64, f64)> {
        shown.clone().map(|window| (timeline.time_s(window), load(workload, window))).collect()
    };
    let peak =
        |workload: &Workload| (0..timeline.len).map(|window| load(workload, window)).fold(0.0, f64::max);
    let (axis, unit) =
        if has_gpus { ("Busy GPUs", "busy GPUs") } else { ("Tokens a minute", "tokens a minute") };
    let chart =
        Chart::new("Load around the peak", Axis::time(&timeline.clock), Axis::linear(axis, Unit::Number))
            .height(HEIGHT_PX);
    let now = words::compact(peak(workload));
    match bare {
        None => chart
            .caption(format!("The peak is {now} {unit}. Switch a lever on to see what it does to the load."))
            .with(Series::area("No levers", Ink::Muted, points(workload)).stepped()),
        Some(bare) => chart
            .caption(format!(
                "The levers take the peak from {} to {now} {unit}, which leaves {} of it.",
                words::compact(peak(bare)),
                words::percent(ratio(peak(workload), peak(bare))),
            ))
            .with(Series::area("With levers", Ink::Good, points(workload)).stepped())
            .with(Series::line("No levers", Ink::Strong, points(bare)).stepped().dashed()),
    }
}

pub fn stress_misses(clock: &Clock, event: Event, results: &[StressResult]) -> Chart {
    let worst = results.iter().rev().max_by(|a, b| a.requests_missed().total_cmp(&b.requests_missed()));
    let caption = match worst.filter(|worst| worst.minutes_late > 0.0) {
        Some(worst) if worst.stress.is_some() => format!(
            "The worst so far is \"{}\": {} requests are late or lost.",
            label(worst.stress),
            words::count(worst.requests_missed())
        ),
        Some(_) => {
            "Some minutes are slow here with nothing wrong, and no test so far makes that worse.".to_owned()
        }
        None => "The target holds throughout, in every test so far.".to_owned(),
    };
    let line = |result: &StressResult| match result.stress {
        Some(stress) => {
            Series::line(label(result.stress), Ink::Nth(stress as _), result.missed_shares.clone())
        }
        None => Series::line(label(result.stress), Ink::Strong, result.missed_shares.clone()).dashed(),
    };
    let chart = Chart::new(
        "Misses under stress",
        Axis::time(clock),
        Axis::linear("Requests missing the target", Unit::Share),
    )
    .caption(caption)
    .height(200.0)
    .shades([Shade::x(event.from_s, event.to_s, "The bad stretch", Ink::Muted)]);
    results.iter().map(line).fold(chart, Chart::with)
}
