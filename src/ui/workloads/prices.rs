//! A model's prices, to read and to change.

use loadline::{
    engine::{
        demand::usage::Price,
        param::{Kind, Param, Prominence},
    },
    formats::typed,
};
use serde_json::{Value, json};

use crate::{document::models, prelude::*};

#[derive(Clone, Copy, Default)]
struct IsOpen(RwSignal<bool>);

pub fn open() {
    lasting::<IsOpen>().0.set(true);
}

pub fn dialog() -> AnyView {
    view! { <Dialog open={lasting::<IsOpen>().0} title="Prices by model">{content()}</Dialog> }.into_any()
}

fn content() -> AnyView {
    let names = Memo::new(|_| {
        app().document.read().models().iter().map(|model| model.name.clone()).collect::<Vec<_>>()
    });
    let chosen = RwSignal::new(names.get_untracked().into_iter().next().unwrap_or_default());
    let source = move || match listed(&chosen.read()) {
        Some(price) => {
            format!("Listed as {}, by {}. What you leave empty is as listed.", price.model, price.source)
        }
        None => "The list does not have this model. It needs a price for input and for output.".to_owned(),
    };
    let all = move || {
        let model = chosen.get();
        untrack(|| Price::TABLE.params.iter().map(|param| field(&model, param)).collect_view())
    };
    view! {
        <Select
            label="Model"
            options=move || names.get().into_iter().map(|name| (name.clone(), name)).collect()
            value=move || chosen.get()
            on_pick=move |name| chosen.set(name)
        />
        <p class="hint">{source}</p>
        <div class="stack price-fields">{all}</div>
    }
    .into_any()
}

/// Input and output.
pub fn main_fields(model: &str) -> AnyView {
    let main = Price::TABLE.params.iter().filter(|param| param.prominence == Prominence::Main);
    main.map(|param| field(model, param)).collect_view().into_any()
}

fn listed(model: &str) -> Option<Price> {
    app().document.read().models().iter().find(|used| used.name == model)?.listed.clone()
}

/// `None` for a key that is not a number.
fn field(model: &str, param: &'static Param) -> Option<AnyView> {
    let Kind::Number(range) = param.kind else { return None };
    let (model, problem) = (StoredValue::new(model.to_owned()), RwSignal::new(None::<String>));
    let text = move |price: Option<Price>| {
        json!(price)[param.name].as_f64().map(|number| typed::shown(range, number).to_string())
    };
    let own = move || {
        app()
            .document
            .read()
            .whole()
            .settings
            .prices
            .iter()
            .rfind(|price| price.model == *model.read_value())
            .cloned()
    };
    // Other changes of the document must not wipe what is being typed.
    let own = Memo::new(move |_| text(own()).unwrap_or_default());
    let on_change = move |event| {
        let value = match event_target_value(&event).trim() {
            "" => Ok(Value::Null),
            typed => typed::read(typed, range, param.unit).map(Value::from),
        };
        problem.set(value.as_ref().err().cloned());
        let Ok(value) = value else { return };
        let set = |price: &mut Price| {
            let mut document = json!(price);
            document[param.name] = value;
            *price = serde_json::from_value(document).unwrap_or_default();
        };
        app().try_change(|document| models::edit_price(document, &model.get_value(), set));
    };
    let view = view! {
        <label class="select price">
            <span>{param.label}</span>
            <span class="box">
                <input
                    type="text"
                    inputmode="decimal"
                    placeholder=move || text(listed(&model.read_value()))
                    aria-invalid=move || problem.read().is_some().then_some("true")
                    prop:value=move || own.get()
                    on:change=on_change
                />
                <span class="unit">{param.unit}</span>
            </span>
        </label>
        {move || problem.get().map(|problem| view! { <p class="field-problem" role="alert">{problem}</p> })}
    };
    Some(view.into_any())
}
