//! How a metric is averaged between polls, and its trend.

use crate::engine::serving::settings::{Autoscaler, Metric};

/// The router judges a replica's capacity by the traffic of about this long.
const RECENT_S: f64 = 30.0;
/// The trend is taken against the average over about this long.
pub const TREND_S: f64 = 1_800.0;

/// A counter's rate over the last few polls, as Prometheus's `rate` gives it.
#[derive(Debug, Clone)]
pub struct Window {
    /// What each poll added. The oldest is at `next`.
    amounts: Vec<f64>,
    next: usize,
    sum: f64,
    /// One over its length in seconds.
    per_s: f64,
}

impl Window {
    /// As if the rate had always been so.
    pub fn new(settings: &Autoscaler, poll_s: f64, rate: f64) -> Self {
        let amounts = vec![rate * poll_s; settings.polls_averaged(poll_s)];
        Self { sum: amounts.iter().sum(), per_s: 1.0 / (amounts.len() as f64 * poll_s), amounts, next: 0 }
    }

    /// Takes in what the counter gained since the last poll, and returns the rate.
    #[inline]
    pub fn rate_with(&mut self, amount: f64) -> f64 {
        let rest = self.sum - std::mem::replace(&mut self.amounts[self.next], amount);
        (self.sum, self.next) = (rest + amount, self.next + 1);
        let rate = if self.sum > 0.0 { self.sum * self.per_s } else { 0.0 };
        if self.next == self.amounts.len() {
            // Adding up anew keeps rounding errors from gathering.
            (self.next, self.sum) = (0, self.amounts.iter().sum());
        }
        rate
    }
}

/// The fading average of the demand that is kept from one poll to the next.
#[derive(Debug, Clone, Copy)]
pub struct Averaging {
    weight: f64,
    interval_s: f64,
    lag_s: f64,
}

impl Averaging {
    pub fn new(settings: &Autoscaler, interval_s: f64) -> Self {
        let lag_s = if settings.metric == Metric::Demand { lag_s(settings) } else { RECENT_S };
        Self { weight: weight(interval_s, lag_s), interval_s, lag_s }
    }

    /// What to multiply the average a second by, and what to multiply the interval's total by, before adding them.
    #[inline]
    pub fn weights(self, recent_requests_per_s: f64, arrived_requests: f64) -> (f64, f64) {
        // Left to decay, the average would never quite reach zero, and would keep one replica for ever.
        let is_over = recent_requests_per_s * self.lag_s < 0.1 && arrived_requests == 0.0;
        (if is_over { 0.0 } else { 1.0 - self.weight }, self.weight / self.interval_s)
    }
}

/// The mean age of what the averaging window holds.
fn lag_s(settings: &Autoscaler) -> f64 {
    0.5 * settings.window_s
}

fn weight(interval_s: f64, average_over_s: f64) -> f64 {
    -libm::expm1(-interval_s / average_over_s)
}

/// Looks ahead to the need of the time when a replica ordered now is ready.
#[derive(Debug, Clone, Copy)]
pub struct Trend {
    /// The average over half an hour, in replicas.
    pub long_need: f64,
    weight: f64,
    /// What is expected on top of the need, for each replica that it stands above the long average.
    reach: f64,
}

impl Trend {
    pub fn new(settings: &Autoscaler, interval_s: f64, provisioning_s: f64, long_need: f64) -> Self {
        // On a steady ramp each average lags by its own length, which gives the slope.
        let lag_s = lag_s(settings);
        let reach = if settings.look_ahead { (provisioning_s + lag_s) / (TREND_S - lag_s) } else { 0.0 };
        Self { long_need, weight: weight(interval_s, TREND_S), reach }
    }

    #[inline]
    pub fn looks_ahead(&self) -> bool {
        self.reach > 0.0
    }

    #[inline]
    pub fn expect(&mut self, need: f64) -> f64 {
        self.long_need += self.weight * (need - self.long_need);
        if need > self.long_need { need + self.reach * (need - self.long_need) } else { need }
    }
}
