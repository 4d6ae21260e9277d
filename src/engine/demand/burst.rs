//! Bursts inside a bucket: their model, their presets and their measurement on a log.
//!
//! The rate is the bucket's mean times a level that is drawn again after each spell. Levels are
//! lognormal; past [`BUSY_VARIATION`], further variation comes from spells with no traffic at all.

use serde::{Deserialize, Serialize};

use crate::engine::{
    param::{Param, choice, section},
    stats::{normal_cdf, normal_quantile, ratio},
};

/// Bursts are measured against, and add up to, the mean of this long.
pub const BURST_BLOCK_S: f64 = 3_600.0;
/// The bounds of a [`Burstiness`], whether it is typed, measured or stored.
pub const MAX_VARIATION: f64 = 10.0;
pub const SHORTEST_SPELL_S: f64 = 1.0;
pub const LONGEST_SPELL_S: f64 = 1_800.0;
const BUSY_VARIATION: f64 = 0.7;
/// The lengths at which a log's counts are compared with the model's.
const SCALES_S: [u32; 9] = [2, 4, 8, 15, 30, 60, 120, 300, 600];
const FEWEST_ARRIVALS: f64 = 100.0;

/// How the arrival rate wanders around a bucket's mean.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Burstiness {
    /// The rate's standard deviation over its mean; 0 gives Poisson arrivals.
    pub variation: f64,
    /// How long a high or low rate lasts.
    pub duration_s: f64,
}

section! {
    pub struct BurstSettings {
        /// How uneven arrivals are within an hour. Left out: as measured on the log, or else like chat.
        preset: Option<BurstPreset> = None => Param::choice("Traffic is", BurstPreset::OPTIONS);
        /// How far the rate strays from its hourly mean, in place of the preset's; 0 is steady (Poisson).
        variation: Option<f64> = None => Param::number("Burstiness", "", 0.0, MAX_VARIATION).slider(0.0, 3.0);
        /// How long a high or low rate lasts, in place of the preset's.
        duration_s: Option<f64> = None => Param::number("Burst length", "s", SHORTEST_SPELL_S, LONGEST_SPELL_S).log_slider(SHORTEST_SPELL_S, LONGEST_SPELL_S);
        /// When a log is scaled up, each copy of a request comes up to this much later.
        copy_shift_s: f64 = 60.0 => Param::number("Shift of copies", "s", 0.0, 3600.0).slider(0.0, 600.0);
        /// Logged requests that share a rounded time are spread over the time that it stands for.
        spread_rounded_times: bool = true => Param::flag("Spread rounded times");
    }
}

choice! {
    pub enum BurstPreset {
        Steady = ("steady", "Steady"),
        Chat = ("chat", "Like chat"),
        Code = ("code", "Like code completion"),
    }
}

impl BurstPreset {
    /// Chat and code are as measured on Microsoft's Azure LLM inference traces of 2023. Links hold only
    /// a preset's name, so these figures never change.
    pub fn burstiness(self) -> Burstiness {
        match self {
            Self::Steady => Burstiness { variation: 0.0, duration_s: 60.0 },
            Self::Chat => Burstiness { variation: 0.23, duration_s: 336.0 },
            Self::Code => Burstiness { variation: 2.05, duration_s: 15.0 },
        }
    }
}

impl BurstSettings {
    /// What the settings ask for, given what was measured on the log and the demand's scale.
    pub fn resolve(&self, measured: Option<Burstiness>, scale: f64) -> Burstiness {
        let measured = measured.map(|measured| measured.with_copies(scale, self.copy_shift_s));
        let base = self.preset.map(BurstPreset::burstiness).or(measured);
        let base = base.unwrap_or(BurstPreset::Chat.burstiness());
        Burstiness {
            variation: self.variation.unwrap_or(base.variation),
            duration_s: self.duration_s.unwrap_or(base.duration_s),
        }
    }
}

