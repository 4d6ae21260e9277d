//! The part of the traffic, the fleet and the limits that fits a request budget.

use crate::engine::sim::Stretch;

const MOST_REPLICAS: f64 = 50_000.0;
/// A smaller pool would queue much more than the real one, so the budget gives way, up to `MOST_OVERRUN` times.
const FEWEST_REPLICAS: f64 = 8.0;
const MOST_OVERRUN: f64 = 4.0;
/// With more requests a second than this for each replica, the GPUs are too small a part to keep exact.
const SWAMPING_RATE: f64 = 2_000.0;

/// It is a whole number of the fleet's replicas, so that each keeps its load.
pub(super) fn within(budget: f64, requests: f64, stretch: Stretch, replicas: u32) -> f64 {
    let (affordable, replicas) =
        (if requests > budget { budget / requests } else { 1.0 }, f64::from(replicas));
    let is_swamped = requests > SWAMPING_RATE * replicas * (stretch.to_s - stretch.warm_up_from_s);
    let at_most = (MOST_OVERRUN * affordable * replicas).floor();
    if replicas == 0.0 || (is_swamped && at_most < 1.0) {
        return affordable;
    }
    let kept = (affordable * replicas).floor().max(FEWEST_REPLICAS.min(at_most)).max(1.0);
    kept.min(replicas).min(MOST_REPLICAS) / replicas
}
