//! Among the Demand inputs: the files that demand comes from.

use super::{Files, Imports};
use crate::prelude::*;

pub fn controls() -> AnyView {
    let source = Memo::new(|_| app().committed.read().profile.as_ref().map(|profile| profile.source.clone()));
    let imports = lasting::<Imports>();
    let is_held = Memo::new(move |_| imports.surveyed.read().is_some());
    let add = move |event| {
        let input = event_target::<web_sys::HtmlInputElement>(&event);
        let files = crate::open::listed(input.files());
        input.set_value("");
        if !files.is_empty() {
            imports.add(Files::new(files));
        }
    };
    view! {
        <Show when=move || source.read().is_some()>
            <div class="source usage-source">
                <div class="item-head">
                    <b>{source}</b>
                    <button class="icon close" title="Go back to the estimate" aria-label="Remove the usage" on:click=|_| remove()></button>
                </div>
                <div class="row" hidden=move || !is_held.get()>
                    <label class="button">"Add files"<input class="unseen" type="file" multiple on:change=add /></label>
                    <button on:click=move |_| imports.ask()>"Columns"</button>
                    <button hidden=imports.is_reported on:click=move |_| imports.is_reported.set(true)>"How it was read"</button>
                </div>
            </div>
        </Show>
    }
    .into_any()
}

/// A scenario that never had an estimate is given the opening one.
fn remove() {
    let home = app().home.get_value();
    app().edit(|scenario| {
        let demand = &mut scenario.settings.demand;
        if demand.quick.is_none() && demand.estimate.is_none() {
            demand.quick.clone_from(&home.settings.demand.quick);
            demand.estimate.clone_from(&home.settings.demand.estimate);
        }
        scenario.settings.usage = Default::default();
        scenario.profile = None;
    });
}
