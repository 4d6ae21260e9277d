//! Imported usage: its period, its gaps, and what may make its percentiles mislead.

use super::workloads::names;
use crate::engine::{
    demand::{
        Clock,
        usage::{Dimension, GapSummary, Gaps, Summary, Usage, UsageSettings, find_zone},
    },
    words,
};

/// `2026-05-01 00:00 to 2026-08-01 00:00 UTC (92 days)`.
pub fn period(summary: &Summary) -> String {
    let zone =
        if let Clock::Calendar { zone, .. } = &summary.clock { format!(" {zone}") } else { String::new() };
    let (from, to) = (summary.clock.instant(summary.covered_s.0), summary.clock.instant(summary.covered_s.1));
    format!("{from} to {to}{zone} ({})", words::duration(summary.span_s()))
}

pub fn resolution(summary: &Summary) -> String {
    match (summary.bucket_s, summary.grid_s) {
        (Some(bucket_s), _) => format!("totals for every {}", words::stretch(bucket_s.into())),
        (None, Some(grid_s)) => {
            format!("single requests, with times rounded to {}", words::duration(grid_s))
        }
        (None, None) => "single requests".to_owned(),
    }
}

pub fn gaps(summary: &Summary) -> Option<String> {
    let GapSummary { count, total_s, longest_s: (from_s, to_s), are } = summary.gaps.as_ref()?;
    let longest = format!("{} from {}", words::duration(to_s - from_s), summary.clock.instant(*from_s));
    let gaps = match count {
        1 => format!("1 gap with no rows: {longest}"),
        _ => format!(
            "{} gaps with no rows, {} in all; the longest is {longest}",
            words::count(*count as f64),
            words::duration(*total_s)
        ),
    };
    Some(format!(
        "{gaps}. {}",
        if *are == Gaps::Idle { "Gaps count as idle time." } else { "Gaps are left out as missing data." }
    ))
}

/// What may make a percentile mislead. `remedy` says how to declare gaps missing.
pub fn warnings(summary: &Summary, remedy: &str, percentile: f64) -> Vec<String> {
    let gaps = gaps(summary).filter(|_| summary.has_long_idle_gaps());
    let too_short = summary.stats.windows_needed_for(percentile).map(|needed| {
        format!(
            "The history is too short for P{}: it has {} of {}, and that takes {} or more.",
            words::number(percentile),
            words::plural(summary.stats.windows as f64, "window"),
            words::duration(summary.stats.window_s.into()),
            words::count(needed),
        )
    });
    gaps.map(|gaps| format!("{gaps} If data is missing there, {remedy}."))
        .into_iter()
        .chain(too_short)
        .collect()
}

/// What is wrong with the settings for this usage.
pub fn of_settings(usage: &Usage, settings: &UsageSettings) -> Vec<String> {
    let mut warnings = Vec::new();
    if let (Err(problem), false) = (find_zone(&settings.zone), usage.relative) {
        warnings.push(format!("{problem} Times are shown in UTC."));
    }
    for dimension in Dimension::ALL {
        let names = &usage.labels.names[dimension as usize];
        let absent = dimension.filter(settings).iter().filter(|name| !names.contains(name));
        warnings.extend(absent.map(|name| format!("No row has the {} \"{name}\".", dimension.noun())));
    }
    warnings.extend(super::cache::of_usage(usage, settings));
    warnings
}

/// What only the rows can tell of the workloads' filters: names that no row has, and the tenants and features that
/// are not taken exactly once.
pub fn of_workloads(usage: &Usage, whole: &UsageSettings, parts: &[UsageSettings]) -> Vec<String> {
    let mut warnings = Vec::new();
    for dimension in Dimension::ALL {
        let (noun, known) = (dimension.noun(), &usage.labels.names[dimension as usize]);
        let own = || {
            parts
                .iter()
                .map(|part| dimension.filter(part))
                .filter(|filter| *filter != dimension.filter(whole))
        };
        let absent =
            names(own().flatten().filter(|name| known.binary_search(name).is_err()).map(String::as_str));
        warnings.extend(
            (!absent.is_empty()).then(|| format!("A workload names a {noun} that no row has: {absent}.")),
        );
        if dimension != Dimension::Model && own().next().is_some() {
            let strays = usage
                .labels
                .not_once(dimension, whole, parts)
                .into_iter()
                .zip(["no workload takes", "two workloads take"]);
            warnings.extend(
                strays
                    .filter(|(all, _)| !all.is_empty())
                    .map(|(all, how)| format!("These {noun}s have rows that {how}: {}.", names(all))),
            );
        }
    }
    warnings
}

pub fn dropped_filter(dimension: Dimension) -> String {
    format!("The filter by {} names nothing in these files, so it was removed.", dimension.noun())
}
