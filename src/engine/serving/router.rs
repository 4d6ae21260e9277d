//! The router's rules: how many requests a replica may hold before the next tier is tried, and when a cached prefix
//! outweighs load.

use serde::{Deserialize, Serialize};

use super::{
    hardware::{Bound, OperatingPoint},
    settings::{RouteBy, Router},
};

const USUAL_THRESHOLD: f64 = 0.8;
const USUAL_WAIT_MS: f64 = 500.0;
/// Routing by prefix leaves the least loaded replica only to save more than this part of a prompt. Otherwise a short
/// system prompt would draw every request to the few replicas that had it first.
pub const LEAST_PREFIX_GAIN: f64 = 0.1;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Routing {
    Use { threshold: f64 },
    Wait { max_wait_ms: f64 },
}

impl Routing {
    /// As the settings give it, with the usual values for what they leave open.
    pub fn given(router: &Router) -> Self {
        match router.given_by().unwrap_or(RouteBy::Use) {
            RouteBy::Use => Self::Use { threshold: router.use_threshold.unwrap_or(USUAL_THRESHOLD) },
            RouteBy::Wait => Self::Wait { max_wait_ms: router.max_wait_ms.unwrap_or(USUAL_WAIT_MS) },
        }
    }

    /// For a replica that runs `useful_batch` requests at once and finishes `requests_per_s`.
    pub fn requests_held(self, useful_batch: f64, requests_per_s: f64) -> f64 {
        match self {
            Self::Use { threshold } => threshold * useful_batch,
            // By Little's law, so many more than a full batch wait that long.
            Self::Wait { max_wait_ms } => useful_batch + max_wait_ms * 1e-3 * requests_per_s,
        }
    }
}

/// The requests that a replica can run at once within the TPOT target.
pub fn useful_batch(point: &OperatingPoint, largest_batch: f64) -> f64 {
    // Holding requests back cannot meet a target that one request alone misses.
    if point.bound_by == Bound::TargetOutOfReach { largest_batch } else { point.batch }
}

/// The requests from which a replica is far busier than the rest: further over their `mean` than chance explains, or a
/// whole batch over the `least` that any holds.
#[inline]
pub fn far_busier(mean: f64, least: f64, largest_batch: f64) -> f64 {
    (mean + 3.0 * mean.sqrt() + 2.0).min(least + largest_batch.max(1.0))
}
