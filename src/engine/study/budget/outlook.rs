//! The budget against a wrong forecast: its orders, and two plainer ways to sign, under three rates of growth.

use serde::{Deserialize, Serialize};

use super::{basis::Basis, curve::Curve, ledger::Budget, level::Burst, outline::Outline, surface::Surface};
use crate::engine::{
    contracts::{contracts, cost_in, gpus_in},
    design::BurstPool,
    scenario::contracts::Order,
    stats::ratio,
    study::{
        evaluator::{Evaluator, Outcome},
        growth::{Growth, Projection},
        runner::Runner,
    },
    verdict::Verdict,
};

/// Low and high growth lie half of the expected growth from it, and at least this far: 10% a month gives 5% and 15%,
/// and none gives -3% and 3%.
const LEAST_SPREAD: f64 = 0.03;
/// Places in [`Outlook::growth`].
const EXPECTED: usize = 1;
const HIGH: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signing {
    AsScheduled,
    /// From month 1, as many GPUs as the schedule ever has on order.
    EverythingNow,
    Nothing,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outlook {
    /// Low, expected and high, a month.
    pub growth: [f64; 3],
    pub ways: Vec<Way>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Way {
    pub signing: Signing,
    pub gpus_now: u64,
    pub owed_after: f64,
    /// Under each rate of growth.
    pub cases: [Case; 3],
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Case {
    /// Of the budget's months. `None` if some miss the target, since unserved requests have no price. The budget's own
    /// orders under the expected growth always have their total.
    pub total: Option<f64>,
    /// Over the schedule that would have been chosen for this growth.
    pub extra: Option<f64>,
    /// What is paid for reserved GPUs beyond that schedule's.
    pub stranded: f64,
    pub months_missed: Vec<u32>,
}

/// The orders stay as they are, and the burst pool follows the demand.
pub async fn outlook(
    evaluator: &Evaluator,
    plan: &Outcome,
    budget: &Budget,
    runner: &impl Runner,
) -> Outlook {
    let (own, shown) = (evaluator.settings(), budget.months().len());
    let open = evaluator.workload().with_terms(|settings| *settings = settings.with_open_pools());
    let growth = rates(Growth::of(&open));
    let outlines = growth.map(|rate| Outline::new(&open, Projection::new(own, rate)));
    let given = Outline::new(evaluator.workload(), Projection::new(own, growth[EXPECTED])).months[0];
    // A burst pool that the scenario's author fixed stays so. One that was fixed along with the reserved pool, as in a
    // saved plan, was sized for one forecast only, and is chosen anew for the others.
    let is_a_limit =
        given.reserved_gpus.is_none() || budget.months().iter().all(|month| !month.design.scales());
    let burst = if is_a_limit { given.burst } else { Burst { pool: BurstPool::Open, target_use: None } };
    let levels: Vec<f64> = outlines.iter().flat_map(Outline::levels).collect();
    let surface = match evaluator.workload().has_demand() {
        true => {
            Surface::measure(&Basis::new(evaluator, plan, budget.calibration), burst, &levels, false, runner)
                .await
        }
        false => Surface::in_proportion(own, plan),
    };
    let curves = outlines.each_ref().map(|outline| outline.curves(|level| surface.at(level)));
    let scheduled = budget.as_orders();
    let held = |month: u32| gpus_in(&contracts(own, &[]), month);
    let most = budget.months().iter().map(|month| month.reserved_gpus - held(month.month)).max().unwrap_or(0);
    let level: Vec<Curve> = (1..=curves[EXPECTED].len() as u32)
        .map(|month| Curve::needing((most + held(month)) as f64, 0.0))
        .collect();
    let signings = [
        (Signing::AsScheduled, scheduled.clone()),
        (Signing::EverythingNow, outlines[EXPECTED].orders(&level, &[], 1, runner).await),
        (Signing::Nothing, Vec::new()),
    ];
    let was_chosen = given.reserved_gpus.is_none() || !own.budget.fleets.is_empty();
    let mut in_hindsight = Vec::new();
    for (index, (outline, curves)) in outlines.iter().zip(&curves).enumerate() {
        in_hindsight.push(if index == EXPECTED && was_chosen {
            scheduled.clone()
        } else {
            outline.orders(curves, &[], 1, runner).await
        });
    }
    // The surface is held to the budget's own figure, which is from whole periods.
    let missed: Vec<u32> =
        budget.months().iter().filter(|it| it.verdict == Verdict::Misses).map(|it| it.month).collect();
    let total = |case: usize, orders: &[Order]| outlines[case].cost(&curves[case][..shown], orders);
    let to_budget = if missed.is_empty() { ratio(budget.total(), total(EXPECTED, &scheduled)) } else { 1.0 };
    let scheduled_contracts = contracts(own, &scheduled);
    let way = |(signing, orders): &(Signing, Vec<Order>)| {
        let all = contracts(own, orders);
        let case = |case: usize| {
            let best = contracts(own, &in_hindsight[case]);
            let months = || 1..=shown as u32;
            let beyond =
                |month: u32| 1.0 - ratio(gpus_in(&best, month) as f64, gpus_in(&all, month) as f64).min(1.0);
            // A month with no more demand and no fewer GPUs than the budget's fares no worse.
            let misses =
                |month: &u32| match curves[case][*month as usize - 1].allows(gpus_in(&all, *month) as f64) {
                    _ if case == EXPECTED && *orders == scheduled => missed.contains(month),
                    // The curves of a plan that misses say only where a month is no worse than it.
                    true => !plan.meets_target() && missed.contains(month),
                    false => {
                        case == HIGH
                            || gpus_in(&all, *month) < gpus_in(&scheduled_contracts, *month)
                            || missed.contains(month)
                    }
                };
            let months_missed: Vec<u32> = months().filter(misses).collect();
            let priced = months_missed.is_empty().then(|| to_budget * total(case, orders));
            Case {
                total: if case == EXPECTED && *orders == scheduled { Some(budget.total()) } else { priced },
                extra: priced.map(|priced| priced - to_budget * total(case, &in_hindsight[case])),
                stranded: months().fold(0.0, |sum, month| sum + beyond(month) * cost_in(&all, month)),
                months_missed,
            }
        };
        let ordered =
            || all[own.held.len()..].iter().filter(|contract| contract.first_month as usize <= shown);
        Way {
            signing: *signing,
            gpus_now: ordered()
                .filter(|contract| contract.first_month == 1)
                .map(|contract| contract.gpus)
                .sum(),
            owed_after: ordered().fold(0.0, |sum, contract| sum + contract.cost_after(shown as u32)),
            cases: std::array::from_fn(case),
        }
    };
    // Where the schedule has no later order, there is nothing to bring forward.
    let ways = signings.iter().filter(|(signing, orders)| {
        *signing != Signing::EverythingNow || !(orders.is_empty() || *orders == scheduled)
    });
    Outlook { growth, ways: ways.map(way).collect() }
}

fn rates(growth: Growth) -> [f64; 3] {
    let [low, expected, high] = growth.rates().unwrap_or_default();
    let spread = (0.5 * expected.abs()).max(LEAST_SPREAD);
    [low.min(expected - spread).max(-0.95), expected, high.max(expected + spread)]
}
