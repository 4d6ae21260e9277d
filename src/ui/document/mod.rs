//! The document: all that belongs to one plan, as one value.
//!
//! Opening, Back, Forward, Swap, Undo and a reload replace it whole, so nothing of one plan can reach
//! another. Its parts are shared, which makes a copy for each step of the history cheap.

mod aside;
mod basis;
mod benchmark;
pub mod demand;
pub mod models;
pub mod review;
mod root;
pub mod stored;
mod usage;
mod workloads;

pub use aside::{RULES, has_rules};
pub use basis::Basis;
pub use benchmark::{Benchmark, Runs};
pub use loadline::engine::scenario::keys::value_at;
pub use root::Document;
pub use usage::{Files, Totals, UsageImport, without_filters};
