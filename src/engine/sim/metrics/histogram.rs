//! Times in bins of equal ratio, so that memory does not grow with the run.

use crate::engine::{
    sim::report::Latency,
    stats::{ceil_whole, greater, ratio},
};

/// A bin is found from a number's exponent and its first 8 bits, which makes it at most 0.4% wide.
const DROPPED_BITS: u32 = 23 - 8;
/// Bins cover 2^-20 to 2^28 seconds: a microsecond to eight years.
const FIRST_BIN: i32 = (127 - 20) << 8;
const BINS: usize = 48 << 8;

#[derive(Debug, Clone)]
pub(super) struct Histogram {
    /// Each bin's count and the last value that fell in it, so that a percentile is a value that occurred.
    bins: Box<[(u32, f32); BINS]>,
    sum_s: f64,
    max_s: f64,
}

impl Default for Histogram {
    fn default() -> Self {
        let bins = vec![(0, 0.0); BINS].try_into().expect("it has that length");
        Self { bins, sum_s: 0.0, max_s: 0.0 }
    }
}

impl Histogram {
    #[inline(always)]
    pub fn add(&mut self, time_s: f64) {
        let bin = ((time_s as f32).to_bits() as i32 >> DROPPED_BITS) - FIRST_BIN;
        let bin = &mut self.bins[bin.clamp(0, BINS as i32 - 1) as usize];
        *bin = (bin.0 + 1, time_s as f32);
        self.sum_s += time_s;
        self.max_s = greater(time_s, self.max_s);
    }

    pub fn merge(&mut self, other: &Self) {
        for (bin, added) in self.bins.iter_mut().zip(other.bins.iter()).filter(|(_, added)| added.0 > 0) {
            *bin = (bin.0 + added.0, added.1);
        }
        self.sum_s += other.sum_s;
        self.max_s = self.max_s.max(other.max_s);
    }

    pub fn count(&self) -> u64 {
        self.bins.iter().map(|bin| u64::from(bin.0)).sum()
    }

    /// In milliseconds, with percentiles by nearest rank.
    pub fn summary(&self) -> Latency {
        let count = self.count() as f64;
        let at = |percentile: f64| {
            let (rank, mut below) = (ceil_whole(percentile * count / 100.0).max(1.0), 0.0);
            let holds_rank = |bin: &&(u32, f32)| {
                below += f64::from(bin.0);
                below >= rank
            };
            // The product is rounded as a single-precision number, so that 0.02 s reads 20 ms.
            self.bins
                .iter()
                .find(holds_rank)
                .map_or(0.0, |bin| f64::from(bin.1 * 1e3).clamp(0.0, self.max_s * 1e3))
        };
        let (mean, max) = (ratio(self.sum_s, count) * 1e3, self.max_s * 1e3);
        Latency { mean, p50: at(50.0), p90: at(90.0), p95: at(95.0), p99: at(99.0), max }
    }
}
