//! A coarse scan for cheaper designs that no single move leads to.
//!
//! Four reserved replicas may pass, and so may three with one that is started early and held long. But three with one
//! under the usual rules do not, so a walk never gets there. The scan changes the counts and the rules together.

use super::{
    forecast::Forecast,
    space::{BURST, HOLD, Point, RESERVED, TARGET_USE},
};
use crate::engine::{design::Design, study::runner::Runner};

/// The parts of a plan's reserved count that are tried.
const COMMITMENTS: [f64; 4] = [0.4, 0.7, 0.9, 1.0];
/// Its replicas in all are tried as they are, and so many times over.
const WIDER: f64 = 1.2;
/// Rungs of the ladder of holds: 5, 15, 30 and 60 minutes.
const HOLDS: [i64; 4] = [2, 4, 6, 8];

/// Has the forecast evaluate, for each commitment, cap and hold, the highest target use that keeps to its limit.
pub async fn scan(forecast: &mut Forecast, plan: &Design, mut cost: f64, runner: &impl Runner) {
    let (from, node) = (forecast.space.point(plan, 1.0), forecast.space.node_replicas());
    let all = from[RESERVED] * node + from[BURST];
    for reserved in COMMITMENTS.map(|part| (part * from[RESERVED] as f64) as i64) {
        for most in [all, (WIDER * all as f64).ceil() as i64] {
            for hold in HOLDS {
                let mut point = from;
                (point[RESERVED], point[BURST], point[HOLD]) = (reserved, most - reserved * node, hold);
                bisect_target_use(forecast, point, &mut cost, runner).await;
            }
        }
    }
}

/// A lower target use costs more and misses less. So it gives up at a design that misses and is no cheaper than `cost`,
/// the least so far.
async fn bisect_target_use(forecast: &mut Forecast, mut point: Point, cost: &mut f64, runner: &impl Runner) {
    point[TARGET_USE] = i64::MAX;
    let (mut low, mut high) = (0, forecast.space.allowed(point)[TARGET_USE]);
    while low <= high {
        runner.pause().await;
        point[TARGET_USE] = (low + high + 1) / 2;
        match forecast.at(forecast.space.allowed(point)) {
            found if found.missed <= forecast.limit => {
                (low, *cost) = (point[TARGET_USE] + 1, cost.min(found.cost))
            }
            found if found.cost >= *cost => return,
            _ => high = point[TARGET_USE] - 1,
        }
    }
}
