//! Choosing several names from a list.

use crate::prelude::*;

/// The chosen names, each with a button that takes it out, and a list that adds one. `empty` says what
/// it means to choose none.
pub fn picker(
    label: &'static str,
    empty: &'static str,
    names: Signal<Vec<String>>,
    chosen: Signal<Vec<String>>,
    set: Callback<Vec<String>>,
) -> AnyView {
    let chip = move |name: String| {
        let (text, action) = (name.clone(), format!("Remove {name} from {label}"));
        let remove = move |_| set.run(chosen.get().into_iter().filter(|other| *other != name).collect());
        view! { <span class="chip">{text}<button class="icon close" aria-label=action on:click=remove></button></span> }
    };
    let add = move |event| {
        let list = event_target::<web_sys::HtmlSelectElement>(&event);
        let name = list.value().parse().ok().and_then(|index: usize| names.read().get(index).cloned());
        list.set_value("");
        set.run(chosen.get().into_iter().chain(name).collect());
    };
    let options = move || {
        let others = names.get().into_iter().enumerate().filter(|(_, name)| !chosen.read().contains(name));
        others.map(|(index, name)| view! { <option value=index.to_string()>{name}</option> }).collect_view()
    };
    view! {
        <div class="picker">
            <span>{label}</span>
            <div class="row">
                {move || chosen.get().into_iter().map(chip).collect_view()}
                <select aria-label=label class:more=move || !chosen.read().is_empty() on:change=add>
                    <option value="">{move || if chosen.read().is_empty() { empty } else { "Add" }}</option>
                    {options}
                </select>
            </div>
        </div>
    }
    .into_any()
}
