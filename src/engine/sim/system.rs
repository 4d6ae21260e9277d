//! Everything that a simulation is given.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::engine::{
    demand::{Demand, day::DAY_S, usage::RequestLog},
    design::Purchase,
    evaluation::Checkpoint,
    scenario::Settings,
    serving::{autoscaler::Scaling, hardware::Mix, router::Routing, settings::ReplicaBy},
};

#[derive(Debug, Clone)]
pub struct System {
    /// With the seed of this run. The fleet and the rules for routing and scaling are those below.
    pub settings: Settings,
    /// At full size. Arrivals are thinned to `fraction`.
    pub demand: Arc<Demand>,
    pub log: Option<RequestLog>,
    /// The time for which the data gives a total, which bursts then keep.
    pub bucket_s: f64,
    /// The mean request of the whole period, and the spread of sizes.
    pub mix: Mix,
    pub stretch: Stretch,
    /// The part of the traffic that is simulated. The fleet and every limit here are already cut to it.
    pub fraction: f64,
    pub reserved_replicas: u32,
    pub max_burst_replicas: u32,
    /// At full size, since a part of a unit cannot be counted. They serve `fraction` of their tokens.
    pub provisioned: Purchase,
    pub routing: Routing,
    pub replica_by: ReplicaBy,
    pub scaling: Scaling,
    /// Where the warm-up starts from. `None`: as if the first step's load had always been so.
    pub start: Option<Checkpoint>,
    pub faults: Faults,
}

/// On the demand's clock. Requests that arrive during the warm-up are served and not counted.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Stretch {
    pub warm_up_from_s: f64,
    pub from_s: f64,
    pub to_s: f64,
}

/// What goes wrong, each from and to a time on the demand's clock.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Faults {
    /// So many reserved replicas crash, and the requests on them fail.
    pub lost_replicas: Option<(u32, (f64, f64))>,
    /// No burst replica can be started.
    pub no_burst: Option<(f64, f64)>,
    /// The first provider refuses every call.
    pub provider_outage: Option<(f64, f64)>,
}

impl System {
    /// The instant from which a simulation counts its time. Unix times would cost it precision.
    pub(super) fn origin_s(&self) -> f64 {
        (self.stretch.warm_up_from_s / DAY_S).floor() * DAY_S
    }

    /// A range on the demand's clock in the simulation's time.
    pub(super) fn local(&self, (from_s, to_s): (f64, f64)) -> (f64, f64) {
        (from_s - self.origin_s(), to_s - self.origin_s())
    }

    pub(super) fn start_s(&self) -> f64 {
        self.stretch.warm_up_from_s - self.origin_s()
    }

    pub(super) fn measured_s(&self) -> (f64, f64) {
        self.local((self.stretch.from_s, self.stretch.to_s))
    }

    pub(super) fn is_whole_period(&self) -> bool {
        (self.stretch.from_s, self.stretch.to_s) == self.demand.covered_s
    }

    /// When arrivals stop. At the data's end, copies and later calls of what came before still arrive.
    pub(super) fn cut_off_s(&self) -> f64 {
        if self.stretch.to_s < self.demand.covered_s.1 { self.measured_s().1 } else { f64::INFINITY }
    }

    /// How long a request of each class may wait to start.
    pub(super) fn timeouts_s(&self) -> [f64; 2] {
        let timeout_s = self.settings.overload.timeout_s;
        [timeout_s, timeout_s.max(self.settings.tenancy.batch_wait_s.unwrap_or(0.0))]
    }
}
