//! The Plan view: what to sign, why that many, and whether to host at all.

mod alternatives;
mod borrowed;
pub mod budget;
pub mod commitment;
mod decision;
mod deploy;
pub mod provisioned;
pub mod sourcing;

use loadline::chart::{cost, sizing};

use crate::{prelude::*, sharing, usage, warnings, workloads};

/// Low enough that the chart fits on the first screen of a window 900 px high.
const CHART_HEIGHT_PX: f64 = 190.0;

/// The first screen.
pub fn lead(plan: Live<Plan>) -> AnyView {
    view! {
        <div class="first-screen">
            {decision::card(plan)}
            <ChartCard chart=move || cost::by_month(&plan.read().answer.budget).height(CHART_HEIGHT_PX) />
            <div class="before-signing">{workloads::offer_to_split()}<Show when=|| !overview().is_several.get()>{warnings::notice()}</Show> {usage::pointer_to_warnings()} {borrowed::card(plan)}</div>
        </div>
        {sharing::review()}
    }
    .into_any()
}

pub fn view(plan: Live<Plan>) -> AnyView {
    view! {
        {provisioned::cards(plan)}
        {workloads::bill_of_one()}
        {budget::cards(plan)}
        {alternatives::card()}
        <ChartCard chart=move || plan.with(|plan| sizing::timeline(&plan.workload, plan.outcome())) />
        {deploy::card()}
    }
    .into_any()
}
