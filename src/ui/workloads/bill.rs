//! The bill check, and the question about each model that has no price.

use loadline::{
    engine::split::{pricing, proposal},
    explain::bill,
};

use super::prices;
use crate::{
    document::{Document, models},
    prelude::*,
};

const MOST_ROWS: usize = 8;
const MOST_ASKED: usize = 4;

fn of_document<T: PartialEq + Send + Sync + 'static>(read: fn(&Document) -> T) -> Memo<T> {
    Memo::new(move |_| read(&app().document.read()))
}

pub fn card() -> AnyView {
    let has_bill = of_document(|it| bill::has_bill(it.models(), &it.whole().settings.prices));
    // Someone who gave their own hardware hosts these models, and needs no question about token prices.
    let is_of_use =
        of_document(|it| proposal::has_several(it.models()) && it.borrows_hardware(&it.scenario.settings));
    (move || (has_bill.get() || is_of_use.get()).then(|| untrack(|| content(has_bill)))).into_any()
}

fn content(has_bill: Memo<bool>) -> AnyView {
    let caption = of_document(|it| bill::summary(it.models()));
    let is_whole = RwSignal::new(false);
    let data = move || {
        let document = app().document.read();
        let most = if is_whole.get() { 1_000 } else { MOST_ROWS };
        TableData::from_rows(bill::table(document.models(), &document.whole().settings.prices, most))
    };
    let has_more = of_document(|it| it.models().len() > MOST_ROWS + 1);
    let goes_by_model = of_document(|it| it.workloads.as_ref().is_some_and(|it| it.split.goes_by_model()));
    let rates_differ = of_document(|it| bill::rates_differ(it.models(), &it.whole().settings.prices));
    let has_own = of_document(|it| {
        it.models().iter().any(|model| {
            model.listed.is_some() && it.whole().settings.prices.iter().any(|price| price.model == model.name)
        })
    });
    let can_take_price = of_document(|it| it.workloads.is_none() && !proposal::has_several(it.models()));
    let take_billed = |_| {
        app().try_change(|document| {
            let prices = pricing::at_billed_rates(&document.whole().settings, document.models());
            document.edit_settings(|settings| settings.prices = prices)
        })
    };
    let actions = move || {
        view! {
            <button class="link" hidden=move || !has_own.get() on:click=|_| app().try_change(models::back_to_list_prices)>"Back to list prices"</button>
            <button hidden=move || !(rates_differ.get() && goes_by_model.get()) on:click=take_billed>"Use the billed rates"</button>
            <button hidden=move || !can_take_price.get() on:click=|_| app().try_change(models::split_by_model)>"Plan at this price"</button>
            <button on:click=|_| prices::open()>"Prices"</button>
        }
    };
    view! {
        <div data-testid="bill">
            <Card title="The bill" caption=move || caption.get() actions>
                <Show when=move || has_bill.get()>
                    <Table label="The bill" data />
                    <div hidden=move || !has_more.get()>
                        <button class="link" on:click=move |_| is_whole.update(|it| *it = !*it)>{move || if is_whole.get() { "Show fewer" } else { "Show every model" }}</button>
                    </div>
                </Show>
                {questions()}
            </Card>
        </div>
    }
    .into_any()
}

fn questions() -> AnyView {
    let unknown = of_document(|it| {
        let all = bill::unknown(it.models(), &it.whole().settings.prices);
        all.into_iter().map(|model| model.name.clone()).collect::<Vec<_>>()
    });
    let more = move || {
        let more = unknown.read().len().checked_sub(MOST_ASKED).filter(|more| *more > 0)?;
        Some(
            view! { <p class="hint">{format!("{} without a price can be found under Prices.", words::plural(more as f64, "smaller model"))}</p> },
        )
    };
    view! {
        <Show when=move || !unknown.read().is_empty()>
            <div class="stack asked">
                <p>"The list does not know these models. If you pay by the token, what does a million cost?"</p>
                <For each=move || unknown.get().into_iter().take(MOST_ASKED) key=String::clone children=question />
                {more}
            </div>
        </Show>
    }
    .into_any()
}

fn question(model: String) -> AnyView {
    let name = StoredValue::new(model.clone());
    let is_left_out = move || models::is_left_out(&app().document.read(), &name.read_value());
    view! {
        <div class="row" role="group" aria-label=model.clone()>
            <b>{model.clone()}</b>
            {prices::main_fields(&model)}
            <button hidden=move || !is_left_out() on:click=move |_| app().try_change(|it| models::add_model(it, &name.get_value(), false))>"We host it"</button>
        </div>
    }
    .into_any()
}
