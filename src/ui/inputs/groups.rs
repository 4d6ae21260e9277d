//! The five groups of inputs, and which tables each holds.

use loadline::engine::scenario::{Scenario, Settings};

use super::{Field, plain, tables};
use crate::{estimate, prelude::*, usage, views};

struct Group {
    title: &'static str,
    /// What the table cannot say: presets, imports and where values came from.
    controls: &'static [fn() -> AnyView],
    /// The table whose main inputs are in view.
    main: &'static str,
    /// Sections that follow those inputs.
    shown: &'static [&'static str],
    /// Sections at the end of the fold.
    folded: &'static [&'static str],
}

const GROUPS: [Group; 5] = [
    Group {
        title: "Demand",
        controls: &[usage::controls, estimate::controls],
        main: "demand",
        shown: &[],
        folded: &["usage", "overlays", "levers"],
    },
    Group {
        title: "Hardware",
        controls: &[views::hardware::controls],
        main: "deployment",
        shown: &[],
        folded: &[],
    },
    Group {
        title: "Tiers and prices",
        controls: &[],
        main: "fleet",
        shown: &["providers"],
        folded: &["router", "autoscaler", "gateway"],
    },
    Group {
        title: "Target",
        controls: &[],
        main: "target",
        shown: &[],
        folded: &["overload", "tenancy", "alerts", "runway", "seed"],
    },
    Group { title: "Business", controls: &[], main: "business", shown: &[], folded: &[] },
];

/// When a key is of use, for those that are not always.
pub fn condition(key: &str) -> Option<fn(&Scenario) -> bool> {
    match key {
        "usage" => Some(|_| usage::surveyed().is_some()),
        "deployment.step_ms" => Some(|scenario| scenario.settings.deployment.step_ms.is_some()),
        "deployment.flat" => Some(|scenario| scenario.settings.deployment.flat.is_some()),
        "deployment.specs" => Some(|scenario| scenario.settings.deployment.specs.is_some()),
        _ => estimate::condition(key),
    }
}

pub fn item_controls(list_key: &str, index: usize) -> Option<AnyView> {
    match list_key {
        "providers" => Some(views::limits::provider_controls(index)),
        "demand.estimate.features" => Some(estimate::feature_note(index)),
        _ => None,
    }
}

pub fn groups() -> AnyView {
    view! {
        {GROUPS.iter().map(group).collect_view()}
        {plain::span_suggestions()}
    }
    .into_any()
}

fn group(group: &Group) -> AnyView {
    let fields = |keys: &[&str]| keys.iter().filter_map(|key| Field::find(key)).collect::<Vec<_>>();
    let mut folded = fields(group.folded);
    // A table that no group names is still reachable.
    if group.main == "business" {
        let is_placed = |key: &str| {
            GROUPS.iter().any(|it| it.main == key || it.shown.contains(&key) || it.folded.contains(&key))
        };
        folded.extend(Field::all("", Settings::TABLE).into_iter().filter(|field| !is_placed(&field.key())));
    }
    let main = Field::find(group.main).map(Field::children).unwrap_or_default();
    view! {
        <details class="group" open>
            <summary><h2>{group.title}</h2></summary>
            {group.controls.iter().map(|controls| controls()).collect_view()}
            {tables::main_and_more(main, folded)}
            {fields(group.shown).into_iter().map(|field| tables::section(field, true)).collect_view()}
        </details>
    }
    .into_any()
}
