//! Inputs, generated from the parameter table.

mod field;
mod groups;
mod number;
mod plain;
mod tables;

use field::Field;
pub use groups::groups;
use leptos::prelude::*;
use loadline::engine::param::Kind;

/// The input of one key, of any kind, whether or not the table lists it.
#[component]
pub fn Input(#[prop(into)] key: String) -> impl IntoView {
    Field::find(&key).map(input)
}

/// The main inputs of a table, and a fold with the rest.
#[component]
pub fn Inputs(#[prop(into)] table: String) -> impl IntoView {
    Field::find(&table).map(|field| tables::main_and_more(field.children(), Vec::new()))
}

fn input(field: Field) -> AnyView {
    match field.param.kind {
        Kind::Number(range) => number::number(field, range),
        Kind::Flag => plain::flag(field),
        Kind::Choice(options) => plain::choice(field, options),
        Kind::Span | Kind::Text | Kind::Texts | Kind::Numbers(_) => plain::text(field),
        Kind::Table(_) | Kind::List { .. } => tables::table(field),
    }
}
