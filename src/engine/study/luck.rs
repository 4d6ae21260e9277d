//! How much of a design's misses is owed to the seed.
//!
//! On spiky demand most misses come in a few hours, and it is chance whether a burst falls on them. One seed may then
//! miss ten times as many requests as another. The flow model has the simulator's bursts, so it can try many seeds.

use crate::engine::{
    design::Design,
    evaluation::Evaluation,
    flow::Flow,
    random::nth_seed,
    stats::{mean_and_variance, ratio, sort_by, student_t},
    verdict::judged_share,
};

/// As many seeds as these ticks allow are tried, within these bounds.
const SEEDS: (usize, usize) = (12, 32);
const ALL_SEEDS_TICKS: usize = 130_000;
/// Misses are traced in slices of this part of the period, within these bounds.
const SLICES: f64 = 48.0;
const SLICE_S: (f64, f64) = (120.0, 3_600.0);
/// The stretches that are run on every seed hold this share of the misses, as far as so many ticks allow.
const RISKY_SHARE: f64 = 0.97;
const RISKY_TICKS: usize = 6_000;

/// The share of requests that miss.
#[derive(Debug, Clone, Copy, Default)]
pub struct Missed {
    pub share: f64,
    /// Holds the share of a run on another seed 19 times in 20.
    pub range: (f64, f64),
}

impl Missed {
    /// `variance` is that of another seed's share about this estimate, judged from `count` values.
    pub fn new(share: f64, variance: f64, count: usize) -> Self {
        // Misses come in clumps, so they stray further up than down. Their square root is more even.
        let (share, deviation) = (share.clamp(0.0, 1.0), variance.max(0.0).sqrt());
        if deviation <= 1e-9 * share {
            return Self { share, range: (share, share) };
        }
        let (root, squared) = (share.sqrt(), |root: f64| (root * root).min(1.0));
        let margin = student_t(count) * deviation / (2.0 * share.max(0.5 * deviation).sqrt());
        Self { share, range: (squared((root - margin).max(0.0)), squared(root + margin)) }
    }

    /// From the shares on several seeds.
    pub fn over(shares: &[f64]) -> Self {
        let ((mean, variance), count) = (mean_and_variance(shares), shares.len() as f64);
        let Self { share, range: (low, high) } =
            Self::new(mean, variance * (1.0 + 1.0 / count), shares.len());
        // The more seeds there are, the less another can be expected to exceed them all.
        let beyond = 4.0 / count * student_t(shares.len()) * variance.sqrt();
        Self { share, range: (low, high.min(shares.iter().copied().fold(0.0, f64::max) + beyond)) }
    }

    /// Whether another seed may miss 40% more. A share under half of what the target allows counts as that half, since its
    /// swings decide nothing.
    pub fn varies(&self, allowed_share: f64) -> bool {
        self.range.1 - self.share > 0.4 * self.share.max(0.5 * allowed_share)
    }
}

/// The stretches in which chance decides most, under the scenario's seed and others.
pub struct Risks(Vec<Flow>);

impl Risks {
    /// The days with the highest peaks, whatever the design.
    pub fn at_peaks(flow: &Flow) -> Self {
        Self(on_seeds(&flow.at_peaks()))
    }

    /// The hours in which these designs miss most, each after the hour that leads up to it.
    pub fn of(flow: &Flow, designs: &[Design]) -> Self {
        let (flows, (from_s, to_s)) = (on_seeds(flow), flow.covered_s());
        let slice_s = ((to_s - from_s) / SLICES).clamp(SLICE_S.0, SLICE_S.1);
        let mut slices: Vec<((f64, f64), f64)> = Vec::new();
        for design in designs {
            let traces: Vec<_> = flows.iter().map(|flow| flow.trace(design, slice_s, 0.0)).collect();
            let all: f64 = traces.iter().flatten().map(|slice| slice.evaluation.overall().missed).sum();
            slices.resize(traces[0].len(), Default::default());
            for (index, slice) in traces.iter().flat_map(|trace| trace.iter().enumerate()) {
                let share = ratio(slice.evaluation.overall().missed, all * designs.len() as f64);
                slices[index] = ((slice.from_s - SLICE_S.1, slice.to_s), slices[index].1 + share);
            }
        }
        sort_by(&mut slices, |a, b| b.1.total_cmp(&a.1));
        let (mut stretches_s, mut held) = (Vec::new(), 0.0);
        for (stretch_s, share) in slices {
            if held >= RISKY_SHARE || flow.during(&stretches_s).ticks() >= RISKY_TICKS {
                break;
            }
            stretches_s.push(stretch_s);
            held += share;
        }
        Self(flows.iter().map(|flow| flow.during(&stretches_s)).collect())
    }

    /// The period's missed share under each seed. `whole` is its evaluation under the scenario's own, in which only these
    /// stretches are swapped for those of the other seed.
    pub fn shares(&self, design: &Design, whole: &Evaluation) -> Vec<f64> {
        let runs: Vec<Evaluation> = self.0.iter().map(|flow| flow.evaluate(design)).collect();
        runs.iter().map(|run| self.swapped(whole, &runs[0], run)).collect()
    }

    /// The same under the scenario's own seed, if `other` took the design's place in these stretches.
    pub fn share_under(&self, other: &Design, design: &Design, whole: &Evaluation) -> f64 {
        self.swapped(whole, &self.0[0].evaluate(design), &self.0[0].evaluate(other))
    }

    fn swapped(&self, whole: &Evaluation, taken_out: &Evaluation, put_in: &Evaluation) -> f64 {
        let mut swapped = whole.clone();
        swapped.add(put_in, 1.0);
        swapped.add(taken_out, -1.0);
        judged_share(self.0[0].settings(), &swapped)
    }

    pub fn ticks(&self) -> usize {
        self.0.iter().map(Flow::ticks).sum()
    }
}

fn on_seeds(flow: &Flow) -> Vec<Flow> {
    let others = (1..(ALL_SEEDS_TICKS / flow.ticks().max(1)).clamp(SEEDS.0, SEEDS.1))
        .map(|run| flow.reseeded(nth_seed(flow.settings().seed, run)));
    [flow.clone()].into_iter().chain(others).collect()
}
