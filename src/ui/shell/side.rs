//! The side panel: the few inputs that matter to the view at hand, and a way to all the others.

use crate::{
    inputs::{self, Input},
    prelude::*,
    views::{self, Group, Page},
    workloads,
};

pub fn side() -> AnyView {
    let query = RwSignal::new(String::new());
    let is_searching = Memo::new(move |_| !query.read().trim().is_empty());
    Effect::watch(Topic::shown, move |_, _, _| query.set(String::new()), false);
    let content = move || match is_searching.get() {
        true => view! { <div class="group">{untrack(|| inputs::matching(query.into()))}</div> }.into_any(),
        false => {
            let (_, page) = views::shown();
            untrack(|| by_need(page))
        }
    };
    view! {
        <div class="find" role="search">
            <input type="search" aria-label="Find an input" placeholder="Find any input by name" bind:value=query />
        </div>
        {workloads::scope()}
        {content}
        {inputs::span_suggestions()}
    }
    .into_any()
}

fn by_need(page: &'static Page) -> AnyView {
    let has_no_gpus = Memo::new(|_| app().committed.read().settings.rules_out_gpus());
    let groups = move || if has_no_gpus.get() { views::inputs_without_gpus(page) } else { page.inputs };
    let group = |group: &'static Group| {
        view! {
            <section class="group">
                <h2>{group.title}</h2>
                {group.controls.iter().map(|controls| controls()).collect_view()}
                {group.keys.iter().map(|key| view! { <Input key=*key /> }).collect_view()}
            </section>
        }
    };
    view! {
        <For each=groups key=|group| group.title children=group />
        <div class="group"><Fold summary="All inputs">{untrack(inputs::all_inputs)}</Fold></div>
    }
    .into_any()
}
