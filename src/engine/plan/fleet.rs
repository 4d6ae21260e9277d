//! From need to whole replicas, and from those to what is reserved and what may be rented.

use serde::Serialize;

use super::{Scenario, Settings, settings::Fleet};
use crate::engine::stats::{Ranked, ceil_whole};

/// The most replicas that a tier may have, as in the parameter table.
pub const MAX_REPLICAS: u32 = 1_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct FleetSize {
    /// Spares, and the replicas that fill the last node, included.
    pub reserved_replicas: u32,
    pub max_burst_replicas: u32,
    /// The GPUs that are paid for all the time.
    pub reserved_gpus: u64,
    /// Reserved and burst together.
    pub max_gpus: u64,
    /// The reserved replicas before spares and whole nodes: the value of `fleet.reserved_replicas`.
    pub committed_replicas: u32,
}

impl FleetSize {
    /// The fleet that the settings ask for.
    pub fn planned(settings: &Settings, need: &Ranked) -> Self {
        let fleet = &settings.fleet;
        let committed =
            fleet.reserved_replicas.unwrap_or_else(|| fleet.replicas_at(need, fleet.reserved_percentile));
        let reserved = Self::new(settings, committed, 0).reserved_replicas;
        let by_percentile = || fleet.replicas_at(need, fleet.burst_percentile).saturating_sub(reserved);
        Self::new(settings, committed, fleet.max_burst_replicas.unwrap_or_else(by_percentile))
    }

    pub fn new(settings: &Settings, committed_replicas: u32, max_burst_replicas: u32) -> Self {
        let gpus = u64::from(settings.deployment.gpus());
        let node = u64::from(settings.fleet.gpus_per_node.unwrap_or(1));
        let wanted = u64::from(committed_replicas + settings.fleet.spare_replicas);
        let reserved_gpus = (wanted * gpus).next_multiple_of(node);
        Self {
            reserved_replicas: (reserved_gpus / gpus) as u32,
            max_burst_replicas,
            reserved_gpus,
            max_gpus: reserved_gpus + u64::from(max_burst_replicas) * gpus,
            committed_replicas,
        }
    }

    /// A commitment with as many burst replicas as make `max_replicas` in all.
    pub fn up_to(settings: &Settings, committed_replicas: u32, max_replicas: u32) -> Self {
        let reserved = Self::new(settings, committed_replicas, 0).reserved_replicas;
        Self::new(settings, committed_replicas, max_replicas.saturating_sub(reserved))
    }

    pub fn max_replicas(&self) -> u32 {
        self.reserved_replicas + self.max_burst_replicas
    }

    /// The settings with this fleet in place of their own.
    pub fn applied_to(&self, settings: &Settings) -> Settings {
        let mut applied = settings.clone();
        applied.fleet.reserved_replicas = Some(self.committed_replicas);
        applied.fleet.max_burst_replicas = Some(self.max_burst_replicas);
        applied
    }
}

impl Scenario {
    /// Whether the two are the same but for the reserved count and the burst cap, however those are set.
    pub fn differs_only_in_fleet(&self, other: &Self) -> bool {
        let mut settings = self.settings.clone();
        let (own, theirs) = (&mut settings.fleet, &other.settings.fleet);
        (own.reserved_replicas, own.reserved_percentile) =
            (theirs.reserved_replicas, theirs.reserved_percentile);
        (own.max_burst_replicas, own.burst_percentile) = (theirs.max_burst_replicas, theirs.burst_percentile);
        settings == other.settings && self.profile == other.profile
    }
}

impl Fleet {
    /// The highest percentile of demand that it is sized by.
    pub fn highest_percentile(&self) -> f64 {
        self.reserved_percentile.max(self.burst_percentile)
    }

    /// The safety factor, once, and then up to a whole replica.
    pub fn replicas_for(&self, need: f64) -> u32 {
        whole_replicas(need * self.safety_factor)
    }

    /// Percentile 0 is no replicas at all, however busy the quietest window is.
    pub fn replicas_at(&self, need: &Ranked, percentile: f64) -> u32 {
        if percentile > 0.0 { self.replicas_for(need.percentile(percentile)) } else { 0 }
    }
}

pub(super) fn whole_replicas(replicas: f64) -> u32 {
    (ceil_whole(replicas) as u32).min(MAX_REPLICAS)
}
