//! Sizes on the first two thirds of the history, and tries that plan on the last third.

use serde::Serialize;

use super::{FleetSize, Outcome, Plan};
use crate::engine::{
    stats::{Ranked, ratio},
    words,
};

const FEWEST_WINDOWS: usize = 6;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Backtest {
    /// Where the last third begins.
    pub split_s: f64,
    /// Whether the fleet is the cheapest that passes, as when the plan has fixed counts, or by the plan's percentiles.
    pub by_cheapest: bool,
    /// What the first two thirds promised.
    pub expected: Outcome,
    /// What the same fleet did on the last third.
    pub actual: Outcome,
    /// The same way of sizing, had the last third been known.
    pub hindsight: Outcome,
    pub held: bool,
}

impl Plan {
    /// `None` if the history is too short to split.
    pub fn backtest(&self) -> Option<Backtest> {
        let counted: Vec<usize> =
            (0..self.windows.counted.len()).filter(|step| self.windows.counted[*step]).collect();
        let split = *counted.get(counted.len() * 2 / 3).filter(|_| counted.len() >= FEWEST_WINDOWS)?;
        let (past, future) = (self.tiers.within(0..split), self.tiers.within(split..usize::MAX));
        let by_cheapest = self.settings.fleet.reserved_replicas.is_some()
            || self.settings.fleet.max_burst_replicas.is_some();
        let [expected, hindsight] = [&past, &future].map(|tiers| {
            let cheapest = by_cheapest.then(|| tiers.commitments().best).flatten();
            cheapest.unwrap_or_else(|| {
                tiers.outcome(FleetSize::planned(&self.settings, &Ranked::new(tiers.counted_need())))
            })
        });
        let actual = future.outcome(expected.fleet);
        let split_s = self.windows.timeline.time_s(split);
        Some(Backtest { split_s, by_cheapest, expected, actual, hindsight, held: future.passes(&actual) })
    }
}

impl Backtest {
    pub fn verdict(&self) -> String {
        let change = ratio(self.actual.cost.per_month, self.expected.cost.per_month) - 1.0;
        let against = match self.expected.cost.per_month {
            0.0 => String::new(),
            _ => format!(
                ", {} {} than expected",
                words::percent(change.abs()),
                if change < 0.0 { "less" } else { "more" }
            ),
        };
        format!(
            "Sized on the first two thirds, the plan would have {} the target on the last third, with {} of requests slow. It would have cost {} a month{against}.",
            if self.held { "met" } else { "missed" },
            words::percent(self.actual.missed_share),
            words::money(self.actual.cost.per_month),
        )
    }
}
