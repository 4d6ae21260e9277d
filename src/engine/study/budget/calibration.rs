//! How far the flow model can be trusted in later months, which are not simulated.
//!
//! Month 1 has been through both evaluators. If the simulator missed twice as many requests there as the flow model,
//! a later month passes only where the flow model misses half of what the target allows.

use serde::{Deserialize, Serialize};

use crate::engine::{
    design::FleetSize,
    scenario::settings::whole_replicas,
    stats::ratio,
    study::evaluator::{Evaluator, Outcome, allowed_share},
    verdict::Verdict,
};

/// The top of a simulated range is taken to be at least this many times the flow model's highest share.
const LEAST_MISSED_TIMES: f64 = 1.25;
/// Shares under this part of what the target allows say little, so it is added to both before they are divided.
const FLOOR: f64 = 0.1;
/// On a sample of days a month aims this far from the misses that no fleet avoids toward the most that it may have.
/// The rest is room for the days that the sample leaves out.
const AIM: f64 = 0.7;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    /// The flow model's highest missed share over seeds with which a month passes.
    pub limit: f64,
    /// The share that a month aims for on a sample of days.
    pub aim: f64,
    /// The plan's cost of burst GPUs and APIs over the flow model's.
    pub cost_times: f64,
    plan_meets_target: bool,
}

impl Calibration {
    pub fn new(evaluator: &Evaluator, plan: &Outcome) -> Self {
        let (settings, sample) = (evaluator.settings(), evaluator.flow.sampled());
        let (allowed, (by_flow, highest)) = (allowed_share(settings), evaluator.by_flow(&plan.design));
        let floor = FLOOR * allowed;
        let times = ((plan.range.1 + floor) / (highest + floor)).max(LEAST_MISSED_TIMES);
        // Where the plan does not pass, later months are to be no worse than it.
        let limit = ((allowed + floor) / times - floor).max(1.02 * highest);
        let ample = FleetSize::new(settings, whole_replicas(5.0 * evaluator.workload().need.ranked.max()), 0);
        let on_sample = |fleet: FleetSize| {
            Outcome::estimate(&sample, &plan.design.with_fleet(settings, fleet)).judged_share
        };
        let own = on_sample(plan.design.fleet);
        let most = (limit * (own + floor) / (highest + floor)).max(own);
        let unavoidable = on_sample(ample).min(own);
        let by_use = |outcome: &Outcome| outcome.cost.burst_per_month + outcome.cost.api_per_month;
        Self {
            limit,
            aim: unavoidable + AIM * (most - unavoidable) + 1e-9,
            cost_times: (1.0 + ratio(by_use(plan) - by_use(&by_flow), by_use(&by_flow))).clamp(0.8, 1.25),
            plan_meets_target: plan.meets_target(),
        }
    }

    /// For a month with this outcome by the flow model, and this highest share over seeds.
    pub fn verdict(&self, by_flow: &Outcome, highest: f64) -> Verdict {
        match by_flow.verdict {
            _ if self.plan_meets_target && highest <= self.limit => Verdict::Meets,
            Verdict::Meets if self.plan_meets_target => Verdict::Close,
            verdict => verdict,
        }
    }
}
