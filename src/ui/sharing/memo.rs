//! The decision memo. It takes the page's place at the width of paper, so that it prints as it looks.

use leptos::html;
use loadline::{
    chart::{self, Chart},
    engine::{
        scenario::Scenario,
        study::{
            budget::{Budget, Outlook},
            cache::cache,
            headroom::ceiling,
            limits::on_known_tiers,
            provisioned::Offer,
            runway::runway,
            totals::Totals,
        },
    },
    explain::{
        alternatives, answer, arithmetic,
        compare::{self, Input},
        headroom, memo, provisioned, tiers,
    },
    formats::link,
};

use super::{
    address::short_address,
    baseline::{self, Baseline},
    history::History,
    memo_customers, review,
};
use crate::{
    browser::{focus, today},
    prelude::*,
    state::noted,
    studies::{self, Choice, Returns},
    workloads,
};

/// These limits keep the memo within three pages. The link holds the rest.
const MOST_INPUTS: usize = 72;
const MOST_ORDERS: usize = 4;
const MOST_DIFFERENCES: usize = 6;
const CHART_HEIGHT_PX: f64 = 170.0;

const BUTTON_ID: &str = "memo-button";

pub fn button() -> AnyView {
    let history = lasting::<History>();
    view! { <button id=BUTTON_ID title="A memo to print or save as PDF" on:click=move |_| history.open_memo()>"Report"</button> }.into_any()
}

pub fn page() -> AnyView {
    let history = lasting::<History>();
    let is_open = Memo::new(move |_| history.is_memo_open.get());
    let close = move || history.close_memo();
    let return_focus = |is_open: &bool| {
        if !is_open {
            request_animation_frame(|| focus(BUTTON_ID));
        }
    };
    Effect::watch(move || is_open.get(), move |is_open, _, _| return_focus(is_open), false);
    let page = move || {
        let (choices, roi, review) = (studies::choices(), studies::returns(), review::study());
        let outlook = studies::outlook();
        let offers = studies::offers();
        let shared = workloads::studies();
        let is_ready = Memo::new(move |_| {
            choices.is_current.get()
                && roi.is_current.get()
                && review.is_current.get()
                && outlook.is_current.get()
                && offers.is_current.get()
                && shared.is_current.get()
                && overview().is_confirmed.get()
        });
        let content = move || {
            let (choices, roi, review) = (choices.current()?, roi.current()?, review.current()?);
            let shared = shared.current().filter(|_| overview().is_confirmed.get())?;
            let drift = review.value.as_ref().filter(|_| untrack(review::is_due)).map(|it| it.drift.clone());
            let outlook = outlook.current()?;
            let offers = offers.current()?;
            Some(untrack(|| {
                memo(
                    &choices.plan,
                    &choices.value,
                    &roi.value,
                    &outlook.value,
                    &offers.value,
                    drift,
                    shared.value.as_ref(),
                )
            }))
        };
        let main = NodeRef::<html::Main>::new();
        main.on_load(|main| request_animation_frame(move || _ = main.focus()));
        view! {
            <main class="report light" tabindex="-1" node_ref=main on:keydown=move |event| if event.key() == "Escape" { close() }>
                <div class="row report-tools">
                    <button on:click=move |_| close()>"Back to the plan"</button>
                    <span role="status">{move || (!is_ready.get()).then_some("The memo follows once the plan is confirmed and its alternatives are priced…")}</span>
                    <button class="primary" disabled=move || !is_ready.get() on:click=|_| _ = window().print()>"Print or save as PDF"</button>
                </div>
                {content}
            </main>
        }
    };
    (move || is_open.get().then(|| untrack(page))).into_any()
}

