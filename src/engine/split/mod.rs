//! A scenario of several workloads as a list of ordinary scenarios, which are each planned as they stand.
//!
//! Each is a [`Unit`] of planning: one workload, or all those of a pool. It has nothing to do with the units in which
//! provisioned throughput is sold.

mod account;
mod align;
pub mod coverage;
mod edit;
mod pool;
pub mod pricing;
pub mod proposal;
mod resolve;
mod sum;
mod unit;

pub use account::Account;
pub use resolve::{Split, filters, wanted_parts};
pub use unit::{Member, Unit};
