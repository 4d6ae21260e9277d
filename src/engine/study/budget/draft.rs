//! From the plan for month 1 to its budget.

use super::{
    basis::Basis,
    curve::Curve,
    ledger::Budget,
    outline::{Given, Outline},
    serve::{Served, scaled, serve},
    surface::Surface,
    units::UnitDraft,
};
use crate::engine::{
    contracts::{contracts, gpus_in},
    design::{FleetSize, Purchase},
    scenario::{Settings, contracts::Order},
    study::{
        evaluator::{Evaluator, Outcome},
        growth::Projection,
        runner::Runner,
    },
};

/// Month 1 keeps the search's count unless another saves this share of the months that are planned.
const WORTH_ANOTHER_COUNT: f64 = 0.005;
/// How often the orders are chosen anew after a month has turned out to need more.
const MOST_REPAIRS: usize = 3;

/// The months' costs, and the orders for month 1.
pub struct Draft<'a> {
    basis: Basis<'a>,
    outline: Outline<'a>,
    curves: Vec<Curve>,
    /// The orders that give month 1 the plan's count, with the scenario's own for later months.
    first_orders: Vec<Order>,
    /// The same for another count, where that is cheaper in the long run.
    other_orders: Option<Vec<Order>>,
    units: UnitDraft,
    /// For month 1, where they are cheaper in the long run than the plan's.
    other_units: Option<Purchase>,
}

impl<'a> Draft<'a> {
    pub async fn new(evaluator: &'a Evaluator, plan: &Outcome, runner: &impl Runner) -> Self {
        let (settings, workload) = (evaluator.settings(), evaluator.workload());
        let outline = Outline::new(workload, Projection::expected(workload));
        let basis = Basis::new(evaluator, plan, None);
        let open = outline.months.iter().find(|month| month.reserved_gpus.is_none());
        // With no growth and nothing to choose from, every month is the first again.
        let repeats = outline.levels().iter().all(|level| *level == 1.0)
            && (settings.held.len(), settings.offers.len(), settings.budget.orders.len()) == (0, 0, 0);
        let surface = match open.filter(|_| !repeats && workload.has_demand()) {
            Some(month) => {
                Surface::measure(
                    &basis,
                    month.burst,
                    &outline.levels(),
                    outline.market.can_order_for_month_one(),
                    runner,
                )
                .await
            }
            None => Surface::in_proportion(settings, plan),
        };
        let curves = outline.curves(|level| surface.at(level));
        let as_planned = outline.orders_holding(&curves, plan, runner).await;
        let free = outline.orders(&curves, &settings.budget.orders, 1, runner).await;
        let planned_cost = |orders: &[Order]| outline.cost(&curves[..outline.months.len()], orders);
        let replicas = |orders: &[Order]| {
            FleetSize::on_gpus(settings, gpus_in(&contracts(settings, orders), 1), 0).reserved_replicas
        };
        let differs = |orders: &[Order]| replicas(orders) != plan.design.fleet.reserved_replicas;
        // Under falling demand a smaller order wins even by a little, since its surplus lies past the months that are priced.
        let saves = replicas(&free) < replicas(&as_planned) && outline.projection.growth_per_month < 0.0
            || planned_cost(&free) < (1.0 - WORTH_ANOTHER_COUNT) * planned_cost(&as_planned);
        let best = if saves { &free } else { &as_planned };
        let other_orders = (outline.months[0].reserved_gpus.is_none() && differs(best))
            .then(|| up_to_month_one(settings, best));
        let units = UnitDraft::new(&basis, &outline, runner).await;
        let other_units = units.other_first_month(&outline, plan.design.fleet.provisioned, runner).await;
        let first_orders = up_to_month_one(settings, &as_planned);
        Self { first_orders, other_orders, basis, outline, curves, units, other_units }
    }

    /// The settings with month 1's orders and count fixed, where the months ahead call for another count than the plan's.
    pub fn other_first_month(&self) -> Option<Settings> {
        let mut settings = self.outline.settings.clone();
        self.other_units.iter().for_each(|units| units.write_in(&mut settings));
        // The GPUs were scheduled beside the plan's units, and keep their count.
        settings.budget.orders =
            self.other_orders.clone().or(self.other_units.map(|_| self.first_orders.clone()))?;
        settings.fleet.reserved_replicas = Some(FleetSize::signed_replicas(&settings));
        Some(settings)
    }

    /// The budget, and the plan at its prices. `is_other` says that the plan is for [`Self::other_first_month`].
    ///
    /// The orders rest on a sample of days. A month that turns out to need more over the whole period raises its curve, and
    /// the orders are chosen again.
    pub async fn finish(mut self, plan: &Outcome, is_other: bool, runner: &impl Runner) -> (Budget, Outcome) {
        if *plan != self.basis.plan {
            self.basis = Basis::new(self.basis.evaluator, plan, None);
        }
        let settings = self.outline.settings;
        let signed = self.other_orders.take().filter(|_| is_other).unwrap_or(self.first_orders.clone());
        let mut unit_draft = std::mem::take(&mut self.units);
        let (mut known, mut repairs) = (Vec::<((Given, Purchase), Served)>::new(), 0);
        loop {
            let orders = self.outline.orders(&self.curves, &signed, 2, runner).await;
            let (all, mut served, mut is_short) = (contracts(settings, &orders), Vec::new(), false);
            let with_gpus = |month: u32, given: &Given| Given {
                reserved_gpus: Some(given.reserved_gpus.unwrap_or(u64::MAX).min(gpus_in(&all, month))),
                ..*given
            };
            let units = unit_draft.by_month(&self.outline, plan.design.fleet.provisioned, runner).await;
            known.push((
                (with_gpus(1, &self.outline.months[0]), units[0]),
                Served { outcome: *plan, wanted_gpus: None },
            ));
            for (month, given) in (1..).zip(&self.outline.months) {
                runner.pause().await;
                let key = (with_gpus(month, given), units[month as usize - 1]);
                let found = known.iter().rev().find(|(known, _)| *known == key).map(|(_, found)| *found);
                let found = found.unwrap_or_else(|| {
                    let level = self.basis.level(given.level, key.1);
                    let found =
                        serve(&self.outline.market, &level, &key.0, given.reserved_gpus.is_none(), plan);
                    if plan.meets_target() && !found.outcome.meets_target() && found.wanted_gpus.is_none() {
                        is_short |= unit_draft.mend(month, &level, &found.outcome.design);
                    }
                    let found = Served {
                        outcome: scaled(found.outcome, self.basis.calibration().cost_times, 1.0),
                        ..found
                    };
                    known.push((key, found));
                    found
                });
                if let Some(gpus) = found.wanted_gpus.map(|gpus| gpus as f64) {
                    let curve = &mut self.curves[month as usize - 1];
                    is_short |= gpus > curve.fewest_gpus();
                    *curve = curve.not_below(gpus);
                }
                served.push((given.level, found.outcome));
            }
            if !is_short || repairs == MOST_REPAIRS {
                let (budget, outcome) = self.outline.budget(&orders, &served);
                return (Budget { calibration: self.basis.known_calibration(), ..budget }, outcome);
            }
            repairs += 1;
        }
    }
}

/// The orders for month 1, and the scenario's own for later months.
fn up_to_month_one(settings: &Settings, orders: &[Order]) -> Vec<Order> {
    let later = settings.budget.orders.iter().filter(|order| order.month > 1);
    orders.iter().filter(|order| order.month == 1).chain(later).cloned().collect()
}
