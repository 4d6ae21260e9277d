//! Two scenarios set against each other: their inputs, their headlines, and the drift of usage.

mod drift;
mod headlines;
mod inputs;
mod rounding;
mod sources;

pub use drift::Drift;
pub use headlines::{Change, Headline, MONTHLY_COST, changes, cost_headlines, further_headlines, headlines};
pub use inputs::{Difference, Input, describe_demand, differences, inputs, item_title};
pub use rounding::rounding;
pub use sources::sources;
