//! The Demand inputs that depend on where demand comes from, and the examples.

mod examples;
mod full;
mod readout;

pub use examples::examples_menu;
pub use full::feature_note;
use loadline::engine::{
    demand::{
        DemandSettings, Profile,
        estimate::{Quick, Spread},
        lever::StaggerMethod,
    },
    scenario::Scenario,
};

use crate::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Quick,
    Full,
    Imported,
}

/// Among the Demand inputs.
pub fn controls() -> AnyView {
    let kind = Memo::new(|_| match &**app().scenario.read() {
        Scenario { profile: Some(_), .. } => Kind::Imported,
        Scenario { settings, .. } if settings.demand.quick.is_some() => Kind::Quick,
        _ => Kind::Full,
    });
    let inputs = move || match kind.get() {
        Kind::Quick => untrack(|| view! { <Inputs table="demand.quick" /> }.into_any()),
        Kind::Full => untrack(full::inputs),
        Kind::Imported => untrack(assumed),
    };
    view! {
        <Show when=move || kind.get() != Kind::Imported>{kind_switch(kind)}</Show>
        <div class="estimate">{inputs}{readout::readout()}</div>
    }
    .into_any()
}

/// The estimate that is not in use, kept so that switching back loses nothing.
#[derive(Clone, Copy, Default)]
struct SetAside(StoredValue<DemandSettings>);

fn kind_switch(kind: Memo<Kind>) -> AnyView {
    let button = move |own: Kind, text: &'static str| {
        let is_pressed = move || (kind.get() == own).to_string();
        let pick = move |_| {
            if kind.get_untracked() != own {
                app().edit(|scenario| switch_estimate(&mut scenario.settings.demand));
            }
        };
        view! { <button aria-pressed=is_pressed on:click=pick>{text}</button> }
    };
    view! {
        <div class="segmented estimate-kind" role="group" aria-label="Kind of estimate">
            {button(Kind::Quick, "Quick estimate")}
            {button(Kind::Full, "Full estimate")}
        </div>
    }
    .into_any()
}

fn switch_estimate(demand: &mut DemandSettings) {
    let aside = std::mem::replace(&mut *lasting::<SetAside>().0.write_value(), demand.clone());
    if demand.quick.take().is_some() {
        demand.estimate = Some(aside.estimate.unwrap_or_default());
    } else {
        demand.estimate = None;
        demand.quick = Some(aside.quick.unwrap_or_else(Quick::usual));
    }
}

/// What stands in for the figures that the usage lacks, in plain view while it is used.
fn assumed() -> AnyView {
    let when = |holds: fn(&Profile) -> bool| {
        let holds = Memo::new(move |_| app().scenario.read().profile.as_deref().is_some_and(holds));
        move || holds.get()
    };
    let heading =
        |text: &'static str| view! { <p class="assumed-head"><b>{text}</b><Badge text="assumed" /></p> };
    view! {
        <Show when=when(Profile::needs_request_size)>
            {heading("Request size")}
            <Input key="demand.assumed.input_tokens" />
            <Input key="demand.assumed.output_tokens" />
        </Show>
        <Show when=when(Profile::needs_day_shape)>
            {heading("Shape of the day")}
            <p class="hint">"The file does not say which hours are busy, and the peak depends on that."</p>
            <Inputs table="demand.assumed.day" />
        </Show>
        <Show when=when(Profile::needs_size_spread)>
            {section("Sizes of single requests", view! { <Input key="demand.assumed.size_variation" /> }.into_any())}
        </Show>
    }
    .into_any()
}

fn section(title: &'static str, content: AnyView) -> AnyView {
    view! { <details class="fold section"><summary>{title}</summary>{content}</details> }.into_any()
}

/// When a key is of use, for those that depend on a choice beside them.
pub fn condition(key: &str) -> Option<fn(&Scenario) -> bool> {
    fn spread(scenario: &Scenario) -> Option<Spread> {
        scenario.settings.demand.estimate.as_ref().map(|estimate| estimate.customers.spread)
    }
    fn method(scenario: &Scenario) -> Option<StaggerMethod> {
        scenario.settings.levers.stagger.as_ref().map(|stagger| stagger.method)
    }
    Some(match key {
        "demand.estimate.customers.top_share" => |scenario| spread(scenario) != Some(Spread::Even),
        "demand.estimate.customers.top_usage" => |scenario| spread(scenario) == Some(Spread::PowerLaw),
        "demand.estimate.customers.heavy_multiple" => |scenario| spread(scenario) == Some(Spread::HeavyGroup),
        "levers.stagger.within_minutes" => |scenario| method(scenario) != Some(StaggerMethod::Load),
        "levers.stagger.cohorts" => |scenario| method(scenario) == Some(StaggerMethod::Cohort),
        "levers.stagger.under_use" => |scenario| method(scenario) == Some(StaggerMethod::Load),
        _ => return None,
    })
}
