//! A sweep table: a row for each run, under the names that `loadline bench` prints.

use super::{
    Read, gpu_count,
    table::{self, Row, has_column},
};
use crate::engine::fit::{Arrivals, Point, Results, Setup};

pub(super) fn is_header(line: &str) -> bool {
    let has_any = |columns: &[&str]| columns.iter().any(|column| has_column(line, column));
    // Usage exports may have a latency column too, but they count requests over time and name no load.
    has_any(&["output_tokens_per_s", "mean_ttft_ms", "mean_tpot_ms"])
        && (has_any(&["concurrency", "request_rate", "arrivals"])
            || !has_any(&["timestamp", "time", "date", "hour"]))
}

pub(super) fn read(text: &str) -> Read {
    let (points, warnings) = table::read_rows(text, is_header, |row| {
        let gpus = row.number("gpu_count")?;
        if gpus.is_some_and(|gpus| gpus.fract() != 0.0) || gpu_count(gpus).is_some() != gpus.is_some() {
            return Err(row.refusal("gpu_count", "a whole number from 1 to 1,024"));
        }
        let name = |column| row.text(column).unwrap_or_default().to_owned();
        Ok(Point {
            setup: Setup {
                model: name("model"),
                gpu: name("gpu"),
                gpus: gpu_count(gpus),
                engine: name("engine"),
            },
            output_tokens_per_s: row.number("output_tokens_per_s")?,
            mean_ttft_ms: row.number("mean_ttft_ms")?,
            mean_tpot_ms: row.number("mean_tpot_ms")?,
            ..load(row)?
        })
    })?;
    Ok(Results { points, warnings, ..Results::default() })
}

/// Answers are matched to rows by their order, so here a bad row is an error.
pub(super) fn read_loads(text: &str) -> Read {
    let (points, warnings) = table::read_rows(text, |line| has_column(line, "input_tokens"), load)?;
    match warnings.first() {
        Some(warning) => Err(warning.replace("The row was skipped", "Mend or remove the row")),
        None if points.is_empty() => Err(
            "has no loads. Give the columns input_tokens, output_tokens, and concurrency or request_rate."
                .to_owned(),
        ),
        None => Ok(points.into_iter().collect()),
    }
}

fn load(row: &Row) -> Result<Point, String> {
    let arrivals = match row.text("arrivals").map(str::to_ascii_lowercase).as_deref() {
        None => None,
        Some("closed") => Some(Arrivals::Closed),
        Some("poisson") => Some(Arrivals::Poisson),
        Some("even") => Some(Arrivals::Even),
        Some("burst") => Some(Arrivals::Burst),
        Some(_) => return Err(row.refusal("arrivals", "closed, poisson, even or burst")),
    };
    let is_unlimited =
        row.text("request_rate").is_some_and(|rate| rate.to_ascii_lowercase().starts_with("inf"));
    let concurrency = row.number("concurrency")?;
    let length_spread = row.number("length_spread")?;
    if length_spread.is_some_and(|spread| !(0.0..=1.0).contains(&spread)) {
        return Err(row.refusal("length_spread", "a share from 0 to 1"));
    }
    Ok(Point {
        origin: format!("line {}", row.line),
        concurrency,
        request_rate: if is_unlimited { None } else { row.number("request_rate")? },
        arrivals: arrivals.or((is_unlimited && concurrency.is_none()).then_some(Arrivals::Burst)),
        num_requests: row.number("num_requests")?,
        input_tokens: row.number("input_tokens")?,
        output_tokens: row.number("output_tokens")?,
        length_spread,
        ..Point::default()
    })
}