impl Burstiness {
    /// Fits the model to arrival times in rising order; `None` if they are too few or too brief to tell.
    pub fn measure(times_s: impl IntoIterator<Item = f64>) -> Option<Self> {
        let variations = Clustering::of(times_s).variations();
        let fit = |duration_s: f64| {
            let shape =
                |scale_s: f64| (variance_kept(scale_s, duration_s) * (1.0 - scale_s / BURST_BLOCK_S)).sqrt();
            let sum = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
                variations.iter().map(|&(scale_s, found)| term(shape(scale_s), found)).sum()
            };
            let variation = sum(&|shape, found| shape * found) / sum(&|shape, _| shape * shape);
            let error = sum(&|shape, found| (variation * shape - found) * (variation * shape - found));
            (error, Self { variation: ((variation * 100.0).round() / 100.0).min(MAX_VARIATION), duration_s })
        };
        let durations_s = std::iter::successors(Some(2.0_f64), |last| Some((last * 1.1).ceil()));
        let fits = durations_s.take_while(|duration_s| *duration_s <= 900.0).map(fit);
        fits.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| variations.len() >= 3).map(|(_, best)| best)
    }

    /// The expected share of load that lies above a capacity, given as a multiple of the mean rate.
    pub fn excess(&self, capacity: f64) -> f64 {
        let (busy_share, sigma) = self.shape();
        let capacity = capacity * busy_share;
        if capacity <= 0.0 || sigma == 0.0 || !capacity.is_finite() {
            return if capacity < 1.0 { 1.0 - capacity.max(0.0) } else { 0.0 };
        }
        let z = 0.5 * sigma - libm::log(capacity) / sigma;
        if z < -8.0 { 0.0 } else { (normal_cdf(z) - capacity * normal_cdf(z - sigma)).max(0.0) }
    }

    /// The least capacity for a minute, over the mean of `window_s`, that leaves only `share` of load above it.
    pub fn busy_minute(&self, window_s: f64, share: f64) -> f64 {
        let kept = variance_kept(60.0, self.duration_s) - variance_kept(window_s, self.duration_s);
        let by_minute = Self { variation: self.variation * kept.max(0.0).sqrt(), ..*self };
        let mut capacities = std::iter::successors(Some(1.0), |capacity| Some(capacity * 1.01));
        capacities.find(|capacity| by_minute.excess(*capacity) <= share).unwrap_or(1.0)
    }

    /// The levels of the spells that fill `block_s`, in rising order. Each is the mean of an equally
    /// likely slice of the distribution, so together they keep the block's total.
    pub fn levels(&self, block_s: f64) -> Vec<f64> {
        let (busy_share, sigma) = self.shape();
        let count = if sigma > 0.0 { (block_s / self.duration_s).round().max(1.0) } else { 1.0 };
        let load_below = |spell: u32| match 1.0 - (1.0 - f64::from(spell) / count) / busy_share {
            ..=0.0 => 0.0,
            1.0.. => 1.0,
            probability => normal_cdf(normal_quantile(probability) - sigma),
        };
        (0..count as u32).map(|spell| count * (load_below(spell + 1) - load_below(spell))).collect()
    }

    /// The share of time that has traffic, and the lognormal's sigma then.
    fn shape(&self) -> (f64, f64) {
        let busy_variation = self.variation.min(BUSY_VARIATION);
        let busy_moment = 1.0 + busy_variation * busy_variation;
        (busy_moment / (1.0 + self.variation * self.variation), libm::log(busy_moment).sqrt())
    }

    /// Copies that are shifted at random smooth the bursts that are shorter than the shift.
    fn with_copies(self, scale: f64, shift_s: f64) -> Self {
        if scale <= 1.0 || shift_s <= 0.0 {
            return self;
        }
        let (original, smoothed) = (1.0 / scale, variance_kept(shift_s, self.duration_s));
        let kept = smoothed + original * original * (1.0 - smoothed);
        // Variance times duration, which is what long windows see, stays as it was.
        Self {
            variation: self.variation * kept.sqrt(),
            duration_s: (self.duration_s / kept).min(LONGEST_SPELL_S),
        }
    }
}

