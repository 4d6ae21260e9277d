//! The memo's part about all workloads.

use loadline::{
    engine::study::{headroom::ceiling, totals::Totals},
    explain::{bill, budget, workloads},
};

use super::shared::Shared;
use crate::prelude::*;

const MOST_MODELS: usize = 8;

/// `sections` are others that cover all workloads. It ends with the heading under which the workload on screen follows.
pub fn memo(shared: &Shared, sections: [Option<AnyView>; 2]) -> AnyView {
    let (overview, document) = (&shared.overview, app().document.get());
    let (all, models) = (overview.planned(), document.models());
    let table = |label: &'static str, data: TableData| view! { <Table label data=move || data.clone() /> };
    let alerts = all.iter().filter_map(|it| {
        let ceiling =
            ceiling(it.workload, it.answer.outcome.design.fleet).filter(|it| it.severity.is_some())?;
        Some(format!("{}: {}", it.unit.name, explain::headroom::summary(Some(&ceiling))))
    });
    let terms = all.iter().filter_map(workloads::terms);
    let total = Totals::of(&all).budget;
    let speed =
        [workloads::verdict(&all)].into_iter().chain(budget::later_months(&total)).collect::<Vec<_>>();
    let findings =
        terms.chain([budget::summary(&total), speed.join(" ")]).chain(shared.savings.clone()).chain(alerts);
    // With neither GPUs nor hardware of the user's own, the comparison would only be with the sample's model.
    let weighs_gpus =
        overview.plans.iter().any(|it| !it.buys_another_model() || !document.borrows_hardware(it.settings()));
    let hosting = (shared.has_api() && weighs_gpus).then(|| shared.hosting()).map(|(finding, data)| {
        view! { <section><h2>"API or self-host"</h2><p>{finding}</p>{table("API or self-host", data)}</section> }
    });
    let own = &document.whole().settings.prices;
    let bill = bill::has_bill(models, own).then(|| {
        let data = TableData::from_rows(bill::table(models, own, MOST_MODELS));
        view! { <section><h2>"The bill"</h2><p>{bill::summary(models)}</p>{table("The bill", data)}</section> }
    });
    view! {
        <p class="decision">{overview.headline()}</p>
        <p class="next-step">{workloads::next_step(&all, &overview.coverage)}</p>
        {table("Workloads", TableData::new(workloads::HEADINGS, workloads::rows(&all)))}
        <ul class="findings">{findings.map(|line| view! { <li>{line}</li> }).collect_view()}</ul>
        {sections}
        {hosting}
        {bill}
        <h2>{document.workloads.as_ref().map(|it| workloads::title(it.unit()))}" in detail"</h2>
    }
    .into_any()
}
