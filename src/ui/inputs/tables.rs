//! Tables and lists of inputs: the main ones in view, the rest folded.

use loadline::engine::param::{Kind, Prominence};
use serde_json::{Value, json};

use super::{Field, groups, input, plain};
use crate::prelude::*;

/// `extra` goes at the end of the fold.
pub fn main_and_more(fields: Vec<Field>, extra: Vec<Field>) -> AnyView {
    let (main, more): (Vec<_>, Vec<_>) =
        fields.into_iter().partition(|field| field.param.prominence == Prominence::Main);
    let more: Vec<_> = more.into_iter().chain(extra).collect();
    if main.is_empty() {
        return all(more);
    }
    view! {
        {all(main)}
        {(!more.is_empty()).then(|| view! { <details class="fold more"><summary>"More"</summary>{all(more)}</details> })}
    }
    .into_any()
}

fn all(fields: Vec<Field>) -> AnyView {
    let if_it_applies = |field: Field| match groups::condition(&field.key()) {
        Some(applies) => {
            let applies = Memo::new(move |_| applies(&app().scenario.read()));
            (move || applies.get().then(|| untrack(|| input(field)))).into_any()
        }
        None => input(field),
    };
    fields.into_iter().map(if_it_applies).collect_view().into_any()
}

/// An optional table has a switch. Any other is a subsection, open if it is among the main inputs.
pub fn table(field: Field) -> AnyView {
    if field.is_optional() {
        let is_on = Memo::new(move |_| !field.value().is_null());
        let switch = plain::switch(field, move || is_on.get(), |on| if on { json!({}) } else { Value::Null });
        return view! {
            {field.row(switch, None)}
            {move || is_on.get().then(|| view! { <div class="nested">{untrack(|| content(field))}</div> })}
        }
        .into_any();
    }
    section(field, field.param.prominence == Prominence::Main)
}

fn content(field: Field) -> AnyView {
    match field.param.kind {
        Kind::List { max_len, .. } => items(field, max_len),
        _ => main_and_more(field.children(), Vec::new()),
    }
}

pub fn section(field: Field, open: bool) -> AnyView {
    view! {
        <details class="fold section" open=open>
            <summary>{field.param.label}</summary>
            <p class="hint">{field.param.help}</p>
            {content(field)}
        </details>
    }
    .into_any()
}

fn items(field: Field, max_len: usize) -> AnyView {
    let len = Memo::new(move |_| field.value().as_array().map_or(0, Vec::len));
    let add = move |_| app().set(&format!("{}.{}", field.key(), len.get_untracked()), json!({}));
    view! {
        <For each=move || 0..len.get() key=|index| *index children=move |index| item(field, index) />
        <button class="add" aria-label=format!("Add to {}", field.param.label) disabled={move || len.get() >= max_len} on:click=add>
            "Add"
        </button>
    }
    .into_any()
}

fn item(list: Field, index: usize) -> AnyView {
    let Kind::List { item: table, .. } = list.param.kind else { return ().into_any() };
    let key = format!("{}.{index}", list.key());
    let name_key = format!("{key}.name");
    let name = Memo::new(move |_| match app().value(&name_key).as_str() {
        Some(name) if !name.is_empty() => name.to_owned(),
        _ => format!("Number {}", index + 1),
    });
    let fields = Field::all(&format!("{key}."), table);
    view! {
        <div class="item" role="group" aria-label=name>
            <div class="item-head">
                <b>{name}</b>
                <button class="link" aria-label=move || format!("Remove {}", name.get()) on:click=move |_| app().set(&key, Value::Null)>
                    "Remove"
                </button>
            </div>
            {groups::item_controls(&list.key(), index)}
            {main_and_more(fields, Vec::new())}
        </div>
    }
    .into_any()
}
