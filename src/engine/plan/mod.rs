//! The plan: sizing, tiers, cost, headroom and return, and the studies that check it by simulation.

pub mod compare;
mod demand;
pub mod deployments;
mod inputs;
pub mod limits;
pub mod settings;
pub mod trial;
pub mod what_if;

pub use inputs::{Scenario, Settings};
