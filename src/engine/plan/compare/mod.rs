//! Two scenarios set against each other: their inputs, their headlines, and the drift of usage.

mod drift;
mod headlines;
mod inputs;
mod rounding;
mod sources;

pub use drift::Drift;
pub use headlines::{Change, Headline, changes};
pub use inputs::{Difference, Input, describe_demand, differences, inputs};
pub use rounding::Rounding;
pub use sources::sources;
