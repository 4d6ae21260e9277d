//! The autoscaler's rules: how many burst replicas to have, from a metric, its trend, the backlog and a schedule.
//!
//! An evaluator reads the metric as a *need*: the replicas that it would keep fully used. [`Scaler`] turns each
//! reading into a count, as Kubernetes' horizontal autoscaler does.

mod average;
mod scaler;
mod tokens;

pub use self::{
    average::{Averaging, TREND_S, Trend},
    scaler::{Scaler, Scaling},
    tokens::{TokenMetric, TokenRate, Tokens},
};
use super::settings::Prewarm;
use crate::engine::demand::day::{DAY_S, HOUR_S};

/// The replicas that the schedule wants at a second of the week, or by the time that an order made then is ready.
pub fn scheduled(schedule: &[Prewarm], provisioning_s: f64, week_s: f64) -> u32 {
    let is_due = |prewarm: &&Prewarm| {
        let since_monday_s = (week_s + provisioning_s - prewarm.from_hour * HOUR_S).rem_euclid(7.0 * DAY_S);
        let is_on = since_monday_s % DAY_S < provisioning_s + prewarm.length_s();
        is_on && (!prewarm.weekdays_only || since_monday_s < 5.0 * DAY_S)
    };
    schedule.iter().filter(is_due).map(|prewarm| prewarm.replicas).max().unwrap_or(0)
}

/// Deferred batch work is worked off in half of the wait that it is allowed.
pub fn batch_catch_up_s(allowed_wait_s: f64, interval_s: f64) -> f64 {
    (0.5 * allowed_wait_s).max(interval_s)
}
