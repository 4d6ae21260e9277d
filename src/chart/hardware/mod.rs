//! The charts of the Hardware view.

mod deployments;
mod effects;
mod trade_off;

pub use deployments::deployments;
pub use effects::{batch_limit, context_length};
pub use trade_off::trade_off;

/// Values from `from` to `to` that lie evenly on a log scale.
fn log_steps(from: f64, to: f64) -> impl Iterator<Item = f64> {
    const STEPS: u32 = 48;
    (0..=STEPS).map(move |step| from * libm::pow(to / from, f64::from(step) / f64::from(STEPS)))
}
