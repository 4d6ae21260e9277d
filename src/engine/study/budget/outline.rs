//! What a scenario says of each month ahead, and the orders that follow from the months' costs.

use super::{
    curve::Curve,
    ledger::{Budget, YEAR_MONTHS},
    level::{Burst, beside_reserved},
    schedule::{Problem, schedule},
};
use crate::engine::{
    contracts::{Market, contracts, cost_in, gpus_in, orders_for},
    design::{Design, FleetSize, Pools},
    scenario::{Settings, contracts::Order},
    stats::sort_by,
    study::{evaluator::Outcome, growth::Projection, runner::Runner},
    workload::Workload,
};

pub struct Outline<'a> {
    pub settings: &'a Settings,
    pub projection: Projection,
    pub market: Market,
    /// The months that are planned.
    pub months: Vec<Given>,
}

/// What the scenario says of one month.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Given {
    pub level: f64,
    /// Where the scenario fixes the reserved pool.
    pub reserved_gpus: Option<u64>,
    pub burst: Burst,
}

impl<'a> Outline<'a> {
    pub fn new(workload: &'a Workload, projection: Projection) -> Self {
        let (settings, need) = (workload.settings(), &workload.need.ranked);
        let (mut fleet, mut target_use) = (settings.fleet.clone(), settings.autoscaler.target_use);
        let given = |month: u32| {
            for later in settings.budget.fleets.iter().filter(|later| later.month == month) {
                fleet.reserved_replicas = later.reserved_replicas.or(fleet.reserved_replicas);
                fleet.max_burst_replicas = later.max_burst_replicas.or(fleet.max_burst_replicas);
                target_use = later.target_use.or(target_use);
            }
            let level = projection.level(month);
            let pools = Pools::at_level(&fleet, need, level);
            let signed = gpus_in(&contracts(settings, &settings.budget.orders), month);
            // A fleet that is fixed whole has the usual rules.
            let usual =
                pools.are_fixed().then(|| Design::new(settings, FleetSize::default()).scaling.target_use);
            Given {
                level,
                reserved_gpus: pools
                    .committed_replicas
                    .map(|replicas| FleetSize::gpus_for(settings, replicas, signed)),
                burst: Burst { pool: pools.burst, target_use: target_use.or(usual) },
            }
        };
        let months = (1..=settings.budget.months.max(YEAR_MONTHS)).map(given).collect();
        Self { settings, market: Market::new(settings), projection, months }
    }

    pub fn levels(&self) -> Vec<f64> {
        self.months.iter().map(|month| month.level).collect()
    }

    /// A curve for each month that is planned, and then for as many as the longest order can last, so that an order in the
    /// last months is judged over its whole term. No growth is counted on in those, and a decline goes on.
    pub fn curves(&self, at_level: impl Fn(f64) -> Curve) -> Vec<Curve> {
        let longest = self.market.quotes.iter().map(|quote| quote.months).max().unwrap_or(1);
        let (planned, last) = (self.months.len() as u32, self.months[self.months.len() - 1]);
        let later = (planned + 1..planned + longest)
            .map(|month| Given { level: self.projection.level(month).min(last.level), ..last });
        let spares = FleetSize::gpus_for(self.settings, 0, 0) as f64;
        let curve = |given: Given| match given.reserved_gpus {
            Some(gpus) => Curve::needing(gpus as f64, 0.0),
            None => at_level(given.level).not_below(spares),
        };
        self.months.iter().copied().chain(later).map(curve).collect()
    }

    /// `signed`, and the cheapest further orders that start in `first_month` or later.
    pub async fn orders(
        &self,
        curves: &[Curve],
        signed: &[Order],
        first_month: u32,
        runner: &impl Runner,
    ) -> Vec<Order> {
        let (settings, all) = (self.settings, contracts(self.settings, signed));
        let replica = u64::from(settings.deployment.gpus());
        let usable =
            |gpus: u64| if settings.fleet.gpus_per_node.is_some() { gpus } else { gpus / replica * replica };
        let months: Vec<_> =
            (1..).zip(curves).map(|(month, curve)| (curve.clone(), usable(gpus_in(&all, month)))).collect();
        let starts = |quote| {
            let is_open =
                |month: &u32| self.market.days_to_order(quote, *month) >= -1e-9 && *month >= first_month;
            let turns = (1..=months.len() as u32).step_by(settings.budget.order_every_months as usize);
            (quote, turns.filter(is_open).map(|month| month as usize - 1).collect())
        };
        let quotes: Vec<_> = self.market.quotes.iter().map(starts).collect();
        let chosen = schedule(
            &Problem { months: &months, decided_months: self.months.len(), quotes: &quotes },
            runner,
        )
        .await;
        let new = chosen.into_iter().map(|it| Order {
            month: it.month as u32 + 1,
            offer: quotes[it.quote].0.name.clone(),
            gpus: it.gpus,
        });
        let mut orders: Vec<Order> = signed.iter().cloned().chain(new).collect();
        sort_by(&mut orders, |a, b| a.month.cmp(&b.month));
        orders
    }

    /// The cheapest orders with which month 1 has the plan's GPUs.
    pub async fn orders_holding(&self, curves: &[Curve], plan: &Outcome, runner: &impl Runner) -> Vec<Order> {
        let (settings, gpus) = (self.settings, plan.design.fleet.reserved_gpus);
        let first = Curve::needing(gpus as f64, beside_reserved(&plan.cost));
        // A fleet that is fixed is taken to be there, even if no offer could bring it in time.
        let signed = if self.market.can_order_for_month_one() {
            settings.budget.orders.clone()
        } else {
            orders_for(settings, gpus)
        };
        self.orders(&[&[first], &curves[1..]].concat(), &signed, 1, runner).await
    }

    /// The budget of these orders, and month 1's outcome at its prices. `served` has each month's level and outcome.
    pub fn budget(&self, orders: &[Order], served: &[(f64, Outcome)]) -> (Budget, Outcome) {
        let (budget, plan) =
            (Budget::new(self.settings, self.projection.growth_per_month, orders, served), served[0].1);
        let cost = budget.priced(plan.cost);
        (budget, Outcome { cost, ..plan })
    }

    /// What the months that have a curve cost under these orders.
    pub fn cost(&self, curves: &[Curve], orders: &[Order]) -> f64 {
        let all = contracts(self.settings, orders);
        (1..)
            .zip(curves)
            .map(|(month, curve)| cost_in(&all, month) + curve.cost(gpus_in(&all, month) as f64))
            .sum()
    }
}
