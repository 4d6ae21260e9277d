//! Settings as a document of keys, which is how files, links, sliders and `--set` reach them.

use serde_json::{Map, Value};

use super::Settings;
use crate::engine::param::{self, Kind, ParamError};

impl Settings {
    /// Validates a document. What it leaves out is neutral, but for demand and hardware, which are
    /// then the sample's.
    pub fn from_document(document: Value) -> Result<Self, ParamError> {
        let mut settings = Self::as_written(document)?;
        settings.fill_from_sample();
        Ok(settings)
    }

    pub(super) fn as_written(mut document: Value) -> Result<Self, ParamError> {
        param::validate(Self::TABLE, &mut document)?;
        serde_json::from_value(document).map_err(|error| ParamError::new("scenario", error.to_string()))
    }

    /// Every key; those that are left out are null.
    pub fn to_document(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// A copy with one dotted key changed. Null leaves the key out, or removes a list's item.
    /// Tables on the way are made with their defaults, as is the item just past a list's end.
    pub fn with(&self, key: &str, value: Value) -> Result<Self, ParamError> {
        let mut document = self.to_document();
        if !value.is_null() {
            drop_rivals(&mut document, key);
        }
        put(&mut document, key, value).map_err(|problem| ParamError::new(key, problem))?;
        Self::from_document(document)
    }

    /// Applies `KEY=VALUE` as typed on a command line. An empty value leaves the key out.
    pub fn with_assignment(&self, assignment: &str) -> Result<Self, ParamError> {
        let Some((key, text)) = assignment.split_once('=') else {
            return Err(ParamError::new(assignment, "a value is missing. Write KEY=VALUE"));
        };
        let key = key.trim().replace('[', ".").replace(']', "");
        let is_text = Self::TABLE.find(&key).is_some_and(|param| matches!(param.kind, Kind::Text));
        let value = match text.trim().parse::<toml::Value>() {
            _ if text.trim().is_empty() => Value::Null,
            Ok(toml::Value::Float(number)) if !number.is_finite() => text.trim().into(),
            Ok(parsed) if !is_text || parsed.is_str() => serde_json::to_value(parsed).unwrap_or_default(),
            _ => text.trim().into(),
        };
        self.with(&key, value)
    }
}

/// Tables of which a scenario holds one: setting a key of one leaves the others out.
const RIVALS: &[&[&str]] = &[&["deployment.step_ms", "deployment.flat"]];

fn drop_rivals(document: &mut Value, key: &str) {
    let is_within =
        |table: &&str| key.strip_prefix(*table).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    for rivals in RIVALS.iter().filter(|rivals| rivals.iter().any(is_within)) {
        for rival in rivals.iter().filter(|rival| !is_within(rival)) {
            if let Some(table) = document.pointer_mut(&format!("/{}", rival.replace('.', "/"))) {
                *table = Value::Null;
            }
        }
    }
}

fn put(node: &mut Value, key: &str, value: Value) -> Result<(), String> {
    let (name, rest) = key.split_once('.').map_or((key, None), |(name, rest)| (name, Some(rest)));
    if node.is_null() {
        *node = Value::Object(Map::new());
    }
    let child = match node {
        Value::Object(entries) => entries.entry(name).or_insert(Value::Null),
        Value::Array(items) => {
            let index = name.parse().ok().filter(|index| *index <= items.len());
            let index = index
                .ok_or_else(|| format!("name an item of the list by a number from 0 to {}", items.len()))?;
            if index == items.len() {
                items.push(Value::Null);
            }
            if rest.is_none() && value.is_null() {
                items.remove(index);
                return Ok(());
            }
            &mut items[index]
        }
        _ => return Err("there is no such key".to_owned()),
    };
    match rest {
        Some(rest) => put(child, rest, value),
        None => {
            *child = value;
            Ok(())
        }
    }
}
