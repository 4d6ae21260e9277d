//! Beside the answer: whatever changes it and is easily forgotten, each with a way to lift it.

use loadline::engine::{demand::usage::Dimension, param::Kind, scenario::Settings, study::levers::Lever};
use serde_json::Value;

use crate::{
    document::{RULES, has_rules, value_at},
    prelude::*,
};

const MOST_NAMES: usize = 3;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Mark {
    text: String,
    keys: Vec<String>,
    /// Lifting it sets its values aside.
    is_switch: bool,
}

pub fn marks() -> AnyView {
    // A workload's own filter defines it, so it gets no chip. It is changed in the editor of workloads.
    let is_own = |mark: &Mark| {
        let document = app().document.read();
        let members = document.workloads.iter().flat_map(|it| &it.unit().members);
        let mut entries = members.map(|member| &document.whole().settings.workloads[member.index]);
        let is_no_gpus = mark.keys[0].starts_with("fleet.") && app().value(&mark.keys[0]) == 0;
        (is_no_gpus || mark.keys[0].starts_with("usage.")) && entries.any(|entry| entry.states(&mark.keys[0]))
    };
    let marks = Memo::new(move |_| {
        all(&app().scenario.read().settings).into_iter().filter(|mark| !is_own(mark)).collect::<Vec<_>>()
    });
    let chip = |Mark { text, keys, is_switch }| {
        let label = format!("Lift {text}");
        let lift = move |_| match &keys[..] {
            [key] if is_switch => app().switch(key, false, |settings| settings.with(key, Value::Null)),
            [key] => app().set(key, Value::Null),
            keys => app().edit(|scenario| {
                let lifted =
                    keys.iter().try_fold(scenario.settings.clone(), |all, key| all.with(key, Value::Null));
                lifted.map_or_else(|error| app().fail(error), |lifted| scenario.settings = lifted);
            }),
        };
        view! { <li class="chip"><span title=text.clone()>{text.clone()}</span><button class="icon close" aria-label=label on:click=lift></button></li> }
    };
    view! { <ul class="in-force" aria-label="In force"><For each=move || marks.get() key=Mark::clone children=chip /></ul> }.into_any()
}

fn all(settings: &Settings) -> Vec<Mark> {
    let mark = |key: &str, text: String| Mark { text, keys: vec![key.to_owned()], is_switch: false };
    let filter = |dimension: Dimension| {
        let names = match dimension.filter(&settings.usage) {
            [] => return None,
            [name] => format!("{} {name}", dimension.noun()),
            names if names.len() <= MOST_NAMES => names.join(", "),
            names => words::plural(names.len() as f64, dimension.noun()),
        };
        Some(mark(&format!("usage.{}s", dimension.noun()), format!("Only {names}")))
    };
    let factors = [
        ("demand.scale", "Demand", settings.demand.scale),
        ("demand.prompt_scale", "Prompts", settings.demand.prompt_scale),
        ("deployment.speed", "Speed", settings.deployment.speed),
    ];
    let factor = |(key, name, factor): (&str, &str, f64)| {
        (factor != 1.0).then(|| mark(key, format!("{name} {}", words::times(factor))))
    };
    let fleet = &settings.fleet;
    let counts = [
        ("fleet.reserved_replicas", "Reserved", fleet.reserved_replicas),
        ("fleet.max_burst_replicas", "Burst cap", fleet.max_burst_replicas),
    ];
    let count = |(key, name, count): (&str, &str, Option<u32>)| {
        Some(mark(key, format!("{name} fixed at {}", words::plural(count?.into(), "replica"))))
    };
    let counts: Vec<Mark> = match settings.rules_out_gpus() {
        true => vec![Mark {
            text: "No GPUs".to_owned(),
            keys: counts.map(|(key, ..)| key.to_owned()).into(),
            is_switch: false,
        }],
        false => counts.into_iter().filter_map(count).collect(),
    };
    let [reserved, burst] = fleet.percentiles_in_use();
    let percentiles =
        [("fleet.reserved_percentile", "Reserve", reserved), ("fleet.burst_percentile", "Burst to", burst)];
    let percentile =
        |(key, name, share): (&str, &str, Option<f64>)| Some(mark(key, format!("{name} P{}", share?)));
    let units = settings.provisioned().filter(|(_, _, terms)| terms.kinds().any(|kind| kind.units.is_some()));
    let units = units.map(|(index, _, terms)| Mark {
        text: format!("Fixed at {}", explain::provisioned::count(terms, terms.given_units())),
        keys: Settings::unit_keys(index)
            .into_iter()
            .take(terms.kinds().count())
            .chain([format!("providers.{index}.provisioned.later")])
            .collect(),
        is_switch: false,
    });
    let document = settings.to_document();
    let rules =
        Mark { text: "Rules fixed".to_owned(), keys: RULES.map(str::to_owned).into(), is_switch: false };
    let overlays = match Settings::TABLE.param("overlays").map(|param| param.kind) {
        Some(Kind::Table(table)) => table.params,
        _ => &[],
    };
    let overlays = overlays.iter().map(|param| (format!("overlays.{}", param.name), param.label));
    let levers = Lever::ALL.into_iter().filter_map(|lever| Some((lever.key()?.to_owned(), lever.label())));
    let switches =
        overlays.chain(levers).chain([("fleet.spot".to_owned(), "Spot GPUs")]).filter_map(|(key, label)| {
            let is_on = value_at(&document, &key).is_some_and(|value| !value.is_null() && *value != false);
            is_on.then(|| Mark { text: label.to_owned(), keys: vec![key], is_switch: true })
        });
    let limits = settings.business.plans.iter().enumerate().filter_map(|(index, plan)| {
        let text = format!("{} limited to {} tokens/min", plan.name, words::compact(plan.tokens_per_minute?));
        Some(mark(&format!("business.plans.{index}.tokens_per_minute"), text))
    });
    let responses =
        settings.business.plans.iter().enumerate().filter(|(_, plan)| plan.response() != 1.0).map(
            |(index, plan)| {
                mark(
                    &format!("business.plans.{index}.elasticity"),
                    format!("{} customers {}", plan.name, words::times(plan.response())),
                )
            },
        );
    let filters = Dimension::ALL.into_iter().filter_map(filter);
    filters
        .chain(factors.into_iter().filter_map(factor))
        .chain(counts)
        .chain(percentiles.into_iter().filter_map(percentile))
        .chain(units)
        .chain(has_rules(settings).then_some(rules))
        .chain((!settings.budget.orders.is_empty()).then(|| mark("budget.orders", "Orders fixed".to_owned())))
        .chain(switches)
        .chain(limits)
        .chain(responses)
        .collect()
}
