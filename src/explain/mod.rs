//! The engine's findings in sentences and tables, the same for the page, the memo and the command line.

pub mod alternatives;
pub mod answer;
pub mod arithmetic;
pub mod assumed;
pub mod bill;
pub mod borrowed;
pub mod budget;
pub mod business;
pub mod cache;
pub mod caveats;
pub mod compare;
pub mod customers;
pub mod demand;
pub mod fit;
pub mod hardware;
pub mod headroom;
pub mod levers;
pub mod memo;
pub mod provisioned;
pub mod remedies;
pub mod simulation;
pub mod sizing;
pub mod stress;
mod text;
pub mod tiers;
mod typed;
pub mod usage;
mod verdict;
pub mod workloads;

pub use text::{Rows, capitalised, table};
pub use typed::typed_percent;
