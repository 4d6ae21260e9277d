//! The one table that tells formats apart, by content.

use super::{
    DETECTION_BYTES, Read, aiperf, bench_serve, guidellm, inference_perf, inferencemax, json, llama_cpp,
    llmperf, mlperf, request_log, sweep_table, trtllm_bench, vllm_throughput,
};

pub(super) struct Tool {
    pub name: &'static str,
    pub read: fn(&str) -> Read,
    /// False for the tables that anyone may write.
    pub is_program: bool,
    /// Such a file is usage as well.
    pub is_also_usage: bool,
    sign: Sign,
}

enum Sign {
    /// JSON that has all the keys of any one list.
    Keys(&'static [&'static [&'static str]]),
    /// Other text that has all the phrases of any one list, in any case.
    Phrases(&'static [&'static [&'static str]]),
    Header(fn(&str) -> bool),
}

const fn program(name: &'static str, read: fn(&str) -> Read, sign: Sign) -> Tool {
    Tool { name, read, sign, is_program: true, is_also_usage: false }
}

/// The first whose sign shows wins.
#[rustfmt::skip]
pub(super) const TOOLS: &[Tool] = &[
    program("GuideLLM", guidellm::read, Sign::Keys(&[&["guidellm_version"], &["generative_benchmark"]])),
    program("GuideLLM", guidellm::refuse_csv, Sign::Phrases(&[&["run info", "run id"], &["generative_benchmark"]])),
    program("InferenceMAX", inferencemax::read, Sign::Keys(&[&["tput_per_gpu"], &["output_tput_per_gpu"]])),
    program("inference-perf", inference_perf::read, Sign::Keys(&[&["load_summary"]])),
    program("llmperf", llmperf::read, Sign::Keys(&[&["num_concurrent_requests", "mean_input_tokens"]])),
    program("GenAI-Perf or AIPerf", aiperf::read_json, Sign::Keys(&[&["request_latency", "unit", "avg"], &["request_throughput", "unit", "avg"]])),
    program("GenAI-Perf or AIPerf", aiperf::read_tables, Sign::Phrases(&[&["request latency", "avg", "sequence length"]])),
    program("vLLM or SGLang", bench_serve::read_json, Sign::Keys(&[&["completed", "total_input_tokens"], &["completed", "mean_ttft_ms"], &["request_rate", "server_info"]])),
    program("vLLM or SGLang", bench_serve::read_console, Sign::Phrases(&[&["serving benchmark result"], &["successful requests:"]])),
    program("vLLM bench throughput", vllm_throughput::read_json, Sign::Keys(&[&["elapsed_time", "tokens_per_second"]])),
    program("vLLM bench throughput", vllm_throughput::read_console, Sign::Phrases(&[&["throughput:", " requests/s,", "tokens/s"]])),
    program("trtllm-bench", trtllm_bench::read, Sign::Phrases(&[&["request throughput (req/sec)"]])),
    program("MLPerf", mlperf::read, Sign::Phrases(&[&["mlperf results summary"]])),
    program("llama.cpp", llama_cpp::read_json, Sign::Keys(&[&["n_prompt", "n_gen"], &["t_pp", "t_tg"]])),
    program("llama.cpp", llama_cpp::read_markdown, Sign::Phrases(&[&["t_pp s |"], &["test |", "t/s |"]])),
    program("llama.cpp", llama_cpp::read_csv, Sign::Phrases(&[&["n_prompt", "n_gen", "avg_ts"]])),
    Tool { is_program: false, ..program("Sweep table", sweep_table::read, Sign::Header(sweep_table::is_header)) },
    Tool { is_program: false, is_also_usage: true, ..program("Request log", request_log::read, Sign::Header(request_log::is_header)) },
];

pub(super) fn detect(text: &str) -> Option<&'static Tool> {
    let end = (0..=DETECTION_BYTES.min(text.len())).rev().find(|end| text.is_char_boundary(*end))?;
    let head = text[..end].to_ascii_lowercase();
    let is_json = json::start(&head).is_some();
    let has_all = |lists: &[&[&str]], has: &dyn Fn(&str) -> bool| {
        lists.iter().any(|list| list.iter().all(|sign| has(sign)))
    };
    TOOLS.iter().find(|tool| match tool.sign {
        Sign::Keys(lists) => is_json && has_all(lists, &|key| head.contains(&format!("\"{key}\""))),
        // Console text may hold JSON of its own, such as a server's settings.
        Sign::Phrases(lists) => !json::is_first(&head) && has_all(lists, &|phrase| head.contains(phrase)),
        Sign::Header(is_header) => !json::is_first(&head) && head.lines().take(50).any(is_header),
    })
}
