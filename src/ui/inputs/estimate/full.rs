//! The inputs of the full estimate.

use loadline::{
    engine::demand::estimate::{Estimate, Feature},
    explain::assumed,
};

use crate::{
    inputs::tables::{Input, Inputs},
    prelude::*,
};

const FEATURES: &str = "demand.estimate.features";
const WEEK_KEYS: [&str; 7] = [
    "weekend_level",
    "monday_level",
    "daily_variation",
    "hourly_variation",
    "growth_per_month",
    "size_variation",
    "days",
];

pub fn inputs() -> AnyView {
    let customers = view! {
        <Inputs table="demand.estimate.customers" />
        <p class="hint estimate-note">{of_estimate(assumed::customers)}</p>
    };
    let count = of_estimate(|estimate| estimate.features.len());
    let add_agent = move |_| {
        let agent = serde_json::to_value(Feature::agent()).unwrap_or_default();
        app().set(&format!("{FEATURES}.{}", count.get_untracked()), agent);
    };
    let week = WEEK_KEYS.map(|key| view! { <Input key=format!("demand.estimate.{key}") /> }).collect_view();
    view! {
        {section("Customers", customers.into_any())}
        <div class="features">
            <Input key=FEATURES />
            <button class="add" on:click=add_agent>"Add an agent"</button>
        </div>
        {section("Shape of the day and week", view! { <Inputs table="demand.estimate.day" />{week} }.into_any())}
    }
    .into_any()
}

pub fn section(title: &'static str, content: AnyView) -> AnyView {
    view! { <details class="fold section"><summary>{title}</summary>{content}</details> }.into_any()
}

fn of_estimate<T: Default + PartialEq + Send + Sync + 'static>(
    read: impl Fn(&Estimate) -> T + Send + Sync + 'static,
) -> Memo<T> {
    Memo::new(move |_| app().scenario.read().settings.demand.estimate.as_ref().map(&read).unwrap_or_default())
}
