//! What the prefix cache does for a workload's demand, under the routing that its plan has.

use super::caching::{Cached, Caching};
use crate::engine::{demand::Windows, scenario::Settings, serving::settings::ReplicaBy, stats::ratio};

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
    pub peak_per_s: f64,
    /// The rate that the mean request meets, and fully used replicas at that rate.
    pub usual_per_s: f64,
    pub usual: Cached,
    cached_shares: [f64; HALVINGS + 1],
}

impl CacheUse {
    pub fn new(settings: &Settings, caching: Caching, windows: &Windows) -> Self {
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
        Self {
            cached_shares: std::array::from_fn(share),
            usual: caching.fully_used(replica_by, usual_per_s),
            caching,
            replica_by,
            best_replica_by,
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

    pub fn warm_up_s(&self) -> f64 {
        self.caching.warm_up_s(self.replica_by, self.usual_per_s)
    }
}

/// The scenario's own. Where it gives none, a fleet that it fixes is routed by load, and one that it leaves open by `best`.
pub(super) fn replica_by(settings: &Settings, best: ReplicaBy) -> ReplicaBy {
    let fleet = &settings.fleet;
    let is_fixed = (fleet.reserved_replicas.is_some() || fleet.reserved_percentile.is_some())
        && (fleet.max_burst_replicas.is_some() || fleet.burst_percentile.is_some());
    settings.router.replica_by.unwrap_or(if is_fixed { ReplicaBy::LeastLoaded } else { best })
}
