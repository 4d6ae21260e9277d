//! Whole scenarios: reading them from a document, changing one key, and the built-in sample.

mod edit;
pub mod examples;
mod sample;

pub use crate::engine::plan::{Scenario, Settings};
