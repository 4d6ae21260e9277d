//! A scenario's inputs in words, and those in which two scenarios differ.

use serde_json::Value;

use crate::engine::{
    param::{Kind, Param, Prominence, Range, Table},
    scenario::{Scenario, Settings},
    words,
};
use crate::explain::typed::typed_money;

/// They name a scenario or record where its hardware came from; [`origins`] reports a change of hardware as one row.
const NOT_INPUTS: [&str; 4] = ["version", "name", "searched", "deployment.benchmark"];
const LEFT_OUT: &str = "not set";

/// One setting that has a value.
#[derive(Debug, Clone, PartialEq)]
pub struct Input {
    pub key: String,
    /// The table that holds it, such as "GPU tiers" or a provider's name.
    pub group: String,
    pub label: &'static str,
    pub shown: String,
    pub is_main: bool,
    pub is_default: bool,
    value: Value,
}

impl Input {
    /// Whether rounding hides the difference.
    fn reads_like(&self, other: &Self) -> bool {
        let digits = |input: &Self| input.value.as_f64().map(words::number);
        self.shown == other.shown || digits(self).is_some_and(|own| Some(own) == digits(other))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    pub group: String,
    pub label: &'static str,
    pub before: String,
    pub after: String,
}

/// The settings that bear on the plan, in the order of the parameter table.
pub fn inputs(scenario: &Scenario) -> Vec<Input> {
    let mut found = Vec::new();
    collect(Settings::TABLE, &scenario.settings.reopened().to_document(), "", "Scenario", &mut found);
    let unused: &[&str] = match scenario.profile {
        Some(_) => &["demand.quick.", "demand.estimate."],
        None => &["demand.assumed.", "usage."],
    };
    found.retain(|input| !unused.iter().any(|table| input.key.starts_with(table)));
    found
}

pub fn differences(before: &Scenario, after: &Scenario) -> Vec<Difference> {
    let (old, new) = (inputs(before), inputs(after));
    let find = |inputs: &'_ [Input], key: &str| inputs.iter().find(|input| input.key == key).cloned();
    let only_old = old.iter().filter(|input| find(&new, &input.key).is_none());
    let settings = new.iter().chain(only_old).filter_map(|input| {
        let (before, after) = match (find(&old, &input.key), find(&new, &input.key)) {
            (Some(old), Some(new)) if old.value == new.value => return None,
            (Some(old), Some(new)) if old.reads_like(&new) => (old.value.to_string(), new.value.to_string()),
            (Some(old), Some(new)) => (old.shown, new.shown),
            // When only one scenario has a table, such as a lever's, listing all of its defaults would bury the changes.
            _ if input.is_default && (!input.is_main || input.key.starts_with("demand.assumed.")) => {
                return None;
            }
            (None, _) => (LEFT_OUT.to_owned(), input.shown.clone()),
            (_, None) => (input.shown.clone(), LEFT_OUT.to_owned()),
        };
        Some(Difference { group: input.group.clone(), label: input.label, before, after })
    });
    origins(before, after).chain(settings).collect()
}

fn origins(before: &Scenario, after: &Scenario) -> impl Iterator<Item = Difference> {
    let row = |group: &str, label, describe: fn(&Scenario) -> String| {
        let (before, after) = (describe(before), describe(after));
        let after = if after == before { format!("{after}, with other figures") } else { after };
        Difference { group: group.to_owned(), label, before, after }
    };
    let usage = (before.profile != after.profile).then(|| row("Demand", "Usage", describe_demand));
    let benchmark = (before.settings.deployment.benchmark != after.settings.deployment.benchmark)
        .then(|| row("Hardware", "Deployment", |scenario| scenario.settings.deployment.label()));
    usage.into_iter().chain(benchmark)
}

/// `usage.csv, 2026-05-01 to 2026-07-31`.
pub fn describe_demand(scenario: &Scenario) -> String {
    let Some(usage) = &scenario.profile else { return "an estimate".to_owned() };
    let (clock, (from_s, to_s)) = (&usage.timeline.clock, usage.covered_s);
    let rounded = if usage.rounded { ", rounded" } else { "" };
    format!("{}, {} to {}{rounded}", usage.source, clock.date(from_s), clock.date((to_s - 1.0).max(from_s)))
}

/// What an item of a list is called until it is given a name: `Offer 2`.
pub fn item_title(list_key: &str, index: usize) -> String {
    let noun = match list_key.rsplit('.').next().unwrap_or(list_key) {
        "held" => "Contract",
        "offers" => "Offer",
        "steps" => "Launch",
        "plans" => "Plan",
        "providers" => "Provider",
        "features" => "Feature",
        "orders" => "Order",
        "workloads" => "Workload",
        _ => "Item",
    };
    format!("{noun} {}", index + 1)
}

fn collect(table: &Table, entries: &Value, path: &str, group: &str, found: &mut Vec<Input>) {
    let defaults = (table.defaults)();
    for param in table.params {
        let (key, value) = (format!("{path}{}", param.name), &entries[param.name]);
        match param.kind {
            _ if value.is_null() || NOT_INPUTS.contains(&key.as_str()) => {}
            // A provider's own tables go under its name, which tells two providers' offers apart.
            Kind::Table(inner) if path.starts_with("providers.") => {
                collect(inner, value, &format!("{key}."), group, found)
            }
            Kind::Table(inner) => collect(inner, value, &format!("{key}."), param.label, found),
            Kind::List { item, .. } => {
                for (index, entries) in value.as_array().into_iter().flatten().enumerate() {
                    let name = entries["name"].as_str().filter(|name| !name.is_empty());
                    let group = name.map_or_else(|| item_title(&key, index), str::to_owned);
                    let item = if key == "workloads" { Settings::TABLE } else { item };
                    collect(item, entries, &format!("{key}.{index}."), &group, found);
                }
            }
            _ => found.push(Input {
                key,
                group: group.to_owned(),
                label: param.label,
                shown: show(param, value),
                is_main: param.prominence == Prominence::Main,
                is_default: *value == defaults[param.name],
                value: value.clone(),
            }),
        }
    }
}

fn show(param: &Param, value: &Value) -> String {
    match (param.kind, value) {
        (_, Value::Array(items)) if items.is_empty() => "none".to_owned(),
        (Kind::Number(range), _) => quantity(value.as_f64().unwrap_or_default(), range, param.unit),
        (Kind::Choice(options), _) => {
            options.iter().find(|(word, _)| value == word).map_or("", |(_, label)| label).to_owned()
        }
        (_, Value::Bool(on)) => if *on { "on" } else { "off" }.to_owned(),
        (_, Value::Array(items)) => items.iter().map(|item| show(param, item)).collect::<Vec<_>>().join(", "),
        (_, Value::String(text)) => text.clone(),
        _ => words::number(value.as_f64().unwrap_or_default()),
    }
}

fn quantity(number: f64, range: Range, unit: &str) -> String {
    let amount = if number >= 1e6 { words::compact(number) } else { words::number(number) };
    match (unit, unit.strip_prefix('$')) {
        _ if range.share => format!("{}%", words::number(100.0 * number)),
        (_, Some(per)) => format!("{}{per}", typed_money(number)),
        ("percentile", _) => format!("P{amount}"),
        ("" | "%" | "×", _) => format!("{amount}{unit}"),
        _ if number == 1.0 && ["calls", "days", "GPUs", "months", "replicas", "years"].contains(&unit) => {
            words::plural(number, unit.trim_end_matches('s'))
        }
        _ => format!("{amount} {unit}"),
    }
}
