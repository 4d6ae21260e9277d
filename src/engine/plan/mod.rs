//! The plan: sizing, tiers, cost, headroom and return, and the studies that check it by simulation.

pub mod compare;
pub mod demand;
pub mod deployments;
mod estimate;
mod fleet;
mod headroom;
mod inputs;
pub mod limits;
mod need;
mod runway;
pub mod settings;
mod sizing;
mod tiers;
pub mod trial;
pub mod what_if;

pub use estimate::Plan;
pub use fleet::FleetSize;
pub use headroom::{Alert, Episode, Resource, Severity};
pub use inputs::{Scenario, Settings};
pub use need::Need;
pub use runway::{Crossing, Growth, Runway};
pub use sizing::{Rating, Sizing, SizingStep};
pub use tiers::{Cost, Outcome, TierShares, Tiers};
