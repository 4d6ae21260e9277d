//! The prefix cache in a flow.
//!
//! Work and curves are made for the workload's usual hit rate. With the replicas that are ready and the load on them the
//! hit rate is another, and each request then counts as more work, or less.

use std::cell::RefCell;

use foldhash::HashMap;

use crate::engine::{serving::settings::ReplicaBy, workload::CacheUse};

/// Counts and rates that agree in so many binary digits after the first share an entry.
const DIGITS: u32 = 4;

#[derive(Debug, Clone, Copy)]
pub struct Effect {
    /// A request's work over its usual work.
    pub work: f64,
    pub cached_share: f64,
    /// The share of requests that are cold, less the usual share.
    pub colder: f64,
}

impl Effect {
    /// With a share of the requests finding only the common prefixes.
    pub fn with_cold(self, cache: &CacheUse, share: f64) -> Self {
        let toward = |value: f64, cold: f64| value + share * (cold - value);
        Self {
            work: toward(self.work, cache.cold_work.max(self.work)),
            cached_share: toward(self.cached_share, cache.usual.hits.common_share.min(self.cached_share)),
            colder: toward(self.colder, 1.0 - cache.usual.hits.cold_share),
        }
    }
}

/// The effects that have been worked out, by routing, replicas and rate.
#[derive(Debug, Default)]
pub struct Effects(RefCell<HashMap<(u8, u64, u64), Effect>>);

impl Effects {
    pub fn get(&self, cache: &CacheUse, replica_by: ReplicaBy, replicas: u32, requests_per_s: f64) -> Effect {
        let replicas = rounded(replicas.max(1).into());
        let each_per_s = rounded(requests_per_s / replicas);
        let effect = || {
            let mut found = cache.caching.at(replica_by, replicas, replicas * each_per_s);
            // What they cannot serve waits or goes elsewhere, and so evicts nothing.
            if found.most_per_s < each_per_s {
                found = cache.caching.saturated(replica_by, replicas);
            }
            Effect {
                work: cache.usual.most_per_s / found.most_per_s,
                cached_share: found.hits.cached_share,
                colder: found.hits.cold_share - cache.usual.hits.cold_share,
            }
        };
        let key = (replica_by as u8, replicas.to_bits(), each_per_s.to_bits());
        *self.0.borrow_mut().entry(key).or_insert_with(effect)
    }
}

fn rounded(value: f64) -> f64 {
    let spare_bits = f64::MANTISSA_DIGITS - 1 - DIGITS;
    f64::from_bits((value.to_bits() + (1 << (spare_bits - 1))) >> spare_bits << spare_bits)
}