fn memo(
    plan: &Plan,
    choices: &[Choice],
    returns: &Returns,
    outlook: &Outlook,
    offers: &[Offer],
    drift: Option<compare::Drift>,
    shared: Option<&workloads::Shared>,
) -> AnyView {
    let (workload, outcome, scenario) = (&plan.workload, plan.outcome(), &plan.workload.scenario);
    let name = match (&scenario.settings.name, &scenario.profile) {
        (name, Some(profile)) if name.is_empty() || *name == Scenario::sample().settings.name => {
            &profile.source
        }
        (name, _) => name,
    };
    let name = (!name.is_empty()).then(|| format!(": {name}"));
    let figure =
        |headline: compare::Headline| view! { <div><dt>{headline.label}</dt><dd>{headline.shown}</dd></div> };
    let figures = memo::figures(workload, outcome);
    let warnings =
        Some(overview().warnings().iter().map(|warning| memo::without_command(warning)).collect::<Vec<_>>())
            .filter(|warnings| !warnings.is_empty());
    let (address, is_rounded) =
        short_address(&link::without_tenant_names(&noted(&app().document.read()).scenario));
    // A review, a comparison and the findings on units each take the room of a chart.
    let comparison = comparison();
    let mut charts = charts(plan);
    let taken = usize::from(drift.is_some()) + usize::from(comparison.is_some()) + offers.len();
    let room = 2_usize.saturating_sub(taken);
    // So do the customers, and their own chart.
    let customers = memo_customers::section(plan, (room == 2).then_some(CHART_HEIGHT_PX));
    charts.truncate(if customers.is_some() || shared.is_some() { 0 } else { room });
    // With several workloads, the orders and the customers are those of all, and stand before the detail of one.
    let (of_all, own_orders, customers) = match shared {
        Some(shared) => {
            let orders = orders(&Totals::of(&shared.overview.planned()).budget, 2 * MOST_ORDERS);
            (Some(workloads::memo(shared, [orders, customers])), None, None)
        }
        None => (None, orders(&plan.answer.budget, MOST_ORDERS), customers),
    };
    let served_on = match shared {
        Some(shared) => words::plural(shared.overview.split.members().count() as f64, "workload"),
        None => memo::served_on(&scenario.settings),
    };
    view! {
        <article>
            <header>
                <h1>"Capacity plan"{name}</h1>
                <p class="hint">{format!("{} · {served_on} · Loadline {}", today(), env!("CARGO_PKG_VERSION"))}</p>
            </header>
            {of_all}
            <p class="decision">{if shared.is_some() { Some(plan.headline()) } else { overview().headline() }}</p>
            <p class="next-step">{answer::next_step(workload, &plan.answer)}</p>
            <p class="hint">{memo::glossary(plan.settings())}</p>
            <dl class="figures">{figures.into_iter().map(figure).collect_view()}</dl>
            {customers}
            <h2>"Findings"</h2>
            <dl class="terms">{terms(findings(plan, returns, outlook))}</dl>
            {offers.iter().map(|offer| units(plan, offer)).collect_view()}
            {warnings.map(|warnings| view! { <Notice tone=Tone::Warn>{list(warnings)}</Notice> })}
            {drift.map(|drift| view! { <section class="stack"><h2>"Review: the plan then and now"</h2>{review::findings(drift)}</section> })}
            {own_orders}
            {(!plan.buys_another_model()).then(|| view! { <section><h2>"Alternatives"</h2>{alternatives(plan, choices)}</section> })}
            <section><h2>"Whose numbers these are"</h2>{whose()}</section>
            <section><h2>"Assumptions"</h2>{list(overview().assumptions())}</section>
            {comparison}
            {charts}
            <section><h2>"Inputs"</h2>{inputs(plan)}</section>
            <section><h2>"Sources"</h2><dl class="terms">{terms(compare::sources(scenario))}</dl></section>
            <section>
                <h2>"Link"</h2>
                <p>"It opens this plan with every input"{is_rounded.then_some(", and with the usage rounded")}"."</p>
                <a class="whole-link" href=address.clone()>{address.clone()}</a>
            </section>
        </article>
    }
    .into_any()
}

fn findings(
    plan: &Plan,
    Returns { roi, remedies }: &Returns,
    outlook: &Outlook,
) -> Vec<(&'static str, String)> {
    let (workload, settings, outcome) = (&plan.workload, plan.settings(), plan.outcome());
    let ceiling = ceiling(workload, plan.fleet());
    let runway = runway(workload, ceiling.as_ref());
    let budget = &plan.answer.budget;
    let only_if = |is_of_use: bool, text: String| if is_of_use { text } else { String::new() };
    let has_capacity = !settings.rules_out_gpus() || ceiling.is_some();
    let months = [
        vec![explain::budget::summary(budget)],
        explain::budget::endings(settings, budget),
        Vec::from_iter(explain::budget::unused_offers(settings, budget)),
    ];
    let speed = answer::verdict_with_later_months(settings, &plan.answer);
    let when_to_order = explain::budget::runway(workload, budget, &runway);
    let all = [
        ("Demand", memo::demand(workload)),
        ("Commitment", explain::budget::commitment(settings, budget)),
        ("Cost", arithmetic::cost(workload, outcome).join(" ")),
        ("Budget", months.concat().join(" ")),
        ("Other growth", only_if(!budget.orders().is_empty(), explain::budget::outlook(outlook))),
        ("Speed", format!("{} {speed}", answer::target(&settings.target))),
        ("Rules", answer::rules(settings, &plan.design()).join(" ")),
        (
            "Prefix cache",
            cache(workload, plan.fleet())
                .map_or(String::new(), |study| explain::cache::finding(workload, &study)),
        ),
        ("Levers", memo::levers(settings)),
        ("Headroom", headroom::summary(ceiling.as_ref())),
        (
            "API tiers",
            on_known_tiers(workload, &plan.answer).iter().map(tiers::needed).collect::<Vec<_>>().join(" "),
        ),
        (
            "Runway",
            only_if(
                ceiling.is_some() || explain::budget::next_order(budget).is_some(),
                format!("{} {when_to_order}", headroom::growth(runway.growth)),
            ),
        ),
        ("Return", only_if(has_capacity, memo::headroom_return(&settings.business, roi))),
        ("Remedies", only_if(has_capacity, explain::remedies::finding(roi, remedies))),
    ];
    all.into_iter().filter(|(_, text)| !text.is_empty()).collect()
}

