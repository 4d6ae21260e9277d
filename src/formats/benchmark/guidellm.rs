//! GuideLLM's JSON report. Its time per output token can include TTFT, so TPOT is its inter-token latency.

use serde_json::Value;

use super::{
    Read,
    json::{self, Record},
    spread,
};
use crate::engine::fit::{Arrivals, Point, Setup};

pub(super) fn read(text: &str) -> Read {
    json::read_each(text, |report| {
        report
            .at("benchmarks")
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(from_benchmark)
            .collect::<Vec<_>>()
    })
}

pub(super) fn refuse_csv(_: &str) -> Read {
    Err("is a GuideLLM CSV, whose rows can be wider than its header and then give wrong numbers. Open the JSON \
         report of the same run (benchmarks.json)."
        .to_owned())
}

fn from_benchmark(benchmark: &Value) -> Option<Point> {
    let metric =
        |name: &str, statistic: &str| benchmark.number(&format!("metrics/{name}/successful/{statistic}"));
    let total = |outcome: &str| {
        benchmark.first_number(&[
            &format!("request_totals/{outcome}"),
            &format!("metrics/request_totals/{outcome}"),
        ])
    };
    let strategy = benchmark.pointer("/args/strategy").or(benchmark.pointer("/config/strategy"))?;
    let num_requests = total("successful");
    // The flood of a sweep has a cap on requests in flight, which counts only if the run reached it.
    let cap = strategy.number("max_concurrency").filter(|cap| total("total").is_some_and(|sent| sent > *cap));
    let (arrivals, concurrency) = match strategy.at("type_").as_str()? {
        "synchronous" => (Arrivals::Closed, Some(1.0)),
        "concurrent" => (Arrivals::Closed, strategy.number("streams")),
        "throughput" if cap.is_none() && total("incomplete") == Some(0.0) => (Arrivals::Burst, None),
        "throughput" => (Arrivals::Closed, cap),
        "poisson" => (Arrivals::Poisson, None),
        _ => (Arrivals::Even, None),
    };
    let output_tokens = metric("output_token_count", "mean");
    Some(Point {
        setup: Setup {
            model: benchmark.first_text(&["worker/backend_model", "config/backend/model"]),
            ..Setup::default()
        },
        concurrency,
        request_rate: strategy.number("rate"),
        arrivals: Some(arrivals),
        num_requests,
        input_tokens: metric("prompt_token_count", "mean"),
        output_tokens,
        length_spread: spread(metric("output_token_count", "std_dev"), output_tokens),
        output_tokens_per_s: metric("output_tokens_per_second", "mean"),
        mean_ttft_ms: metric("time_to_first_token_ms", "mean"),
        mean_tpot_ms: metric("inter_token_latency_ms", "mean"),
        mean_latency_ms: metric("request_latency", "mean").map(|seconds| 1e3 * seconds),
        failed_requests: total("errored").unwrap_or(0.0),
        ..Point::default()
    })
}
