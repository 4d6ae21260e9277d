//! Who is served at a loss, and what a change of price would do.

use std::sync::Arc;

use loadline::{
    chart::cost,
    engine::{
        scenario::Scenario,
        study::customers::{Margins, PlanMargin, Suggestion, Sums, margins, suggestion},
        workload::customers::with_customers_grouped,
    },
    explain::customers,
    formats::export,
};

use super::setup;
use crate::{browser, inputs::field_alone, prelude::*};

/// While a slider is held, more customers than this are priced in as many groups. Its release prices each.
const MOST_WHILE_HELD: usize = 400;
const LISTED: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum End {
    Worst,
    Best,
}

pub fn view(plan: Live<Plan>) -> AnyView {
    let grouped = Memo::new_with_compare(
        |_| {
            let committed = app().committed.get();
            (with_customers_grouped(&committed, MOST_WHILE_HELD), committed)
        },
        |_, _| true,
    );
    // The margins, and whether they are those of the groups.
    let found = Memo::new_with_compare(
        move |_| {
            if overview().is_several.get() {
                return (overview().shown.get().and_then(|all| all.margins()).map(Arc::new), false);
            }
            let plan = plan.get();
            let mut workload = plan.workload.clone();
            let is_grouped = app().is_adjusting.get()
                && grouped.with(|(grouped, of)| {
                    let stands_in =
                        of.shares_usage_with(&workload.scenario) && !grouped.shares_usage_with(of);
                    if stands_in {
                        workload.scenario.profile.clone_from(&grouped.profile);
                    }
                    stands_in
                });
            (margins(&workload, plan.outcome()).map(Arc::new), is_grouped)
        },
        |_, _| true,
    );
    let cards = while_some(
        move || found.read().0.clone(),
        move |live| {
            let exact = Memo::new_with_compare(
                move |last: Option<&Arc<Margins>>| {
                    last.filter(|_| found.read().1).cloned().unwrap_or_else(|| live.get())
                },
                |old, new| old.map(Arc::as_ptr) != new.map(Arc::as_ptr),
            );
            cards(plan, live, exact)
        },
    );
    view! { {setup::cards()} {cards} }.into_any()
}

/// While a slider is held, `live` follows it with customers in groups, and `exact` keeps the last figures for each one.
fn cards(plan: Live<Plan>, live: Live<Margins>, exact: Live<Margins>) -> AnyView {
    let has_revenue = Memo::new(move |_| live.read().total.revenue > 0.0);
    let limits = Memo::new(move |_| customers::limits(&live.read()));
    let assumptions = Memo::new(move |_| {
        // A workload's own filter by model leaves nothing out, since the others serve the rest.
        let whole = app().document.with(|it| it.workloads.as_ref().map(|_| it.whole().clone()));
        customers::assumptions(
            whole.as_ref().map_or(plan.read().settings(), |it| &it.settings),
            &exact.read(),
        )
    });
    view! {
        <Card title="Do the prices cover the cost?">
            <p class="finding found" data-testid="margin">{move || customers::finding(&live.read())}</p>
            <p class="finding" data-testid="losses">{move || customers::losses(&live.read())}</p>
            <Show when=|| overview().is_several.get()><p class="hint">"These figures cover all workloads, whichever is on screen."</p></Show>
        </Card>
        <Show when=move || has_revenue.get()><Stats figures=move || figures(&live.read()) /></Show>
        <Card title="Margin by plan" caption="For a month. A customer is served at a loss from the usage in the last column, at their plan's mean cost a token.">
            <Table label="Margin by plan" data=move || TableData::from_rows(customers::plan_rows(&live.read())) />
            {move || limits.get().into_iter().map(|line| view! { <p data-testid="limit">{line}</p> }).collect_view()}
        </Card>
        <Show when=move || has_revenue.get()>
            {reach(plan, live)}
            <ChartCard half=true chart=move || live.with(|it| cost::cumulative_margin(it, &it.ranked())) />
            <ChartCard half=true chart=move || cost::margin_by_usage(&live.read()) />
        </Show>
        {by_customer(exact)}
        <Card title="How the cost is shared out" caption=move || customers::rule(&live.read())>
            <ul class="findings">{move || assumptions.get().into_iter().map(|line| view! { <li>{line}</li> }).collect_view()}</ul>
        </Card>
    }
    .into_any()
}

