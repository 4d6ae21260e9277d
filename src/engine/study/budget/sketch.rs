//! The budget of the first figure.

use super::{
    ledger::Budget,
    outline::{Given, Outline},
    serve::scaled,
    surface::Surface,
};
use crate::engine::{
    contracts::{contracts, gpus_in},
    design::{Design, FleetSize},
    study::{evaluator::Outcome, growth::Projection, runner::Runner},
    workload::Workload,
};

/// A first budget, with no evaluation: every month is like the first, in proportion.
pub async fn sketch(workload: &Workload, plan: &Outcome, runner: &impl Runner) -> (Budget, Outcome) {
    let (settings, outline) = (workload.settings(), Outline::new(workload, Projection::expected(workload)));
    let surface = Surface::in_proportion(settings, plan);
    let curves = outline.curves(|level| surface.at(level));
    let orders = outline.orders_holding(&curves, plan, runner).await;
    let signed = contracts(settings, &orders);
    let month = |(month, given): (u32, &Given)| {
        let (own, gpus) = (plan.design.fleet, gpus_in(&signed, month));
        // Where demand falls, a contract that ends is not replaced.
        let is_smaller = month > 1 && gpus < own.reserved_gpus;
        let fleet = if is_smaller { FleetSize::on_gpus(settings, gpus, own.max_burst_replicas) } else { own };
        let design =
            Design { fleet, ..plan.design }.with_units(own.provisioned.following(settings, given.level));
        (given.level, scaled(Outcome { design, ..*plan }, given.level, given.level))
    };
    outline.budget(&orders, &(1..).zip(&outline.months).map(month).collect::<Vec<_>>())
}
