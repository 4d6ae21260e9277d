//! The budget's orders and months, other hardware on offer, and the schedule under other growth.

use std::sync::Arc;

use loadline::{
    engine::study::{budget::Outlook, other_hardware::OtherHardware},
    explain::budget,
    worker::jobs::plan::FindOtherHardware,
};

use crate::{budget_file, inputs::Input, prelude::*};

pub fn cards(plan: Live<Plan>) -> AnyView {
    let orders = move || TableData::from_rows(budget::order_rows(&plan.read().answer.budget));
    let months = move || TableData::from_rows(budget::month_rows(&plan.read().answer.budget));
    let has_orders = Memo::new(move |_| plan.read().answer.budget.has_orders());
    let may_have_gpus = Memo::new(move |_| !plan.read().settings().rules_out_gpus());
    let has_other_hardware = Memo::new(move |_| {
        plan.with(|plan| {
            plan.settings()
                .offers
                .iter()
                .any(|offer| offer.other_hardware(&plan.settings().deployment).is_some())
        })
    });
    let caption = move || {
        plan.with(|plan| {
            let (settings, found) = (plan.settings(), &plan.answer.budget);
            let (signing, unused) =
                (budget::signing(settings, found), budget::unused_offers(settings, found));
            [vec![signing], budget::endings(settings, found), Vec::from_iter(unused)].concat().join(" ")
        })
    };
    let actions = || view! { <Show when=|| !overview().is_several.get()>{budget_file::button()}</Show> };
    view! {
        <Card title="Orders and months" caption actions>
            <Show when=move || has_orders.get()><Table label="Orders" data=orders /></Show>
            <Fold summary="Each month in figures"><Table label="Months" data=months /></Fold>
            <Show when=move || may_have_gpus.get()><Fold summary="Beside signing everything now, or nothing">{outlook()}</Fold></Show>
        </Card>
        <Show when=move || has_other_hardware.get()>{other_hardware()}</Show>
    }
    .into_any()
}

/// The budget's length and the timing of orders, folded because few users change them.
pub fn timing() -> AnyView {
    let inputs = || {
        ["budget.months", "budget.order_every_months", "runway.lead_time_days"]
            .map(|key| view! { <Input key /> })
    };
    view! { <div class="section"><Fold summary="Months and lead time">{inputs()}</Fold></div> }.into_any()
}

fn other_hardware() -> AnyView {
    let study = Study::new(|plan: Arc<Plan>, task| async move {
        plan.study("", task, |subject, _| FindOtherHardware { subject }).await
    });
    studied(study, "Planning on each hardware", |found: Live<Found<Arc<Vec<OtherHardware>>>>| {
        let caption =
            move || found.with(|found| budget::other_hardware(&found.plan.answer.budget, &found.value));
        let rows = move || {
            found.with(|found| budget::hardware_rows(found.plan.settings(), &found.plan.answer, &found.value))
        };
        view! {
            <Card title="Other hardware on offer" caption>
                <Table label="Hardware on offer" data=move || TableData::from_rows(rows()).mark(Some(0)) />
            </Card>
        }
        .into_any()
    })
}

pub fn outlook() -> AnyView {
    studied(crate::studies::outlook(), "Trying other growth", |found: Live<Found<Arc<Outlook>>>| {
        let rows = move || TableData::from_rows(budget::outlook_rows(&found.read().value)).mark(Some(0));
        view! {
            <Card title="If growth is otherwise" caption=move || budget::outlook(&found.read().value)>
                <Table label="Ways to sign" data=rows />
                <p class="hint">"The orders stay, and the burst pool follows the demand. Extra is the cost over the right orders for that growth. Stranded is what the GPUs beyond those cost."</p>
            </Card>
        }
        .into_any()
    })
}
