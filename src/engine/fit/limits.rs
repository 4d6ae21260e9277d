//! The limits that a fit may try, and how much better than none a limit has to explain the runs.

use crate::engine::hardware::{Deployment, ReplicaModel, StepCost};

pub(super) const NO_BATCH_LIMIT: u32 = 65_536;
/// Servers' defaults, and one so large that a whole batch of prompts is read in one step.
const BUDGETS: [u32; 6] = [512, 2048, 4096, 8192, 16_384, 10_000_000];

/// A replica's limits. In those that the user gave, `None` is for the fit to find.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Limits {
    pub max_batch: Option<u32>,
    pub kv_tokens: Option<u64>,
    pub step_token_budget: Option<u32>,
}

impl Limits {
    pub fn given_in(deployment: &Deployment) -> Self {
        let &Deployment { max_batch, kv_tokens, step_token_budget, .. } = deployment;
        Self { max_batch, kv_tokens, step_token_budget }
    }

    /// A replica with the `given` limits, and these for the rest.
    pub fn model(self, given: Self, step_ms: StepCost) -> ReplicaModel {
        let budget = given.step_token_budget.or(self.step_token_budget);
        ReplicaModel {
            step_ms,
            max_batch: given.max_batch.or(self.max_batch).unwrap_or(NO_BATCH_LIMIT),
            kv_tokens: given.kv_tokens.or(self.kv_tokens).unwrap_or(u64::MAX),
            step_token_budget: budget.unwrap_or(Deployment::DEFAULT_STEP_TOKEN_BUDGET),
        }
    }

    /// Added to the loss. One slow run is no plateau; and where a batch limit and KV memory explain a
    /// plateau alike, the one of a more usual size wins.
    pub fn penalty(self) -> f64 {
        let unusual = |value: f64, usual: f64| {
            let surprise = libm::log(value / usual);
            6.0 + 0.5 * surprise * surprise
        };
        self.max_batch.map_or(0.0, |batch| unusual(f64::from(batch), 128.0))
            + self.kv_tokens.map_or(0.0, |tokens| unusual(tokens as f64, 300_000.0))
            + self.step_token_budget.map_or(0.0, |_| 2.0)
    }

    pub fn other_budgets(self, given: Self) -> Vec<Self> {
        let budgets = BUDGETS.into_iter().filter(|_| given.step_token_budget.is_none());
        let stated = budgets
            .map(|budget| Some(budget).filter(|budget| *budget != Deployment::DEFAULT_STEP_TOKEN_BUDGET));
        stated
            .map(|step_token_budget| Self { step_token_budget, ..self })
            .filter(|other| *other != self)
            .collect()
    }

    /// Plateaus a little above the largest mean batch and memory that were `seen`, or none.
    pub fn other_plateaus(self, given: Self, seen: (f64, f64)) -> Vec<Self> {
        let none = Self { max_batch: None, kv_tokens: None, ..self };
        let mut others = vec![none];
        for factor in [1.01, 1.06, 1.15, 1.4] {
            others.push(none.with_batch(given, factor * seen.0));
            others.push(none.with_kv(given, factor * seen.1));
        }
        others.extend([self.with_batch(given, 1.03 * seen.0), self.with_kv(given, 1.05 * seen.1)]);
        self.distinct(others)
    }

    /// The limits in use, moved by `share` either way.
    pub fn neighbours(self, given: Self, share: f64) -> Vec<Self> {
        let mut others = Vec::new();
        for sign in [-1.0, 1.0] {
            let batch = self.max_batch.map(f64::from);
            others.extend(batch.map(|batch| self.with_batch(given, batch + sign * (share * batch).max(1.0))));
            others.extend(
                self.kv_tokens.map(|tokens| self.with_kv(given, tokens as f64 * (1.0 + sign * share))),
            );
        }
        self.distinct(others)
    }

    fn with_batch(self, given: Self, batch: f64) -> Self {
        let max_batch = batch.round().clamp(1.0, NO_BATCH_LIMIT.into()) as u32;
        Self { max_batch: given.max_batch.is_none().then_some(max_batch), ..self }
    }

    fn with_kv(self, given: Self, tokens: f64) -> Self {
        Self { kv_tokens: given.kv_tokens.is_none().then_some(tokens.clamp(1.0, 1e12) as u64), ..self }
    }

    fn distinct(self, others: Vec<Self>) -> Vec<Self> {
        let is_new = |index: &usize| others[*index] != self && !others[..*index].contains(&others[*index]);
        (0..others.len()).filter(is_new).map(|index| others[index]).collect()
    }
}
