//! The one validator: checks a document of settings against the parameter table.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Kind, Range, Span, Table};

const MAX_TEXT_CHARS: usize = 500;
const MAX_LIST_VALUES: usize = 1_000;

/// A key that is unknown or holds a value that it cannot take.
#[derive(Debug, Clone, PartialEq, thiserror::Error, Serialize, Deserialize)]
#[error("{key}: {problem}.")]
pub struct ParamError {
    pub key: String,
    pub problem: String,
}

impl ParamError {
    pub fn new(key: &str, problem: impl Into<String>) -> Self {
        Self { key: key.to_owned(), problem: problem.into() }
    }
}

/// Checks every key of `document`. Nulls are dropped as left out, and `12.0` becomes the whole
/// number 12 where one is due, so that what passes also deserialises.
pub fn validate(table: &Table, document: &mut Value) -> Result<(), ParamError> {
    check_table(table, document, "")
}

fn check_table(table: &Table, value: &mut Value, path: &str) -> Result<(), ParamError> {
    let Value::Object(entries) = value else { return Err(mismatch(path, value, "a table of keys")) };
    check_names(table, entries, path)?;
    entries.retain(|_, value| !value.is_null());
    for param in table.params {
        if let Some(value) = entries.get_mut(param.name) {
            check_value(param.kind, value, &join(path, param.name))?;
        }
    }
    Ok(())
}

fn check_names(table: &Table, entries: &Map<String, Value>, path: &str) -> Result<(), ParamError> {
    let Some(unknown) = entries.keys().find(|name| table.param(name).is_none()) else { return Ok(()) };
    let names = || table.params.iter().map(|param| param.name);
    let nearest = names().map(|name| (strsim::levenshtein(name, unknown), name)).min();
    let advice = match nearest {
        Some((distance, name)) if distance <= 3 => format!("Use {} if that was meant", join(path, name)),
        _ => format!("The keys here are {}", names().collect::<Vec<_>>().join(", ")),
    };
    Err(ParamError::new(&join(path, unknown), format!("there is no such key. {advice}")))
}

fn check_value(kind: Kind, value: &mut Value, key: &str) -> Result<(), ParamError> {
    let expect =
        |holds: bool, expected: &str| if holds { Ok(()) } else { Err(mismatch(key, value, expected)) };
    match kind {
        Kind::Number(range) => check_number(range, value, key),
        Kind::Flag => expect(value.is_boolean(), "true or false"),
        Kind::Text => expect(
            value.as_str().is_some_and(|text| text.chars().count() <= MAX_TEXT_CHARS),
            &format!("text of up to {MAX_TEXT_CHARS} characters, in quotes"),
        ),
        Kind::Choice(options) => {
            let words: Vec<_> = options.iter().map(|(word, _)| *word).collect();
            expect(
                value.as_str().is_some_and(|word| words.contains(&word)),
                &format!("one of {}", words.join(", ")),
            )
        }
        Kind::Span => match value.as_str() {
            Some(text) => text.parse::<Span>().map(drop).map_err(|problem| ParamError::new(key, problem)),
            None => expect(false, "a length of time such as \"5m\" or \"1h\""),
        },
        Kind::Table(table) => check_table(table, value, key),
        Kind::Numbers(range) => check_list(Kind::Number(range), MAX_LIST_VALUES, value, key),
        Kind::Texts => check_list(Kind::Text, MAX_LIST_VALUES, value, key),
        Kind::List { item, max_len } => check_list(Kind::Table(item), max_len, value, key),
    }
}

fn check_number(range: Range, value: &mut Value, key: &str) -> Result<(), ParamError> {
    let in_range = |number: &f64| (range.min..=range.max).contains(number);
    match value.as_f64().filter(in_range) {
        Some(number) if range.whole && number.fract() == 0.0 => *value = (number as i64).into(),
        Some(_) if !range.whole => {}
        _ => {
            let noun = match range {
                Range { whole: true, .. } => "a whole number",
                Range { share: true, .. } => "a share",
                _ => "a number",
            };
            return Err(mismatch(key, value, &format!("{noun} from {} to {}", range.min, range.max)));
        }
    }
    Ok(())
}

fn check_list(item: Kind, max_len: usize, value: &mut Value, key: &str) -> Result<(), ParamError> {
    let Value::Array(items) = value else { return Err(mismatch(key, value, "a list")) };
    if items.len() > max_len {
        return Err(ParamError::new(key, format!("it has {} entries. Keep at most {max_len}", items.len())));
    }
    items
        .iter_mut()
        .enumerate()
        .try_for_each(|(index, value)| check_value(item, value, &format!("{key}.{index}")))
}

fn mismatch(key: &str, found: &Value, expected: &str) -> ParamError {
    let found = match found {
        Value::Object(_) => "a table".to_owned(),
        Value::Array(_) => "a list".to_owned(),
        other => other.to_string().chars().take(60).collect(),
    };
    ParamError::new(key, format!("{found} is not allowed. Give {expected}"))
}

fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}
