//! What a scenario fixes of its reserved and burst pools, by counts or by percentiles.

use super::fleet_size::FleetSize;
use crate::engine::{
    contracts::Market,
    scenario::{Settings, settings::Fleet},
    stats::Ranked,
    workload::Workload,
};

/// The pools as the scenario fixes them. What is `None` or open is left to the search.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Pools {
    pub committed_replicas: Option<u32>,
    pub burst: BurstPool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BurstPool {
    Open,
    Replicas(u32),
    /// As many as make this number with the reserved.
    UpTo(u32),
}

impl Pools {
    /// For month 1. Where no order could arrive by then, the reserved pool is what is signed already.
    pub fn given(workload: &Workload) -> Self {
        let settings = workload.settings();
        let own = Self::at_level(&settings.fleet, &workload.need.ranked, 1.0);
        let is_closed = !Market::new(settings).can_order_for_month_one();
        let signed = is_closed.then(|| FleetSize::signed_replicas(settings));
        Self { committed_replicas: own.committed_replicas.or(signed), ..own }
    }

    /// What `fleet` fixes under `level` times the demand. A count wins over a percentile, and does not grow.
    pub fn at_level(fleet: &Fleet, need: &Ranked, level: f64) -> Self {
        let at = |percentile: f64| fleet.replicas_under(level, need, percentile);
        let by_percentile =
            fleet.burst_percentile.map_or(BurstPool::Open, |share| BurstPool::UpTo(at(share)));
        Self {
            committed_replicas: fleet.reserved_replicas.or(fleet.reserved_percentile.map(at)),
            burst: fleet.max_burst_replicas.map_or(by_percentile, BurstPool::Replicas),
        }
    }

    /// The fleet with these counts for the pools that are open.
    pub fn fleet(self, settings: &Settings, committed_replicas: u32, burst_replicas: u32) -> FleetSize {
        let committed =
            self.committed_replicas.unwrap_or(committed_replicas.max(FleetSize::signed_replicas(settings)));
        match self.burst {
            BurstPool::Open => FleetSize::new(settings, committed, burst_replicas),
            BurstPool::Replicas(replicas) => FleetSize::new(settings, committed, replicas),
            BurstPool::UpTo(replicas) => FleetSize::up_to(settings, committed, replicas),
        }
    }

    pub fn are_fixed(self) -> bool {
        self.committed_replicas.is_some() && self.burst != BurstPool::Open
    }
}
