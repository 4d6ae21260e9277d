//! Beside the answer: one click to a better plan, where there plainly is one.

use loadline::engine::plan::FleetSize;

use crate::{prelude::*, views};

pub fn next_step() -> AnyView {
    let api_cost = Memo::new(|_| app().plan.read().far_cheaper_api_cost().map(words::money));
    let is_missed = Memo::new(|_| {
        app().plan.read().fleet.max_gpus > 0
            && app().simulation.result.read().as_ref().is_some_and(|run| !run.meets_target())
    });
    let step = move || {
        let (text, action): (String, fn()) = match api_cost.get() {
            Some(cost) => (format!("Plan on the API alone: {cost} a month"), drop_gpus),
            None if is_missed.get() => ("Find a plan that meets the target".to_owned(), views::cost::search),
            None => return None,
        };
        Some(view! { <button class="link" on:click=move |_| action()>{text}</button> })
    };
    step.into_any()
}

fn drop_gpus() {
    app().edit(|scenario| {
        scenario.settings.fleet.spare_replicas = 0;
        scenario.settings = FleetSize::new(&scenario.settings, 0, 0).applied_to(&scenario.settings);
    });
    app().view.set(View::Limits);
}
