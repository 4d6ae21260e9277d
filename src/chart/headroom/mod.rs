//! The charts of the Headroom view.

use super::{Axis, Chart, Ink, Marker, Series, Shade, Unit};
use crate::{
    engine::{
        contracts::MONTH_DAYS,
        study::growth::Projection,
        study::{
            headroom::{Episode, Resource, Severity, episodes},
            runway::Runway,
        },
        words,
        workload::Workload,
    },
    explain::headroom::{growth, name, percent_used},
};

/// The runway is drawn for at least and at most this many days.
const RUNWAY_DAYS: (f64, f64) = (90.0, 730.0);

fn ink(severity: Severity) -> Ink {
    [Ink::Muted, Ink::Warn, Ink::Bad][severity as usize]
}

fn levels(workload: &Workload) -> [Marker; 3] {
    Severity::ALL.map(|severity| {
        let level = severity.level(&workload.settings().alerts);
        Marker::y(level, format!("{} {}", severity.label(), words::percent(level)), ink(severity))
    })
}

/// One resource's use against the alert levels, with its episodes shaded.
pub fn timeline(workload: &Workload, resource: &Resource) -> Chart {
    let (timeline, mut episodes) = (&workload.windows.timeline, episodes(workload, resource));
    // The legend follows this order.
    episodes.sort_by_key(|episode| episode.severity);
    let urgent = episodes.iter().filter(|episode| episode.severity == Severity::Urgent).count();
    let shade = |episode: &Episode| {
        Shade::x(
            episode.from_s,
            episode.to_s,
            format!("{} episode", episode.severity.label()),
            ink(episode.severity),
        )
    };
    let history = match episodes.len() {
        0 => "It has not stayed above an alert level.".to_owned(),
        count => format!(
            "It stayed above an alert level {}, {} of them urgent.",
            words::plural(count as f64, "time"),
            if urgent == 0 { "none".to_owned() } else { words::count(urgent as f64) },
        ),
    };
    let (today, peak) = (percent_used(resource.today), percent_used(resource.peak));
    Chart::new(
        format!("{}: use against the alert levels", name(workload.settings(), resource.kind)),
        Axis::time(&timeline.clock),
        Axis::linear("Use of the limit", Unit::Share),
    )
    .caption(format!("Busy windows now use {today}, and the busiest of all used {peak}. {history}"))
    .with(Series::line("Use", Ink::Strong, Series::over(timeline, resource.uses.iter().copied())).stepped())
    .shades(episodes.iter().map(shade))
    .markers(levels(workload))
}

pub fn runway(workload: &Workload, today: f64, runway: &Runway) -> Chart {
    let runs_out = runway.runs_out().and_then(|crossing| crossing.in_days);
    let span_days = runs_out.map_or(365.0, |days| 1.3 * days).clamp(RUNWAY_DAYS.0, RUNWAY_DAYS.1);
    let days = || (0..=60).map(|point| (span_days * f64::from(point) / 60.0).round());
    let top = 1.25 * today.max(1.0);
    let chart = Chart::new(
        "Runway",
        Axis::linear("Days after the demand ends", Unit::Whole),
        Axis::linear("Use of the ceiling", Unit::Share).to(top),
    )
    .caption(growth(runway.growth))
    .markers(levels(workload))
    .marker(Marker::y(1.0, "Ceiling", Ink::Strong));
    let [low, central, high] = runway.growth.rates().unwrap_or_default();
    let at = |rate: f64, day: f64| today * Projection::new(workload.settings(), rate).after(day / MONTH_DAYS);
    let range = days().map(|day| (day, at(low, day).min(top), at(high, day).min(top)));
    chart.with_all((low < high).then(|| Series::band("Likely range", Ink::Muted, range))).with(Series::line(
        "Use in busy windows",
        Ink::Strong,
        days().map(|day| (day, at(central, day))).filter(|(_, used)| *used <= top),
    ))
}
