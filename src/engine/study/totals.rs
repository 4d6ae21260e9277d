//! The plans of several workloads, added up.

use super::{
    answer::Answer,
    budget::{self, Budget, Part},
    customers::{CostShares, Margins, margins_of_all},
    evaluator::Outcome,
};
use crate::engine::{
    bill::Cost,
    design::FleetSize,
    evaluation::TierShares,
    scenario::Scenario,
    split::{Member, Unit},
    stats::ratio,
    verdict::Verdict,
    workload::Workload,
};

#[derive(Clone, Copy)]
pub struct Planned<'a> {
    pub unit: &'a Unit,
    pub workload: &'a Workload,
    pub answer: &'a Answer,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Totals {
    pub fleet: FleetSize,
    pub cost: Cost,
    pub budget: Budget,
    /// Of all requests.
    pub shares: TierShares,
    pub missed_share: f64,
    pub range: (f64, f64),
    /// The worst, since each has a target of its own.
    pub verdict: Verdict,
    pub tokens_per_month: f64,
}

impl Totals {
    pub fn of(all: &[Planned]) -> Self {
        let outcomes = || all.iter().map(|planned| &planned.answer.outcome);
        let rates: Vec<f64> = all
            .iter()
            .map(|it| ratio(it.workload.demand.total().requests, it.workload.demand.known_s()))
            .collect();
        let mean = |of: fn(&Outcome) -> f64| {
            ratio(outcomes().zip(&rates).map(|(outcome, rate)| of(outcome) * rate).sum(), rates.iter().sum())
                .min(1.0)
        };
        let budgets: Vec<_> = all
            .iter()
            .zip(&rates)
            .map(|(it, rate)| Part { name: &it.unit.name, budget: &it.answer.budget, requests_per_s: *rate })
            .collect();
        Self {
            fleet: outcomes().map(|outcome| outcome.design.fleet).sum(),
            budget: budget::sum(&budgets),
            cost: Cost::weighted_sum(&outcomes().map(|outcome| (outcome.cost, 1.0)).collect::<Vec<_>>()),
            shares: TierShares {
                reserved: mean(|it| it.shares.reserved),
                burst: mean(|it| it.shares.burst),
                provisioned: mean(|it| it.shares.provisioned),
                api: mean(|it| it.shares.api),
                unserved: mean(|it| it.shares.unserved),
            },
            missed_share: mean(|it| it.missed_share),
            range: (mean(|it| it.range.0), mean(|it| it.range.1)),
            verdict: Verdict::worst(outcomes().map(|outcome| outcome.verdict)),
            tokens_per_month: all.iter().map(|planned| planned.workload.tokens_per_month()).sum(),
        }
    }

    pub fn cost_per_million_tokens(&self) -> f64 {
        ratio(self.cost.per_month * 1e6, self.tokens_per_month)
    }
}

/// The one that costs most, by its place.
pub fn largest(all: &[Planned]) -> usize {
    let cost = |index: &usize| all[*index].answer.outcome.cost.per_month;
    (0..all.len()).rev().max_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap_or(0)
}

/// The margins of the `whole` scenario's customers over all of its workloads.
pub fn margins_of(whole: &Scenario, all: &[Planned]) -> Option<Margins> {
    let each: Vec<(Workload, CostShares)> = all.iter().flat_map(with_own_customers).collect();
    margins_of_all(whole, &each.iter().map(|(workload, cost)| (workload, *cost)).collect::<Vec<_>>())
}

/// The unit itself, or for a pool that is a sum each of its workloads with its share of the cost.
fn with_own_customers(planned: &Planned) -> Vec<(Workload, CostShares)> {
    let cost = CostShares::of(planned.workload, &planned.answer.outcome);
    if !planned.unit.is_sum {
        return vec![(planned.workload.clone(), cost)];
    }
    let member = |(member, share): (&Member, f64)| (Workload::new(&member.scenario, None), cost.times(share));
    planned.unit.members.iter().zip(planned.unit.shares()).map(member).collect()
}
