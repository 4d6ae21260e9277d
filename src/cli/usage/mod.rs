//! `loadline usage`.

pub mod models;
mod options;

use std::path::PathBuf;

use loadline::{
    engine::{
        demand::usage::{Gaps, Summary, UsageSettings},
        param::Span,
        stats::Percentiles,
        words,
    },
    explain,
    formats::{
        text::hide_secrets,
        usage::{FileReport, Report, Skip},
    },
};
pub use options::{Options, read};
use serde_json::{Value, json};

use crate::output::{Output, Result, columns};

#[derive(clap::Args)]
pub struct Args {
    /// CSV, TSV, JSON, JSON Lines or .xlsx, gzipped or not. Several are merged
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Take percentiles of the totals in windows this long. Left out: an hour, or less for a short file
    #[arg(long, value_name = "LENGTH")]
    window: Option<Span>,
    /// Whether stretches with no rows count as zero or are left out
    #[arg(long, value_name = "KIND", default_value = "idle", value_parser = options::choice::<Gaps>(Gaps::OPTIONS))]
    gaps: Gaps,
    /// Count only this model; may be repeated
    #[arg(long, value_name = "NAME")]
    only_model: Vec<String>,
    /// Count only this tenant; may be repeated
    #[arg(long, value_name = "NAME")]
    only_tenant: Vec<String>,
    /// Count only this feature; may be repeated
    #[arg(long, value_name = "NAME")]
    only_feature: Vec<String>,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: &Args) -> Result<Output> {
    let imported = read(&args.files, &args.options)?;
    // A key is known by the name that it was given when the files were read.
    let hidden = |names: &[String]| names.iter().map(|name| hide_secrets(name).into_owned()).collect();
    let settings = UsageSettings {
        zone: args.options.zone().unwrap_or("UTC").to_owned(),
        gaps: args.gaps,
        models: hidden(&args.only_model),
        tenants: hidden(&args.only_tenant),
        features: hidden(&args.only_feature),
        ..UsageSettings::default()
    };
    let summary = Summary::of(&imported.usage, &settings, args.window);
    let mut warnings = imported.warnings(&settings);
    if let Some(window) = args.window.filter(|window| window.seconds() != summary.stats.window_s) {
        let used = words::duration(summary.stats.window_s.into());
        warnings.push(format!(
            "The usage has {}, so the window is {used} and not {window}.",
            explain::usage::resolution(&summary)
        ));
    }
    // Of the percentiles that are listed, the first that there are too few windows for.
    let percentile = [90.0, 95.0].into_iter().find(|at| summary.stats.windows_needed_for(*at).is_some());
    warnings.extend(explain::usage::warnings(&summary, "give --gaps missing", percentile.unwrap_or(99.0)));
    let (models, mut json) = (imported.usage.models(&settings), json(&summary, &imported.report));
    json["models"] = models::json(&models, summary.has);
    let text = format!("{}\n{}", text(&summary, &imported.report), models::text(&models, &[]));
    Ok(Output { text, json, warnings, ..Output::default() })
}

