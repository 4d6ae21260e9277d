//! Logs run through a fleet that the settings fix.

use std::sync::Arc;

use loadline::{
    engine::{
        demand::usage::Usage,
        design::Design,
        scenario::{Scenario, Settings},
        sim::{Report, Row, Simulation},
        study::trial::{Period, Trial},
        workload::Workload,
    },
    formats::usage::{Input, Options, read},
};

pub fn usage(text: &str) -> Usage {
    read(vec![Input::from_bytes("log", text.as_bytes())], Options::default()).unwrap().usage
}

/// `base` with `KEY=VALUE` pairs that are set apart by spaces.
pub fn with(base: &Settings, keys: &str) -> Settings {
    keys.split_whitespace().fold(base.clone(), |settings, key| settings.with_assignment(key).unwrap())
}

pub fn workload(settings: &Settings, usage: &Usage) -> Workload {
    let profile = Some(Arc::new(usage.profile(&settings.usage, settings.demand.window)));
    Workload::new(&Scenario { settings: settings.clone(), profile }, usage.log(&settings.usage))
}

pub fn simulation(workload: &Workload) -> Simulation {
    let design = Design::fixed(workload).unwrap();
    Simulation::new(Trial::new(workload.settings(), design, Period::All).system(workload))
}

/// With a row for each request, in order of arrival.
pub fn replay(settings: &Settings, usage: &Usage) -> (Report, Vec<Row>) {
    let mut simulation = simulation(&workload(settings, usage));
    simulation.keep_rows();
    simulation.advance(u64::MAX);
    let rows = simulation.take_rows().collect();
    (simulation.finish(), rows)
}

pub fn end_s(row: &Row) -> f64 {
    row.arrival_s + 1e-3 * row.times_ms.expect("no request fails").1
}
