//! Restates each tick for the hit rate that the ready replicas have. See [`super::cache_effects`].

use super::{
    arrivals::Tick,
    cache_effects::Effect,
    model::{Model, Step},
};
use crate::engine::{serving::settings::ReplicaBy, stats::ratio, workload::CacheUse};

#[derive(Debug)]
pub struct CachedTicks<'a> {
    model: &'a Model,
    cache: &'a CacheUse,
    replica_by: ReplicaBy,
    /// Multiplies the model's requests.
    scale: f64,
    /// The last step and number of ready replicas, and their effect.
    last: Option<((u32, u32), Effect)>,
}

impl<'a> CachedTicks<'a> {
    /// `None` where the prefix cache does not act.
    pub fn new(model: &'a Model, replica_by: ReplicaBy, scale: f64) -> Option<Self> {
        Some(Self { model, cache: model.workload.need.cache.as_ref()?, replica_by, scale, last: None })
    }

    /// The tick and its step, and the share of requests that miss for being colder than usual, which may be negative.
    pub fn restate(&mut self, tick: &Tick, step: &Step, replicas: u32) -> (Tick, Step, f64) {
        let effect = self.effect(tick.step, replicas);
        let more = |work: f32| work * effect.work as f32;
        let tick = Tick {
            work_s: more(tick.work_s),
            expected_need: more(tick.expected_need),
            long_need: more(tick.long_need),
            surplus_s: more(tick.surplus_s),
            ..*tick
        };
        let read_tokens = step.request.input_tokens * (1.0 - effect.cached_share);
        let missed = effect.colder * self.model.curves[step.kind].slow_if_cold;
        (tick, Step { work_s: step.work_s * effect.work, read_tokens, ..*step }, missed)
    }

    /// A cache fills over minutes, so it is the step's mean rate that counts and not its bursts.
    fn effect(&mut self, step: u32, replicas: u32) -> Effect {
        if let Some((_, effect)) = self.last.filter(|(key, _)| *key == (step, replicas)) {
            return effect;
        }
        let (Step { request, requests_per_s, .. }, mean) =
            (self.model.steps[step as usize], self.cache.usual.mix);
        let mean_requests = ratio(request.tokens(), mean.input_tokens + mean.output_tokens);
        let rate = requests_per_s * mean_requests * self.scale;
        let effect = self.model.cache_effects.get(self.cache, self.replica_by, replicas, rate);
        self.last.insert(((step, replicas), effect)).1
    }
}
