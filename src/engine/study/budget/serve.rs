//! One later month on the reserved GPUs that the orders give it.

use super::{
    level::{Level, Tried, least_that},
    outline::Given,
};
use crate::engine::{
    bill::Cost,
    contracts::{MONTH_HOURS, Market},
    design::Design,
    scenario::settings::whole_replicas,
    study::evaluator::Outcome,
};

#[derive(Clone, Copy)]
pub struct Served {
    pub outcome: Outcome,
    /// The reserved GPUs that the month needs, if that is more than it has.
    pub wanted_gpus: Option<u64>,
}

/// Chooses a month's design on the sample of days, and checks it over the whole period.
///
/// Where it fails there, safer rules are tried, and if `can_order` also more reserved GPUs.
pub fn serve(market: &Market, level: &Level, given: &Given, can_order: bool, plan: &Outcome) -> Served {
    let (gpus, burst) = (given.reserved_gpus.unwrap_or(0), given.burst);
    let chosen =
        level.cheapest(gpus, burst, plan.design.scaling.target_use, |design| level.on_sample(design));
    let Tried { outcome: Outcome { design, .. }, .. } = chosen;
    let first = level.in_full(&design);
    if first.passes {
        return Served { outcome: first.outcome, wanted_gpus: None };
    }
    let in_full = |other: &Design| if *other == design { first } else { level.in_full(other) };
    let safer = level.cheapest(gpus, burst, design.scaling.target_use, in_full);
    // More reserved GPUs may cost less than safer rules.
    let Some(quote) = market.quotes.iter().min_by_key(|quote| quote.step_gpus).filter(|_| can_order) else {
        return Served { outcome: safer.outcome, wanted_gpus: None };
    };
    let step = quote.step_gpus * (1 + gpus / quote.step_gpus / 40);
    let target_use = design.scales().then_some(design.scaling.target_use);
    let with_more = |steps: u64| in_full(&level.design(gpus + steps * step, burst, target_use));
    let most = if safer.passes { 2 } else { 3 * u64::from(whole_replicas(level.peak())) + 8 };
    let is_cheaper = |steps: &u64| {
        !safer.passes
            || with_more(*steps).cost() + (steps * step) as f64 * quote.per_gpu_hour * MONTH_HOURS
                < safer.cost()
    };
    let steps = least_that(most, 1, |steps| with_more(steps).passes).filter(is_cheaper);
    Served { outcome: safer.outcome, wanted_gpus: steps.map(|steps| gpus + steps * step) }
}

/// With what is paid by use, and what levers divert, each times a factor. The totals are left to the budget.
pub fn scaled(outcome: Outcome, by_use: f64, diverted: f64) -> Outcome {
    let cost = Cost {
        burst_per_month: outcome.cost.burst_per_month * by_use,
        api_per_month: outcome.cost.api_per_month * by_use,
        diverted_per_month: outcome.cost.diverted_per_month * diverted,
        ..outcome.cost
    };
    Outcome { cost, ..outcome }
}
