//! Whose numbers these are: the values that move the answer most and are not the user's own.

use loadline::explain::borrowed::{Borrowed, What};

use crate::{browser::take_picked, inputs, open, prelude::*};

pub fn card(plan: Live<Plan>) -> AnyView {
    let all = Memo::new(move |_| plan.read().borrowed(&app().document.read()));
    let is_editing = RwSignal::new(false);
    Effect::watch(|| app().openings.track(), move |_, _, _| is_editing.set(false), false);
    // Typing makes a value the user's own, which removes its row. So the list stands still while it has the focus.
    let listed = Memo::new(move |shown: Option<&Vec<What>>| match (shown, is_editing.get()) {
        (Some(shown), true) => shown.clone(),
        _ => all.read().iter().map(|it| it.what).collect(),
    });
    let caption = move || match all.read().is_empty() {
        true => "The values that move the answer most are all your own.",
        false => "These move the answer most, and are not yours yet. Put in your own before you sign.",
    };
    let row = move |what: What| {
        row(what, Memo::new(move |_| all.read().iter().find(|it| it.what == what).cloned()))
    };
    view! {
        <div class="borrowed" data-testid="borrowed">
            <Card title="Whose numbers these are" caption>
                <ul on:focusin=move |event| is_editing.set(event_target::<web_sys::Element>(&event).has_attribute("data-param")) on:focusout=move |event| _ = is_editing.try_set(stays_within(&event))>
                    <For each=move || listed.get() key=|what| *what children=row />
                </ul>
            </Card>
        </div>
    }
    .into_any()
}

fn stays_within(event: &web_sys::FocusEvent) -> bool {
    use wasm_bindgen::JsCast;
    let next = event.related_target().and_then(|next| next.dyn_into::<web_sys::Element>().ok());
    next.is_some_and(|next| next.matches(".borrowed *").unwrap_or(false))
}

fn row(what: What, found: Memo<Option<Borrowed>>) -> AnyView {
    let opener = |label: &'static str, action: &'static str| {
        view! {
            <div class="field-line">
                <b>{label}</b>
                <label class="button">{action}<input class="unseen" type="file" multiple on:change=|event| open::files(take_picked(&event)) /></label>
            </div>
        }
        .into_any()
    };
    let control = match what {
        What::Demand => opener("Demand", "Open your usage"),
        What::Hardware => opener("Hardware", "Open a benchmark"),
        What::Api => inputs::providers::adder(),
        What::Key(key) => inputs::field_alone(key).into_any(),
    };
    let origin = move || found.read().as_ref().map_or("yours", |it| it.origin.label());
    view! {
        <li>
            {control}
            <p class="hint"><Badge text=origin /> " " {move || found.get().map(|it| it.effect)}</p>
        </li>
    }
    .into_any()
}
