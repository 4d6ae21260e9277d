//! Load-test results, from each tool's files or its console text, as points to fit.

mod aiperf;
mod bench_serve;
mod console;
mod guidellm;
mod inference_perf;
mod inferencemax;
mod json;
mod llama_cpp;
mod llmperf;
mod mlperf;
mod request_log;
mod sweep_table;
mod table;
mod tools;
mod trtllm_bench;
mod vllm_throughput;

use self::tools::TOOLS;
use super::text;
use crate::engine::fit::{Point, Results};

const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_POINTS: usize = 5_000;
/// A tool shows itself this early in its output, even behind a server's start-up log.
const DETECTION_BYTES: usize = 4 << 20;

/// Why a file gave no results.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{name} {problem}")]
pub struct BenchmarkError {
    pub name: String,
    /// The rest of a sentence that begins with the name.
    pub problem: String,
}

/// What a reader returns. Each origin and warning in it is to follow the file's name.
type Read = Result<Results, String>;

/// Whether a file that begins so is a load-test result, and not usage or a scenario.
pub fn recognises(head: &[u8]) -> bool {
    let text = text::decode(head).unwrap_or_else(|_| text::lossy(head).into_owned());
    tools::detect(&text).is_some_and(|tool| !tool.is_also_usage || text.contains("arrival_s"))
}

/// Reads a file or pasted text.
///
/// # Errors
/// If no tool wrote it, if it is damaged, or if none of its runs served a request.
pub fn read(name: &str, bytes: &[u8]) -> Result<Results, BenchmarkError> {
    read_with(name, bytes, |text| {
        let tool = tools::detect(text).ok_or_else(unknown_format)?;
        let mut results = (tool.read)(text)?;
        for point in results.points.iter_mut().filter(|point| point.tool.is_empty()) {
            tool.name.clone_into(&mut point.tool);
        }
        drop_failed_runs(results, tool.name)
    })
}

/// Refuses a file by its size, before it is read into memory.
pub fn check_size(name: &str, bytes: u64) -> Result<(), BenchmarkError> {
    let problem = "is over 256 MB, the most for a load-test result. Save it without its single requests.";
    match bytes <= MAX_FILE_BYTES {
        true => Ok(()),
        false => Err(BenchmarkError { name: name.to_owned(), problem: problem.to_owned() }),
    }
}

/// Reads the loads of a sweep table, a point for each row, and none of its results.
pub fn read_loads(name: &str, bytes: &[u8]) -> Result<Vec<Point>, BenchmarkError> {
    Ok(read_with(name, bytes, sweep_table::read_loads)?.points)
}

fn read_with(name: &str, bytes: &[u8], reader: impl Fn(&str) -> Read) -> Result<Results, BenchmarkError> {
    let read = text::decode(bytes).map_err(|error| error.to_string()).and_then(|text| reader(&text));
    let refuse = |problem| BenchmarkError { name: name.to_owned(), problem };
    let mut results = read.map_err(refuse)?;
    if results.points.len() > MAX_POINTS {
        return Err(refuse(format!("has {} runs. Keep at most {MAX_POINTS}.", results.points.len())));
    }
    let is_one = results.points.len() == 1;
    for (index, point) in results.points.iter_mut().enumerate() {
        point.origin = match point.origin.as_str() {
            "" if is_one => name.to_owned(),
            "" => format!("{name} run {}", index + 1),
            place => format!("{name} {place}"),
        };
        check_figures(point);
    }
    results.replays.iter_mut().for_each(|replay| name.clone_into(&mut replay.origin));
    results.warnings.iter_mut().for_each(|warning| *warning = format!("{name} {warning}"));
    Ok(results)
}

fn unknown_format() -> String {
    let mut names: Vec<&str> = TOOLS.iter().filter(|tool| tool.is_program).map(|tool| tool.name).collect();
    names.dedup();
    format!(
        "is not a load-test result that Loadline knows. It reads the output of {}; a request log with arrival_s, \
         ttft_ms and latency_ms; and a sweep table with the columns concurrency, input_tokens, output_tokens, \
         output_tokens_per_s, mean_ttft_ms and mean_tpot_ms.",
        names.join(", ")
    )
}

/// A tool writes a valid file of zeros when the server answered nothing.
fn drop_failed_runs(mut results: Results, tool: &str) -> Read {
    let count = results.points.len();
    results.points.retain(|point| point.num_requests != Some(0.0));
    let failed = count - results.points.len();
    if results.points.is_empty() && results.replays.is_empty() {
        return Err(match (failed, results.warnings.first()) {
            (1.., _) => {
                "holds no result: every request failed. Check the server and run the test again.".to_owned()
            }
            (0, Some(warning)) => format!("has no row that can be used: {warning}"),
            (0, None) => {
                format!("looks like {tool} output, but holds no finished run. Check that it is whole.")
            }
        });
    }
    if failed > 0 {
        results
            .warnings
            .push(format!("has {failed} of {count} runs in which every request failed. They were skipped."));
    }
    Ok(results)
}

fn check_figures(point: &mut Point) {
    let figures = [
        ("concurrency", &mut point.concurrency),
        ("request rate", &mut point.request_rate),
        ("request count", &mut point.num_requests),
        ("input length", &mut point.input_tokens),
        ("output length", &mut point.output_tokens),
        ("length spread", &mut point.length_spread),
        ("throughput", &mut point.output_tokens_per_s),
        ("TTFT", &mut point.mean_ttft_ms),
        ("TPOT", &mut point.mean_tpot_ms),
        ("latency", &mut point.mean_latency_ms),
        ("request throughput", &mut point.completed_per_s),
        ("total throughput", &mut point.total_tokens_per_s),
    ];
    let mut impossible = None;
    for (what, figure) in figures {
        *figure = figure.filter(|value| value.is_finite());
        match *figure {
            Some(..0.0) => impossible = Some(format!("its {what} is negative")),
            Some(1e12..) => impossible = Some(format!("its {what} is impossibly large")),
            _ => {}
        }
    }
    if let Some(reason) = impossible {
        point.leave_out(&reason);
    }
}

/// The uniform spread that has a given standard deviation.
fn spread(deviation: Option<f64>, mean: Option<f64>) -> Option<f64> {
    Some((3f64.sqrt() * deviation? / mean.filter(|mean| *mean > 0.0)?).clamp(0.0, 1.0))
}

fn gpu_count(count: Option<f64>) -> Option<u32> {
    count.filter(|count| (1.0..=1024.0).contains(count)).map(|count| count as u32)
}
