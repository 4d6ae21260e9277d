//! Searches by the flow model alone, for a first figure and for the studies that plan many times.

use serde::{Deserialize, Serialize};

use super::{
    descent::{Walk, explore},
    forecast::Forecast,
    preview::Preview,
    space::Space,
};
use crate::engine::{
    design::Design,
    flow::Flow,
    stats::ratio,
    study::{
        evaluator::{Outcome, allowed_share},
        runner::Runner,
    },
    workload::Workload,
};

/// The top of a simulated range is usually about this many times the flow model's share on one seed.
const USUAL_MISSED_TIMES: f64 = 1.4;
/// How many designs may be traced over the whole period.
const MOST_TRACES: usize = 6;

/// A design that suited a workload like the one at hand.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Hint {
    design: Design,
    mean_need: f64,
}

impl Hint {
    pub fn new(workload: &Workload, design: Design) -> Self {
        Self { design, mean_need: workload.need.ranked.mean() }
    }
}

/// The cheapest design whose missed share is within `limit`, or else the closest. `None` is the share at which a
/// simulation usually passes.
pub async fn cheapest_by_flow(flow: &Flow, space: Space, limit: Option<f64>, runner: &impl Runner) -> Design {
    let limit = limit.unwrap_or(allowed_share(flow.settings()) / USUAL_MISSED_TIMES);
    let mut walks = space.starts().into_iter().map(Walk::from_guess).collect();
    let mut forecast = Forecast::new(space, Preview::new([flow.sampled()]), limit, 1.0);
    explore(&mut forecast, &mut walks, 2, runner).await;
    for _ in 0..if flow.sampled().ticks() < flow.ticks() { MOST_TRACES } else { 0 } {
        let Some((point, _)) = forecast.cheapest().filter(|(point, _)| !forecast.knows_whole(*point)) else {
            break;
        };
        forecast.learn_whole(point, Preview::new([flow.clone()]).figures(&forecast.space.design(point)));
        explore(&mut forecast, &mut walks, 0, runner).await;
    }
    chosen(&forecast)
}

/// The cheapest design near a hint, or near the first kind of plan, on just the days that `flow` covers.
pub async fn cheapest_near(
    flow: &Flow,
    hint: Option<&Hint>,
    limit: Option<f64>,
    runner: &impl Runner,
) -> Design {
    let (workload, space) = (flow.workload(), Space::new(flow.workload()));
    let limit = limit.unwrap_or(allowed_share(flow.settings()) / USUAL_MISSED_TIMES);
    let (space, mut walks) = match hint.filter(|hint| hint.mean_need > 0.0) {
        Some(hint) => {
            let space = space.near(&hint.design);
            let point = space.point(&hint.design, ratio(workload.need.ranked.mean(), hint.mean_need));
            (space, vec![Walk::from_near(point)])
        }
        None => {
            let space = space.coarse();
            let walks = space.starts().into_iter().map(Walk::from_guess).collect();
            (space, walks)
        }
    };
    let mut forecast = Forecast::new(space, Preview::new([flow.clone()]), limit, 1.0);
    explore(&mut forecast, &mut walks, 1, runner).await;
    chosen(&forecast)
}

fn chosen(forecast: &Forecast) -> Design {
    let best = forecast.cheapest().or_else(|| forecast.closest());
    forecast.space.design(best.map_or_else(|| forecast.space.starts()[0], |(point, _)| point))
}

/// Plans again after a change to the scenario, as the plan at hand was made.
pub struct Replanner {
    sample: Flow,
    hint: Hint,
    limit: f64,
}

impl Replanner {
    pub fn new(flow: &Flow, plan: &Outcome) -> Self {
        let (sample, usual) = (flow.sampled(), allowed_share(flow.settings()) / USUAL_MISSED_TIMES);
        // The plan has shown how many of the flow model's misses pass in simulation.
        let shown =
            if plan.meets_target() { Outcome::estimate(&sample, &plan.design).judged_share } else { 0.0 };
        Self { hint: Hint::new(flow.workload(), plan.design), limit: usual.max(1.02 * shown), sample }
    }

    /// `flow` on the days that the plan's own sample has.
    pub fn sample_of(&self, flow: &Flow) -> Flow {
        flow.covering(&self.sample)
    }

    /// The scenario's design if it fixes one, and otherwise the cheapest near the plan's.
    pub async fn design(&self, flow: &Flow, runner: &impl Runner) -> Design {
        runner.pause().await;
        match Design::fixed(flow.workload()) {
            Some(design) => design,
            None => cheapest_near(&self.sample_of(flow), Some(&self.hint), Some(self.limit), runner).await,
        }
    }
}
