//! A spread of request sizes for demand that has only mean sizes.

use super::RequestSize;
use crate::engine::stats::normal_quantile;

const COUNT: usize = 34;
/// 21 and 34 are Fibonacci numbers, so this stride pairs prompts and answers with next to no correlation.
const STRIDE: usize = 21;
/// Only proportions matter, since a stream scales its sizes to each step's mean.
const MEDIAN_TOKENS: f64 = 10_000.0;

/// Evenly spaced quantiles of a lognormal whose standard deviation is `variation` times its mean.
pub(super) fn lognormal_sizes(variation: f64) -> Vec<RequestSize> {
    if variation == 0.0 {
        return Vec::new();
    }
    let sigma = libm::log1p(variation * variation).sqrt();
    let tokens: [u32; COUNT] = std::array::from_fn(|rank| {
        (MEDIAN_TOKENS * libm::exp(sigma * normal_quantile((rank as f64 + 0.5) / COUNT as f64))) as u32
    });
    let size = |rank: usize| RequestSize {
        input_tokens: tokens[rank],
        output_tokens: tokens[(rank * STRIDE + COUNT / 2) % COUNT],
    };
    (0..COUNT).map(size).collect()
}
