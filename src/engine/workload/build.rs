//! From a scenario's usage or estimate to its demand.

use super::customers::apply_plans;
use crate::engine::{
    demand::{
        Demand, Load, Windows,
        lever::{ListPrice, Quota, hold_to_quota, let_batch_work_wait},
    },
    scenario::{Scenario, Settings},
    serving::{provider::Provider, settings::OverQuota},
};

const SHORT_STEPS_S: [u32; 5] = [60, 300, 900, 3_600, 86_400];
const MOST_SHORT_STEPS: f64 = 30_000.0;

/// In steps of a minute where the period allows, and in the data's own buckets where those are finer.
pub fn arriving(scenario: &Scenario, (from_s, to_s): (f64, f64)) -> Demand {
    let fits = |step_s: &u32| (to_s - from_s) / f64::from(*step_s) <= MOST_SHORT_STEPS;
    let step_s = SHORT_STEPS_S.into_iter().find(fits).unwrap_or(86_400);
    match scenario.profile.as_ref().map(|profile| profile.timeline.step_s) {
        // Steps that straddled buckets would blur them.
        Some(bucket_s) if !bucket_s.is_multiple_of(step_s) => in_steps(scenario, bucket_s),
        _ => in_steps(scenario, step_s),
    }
}

/// By the sizing window, after what quotas and priority do from one window to the next.
pub fn by_window(scenario: &Scenario) -> (Demand, Windows) {
    let (settings, window) = (&scenario.settings, scenario.window());
    let mut demand = in_steps(scenario, window.seconds());
    if let Some(quota) = quota(settings) {
        hold_to_quota(&mut demand, quota);
    }
    if let Some(wait_s) = settings.tenancy.batch_wait_s.filter(|_| settings.tenancy.priority) {
        let_batch_work_wait(&mut demand, wait_s);
    }
    let windows = Windows::of(&mut demand);
    (demand, windows)
}

pub fn quota(settings: &Settings) -> Option<Quota> {
    let waits = settings.tenancy.over_quota == OverQuota::Wait;
    let patience_s = if waits { settings.overload.timeout_s } else { 0.0 };
    Some(Quota { tokens_per_minute: settings.tenancy.quota_tokens_per_minute?, patience_s })
}

/// After scale, overlays and levers.
pub fn in_steps(scenario: &Scenario, step_s: u32) -> Demand {
    let Settings { demand: settings, overlays, levers, providers, .. } = &scenario.settings;
    let source = scenario.source();
    let mut given = source.demand(settings);
    apply_plans(scenario, &mut given);
    let baseline = source.baseline(&given, settings);
    let mut demand = source.refine(given, settings, step_s.max(1));
    overlays.apply(&mut demand, baseline, levers.delays());
    // A lever takes its own part off the list price, so the provider's batch discount must not come off too.
    let listed = scenario
        .settings
        .first_by_token()
        .map(|first| Provider { batch_share: 0.0, ..providers[first].clone() });
    let list_price = listed.as_ref().map(|provider| |load: &Load| provider.cost(load));
    levers.apply(&mut demand, list_price.as_ref().map(|price| price as ListPrice));
    let measured = scenario.profile.as_ref().and_then(|profile| profile.burstiness);
    demand.burstiness = settings.burst.resolve(measured, settings.scale);
    demand
}
