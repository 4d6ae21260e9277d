//! Whole scenarios: reading them from a document, changing one key, and the built-in sample.

mod edit;
mod sample;

pub use crate::engine::plan::{Scenario, Settings};
