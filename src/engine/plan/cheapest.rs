//! The cheapest fleet that the estimate expects to meet the target, and cost against commitment.

use super::{
    FleetSize, Outcome, Plan, Tiers,
    tiers::{Grid, PriceList},
};
use crate::engine::{stats::Ranked, words};

/// Commitments that cost no more than this over the optimum count as equally good.
pub(super) const NEAR_OPTIMUM: f64 = 0.02;
/// Up to this many replicas at the peak, every count is tried.
const GRID_STEPS: u32 = 24;

#[derive(Debug, Clone, PartialEq)]
pub struct Commitments {
    /// For each commitment tried, rising: its cheapest burst cap that meets the target, or else the
    /// cap that comes closest.
    pub curve: Vec<Outcome>,
    /// `None` if no fleet meets the target.
    pub best: Option<Outcome>,
    /// The least and most reserved GPUs that meet the target within 2% of the best cost.
    pub band_gpus: Option<(u64, u64)>,
    grid_counts: Vec<u32>,
}

impl Commitments {
    pub fn at(&self, committed_replicas: u32) -> Option<&Outcome> {
        self.curve.iter().find(|outcome| outcome.fleet.committed_replicas == committed_replicas)
    }

    /// Every pair of a commitment and a cap that was tried.
    pub fn candidates(&self, tiers: &Tiers) -> Vec<Outcome> {
        let (mut prices, counts) = (PriceList::new(tiers), self.grid_counts.iter().copied());
        counts
            .clone()
            .flat_map(|committed| tiers.caps(committed, counts.clone()))
            .map(|fleet| prices.outcome(fleet))
            .collect()
    }
}

impl Tiers {
    /// Searches the reserved count and the burst cap. What lies above the cap is the API's share.
    pub fn commitments(&self) -> Commitments {
        let (need, fleet) = (Ranked::new(self.counted_need()), &self.settings.fleet);
        let peak = fleet.replicas_for(need.max());
        let landmarks = [10.0, 30.0, 50.0, 70.0, 90.0, 95.0, 100.0 * fleet.reserved_discount];
        let mut grid = Grid::default()
            .span(0, peak, GRID_STEPS)
            .span(peak, self.ample_replicas(), GRID_STEPS / 3)
            .with(landmarks.map(|percentile| fleet.replicas_at(&need, percentile)));
        let mut prices = PriceList::new(self);
        loop {
            let mut best_cap = |committed| {
                self.best_of(self.caps(committed, grid.counts()).map(|fleet| prices.outcome(fleet)))
            };
            let curve: Vec<Outcome> = grid.counts().filter_map(&mut best_cap).collect();
            let best = self.best_of(curve.iter().copied()).filter(|best| self.passes(best));
            let most = best.map_or(-1.0, |best| best.cost.per_month * (1.0 + NEAR_OPTIMUM));
            let mut near = curve
                .iter()
                .filter(|near| self.passes(near) && near.cost.per_month <= most)
                .map(|near| near.fleet);
            let band = near.next().map(|first| (first, near.next_back().unwrap_or(first)));
            let sharpen =
                best.into_iter().flat_map(|best| [best.fleet.committed_replicas, best.fleet.max_replicas()]);
            let edges = band
                .into_iter()
                .flat_map(|(first, last)| [first.committed_replicas, last.committed_replicas]);
            if !grid.refine(sharpen.chain(edges)) {
                let band_gpus = band.map(|(first, last)| (first.reserved_gpus, last.reserved_gpus));
                return Commitments { curve, best, band_gpus, grid_counts: grid.counts().collect() };
            }
        }
    }

    pub fn passes(&self, outcome: &Outcome) -> bool {
        outcome.missed_share <= self.allowed_missed_share()
    }

    /// The cheapest that passes, or else the one that misses least. Of equals, the first.
    pub(super) fn best_of(&self, outcomes: impl Iterator<Item = Outcome>) -> Option<Outcome> {
        let is_less = |a: f64, b: f64| a < b * (1.0 - 1e-9);
        outcomes.reduce(|best, next| {
            let is_better = match (self.passes(&best), self.passes(&next)) {
                (true, true) => is_less(next.cost.per_month, best.cost.per_month),
                (false, false) => is_less(next.missed_share, best.missed_share),
                (_, next_passes) => next_passes,
            };
            if is_better { next } else { best }
        })
    }

    /// A commitment with no burst, and with each larger total.
    fn caps(&self, committed: u32, totals: impl Iterator<Item = u32>) -> impl Iterator<Item = FleetSize> {
        let alone = FleetSize::new(&self.settings, committed, 0);
        let larger = totals.filter(move |total| *total > alone.reserved_replicas);
        std::iter::once(alone)
            .chain(larger.map(move |total| FleetSize::up_to(&self.settings, committed, total)))
    }
}

impl Plan {
    /// The finding of [`Tiers::commitments`] in a sentence or two.
    pub fn describe_commitments(&self, commitments: &Commitments) -> String {
        let (Some(best), Some((least, most))) = (commitments.best, commitments.band_gpus) else {
            return self.why_no_plan();
        };
        if !self.has_demand() {
            return "There is no demand, so the cheapest plan is to buy nothing.".to_owned();
        }
        if best.cost.per_month == 0.0 {
            return "At these prices serving costs nothing, so no plan is cheaper than another. Enter the prices.".to_owned();
        }
        let band = format!(
            " Reserving {} to {} costs within 2% of that.",
            words::count(least as f64),
            words::plural(most as f64, "GPU")
        );
        self.describe(&best) + if least < most { &band } else { "" }
    }

    /// What no number of GPUs can mend.
    pub fn why_no_plan(&self) -> String {
        let peak_requests = self.windows.counted_loads().map(|load| load.requests).fold(0.0, f64::max);
        let gateway = self.settings.gateway.requests_per_s.map(|limit| {
            format!(
                "No plan meets the target: the gateway passes {} requests a second, and the busiest window brings {} before bursts. Raise its capacity.",
                words::number(limit),
                words::number(peak_requests / f64::from(self.windows.timeline.step_s)),
            )
        });
        self.out_of_reach().or(gateway).unwrap_or_else(|| {
            "No plan meets the target: the demand needs more replicas than can be counted. Check its scale and the hardware.".to_owned()
        })
    }
}
