//! Who causes the peak, and how customers differ: from the rows where a worker holds them, or else from the plan.

use loadline::engine::demand::groups_at;
use loadline::{
    chart::demand,
    engine::demand::{
        Clock, Load,
        usage::{Dimension, Group},
    },
};

use crate::prelude::*;

pub fn peak() -> AnyView {
    let groups = Memo::new(|_| groups().unwrap_or_default());
    let chart = move |dimension: Dimension| {
        let group = move || {
            groups.read().0.iter().find(|group| group.dimension == dimension && group.count > 1).cloned()
        };
        let chart = move || {
            demand::peak(dimension, &group().map(|group| group.at_peak).unwrap_or_default(), &groups.read().1)
        };
        view! { <Show when=move || group().is_some()><ChartCard half=true chart /></Show> }
    };
    Dimension::ALL.map(chart).into_any()
}

/// With the name of the busiest window.
fn groups() -> Option<(Vec<Group>, String)> {
    let name = |window_s: u32, clock: &Clock, from_s: f64| {
        format!("the busiest {} ({})", words::stretch(window_s.into()), clock.instant(from_s))
    };
    if let Some(surveyed) = app().totals.get() {
        let (summary, stats) = (&surveyed.summary, &surveyed.summary.stats);
        return Some((summary.groups.clone(), name(stats.window_s, &summary.clock, stats.peak_s)));
    }
    let workload = app().workload.read();
    let (step, timeline) = (workload.windows.busiest(Load::tokens)?, &workload.windows.timeline);
    Some((
        groups_at(&workload.demand, step).to_vec(),
        name(timeline.step_s, &timeline.clock, timeline.time_s(step)),
    ))
}

pub fn customers() -> AnyView {
    let estimate = Memo::new(|_| {
        let scenario = app().scenario.read();
        let demand = &scenario.settings.demand;
        demand
            .estimate
            .clone()
            .filter(|it| scenario.profile.is_none() && demand.quick.is_none() && it.customers.count > 1)
    });
    let customers = Memo::new(move |_| match app().totals.get() {
        Some(surveyed) => {
            let has = surveyed.summary.has;
            Some((
                surveyed.summary.customers.clone()?,
                if has.input || has.output { "Tokens" } else { "Requests" },
            ))
        }
        None => Some((estimate.read().as_ref()?.customer_spread(), "Tokens")),
    });
    let caption =
        move || customers.read().as_ref().map(|(all, _)| demand::describe_customers(all)).unwrap_or_default();
    let rows = move || {
        customers.read().as_ref().map(|(all, noun)| demand::customer_rows(all, noun)).unwrap_or_default()
    };
    view! {
        <Show when=move || customers.read().is_some()>
            <Card half=true title="Customers" caption>
                <Table label="Customers" data=move || TableData::from_rows(rows()) />
            </Card>
        </Show>
    }
    .into_any()
}
