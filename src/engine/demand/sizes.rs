//! A spread of request sizes for demand that has only mean sizes.

use super::RequestSize;
use crate::engine::stats::{normal_quantile, ratio};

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
    let scores: [f64; COUNT] =
        std::array::from_fn(|rank| normal_quantile((rank as f64 + 0.5) / COUNT as f64));
    let at = |sigma: f64| scores.map(|score| libm::exp(sigma * score));
    // So few quantiles miss the far tail, so sigma is widened until they have the spread that was asked for.
    let wanted = libm::log1p(variation * variation);
    let sigma = (0..12).fold(wanted.sqrt(), |sigma, _| sigma * ratio(wanted, log_moment(&at(sigma))).sqrt());
    let tokens = at(sigma).map(|factor| (MEDIAN_TOKENS * factor) as u32);
    let size = |rank: usize| RequestSize {
        input_tokens: tokens[rank],
        output_tokens: tokens[(rank * STRIDE + COUNT / 2) % COUNT],
    };
    (0..COUNT).map(size).collect()
}

/// As [`lognormal_sizes`], with prompts that vary by `growth` besides.
pub(super) fn growing_sizes(variation: f64, growth: f64) -> Vec<RequestSize> {
    let answers = lognormal_sizes(variation);
    if growth == 0.0 {
        return answers;
    }
    let both = ((1.0 + variation * variation) * (1.0 + growth * growth) - 1.0).sqrt();
    let size = |(rank, size): (usize, RequestSize)| RequestSize {
        output_tokens: answers.get(rank).map_or(1, |answer| answer.output_tokens),
        ..size
    };
    lognormal_sizes(both).into_iter().enumerate().map(size).collect()
}

/// The log of the mean square over the squared mean, which is sigma squared for a lognormal.
fn log_moment(values: &[f64]) -> f64 {
    let sum: f64 = values.iter().sum();
    libm::log(values.len() as f64 * values.iter().map(|value| value * value).sum::<f64>() / (sum * sum))
}
