//! Random numbers, keyed by seed, purpose and place in time.
//!
//! Each purpose has its own stream, so that changing the system leaves its arrivals as they were. Arrivals also
//! have a stream for each short piece of time, so that a stretch sees the very requests that the whole period does.

use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_xoshiro::SplitMix64;

#[derive(Debug, Clone, Copy)]
pub enum Purpose {
    Arrivals,
    Bursts,
    Replay,
    RoundedTimes,
    LaterCalls,
    Gateway,
    Retries,
    /// The counts that the flow model's autoscaler sees.
    Counts,
    /// The order of sizes in the flow model's load tests.
    Sizes,
    /// Seeds and stretches, where several are drawn.
    Sampling,
    /// When spot replicas are taken back, and which.
    Interruptions,
    /// Which session a drawn request belongs to, and what becomes of a logged one.
    Sessions,
    /// Which replica gets a request.
    Routing,
}

#[derive(Debug, Clone)]
pub struct Random(SplitMix64);

impl Random {
    pub fn new(seed: u64, purpose: Purpose) -> Self {
        Self(SplitMix64::seed_from_u64(seed)).at(purpose as u64)
    }

    /// An independent stream for one place: a step, a block or a row of a log.
    #[inline(always)]
    pub fn at(&self, place: u64) -> Self {
        let key = self.clone().bits().wrapping_add(place);
        Self(SplitMix64::seed_from_u64(SplitMix64::seed_from_u64(key).next_u64()))
    }

    #[inline(always)]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Above 0 and below 1.
    #[inline(always)]
    pub fn uniform(&mut self) -> f64 {
        ((self.bits() >> 12) as i64 as f64 + 0.5) * f64::EPSILON
    }

    /// With a mean of 1.
    #[inline(always)]
    pub fn exponential(&mut self) -> f64 {
        -libm::log(self.uniform())
    }

    /// Nearly standard normal, and quick: the sum of four uniform numbers.
    #[inline(always)]
    pub fn normal(&mut self) -> f64 {
        let bits = self.bits();
        let sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
        (f64::from(sum as u32) / 65_535.0 - 2.0) * 3.0_f64.sqrt()
    }

    /// A Poisson count, by inversion, which suits a small mean.
    pub fn poisson(&mut self, mean: f64) -> f64 {
        let (mut count, mut chance, mut left) = (0.0, libm::exp(-mean), self.uniform());
        while left > chance && chance > 0.0 {
            left -= chance;
            count += 1.0;
            chance *= mean / count;
        }
        count
    }

    /// The earliest of `count` instants drawn evenly between two times.
    #[inline(always)]
    pub fn earliest(&mut self, count: u32, from_s: f64, to_s: f64) -> f64 {
        from_s - (to_s - from_s) * libm::expm1(-self.exponential() / f64::from(count))
    }

    /// `mean` rounded up or down so that it is right on average.
    #[inline(always)]
    pub fn round(&mut self, mean: f64) -> u32 {
        (mean + self.uniform()) as u32
    }

    pub fn shuffle<T>(&mut self, values: &mut [T]) {
        values.shuffle(&mut self.0);
    }
}

/// Spreads a number over all 64 bits, so that it can serve as a key or as a draw. No two give the same.
#[inline(always)]
pub fn mixed(value: u64) -> u64 {
    SplitMix64::seed_from_u64(value).next_u64()
}

/// Chooses among a few options by their weights.
#[derive(Debug, Clone, Default)]
pub struct Choice {
    /// The draw from which each option but the first is chosen.
    bounds: Vec<u64>,
}

impl Choice {
    pub fn set(&mut self, weights: impl Iterator<Item = f64> + Clone) {
        let (total, mut below) = (weights.clone().sum::<f64>(), 0.0);
        self.bounds.clear();
        self.bounds.extend(weights.map(|weight| {
            below += weight;
            (below / total * 4_294_967_296.0) as u64
        }));
        self.bounds.pop();
    }

    /// `draw` is 32 random bits.
    #[inline(always)]
    pub fn pick(&self, draw: u32) -> usize {
        self.bounds.partition_point(|bound| *bound <= draw.into())
    }
}

/// The seed of one of several runs of a scenario. The first has the scenario's own.
pub fn nth_seed(seed: u64, run: usize) -> u64 {
    if run == 0 { seed } else { Random::new(seed, Purpose::Sampling).at(run as u64).bits() >> 12 }
}
