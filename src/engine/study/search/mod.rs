//! The search for the cheapest design that meets the target. The flow model ranks, and the simulator confirms.

mod corrections;
mod descent;
mod effort;
mod failures;
mod forecast;
mod ladders;
mod preview;
mod recommend;
mod replan;
mod scan;
mod space;

pub use forecast::UNIT_PENALTY;
pub use recommend::{Recommendation, recommend};
pub use replan::{Hint, Replanner, cheapest_by_flow, cheapest_near};
pub use space::Space;
