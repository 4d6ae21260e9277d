//! A report that stands above every view, and shrinks to a line once the user moves on.

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

use crate::state::Topic;

#[derive(Clone, Copy)]
pub struct Brief(RwSignal<bool>);

impl Brief {
    /// The report opens again whenever a signal that `news` reads has changed.
    pub fn until(news: impl Fn() + 'static) -> Self {
        let is_brief = RwSignal::new(false);
        let view = Memo::new(|_| Topic::shown());
        Effect::watch(move || view.get(), move |_, _, _| is_brief.set(true), false);
        Effect::watch(news, move |_, _, _| is_brief.set(false), false);
        Self(is_brief)
    }

    /// For the class `brief`, by which the style sheet hides all but what has the class `gist`.
    pub fn get(self) -> bool {
        self.0.get()
    }

    /// Whether to hide it. Once it has shrunk, it shows only in the Plan view and under its `own` topic.
    pub fn is_away_from(self, own: Topic) -> bool {
        self.get() && ![Topic::Plan, own].contains(&Topic::shown())
    }

    /// Opens the report that the selector finds, and scrolls to it.
    pub fn reveal(selector: &'static str) {
        request_animation_frame(move || {
            let find =
                move |part: &str| document().query_selector(&format!("{selector}{part}")).ok().flatten();
            find(".brief button.link.gist")
                .iter()
                .for_each(|details| details.unchecked_ref::<HtmlElement>().click());
            request_animation_frame(move || {
                find("").iter().for_each(|report| report.scroll_into_view_with_bool(false))
            });
        });
    }

    pub fn button(self) -> AnyView {
        view! { <button class="link gist" hidden=move || !self.get() on:click=move |_| self.0.set(false)>"Details"</button> }.into_any()
    }
}
