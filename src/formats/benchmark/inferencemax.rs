//! InferenceMAX and InferenceX results: seconds, throughput for each GPU, and many deployments in a file.

use serde_json::Value;

use super::{
    Read, gpu_count,
    json::{self, Record},
};
use crate::engine::fit::{Point, Setup};

/// Lengths are drawn from 0.8 to 1 times the nominal one.
const LENGTH_SPREAD: f64 = 0.11;

pub(super) fn read(text: &str) -> Read {
    json::read_each(text, from_record)
}

fn from_record(record: &Value) -> Option<Point> {
    let metrics = record.get("metrics").unwrap_or(record);
    let is_disaggregated = is_set(record, "disagg")
        || record.first_text(&["framework"]).starts_with("dynamo") && record.get("disagg").is_none();
    let gpus = gpu_count(record.first_number(&["tp", "decode_tp"])).filter(|_| !is_disaggregated);
    let (mean_ttft_ms, mean_tpot_ms, mean_latency_ms) =
        (metrics.ms("mean_ttft"), metrics.ms("mean_tpot"), metrics.ms("mean_e2el"));
    // The file has only nominal lengths, if any; the real ones follow from its times and throughputs.
    let output_tokens = || Some((mean_latency_ms? - mean_ttft_ms?) / mean_tpot_ms? + 1.0);
    let output_per_gpu = metrics.number("output_tput_per_gpu").filter(|_| !is_disaggregated);
    let input_tokens = || Some(output_tokens()? * (metrics.number("tput_per_gpu")? / output_per_gpu? - 1.0));
    let mut point = Point {
        setup: Setup {
            model: record.first_text(&["model"]),
            gpu: record.first_text(&["hw", "hardware"]).split('-').next().unwrap_or_default().to_uppercase(),
            gpus,
            engine: engine(record, is_disaggregated),
        },
        concurrency: Some(record.number("conc")?),
        input_tokens: input_tokens(),
        output_tokens: output_tokens(),
        length_spread: Some(LENGTH_SPREAD),
        output_tokens_per_s: output_per_gpu.zip(gpus).map(|(each, gpus)| each * f64::from(gpus)),
        mean_ttft_ms,
        mean_tpot_ms,
        ..Point::default()
    };
    if is_disaggregated {
        point.leave_out("prefill and decode ran on separate GPUs, which are counted differently");
    }
    Some(point)
}

fn is_set(record: &Value, key: &str) -> bool {
    record.at(key) == true || record.at(key) == "true"
}

/// Every setting that makes another deployment of the same model and GPUs.
fn engine(record: &Value, is_disaggregated: bool) -> String {
    let words = [
        Some(record.first_text(&["framework"])),
        Some(record.first_text(&["precision"])),
        record.number("ep").filter(|size| *size > 1.0).map(|size| format!("EP {size}")),
        is_set(record, "dp_attention").then(|| "DP attention".to_owned()),
        Some(record.first_text(&["spec_decoding"])).filter(|method| method != "none"),
        is_disaggregated.then(|| "disaggregated".to_owned()),
    ];
    words.into_iter().flatten().filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
