//! Small statistics that must give the same bits on every target.

use std::cmp::Ordering;

/// Values in rising order, for percentiles by nearest rank.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Ranked(Vec<f64>);

impl Ranked {
    pub fn new(values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values.into_iter().collect();
        values.sort_unstable_by(f64::total_cmp);
        Self(values)
    }

    /// The smallest value that `percentile` percent of all values do not exceed; 0 if there are none.
    pub fn percentile(&self, percentile: f64) -> f64 {
        self.0.get(nearest_rank(percentile, self.0.len()).wrapping_sub(1)).copied().unwrap_or(0.0)
    }

    pub fn max(&self) -> f64 {
        self.percentile(100.0)
    }

    pub fn mean(&self) -> f64 {
        ratio(self.0.iter().sum(), self.0.len() as f64)
    }

    pub fn values(&self) -> &[f64] {
        &self.0
    }

    pub fn summary(&self) -> Percentiles<f64> {
        Percentiles::from_fn(|percentile| self.percentile(percentile))
    }
}

/// The rank, from 1, of a percentile among `count` values.
pub fn nearest_rank(percentile: f64, count: usize) -> usize {
    (ceil_whole(percentile * count as f64 / 100.0) as usize).max(1).min(count)
}

/// The percentiles that every report lists.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Percentiles<T> {
    pub p50: T,
    pub p70: T,
    pub p90: T,
    pub p95: T,
    pub p99: T,
    pub max: T,
}

impl<T: Copy> Percentiles<T> {
    pub fn from_fn(at: impl Fn(f64) -> T) -> Self {
        Self { p50: at(50.0), p70: at(70.0), p90: at(90.0), p95: at(95.0), p99: at(99.0), max: at(100.0) }
    }

    pub fn labelled(&self) -> [(&'static str, T); 6] {
        let Self { p50, p70, p90, p95, p99, max } = *self;
        [("P50", p50), ("P70", p70), ("P90", p90), ("P95", p95), ("P99", p99), ("Peak", max)]
    }
}

/// `part / whole`, and 0 when there is no whole.
#[inline(always)]
pub fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

/// Rounds up, but not over the last bits of a product: 7.000000000001 is 7.
pub fn ceil_whole(value: f64) -> f64 {
    (value * (1.0 - 1e-11)).ceil()
}

/// Rounds to a number of significant digits, which also drops the noise of a product.
pub fn significant(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// The standard normal distribution function.
pub fn normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z * std::f64::consts::FRAC_1_SQRT_2)
}

/// The mean of some values, and their variance about it.
pub fn mean_and_variance(values: &[f64]) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = ratio(values.iter().sum(), count);
    (mean, ratio(values.iter().map(|value| (value - mean) * (value - mean)).sum(), count - 1.0))
}

/// Student's t that 97.5% of draws stay under, for the mean of `count` values. The series (Abramowitz and
/// Stegun 26.7.5) is within 1% from four values on.
pub fn student_t(count: usize) -> f64 {
    let each = 1.0 / (count.max(2) - 1) as f64;
    1.96 + each * (2.372 + each * (2.822 + each * (2.556 + each * 1.59)))
}

/// A stable sort that is compiled once. The standard one adds 3 kB to the page wherever it is called.
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    for (a, b) in sorting_swaps(items.len(), &|a, b| compare(&items[a], &items[b])) {
        items.swap(a, b);
    }
}

fn sorting_swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut sources: Vec<usize> = (0..len).collect();
    sources.sort_by(|a, b| compare(*a, *b));
    let mut swaps = Vec::new();
    for start in 0..len {
        let mut at = start;
        while sources[at] != start && sources[at] != at {
            swaps.push((at, sources[at]));
            at = std::mem::replace(&mut sources[at], at);
        }
        sources[at] = at;
    }
    swaps
}

/// The inverse of [`normal_cdf`], by Newton's method.
pub fn normal_quantile(probability: f64) -> f64 {
    let tail = probability.min(1.0 - probability).max(1e-300);
    // On the log of the lower tail, which is concave, Newton's method converges from anywhere.
    let mut z = -(-2.0 * libm::log(2.0 * tail)).sqrt();
    for _ in 0..6 {
        let density = libm::exp(-0.5 * z * z) / (2.0 * std::f64::consts::PI).sqrt();
        let below = normal_cdf(z);
        z -= libm::log(below / tail) * below / density;
    }
    if probability > 0.5 { -z } else { z }
}

/// For inner loops. Unlike `f64::min` it has no case for NaN, and so is a single instruction.
#[inline(always)]
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// See [`lesser`].
#[inline(always)]
pub fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{ContinuousCDF, Normal};

    use super::*;

    #[test]
    fn percentiles_go_by_nearest_rank() {
        let ranked = Ranked::new([50.0, 15.0, 40.0, 20.0, 35.0]);
        let at = [0.0, 5.0, 30.0, 40.0, 50.0, 100.0].map(|percentile| ranked.percentile(percentile));
        assert_eq!(at, [15.0, 15.0, 20.0, 20.0, 35.0, 50.0]);
        assert_eq!(Ranked::default().max(), 0.0);
    }

    #[test]
    fn the_sort_is_the_standard_stable_one() {
        for len in 0..60 {
            let mut items: Vec<(usize, usize)> =
                (0..len).map(|index| ((index * index * 31 + len) % 11, index)).collect();
            let mut expected = items.clone();
            expected.sort_by_key(|item| item.0);
            sort_by(&mut items, |a, b| a.0.cmp(&b.0));
            assert_eq!(items, expected);
        }
    }

    #[test]
    fn students_t_agrees_with_the_printed_table() {
        for (count, printed) in [(4, 3.182), (8, 2.365), (31, 2.042)] {
            assert!((student_t(count) / printed - 1.0).abs() < 0.01, "{count}");
        }
    }

    #[test]
    fn the_normal_quantile_agrees_with_statrs() {
        for probability in [1e-9, 0.001, 0.2, 0.5, 0.7, 0.975, 0.999_999] {
            let expected = Normal::standard().inverse_cdf(probability);
            assert!((normal_quantile(probability) - expected).abs() < 1e-8, "{probability}");
        }
    }
}
