//! Plans on the first two thirds of the history, and tries that plan on the last third.

use serde::{Deserialize, Serialize};

use super::{
    confirm::judge,
    evaluator::{Evaluator, Outcome},
    runner::Runner,
    search::{Hint, cheapest_near},
};
use crate::engine::{design::Design, flow::Flow};

const FEWEST_WINDOWS: usize = 6;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Backtest {
    /// Where the last third begins.
    pub split_s: f64,
    /// Whether the fleet is the cheapest that the flow model expects to pass, or by the plan's percentiles.
    pub by_cheapest: bool,
    /// What the first two thirds promised.
    pub expected: Outcome,
    /// What the same fleet did on the last third.
    pub actual: Outcome,
    /// The same way of planning, had the last third been known.
    pub hindsight: Outcome,
}

/// `None` if the history is too short to split.
pub async fn backtest(evaluator: &Evaluator, plan: &Outcome, runner: &impl Runner) -> Option<Backtest> {
    let (workload, (first_s, last_s)) = (evaluator.workload(), evaluator.flow.covered_s());
    let counted: Vec<usize> =
        (0..workload.windows.counted.len()).filter(|step| workload.windows.counted[*step]).collect();
    let split = *counted.get(counted.len() * 2 / 3).filter(|_| counted.len() >= FEWEST_WINDOWS)?;
    let split_s = workload.windows.timeline.time_s(split);
    // A count was chosen with all of the history in view, so it is chosen again.
    let flow = evaluator.flow.with_terms(|settings| {
        if settings.fleet.reserved_replicas.or(settings.fleet.max_burst_replicas).is_some() {
            *settings = settings.with_open_pools();
        }
    });
    let (past, future) = (flow.within(first_s, split_s), flow.within(split_s, last_s));
    let hint = Hint::new(workload, plan.design);
    let planned_on = async |part: &Flow| {
        let design = match Design::fixed(part.workload()) {
            Some(design) => design,
            None => cheapest_near(&part.sampled(), Some(&hint), None, runner).await,
        };
        Outcome::estimate(part, &design)
    };
    let (expected, hindsight) = (planned_on(&past).await, planned_on(&future).await);
    let by_cheapest = Design::fixed(past.workload()).is_none();
    let actual = judge(&Evaluator::new(future), &expected.design, runner).await;
    Some(Backtest { split_s, by_cheapest, expected, actual, hindsight })
}
