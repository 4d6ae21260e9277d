//! The hit rate and the capacity that a workload's sharing gives together.
//!
//! Each depends on the other: the more a replica serves, the sooner its cache forgets, and the less it can serve.

use crate::engine::{
    demand::{Demand, day::HOUR_S},
    scenario::Settings,
    serving::{
        hardware::{Capacity, Deployment, Mix, ReplicaModel},
        hit_rate::{Caches, HitRate, Hits},
        settings::ReplicaBy,
    },
};

/// A simulation that starts late warms the caches until no more than this share of requests is cold for that reason.
const COLD_FROM_START: f64 = 0.0005;
const LONGEST_WARM_UP_S: f64 = 3.0 * HOUR_S;

#[derive(Debug, Clone, PartialEq)]
pub struct Caching {
    hit_rate: HitRate,
    capacity: Capacity,
    model: ReplicaModel,
    /// The mean request, as it comes.
    mean: Mix,
}

/// Replicas under some load.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Cached {
    pub hits: Hits,
    /// The mean request, as they meet it.
    pub mix: Mix,
    /// What one of them could serve of such requests.
    pub most_per_s: f64,
}

impl Caching {
    /// `None` unless the demand says what it shares and the replicas have a prefix cache.
    pub fn new(settings: &Settings, demand: &Demand, mean: Mix) -> Option<Self> {
        let hit_rate = HitRate::new(demand).filter(|_| settings.deployment.prefix_cache)?;
        let capacity = Capacity::new(&settings.deployment, settings.target.tpot_ms);
        Some(Self { hit_rate, capacity, model: settings.deployment.model(), mean })
    }

    /// The same demand on other replicas.
    pub fn on(&self, deployment: &Deployment, tpot_ms: f64) -> Self {
        Self { capacity: Capacity::new(deployment, tpot_ms), model: deployment.model(), ..self.clone() }
    }

    /// So many replicas, which share `requests_per_s` among them.
    pub fn at(&self, replica_by: ReplicaBy, replicas: f64, requests_per_s: f64) -> Cached {
        let caches = self.caches(replica_by, replicas, requests_per_s);
        let hits = self.hit_rate.at(caches);
        let mix = Mix {
            cached_input_tokens: hits.cached_share * self.mean.input_tokens,
            held_once_share: self.held_once_share(caches),
            ..self.mean
        };
        Cached { hits, mix, most_per_s: self.capacity.at(mix).requests_per_s }
    }

    /// As few replicas as serve `requests_per_s`, and at least one.
    pub fn fully_used(&self, replica_by: ReplicaBy, requests_per_s: f64) -> Cached {
        self.at_limit(|each_per_s| self.at(replica_by, requests_per_s / each_per_s, requests_per_s))
    }

    /// So many replicas with all that they can serve.
    pub fn saturated(&self, replica_by: ReplicaBy, replicas: f64) -> Cached {
        self.at_limit(|each_per_s| self.at(replica_by, replicas, replicas * each_per_s))
    }

    /// What a replica could serve if its requests found only the common prefixes.
    pub fn most_per_s_if_cold(&self, warm: &Cached) -> f64 {
        let cached_input_tokens = warm.hits.common_share * warm.mix.input_tokens;
        self.capacity.at(Mix { cached_input_tokens, ..warm.mix }).requests_per_s
    }

    /// How long empty caches take to be as good as they get, in a fleet that is a quarter used or more.
    pub fn warm_up_s(&self, replica_by: ReplicaBy, requests_per_s: f64) -> f64 {
        let used = self.fully_used(replica_by, requests_per_s);
        let caches = self.caches(replica_by, requests_per_s / used.most_per_s, requests_per_s);
        let settled = self.hit_rate.kept_for(caches, 4.0 * used.hits.kept_s);
        let is_warm = |time_s: &f64| {
            let early = self.hit_rate.kept_for(caches, *time_s);
            (early.cold_share - settled.cold_share).max(settled.common_share - early.common_share)
                <= COLD_FROM_START
        };
        let times_s = std::iter::successors(Some(60.0), |time_s| Some(time_s * 1.5));
        times_s.take_while(|time_s| *time_s < LONGEST_WARM_UP_S).find(is_warm).unwrap_or(LONGEST_WARM_UP_S)
    }

    fn caches(&self, replica_by: ReplicaBy, replicas: f64, requests_per_s: f64) -> Caches {
        let replicas = replicas.max(1.0);
        Caches {
            replica_by,
            replicas,
            requests_per_s: requests_per_s / replicas,
            kv_tokens: self.model.kv_tokens as f64,
        }
    }

    /// Finds the load on one replica that is just what it can serve. That lies between nothing cached and all.
    fn at_limit(&self, under: impl Fn(f64) -> Cached) -> Cached {
        let all_cached =
            Mix { cached_input_tokens: self.mean.input_tokens, held_once_share: 0.999, ..self.mean };
        let [mut low, mut high] = [Mix { cached_input_tokens: 0.0, ..self.mean }, all_cached]
            .map(|mix| self.capacity.at(mix).requests_per_s);
        while high > 1.004 * low {
            let middle = f64::sqrt(low * high);
            if under(middle).most_per_s >= middle { low = middle } else { high = middle }
        }
        under(high)
    }

    /// At the largest batch that memory allows. More sharing lets the batch grow, which shares more.
    fn held_once_share(&self, caches: Caches) -> f64 {
        let batch = |share: f64| {
            (caches.kv_tokens / (self.mean.context_tokens() * (1.0 - share))).min(self.model.max_batch.into())
        };
        (0..6).fold(0.0, |share, _| self.hit_rate.held_once_share(caches, batch(share)))
    }
}