fn figures(margins: &Margins) -> Vec<Figure> {
    let (total, lost, money) = (margins.total, margins.of(Sums::is_at_loss), words::money);
    let by_plan = |amount: fn(&Sums) -> f64| {
        let line = move |(index, plan): (usize, &PlanMargin)| {
            let (name, each) = (customers::plan_name(margins, index), amount(&plan.sums.each()));
            format!(
                "{name}: {} at {} on average = {}.",
                words::plural(plan.sums.customers, "customer"),
                money(each),
                money(amount(&plan.sums))
            )
        };
        margins.plans.iter().enumerate().map(line)
    };
    let basis = if margins.is_estimate { "estimated" } else { "" };
    vec![
        Figure::new("Revenue a month", money(total.revenue))
            .note(format!("{} a customer", money(total.each().revenue)))
            .basis(basis)
            .arithmetic(by_plan(|sums| sums.revenue)),
        Figure::new("Cost to serve", money(total.cost))
            .note(format!("{} a customer", money(total.each().cost)))
            .arithmetic([customers::rule(margins)].into_iter().chain(by_plan(|sums| sums.cost))),
        Figure::new("Margin", money(total.margin()))
            .note(total.margin_share().map_or("With no revenue".to_owned(), |share| {
                format!("{} of revenue", words::percent(share))
            }))
            .tone(if total.margin() < 0.0 { Tone::Bad } else { Tone::Good })
            .arithmetic([format!(
                "{} − {} = {}.",
                money(total.revenue),
                money(total.cost),
                money(total.margin())
            )]),
        Figure::new("Paying, and served at a loss", words::count(lost.customers))
            .note(format!("A loss of {} a month", money(lost.cost - lost.revenue)))
            .basis(basis)
            .arithmetic([format!("They pay {} and cost {}.", money(lost.revenue), money(lost.cost))]),
    ]
}

fn reach(plan: Live<Plan>, live: Live<Margins>) -> AnyView {
    let found = Memo::new(move |_| {
        let (margins, target) = (live.read(), plan.read().settings().business.target_margin);
        let found = suggestion(&margins, target);
        (customers::suggestion(&margins, target, &found), found)
    });
    let apply = move |_| {
        let Suggestion::Change(changes, _) = found.get_untracked().1 else { return };
        app().edit(|Scenario { settings, .. }| {
            for terms in changes {
                if let Some(plan) = settings.business.plans.get_mut(terms.plan) {
                    (plan.included_tokens, plan.overage_per_million) =
                        (terms.included_tokens, terms.overage_per_million);
                }
            }
        });
    };
    view! {
        <Card title="Reach a margin">
            <div class="lone-field">{field_alone("business.target_margin")}</div>
            <div class="stack" data-testid="suggestion">{move || found.get().0.into_iter().map(|line| view! { <p>{line}</p> }).collect_view()}</div>
            <div class="row" hidden=move || !matches!(found.read().1, Suggestion::Change(..))>
                <button on:click=apply>"Use these terms"</button>
            </div>
        </Card>
    }
    .into_any()
}

fn by_customer(margins: Live<Margins>) -> AnyView {
    let (end, sought) = (RwSignal::new(End::Worst), RwSignal::new(String::new()));
    let data = move || {
        let (margins, sought) = (margins.read(), sought.read().trim().to_lowercase());
        let mut ranked = margins.ranked();
        if end.get() == End::Worst {
            ranked.reverse();
        }
        let found = ranked.into_iter().filter(|it| margins.name(it).to_lowercase().contains(&sought));
        TableData::from_rows(customers::customer_rows(&margins, found.take(LISTED)))
    };
    let download = move |_| {
        browser::download(
            "margins.csv",
            "text/csv",
            &export::csv(customers::exact_rows(&margins.read_untracked())),
        )
    };
    let actions = move || {
        view! {
            <input type="search" aria-label="Find a customer" placeholder="Find a customer" bind:value=sought />
            <Segmented label="Customers to list" options=vec![(End::Worst, "Worst"), (End::Best, "Best")] value=end />
            <button on:click=download>"Download all"</button>
        }
    };
    view! { <Card title="Margin by customer" actions><Table label="Margin by customer" data /></Card> }
        .into_any()
}
