//! What a fleet costs, where its requests go, and how many of them miss the target.

use serde::Serialize;

use super::{Level, Tiers};
use crate::engine::{
    demand::day::{HOUR_S, MONTH_S},
    plan::FleetSize,
    stats::ratio,
};

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Outcome {
    #[serde(flatten)]
    pub fleet: FleetSize,
    pub cost: Cost,
    pub shares: TierShares,
    /// The expected load above the capacity that is ready, under bursts and the provisioning delay.
    pub missed_share: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Cost {
    pub per_month: f64,
    pub per_year: f64,
    pub reserved_per_month: f64,
    pub burst_per_month: f64,
    pub api_per_month: f64,
    /// Work that levers send to a batch API or a smaller model.
    pub diverted_per_month: f64,
    pub staff_per_month: f64,
    pub burst_gpu_hours_per_month: f64,
    /// The reserved GPUs over the whole term.
    pub commitment: f64,
}

impl Cost {
    pub fn with_api(self, api_per_month: f64) -> Self {
        let per_month = self.per_month - self.api_per_month + api_per_month;
        Self { per_month, per_year: 12.0 * per_month, api_per_month, ..self }
    }
}

/// Shares of all requests, by windows' means.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct TierShares {
    pub reserved: f64,
    pub burst: f64,
    pub api: f64,
    pub unserved: f64,
}

impl Tiers {
    /// The outcome of a fleet from the levels of its reserved count and of its cap.
    pub fn between(&self, fleet: FleetSize, floor: &Level, cap: &Level) -> Outcome {
        let share = |requests: f64| ratio(requests, self.requests).clamp(0.0, 1.0);
        let shares = TierShares {
            reserved: share(self.requests - floor.requests_above),
            burst: share(floor.requests_above - cap.requests_above),
            api: share(cap.api_requests),
            // What is left of a subtraction's last bits is not a request.
            unserved: Some(share(cap.requests_above - cap.api_requests))
                .filter(|left| *left > 1e-12)
                .unwrap_or(0.0),
        };
        let too_slow = if self.need.can_meet_target { 0.0 } else { shares.reserved + shares.burst };
        let missed = cap.missed_as_cap + (floor.missed_as_floor - cap.missed_as_floor) + self.gateway_missed;
        Outcome {
            fleet,
            cost: self.cost(fleet, floor, cap),
            shares,
            missed_share: (share(missed) + too_slow).min(1.0),
        }
    }

    fn cost(&self, fleet: FleetSize, floor: &Level, cap: &Level) -> Cost {
        let prices = &self.settings.fleet;
        let month_hours = MONTH_S / HOUR_S;
        let burst_replica_hours = self.per_month(floor.burst_replica_s - cap.burst_replica_s) / HOUR_S;
        let burst_gpu_hours_per_month = burst_replica_hours * f64::from(self.settings.deployment.gpus());
        let parts = [
            fleet.reserved_gpus as f64
                * month_hours
                * prices.on_demand_per_gpu_hour
                * (1.0 - prices.reserved_discount),
            burst_gpu_hours_per_month * prices.on_demand_per_gpu_hour,
            self.per_month(cap.api_cost),
            self.per_month(self.side_cost),
            if fleet.max_gpus > 0 { prices.staff_cost_per_month } else { 0.0 },
        ];
        let [reserved_per_month, burst_per_month, api_per_month, diverted_per_month, staff_per_month] = parts;
        let per_month: f64 = parts.iter().sum();
        Cost {
            per_month,
            per_year: 12.0 * per_month,
            reserved_per_month,
            burst_per_month,
            api_per_month,
            diverted_per_month,
            staff_per_month,
            burst_gpu_hours_per_month,
            commitment: reserved_per_month * f64::from(prices.term_months),
        }
    }
}
