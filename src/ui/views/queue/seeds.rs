//! The range of results over several seeds, for synthetic arrivals.

use std::sync::Arc;

use loadline::engine::plan::trial::{SeedRange, Trial};

use crate::{prelude::*, state::Simulated};

const SEEDS: u64 = 5;

#[derive(Clone, Copy)]
struct Seeds {
    task: Task,
    /// With the simulation that it belongs to.
    found: RwSignal<Option<(Arc<Simulated>, SeedRange)>>,
}

impl Default for Seeds {
    fn default() -> Self {
        let task = Task::default();
        Effect::watch(|| app().scenario.track(), move |_, _, _| task.cancel(), false);
        Self { task, found: RwSignal::default() }
    }
}

pub fn range() -> AnyView {
    let Seeds { task, found } = lasting::<Seeds>();
    let synthetic = || app().simulation.fresh().filter(|result| result.report.burstiness.is_some());
    let current = move || {
        let (result, (of, range)) = (synthetic()?, found.get()?);
        Arc::ptr_eq(&result, &of).then(|| range.describe())
    };
    let start = move |_| {
        let Some(result) = untrack(synthetic) else { return };
        task.start(async move {
            let trial = Trial::new(&result.scenario.settings, result.period);
            let simulate = task.simulator_with(move |done| task.report(done));
            let range = SeedRange::find(&trial, &result.report, SEEDS, simulate).await;
            found.set(Some((result, range)));
            Ok(())
        });
    };
    view! {
        <p data-testid="seed-range">{current}</p>
        <Show when=move || synthetic().is_some() && current().is_none() && !task.is_running()>
            <div class="row">
                <button on:click=start>{format!("Try {SEEDS} seeds")}</button>
                <span class="hint">"Synthetic arrivals are random. Other seeds show how much the result owes to chance."</span>
            </div>
        </Show>
        <Progress task label="Trying other seeds" />
    }
    .into_any()
}