/// The part of the rate's variance that is left in its mean over `window_s`.
fn variance_kept(window_s: f64, duration_s: f64) -> f64 {
    let overlap = window_s.min(duration_s) / window_s.max(duration_s);
    (1.0 - overlap / 3.0) * if window_s > duration_s { overlap } else { 1.0 }
}

/// Pairs of arrivals that share a window, against what a steady rate would give, at each scale.
#[derive(Default)]
struct Clustering {
    found_pairs: [f64; SCALES_S.len()],
    steady_pairs: [f64; SCALES_S.len()],
    arrivals: f64,
    /// The shortest gap between distinct times, which for rounded times is their grid.
    grid_s: f64,
}

impl Clustering {
    fn of(times_s: impl IntoIterator<Item = f64>) -> Self {
        let mut clustering = Self { grid_s: f64::INFINITY, ..Self::default() };
        let mut times_s = times_s.into_iter().peekable();
        let first_s = times_s.peek().copied().unwrap_or(0.0);
        let (mut block_s, mut last_s) = (first_s, first_s);
        let mut seconds: Vec<(u32, f64)> = Vec::new();
        for time_s in times_s {
            if time_s > last_s && time_s - last_s < clustering.grid_s {
                clustering.grid_s = time_s - last_s;
            }
            last_s = time_s;
            if time_s - block_s >= BURST_BLOCK_S {
                clustering.add_block(&seconds, BURST_BLOCK_S);
                seconds.clear();
                block_s = time_s - (time_s - first_s) % BURST_BLOCK_S;
            }
            match (seconds.last_mut(), (time_s - block_s) as u32) {
                (Some((last, count)), second) if *last == second => *count += 1.0,
                (_, second) => seconds.push((second, 1.0)),
            }
        }
        clustering.add_block(&seconds, last_s - block_s);
        clustering
    }

    /// `seconds` holds the count of each second that has arrivals.
    fn add_block(&mut self, seconds: &[(u32, f64)], length_s: f64) {
        let pairs = |count: f64| count * (count - 1.0);
        self.arrivals += seconds.iter().map(|(_, count)| count).sum::<f64>();
        for (index, scale_s) in SCALES_S.into_iter().enumerate() {
            let windows = length_s as u32 / scale_s;
            if windows >= 4 {
                let whole = &seconds[..seconds.partition_point(|(second, _)| *second < windows * scale_s)];
                let (mut window_ends_s, mut in_window, mut in_all) = (0, 0.0, 0.0);
                for &(second, count) in whole {
                    if second >= window_ends_s {
                        self.found_pairs[index] += pairs(std::mem::take(&mut in_window));
                        window_ends_s = second - second % scale_s + scale_s;
                    }
                    (in_window, in_all) = (in_window + count, in_all + count);
                }
                self.found_pairs[index] += pairs(in_window);
                self.steady_pairs[index] += pairs(in_all) / f64::from(windows);
            }
        }
    }

    /// Each scale that the log can speak of, with the rate's variation at it.
    fn variations(&self) -> Vec<(f64, f64)> {
        let at = |(index, scale_s): (usize, u32)| {
            let scale_s = f64::from(scale_s);
            let suits_grid = scale_s >= 8.0 * self.grid_s || scale_s % self.grid_s == 0.0;
            let variance = ratio(self.found_pairs[index], self.steady_pairs[index]) - 1.0;
            (suits_grid && self.steady_pairs[index] > 0.0 && self.arrivals >= FEWEST_ARRIVALS)
                .then_some((scale_s, variance.max(0.0).sqrt()))
        };
        SCALES_S.into_iter().enumerate().filter_map(at).collect()
    }
}
