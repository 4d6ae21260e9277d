//! The menu of example scenarios.

use loadline::{
    engine::scenario::{
        Scenario,
        examples::{EXAMPLES, Example},
    },
    formats::scenario_file,
};

use crate::{prelude::*, views};

/// In the top bar.
pub fn examples_menu() -> AnyView {
    let button = |example: &'static Example| {
        view! {
            <button on:click=move |_| open(example)>
                {example.title()}
                <span class="hint">{example.summary()}</span>
            </button>
        }
    };
    let group = move |(heading, examples): &(&'static str, &'static [Example])| {
        view! { <p class="menu-heading">{*heading}</p>{examples.iter().map(button).collect_view()} }
    };
    view! {
        <Menu label="Examples">
            <button on:click=|_| app().load(Scenario::sample())>
                "Sample"
                <span class="hint">"A made-up SaaS product on reserved GPUs, burst GPUs and an API."</span>
            </button>
            {EXAMPLES.iter().map(group).collect_view()}
        </Menu>
    }
    .into_any()
}

fn open(example: &Example) {
    match scenario_file::parse(example.file, example.text) {
        Ok(scenario) => {
            show_point_of(example);
            app().load(scenario);
        }
        Err(error) => app().fail(error),
    }
}

fn show_point_of(example: &Example) {
    app().view.set(match example.file {
        "spiky-saas" => View::WhatIf,
        "api-startup" | "token-limited" => View::Limits,
        "surge-outruns-provisioning" | "retry-storm" | "noisy-tenant" => View::Queue,
        "worked/headroom-return" => return views::cost::show(views::cost::Question::Churn),
        _ => View::Sizing,
    });
}
