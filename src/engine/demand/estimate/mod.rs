//! Demand without a usage file.

mod customers;
mod feature;
mod full;
mod quick;

pub use customers::{Customers, Spread};
pub use feature::{Feature, TaskLength};
pub use full::Estimate;
pub use quick::{Per, Quick};
