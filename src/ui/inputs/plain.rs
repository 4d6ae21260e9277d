//! Inputs without a slider: switches, choices and text.

use loadline::engine::param::{Kind, Span};
use serde_json::Value;

use super::Field;
use crate::prelude::*;

pub fn flag(field: Field) -> AnyView {
    field.row(switch(field, move || field.value() == true, Value::from), None)
}

pub fn switch(
    field: Field,
    is_on: impl Fn() -> bool + Send + Sync + 'static,
    value: fn(bool) -> Value,
) -> AnyView {
    view! {
        <input
            type="checkbox"
            role="switch"
            id=field.id()
            data-param=field.key()
            aria-describedby=field.help_id()
            prop:checked=is_on
            on:change=move |event| field.set(value(event_target_checked(&event)))
        />
    }
    .into_any()
}

pub fn choice(field: Field, options: &'static [(&'static str, &'static str)]) -> AnyView {
    let option = move |&(word, label): &(&'static str, &'static str)| {
        view! { <option value=word prop:selected=move || field.value().as_str().unwrap_or("") == word>{label}</option> }
    };
    let on_change =
        move |event| field.set(Some(event_target_value(&event)).filter(|word| !word.is_empty()).into());
    let control = view! {
        <select id=field.id() data-param=field.key() aria-describedby=field.help_id() on:change=on_change>
            {field.is_optional().then(|| option(&("", "Not set")))}
            {options.iter().map(option).collect_view()}
        </select>
    };
    field.row(control.into_any(), None)
}

/// Text, a length of time, or a list with commas between its values.
pub fn text(field: Field) -> AnyView {
    let kind = field.param.kind;
    let on_change = move |event| match event_target_value(&event).trim() {
        "" if field.is_optional() => field.set(Value::Null),
        typed => {
            parse(kind, typed).map_or_else(|problem| field.complain(Some(problem)), |value| field.set(value))
        }
    };
    let is_span = matches!(kind, Kind::Span);
    let control = view! {
        <span class="box">
            <input
                type="text"
                id=field.id()
                data-param=field.key()
                list=is_span.then_some("spans")
                placeholder=field.is_optional().then_some("not set")
                spellcheck="false"
                aria-describedby=field.help_id()
                aria-invalid=move || field.has_problem()
                prop:value=move || write(kind, &field.value())
                on:change=on_change
            />
            <span class="unit">{field.param.unit}</span>
        </span>
    };
    field.row(control.into_any(), None)
}

/// What every field for a length of time suggests.
pub fn span_suggestions() -> impl IntoView {
    let options = ["10s", "1m", "5m", "15m", "1h", "1d"].map(|span| view! { <option value=span></option> });
    view! { <datalist id="spans">{options}</datalist> }
}

fn parse(kind: Kind, typed: &str) -> Result<Value, String> {
    let items = || typed.split([',', ';']).map(str::trim).filter(|item| !item.is_empty());
    let number = |item: &str| {
        let parsed = item.parse::<f64>().ok().filter(|number| number.is_finite());
        parsed.ok_or_else(|| {
            format!("\"{item}\" is not a number, so nothing changed. Put commas between the numbers.")
        })
    };
    match kind {
        Kind::Span => {
            typed.parse::<Span>().map(|span| span.to_string().into()).map_err(|problem| problem + ".")
        }
        Kind::Numbers(range) => items().map(|item| Ok(super::number::stored(range, number(item)?))).collect(),
        Kind::Texts => Ok(items().collect()),
        _ => Ok(typed.into()),
    }
}

fn write(kind: Kind, value: &Value) -> String {
    match (kind, value) {
        (_, Value::Array(items)) => items.iter().map(|item| write(kind, item)).collect::<Vec<_>>().join(", "),
        (Kind::Numbers(range), _) => {
            value.as_f64().map(|n| super::number::shown(range, n).to_string()).unwrap_or_default()
        }
        _ => value.as_str().unwrap_or_default().to_owned(),
    }
}
