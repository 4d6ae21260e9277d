//! The prefix cache: its hit rate, and what routing by prefix saves.

use loadline::{
    chart,
    engine::{
        demand::Source,
        study::cache::{CacheStudy, cache},
    },
    explain::cache as words_for,
};

use crate::{inputs::Input, prelude::*, studies::choices};

/// Nothing where the cache does not act.
pub fn cards(plan: Live<Plan>) -> AnyView {
    let found = Memo::new(move |_| plan.with(|plan| cache(&plan.workload, plan.fleet())));
    let acts = Memo::new(move |_| found.read().is_some());
    let cards = move |first: CacheStudy| {
        // The cards outlive the study by an instant, so they need one to fall back on.
        let study = Memo::new(move |_| found.get().unwrap_or_else(|| first.clone()));
        let choices = choices();
        let saving = move || {
            let (choices, plan) = (choices.current()?, plan.read());
            let others = choices.value.iter().map(|choice| &choice.outcome);
            Some(words_for::saving(plan.outcome(), words_for::other_routing(plan.outcome(), others)?))
        };
        let table = move || TableData::from_rows(words_for::rows(&plan.read().workload, &study.read()));
        view! {
            <ChartCard half=true chart=move || chart::cache::hit_rate(&study.read(), plan.read().design().replica_by) />
            <Card half=true title="What routing by prefix saves" caption=move || words_for::finding(&plan.read().workload, &study.read())>
                <Table label="The busiest window under each routing" data=table />
                <p>{saving}</p>
                <p class="hint">{words_for::HOW_TO_ROUTE}</p>
            </Card>
        }
    };
    (move || acts.get().then(|| untrack(|| found.get().map(cards)))).into_any()
}

/// The cache's inputs, or what it takes for it to be simulated.
pub fn controls() -> AnyView {
    let is_known = Memo::new(|_| match app().committed.read().source() {
        Source::Estimate(estimate) => estimate.features.iter().any(|feature| feature.sharing().is_some()),
        _ => app().committed.read().profile.as_ref().is_some_and(|usage| usage.sharing.is_some()),
    });
    let has_log = Memo::new(|_| {
        let scenario = app().committed.read();
        scenario
            .profile
            .as_ref()
            .is_some_and(|usage| usage.sharing.is_some() || !scenario.settings.usage.read_sharing)
    });
    let input = |key: &'static str| view! { <Input key /> };
    let of_cache = move || match is_known.get() {
        true => {
            ["router.replica_by", "deployment.kv_tokens", "deployment.prefix_cache"].map(input).into_any()
        }
        false => view! { <p class="hint">{words_for::HOW_TO_SIMULATE}</p> }.into_any(),
    };
    let of_log = move || has_log.get().then(|| ["usage.read_sharing", "usage.block_tokens"].map(input));
    (of_cache, of_log).into_any()
}
