//! The simulator against plain references, queueing theory and real traces.

mod arrivals;
mod autoscaler;
mod bursts;
mod cache;
mod cli;
#[path = "../common/mod.rs"]
mod common;
mod examples;
mod fleet;
mod limiters;
mod limits;
mod policies;
mod replica;
mod routing;
mod setup;
mod stepwise;
mod theory;
mod token_cache;
