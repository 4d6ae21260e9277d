//! The plan: sizing, tiers, cost, headroom and return, and the studies that check it by simulation.

mod backtest;
mod cheapest;
pub mod compare;
pub mod demand;
pub mod deployments;
mod estimate;
mod fleet;
mod forecast;
mod headroom;
mod inputs;
pub mod limits;
mod need;
mod roi;
mod rules;
mod runway;
pub mod settings;
mod sizing;
mod sourcing;
mod tiers;
pub mod trial;
pub mod what_if;

pub use backtest::Backtest;
pub use cheapest::Commitments;
pub use estimate::Plan;
pub use fleet::FleetSize;
pub use forecast::{DEMAND_FACTORS, Regret, SWING, Sensitivity};
pub use headroom::{Alert, Episode, Resource, Severity};
pub use inputs::{Scenario, Settings};
pub use need::Need;
pub use roi::{HeadroomLevel, Roi};
pub use rules::Rule;
pub use runway::{Crossing, Growth, Runway};
pub use sizing::{Rating, Sizing, SizingStep};
pub use sourcing::{Source, Sourcing};
pub use tiers::{Cost, Outcome, TierShares, Tiers};