/// The first few orders. A single one needs no table, since the commitment describes it.
fn orders(budget: &Budget, most: usize) -> Option<AnyView> {
    let mut rows = Some(explain::budget::order_rows(budget)).filter(|rows| rows.len() > 2)?;
    let more = (rows.len() > most + 1)
        .then(|| format!("And {} more, which the budget's CSV lists.", rows.len() - most - 1));
    rows.truncate(most + 1);
    let table = view! { <Table label="Orders" data=move || TableData::from_rows(rows.clone()) /> };
    Some(view! { <section><h2>"Orders"</h2>{table}<p class="hint">{more}</p></section> }.into_any())
}

fn units(plan: &Plan, offer: &Offer) -> AnyView {
    let name = plan.settings().providers.get(offer.provider).map(|provider| provider.name.clone());
    let findings = provisioned::findings(&plan.workload, plan.outcome(), offer);
    view! { <section><h2>"Provisioned throughput of "{name}</h2><dl class="terms">{terms(findings)}</dl></section> }.into_any()
}

fn alternatives(plan: &Plan, choices: &[Choice]) -> AnyView {
    let row = |Choice { name, outcome, .. }: &Choice| {
        let (verdict, reason) =
            (answer::verdict_word(outcome.verdict), alternatives::reason(plan.settings(), outcome));
        let title = format!("{name}. {}", answer::fleet(plan.settings(), outcome.design.fleet));
        [title]
            .into_iter()
            .chain(alternatives::cells(plan.outcome(), outcome))
            .chain([format!("{verdict}: {reason}")])
    };
    let header = ["Plan"].into_iter().chain(alternatives::HEADINGS).chain(["Speed target"]);
    let data = TableData::new(header, choices.iter().map(row))
        .mark(choices.iter().position(|choice| choice.outcome.design == plan.design()));
    view! { <Table label="Alternatives" data=move || data.clone() /> }.into_any()
}

fn whose() -> AnyView {
    let all = overview().borrowed();
    match all.is_empty() {
        true => {
            view! { <p>"The values that move the answer most were all given for this plan."</p> }.into_any()
        }
        false => list(all),
    }
}

fn charts(plan: &Plan) -> Vec<AnyView> {
    let (workload, outcome) = (&plan.workload, plan.outcome());
    let charts = [chart::cost::by_month(&plan.answer.budget), chart::sizing::timeline(workload, outcome)];
    let card =
        |chart: Chart| view! { <ChartCard chart=move || chart.clone().height(CHART_HEIGHT_PX) /> }.into_any();
    charts.into_iter().map(card).collect()
}

fn comparison() -> Option<AnyView> {
    let pinned = lasting::<Baseline>();
    let mut differences = Some(pinned.differences()).filter(|differences| !differences.is_empty())?;
    let more = differences.len().saturating_sub(MOST_DIFFERENCES);
    differences.truncate(MOST_DIFFERENCES);
    let results = move || baseline::change_table(["Result", "Baseline", "This plan"], &pinned.changes());
    let view = view! {
        <section>
            <h2>"Against the baseline"</h2>
            <div class="sides">
                <Table label="Results side by side" data=results />
                <div>
                    <Table label="Inputs that differ" data=move || baseline::difference_table(differences.clone()) />
                    <p class="hint">{(more > 0).then(|| format!("And {more} more."))}</p>
                </div>
            </div>
        </section>
    };
    Some(view.into_any())
}

fn inputs(plan: &Plan) -> AnyView {
    let mut inputs = memo::inputs(&plan.workload, plan.outcome());
    while inputs.len() > MOST_INPUTS {
        let detail =
            inputs.iter().rposition(|input| input.key.starts_with("demand.estimate.") || !input.is_main);
        inputs.remove(detail.unwrap_or(MOST_INPUTS));
    }
    let line = |input: &Input| view! { <div><dt>{input.label}</dt><dd>{input.shown.clone()}</dd></div> };
    let group = |inputs: &[Input]| view! { <div><h3>{inputs[0].group.clone()}</h3><dl>{inputs.iter().map(line).collect_view()}</dl></div> };
    view! {
        <div class="input-list">{inputs.chunk_by(|a, b| a.group == b.group).map(group).collect_view()}</div>
        <p class="hint">"The link holds these and all other inputs."</p>
    }
    .into_any()
}

fn term(name: &'static str, text: impl IntoView + 'static) -> AnyView {
    view! { <dt>{name}</dt><dd>{text}</dd> }.into_any()
}

fn terms(pairs: Vec<(&'static str, String)>) -> Vec<AnyView> {
    pairs.into_iter().map(|(name, text)| term(name, text)).collect()
}

fn list(lines: Vec<String>) -> AnyView {
    view! { <ul class="findings">{lines.into_iter().map(|line| view! { <li>{line}</li> }).collect_view()}</ul> }.into_any()
}
