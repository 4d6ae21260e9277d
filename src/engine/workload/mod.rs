//! A scenario's demand, built once, with what it needs of the hardware. Every study starts from it.

mod build;
mod cache_use;
pub mod caching;
pub mod customers;
mod need;

use std::sync::{Arc, OnceLock};

pub use build::in_steps as demand_in_steps;
pub use cache_use::CacheUse;
pub use need::Need;

use super::{
    demand::{
        Demand, Windows,
        day::{HOUR_S, MONTH_S},
        lever::hold_to_quota,
        usage::RequestLog,
    },
    scenario::{Scenario, Settings},
    serving::{provider::prices::take_shares_of, settings::ReplicaBy},
    stats::ratio,
};

/// Clones share the demand.
#[derive(Debug, Clone)]
pub struct Workload {
    pub scenario: Scenario,
    /// The requests that the scenario's usage was totalled from, where they are at hand.
    pub log: Option<RequestLog>,
    /// By the sizing window, with quotas and priority applied.
    pub demand: Arc<Demand>,
    pub windows: Arc<Windows>,
    pub need: Arc<Need>,
    /// A year costs this many times a month: 12, or for the studies of a plan what its budget says, with growth.
    pub year_in_months: f64,
    arriving: Arc<OnceLock<Arc<Demand>>>,
}

impl Workload {
    pub fn new(scenario: &Scenario, log: Option<RequestLog>) -> Self {
        let mut scenario = scenario.clone();
        if let Some(profile) = &scenario.profile {
            scenario
                .settings
                .providers
                .iter_mut()
                .for_each(|provider| take_shares_of(provider, &profile.models));
        }
        let (demand, windows) = build::by_window(&scenario);
        if demand.streams.iter().any(|stream| stream.sharing.is_some()) {
            scenario.settings.deployment = scenario.settings.deployment.with_estimated_memory();
        }
        Self {
            log,
            need: Arc::new(Need::new(&scenario.settings, &demand, &windows)),
            scenario,
            demand: Arc::new(demand),
            windows: Arc::new(windows),
            year_in_months: 12.0,
            arriving: Arc::default(),
        }
        .with_routing()
    }

    /// Writes routing by prefix into the settings where that is chosen, so that every fleet and study has the plan's.
    fn with_routing(mut self) -> Self {
        let best = self.need.cache.as_ref().map_or(ReplicaBy::LeastLoaded, |cache| cache.best_replica_by);
        if cache_use::replica_by(self.settings(), best) == ReplicaBy::Prefix {
            self.scenario.settings.router.replica_by = Some(ReplicaBy::Prefix);
        }
        self
    }

    pub fn settings(&self) -> &Settings {
        &self.scenario.settings
    }

    /// The same usage under other settings, built anew.
    pub fn with_settings(&self, settings: Settings) -> Self {
        let scenario = Scenario { settings, profile: self.scenario.profile.clone() };
        Self { year_in_months: self.year_in_months, ..Self::new(&scenario, self.log.clone()) }
    }

    /// The same demand and hardware on other terms: the fleet, its rules, prices or providers.
    pub fn with_terms(&self, change: impl FnOnce(&mut Settings)) -> Self {
        let mut changed = self.clone();
        change(&mut changed.scenario.settings);
        changed.with_routing()
    }

    /// With windows and need for `factor` times the requests. What a simulation is given stays as it was.
    pub(super) fn sized_for(&self, factor: f64) -> Self {
        self.resized(|windows, need| {
            windows.loads.iter_mut().for_each(|load| *load = *load * factor);
            need.replicas.iter_mut().for_each(|need| *need *= factor);
        })
    }

    /// With only the windows that begin between two instants counted.
    pub(super) fn sized_on(&self, from_s: f64, to_s: f64) -> Self {
        self.resized(|windows, _| {
            for (window, counted) in windows.counted.iter_mut().enumerate() {
                *counted &= (from_s..to_s).contains(&windows.timeline.time_s(window));
            }
        })
    }

    fn resized(&self, change: impl FnOnce(&mut Windows, &mut Need)) -> Self {
        let mut resized = self.clone();
        let (windows, need) = (Arc::make_mut(&mut resized.windows), Arc::make_mut(&mut resized.need));
        change(windows, need);
        need.ranked = need::rank(&need.replicas, windows);
        resized
    }

    /// As a saved scenario or a link has it, with arrivals drawn from the totals.
    pub fn without_log(&self) -> Self {
        Self { log: None, ..self.clone() }
    }

    /// Demand in short steps, as it reaches the gateway: before quotas and priority, which evaluators apply.
    pub fn arriving(&self) -> &Arc<Demand> {
        self.arriving.get_or_init(|| Arc::new(build::arriving(&self.scenario, self.demand.covered_s)))
    }

    /// That demand, less what tenants' quotas refuse and with what they hold back put off.
    pub fn within_quotas(&self) -> Arc<Demand> {
        let mut demand = self.arriving().clone();
        if let Some(quota) = build::quota(self.settings()) {
            hold_to_quota(Arc::make_mut(&mut demand), quota);
        }
        demand
    }

    /// The time for which the data gives a total, which bursts then keep.
    pub fn bucket_s(&self) -> f64 {
        self.scenario.profile.as_ref().map_or(HOUR_S, |profile| profile.timeline.step_s.into())
    }

    pub fn window_s(&self) -> f64 {
        self.windows.timeline.step_s.into()
    }

    pub fn tokens_per_month(&self) -> f64 {
        ratio(self.demand.total().tokens() * MONTH_S, self.demand.known_s())
    }

    pub fn has_demand(&self) -> bool {
        self.need.ranked.max() > 0.0
    }
}
