//! The budget: what to sign and when, and what each month then costs.
//!
//! Each month has the usage's shape at its own level of demand. `draft` takes these steps:
//!
//! 1. `outline` reads each month's level, and what the scenario fixes in it.
//! 2. `surface` measures what a month costs at a few levels and counts of reserved GPUs. That gives each a `curve`.
//! 3. `schedule` finds the cheapest orders on those curves. `units` does the same for provisioned throughput.
//! 4. `serve` checks each month over the whole period, and `ledger` prices the result.

mod basis;
mod calibration;
mod curve;
mod draft;
mod ledger;
mod level;
mod outline;
mod outlook;
mod schedule;
mod serve;
mod sketch;
mod sum;
mod surface;
mod unit_orders;
mod units;

pub(super) use draft::Draft;
pub use ledger::{Budget, Month, Placed};
pub use outlook::{Case, Outlook, Signing, Way, outlook};
pub(super) use sketch::sketch;
pub(super) use sum::{Part, sum};
pub use unit_orders::UnitOrder;
