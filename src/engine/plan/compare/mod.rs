//! Two scenarios set against each other: their inputs, their headlines, and the drift of usage.

mod inputs;

pub use inputs::{Difference, Input, describe_usage, differences, inputs};
