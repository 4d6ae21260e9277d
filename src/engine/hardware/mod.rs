//! What one replica can do: its step cost, the fit of that to a benchmark, and its capacity.

mod model;
pub mod settings;

pub use model::{ReplicaModel, StepCost};
pub use settings::Deployment;
