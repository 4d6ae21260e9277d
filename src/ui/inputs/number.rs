//! A number field and its slider.

use leptos::{ev::KeyboardEvent, html};
use loadline::{
    engine::{
        param::{Kind, Range},
        stats::significant,
    },
    formats::typed::{self, shown, stored},
};
use serde_json::Value;

use super::field::Field;
use crate::prelude::*;

pub fn number(field: Field, range: Range) -> AnyView {
    let value = Memo::new(move |_| field.value().as_f64());
    field.row(text_box(field, range, value), Some(slider(field, range, value)))
}

/// A number's field without its slider, for use outside the side panel.
pub fn field_alone(key: &str) -> Option<AnyView> {
    let field = Field::find(key)?;
    let Kind::Number(range) = field.param.kind else { return None };
    Some(field.row(text_box(field, range, Memo::new(move |_| field.value().as_f64())), None))
}

fn text_box(field: Field, range: Range, value: Memo<Option<f64>>) -> AnyView {
    let element = NodeRef::<html::Input>::new();
    let text = move || {
        value.get_untracked().map(|value| written(range, field.param.unit, value)).unwrap_or_default()
    };
    let show = move |input: &web_sys::HtmlInputElement| input.set_value(&text());
    // Text is left as it is typed, so that "0.0" can become "0.05".
    let is_typing = StoredValue::new(false);
    Effect::new(move || {
        value.track();
        if let Some(input) = element.get().filter(|_| !is_typing.get_value()) {
            show(&input);
        }
    });
    let give_up = move || {
        is_typing.set_value(false);
        app().restore();
        element.get_untracked().iter().for_each(show);
    };
    Effect::watch(|| app().openings.track(), move |_, _, _| give_up(), false);
    let on_input = move |event| {
        is_typing.set_value(true);
        match read(field, range, &event_target_value(&event)) {
            Ok(Some(number)) if app().preview(&field.key(), number.into()).is_ok() => field.complain(None),
            // The plan follows each keystroke, so typing "10-12" has already previewed 10. Take that back.
            _ => app().restore(),
        }
    };
    let finish = move || {
        let Some(input) = element.try_get_untracked().flatten() else { return };
        if !std::mem::take(&mut *is_typing.write_value()) && input.value() == text() {
            return;
        }
        app().restore();
        match read(field, range, &input.value()) {
            Ok(number) => field.set(number.into()),
            Err(problem) => field.complain(Some(problem)),
        }
        show(&input);
    };
    let on_key = move |event: KeyboardEvent| {
        let direction = match event.key().as_str() {
            "ArrowUp" => 1.0,
            "ArrowDown" => -1.0,
            "Enter" => return finish(),
            "Escape" => return give_up(),
            _ => return,
        };
        event.prevent_default();
        is_typing.set_value(false);
        field.set(stepped(range, value.get_untracked(), direction).into());
    };
    // A long run of digits is hard to read, so it is covered by its short form until it is edited.
    let short = move || value.get().filter(|large| *large >= 1e5).map(words::compact);
    let overruled = field.overruled();
    view! {
        <span class="box">
            <input
                type="text"
                role="spinbutton"
                inputmode=(range.min >= 0.0).then_some("decimal")
                autocomplete="off"
                spellcheck="false"
                node_ref=element
                id=field.id()
                data-param=field.key()
                disabled=move || overruled.get().is_some()
                placeholder=move || field.is_optional().then(|| field.chosen().unwrap_or("not set".to_owned()))
                aria-valuemin=shown(range, range.min)
                aria-valuemax=shown(range, range.max)
                aria-valuenow=move || value.get().map(|value| shown(range, value))
                aria-describedby=field.help_id()
                aria-invalid=move || field.has_problem()
                on:input=on_input
                on:keydown=on_key
                on:change=move |_| finish()
                on:blur=move |_| finish()
            />
            <span class="short" aria-hidden="true" data-text=short></span>
            <span class="unit">{field.param.unit}</span>
        </span>
    }
    .into_any()
}

/// What the text means. An empty field leaves an optional key out.
fn read(field: Field, range: Range, text: &str) -> Result<Option<f64>, String> {
    match text.trim() {
        "" if field.is_optional() => Ok(None),
        text => typed::read(text, range, field.param.unit).map(Some),
    }
}

/// Text that reads back as the value. `1.125` gets another zero where it could be taken for 1,125.
fn written(range: Range, unit: &str, value: f64) -> String {
    let text = shown(range, value).to_string();
    if text.contains('.') && typed::read(&text, range, unit).is_err() { text + "0" } else { text }
}

/// One step of an arrow key: 1 for a count, and otherwise 1 in the value's second digit.
fn stepped(range: Range, value: Option<f64>, direction: f64) -> f64 {
    let Some(now) = value.map(|value| shown(range, value)) else { return range.slider.0 };
    let size = if now == 0.0 { shown(range, range.slider.1) / 10.0 } else { now.abs() };
    let step = if range.whole { 1.0 } else { libm::pow(10.0, libm::log10(size).floor() - 1.0) };
    stored(range, significant(now + direction * step, if range.whole { 16 } else { 12 }))
        .clamp(range.min, range.max)
}

/// A linear slider moves in the field's own unit, a logarithmic one in hundredths of a decade.
fn slider(field: Field, range: Range, value: Memo<Option<f64>>) -> AnyView {
    let (from, to) = range.slider;
    let position = move |value: f64| {
        if range.log {
            (libm::log10(value.clamp(from, to)) * 100.0).round() / 100.0
        } else {
            shown(range, value)
        }
    };
    let step = match libm::pow(10.0, libm::log10((position(to) - position(from)) / 40.0).floor()) {
        _ if range.log => 0.01,
        step if range.whole => step.max(1.0),
        step => significant(step, 1),
    };
    let value_at = move |at: f64| {
        let number = match at {
            _ if at <= position(from) => from,
            _ if at >= position(to) => to,
            _ if range.log => significant(libm::pow(10.0, at), 2),
            _ => stored(range, at),
        };
        (if range.whole { number.round() } else { number }).clamp(range.min, range.max)
    };
    let element = NodeRef::<html::Input>::new();
    // Several positions can round to one value, and the thumb must be able to pass through them.
    Effect::new(move || {
        let wanted = value.get().unwrap_or(from);
        if let Some(input) = element.get().filter(|input| value_at(input.value_as_number()) != wanted) {
            input.set_value_as_number(position(wanted));
        }
    });
    let filled = move || {
        let part = (position(value.get().unwrap_or(from)) - position(from)) / (position(to) - position(from));
        format!("{:.1}%", part.clamp(0.0, 1.0) * 100.0)
    };
    let spoken = move || {
        value
            .get()
            .map_or("not set".to_owned(), |value| format!("{} {}", shown(range, value), field.param.unit))
    };
    let overruled = field.overruled();
    let on_input = move |event| {
        field.preview(Value::from(value_at(
            event_target::<web_sys::HtmlInputElement>(&event).value_as_number(),
        )))
    };
    view! {
        <input
            type="range"
            node_ref=element
            data-param=field.key()
            min=position(from)
            max=position(to)
            step=step
            disabled=move || overruled.get().is_some()
            aria-label=field.param.label
            aria-valuetext=spoken
            class:unset=move || value.get().is_none()
            style=("--filled", filled)
            on:input=on_input
            on:change=|_| app().commit()
            on:pointerup=|_| app().commit()
        />
    }
    .into_any()
}
