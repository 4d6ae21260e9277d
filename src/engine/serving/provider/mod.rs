//! API providers: their prices, their rate limits and their provisioned throughput.

pub mod counting;
mod limit;
mod meter;
pub mod presets;
pub mod prices;
pub mod products;
pub mod provisioned;
mod rate_limit;
mod reset;
pub mod settings;
pub mod throughput;
mod unit_limiter;

pub use limit::Limit;
pub use meter::Meter;
pub use provisioned::{Provisioned, Units};
pub use rate_limit::{RateLimiter, Refusal, meters};
pub use settings::Provider;
pub use throughput::{Throughput, unit_weights, units_for};
pub use unit_limiter::UnitLimiter;
