//! Several workloads, prices by model, and the bill check.

mod bill;
mod editor;
mod list;
mod memo;
mod prices;
mod shared;

pub use editor::opener;
pub use list::{chooser, scope};
pub use memo::memo;
pub use shared::{Shared, hosting, studies};

use crate::{document::models, prelude::*, warnings};

/// At the top of the Plan view, where there are several workloads.
pub fn lead() -> AnyView {
    let name = || app().document.read().workloads.as_ref().map(|it| explain::workloads::title(it.unit()));
    view! {
        <Show when=|| overview().is_several.get()>
            <div class="view">
                {warnings::notice()}
                {list::card()}
                {bill::card()}
                {while_some(|| overview().shown.get(), list::budget)}
                <h3 class="in-detail">{name}" in detail"</h3>
            </div>
        </Show>
    }
    .into_any()
}

/// On the first screen, since a plan for two models on one deployment is seldom what was meant.
pub fn offer_to_split() -> AnyView {
    let as_one = Memo::new(|_| models::served_as_one(&app().document.read()));
    let notice = move || {
        let text = as_one.get()?;
        Some(view! {
            <Notice>
                {text}" "
                <button class="link" on:click=|_| app().try_change(models::split_by_model)>"Plan each model apart"</button>
            </Notice>
        })
    };
    notice.into_any()
}

/// Further down in the Plan view, where there is one.
pub fn bill_of_one() -> AnyView {
    view! { <Show when=|| !overview().is_several.get()>{bill::card()}</Show> }.into_any()
}

pub fn dialogs() -> AnyView {
    view! { {editor::dialog()} {prices::dialog()} }.into_any()
}
