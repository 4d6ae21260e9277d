//! Keeping the scenario's profile in step with its filters and its window.

use std::sync::Arc;

use loadline::{engine::demand::Profile, worker::jobs::import::Survey};

use crate::{
    document::{Totals, UsageImport, demand, without_filters},
    prelude::*,
    workers::{self, Rows},
};

type Totalled = (Arc<Totals>, Arc<Profile>);

/// Totals the rows anew whenever the document's settings ask for other totals than it holds.
pub fn follow_settings() {
    let task = Task::default();
    Effect::new(move || {
        let document = app().document.get();
        let Some(import) =
            document.usage.clone().filter(|_| !document.is_totalled() && document.lack().is_none())
        else {
            return task.cancel();
        };
        let survey = Survey::clone(&document.survey());
        task.start(async move {
            let outcome = total(&import, survey).await;
            app().amend(|document| match outcome.clone() {
                Ok((import, profile)) => demand::take_usage(document, import, profile),
                Err(_) => demand::return_to_totals(document),
            });
            outcome.map(drop)
        });
    });
}

async fn total(import: &UsageImport, survey: Survey) -> Result<(UsageImport, Arc<Profile>), String> {
    let ((totals, profile), unfiltered) = match &import.rows {
        Some(rows) => {
            let unfiltered = unfiltered(rows, &survey, import.unfiltered.clone()).await?;
            (Totals::split(workers::run_on(Some(rows), &survey, |_| ()).await?), unfiltered)
        }
        None => (import.unfiltered.clone().ok_or("Open the usage files again to total them anew.")?, None),
    };
    Ok((UsageImport { totals, unfiltered, ..import.clone() }, profile))
}

/// The totals of all rows, if the survey has a filter. `known` is used if it is that already.
pub async fn unfiltered(
    rows: &Rows,
    survey: &Survey,
    known: Option<Totalled>,
) -> Result<Option<Totalled>, String> {
    let all = Survey {
        settings: without_filters(&survey.settings),
        parts: Vec::new(),
        filters: Vec::new(),
        ..survey.clone()
    };
    match known {
        _ if all.settings == survey.settings => Ok(None),
        Some(known) if known.0.survey == all => Ok(Some(known)),
        _ => Ok(Some(Totals::split(workers::run_on(Some(rows), &all, |_| ()).await?))),
    }
}
