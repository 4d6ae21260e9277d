//! The Headroom view.

use loadline::{
    chart::headroom as charts,
    engine::study::{
        headroom::{Kind, Resource, Severity, alerts, resources},
        runway::{Crossing, Runway, runway},
    },
    explain::headroom,
};

use super::episodes;
use crate::prelude::*;

pub fn view(plan: Live<Plan>) -> AnyView {
    let resources =
        Memo::new(move |_| plan.with(|plan| resources(&plan.workload, plan.fleet(), &plan.answer.overflow)));
    let ceiling =
        Memo::new(move |_| resources.read().iter().find(|resource| resource.kind == Kind::Ceiling).cloned());
    let runway = Memo::new(move |_| runway(&plan.read().workload, ceiling.read().as_ref()));
    let runway_chart = move || {
        let today = ceiling.read().as_ref().map_or(0.0, |ceiling| ceiling.today);
        charts::runway(&plan.read().workload, today, &runway.read())
    };
    let when_to_order = move || {
        plan.with(|plan| explain::budget::runway(&plan.workload, &plan.answer.budget, &runway.read()))
    };
    let has_resources = Memo::new(move |_| !resources.read().is_empty());
    view! {
        <Card title="Alerts today" caption=move || headroom::summary(ceiling.read().as_ref())>
            <Table label="Use of each resource" data=move || uses(&plan.read(), &resources.read()) />
        </Card>
        <Show when=move || has_resources.get()>{resources.get_untracked().first().map(|first| episodes::cards(plan, resources, first.clone()))}</Show>
        <Show when=move || ceiling.read().is_some()>
            <ChartCard half=true chart=runway_chart />
            <Card half=true title="When to order" caption=when_to_order>
                <Table label="Runway" data=move || dates(&plan.read(), &runway.read()) />
            </Card>
        </Show>
    }
    .into_any()
}

fn uses(plan: &Plan, resources: &[Resource]) -> TableData {
    let (settings, alerts) = (plan.settings(), alerts(&plan.workload, resources));
    let row = |resource: &Resource| {
        [
            headroom::name(settings, resource.kind),
            headroom::percent_used(resource.today),
            headroom::percent_used(resource.peak),
            resource.severity.map_or("None", Severity::label).to_owned(),
            alerts
                .iter()
                .find(|alert| alert.resource == resource.kind)
                .map_or("", headroom::action)
                .to_owned(),
        ]
    };
    TableData::new(
        ["Resource", "Today (P95, 14 days)", "Busiest ever", "Alert", "Action"],
        resources.iter().map(row),
    )
}

fn dates(plan: &Plan, runway: &Runway) -> TableData {
    let date = |days: Option<f64>| {
        days.map_or_else(|| "–".to_owned(), |days| headroom::day_after_demand(&plan.workload, days))
    };
    let row = |crossing: &Crossing| {
        let name = crossing.severity.map_or("Ceiling", Severity::label);
        [
            format!("{name} {}", words::percent(crossing.level)),
            date(crossing.in_days),
            date(crossing.earliest_days),
            date(crossing.order_in_days),
        ]
    };
    TableData::new(["Level", "Reached", "At the earliest", "Order by"], runway.crossings.iter().map(row))
}