fn percentiles(summary: &Summary) -> [(&'static str, Option<Percentiles<f64>>); 3] {
    let Summary { has, stats, .. } = summary;
    [
        ("Requests", has.requests.then_some(stats.requests)),
        ("Input tokens", has.input.then_some(stats.input_tokens)),
        ("Output tokens", has.output.then_some(stats.output_tokens)),
    ]
}

fn text(summary: &Summary, report: &Report) -> String {
    let mut lines: Vec<String> = report.files.iter().map(file_text).collect();
    lines.push(format!(
        "{}.\nFrom {}, as {}.",
        report.rows_text(),
        explain::usage::period(summary),
        explain::usage::resolution(summary)
    ));
    lines.extend(explain::usage::gaps(summary));
    let total = |(name, total): (&str, Option<f64>)| {
        vec![name.to_owned(), total.map_or("not in the files".to_owned(), words::count)]
    };
    lines.push(format!("\n{}", columns(&summary.totals().map(total))));
    let window = words::duration(summary.stats.window_s.into());
    let mut rows = vec![
        [format!("In {window}")]
            .into_iter()
            .chain(summary.stats.requests.labelled().map(|(name, _)| name.to_owned()))
            .collect(),
    ];
    for (name, values) in percentiles(summary) {
        rows.extend(values.map(|values| {
            [name.to_owned()]
                .into_iter()
                .chain(values.labelled().map(|(_, value)| words::number(value)))
                .collect()
        }));
    }
    lines.push(columns(&rows));
    let (peak, start) =
        (words::times(summary.stats.peak_over_mean), summary.clock.instant(summary.stats.peak_s));
    let window = words::stretch(summary.stats.window_s.into());
    lines.push(format!("The busiest {window} begins at {start} and is {peak} the mean."));
    for group in summary.groups.iter().filter(|group| group.count > 1 && !group.at_peak.is_empty()) {
        let members: Vec<String> = group
            .at_peak
            .iter()
            .take(3)
            .map(|member| format!("{} {}", member.name, words::percent(member.share_of_peak)))
            .collect();
        lines.push(format!("  By {}: {}", group.dimension.noun(), members.join(", ")));
    }
    lines.extend(report.notes().into_iter().map(|note| format!("Assumed: {note}")));
    lines.join("\n")
}

fn file_text(file: &FileReport) -> String {
    let layout = file.layout.as_ref().map_or(String::new(), |layout| format!(" ({layout})"));
    let skipped = file.skipped.iter().map(|skip| format!("\n  Skipped {}", skip.describe()));
    format!("{}{layout}: {}.{}", file.name, file.columns, skipped.collect::<String>())
}

/// Whole numbers without a decimal point. Rates and spread totals leave fractions of a token.
fn amount(value: f64) -> Value {
    if (value - value.round()).abs() < 1e-6 && value < 9e18 {
        json!(value.round() as i64)
    } else {
        json!(value)
    }
}

fn json(summary: &Summary, report: &Report) -> Value {
    let [requests, input, cached, output] =
        summary.totals().map(|(_, total)| total.map(|total| amount(total.round())));
    let by_name = |values: Percentiles<f64>| {
        let [p50, p70, p90, p95, p99, max] = values.labelled().map(|(_, value)| amount(value));
        json!({ "p50": p50, "p70": p70, "p90": p90, "p95": p95, "p99": p99, "max": max })
    };
    let [by_requests, by_input, by_output] = percentiles(summary).map(|(_, values)| values.map(by_name));
    let skip = |skip: &Skip| json!({ "reason": skip.reason.label(), "rows": skip.rows, "lines": skip.lines });
    let file = |file: &FileReport| {
        let skipped: Value = file.skipped.iter().map(skip).collect();
        json!({ "name": file.name, "source": file.layout, "columns": file.columns, "rows_read": file.rows_read, "skipped": skipped })
    };
    json!({
        "requests": requests,
        "input_tokens": input,
        "cached_input_tokens": cached,
        "output_tokens": output,
        "rows_read": report.rows_read(),
        "rows_used": report.rows_read() - report.rows_skipped(),
        "rows_skipped": report.rows_skipped(),
        "start_seconds": amount(summary.covered_s.0),
        "span_seconds": amount((summary.span_s() * 1e6).round() / 1e6),
        "bucket_seconds": summary.bucket_s,
        "gap_seconds": amount(summary.gaps.as_ref().map_or(0.0, |gaps| gaps.total_s)),
        "window_seconds": summary.stats.window_s,
        "windows": summary.stats.windows,
        "percentiles": { "requests": by_requests, "input_tokens": by_input, "output_tokens": by_output },
        "peak_over_mean": summary.stats.peak_over_mean,
        "files": report.files.iter().map(file).collect::<Value>(),
        "assumptions": report.notes(),
    })
}
