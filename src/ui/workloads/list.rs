//! The workloads and their totals, and the choice of the one on screen.

use loadline::{
    chart::cost,
    engine::study::totals::Totals,
    explain::workloads::{self, HEADINGS},
};

use super::{editor, shared};
use crate::{budget_file, prelude::*, state::Overview};

const CHART_HEIGHT_PX: f64 = 170.0;

fn titles() -> Vec<String> {
    app().document.read().workloads.iter().flat_map(|it| &it.split.units).map(workloads::title).collect()
}

fn shown() -> usize {
    app().document.read().workloads.as_ref().map_or(0, |it| it.shown)
}

fn show(place: usize) {
    app().amend(|document| document.show_workload(place));
}

/// Beside every view's question.
pub fn chooser() -> AnyView {
    let options =
        || titles().into_iter().enumerate().map(|(place, title)| (place.to_string(), title)).collect();
    view! {
        <Show when=|| overview().is_several.get()>
            <div class="workload-chooser">
                <Select label="Workload" options value=|| shown().to_string() on_pick=|place: String| show(place.parse().unwrap_or(0)) />
            </div>
        </Show>
    }
    .into_any()
}

/// Above the inputs: whose they are.
pub fn scope() -> AnyView {
    let name = || app().document.read().workloads.as_ref().map(|it| it.unit().name.clone());
    let shared = || {
        let document = app().document.read();
        let shares_prices = document.workloads.as_ref().is_some_and(|it| it.split.shares_gpu_prices());
        match shares_prices && !document.scenario.settings.rules_out_gpus() {
            true => "Demand, growth, business, GPU prices and offers",
            false => "Demand, growth and business",
        }
    };
    view! {
        <Show when=|| overview().is_several.get()>
            <p class="hint scope">{shared}" apply to all workloads. The other inputs are those of "<b>{name}</b>"."</p>
        </Show>
    }
    .into_any()
}

pub fn card() -> AnyView {
    let of_all = |tell: fn(&Overview) -> String| {
        move || overview().shown.get().map(|all| tell(&all)).unwrap_or_default()
    };
    let caption = of_all(|all| workloads::next_step(&all.planned(), &all.coverage));
    let rows =
        Memo::new(|_| overview().shown.get().map(|all| workloads::rows(&all.planned())).unwrap_or_default());
    let count = Memo::new(|_| titles().len());
    let actions = || view! { <button on:click=|_| editor::open()>"Edit"</button> };
    let heading = |(column, text): (usize, &'static str)| view! { <th scope="col" class:num={(2..5).contains(&column)}>{text}</th> };
    view! {
        <div data-testid="workloads">
            <Card title="Workloads" caption actions>
                <div class="table rows workloads" class:outdated=|| !overview().is_confirmed.get() tabindex="0" role="group" aria-label="Workloads">
                    <table>
                        <thead><tr>{HEADINGS.into_iter().enumerate().map(heading).collect_view()}</tr></thead>
                        <tbody>{move || (0..=count.get()).map(|place| row(rows, place, place == count.get())).collect_view()}</tbody>
                    </table>
                </div>
                {shared::savings()}
            </Card>
        </div>
    }
    .into_any()
}

fn row(rows: Memo<Vec<[String; 6]>>, place: usize, is_total: bool) -> AnyView {
    let cell =
        move |column: usize| rows.read().get(place).map_or("–".to_owned(), |row| row[column].clone());
    let tone = move || {
        let all = overview().shown.get()?;
        let plans = if is_total { &all.plans[..] } else { all.plans.get(place..=place)? };
        let verdict = if is_total { Totals::of(&all.planned()).verdict } else { plans[0].outcome().verdict };
        plans.iter().all(|plan| plan.answer.is_settled).then(|| Tone::of(verdict).class())
    };
    let name = match is_total {
        true => "Total".into_any(),
        false => view! {
            <button class="link" aria-pressed=move || (shown() == place).to_string() on:click=move |_| show(place)>{move || titles().get(place).cloned()}</button>
        }
        .into_any(),
    };
    view! {
        <tr class:marked=move || shown() == place class:total=is_total>
            <th scope="row">{name}</th>
            <td>{move || cell(1)}</td>
            {move || cells([HEADINGS[2], HEADINGS[3], HEADINGS[4]], [cell(2), cell(3), cell(4)])}
            <td><span class=tone>{move || cell(5)}</span></td>
        </tr>
    }
    .into_any()
}

/// All workloads' budgets as one.
pub fn budget(all: Live<Overview>) -> AnyView {
    let budget = Memo::new(move |_| Totals::of(&all.read().planned()).budget);
    let chart = move || {
        let mut chart = cost::by_month(&budget.read()).height(CHART_HEIGHT_PX);
        "All workloads, by month and tier".clone_into(&mut chart.title);
        chart
    };
    let orders = move || TableData::from_rows(explain::budget::order_rows(&budget.read()));
    view! {
        <ChartCard chart actions=budget_file::button>
            <Show when=move || budget.read().has_orders()>
                <Fold summary="The orders of all workloads"><Table label="Orders of all workloads" data=orders /></Fold>
            </Show>
        </ChartCard>
    }
    .into_any()
}
