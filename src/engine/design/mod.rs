//! What a search varies: the sizes of the pools, units of provisioned throughput, and the rules for routing and
//! scaling.

mod fleet_size;
mod pools;
mod purchase;

use serde::{Deserialize, Serialize};

pub use self::{
    fleet_size::FleetSize,
    pools::{BurstPool, Pools},
    purchase::Purchase,
};
use super::{
    scenario::Settings,
    serving::{
        autoscaler::Scaling,
        router::Routing,
        settings::{Metric, OverloadPolicy, ReplicaBy, RouteBy},
    },
    workload::Workload,
};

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

    /// The highest target use that a search may choose. Tokens do not show what the router sends on or refuses, so
    /// the autoscaler must act before that begins. Any nearer, whether it acts at all hangs on a percent of speed.
    pub fn highest_target_use(&self, settings: &Settings) -> f64 {
        let sheds = !settings.providers.is_empty() || settings.overload.policy == OverloadPolicy::Fail;
        if settings.autoscaler.metric == Metric::Demand || !sheds {
            return 1.0;
        }
        let full = if let Routing::Use { threshold } = self.routing { threshold } else { 1.0 };
        full.min(0.95) / (1.0 + settings.autoscaler.tolerance)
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
