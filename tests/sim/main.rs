//! The simulator against plain references and queueing theory.

#[path = "../common/mod.rs"]
mod common;
mod replica;
mod stepwise;
