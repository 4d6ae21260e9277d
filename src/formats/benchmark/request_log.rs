//! A log of one replica's requests with their measured TTFT and latency.

use jiff::{Timestamp, civil::DateTime, tz::Offset};

use super::{
    Read,
    table::{self, Row, has_column},
};
use crate::engine::{
    fit::{Replay, ReplayedRequest, Results},
    words::count,
};

const TIME_COLUMNS: [&str; 4] = ["arrival_s", "timestamp", "arrival", "time"];
/// Every step of the fit replays the log, and this many requests show all that more would.
const MAX_REQUESTS: usize = 10_000;
const MAX_TOKENS: f64 = 1e7;

pub(super) fn is_header(line: &str) -> bool {
    ["ttft_ms", "latency_ms"].iter().all(|column| has_column(line, column))
}

pub(super) fn read(text: &str) -> Read {
    let (mut requests, mut warnings) = table::read_rows(text, is_header, request)?;
    requests.sort_by(|a, b| a.arrival_s.total_cmp(&b.arrival_s));
    if requests.len() > MAX_REQUESTS {
        warnings.push(format!(
            "has {} requests. The first {} are fitted.",
            count(requests.len() as f64),
            count(MAX_REQUESTS as f64)
        ));
        requests.truncate(MAX_REQUESTS);
    }
    let Some(start_s) = requests.first().map(|first| first.arrival_s) else {
        return Ok(Results { warnings, ..Results::default() });
    };
    if !requests.iter().any(ReplayedRequest::is_timed) {
        return Err("has no request with a ttft_ms or a latency_ms, so there is nothing to fit.".to_owned());
    }
    requests.iter_mut().for_each(|request| request.arrival_s -= start_s);
    Ok(Results { replays: vec![Replay { origin: String::new(), requests }], warnings, ..Results::default() })
}

fn request(row: &Row) -> Result<ReplayedRequest, String> {
    let tokens = |column: &str, if_blank: Option<f64>| {
        let tokens = row.number(column)?.or(if_blank).filter(|tokens| (0.0..=MAX_TOKENS).contains(tokens));
        tokens.map(|tokens| tokens.round() as u32).ok_or_else(|| row.refusal(column, "a count of tokens"))
    };
    let ms = |column: &str| match row.number(column)? {
        Some(ms) if !(0.0..1e9).contains(&ms) => Err(row.refusal(column, "a time")),
        ms => Ok(ms),
    };
    let (ttft_ms, latency_ms) = (ms("ttft_ms")?, ms("latency_ms")?);
    if ttft_ms.zip(latency_ms).is_some_and(|(ttft_ms, latency_ms)| latency_ms < ttft_ms) {
        return Err(row.refusal("latency_ms", "as long as the request's ttft_ms"));
    }
    let input_tokens = tokens("input_tokens", None)?;
    Ok(ReplayedRequest {
        arrival_s: arrival_s(row)?,
        input_tokens,
        cached_input_tokens: tokens("cached_input_tokens", Some(0.0))?.min(input_tokens),
        output_tokens: tokens("output_tokens", None)?,
        ttft_ms,
        latency_ms,
    })
}

/// Only the gaps matter, so a time without a zone needs none.
fn arrival_s(row: &Row) -> Result<f64, String> {
    let column =
        TIME_COLUMNS.into_iter().find(|column| row.text(column).is_some()).unwrap_or(TIME_COLUMNS[0]);
    let written = || {
        let text = row.text(column)?;
        let time = text.parse::<Timestamp>().or_else(|_| Offset::UTC.to_timestamp(text.parse::<DateTime>()?));
        Some(time.ok()?.as_duration().as_secs_f64())
    };
    // Seconds since 1970 stay under 1e11 for millennia, so a larger number is milliseconds.
    let seconds = row.number(column).ok().flatten().map(|time| if time > 1e11 { time / 1e3 } else { time });
    seconds
        .filter(|seconds| seconds.abs() < 1e11)
        .or_else(written)
        .ok_or_else(|| row.refusal(column, "a time in seconds"))
}
