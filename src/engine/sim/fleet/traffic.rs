//! Recent traffic, as the router and the autoscaler know it. Neither sees a request's true length ahead.

use crate::engine::{
    demand::{Class, Load},
    serving::{
        autoscaler::Averaging,
        hardware::{Capacity, Mix, OperatingPoint},
    },
    sim::System,
    stats::ratio,
};

#[derive(Debug)]
pub(in crate::engine::sim) struct Traffic {
    capacity: Capacity,
    /// The mean request of the period, for its spread.
    mean: Mix,
    /// Since the last poll.
    pub arrived: Load,
    recent_per_s: Load,
    averaging: Averaging,
    pub point: OperatingPoint,
    /// The batch that the limits allow for the recent mix, whatever the target.
    pub largest_batch: f64,
}

impl Traffic {
    /// Starts as if the stretch's first step had always been so. A `cached_share` takes the place of the requests' own.
    pub fn new(system: &System, cached_share: Option<f64>, counted: impl Fn(Class) -> bool) -> Self {
        let (demand, capacity) =
            (&system.demand, Capacity::new(&system.settings.deployment, system.settings.target.tpot_ms));
        let step = demand.timeline.step_at(system.stretch.warm_up_from_s);
        let streams = demand.streams.iter().filter(|stream| counted(stream.class));
        let first: Load = streams.filter_map(|stream| stream.loads.get(step).copied()).sum();
        let mix = if first.requests > 0.0 { system.mix.of_load(&first, cached_share) } else { system.mix };
        Self {
            capacity,
            mean: system.mix,
            arrived: Load::default(),
            recent_per_s: first * ratio(system.fraction, system.demand.covered_of_step_s(step)),
            averaging: Averaging::new(&system.settings.autoscaler, system.settings.autoscaler.interval_s),
            point: capacity.at(mix),
            largest_batch: capacity.largest_batch(mix),
        }
    }

    pub fn poll(&mut self, cached_share: Option<f64>) {
        let arrived = std::mem::take(&mut self.arrived);
        let (kept, added) = self.averaging.weights(self.recent_per_s.requests, arrived.requests);
        self.recent_per_s = self.recent_per_s * kept + arrived * added;
        if arrived.requests > 0.0 {
            let mix = self.mean.of_load(&self.recent_per_s, cached_share);
            (self.point, self.largest_batch) = (self.capacity.at(mix), self.capacity.largest_batch(mix));
        }
    }

    /// The replicas that would just serve the recent load.
    pub fn need(&self) -> f64 {
        self.replicas_for(self.recent_per_s.requests)
    }

    pub fn replicas_for(&self, requests_per_s: f64) -> f64 {
        ratio(requests_per_s, self.point.requests_per_s)
    }
}
