//! The Capacity view: GPUs at each percentile, the hardware's curve, and providers' limits.

pub mod cache;
mod deployments;
mod figures;
pub mod hardware;
pub mod limits;
pub mod sizing;
