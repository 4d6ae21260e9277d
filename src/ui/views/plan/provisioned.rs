//! Provisioned throughput: the offer, how many units to buy, and whether they pay.

use std::sync::Arc;

use loadline::{
    chart,
    engine::{scenario::Settings, serving::provider::Units, study::provisioned::Offer},
    explain::provisioned::{self, count},
};

use crate::{
    inputs::{Inputs, provisioned::pickers},
    prelude::*,
    studies,
};

type Offers = Found<Arc<Vec<Offer>>>;

/// A plan that sends this share of its requests to an API is asked about an offer.
const MOSTLY_API: f64 = 0.5;

/// For the Plan view.
pub fn cards(plan: Live<Plan>) -> AnyView {
    let has_offer = Memo::new(|_| app().scenario.read().settings.provisioned().next().is_some());
    // A company on APIs alone gives no hardware, and the sample's GPUs may then take most of its traffic.
    let may_be_on_apis = Memo::new(|_| {
        let document = app().document.read();
        let settings = &document.scenario.settings;
        document.scenario.profile.is_some()
            && !settings.providers.is_empty()
            && document.borrows_hardware(settings)
    });
    let is_asked = Memo::new(move |_| {
        has_offer.get() || may_be_on_apis.get() || plan.read().outcome().shares.api >= MOSTLY_API
    });
    view! {
        <Show when=move || is_asked.get()>{offer_card(true)}</Show>
        <Show when=move || has_offer.get()>{untrack(|| studied(studies::offers(), "Weighing the units", weighed))}</Show>
    }
    .into_any()
}

/// For the other views about APIs.
pub fn pointer() -> AnyView {
    let has_provider = Memo::new(|_| !app().scenario.read().settings.providers.is_empty());
    view! { <Show when=move || has_provider.get()>{offer_card(false)}</Show> }.into_any()
}

fn offer_card(is_on_plan: bool) -> AnyView {
    let offered = Memo::new(|_| app().scenario.read().settings.provisioned().next().map(|(index, ..)| index));
    let index = Memo::new(move |_| offered.get().unwrap_or(0));
    let is_only = Memo::new(|_| app().scenario.read().settings.weighs_only_units());
    let caption = move || {
        match offered.get() {
        Some(index) => offer_caption(&app().scenario.read().settings, index),
        None => "Azure, Google, Amazon and OpenAI sell assured capacity in units, for a term. Pick the offer that you have, and the plan says how many to buy, or none.".to_owned(),
    }
    };
    let actions = move || {
        view! {
            <Show when=move || offered.get().is_some()>
                <button class="link" on:click=move |_| app().change(|document| document.weigh_only_units(!is_only.get_untracked()))>
                    {move || if is_only.get() { "Weigh GPUs of our own too" } else { "We run no GPUs" }}
                </button>
                {(!is_on_plan).then(|| view! { <button on:click=|_| Topic::Plan.show()>"See what to sign"</button> })}
            </Show>
        }
    };
    let terms = move || {
        let table = format!("providers.{}.provisioned", offered.get().filter(|_| is_on_plan)?);
        Some(untrack(|| view! { <div class="offer-terms"><Inputs table /></div> }))
    };
    view! {
        <Card title="Provisioned throughput" caption actions>
            <div class="row" data-testid="offer">{move || { let index = index.get(); untrack(|| pickers(index)) }}</div>
            {terms}
        </Card>
    }
    .into_any()
}

fn offer_caption(settings: &Settings, index: usize) -> String {
    let provider = &settings.providers[index];
    match settings.providers[index..].iter().find(|provider| provider.sells_tokens()) {
        Some(next) => format!(
            "Requests go to the units of {} first. What they cannot take spills over to {}'s token prices and limits.",
            provider.name, next.name
        ),
        None => format!("{} has no token prices, so what its units cannot take is refused.", provider.name),
    }
}

fn weighed(found: Live<Offers>) -> AnyView {
    let offers = Memo::new(move |_| found.read().value.len());
    view! { <For each=move || 0..offers.get() key=|place| *place children=move |place| offer(found, place) /> }.into_any()
}

fn offer(found: Live<Offers>, place: usize) -> AnyView {
    let first = found.read_untracked().value[place].clone();
    // When an offer is removed, this memo may run once more before its card goes. It then keeps its last value.
    let offer = Memo::new(move |last: Option<&Offer>| {
        found.read().value.get(place).or(last).unwrap_or(&first).clone()
    });
    let title = move || {
        let name =
            found.read().plan.settings().providers.get(offer.read().provider).map(|it| it.name.clone());
        format!("Whether the units of {} pay", name.unwrap_or_default())
    };
    let findings = move || {
        let plan = &found.read().plan;
        terms(provisioned::findings(&plan.workload, plan.outcome(), &offer.read()))
    };
    let assumed = move || {
        let note = |text: String| view! { <p class="hint"><Badge text="assumed" /> " " {text}</p> };
        let all = (place == 0).then(|| provisioned::assumptions(found.read().plan.settings()));
        all.into_iter().flatten().map(note).collect_view()
    };
    let curve = move || {
        let plan = &found.read().plan;
        chart::provisioned::curve(&plan.workload, plan.outcome(), &offer.read())
    };
    view! {
        <Stats figures=move || figures(&found.read().plan, &offer.read()) />
        <div class="unit-findings" data-testid="provisioned"><Card title>{findings} {assumed}</Card></div>
        <ChartCard chart=curve />
    }
    .into_any()
}

fn terms(findings: Vec<(&'static str, String)>) -> AnyView {
    let term = |(heading, text): (&'static str, String)| view! { <dt>{heading}</dt><dd>{text}</dd> };
    view! { <dl class="terms">{findings.into_iter().map(term).collect_view()}</dl> }.into_any()
}

fn figures(plan: &Plan, offer: &Offer) -> Vec<Figure> {
    let (workload, outcome) = (&plan.workload, plan.outcome());
    let Some(terms) = plan.settings().providers.get(offer.provider).and_then(|it| it.provisioned.as_ref())
    else {
        return Vec::new();
    };
    let shown = |units: Units| match terms.output {
        _ if units.is_none() => "None".to_owned(),
        Some(_) => units.counts().map(|count| words::count(count.into())).join(" + "),
        None => count(terms, units),
    };
    let used = format!(
        "{} {} used",
        if offer.units.is_none() { "The smallest order is" } else { "These are" },
        words::percent(offer.usage.used)
    );
    vec![
        Figure::new("Units in the plan", shown(offer.units))
            .note(format!("{} a month", words::money(terms.per_month(offer.units))))
            .arithmetic([provisioned::saving(workload, offer)]),
        Figure::new("By the vendor's formula", shown(offer.units_at_peak))
            .note(format!("For the busiest {}", words::stretch(workload.window_s())))
            .arithmetic(provisioned::formula(workload, outcome, offer)),
        Figure::new("Use to break even", offer.break_even_use.map_or("–".to_owned(), words::percent))
            .note(used)
            .arithmetic(provisioned::break_even(workload, offer)),
        Figure::new("Refusals avoided", words::compact(offer.refusals_avoided))
            .note("Refused or late, a month")
            .arithmetic([provisioned::refusals(workload, outcome, offer)]),
    ]
}
