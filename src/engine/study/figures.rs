//! What demand comes to, in the figures that providers and load tests ask for.

use serde::Serialize;

use crate::engine::{
    demand::{Load, Source, day::DAY_S},
    design::FleetSize,
    serving::hardware::Capacity,
    stats::ratio,
    workload::Workload,
};

/// All but the daily figures are the highest of any window.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Figures {
    pub requests_per_minute: f64,
    pub tokens_per_minute: f64,
    pub concurrent_requests: f64,
    /// With the safety factor.
    pub gpus: f64,
    pub requests_per_day: f64,
    pub tokens_per_day: f64,
}

impl Figures {
    pub fn of(workload: &Workload, fleet: FleetSize) -> Self {
        let windows = &workload.windows;
        let window_s = f64::from(windows.timeline.step_s);
        let most =
            |figure: fn(&Load) -> f64| windows.counted_loads().map(|load| figure(&load)).fold(0.0, f64::max);
        let day = windows.rate() * DAY_S;
        Self {
            requests_per_minute: most(|load| load.requests) * 60.0 / window_s,
            tokens_per_minute: most(Load::tokens) * 60.0 / window_s,
            concurrent_requests: most_in_flight(workload, fleet),
            gpus: f64::from(workload.settings().fleet.replicas_for(workload.need.ranked.max()))
                * f64::from(workload.settings().deployment.gpus()),
            requests_per_day: day.requests,
            tokens_per_day: day.tokens(),
        }
    }
}

/// By Little's law: each stream's rate times the time that its calls take.
fn most_in_flight(workload: &Workload, fleet: FleetSize) -> f64 {
    // An estimate's own streams come first, in the order of its features.
    let typed_s: Vec<Option<f64>> = match workload.scenario.source() {
        Source::Quick(quick) => vec![quick.call_s],
        Source::Estimate(estimate) => estimate.features.iter().map(|feature| feature.call_s).collect(),
        Source::Imported(_) | Source::Nothing => Vec::new(),
    };
    let mut busy_s = vec![0.0; workload.windows.timeline.len];
    for (index, stream) in workload.demand.streams.iter().enumerate() {
        let call_s =
            typed_s.get(index).copied().flatten().unwrap_or_else(|| call_s(workload, fleet, &stream.total()));
        busy_s.iter_mut().zip(&stream.loads).for_each(|(busy_s, load)| *busy_s += load.requests * call_s);
    }
    let counted = busy_s.into_iter().zip(&workload.windows.counted).filter(|(_, counted)| **counted);
    counted.map(|(busy_s, _)| busy_s).fold(0.0, f64::max) / f64::from(workload.windows.timeline.step_s)
}

/// How long a mean request of `load` takes on a busy replica, or at the API if the plan has no GPUs.
fn call_s(workload: &Workload, fleet: FleetSize, load: &Load) -> f64 {
    let settings = workload.settings();
    match settings.providers.first() {
        _ if load.requests == 0.0 => 0.0,
        Some(provider) if fleet.max_gpus == 0 => provider.busy_s(load) / load.requests,
        _ => {
            let point = Capacity::new(&settings.deployment, settings.target.tpot_ms)
                .at(workload.need.mix_of(load).with_spread(0.0, 0.0));
            ratio(point.batch, point.requests_per_s)
        }
    }
}
