//! Figures that stand in two places, or that are the sum of others, must agree.

use loadline::engine::{
    bill::Cost,
    contracts::Contract,
    scenario::Scenario,
    study::{
        answer::Answer,
        budget::Budget,
        customers::{Margins, margins},
        totals::{Planned, Totals, margins_of},
    },
    workload::Workload,
};

pub fn of_one(workload: &Workload, answer: &Answer) -> Result<(), String> {
    let (outcome, budget) = (&answer.outcome, &answer.budget);
    let (fleet, shares) = (outcome.design.fleet, outcome.shares);
    costs(&outcome.cost, budget)?;
    holds("month 1 has the plan's design", budget.months()[0].design == outcome.design)?;
    holds("the cap includes the reserved GPUs", fleet.reserved_gpus <= fleet.max_gpus)?;
    let served = shares.reserved + shares.burst + shares.api + shares.unserved;
    holds("the tiers' shares make the whole", served == 0.0 || (served - 1.0).abs() < 1e-6)?;
    holds("units serve a part of what APIs do", shares.provisioned <= shares.api + 1e-9)?;
    let ordered = budget.orders().iter().map(|order| order.contract);
    let contracts: Vec<Contract> =
        workload.settings().held.iter().map(Contract::held).chain(ordered).collect();
    for month in budget.months() {
        let running = || contracts.iter().filter(|contract| contract.runs_in(month.month));
        holds(
            "a month has its contracts' GPUs",
            month.reserved_gpus == running().map(|it| it.gpus).sum::<u64>(),
        )?;
        holds(
            "a month uses no more reserved GPUs than it has",
            month.design.fleet.reserved_gpus <= month.reserved_gpus,
        )?;
        same(
            "a month's reserved cost and its contracts",
            month.bill.reserved,
            running().map(Contract::per_month).sum(),
        )?;
    }
    customers(margins(workload, outcome), &outcome.cost)
}

pub fn of_all(whole: &Scenario, all: &[Planned]) -> Result<(), String> {
    let totals = Totals::of(all);
    costs(&totals.cost, &totals.budget)?;
    customers(margins_of(whole, all), &totals.cost)
}

fn costs(cost: &Cost, budget: &Budget) -> Result<(), String> {
    same("a month and its tiers", cost.per_month, cost.month().total())?;
    same("the headline and month 1", cost.per_month, budget.months()[0].bill.total())?;
    match budget.months().get(..12) {
        Some(year) => {
            same("a year and its months", cost.per_year, year.iter().map(|it| it.bill.total()).sum())
        }
        None => Ok(()),
    }
}

fn customers(margins: Option<Margins>, cost: &Cost) -> Result<(), String> {
    let Some(margins) = margins else { return Ok(()) };
    same("the cost to serve and the plan's cost", margins.total.cost, cost.per_month)?;
    same(
        "revenue and that by plan",
        margins.total.revenue,
        margins.plans.iter().map(|it| it.sums.revenue).sum(),
    )
}

fn same(what: &str, one: f64, other: f64) -> Result<(), String> {
    match (one - other).abs() <= 1e-6 * one.abs().max(other.abs()).max(1.0) {
        true => Ok(()),
        false => Err(format!("these disagree: {what}")),
    }
}

fn holds(what: &str, is_so: bool) -> Result<(), String> {
    if is_so { Ok(()) } else { Err(format!("this does not hold: {what}")) }
}
