//! Scenarios of earlier versions, brought to the current one with the plan that they had.

use serde_json::{Value, json};

use super::root::{Settings, VERSION};
use crate::engine::serving::settings::RouteBy;

/// Gives a checked document the defaults of its own version, for the keys whose default has changed since.
pub(super) fn fill_in_old_defaults(document: &mut Value) {
    if document["version"] == 1 {
        for (key, default) in [("metric", json!("demand")), ("look_ahead", json!(true))] {
            let value = &mut document["autoscaler"][key];
            if value.is_null() {
                *value = default;
            }
        }
    }
}

pub(super) fn upgrade(settings: &mut Settings) {
    if settings.version == 1 {
        from_version_1(settings);
    }
    settings.version = VERSION;
}

/// Version 1 had a default for each key that the search now chooses. The hold before scaling down stays open,
/// since a fixed fleet still gives it the value that it had.
fn from_version_1(settings: &mut Settings) {
    let Settings { fleet, router, autoscaler, runway, budget, .. } = settings;
    fleet.reserved_percentile.get_or_insert(50.0);
    fleet.burst_percentile.get_or_insert(95.0);
    router.by.get_or_insert(RouteBy::Use);
    router.use_threshold.get_or_insert(0.8);
    router.max_wait_ms.get_or_insert(500.0);
    autoscaler.target_use.get_or_insert(0.8);
    // It took any growth, since it had no budget.
    budget.months = runway.month_past_limit(budget.months).map_or(budget.months, |month| month - 1);
}
