//! What a search varies: the sizes of the pools, units of provisioned throughput, and the rules for routing and
//! scaling.

mod purchase;

use serde::{Deserialize, Serialize};

pub use self::purchase::Purchase;
use super::{
    contracts::{Market, signed_gpus},
    scenario::{Settings, settings::MAX_REPLICAS},
    serving::{
        autoscaler::Scaling,
        router::Routing,
        settings::{OverloadPolicy, ReplicaBy, RouteBy},
    },
    workload::Workload,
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

    /// For a commitment and its spares. What goes beyond the GPUs that are signed for comes in whole nodes.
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
    pub fn given(workload: &Workload) -> Self {
        let fleet = &workload.settings().fleet;
        let at = |percentile: f64| fleet.replicas_at(&workload.need.ranked, percentile);
        let by_percentile =
            fleet.burst_percentile.map_or(BurstPool::Open, |share| BurstPool::UpTo(at(share)));
        let is_closed = !Market::new(workload.settings()).can_order_for_month_one();
        let signed = is_closed.then(|| FleetSize::signed_replicas(workload.settings()));
        Self {
            committed_replicas: fleet.reserved_replicas.or(fleet.reserved_percentile.map(at)).or(signed),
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

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Design {
    pub fleet: FleetSize,
    pub routing: Routing,
    pub replica_by: ReplicaBy,
    pub scaling: Scaling,
}

impl Design {
    /// A fleet under the scenario's own rules, or else the usual ones.
    pub fn new(settings: &Settings, fleet: FleetSize) -> Self {
        let scaling = Scaling::given(&settings.autoscaler, settings.fleet.provisioning_minutes);
        let replica_by = settings.router.replica_by.unwrap_or(ReplicaBy::LeastLoaded);
        Self { fleet, routing: Routing::given(&settings.router), replica_by, scaling }
    }

    /// The scenario's design, if it fixes both pools and any units.
    pub fn fixed(workload: &Workload) -> Option<Self> {
        let (settings, pools) = (workload.settings(), Pools::given(workload));
        let has_open_units = settings.provisioned().any(|(_, _, terms)| terms.is_open());
        (pools.are_fixed() && !has_open_units).then(|| Self::new(settings, pools.fleet(settings, 0, 0)))
    }

    /// Other GPUs under these rules and with these units. A rule that has nothing to act on there is left as the
    /// scenario has it, so that designs that behave alike are equal.
    pub fn with_fleet(self, settings: &Settings, fleet: FleetSize) -> Self {
        let given = Self::new(settings, fleet);
        Self {
            fleet: FleetSize { provisioned: self.fleet.provisioned, ..fleet },
            routing: if given.routes(settings) { self.routing } else { given.routing },
            replica_by: self.replica_by,
            scaling: if given.scales() { self.scaling } else { given.scaling },
        }
    }

    pub fn with_units(self, provisioned: Purchase) -> Self {
        Self { fleet: FleetSize { provisioned, ..self.fleet }, ..self }
    }

    /// Whether the router has a choice to make.
    pub fn routes(&self, settings: &Settings) -> bool {
        let has_two_pools = self.fleet.reserved_replicas > 0 && self.scales();
        let has_way_out = !settings.providers.is_empty()
            || settings.overload.policy != OverloadPolicy::Queue
            || settings.tenancy.defers_batch();
        self.fleet.max_replicas() > 0 && (has_two_pools || has_way_out)
    }

    pub fn scales(&self) -> bool {
        self.fleet.max_burst_replicas > 0
    }

    /// The settings with this fleet and these rules fixed.
    pub fn applied_to(&self, settings: &Settings) -> Settings {
        let mut applied = self.counts_and_rules_in(settings);
        (applied.fleet.reserved_percentile, applied.fleet.burst_percentile) = (None, None);
        applied.fleet.reserved_replicas = Some(self.fleet.committed_replicas);
        applied.fleet.max_burst_replicas = Some(self.fleet.max_burst_replicas);
        applied.budget.fleets.clear();
        applied
    }

    /// The settings with what they left open filled in and listed under `searched`, so that a link needs no search
    /// and [`Settings::reopened`] undoes it.
    pub fn noted_in(&self, settings: &Settings) -> Settings {
        let (open, mut noted) = (settings.reopened(), self.counts_and_rules_in(&settings.reopened()));
        let (fleet, router, scaler) = (&open.fleet, &open.router, &open.autoscaler);
        let chosen = [
            ("fleet.reserved_replicas", fleet.reserved_replicas != noted.fleet.reserved_replicas),
            ("fleet.max_burst_replicas", fleet.max_burst_replicas != noted.fleet.max_burst_replicas),
            ("router.by", router.by != noted.router.by),
            ("router.use_threshold", router.use_threshold != noted.router.use_threshold),
            ("router.max_wait_ms", router.max_wait_ms != noted.router.max_wait_ms),
            ("router.replica_by", router.replica_by != noted.router.replica_by),
            ("autoscaler.target_use", scaler.target_use != noted.autoscaler.target_use),
            (
                "autoscaler.scale_down_minutes",
                scaler.scale_down_minutes != noted.autoscaler.scale_down_minutes,
            ),
        ];
        noted.searched =
            chosen.iter().filter(|(_, is_new)| *is_new).map(|(key, _)| (*key).to_owned()).collect();
        noted.searched.extend(Purchase::open_keys(&open));
        noted
    }

    /// Writes the units, the counts of the pools that are open, and the rules that act.
    fn counts_and_rules_in(&self, settings: &Settings) -> Settings {
        let mut written = Settings { searched: Vec::new(), ..settings.clone() };
        self.fleet.provisioned.write_in(&mut written);
        let Settings { fleet, router, autoscaler, .. } = &mut written;
        if fleet.reserved_percentile.is_none() {
            fleet.reserved_replicas = Some(self.fleet.committed_replicas);
        }
        if fleet.burst_percentile.is_none() {
            fleet.max_burst_replicas = Some(self.fleet.max_burst_replicas);
        }
        if self.replica_by != ReplicaBy::LeastLoaded || router.replica_by.is_some() {
            router.replica_by = Some(self.replica_by);
        }
        match self.routing {
            _ if !self.routes(settings) => {}
            Routing::Use { threshold } => {
                (router.by, router.use_threshold) = (Some(RouteBy::Use), Some(threshold))
            }
            Routing::Wait { max_wait_ms } => {
                (router.by, router.max_wait_ms) = (Some(RouteBy::Wait), Some(max_wait_ms))
            }
        }
        if self.scales() {
            autoscaler.target_use = Some(self.scaling.target_use);
            autoscaler.scale_down_minutes = Some(self.scaling.scale_down_minutes);
        }
        written
    }
}
