//! The review that shows when new usage is opened under an old plan.

use std::sync::Arc;

use loadline::{
    engine::{design::Design, scenario::Scenario},
    explain::compare::Drift,
};

use super::baseline::change_table;
use crate::{
    document::{Document, review},
    prelude::*,
};

pub struct Reviewed {
    pub drift: Drift,
    old_design: Design,
}

/// Whether the document is under review.
pub fn is_due() -> bool {
    let document = app().document.read();
    document.review.as_ref().is_some_and(|review| Drift::exists(&review.then.scenario, &document.scenario))
}

/// The plan then, the plan now, and the old fleet under its old rules on the new usage.
pub fn study() -> Study<Option<Reviewed>> {
    Study::new(|now: Arc<Plan>, task| {
        let document = app().document.get();
        async move {
            let Some(review) = &document.review else { return Ok(None) };
            let then = Plan::settled(&document, review.then.clone(), task).await?;
            let mut keeping = Document {
                scenario: Arc::new(Scenario::clone(&now.workload.scenario)),
                ..Document::clone(&document)
            };
            keeping.choose(&then.design());
            let kept = match then.design() == now.design() {
                true => *now.outcome(),
                false => *Plan::settled(&document, keeping.basis(), task).await?.outcome(),
            };
            let drift =
                Drift::between((&then.workload, then.outcome()), (&now.workload, now.outcome()), &kept);
            Ok(Some(Reviewed { drift, old_design: then.design() }))
        }
    })
}

pub fn card() -> AnyView {
    let is_due = Memo::new(|_| is_due());
    (move || {
        is_due.get().then(|| untrack(|| studied(study(), "Trying the old fleet on the new usage", content)))
    })
    .into_any()
}

fn content(found: Live<Found<Option<Reviewed>>>) -> AnyView {
    let old_design = move || found.read().value.as_ref().map(|reviewed| reviewed.old_design);
    let keep = move |_| {
        untrack(old_design).iter().for_each(|design| app().change(|document| document.choose(design)))
    };
    let apply_forecast = |_| {
        app().change(|document| {
            if let Some(then) = document.review.as_ref().map(|review| review.then.scenario.clone()) {
                review::take_forecast_of(document, &then.settings);
            }
        })
    };
    let actions = move || {
        view! {
            <button hidden=|| !review::has_dropped_forecast(&app().document.read()) on:click=apply_forecast>"Apply the old forecast again"</button>
            <button
                title="Fixes the fleet and its rules at what was planned then"
                hidden=move || old_design() == Some(found.read().plan.design())
                on:click=keep
            >
                "Keep the old fleet"
            </button>
            <button class="icon close" aria-label="Close the review" on:click=move |_| app().change(|document| document.review = None)></button>
        }
    };
    view! {
        <div data-testid="review">
            <Card title="Review: the plan then and now" actions>{move || found.read().value.as_ref().map(|reviewed| findings(reviewed.drift.clone()))}</Card>
        </div>
    }
    .into_any()
}

pub fn findings(Drift { then, now, findings, demand, plan }: Drift) -> AnyView {
    view! {
        <p class="caption">{format!("Then: {then}. Now: {now}.")}</p>
        <ul class="findings">{findings.map(|finding| view! { <li>{finding}</li> })}</ul>
        <div class="pair">
            <Table label="Drift in demand" data=move || change_table(["Demand", "Then", "Now"], &demand) />
            <Table label="Drift in the plan" data=move || change_table(["Plan", "Then", "Now"], &plan) />
        </div>
    }
    .into_any()
}
