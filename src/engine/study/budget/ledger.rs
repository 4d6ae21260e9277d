//! A budget's months and orders.

use serde::{Deserialize, Serialize};

use super::{
    calibration::Calibration,
    unit_orders::{self, UnitOrder},
};
use crate::engine::{
    bill::{Bill, Cost},
    contracts::{Contract, MONTH_DAYS, Market, contracts, cost_in, gpus_in},
    design::Design,
    scenario::{
        Settings,
        contracts::{Held, LaterFleet, Order},
    },
    study::evaluator::Outcome,
    verdict::Verdict,
};

/// A year is always planned, however few months the budget shows.
pub const YEAR_MONTHS: u32 = 12;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Budget {
    pub(super) planned: Vec<Month>,
    /// In order of their start.
    pub(super) placed: Vec<Placed>,
    pub(super) shown_months: u32,
    pub(super) unit_orders: Vec<UnitOrder>,
    /// Kept for the outlook, if the months needed it.
    pub(super) calibration: Option<Calibration>,
    pub growth_per_month: f64,
    /// From now to month 1.
    pub start_days: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Month {
    pub month: u32,
    /// Its demand as a multiple of month 1's.
    pub level: f64,
    /// Under contract, whether the design uses them or not.
    pub reserved_gpus: u64,
    pub design: Design,
    pub bill: Bill,
    /// What is paid in it, which differs from its cost by prepayments.
    pub cash: f64,
    pub missed_share: f64,
    pub verdict: Verdict,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Placed {
    pub offer: String,
    pub contract: Contract,
    /// From now until it must be ordered. Below zero it cannot arrive in time.
    pub order_in_days: f64,
}

impl Budget {
    /// `served` has each month's level and outcome. An outcome prices reserved GPUs and units as if they were ordered for
    /// that month alone, so those two costs are taken from the orders instead.
    pub(super) fn new(
        settings: &Settings,
        growth_per_month: f64,
        orders: &[Order],
        served: &[(f64, Outcome)],
    ) -> Self {
        let (market, all) = (Market::new(settings), contracts(settings, orders));
        let unit_orders =
            unit_orders::orders_for(settings, served.iter().map(|(_, it)| it.design.fleet.provisioned));
        let month = |(month, (level, outcome)): (u32, &(f64, Outcome))| {
            let provisioned = unit_orders::cost_in(settings, &unit_orders, month);
            let bill = Bill { reserved: cost_in(&all, month), provisioned, ..outcome.cost.month() };
            let paid_ahead: f64 =
                all.iter().map(|contract| contract.cash_in(month)).sum::<f64>() - bill.reserved;
            Month {
                month,
                level: *level,
                reserved_gpus: gpus_in(&all, month),
                design: outcome.design,
                bill,
                cash: bill.total() + paid_ahead,
                missed_share: outcome.missed_share,
                verdict: outcome.verdict,
            }
        };
        let place = |order: &Order| Placed {
            offer: order.offer.clone(),
            contract: market.contract(order),
            order_in_days: market.days_to_order(market.quote(&order.offer), order.month),
        };
        Self {
            planned: (1..).zip(served).map(month).collect(),
            placed: orders.iter().filter(|order| order.gpus > 0).map(place).collect(),
            unit_orders,
            shown_months: settings.budget.months,
            calibration: None,
            growth_per_month,
            start_days: market.start_days,
        }
    }

    pub fn months(&self) -> &[Month] {
        &self.planned[..self.planned.len().min(self.shown_months as usize)]
    }

    /// Those that start within the budget.
    pub fn orders(&self) -> &[Placed] {
        &self.placed[..self.placed.partition_point(|order| order.contract.first_month <= self.shown_months)]
    }

    /// The same for provisioned throughput. Units by the hour are no orders.
    pub fn unit_orders(&self) -> impl Iterator<Item = &UnitOrder> {
        self.unit_orders.iter().filter(|order| order.months > 0 && order.first_month <= self.shown_months)
    }

    pub fn has_orders(&self) -> bool {
        !self.orders().is_empty() || self.unit_orders().next().is_some()
    }

    /// From now until a month begins.
    pub fn days_to(&self, month: u32) -> f64 {
        self.start_days + f64::from(month - 1) * MONTH_DAYS
    }

    pub fn total(&self) -> f64 {
        self.months().iter().map(|month| month.bill.total()).sum()
    }

    /// What the orders still cost after the last month.
    pub fn owed_after(&self) -> f64 {
        let for_units = self.unit_orders().fold(0.0, |sum, order| sum + order.cost_after(self.shown_months));
        self.orders().iter().fold(for_units, |sum, order| sum + order.contract.cost_after(self.shown_months))
    }

    pub fn per_year(&self) -> f64 {
        self.planned.iter().take(YEAR_MONTHS as usize).map(|month| month.bill.total()).sum()
    }

    /// Month 1's cost, at the prices of the contracts that were chosen and with the year that follows.
    pub(super) fn priced(&self, cost: Cost) -> Cost {
        let first = self.placed.iter().filter(|order| order.contract.first_month == 1);
        let units = self.unit_orders().filter(|order| order.first_month == 1);
        let (bill, for_units) = (self.planned[0].bill, units.fold(0.0, |sum, order| sum + order.total()));
        Cost {
            per_month: bill.total(),
            per_year: self.per_year(),
            reserved_per_month: bill.reserved,
            commitment: first.fold(for_units, |sum, order| sum + order.contract.total()),
            ..cost
        }
    }

    pub(super) fn as_orders(&self) -> Vec<Order> {
        let order = |it: &Placed| Order {
            month: it.contract.first_month,
            offer: it.offer.clone(),
            gpus: it.contract.gpus,
        };
        self.placed.iter().map(order).collect()
    }

    /// Writes the orders, and what changes in the fleet from month to month, into settings that fix month 1's.
    pub fn fix_in(&self, settings: &mut Settings) {
        let mut target_use = settings.autoscaler.target_use;
        let mut change = |pair: &[Month]| {
            let (before, now) = (pair[0].design.fleet, pair[1].design);
            let if_new = |before: u32, now: u32| (before != now).then_some(now);
            let wanted =
                Some(now.scaling.target_use).filter(|wanted| now.scales() && Some(*wanted) != target_use);
            target_use = wanted.or(target_use);
            LaterFleet {
                month: pair[1].month,
                reserved_replicas: if_new(before.committed_replicas, now.fleet.committed_replicas),
                max_burst_replicas: if_new(before.max_burst_replicas, now.fleet.max_burst_replicas),
                target_use: wanted,
            }
        };
        let is_change =
            |later: &LaterFleet| *later != LaterFleet { month: later.month, ..LaterFleet::default() };
        settings.budget.fleets = self.planned.windows(2).map(&mut change).filter(is_change).collect();
        settings.budget.orders = self.as_orders();
        self.fix_units_in(settings);
    }

    /// The same for units alone.
    pub fn fix_units_in(&self, settings: &mut Settings) {
        let by_month: Vec<_> = self.planned.iter().map(|month| month.design.fleet.provisioned).collect();
        unit_orders::fix_in(settings, &by_month);
    }

    /// The settings in which a month is the first: its demand, its contracts and its design.
    pub fn settings_in(&self, month: &Month, settings: &Settings) -> Settings {
        let mut then = month.design.applied_to(settings);
        let held = |contract: Contract| Held {
            name: String::new(),
            gpus: Some(contract.gpus),
            per_gpu_hour: Some(contract.per_gpu_hour),
            months_left: Some(contract.last_month() + 1 - month.month),
        };
        then.held = contracts(settings, &self.as_orders())
            .into_iter()
            .filter(|it| it.runs_in(month.month))
            .map(held)
            .collect();
        then.budget.orders.clear();
        unit_orders::hold_in(&mut then, &self.unit_orders, month.month);
        then.scale_demand(month.level);
        then
    }
}
