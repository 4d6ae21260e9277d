//! The levers: their ranking, their switches and their settings.

use std::sync::Arc;

use loadline::{
    chart::what_if as charts,
    engine::{
        param::Kind,
        scenario::Settings,
        study::levers::{Lever, RankedLever, Ranking, pulled},
        workload::Workload,
    },
    explain::levers,
    worker::jobs::plan::RankLevers,
};

use crate::{
    inputs::{Input, Inputs},
    prelude::*,
};

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Money,
    Gpus,
    Hierarchy,
}

type Ranked = Study<Arc<Ranking>>;

pub fn view(plan: Live<Plan>) -> AnyView {
    let study: Ranked = Study::new(|plan: Arc<Plan>, task| async move {
        plan.study("", task, |subject, answer| RankLevers { subject, answer }).await
    });
    let is_stale = Memo::new(move |_| !study.is_current.get());
    let load = move || {
        let workload = app().workload.read();
        charts::load_with_levers(
            &workload,
            without_levers(&workload).as_ref(),
            plan.read().fleet().max_gpus > 0,
        )
    };
    let order = RwSignal::new(Order::Money);
    let orders =
        vec![(Order::Money, "By money"), (Order::Gpus, "By GPUs"), (Order::Hierarchy, "Cheapest to try")];
    view! {
        <div class="half chart-cell" class:updating=is_stale>
            <ChartCard chart=move || charts::savings(ranking(study).as_deref()) />
        </div>
        <ChartCard half=true chart=load />
        <Card
            title="Levers"
            caption="Each row is planned anew, by the flow model. Levers that are on are worked out together, so their savings add up. One that is off shows what it would add to them, at an assumed setting that you can change once it is on."
            actions=move || view! { <Segmented label="Order" options=orders value=order /> }
        >
            {table(study, order, is_stale)}
        </Card>
    }
    .into_any()
}

fn ranking(study: Ranked) -> Option<Arc<Ranking>> {
    study.shown().map(|found| found.value.clone())
}

fn without_levers(workload: &Workload) -> Option<Workload> {
    let (settings, on) = Lever::all_off(workload.settings());
    (!on.is_empty()).then(|| workload.with_settings(settings))
}

fn table(study: Ranked, order: RwSignal<Order>, is_stale: Memo<bool>) -> AnyView {
    let is_editing = RwSignal::new(false);
    let levers = Memo::new(move |shown: Option<&Vec<Lever>>| {
        // The rows keep their order while one is being edited. Ranking them anew would move the slider from under the pointer.
        if let (Some(shown), true) = (shown, is_editing.get()) {
            return shown.clone();
        }
        let mut ranked = ranking(study).map(|ranking| ranking.levers.clone()).unwrap_or_default();
        match order.get() {
            _ if ranked.is_empty() => return Lever::ALL.to_vec(),
            Order::Hierarchy => return Lever::ALL.to_vec(),
            Order::Gpus => sort_by(&mut ranked, |a, b| b.effect.gpus_saved.total_cmp(&a.effect.gpus_saved)),
            Order::Money => {}
        }
        ranked.iter().map(|ranked| ranked.lever).collect::<Vec<_>>()
    });
    let together = move || {
        let ranking = ranking(study).filter(|ranking| ranking.levers.iter().any(|ranked| ranked.is_on))?;
        Some(
            view! { <tr class="marked"><th scope="row">"All that are on"</th>{cells(levers::HEADINGS, levers::cells(&ranking.together))}</tr> },
        )
    };
    view! {
        <div class="table rows levers" class:stale=is_stale tabindex="0" role="group" aria-label="Levers">
            <table>
                <thead>
                    <tr>
                        <th scope="col">"Lever"</th>
                        {levers::HEADINGS.map(|text| view! { <th scope="col" class="num">{text}</th> }).collect_view()}
                    </tr>
                    {together}
                </thead>
                <For each=move || levers.get() key=|lever| *lever children=move |lever| row(study, lever, is_editing) />
            </table>
        </div>
    }
    .into_any()
}

fn row(study: Ranked, lever: Lever, is_editing: RwSignal<bool>) -> AnyView {
    let ranked: Memo<Option<RankedLever>> =
        Memo::new(move |_| ranking(study)?.levers.iter().find(|ranked| ranked.lever == lever).cloned());
    let is_on = Memo::new(move |_| lever.is_on(&app().committed.read().settings));
    let cannot_act =
        Memo::new(move |_| ranked.read().as_ref().is_some_and(|ranked| ranked.hindrance.is_some()));
    let note = move || {
        let (plan, ranked) = (study.shown()?.plan.clone(), ranked.get()?);
        Some(levers::note(&plan.workload, &plan.design(), &ranked))
    };
    // A purchase adds to the plan, which must be known first.
    let cannot_add = move || cannot_act.get() || settling().confirmed().is_none();
    let control = match lever.key() {
        Some(_) => view! {
            <input
                type="checkbox"
                role="switch"
                aria-label=lever.label()
                prop:checked=is_on
                on:change=move |event| switch(lever, event_target_checked(&event))
            />
        }
        .into_any(),
        None => view! {
            <button aria-label=format!("Add: {}", lever.label()) disabled=cannot_add on:click=move |_| switch(lever, true)>
                "Add"
            </button>
        }
        .into_any(),
    };
    view! {
        <tbody class:idle=cannot_act>
            <tr>
                <th scope="row">
                    <div class="lever">
                        {control}
                        <span title=lever.help()>{lever.label()}" "<Badge text=lever.kind().label() /></span>
                        <span class="hint">{note}</span>
                    </div>
                </th>
                {move || cells(levers::HEADINGS, ranked.get().map(|ranked| levers::cells(&ranked.effect)).unwrap_or_default())}
            </tr>
            <Show when=move || is_on.get()>
                <tr on:focusin=move |_| is_editing.set(true) on:focusout=move |_| _ = is_editing.try_set(false)>
                    <td colspan="6"><div class="lever-settings">{settings(lever)}</div></td>
                </tr>
            </Show>
        </tbody>
    }
    .into_any()
}

fn settings(lever: Lever) -> AnyView {
    let inputs = |key: &'static str| match Settings::TABLE.find(key).map(|param| param.kind) {
        Some(Kind::Table(_)) => view! { <Inputs table=key /> }.into_any(),
        _ => view! { <Input key /> }.into_any(),
    };
    lever.settings_keys().into_iter().map(inputs).collect_view().into_any()
}

fn switch(lever: Lever, on: bool) {
    let Some(plan) = settling().last.get_untracked() else { return };
    let mut switched = if on {
        pulled(lever, &app().workload.read_untracked(), &plan.design())
    } else {
        app().committed.read_untracked().settings.clone()
    };
    if !on {
        lever.switch_off(&mut switched);
    }
    match lever.key() {
        Some(key) => app().switch(key, on, |_| Ok(switched)),
        None => app().edit(|scenario| scenario.settings = switched),
    }
}
