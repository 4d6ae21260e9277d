//! What the prefix cache does for a workload's demand, under the routing that its plan has.

use super::caching::{Cached, Caching};
use crate::engine::{
    demand::{
        Windows,
        sharing::{Gap, Sharing},
    },
    scenario::Settings,
    serving::{hit_rate::Hits, settings::ReplicaBy},
    stats::ratio,
};

/// The hit rate is worked out at the peak's rate and at so many halvings of it.
const HALVINGS: usize = 5;
/// Routing by prefix takes another router, so it is chosen only if a replica then serves this much more.
const LEAST_GAIN: f64 = 1.02;

#[derive(Debug, Clone, PartialEq)]
pub struct CacheUse {
    pub caching: Caching,
    pub replica_by: ReplicaBy,
    /// The routing that needs the fewest replicas at the peak.
    pub best_replica_by: ReplicaBy,
    /// The share of prompt tokens that were sent before.
    pub reusable_share: f64,
    pub peak_per_s: f64,
    /// The rate that the mean request meets, and fully used replicas at that rate.
    pub usual_per_s: f64,
    pub usual: Cached,
    /// The work of a request that finds only the common prefixes, over the usual work.
    pub cold_work: f64,
    /// The mean time for which a session's tokens lie in the cache before they are found again.
    pub gap_s: f64,
    cached_shares: [f64; HALVINGS + 1],
}

impl CacheUse {
    pub fn new(settings: &Settings, caching: Caching, sharing: &Sharing, windows: &Windows) -> Self {
        let rates = || windows.counted_loads().map(|load| load.requests / f64::from(windows.timeline.step_s));
        let (peak_per_s, usual_per_s) =
            (rates().fold(0.0, f64::max), ratio(rates().map(|rate| rate * rate).sum(), rates().sum()));
        let at_peak = |replica_by| caching.fully_used(replica_by, peak_per_s).most_per_s;
        // Even one replica's worth of demand may be served by two, for its bursts.
        let on_two = |replica_by| caching.at(replica_by, 2.0, peak_per_s).most_per_s;
        let gains = |most: &dyn Fn(ReplicaBy) -> f64| {
            most(ReplicaBy::Prefix) > LEAST_GAIN * most(ReplicaBy::LeastLoaded)
        };
        let best_replica_by =
            if gains(&at_peak) || gains(&on_two) { ReplicaBy::Prefix } else { ReplicaBy::LeastLoaded };
        let replica_by = replica_by(settings, best_replica_by);
        let share = |halvings: usize| {
            caching.fully_used(replica_by, peak_per_s / f64::from(1 << halvings)).hits.cached_share
        };
        let usual = caching.fully_used(replica_by, usual_per_s);
        Self {
            cold_work: usual.most_per_s / caching.most_per_s_if_cold(&usual),
            gap_s: mean_gap_s(sharing, usual.hits.kept_s),
            cached_shares: std::array::from_fn(share),
            usual,
            caching,
            replica_by,
            best_replica_by,
            reusable_share: sharing.reusable_share(),
            peak_per_s,
            usual_per_s,
        }
    }

    /// On as few replicas as serve so many requests a second.
    pub fn cached_share(&self, requests_per_s: f64) -> f64 {
        let halvings = libm::log2(ratio(self.peak_per_s, requests_per_s)).clamp(0.0, HALVINGS as f64);
        let above = (halvings as usize).min(HALVINGS - 1);
        let [high, low] = [above, above + 1].map(|index| self.cached_shares[index]);
        high + (halvings - above as f64) * (low - high)
    }

    /// The work of a mean request that repeats so much of its prompt, over the usual work, less 1.
    pub fn more_work(&self, reusable_share: f64) -> f64 {
        let Hits { cached_share, common_share, .. } = self.usual.hits;
        let lost_share = cached_share * (1.0 - ratio(reusable_share, self.reusable_share));
        (self.cold_work - 1.0) * ratio(lost_share, cached_share - common_share)
    }

    pub fn warm_up_s(&self) -> f64 {
        self.caching.warm_up_s(self.replica_by, self.usual_per_s)
    }
}

fn mean_gap_s(sharing: &Sharing, kept_s: f64) -> f64 {
    let found = |gap: &Gap| gap.share * -libm::expm1(-kept_s / gap.gap_s);
    let sum_s = sharing.gaps.iter().map(|gap| found(gap) * gap.gap_s.min(0.5 * kept_s)).sum();
    ratio(sum_s, sharing.gaps.iter().map(found).sum()).max(0.1)
}

/// The scenario's own. Where it gives none, a fleet that it fixes is routed by load, and one that it leaves open by `best`.
pub(super) fn replica_by(settings: &Settings, best: ReplicaBy) -> ReplicaBy {
    settings.router.replica_by.unwrap_or(if settings.fleet.fixes_both_pools() {
        ReplicaBy::LeastLoaded
    } else {
        best
    })
}
