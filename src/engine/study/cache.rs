//! What the prefix cache gives: its hit rate at other sizes, and what routing by prefix saves.

use serde::Serialize;

use super::{
    answer::{Simulate, first_month},
    evaluator::{Evaluator, Outcome},
    runner::Runner,
};
use crate::engine::{
    design::FleetSize,
    flow::Flow,
    scenario::settings::whole_replicas,
    serving::{hardware::Deployment, settings::ReplicaBy},
    stats::significant,
    workload::Workload,
};

/// Sizes of cache run from the mean prompt's to about a thousand times that, each so many times the last.
const SIZE_STEP: f64 = std::f64::consts::SQRT_2;
const SIZES: usize = 21;

/// Routing at random or in turn spreads a session over the replicas just as routing by load does.
pub const COMPARED: [ReplicaBy; 2] = [ReplicaBy::Prefix, ReplicaBy::LeastLoaded];

/// In the busiest window, by the closed form.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct CacheStudy {
    /// The share of prompt tokens that were sent before: the most that any cache finds.
    pub reusable_share: f64,
    /// `None` where memory has no limit.
    pub kv_tokens: Option<u64>,
    /// The plan's replicas at that time, on which `by_size` is worked out.
    pub replicas: u32,
    /// In the order of [`COMPARED`], as are the shares of each size.
    pub routings: [AtPeak; 2],
    pub by_size: Vec<Size>,
}

/// As few replicas as serve the peak when they are fully used.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct AtPeak {
    pub replica_by: ReplicaBy,
    pub cached_share: f64,
    pub gpus: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Size {
    pub kv_tokens: u64,
    pub cached_shares: [f64; 2],
}

/// `None` where the cache does not act, or the fleet has no GPUs.
pub fn cache(workload: &Workload, fleet: FleetSize) -> Option<CacheStudy> {
    let (settings, cache) =
        (workload.settings(), workload.need.cache.as_ref().filter(|_| fleet.max_gpus > 0)?);
    let at_peak = |replica_by: ReplicaBy| {
        let used = cache.caching.fully_used(replica_by, cache.peak_per_s);
        let replicas = whole_replicas(cache.peak_per_s / used.most_per_s);
        let gpus = u64::from(replicas) * u64::from(settings.deployment.gpus());
        AtPeak { replica_by, cached_share: used.hits.cached_share, gpus }
    };
    let needed = whole_replicas(workload.need.ranked.max() / 0.8);
    let replicas = needed.clamp(fleet.reserved_replicas, fleet.max_replicas()).max(1);
    let size = |kv_tokens: u64| {
        let deployment = Deployment { kv_tokens: Some(kv_tokens), ..settings.deployment.clone() };
        let caching = cache.caching.on(&deployment, settings.target.tpot_ms);
        let share = |replica_by| caching.at(replica_by, replicas.into(), cache.peak_per_s).hits.cached_share;
        Size { kv_tokens, cached_shares: COMPARED.map(share) }
    };
    let kv_tokens = Some(settings.deployment.model().kv_tokens).filter(|tokens| *tokens < u64::MAX);
    let smallest = workload.need.mix.context_tokens().max(kv_tokens.unwrap_or(0) as f64 / 30.0).max(1.0);
    let sizes = std::iter::successors(Some(smallest), |tokens| Some(tokens * SIZE_STEP)).take(SIZES);
    let mut sizes: Vec<u64> = sizes.map(|tokens| significant(tokens, 2) as u64).chain(kv_tokens).collect();
    sizes.sort_unstable();
    sizes.dedup();
    Some(CacheStudy {
        reusable_share: cache.reusable_share,
        kv_tokens,
        replicas,
        routings: COMPARED.map(at_peak),
        by_size: sizes.into_iter().map(size).collect(),
    })
}

/// The cheapest plan that routes by load if `plan` routes by prefix, and by prefix if it does not. `None` where the
/// cache does not act, or one replica leaves no choice.
pub async fn under_other_routing(
    evaluator: &Evaluator,
    plan: &Outcome,
    runner: &impl Runner,
) -> Option<Outcome> {
    evaluator.workload().need.cache.as_ref().filter(|_| plan.design.fleet.max_replicas() > 1)?;
    let mut settings = evaluator.settings().with_open_pools();
    settings.router.replica_by = COMPARED.into_iter().find(|other| *other != plan.design.replica_by);
    let other = Evaluator::new(Flow::new(&evaluator.workload().with_settings(settings)));
    Some(first_month(&other, Simulate::IfClose, runner).await.outcome)
}
