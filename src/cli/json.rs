//! Putting JSON objects together.

use serde_json::Value;

/// One object with the fields of both.
pub fn with(mut object: Value, more: Value) -> Value {
    if let (Some(fields), Value::Object(more)) = (object.as_object_mut(), more) {
        fields.extend(more);
    }
    object
}

/// Adds numbers, and the numbers in objects of one shape. A flag holds if both do.
///
/// Lists come out empty, as a fleet's units of different providers do.
pub fn sum(one: Value, other: Value) -> Value {
    match (one, other) {
        (Value::Object(fields), other) => {
            fields.into_iter().map(|(name, value)| (name.clone(), sum(value, other[&name].clone()))).collect()
        }
        (Value::Array(_), _) => Value::Array(Vec::new()),
        (Value::Bool(one), Value::Bool(other)) => (one && other).into(),
        (one, other) => match one.as_u64().zip(other.as_u64()) {
            Some((one, other)) => (one + other).into(),
            None => one.as_f64().zip(other.as_f64()).map(|(one, other)| one + other).into(),
        },
    }
}
