//! Chooses a request's replica, where that is more than taking the least loaded one.

use super::{
    homes::{Homes, Place},
    pool::Pool,
};
use crate::engine::{
    demand::sharing::Prefix,
    random::{Purpose, Random},
    serving::{router, settings::ReplicaBy},
    sim::{Request, System, prefixes::Prefixes},
    stats::ratio,
};

/// The cached share that the router goes by is that of about so many requests.
const RECENT_REQUESTS: f64 = 500.0;

#[derive(Debug)]
pub(super) struct Balancer {
    by: ReplicaBy,
    /// `None` where the cache does not act.
    prefixes: Option<Prefixes>,
    has_cache: bool,
    /// Of the request at hand.
    prefix: Prefix,
    homes: Homes,
    random: Random,
    submitted: u64,
    /// The requests that a replica runs at once.
    largest_batch: f64,
    /// The most that a replica may hold, or `None` if requests must wait in the shared queue, which orders them.
    most_held: Option<f64>,
    recent_tokens: f64,
    recent_cached_tokens: f64,
}

impl Balancer {
    pub fn new(system: &System) -> Option<Self> {
        let (prefixes, has_cache) = (Prefixes::new(system), system.settings.deployment.prefix_cache);
        let tenancy = &system.settings.tenancy;
        (prefixes.is_some() || !has_cache || system.replica_by != ReplicaBy::LeastLoaded).then(|| Self {
            by: system.replica_by,
            prefixes,
            has_cache,
            prefix: Prefix::default(),
            homes: Homes::default(),
            random: Random::new(system.settings.seed, Purpose::Routing),
            submitted: 0,
            largest_batch: 1.0,
            most_held: (!tenancy.priority && !tenancy.fair_share).then_some(0.0),
            recent_tokens: system.mix.input_tokens,
            recent_cached_tokens: system.mix.cached_input_tokens,
        })
    }

    pub fn set_limits(&mut self, largest_batch: f64, most_held: f64) {
        (self.largest_batch, self.most_held) = (largest_batch, self.most_held.and(Some(most_held)));
    }

    /// Of recent requests, where that is not the share that they come with.
    pub fn cached_share(&self) -> Option<f64> {
        (self.prefixes.is_some() || !self.has_cache)
            .then(|| ratio(self.recent_cached_tokens, self.recent_tokens))
    }

    /// `tier` is the pool that the router prefers, and has room. The last pool is for batch work, and goes by load.
    #[inline(never)]
    pub fn submit(&mut self, pools: &mut [Pool; 3], tier: usize, mut request: Request, now_s: f64) {
        let (shared, bulk) = pools.split_at_mut(2);
        let (pools, tier, by) =
            if tier < shared.len() { (shared, tier, self.by) } else { (bulk, 0, ReplicaBy::LeastLoaded) };
        let usual = (tier, pools[tier].least_loaded());
        let says = self.prefixes.as_ref().is_some_and(|prefixes| prefixes.write(&request, &mut self.prefix));
        if !self.has_cache || says && self.prefix.runs.is_empty() {
            request.cached_input_tokens = 0;
        }
        let ready = pools.iter().map(|pool| u64::from(pool.ready())).sum::<u64>();
        let draw = ((self.random.bits() >> 32) * ready) >> 32;
        self.submitted += 1;
        let chosen = match by {
            ReplicaBy::LeastLoaded => None,
            ReplicaBy::Random => nth_ready(pools, draw),
            ReplicaBy::RoundRobin => nth_ready(pools, self.submitted % ready),
            ReplicaBy::Prefix => self.longest_match(pools, usual, request.input_tokens),
        };
        let (pool, index) = chosen.filter(|place| self.can_take(pools, *place)).unwrap_or(usual);
        // Among equally loaded replicas, about the one that has waited longest is next. Always taking the first
        // would keep sessions together by accident.
        let prefix = self.prefixes.as_ref().map(|_| &self.prefix);
        let cached_tokens = pools[pool].submit_to(index, request, prefix, self.submitted + draw, now_s);
        self.recent_tokens += (f64::from(request.input_tokens) - self.recent_tokens) / RECENT_REQUESTS;
        self.recent_cached_tokens += (f64::from(cached_tokens) - self.recent_cached_tokens) / RECENT_REQUESTS;
        if by == ReplicaBy::Prefix {
            let is_live = |key, (pool, index): Place| {
                pools[pool].ready_replica(index).is_some_and(|it| it.has_run(key))
            };
            self.homes.note(&self.prefix.runs, (pool, index), is_live);
        }
    }

    #[inline]
    fn can_take(&self, pools: &[Pool], (pool, index): Place) -> bool {
        pools[pool].ready_replica(index).is_some_and(|replica| {
            replica.has_room() || self.most_held.is_some_and(|most| f64::from(replica.outstanding()) < most)
        })
    }

    /// The replica with the longest cached prefix, and of those the least loaded, among those that are not far busier
    /// than the rest. `None` if that saves little over `usual`.
    #[inline]
    fn longest_match(&self, pools: &[Pool], usual: Place, input_tokens: u32) -> Option<Place> {
        let least_loaded = pools[usual.0].ready_replica(usual.1)?;
        let usual_tokens = least_loaded.cached_tokens(&self.prefix);
        let least_tokens = usual_tokens + (router::LEAST_PREFIX_GAIN * f64::from(input_tokens)) as u32;
        let (held, ready) =
            pools.iter().fold((0, 0), |sum, it| (sum.0 + it.outstanding(), sum.1 + it.ready()));
        let far_busier = router::far_busier(
            f64::from(held) / f64::from(ready),
            least_loaded.outstanding().into(),
            self.largest_batch,
        );
        let (mut best, mut end) = (None, self.prefix.tokens());
        for run in self.prefix.runs.iter().rev() {
            // Homes of earlier runs, that are none of this one's, have no more than up to its start.
            if end <= best.map_or(least_tokens, |((tokens, _), _)| tokens) {
                break;
            }
            for place in self.homes.of(run.key) {
                let Some(replica) = pools[place.0].ready_replica(place.1) else { continue };
                let merit = (replica.cached_tokens(&self.prefix), u32::MAX - replica.outstanding());
                let is_fit = merit.0 > least_tokens && f64::from(replica.outstanding()) < far_busier;
                if is_fit && best.is_none_or(|(known, _)| merit > known) {
                    best = Some((merit, place));
                }
            }
            end -= run.tokens;
        }
        best.map(|(_, place)| place)
    }
}

#[inline]
fn nth_ready(pools: &[Pool], mut number: u64) -> Option<Place> {
    pools.iter().enumerate().find_map(|(tier, pool)| {
        let index = pool.nth_ready(number as usize);
        number = number.saturating_sub(pool.ready().into());
        Some((tier, index?))
    })
}
