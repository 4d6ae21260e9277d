//! Tables and lists of inputs: the main ones in view, the rest folded.

use loadline::engine::param::{Kind, Prominence};
use loadline::explain::assumed;
use serde_json::{Value, json};

use super::{conditions::shown_when, field::Field, number::number, plain, providers::provider_controls};
use crate::prelude::*;

/// The input of one key, of any kind, whether or not the table lists it.
#[component]
pub fn Input(#[prop(into)] key: String) -> impl IntoView {
    Field::find(&key).map(|field| if_of_use(field, input))
}

/// The main inputs of a table, and a fold with the rest.
#[component]
pub fn Inputs(#[prop(into)] table: String) -> impl IntoView {
    Field::find(&table).map(|field| main_and_more(field.children()))
}

pub fn input(field: Field) -> AnyView {
    match field.param.kind {
        Kind::Number(range) => number(field, range),
        Kind::Flag => plain::flag(field),
        Kind::Choice(options) => plain::choice(field, options),
        Kind::Span | Kind::Text | Kind::Texts | Kind::Numbers(_) => plain::text(field),
        Kind::Table(_) | Kind::List { .. } => table(field),
    }
}

fn main_and_more(fields: Vec<Field>) -> AnyView {
    let (main, more): (Vec<_>, Vec<_>) =
        fields.into_iter().partition(|field| field.param.prominence == Prominence::Main);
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
    fields.into_iter().map(|field| if_of_use(field, input)).collect_view().into_any()
}

pub fn if_of_use(field: Field, input: fn(Field) -> AnyView) -> AnyView {
    let Some(is_shown) = shown_when(&field.key()) else { return input(field) };
    let is_shown = Memo::new(move |_| is_shown(&app().scenario.read()));
    (move || is_shown.get().then(|| untrack(|| input(field)))).into_any()
}

/// A table whose inputs are built only once it is opened.
pub fn lazy_section(field: Field) -> AnyView {
    if !matches!(field.param.kind, Kind::Table(_) | Kind::List { .. }) {
        return input(field);
    }
    view! {
        <div class="section">
            <Fold summary=field.param.label><p class="hint">{field.param.help}</p>{untrack(|| content(field))}</Fold>
        </div>
    }
    .into_any()
}

/// An optional table has a switch. Any other is a subsection, open if it is among the main inputs.
fn table(field: Field) -> AnyView {
    if field.is_optional() {
        let is_on = Memo::new(move |_| !field.value().is_null());
        let switch = plain::switch(
            field,
            move || is_on.get(),
            move |on| if on { starting_value(&field.key()) } else { Value::Null },
        );
        return view! {
            {field.row(switch, None)}
            {move || is_on.get().then(|| view! { <div class="nested">{untrack(|| content(field))}</div> })}
        }
        .into_any();
    }
    section(field, field.param.prominence == Prominence::Main || field.key() == "providers")
}

/// What a table or a list's item begins as. Keys that are required get a figure to type over.
fn starting_value(key: &str) -> Value {
    let scenario = app().scenario.get_untracked();
    let (fleet, cents) = (&scenario.settings.fleet, |price: f64| (100.0 * price).round() / 100.0);
    let reserved = cents(fleet.on_demand_per_gpu_hour * (1.0 - fleet.reserved_discount));
    match key {
        "held" => json!({ "gpus": 8, "per_gpu_hour": reserved, "months_left": 6 }),
        "offers" => json!({ "per_gpu_hour": reserved, "months": fleet.term_months }),
        "fleet.spot" => {
            json!({ "per_gpu_hour": cents(0.5 * fleet.on_demand_per_gpu_hour), "interruptions_per_hour": 0.1 })
        }
        "runway.steps" => json!({ "month": 5, "adds": 0.25 }),
        _ => json!({}),
    }
}

fn content(field: Field) -> AnyView {
    match field.param.kind {
        Kind::List { max_len, .. } => items(field, max_len),
        _ => main_and_more(field.children()),
    }
}

fn section(field: Field, open: bool) -> AnyView {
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
    let add =
        move |_| app().set(&format!("{}.{}", field.key(), len.get_untracked()), starting_value(&field.key()));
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
        _ => explain::compare::item_title(&list.key(), index),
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
            {item_controls(&list.key(), index)}
            {main_and_more(fields)}
        </div>
    }
    .into_any()
}

/// What goes at the top of a list's item.
fn item_controls(list_key: &str, index: usize) -> Option<AnyView> {
    let note = move || {
        let scenario = app().scenario.read();
        let estimate = scenario.settings.demand.estimate.as_ref()?;
        Some(assumed::feature(estimate, estimate.features.get(index)?))
    };
    match list_key {
        "providers" => Some(provider_controls(index)),
        "demand.estimate.features" => Some(view! { <p class="hint estimate-note">{note}</p> }.into_any()),
        _ => None,
    }
}
