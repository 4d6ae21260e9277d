//! What a simulation found. Counts are of the requests simulated; the series and the evaluation are at full size.

use serde::{Deserialize, Serialize};

use super::Cause;
use crate::engine::{
    demand::{Burstiness, Clock, Load},
    evaluation::Evaluation,
    serving::settings::Target,
    stats::ratio,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub clock: Clock,
    /// The measured period, on the demand's clock.
    pub from_s: f64,
    pub to_s: f64,
    pub is_whole_period: bool,
    /// The part of the traffic, the fleet and the limits that was simulated.
    pub fraction: f64,
    /// The burst assumption behind synthetic arrivals; `None` when a log was replayed.
    pub burstiness: Option<Burstiness>,
    pub target: Target,
    pub requests: Counts,
    /// Failed or too slow, among the requests that their tenant's quota did not hold.
    pub missed_share: f64,
    /// The share of those requests whose first token came in time.
    pub started_in_time_share: f64,
    pub meets_target: bool,
    /// Whether more came than the system could serve at all, rather than serve in time.
    pub overloaded: bool,
    /// These four are over completed requests.
    pub ttft_ms: Latency,
    pub tpot_ms: Latency,
    pub latency_ms: Latency,
    pub wait_ms: Latency,
    pub tasks: Option<Tasks>,
    /// In the order of `Tier::ALL`.
    pub tiers: [TierReport; 3],
    pub classes: Vec<Group>,
    /// Empty unless tenants are followed by name.
    pub tenants: Vec<Group>,
    pub providers: Vec<ProviderReport>,
    /// Misses by cause, most first.
    pub causes: Vec<(Cause, u64)>,
    pub evaluation: Evaluation,
    /// From each burst replica's order to its stop.
    pub burst_replica_hours: f64,
    pub burst_starts: u64,
    /// Spot replicas that were taken back, among those that were simulated.
    pub interruptions: u64,
    /// Completed requests' prompt tokens, and the share of them that were not read again.
    pub input_tokens: u64,
    pub cached_share: f64,
    pub preemptions: u64,
    /// The highest mean of any bucket; 0 where memory is no limit.
    pub peak_kv_share: f64,
    pub series: Series,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    pub offered: u64,
    pub completed: u64,
    pub failed: u64,
    /// Failed or too slow, and not for its tenant's quota.
    pub missed: u64,
    /// Held or refused by its tenant's quota, and so left out of the target.
    pub over_quota: u64,
    /// Given a shorter answer.
    pub degraded: u64,
}

impl Counts {
    /// Those that count toward the target.
    pub fn judged(&self) -> f64 {
        (self.offered - self.over_quota) as f64
    }

    pub fn missed_share(&self) -> f64 {
        ratio(self.missed as f64, self.judged())
    }
}

/// The mean and the maximum are exact. A percentile is a real value within 0.4% of the true one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Latency {
    pub mean: f64,
    pub p50: f64,
    pub p90: f64,
    pub p95: f64,
    pub p99: f64,
    pub max: f64,
}

/// Chains of calls. A task fails with any of its calls.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Tasks {
    pub completed: u64,
    pub failed: u64,
    /// From the first call's arrival to the last call's end.
    pub time_ms: Latency,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct TierReport {
    pub completed: u64,
    /// Completed, and slower than the target.
    pub late: u64,
}

/// The results of one class or one tenant.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    pub requests: Counts,
    pub ttft_ms: Latency,
    pub meets_target: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ProviderReport {
    pub name: String,
    /// What it served, and the part of that which its provisioned throughput served.
    pub load: Load,
    pub provisioned_load: Load,
    /// Every 429, retries included.
    pub refused_calls: u64,
    /// Requests whose first call was refused, and those that were still refused after their last retry.
    pub refused_at_first: u64,
    pub refused_after_retries: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Series {
    pub from_s: f64,
    /// The last bucket may be shorter.
    pub step_s: f64,
    pub buckets: Vec<Bucket>,
}

/// Requests count in the bucket in which they arrived.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Bucket {
    pub length_s: f64,
    pub offered: f64,
    /// In the order of `Tier::ALL`.
    pub completed: [f64; 3],
    pub missed: f64,
    pub failed: f64,
    pub refused_calls: f64,
    pub mean_wait_s: f64,
    pub max_wait_s: f64,
    /// The most requests that waited at once for the gateway, a replica or a provider.
    pub queue_depth: f64,
    /// Means over the bucket. Burst replicas that are starting or draining are billed and not ready.
    pub reserved_replicas: f64,
    pub burst_replicas: f64,
    pub billed_burst_replicas: f64,
    /// Requests running on a busy replica.
    pub batch: f64,
    /// KV memory in use on a busy replica, in tokens and as a part of its limit.
    pub kv_tokens: f64,
    pub kv_share: f64,
}

impl Series {
    pub fn time_s(&self, bucket: usize) -> f64 {
        self.from_s + bucket as f64 * self.step_s
    }

    /// The bucket with the most misses, or failing that the longest mean wait.
    pub fn worst_bucket(&self) -> Option<usize> {
        let badness = |(_, a): &(usize, &Bucket), (_, b): &(usize, &Bucket)| {
            a.missed.total_cmp(&b.missed).then(a.mean_wait_s.total_cmp(&b.mean_wait_s))
        };
        self.buckets.iter().enumerate().max_by(badness).map(|(index, _)| index)
    }
}

impl Report {
    pub fn used_gpus(&self) -> bool {
        self.series.buckets.iter().any(|bucket| bucket.reserved_replicas + bucket.billed_burst_replicas > 0.0)
    }

    /// What caused the most misses, if there were any.
    pub fn bottleneck(&self) -> Option<Cause> {
        self.causes.first().map(|(cause, _)| *cause)
    }
}
