//! The plan: sizing, the flow model, the recommendation and the studies around it.

#[path = "../common/mod.rs"]
mod common;

mod alert_rules;
mod answers;
mod budget;
mod cache;
mod cli;
mod commitments;
mod confirm;
mod export;
mod flow;
mod headroom;
mod invariants;
mod provisioned;
mod recommend;
mod roi;
mod sizing;
mod spot;
mod studies;
mod unit_orders;

use std::sync::Arc;

use loadline::engine::{
    bill::Cost,
    demand::{Clock, Load, Timeline},
    design::Design,
    flow::Flow,
    scenario::Scenario,
    sim::Simulation,
    study::{
        answer::{Answer, Simulate, settle},
        evaluator::{Evaluator, Outcome},
        runner::{InTurn, finish},
        trial::{Period, Trial},
    },
    verdict::judged_share,
    workload::Workload,
};

/// One replica of [`hourly`] serves this many requests an hour: 100 tokens a second, 500 an answer.
const PER_REPLICA: f64 = 720.0;

/// A provider that charges $0.01 a request, so $7.20 for what a replica serves in an hour.
const API: &str = "providers.0.output_per_million=20";
const NO_GPUS: &str = "fleet.reserved_replicas=0 fleet.max_burst_replicas=0";
const BY_PERCENTILES: &str = "fleet.reserved_percentile=50 fleet.burst_percentile=95";

/// Hours that need these replicas of one GPU at $4, or $2.60 reserved, under steady arrivals.
fn hourly(need: &[f64], keys: &str) -> Workload {
    let load = |need: &f64| Load::request(1000.0, 500.0) * (need * PER_REPLICA);
    let timeline = Timeline { clock: Clock::Relative, start_s: 0, step_s: 3_600, len: need.len() };
    let profile = common::profile("hours", timeline, need.iter().map(load).collect());
    let fixed = "deployment.flat.output_tokens_per_s=100 demand.window=1h demand.burst.preset=steady";
    let settings = common::with(&common::settings(""), &format!("{fixed} {keys}"));
    Workload::new(&Scenario { settings, profile: Some(Arc::new(profile)) }, None)
}

/// The fleet that the workload fixes, by the flow model.
fn estimate(workload: &Workload) -> Outcome {
    Outcome::estimate(&Flow::new(workload), &Design::fixed(workload).unwrap())
}

fn settled(workload: &Workload) -> Answer {
    finish(settle(workload, Simulate::IfClose, &InTurn))
}

/// What a study is given.
fn studied(workload: &Workload) -> (Evaluator, Outcome) {
    let answer = settled(workload);
    (answer.evaluator(workload), answer.outcome)
}

/// A month's cost and the share that misses, in one run of the whole period.
fn simulated(workload: &Workload, design: &Design, seed: u64) -> (f64, f64) {
    let (settings, trial) = (workload.settings(), Trial::new(workload.settings(), *design, Period::All));
    let used = Simulation::new(Trial { seed, ..trial }.system(workload)).finish().evaluation;
    (Cost::of(workload, design.fleet, &used).per_month, judged_share(settings, &used))
}
