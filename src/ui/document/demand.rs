//! Putting usage into a document and taking it out, and the edits that its totals cannot follow.

use std::sync::Arc;

use loadline::engine::{
    demand::{Profile, usage::limit_of},
    param::{ParamError, Span},
    scenario::{Scenario, Settings},
    words,
    workload::customers::unapplied_limit,
};
use serde_json::Value;

use super::{root::Document, usage::UsageImport};

pub fn take_usage(document: &mut Document, import: UsageImport, profile: Arc<Profile>) {
    leave_sample(document);
    document.edit_whole(|whole| {
        (whole.settings.usage, whole.profile) = (import.totals.survey.settings.clone(), Some(profile))
    });
    document.usage = Some(Arc::new(import));
}

/// Goes back to the estimate. A scenario that never had one is given that of `home`.
pub fn remove_usage(document: &mut Document, home: &Settings) {
    (document.usage, document.review) = (None, None);
    let mut scenario = Scenario::clone(document.whole());
    // Workloads that were parts of the usage go with it.
    scenario.settings.workloads.retain(|entry| !entry.states("usage"));
    let demand = &mut scenario.settings.demand;
    if demand.quick.is_none() && demand.estimate.is_none() {
        demand.quick.clone_from(&home.demand.quick);
        demand.estimate.clone_from(&home.demand.estimate);
    }
    scenario.settings.usage = Default::default();
    scenario.profile = None;
    document.set_whole(Arc::new(scenario));
}

/// Takes back a filter, a window or a rate limit under which the rows could not be totalled.
pub fn return_to_totals(document: &mut Document) {
    let Some(survey) = document.usage.as_ref().map(|import| import.totals.survey.clone()) else { return };
    document.edit_whole(|Scenario { settings, .. }| {
        (settings.usage, settings.demand.window) = (survey.settings, survey.window);
        for plan in settings.business.plans.iter_mut().filter(|plan| plan.is_default || !plan.name.is_empty())
        {
            plan.tokens_per_minute = limit_of(&survey.limits, &plan.name);
        }
    });
}

/// Refuses settings that only the usage's rows could answer, where those are not at hand.
pub fn check_rows_for(document: &Document, key: &str, wanted: &Settings) -> Result<(), ParamError> {
    let (now, import) = (&document.scenario.settings, document.usage.as_ref());
    let Some(profile) =
        document.scenario.profile.as_ref().filter(|_| import.is_none_or(|it| it.rows.is_none()))
    else {
        return Ok(());
    };
    let unfiltered = import.and_then(|import| import.unfiltered.as_ref());
    let is_known =
        wanted.usage == now.usage || unfiltered.is_some_and(|(all, _)| all.survey.settings == wanted.usage);
    let changed = Scenario { settings: wanted.clone(), profile: Some(profile.clone()) };
    let is_known =
        is_known && (unapplied_limit(&changed).is_none() || unapplied_limit(&document.scenario).is_some());
    let step_s = profile.timeline.step_s;
    let is_finer = |window: Span| profile.from_log && !window.seconds().is_multiple_of(step_s);
    let lack = match wanted.demand.window.filter(|window| now.demand.window != Some(*window)) {
        _ if !is_known => "this plan holds the usage's totals, not its rows".to_owned(),
        Some(window) if is_finer(window) => {
            format!("this plan holds the usage only by {}", words::duration(step_s.into()))
        }
        _ => return Ok(()),
    };
    Err(ParamError::new(key, format!("{lack}, so nothing changed. Open {} again first", profile.source)))
}

/// The sample's made-up API, revenue and the like are not for real usage. What the user changed stays.
fn leave_sample(document: &mut Document) {
    let (sample, blank) = (Scenario::sample().settings, Scenario::blank().settings);
    if document.example.take_if(|example| **example == sample).is_some() {
        document.edit_whole(|whole| whole.settings = carried_over(&whole.settings, &sample, &blank));
        document.origin = Arc::new(carried_over(&document.origin, &sample, &blank));
    }
}

/// The settings `to`, with every change that was made to `from` on the way to `changed`. A list that was changed is
/// carried over whole.
fn carried_over(changed: &Settings, from: &Settings, to: &Settings) -> Settings {
    fn carry(changed: &mut Value, from: &Value, to: &Value) {
        match changed {
            _ if changed == from => changed.clone_from(to),
            Value::Object(entries) => {
                entries.iter_mut().for_each(|(name, value)| carry(value, &from[name], &to[name]))
            }
            _ => {}
        }
    }
    let mut document = changed.to_document();
    carry(&mut document, &from.to_document(), &to.to_document());
    Settings::from_document(document).unwrap_or_else(|_| changed.clone())
}
