//! Prices many fleets on one demand, passing over the windows once for each number of replicas.

use std::collections::{BTreeMap, BTreeSet};

use super::{Level, Outcome, Tiers};
use crate::engine::plan::FleetSize;

pub struct PriceList<'a> {
    tiers: &'a Tiers,
    levels: BTreeMap<u32, Level>,
}

impl<'a> PriceList<'a> {
    pub fn new(tiers: &'a Tiers) -> Self {
        Self { tiers, levels: BTreeMap::new() }
    }

    pub fn outcome(&mut self, fleet: FleetSize) -> Outcome {
        let (floor, cap) = (self.level(fleet.reserved_replicas), self.level(fleet.max_replicas()));
        self.tiers.between(fleet, &floor, &cap)
    }

    fn level(&mut self, replicas: u32) -> Level {
        *self.levels.entry(replicas).or_insert_with(|| self.tiers.level(replicas))
    }
}

/// Counts to try: an even spread at first, made finer only where it matters.
#[derive(Debug, Clone, Default)]
pub struct Grid(BTreeSet<u32>);

impl Grid {
    /// Adds `steps + 1` counts from one to the other, or all of them if there are fewer.
    pub fn span(mut self, from: u32, to: u32, steps: u32) -> Self {
        let length = u64::from(to.saturating_sub(from));
        self.0.extend((0..=steps).map(|step| from + (length * u64::from(step) / u64::from(steps)) as u32));
        self
    }

    pub fn with(mut self, counts: impl IntoIterator<Item = u32>) -> Self {
        self.0.extend(counts);
        self
    }

    pub fn counts(&self) -> impl Iterator<Item = u32> + Clone {
        self.0.iter().copied()
    }

    /// Halves the gaps on both sides of each count, and says whether any was left to halve.
    pub fn refine(&mut self, around: impl IntoIterator<Item = u32>) -> bool {
        let midpoints = |count: u32| {
            let neighbours = [self.0.range(..count).next_back(), self.0.range(count + 1..).next()];
            neighbours.map(|neighbour| neighbour.map_or(count, |neighbour| neighbour.midpoint(count)))
        };
        let (added, before): (Vec<u32>, _) = (around.into_iter().flat_map(midpoints).collect(), self.0.len());
        self.0.extend(added);
        self.0.len() > before
    }
}
