//! `vllm bench serve` and SGLang's `bench_serving`, which grew from one script.

use serde_json::Value;

use super::{
    Read,
    console::{self, Block},
    gpu_count,
    json::{self, Record},
};
use crate::engine::fit::{Arrivals, Point, Setup};

const VLLM: &str = "vLLM bench serve";
const SGLANG: &str = "SGLang bench_serving";

pub(super) fn read_json(text: &str) -> Read {
    json::read_each(text, from_record)
}

fn from_record(record: &Value) -> Option<Point> {
    let completed = record.number("completed")?;
    let each = |key| record.number(key).map(|total| total / completed);
    let is_sglang = record.get("random_range_ratio").is_some() || record.get("server_info").is_some();
    let size = |key: &str| record.number(&format!("server_info/{key}"));
    // With data-parallel attention, its groups are part of the tensor-parallel size.
    let copies = size("dp_size").filter(|_| record.at("server_info/enable_dp_attention") != true);
    let gpus = size("tp_size").map(|gpus| gpus * size("pp_size").unwrap_or(1.0) * copies.unwrap_or(1.0));
    // SGLang draws random lengths from this part of the length asked for, up to all of it.
    let shortest =
        record.number("random_range_ratio").filter(|_| is_sglang && record.at("dataset_name") == "random");
    let unanswered = record.number("num_prompts").map(|sent| (sent - completed).max(0.0));
    let point = with_arrivals(Point {
        tool: if is_sglang { SGLANG } else { VLLM }.to_owned(),
        setup: Setup {
            model: record.first_text(&["model_id", "server_info/model_path"]),
            gpus: gpu_count(gpus),
            ..Setup::default()
        },
        concurrency: record.number("max_concurrency"),
        request_rate: record.number("request_rate"),
        num_requests: Some(completed),
        input_tokens: each("total_input_tokens"),
        output_tokens: each("total_output_tokens"),
        length_spread: shortest.map(|shortest| (1.0 - shortest) / (1.0 + shortest)),
        output_tokens_per_s: record.number("output_throughput"),
        mean_ttft_ms: record.number("mean_ttft_ms"),
        mean_tpot_ms: record.number("mean_tpot_ms"),
        mean_latency_ms: record.first_number(&["mean_e2el_ms", "mean_e2e_latency_ms"]),
        failed_requests: record.number("failed").or(unanswered).unwrap_or(0.0),
        ..Point::default()
    });
    // Gaps are drawn from a gamma distribution of this shape; a large one makes them even.
    let is_even =
        point.request_rate.is_some() && record.number("burstiness").is_some_and(|shape| shape >= 10.0);
    Some(Point { arrivals: if is_even { Some(Arrivals::Even) } else { point.arrivals }, ..point })
}

pub(super) fn read_console(text: &str) -> Read {
    let lines = console::lines(text);
    Ok(console::blocks(&lines, "successful requests:").into_iter().filter_map(from_block).collect())
}

fn from_block((before, block): (Block, Block)) -> Option<Point> {
    // vLLM prints the load before the run and again in the result; SGLang prints it just above this block.
    let is_rule = |line: &str| line.contains("=====");
    let (block, _) = block.split(is_rule);
    let preamble = if before.line == before.lines.len() + 1 { before } else { before.split(is_rule).1 };
    let setting = |labels: &[&str]| block.first_number(labels).or(preamble.first_number(labels));
    let completed = block.number("successful requests")?;
    let each = |label| block.number(label).map(|total| total / completed);
    let is_sglang = preamble.text("max request concurrency").is_some() || preamble.text("backend").is_some();
    Some(with_arrivals(Point {
        origin: block.origin(),
        tool: if is_sglang { SGLANG } else { VLLM }.to_owned(),
        concurrency: setting(&[
            "maximum request concurrency",
            "max request concurrency",
            "max reqeuest concurrency",
        ]),
        request_rate: setting(&["request rate configured (rps)", "traffic request rate"]),
        num_requests: Some(completed),
        input_tokens: each("total input tokens"),
        output_tokens: each("total generated tokens"),
        output_tokens_per_s: block.number("output token throughput (tok/s)"),
        mean_ttft_ms: block.number("mean ttft (ms)"),
        mean_tpot_ms: block.number("mean tpot (ms)"),
        mean_latency_ms: block.first_number(&["mean e2el (ms)", "mean e2e latency (ms)"]),
        failed_requests: block.number("failed requests").unwrap_or(0.0),
        ..Point::default()
    }))
}

fn with_arrivals(point: Point) -> Point {
    // Some versions of SGLang print no TPOT.
    let point = if point.mean_tpot_ms.is_none() { point.with_derived_tpot() } else { point };
    let arrivals = point.request_rate.map(|_| Arrivals::Poisson);
    console::burst_unless_shown_otherwise(Point { arrivals, ..point })
}
