//! Whole scenarios: reading them from a document, changing one key, and the built-in sample.

pub mod contracts;
mod edit;
mod entry;
pub mod examples;
pub mod keys;
pub mod pricing;
mod root;
mod sample;
pub mod settings;
mod upgrade;
pub mod workloads;

pub use entry::Entry;
pub use root::{MAX_PRICES, MAX_PROVIDERS, MAX_WORKLOADS, Scenario, Settings};
