//! A design put to the simulator: the period, the faults, and the system that they make.

mod fraction;
mod period;

use serde::{Deserialize, Serialize};

pub use self::{
    fraction::Budget,
    period::{Event, Period},
};
use crate::engine::{
    design::Design,
    evaluation::Checkpoint,
    flow::Flow,
    scenario::Settings,
    sim::{Faults, Stretch, System},
    workload::Workload,
};

/// The busiest stretch is set by a number of requests and never by the clock, so that every machine agrees.
const BUSIEST_REQUESTS: f64 = 5e6;
/// A few minutes' work. Past it even a whole period is run on a part of the traffic.
const MOST_REQUESTS: f64 = 2e9;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub design: Design,
    pub seed: u64,
    pub period: Period,
    pub faults: Faults,
    pub budget: Budget,
}

impl Trial {
    pub fn new(settings: &Settings, design: Design, period: Period) -> Self {
        let requests = if period == Period::All { MOST_REQUESTS } else { BUSIEST_REQUESTS };
        Self { design, seed: settings.seed, period, faults: Faults::default(), budget: Budget::of(requests) }
    }

    /// A stretch that begins late takes its burst replicas and what is left of allowances from the flow model.
    pub fn system(&self, workload: &Workload) -> System {
        let (stretch, requests) = self.period.stretch(workload, self.budget.requests);
        let mut limits = workload.settings().providers.iter().flat_map(|provider| provider.limits());
        let has_memory = self.design.scales() || limits.any(|(limit, _)| limit.is_allowance());
        let start = (has_memory && stretch.warm_up_from_s > workload.demand.covered_s.0).then(|| {
            Flow::new(workload).reseeded(self.seed).checkpoint(&self.design, stretch.warm_up_from_s)
        });
        self.system_from(workload, stretch, requests, start)
    }

    /// On a stretch that holds about so many requests.
    pub fn system_from(
        &self,
        workload: &Workload,
        stretch: Stretch,
        requests: f64,
        start: Option<Checkpoint>,
    ) -> System {
        let (fleet, fraction) =
            (self.design.fleet, self.budget.fraction(requests, stretch, self.design.fleet));
        let part = |count: u32| (f64::from(count) * fraction).round() as u32;
        let some_part = |count: u32| part(count).max(count.min(1));
        let mut settings = Settings { seed: self.seed, ..workload.settings().clone() };
        let Settings { gateway, tenancy, providers, autoscaler, .. } = &mut settings;
        if fraction < 1.0 {
            gateway
                .requests_per_s
                .iter_mut()
                .chain(&mut tenancy.quota_tokens_per_minute)
                .for_each(|limit| *limit *= fraction);
            (gateway.workers, tenancy.batch_replicas) =
                (some_part(gateway.workers), some_part(tenancy.batch_replicas));
            providers.iter_mut().for_each(|provider| *provider = provider.with_limits_times(fraction));
            *autoscaler = autoscaler.for_part(fraction);
        }
        let parts = |counts: Vec<(f64, u32)>| {
            counts.into_iter().map(|(time_s, count)| (time_s, part(count))).collect()
        };
        System {
            settings,
            demand: workload.arriving().clone(),
            log: workload.log.clone(),
            bucket_s: workload.bucket_s(),
            mix: workload.need.mix,
            stretch,
            fraction,
            reserved_replicas: part(fleet.reserved_replicas),
            max_burst_replicas: part(fleet.max_replicas()) - part(fleet.reserved_replicas),
            provisioned: fleet.provisioned,
            routing: self.design.routing,
            replica_by: self.design.replica_by,
            scaling: self.design.scaling,
            start: start.map(|start| Checkpoint {
                ready_burst_replicas: part(start.ready_burst_replicas),
                orders: parts(start.orders),
                highs: parts(start.highs),
                long_need: start.long_need * fraction,
                ..start
            }),
            faults: Faults {
                lost_replicas: self.faults.lost_replicas.map(|(count, range_s)| (some_part(count), range_s)),
                ..self.faults
            },
        }
    }
}
