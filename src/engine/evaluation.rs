//! What an evaluator finds: the resources that a design uses, and the requests that it serves on target.

use serde::{Deserialize, Serialize};

use super::{demand::Load, stats::ratio};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tier {
    Reserved,
    Burst,
    Api,
}

impl Tier {
    pub const ALL: [Self; 3] = [Self::Reserved, Self::Burst, Self::Api];

    pub fn label(self) -> &'static str {
        ["Reserved", "Burst", "API"][self as usize]
    }
}

/// Totals over some time, at full size.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    pub span_s: f64,
    /// The part of that time for which the usage is not missing.
    pub known_s: f64,
    /// From each burst replica's order to its stop.
    pub burst_replica_s: f64,
    /// What each provider served by the token, and what its units served. The second may be empty if none has any.
    pub provider_loads: Vec<Load>,
    pub unit_loads: Vec<Load>,
    /// Money spent on work that levers send to a batch API or a smaller model.
    pub diverted_cost: f64,
    /// Requests, in the order of [`Tier::ALL`].
    pub served: [f64; 3],
    /// Requests that failed, but for those that a quota refused.
    pub unserved: f64,
    pub refused_by_quota: f64,
    /// Interactive requests, and then batch work.
    pub classes: [Attainment; 2],
}

/// Requests that a quota held or refused are not judged.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Attainment {
    pub judged: f64,
    pub missed: f64,
}

impl Attainment {
    pub fn missed_share(self) -> f64 {
        ratio(self.missed, self.judged).clamp(0.0, 1.0)
    }
}

impl std::iter::Sum for Attainment {
    fn sum<I: Iterator<Item = Self>>(groups: I) -> Self {
        groups.fold(Self::default(), |sum, own| Self {
            judged: sum.judged + own.judged,
            missed: sum.missed + own.missed,
        })
    }
}

/// Shares of the requests that quotas let through.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct TierShares {
    pub reserved: f64,
    pub burst: f64,
    pub api: f64,
    pub unserved: f64,
    /// The part of `api` that provisioned throughput serves.
    pub provisioned: f64,
}

impl Evaluation {
    pub fn overall(&self) -> Attainment {
        self.classes.into_iter().sum()
    }

    pub fn shares(&self) -> TierShares {
        let parts = [self.served[0], self.served[1], self.served[2], self.unserved].map(|part| part.max(0.0));
        let all: f64 = parts.iter().sum();
        // What is left of a subtraction's last bits is not a request.
        let [reserved, burst, api, unserved] =
            parts.map(|part| if part > 1e-9 * all { part / all } else { 0.0 });
        let [paid, on_units] = [&self.provider_loads, &self.unit_loads]
            .map(|loads| loads.iter().fold(0.0, |sum, load| sum + load.requests.max(0.0)));
        TierShares { reserved, burst, api, unserved, provisioned: api * ratio(on_units, paid + on_units) }
    }

    pub fn refused_by_quota_share(&self) -> f64 {
        let through = self.served.iter().sum::<f64>() + self.unserved;
        ratio(self.refused_by_quota, self.refused_by_quota + through).clamp(0.0, 1.0)
    }

    /// Adds `weight` times another's totals.
    pub fn add(&mut self, other: &Self, weight: f64) {
        for (sums, loads) in
            [(&mut self.provider_loads, &other.provider_loads), (&mut self.unit_loads, &other.unit_loads)]
        {
            sums.resize(sums.len().max(loads.len()), Load::default());
            sums.iter_mut().zip(loads).for_each(|(sum, load)| *sum += *load * weight);
        }
        self.served.iter_mut().zip(other.served).for_each(|(sum, served)| *sum += served * weight);
        for (sum, class) in self.classes.iter_mut().zip(other.classes) {
            sum.judged += class.judged * weight;
            sum.missed += class.missed * weight;
        }
        self.span_s += other.span_s * weight;
        self.known_s += other.known_s * weight;
        self.burst_replica_s += other.burst_replica_s * weight;
        self.diverted_cost += other.diverted_cost * weight;
        self.unserved += other.unserved * weight;
        self.refused_by_quota += other.refused_by_quota * weight;
    }
}

/// What a run has built up by an instant, so that another can go on from there. Times are on the demand's clock.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Checkpoint {
    pub ready_burst_replicas: u32,
    /// Burst replicas on their way: when they will be ready, and how many.
    pub orders: Vec<(f64, u32)>,
    /// See `Scaler::highs` and `Trend::long_need`.
    pub highs: Vec<(f64, u32)>,
    pub long_need: f64,
    /// For each provider, the share of each of its allowances that is used.
    pub allowances_used: Vec<Vec<f64>>,
}
