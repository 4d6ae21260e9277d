//! What one replica can do: its step cost, where that came from, and its capacity.

mod benchmark;
mod capacity;
mod catalogue;
mod deployment;
mod mix;
mod model;
pub mod presets;
pub mod settings;
mod specs;
mod unmeasured;

pub use benchmark::{Benchmark, MeasuredPoint, MeasuredRange, Runs};
pub use capacity::{Bound, Capacity, OperatingPoint};
pub use deployment::{Provenance, SpeedSource};
pub use mix::Mix;
pub use model::{ReplicaModel, StepCost};
pub use settings::Deployment;
pub use specs::Specs;
pub use unmeasured::{Unmeasured, unmeasured};
