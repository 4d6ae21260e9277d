//! Links, scenario files, comparisons and exports.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/random.rs"]
mod random;

mod export;
mod files;
mod links;
