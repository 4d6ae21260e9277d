//! Queries on vLLM's metrics.

use super::file::rounded;
use crate::engine::serving::autoscaler::TokenMetric;

pub const SEVERAL_DEPLOYMENTS: &str =
    "If Prometheus scrapes several deployments, add a label matcher to each vllm: metric.";

pub fn weighted_tokens_per_s(metric: &TokenMetric, window_s: f64) -> String {
    let rate = |counter: &str| format!("sum(rate(vllm:{counter}_total[{window_s:.0}s]))");
    let written = format!("{} * {}", rounded(metric.output_weight), rate("generation_tokens"));
    match metric.read_weight > 0.0 {
        // The prompt counter includes cached tokens. Older versions of vLLM have no counter for those.
        true => {
            format!("{} - ({} or vector(0)) + {written}", rate("prompt_tokens"), rate("prompt_tokens_cached"))
        }
        false => written,
    }
}
