//! The list of workloads: their names, their parts of the usage, and their pools.

use loadline::engine::scenario::workloads::move_to_pool;
use loadline::engine::{
    demand::{estimate::Quick, usage::Dimension},
    param::ParamError,
    scenario::{Entry, MAX_WORKLOADS, Settings},
    split::proposal,
};
use serde_json::{Value, json};

use crate::{
    document::{Document, models},
    prelude::*,
    state::refusal,
};

#[derive(Clone, Copy, Default)]
struct Editor {
    is_open: RwSignal<bool>,
    /// Why the last change was refused. The page's own messages lie under the dialog.
    problem: RwSignal<Option<String>>,
}

pub fn open() {
    let editor = lasting::<Editor>();
    editor.problem.set(None);
    editor.is_open.set(true);
}

/// Among the inputs of the demand.
pub fn opener() -> AnyView {
    let text = || if overview().is_several.get() { "Edit the workloads" } else { "Split into workloads" };
    view! { <div class="row"><button class="link" on:click=|_| open()>{text}</button></div> }.into_any()
}

pub fn dialog() -> AnyView {
    view! { <Dialog open={lasting::<Editor>().is_open} title="Workloads" wide=true>{content()}</Dialog> }
        .into_any()
}

fn change(change: impl FnOnce(&mut Document) -> Result<(), ParamError>) {
    app().change(|document| {
        lasting::<Editor>().problem.set(change(document).err().map(|error| refusal(&error.key, &error)))
    });
}

fn edit(edit: impl FnOnce(&mut Settings)) {
    change(|document| document.edit_settings(edit));
}

fn content() -> AnyView {
    let count = Memo::new(|_| app().document.read().whole().settings.workloads.len());
    let has_usage = || app().document.read().whole().profile.is_some();
    let add = |is_estimated: bool| {
        edit(|settings| {
            // The plan so far becomes the first workload.
            if settings.workloads.is_empty() {
                settings.workloads.push(Entry::named("Workload 1"));
            }
            let mut names = (settings.workloads.len() + 1..).map(|number| format!("Workload {number}"));
            let name = names.find(|name| settings.workloads.iter().all(|entry| entry.heading.name != *name));
            let estimate = if is_estimated { json!(Quick::default()) } else { Value::Null };
            settings.workloads.push(Entry::named(&name.unwrap_or_default()).with("demand.quick", estimate));
        })
    };
    let is_full = move || count.get() >= MAX_WORKLOADS;
    view! {
        <p class="hint">
            {format!("Up to {MAX_WORKLOADS}, each with its own hardware, APIs and target. ")}
            "Those with the same pool share one deployment and its GPUs: one that joins a pool takes that pool's."
        </p>
        <For each=move || 0..count.get() key=|index| *index children=entry />
        {|| lasting::<Editor>().problem.get().map(|problem| view! { <p class="field-problem" role="alert">{problem}</p> })}
        <div class="row">
            <button hidden=move || !has_usage() disabled=is_full on:click=move |_| add(false)>"Add a part of the usage"</button>
            <button disabled=is_full on:click=move |_| add(true)>"Add an estimate"</button>
            <button hidden=|| !proposal::has_several(app().document.read().models()) on:click=|_| change(models::split_by_model)>"Split by model"</button>
            <button hidden=move || count.get() == 0 on:click=|_| edit(|settings| settings.workloads.clear())>"Plan all as one"</button>
        </div>
    }
    .into_any()
}

fn entry(index: usize) -> AnyView {
    let entry = Memo::new(move |_| {
        app().document.read().whole().settings.workloads.get(index).cloned().unwrap_or(Entry::named(""))
    });
    let text = move |label: &'static str,
                     read: fn(&Entry) -> &String,
                     write: fn(&mut Settings, usize, &str)| {
        let on_change = move |event| {
            let input = event_target::<web_sys::HtmlInputElement>(&event);
            edit(|settings| write(settings, index, input.value().trim()));
            // It may have been refused.
            input.set_value(read(&entry.read_untracked()));
        };
        view! { <label class="select"><span>{label}</span><input type="text" prop:value=move || read(&entry.read()).clone() on:change=on_change /></label> }
    };
    let remove = move |_| {
        edit(|settings| {
            move_to_pool(settings, index, "");
            settings.workloads.remove(index);
        })
    };
    let name = move || entry.read().heading.name.clone();
    view! {
        <div class="stack workload" role="group" aria-label=name>
            <div class="row">
                {text("Name", |entry| &entry.heading.name, |settings, index, name| name.clone_into(&mut settings.workloads[index].heading.name))}
                {text("Pool", |entry| &entry.heading.pool, move_to_pool)}
                <button class="link" aria-label=move || format!("Remove {}", name()) on:click=remove>"Remove"</button>
            </div>
            <Show when=move || !entry.read().is_estimated() fallback=|| view! { <p class="hint">"Its demand is an estimate, which the Demand view changes."</p> }>
                <div class="row filters">{Dimension::ALL.map(|dimension| filter(index, entry, dimension))}</div>
            </Show>
        </div>
    }
    .into_any()
}

fn filter(index: usize, entry: Memo<Entry>, dimension: Dimension) -> AnyView {
    let (label, key) =
        [("Models", "models"), ("Tenants", "tenants"), ("Features", "features")][dimension as usize];
    let names = Memo::new(move |_| {
        let import = app().document.read().usage.clone();
        let group =
            import.iter().flat_map(|it| &it.totals.summary.groups).find(|group| group.dimension == dimension);
        group.map(|group| group.names.clone()).unwrap_or_default()
    });
    let chosen = Memo::new(move |_| {
        serde_json::from_value::<Vec<String>>(entry.read().own()["usage"][key].clone()).unwrap_or_default()
    });
    let set = move |names: Vec<String>| {
        let names = if names.is_empty() { Value::Null } else { names.into() };
        edit(|settings| settings.workloads[index].set(&format!("usage.{key}"), names));
    };
    let is_of_use = Memo::new(move |_| names.read().len() > 1 || !chosen.read().is_empty());
    (move || is_of_use.get().then(|| picker(label, "All", names.into(), chosen.into(), Callback::new(set))))
        .into_any()
}
