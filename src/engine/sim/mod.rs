//! The serving system, request by request.
//!
//! A request passes the gateway and its tenant's quota. The router then gives it to reserved GPUs, burst
//! GPUs or the providers in order, and the overload policy decides what happens when all are full.
//!
//! What every request passes through is `inline(always)`: browsers do not inline WebAssembly calls of
//! that size, and the calls cost a sixth of the speed.

mod api;
mod arrivals;
mod cause;
mod fleet;
mod gateway;
mod load_test;
mod metrics;
mod prefixes;
mod queue;
mod quota;
mod replica;
pub mod report;
mod request;
mod router;
mod simulation;
mod system;
mod timers;
mod tournament;

pub use cause::Cause;
pub use load_test::{Timing, load_test};
pub use metrics::Row;
pub use replica::{Replica, Served, Work};
pub use report::Report;
pub use request::{Origin, Request};
pub use simulation::Simulation;
pub use system::{Faults, Stretch, System};
