//! Among the inputs: the files that demand comes from.

use super::imports::Imports;
use crate::{
    browser::take_picked,
    document::{Files, demand},
    prelude::*,
};

pub fn controls() -> AnyView {
    let source =
        Memo::new(|_| app().document.read().whole().profile.as_ref().map(|profile| profile.source.clone()));
    let imports = lasting::<Imports>();
    let is_at_hand =
        Memo::new(|_| app().document.read().usage.as_ref().is_some_and(|it| it.files.is_at_hand()));
    let is_closed = move || imports.closed.read().is_some() && app().totals.read().is_some();
    let add = move |event| {
        let files = take_picked(&event);
        if !files.is_empty() {
            imports.add(Files::new(files));
        }
    };
    let remove =
        |_| app().change(|document| demand::remove_usage(document, &app().home.read_value().settings));
    view! {
        <Show when=move || source.read().is_some()>
            <div class="source usage-source">
                <div class="item-head">
                    <b>{source}</b>
                    <button class="icon close" title="Go back to the estimate" aria-label="Remove the usage" on:click=remove></button>
                </div>
                <div class="row" hidden=move || !is_at_hand.get() && !is_closed()>
                    <label class="button" hidden=move || !is_at_hand.get()>"Add files"<input class="unseen" type="file" multiple on:change=add /></label>
                    <button hidden=move || !is_at_hand.get() on:click=move |_| imports.ask()>"Columns"</button>
                    <button hidden=move || !is_closed() on:click=move |_| imports.closed.set(None)>"How it was read"</button>
                </div>
            </div>
        </Show>
    }
    .into_any()
}
