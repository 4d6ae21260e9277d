//! The budget of the first figure.

use super::{
    ledger::Budget,
    outline::{Given, Outline},
    serve::scaled,
    surface::Surface,
};
use crate::engine::{
    study::{evaluator::Outcome, growth::Projection, runner::Runner},
    workload::Workload,
};

/// A first budget, with no evaluation: every month is like the first, in proportion.
pub async fn sketch(workload: &Workload, plan: &Outcome, runner: &impl Runner) -> (Budget, Outcome) {
    let (settings, outline) = (workload.settings(), Outline::new(workload, Projection::expected(workload)));
    let surface = Surface::in_proportion(settings, plan);
    let curves = outline.curves(|level| surface.at(level));
    let orders = outline.orders_holding(&curves, plan, runner).await;
    let month = |given: &Given| {
        let design = plan.design.with_units(plan.design.fleet.provisioned.following(settings, given.level));
        (given.level, scaled(Outcome { design, ..*plan }, given.level, given.level))
    };
    outline.budget(&orders, &outline.months.iter().map(month).collect::<Vec<_>>())
}
