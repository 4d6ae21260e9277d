//! Restates each tick for the hit rate that the ready replicas have. See [`super::cache_effects`].

use super::{
    arrivals::Tick,
    cache_effects::Effect,
    model::{Model, Step},
};
use crate::engine::{
    serving::{router::far_busier, settings::ReplicaBy},
    stats::ratio,
    workload::CacheUse,
};

#[derive(Debug)]
pub struct CachedTicks<'a> {
    model: &'a Model,
    cache: &'a CacheUse,
    replica_by: ReplicaBy,
    /// Multiplies the model's requests.
    scale: f64,
    /// The last step and number of ready replicas, and their effect.
    last: Option<((u32, u32), Effect)>,
    /// Under routing by prefix, the share of sessions that have been moved away from their cache and not called since.
    moved_share: f64,
}

impl<'a> CachedTicks<'a> {
    /// `None` where the prefix cache does not act.
    pub fn new(model: &'a Model, replica_by: ReplicaBy, scale: f64) -> Option<Self> {
        Some(Self {
            model,
            cache: model.workload.need.cache.as_ref()?,
            replica_by,
            scale,
            last: None,
            moved_share: 0.0,
        })
    }

    /// The tick and its step, and the share of requests that miss for being colder than usual, which may be negative.
    /// The replicas hold `held` requests.
    pub fn restate(&mut self, tick: &Tick, step: &Step, replicas: u32, held: f64) -> (Tick, Step, f64) {
        let before = self.last.map_or(replicas, |((_, replicas), _)| replicas);
        if before != replicas && self.replica_by == ReplicaBy::Prefix {
            let largest_batch = self.model.curves[step.kind].largest_batch;
            self.moved_share += (1.0 - self.moved_share) * moved_by(before, replicas, held, largest_batch);
        }
        let mut effect = self.effect(tick.step, replicas);
        if self.moved_share > 1e-4 {
            // The share that calls within this tick, over the share of calls that a tick has.
            let ticks = self.model.grid.tick_s / self.cache.gap_s;
            let calling = self.moved_share * -libm::expm1(-ticks);
            effect = effect.with_cold(self.cache, calling / ticks);
            self.moved_share -= calling;
        }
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

/// The share of sessions that go to another replica when the count changes. A new one takes them only from replicas
/// that are far busier than the rest.
fn moved_by(before: u32, now: u32, held: f64, largest_batch: f64) -> f64 {
    let (before, now) = (f64::from(before), f64::from(now));
    match now < before {
        true => 1.0 - now / before,
        false if held <= 0.0 => 0.0,
        false => {
            (1.0 - before * far_busier(held / now, 0.0, largest_batch) / held).clamp(0.0, 1.0 - before / now)
        }
    }
}
