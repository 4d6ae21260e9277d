//! Scenarios and logs for tests.

use std::sync::Arc;

use loadline::engine::{
    bill::Bill,
    demand::{
        Demand,
        usage::{self, Figures, Labels, Rows, Usage},
    },
    design::Design,
    scenario::{Scenario, Settings},
    sim::{Report, Request, Row, Simulation, System},
    study::trial::{Period, Trial},
    workload::Workload,
};
use loadline::formats::usage::{Input, Options, read};

use crate::common::{settings, with};

pub const HOUR_S: f64 = 3_600.0;

/// Poisson arrivals at one replica that serves one at a time. Every step takes 10 ms, so a request
/// of 100 output tokens takes a second.
pub fn steady(requests_per_s: f64, assignments: &str) -> Settings {
    let base = settings(&format!(
        r#"
        demand.quick = {{ requests = {requests_per_s}, per = "second", input_tokens = 100, output_tokens = 100 }}
        demand.burst.preset = "steady"
        deployment = {{ gpus_per_replica = 1, max_batch = 1, step_ms = {{ fixed = 10 }} }}
        fleet = {{ reserved_replicas = 1, max_burst_replicas = 0 }}
        "#
    ));
    with(&base, assignments)
}

pub fn workload(settings: &Settings) -> Workload {
    Workload::new(&Scenario { settings: settings.clone(), profile: None }, None)
}

/// The fleet that a workload fixes.
pub fn trial(workload: &Workload, period: Period) -> Trial {
    Trial::new(workload.settings(), Design::fixed(workload).unwrap(), period)
}

pub fn system(workload: &Workload, period: Period) -> System {
    trial(workload, period).system(workload)
}

pub fn hours(from: f64, to: f64) -> Period {
    Period::Stretch { from_s: from * HOUR_S, to_s: to * HOUR_S }
}

/// The first hours of a scenario's demand.
pub fn first_hours(settings: &Settings, count: f64) -> System {
    system(&workload(settings), hours(0.0, count))
}

pub fn demand_of(system: &mut System) -> &mut Demand {
    Arc::make_mut(&mut system.demand)
}

pub fn finished(system: System) -> Report {
    Simulation::new(system).finish()
}

pub fn run(settings: &Settings, hours: f64) -> Report {
    finished(first_hours(settings, hours))
}

pub fn bill(settings: &Settings, report: &Report) -> Bill {
    Bill::of(settings, Design::fixed(&workload(settings)).unwrap().fleet, &report.evaluation)
}

pub fn run_with_rows(system: System) -> (Report, Vec<Row>) {
    let mut simulation = Simulation::new(system);
    simulation.keep_rows();
    simulation.advance(u64::MAX);
    let rows = simulation.take_rows().collect();
    (simulation.finish(), rows)
}

/// Requests in time order, as an imported log with relative times.
pub fn usage_of(requests: &[Request]) -> Usage {
    let row = |request: &Request| usage::Request {
        time_s: request.arrival_s,
        input_tokens: request.input_tokens,
        cached_input_tokens: request.cached_input_tokens,
        output_tokens: request.output_tokens,
        label: 0,
    };
    Usage {
        ledger: Default::default(),
        prefixes: None,
        list_prices: Vec::new(),
        source: "log".to_owned(),
        relative: true,
        has: Figures { requests: true, input: true, cached: true, output: true },
        labels: Labels { names: [(); 4].map(|()| vec![Labels::NONE.to_owned()]), sets: vec![[0; 4]] },
        rows: Rows::Requests(Arc::new(requests.iter().map(row).collect())),
        covered_s: (requests[0].arrival_s, requests[requests.len() - 1].arrival_s + 1e-3),
        subscriptions: Default::default(),
    }
}

pub fn read_usage(text: impl AsRef<[u8]>) -> Usage {
    read(vec![Input::from_bytes("log", text.as_ref())], Options::default()).unwrap().usage
}

pub fn replaying(settings: &Settings, usage: &Usage) -> System {
    let profile = Arc::new(usage.profile(&settings.usage, settings.demand.window));
    let scenario = Scenario { settings: settings.clone(), profile: Some(profile) };
    system(&Workload::new(&scenario, usage.log(&settings.usage)), Period::All)
}

pub fn replay(settings: &Settings, requests: &[Request]) -> (Report, Vec<Row>) {
    run_with_rows(replaying(settings, &usage_of(requests)))
}

pub fn ttfts_ms(rows: &[Row]) -> Vec<Option<f64>> {
    rows.iter().map(|row| row.times_ms.map(|(ttft_ms, _)| ttft_ms.round())).collect()
}

/// Asserts that theory lies within the 99.9% confidence interval of ten runs, and that the interval
/// is narrow enough for that to mean something.
#[track_caller]
pub fn assert_agrees(theory: f64, figure_for_seed: impl Fn(u64) -> f64) {
    const STUDENT_T_999_OF_9: f64 = 4.781;
    let figures: Vec<f64> = (1..=10).map(figure_for_seed).collect();
    let mean = figures.iter().sum::<f64>() / 10.0;
    let variance = figures.iter().map(|figure| (figure - mean) * (figure - mean)).sum::<f64>() / 9.0;
    let margin = STUDENT_T_999_OF_9 * (variance / 10.0).sqrt();
    assert!((mean - theory).abs() <= margin, "theory gives {theory}, and runs {mean} ± {margin}");
    assert!(margin < 0.08 * theory, "{mean} ± {margin} is too loose to judge");
}
