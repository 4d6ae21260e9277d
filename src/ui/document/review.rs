//! When new usage begins a quarterly review, and what becomes of the old plan's forecast.

use loadline::engine::{
    demand::usage::is_same_usage,
    scenario::{Scenario, Settings, keys::value_at},
};
use serde_json::Value;

use super::{
    basis::Basis,
    root::{Document, Review},
};

/// What a plan adds to its usage for the future. The next quarter's usage already holds what came of it.
const FORECAST: [&str; 4] =
    ["demand.scale", "demand.prompt_scale", "overlays.growth", "overlays.new_customer"];

/// Sets the usage that was just taken against the plan as it was `before`, which had come to `then`.
pub fn begin(document: &mut Document, before: &Document, then: Basis) {
    if document.workloads.is_some() || before.workloads.is_some() {
        // A review sets one plan against another, and workloads may have come and gone.
        document.review = None;
        return;
    }
    let Some(now) = document.scenario.profile.clone() else { return };
    let holds_it =
        |scenario: &Scenario| scenario.profile.as_ref().is_some_and(|old| is_same_usage(old, &now));
    if holds_it(&before.scenario) {
        return;
    }
    // A quota in tokens is of no use under other demand.
    document.aside.forget("tenancy.quota_tokens_per_minute");
    let follows = before.scenario.profile.as_ref().is_some_and(|old| now.covered_s.0 >= old.covered_s.1);
    match &before.review {
        // A review is under way and these files are not of a later period, so they only correct its new usage.
        Some(review) if !review.is_concluded && !follows => {
            if holds_it(&review.then.scenario) {
                take_back(document);
            }
        }
        _ if before.scenario.profile.is_none() && before.example.is_some() => {}
        _ => {
            document.review = Some(Review { then: Basis { rows: None, ..then }, is_concluded: false });
            if before.scenario.profile.is_some() {
                take_forecast_of(document, &Settings::default());
            }
        }
    }
}

/// Ends the review once the old plan's files are read together with the new ones. They are then one period, and not
/// two quarters to compare.
pub fn end_if_merged(document: &mut Document) {
    let period = |scenario: &Scenario| scenario.profile.as_ref().map(|profile| profile.covered_s);
    let then = document.review.as_ref().and_then(|review| period(&review.then.scenario));
    if then.zip(period(&document.scenario)).is_some_and(|(then, now)| now.0 <= then.0 && then.1 <= now.1) {
        take_back(document);
    }
}

/// Ends a review as if it had not begun.
fn take_back(document: &mut Document) {
    if let Some(review) = document.review.take().filter(|review| !review.is_concluded) {
        take_forecast_of(document, &review.then.scenario.settings);
    }
}

/// Whether the plan under review had a forecast that this one has not.
pub fn has_dropped_forecast(document: &Document) -> bool {
    let forecast = |settings: &Settings| {
        let document = settings.to_document();
        FORECAST.map(|key| value_at(&document, key).cloned())
    };
    let none = forecast(&Settings::default());
    document.review.as_ref().is_some_and(|review| forecast(&review.then.scenario.settings) != none)
        && forecast(&document.scenario.settings) == none
}

/// Copies the [`FORECAST`] keys from `source`.
pub fn take_forecast_of(document: &mut Document, source: &Settings) {
    let source = source.to_document();
    for key in FORECAST {
        if let Ok(settings) =
            document.scenario.settings.with(key, value_at(&source, key).cloned().unwrap_or(Value::Null))
        {
            document.scenario_mut().settings = settings;
        }
    }
}
