//! The tabs, and the view that is chosen.

use leptos::ev;
use wasm_bindgen::JsCast;

use crate::{
    prelude::*,
    views::{TABS, Tab},
};

fn id(view: View) -> String {
    format!("tab-{}", view as usize)
}

pub fn tab_list() -> AnyView {
    let chosen = app().view;
    let on_key = move |event: ev::KeyboardEvent| {
        let index = match (event.key().as_str(), chosen.get_untracked() as usize) {
            _ if event.alt_key() || event.meta_key() => return,
            ("ArrowRight", index) => (index + 1) % TABS.len(),
            ("ArrowLeft", index) => (index + TABS.len() - 1) % TABS.len(),
            ("Home", _) => 0,
            ("End", _) => TABS.len() - 1,
            _ => return,
        };
        event.prevent_default();
        chosen.set(TABS[index].view);
        if let Some(tab) = document().get_element_by_id(&id(TABS[index].view)) {
            _ = tab.unchecked_into::<web_sys::HtmlElement>().focus();
        }
    };
    let tab = move |tab: &'static Tab| {
        let is_chosen = move || chosen.get() == tab.view;
        view! {
            <button
                role="tab"
                id=id(tab.view)
                title=tab.question
                aria-controls="view"
                aria-selected=move || is_chosen().to_string()
                tabindex=move || if is_chosen() { "0" } else { "-1" }
                on:click=move |_| chosen.set(tab.view)
            >
                {tab.name}
            </button>
        }
    };
    view! { <div class="tabs" role="tablist" aria-label="Views" on:keydown=on_key>{TABS.iter().map(tab).collect_view()}</div> }
        .into_any()
}

pub fn tab_panel() -> AnyView {
    let chosen = Memo::new(|_| app().view.get());
    let content = move || {
        let tab = &TABS[chosen.get() as usize];
        if let Ok(Some(scroller)) = document().query_selector("main > .scroll") {
            scroller.set_scroll_top(0);
        }
        view! {
            <h2 class="question">{tab.question}</h2>
            {untrack(tab.content)}
        }
        .into_any()
    };
    view! { <div class="view" id="view" role="tabpanel" aria-labelledby=move || id(chosen.get())>{content}</div> }.into_any()
}
