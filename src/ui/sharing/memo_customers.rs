//! The memo's section on customers and pricing.

use loadline::{
    chart::cost::cumulative_margin,
    engine::study::customers::{margins, suggestion},
    explain::customers,
};

use crate::prelude::*;

/// `None` for a plan that has no revenue from customers. It has a chart if that is given a height.
pub fn section(plan: &Plan, chart_px: Option<f64>) -> Option<AnyView> {
    let margins =
        overview().confirmed().map_or_else(|| margins(&plan.workload, plan.outcome()), |all| all.margins());
    let margins = margins.filter(|margins| margins.total.revenue > 0.0)?;
    let (ranked, target) = (margins.ranked(), plan.settings().business.target_margin);
    let opening =
        [customers::finding(&margins), customers::losses(&margins), customers::worst(&margins, &ranked)]
            .join(" ");
    let advice =
        [customers::limits(&margins), customers::suggestion(&margins, target, &suggestion(&margins, target))]
            .concat();
    let basis = [
        vec![customers::rule(&margins)],
        customers::assumptions(&app().document.read().whole().settings, &margins),
    ]
    .concat()
    .join(" ");
    let table = TableData::from_rows(customers::plan_rows(&margins));
    let chart = chart_px.map(|height| cumulative_margin(&margins, &ranked).height(height));
    let view = view! {
        <section class="stack" data-testid="memo-customers">
            <h2>"Customers and pricing"</h2>
            <p>{opening}</p>
            <Table label="Margin by plan, in the memo" data=move || table.clone() />
            <ul class="findings">{advice.into_iter().map(|line| view! { <li>{line}</li> }).collect_view()}</ul>
            <p class="hint">{basis}</p>
        </section>
        {chart.map(|chart| view! { <ChartCard chart=move || chart.clone() /> })}
    };
    Some(view.into_any())
}
