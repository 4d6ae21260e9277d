//! A titled box, and a section that opens on request.

use leptos::{prelude::*, text_prop::TextProp};

#[component]
pub fn Card(
    #[prop(into)] title: TextProp,
    /// The card's finding, in a sentence.
    #[prop(optional, into)]
    caption: Option<TextProp>,
    /// Controls beside the title.
    #[prop(optional, into)]
    actions: Option<ViewFnOnce>,
    /// Takes half of the row where there is room.
    #[prop(optional)]
    half: bool,
    children: Children,
) -> impl IntoView {
    view! {
        <section class="card" class:half=half>
            <div class="card-head">
                <h3>{move || title.get()}</h3>
                {actions.map(|actions| view! { <div class="row">{actions.run()}</div> })}
            </div>
            {caption.map(|caption| view! { <p class="caption">{move || caption.get()}</p> })}
            {children()}
        </section>
    }
}

/// Its content is built, and kept up to date, only while it is open.
#[component]
pub fn Fold(#[prop(into)] summary: TextProp, children: ChildrenFn) -> impl IntoView {
    let open = RwSignal::new(false);
    let on_toggle = move |event| open.set(event_target::<web_sys::Element>(&event).has_attribute("open"));
    view! {
        <details class="fold" on:toggle=on_toggle>
            <summary>{move || summary.get()}</summary>
            {move || open.get().then(|| children())}
        </details>
    }
}
