//! How many replicas and GPUs a design has in each pool, and its units of provisioned throughput.

use serde::{Deserialize, Serialize};

use super::purchase::Purchase;
use crate::engine::{
    contracts::signed_gpus,
    scenario::{Settings, settings::MAX_REPLICAS},
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    pub provisioned: Purchase,
}

impl FleetSize {
    /// With the units that the settings fix or hold.
    pub fn new(settings: &Settings, committed_replicas: u32, max_burst_replicas: u32) -> Self {
        let gpus = u64::from(settings.deployment.gpus());
        let reserved_gpus = Self::gpus_for(settings, committed_replicas, signed_gpus(settings));
        Self {
            reserved_replicas: (reserved_gpus / gpus) as u32,
            max_burst_replicas,
            reserved_gpus,
            max_gpus: reserved_gpus + u64::from(max_burst_replicas) * gpus,
            committed_replicas,
            provisioned: Purchase::given(settings),
        }
    }

    /// The GPUs to reserve for so many replicas and the spares. What goes beyond those that are signed for comes in whole
    /// nodes: with 4 signed and nodes of 8, a need of 6 makes 12.
    pub fn gpus_for(settings: &Settings, committed_replicas: u32, signed_gpus: u64) -> u64 {
        let node = u64::from(settings.fleet.gpus_per_node.unwrap_or(1));
        match u64::from(committed_replicas + settings.fleet.spare_replicas)
            * u64::from(settings.deployment.gpus())
        {
            wanted if wanted <= signed_gpus => wanted.next_multiple_of(node).min(signed_gpus),
            wanted => signed_gpus + (wanted - signed_gpus).next_multiple_of(node),
        }
    }

    /// With as many reserved replicas as run on these GPUs.
    pub fn on_gpus(settings: &Settings, reserved_gpus: u64, max_burst_replicas: u32) -> Self {
        let gpus = u64::from(settings.deployment.gpus());
        let reserved_replicas = (reserved_gpus / gpus).min(MAX_REPLICAS.into()) as u32;
        Self {
            reserved_replicas,
            max_burst_replicas,
            reserved_gpus,
            max_gpus: reserved_gpus + u64::from(max_burst_replicas) * gpus,
            committed_replicas: reserved_replicas.saturating_sub(settings.fleet.spare_replicas),
            provisioned: Purchase::given(settings),
        }
    }

    /// The commitment that uses all GPUs that are signed for.
    pub fn signed_replicas(settings: &Settings) -> u32 {
        Self::on_gpus(settings, signed_gpus(settings), 0).committed_replicas
    }

    /// A commitment with as many burst replicas as make `max_replicas` in all.
    pub fn up_to(settings: &Settings, committed_replicas: u32, max_replicas: u32) -> Self {
        let reserved = Self::new(settings, committed_replicas, 0).reserved_replicas;
        Self::new(settings, committed_replicas, max_replicas.saturating_sub(reserved))
    }

    pub fn max_replicas(&self) -> u32 {
        self.reserved_replicas + self.max_burst_replicas
    }
}

/// The fleets of several workloads together. Units of different providers do not add up, and are left out.
impl std::iter::Sum for FleetSize {
    fn sum<I: Iterator<Item = Self>>(fleets: I) -> Self {
        fleets.fold(Self::default(), |sum, own| Self {
            reserved_replicas: sum.reserved_replicas + own.reserved_replicas,
            max_burst_replicas: sum.max_burst_replicas + own.max_burst_replicas,
            reserved_gpus: sum.reserved_gpus + own.reserved_gpus,
            max_gpus: sum.max_gpus + own.max_gpus,
            committed_replicas: sum.committed_replicas + own.committed_replicas,
            provisioned: Purchase::default(),
        })
    }
}
