//! The share of the projected peak at which the target first fails.

use serde::{Deserialize, Serialize};

use super::{Event, event::fixed_fleet_trial};
use crate::engine::{
    plan::{Plan, trial::Trial},
    sim::Report,
    words,
};

/// Shares are tried two at a time, whatever the number of workers.
const FIRST_SHARES: [f64; 2] = [1.0, 2.0];
const HIGHER_SHARES: [[f64; 2]; 2] = [[3.0, 4.0], [8.0, 16.0]];
const LOWER_SHARES: [[f64; 2]; 2] = [[0.25, 0.5], [0.0625, 0.125]];
/// Each round leaves a third of the range: three take a doubling to 2.6%, about the noise of one run.
const NARROWING_ROUNDS: usize = 3;
const REQUEST_BUDGET: u64 = 2_000_000;

/// Shares of the projected peak, between which the plan breaks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct BreakingPoint {
    /// The largest share tried below `breaks_at`; `None` if even the smallest failed.
    pub holds_at: Option<f64>,
    /// The smallest share tried that missed the target; `None` if even the largest met it.
    pub breaks_at: Option<f64>,
}

impl BreakingPoint {
    /// How often, at most, [`Self::find`] calls for simulations.
    pub const MOST_ROUNDS: usize = 1 + HIGHER_SHARES.len() + NARROWING_ROUNDS;

    /// Simulates the busiest hour on the plan's own fleet, at more and less than its demand.
    pub async fn find(plan: &Plan, simulate: impl AsyncFn(Vec<Trial>) -> Vec<Report>) -> Self {
        let event = Event::at_peak(plan);
        let trial = |share: f64| {
            let mut trial = fixed_fleet_trial(plan, event.from_s, event.to_s);
            trial.settings.scale_demand(share);
            Trial { request_budget: REQUEST_BUDGET, ..trial }
        };
        let meets_target = async |shares: [f64; 2]| {
            simulate(shares.map(trial).into()).await.iter().map(|report| report.meets_target).collect()
        };
        Self::search(meets_target).await
    }

    async fn search(meets_target: impl AsyncFn([f64; 2]) -> Vec<bool>) -> Self {
        let mut point = Self::default();
        point.learn(FIRST_SHARES, meets_target(FIRST_SHARES).await);
        for (higher, lower) in HIGHER_SHARES.into_iter().zip(LOWER_SHARES) {
            let shares = match (point.holds_at, point.breaks_at) {
                (_, None) => higher,
                (None, _) => lower,
                _ => break,
            };
            point.learn(shares, meets_target(shares).await);
        }
        for _ in 0..NARROWING_ROUNDS {
            let (Some(low), Some(high)) = (point.holds_at, point.breaks_at) else { break };
            let shares = [1.0 / 3.0, 2.0 / 3.0].map(|along| low * libm::pow(high / low, along));
            point.learn(shares, meets_target(shares).await);
        }
        point
    }

    /// `shares` rise, and lie inside what is known. A pass above a failure is chance, and is not believed.
    fn learn(&mut self, shares: [f64; 2], met: Vec<bool>) {
        for (share, met) in shares.into_iter().zip(met) {
            if !met {
                self.breaks_at = Some(share);
                return;
            }
            self.holds_at = Some(share);
        }
    }

    pub fn is_ready(&self) -> bool {
        self.holds_at.is_some_and(|share| share >= 1.0)
    }

    pub fn verdict(&self) -> &'static str {
        if self.is_ready() { "Ready" } else { "Not ready" }
    }

    pub fn finding(&self) -> String {
        let share = |share: f64| words::percent((share * 100.0).round() / 100.0);
        match (self.holds_at, self.breaks_at) {
            (Some(_), Some(breaks)) => {
                format!("The target first fails at {} of the projected peak.", share(breaks))
            }
            (Some(holds), None) => {
                format!("The target still holds at {} the projected peak.", words::times(holds))
            }
            (None, breaks) => format!(
                "The target fails even at {} of the projected peak. Check that the hardware and the API can meet it at all.",
                share(breaks.unwrap_or(0.0))
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::task::{Context, Poll, Waker};

    use super::*;

    fn search_with_limit(limit: f64) -> BreakingPoint {
        let search = BreakingPoint::search(async |shares| shares.map(|share| share <= limit).into());
        let Poll::Ready(point) = std::pin::pin!(search).poll(&mut Context::from_waker(Waker::noop())) else {
            panic!("nothing is awaited")
        };
        point
    }

    #[test]
    fn brackets_a_known_limit_closely() {
        for limit in [0.07, 0.3, 0.6, 0.999, 1.0, 1.7, 2.5, 15.0] {
            let point = search_with_limit(limit);
            let (holds, breaks) = (point.holds_at.unwrap(), point.breaks_at.unwrap());
            assert!(holds <= limit && limit < breaks && breaks / holds < 1.027, "{limit}: {point:?}");
            assert_eq!(point.is_ready(), limit >= 1.0);
        }
    }

    #[test]
    fn says_when_the_limit_is_outside_what_it_tries() {
        assert_eq!(search_with_limit(100.0), BreakingPoint { holds_at: Some(16.0), breaks_at: None });
        assert_eq!(search_with_limit(0.0), BreakingPoint { holds_at: None, breaks_at: Some(0.0625) });
    }
}
