//! Demand from usage and from estimates, with overlays and levers.

#[path = "../common/mod.rs"]
mod common;
mod estimates;
mod extremes;
mod imported;
mod levers;
mod overlays;

use loadline::engine::{
    demand::{Class, Demand, Load},
    scenario::Scenario,
    workload::{self, Workload},
};

/// 3,600 requests an hour, day and night, for a week: one a second.
const FLAT: &str =
    "demand.quick = { requests = 1, per = 'second', input_tokens = 1000, output_tokens = 200 }\n";

fn scenario(text: &str) -> Scenario {
    Scenario { settings: common::settings(text), profile: None }
}

/// Lets a test read from left to right.
trait Built {
    fn demand(&self, step_s: u32) -> Demand;
    fn workload(&self) -> Workload;
}

impl Built for Scenario {
    fn demand(&self, step_s: u32) -> Demand {
        workload::demand_in_steps(self, step_s)
    }

    fn workload(&self) -> Workload {
        Workload::new(self, None)
    }
}

fn requests(demand: &Demand) -> Vec<f64> {
    demand.loads().iter().map(|load| load.requests).collect()
}

fn batch_loads(demand: &Demand) -> &[Load] {
    &demand.streams.iter().find(|stream| stream.class == Class::Batch).unwrap().loads
}

fn peak(demand: &Demand) -> f64 {
    requests(demand).into_iter().fold(0.0, f64::max)
}

#[track_caller]
fn assert_same_load(found: Load, expected: Load) {
    common::assert_close(found.requests, expected.requests, 1e-9);
    common::assert_close(found.input_tokens, expected.input_tokens, 1e-9);
    common::assert_close(found.cached_input_tokens, expected.cached_input_tokens, 1e-9);
    common::assert_close(found.output_tokens, expected.output_tokens, 1e-9);
}

#[track_caller]
fn assert_assumes(demand: &Demand, words: &str) {
    let assumed = loadline::explain::assumed::of_demand(demand);
    assert!(assumed.iter().any(|text| text.contains(words)), "{words}: {assumed:?}");
}
