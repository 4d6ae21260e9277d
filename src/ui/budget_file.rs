//! The budget as a CSV for finance. It covers all workloads, as `loadline plan --budget` does.

use loadline::{engine::study::totals::Totals, explain::budget::ledger_rows, formats::export};

use crate::{browser, prelude::*};

pub fn button() -> AnyView {
    view! {
        <button class="quiet" disabled=|| !overview().is_confirmed.get() on:click=|_| untrack(download)>"Download the budget"</button>
    }
    .into_any()
}

fn download() {
    let rows = match (overview().confirmed(), settling().confirmed()) {
        (Some(all), _) => ledger_rows(&Totals::of(&all.planned()).budget),
        (None, Some(plan)) => ledger_rows(&plan.answer.budget),
        (None, None) => return,
    };
    let name = format!("{} budget", app().document.read().whole().settings.name);
    browser::download(&export::file_name(&name, "csv"), "text/csv", &export::csv(rows));
}
