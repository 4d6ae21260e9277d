//! Changes to one unit's settings, written back to the scenario that it came from.

use serde_json::Value;

use super::{account, resolve::Split, unit::Unit};
use crate::engine::{
    param::ParamError,
    scenario::{
        Entry, Scenario, Settings,
        keys::{changes, is_within, put, states, value_at},
    },
    serving::provider::Limit,
};

/// A change within these is for every workload, unless the one that is changed states its own value.
const SHARED: [&str; 8] = ["name", "seed", "demand", "usage", "runway", "budget", "alerts", "business"];
/// So is a change to these, while all workloads run on one kind of GPU: a quote for it holds whatever it serves.
const GPU_PRICES: [&str; 5] =
    ["offers", "fleet.on_demand_per_gpu_hour", "fleet.reserved_discount", "fleet.term_months", "fleet.spot"];

impl Split {
    /// Whether a GPU price or an offer that is typed for one workload applies to all of them.
    pub fn shares_gpu_prices(&self) -> bool {
        let settings = self.units.iter().map(|unit| &unit.scenario.settings);
        let kinds: Vec<&str> =
            settings.filter(|it| !it.rules_out_gpus()).map(|it| it.deployment.gpu()).collect();
        kinds
            .iter()
            .all(|one| kinds.iter().all(|other| is_within_name(one, other) || is_within_name(other, one)))
    }

    /// The whole scenario once these units, by their places, have these settings.
    pub fn edited(&self, edits: &[(usize, &Settings)]) -> Result<Scenario, ParamError> {
        let mut settings = self.whole.settings.clone();
        for (unit, edited) in edits {
            settings = write_back(settings, &self.units[*unit], edited, self.shares_gpu_prices())?;
        }
        Ok(Scenario { settings, profile: self.whole.profile.clone() })
    }
}

/// Whether one GPU's name only leaves out words of the other's, as `H100` does of `NVIDIA H100 80GB`.
fn is_within_name(short: &str, long: &str) -> bool {
    let is_apart = |letter: char| !letter.is_alphanumeric();
    short.split(is_apart).all(|word| long.split(is_apart).any(|other| other.eq_ignore_ascii_case(word)))
}

fn write_back(
    whole: Settings,
    unit: &Unit,
    edited: &Settings,
    shares_prices: bool,
) -> Result<Settings, ParamError> {
    let (before, after) = (unit.scenario.settings.to_document(), edited.to_document());
    let mut changed = changes(&before, &after);
    // A workload's step cost replaces the top level's whole, and its benchmark with it.
    let fitted = ["deployment.step_ms", "deployment.benchmark"];
    let is_fitted = |key: &str| fitted.iter().any(|table| is_within(key, table));
    if changed.iter().any(|(key, _)| is_fitted(key)) {
        changed.retain(|(key, _)| !is_fitted(key));
        changed
            .extend(fitted.map(|key| (key.to_owned(), value_at(&after, key).cloned().unwrap_or_default())));
    }
    let (mut top, mut entries) = (whole.to_document(), whole.workloads);
    let members: Vec<usize> = unit.members.iter().map(|member| member.index).collect();
    let are_own: Vec<bool> = changed
        .iter()
        .map(|(key, _)| {
            !members.is_empty() && members.iter().all(|it| is_own(&entries[*it], key, shares_prices))
        })
        .collect();
    for ((key, mut value), is_own) in changed.into_iter().zip(are_own) {
        if unit.is_pool() && key == "usage.models" {
            return Err(ParamError::new(&key, "a pool has the models of its workloads. Change them there"));
        }
        if key == "providers" {
            let stated = members.iter().map(|it| &entries[*it].own()["providers"]).find(|it| !it.is_null());
            value = as_stated(stated.unwrap_or(&top["providers"]), &before["providers"], &value);
            spread_limits(&before["providers"], &after["providers"], &mut top, &mut entries);
        }
        if !is_own {
            put(&mut top, &key, value).map_err(|problem| ParamError::new(&key, problem))?;
            continue;
        }
        for entry in members.iter().copied() {
            let without = &mut entries[entry].heading.without;
            if (value.is_null() || value.is_object()) && states(&top, &key) && !without.contains(&key) {
                without.push(key.clone());
            }
            entries[entry].set(&key, value.clone());
        }
    }
    top["workloads"] = serde_json::json!(entries);
    Settings::from_document(top)
}

fn is_own(entry: &Entry, key: &str, shares_prices: bool) -> bool {
    match key {
        "usage.models" | "budget.orders" | "budget.fleets" => true,
        _ if is_within(key, "demand.quick") || is_within(key, "demand.estimate") => entry.is_estimated(),
        _ if shares_prices && GPU_PRICES.iter().any(|table| is_within(key, table)) => {
            entry.states(key) || entry.heading.without.iter().any(|own| is_within(key, own))
        }
        _ => !SHARED.iter().any(|table| is_within(key, table)) || entry.states(key),
    }
}

/// The list of providers that is `stated`, with the user's change from `before` to `after`.
///
/// Those two hold figures that were worked out, such as prices by model and shares of limits. Copying `after` whole would
/// freeze them in the scenario.
fn as_stated(stated: &Value, before: &Value, after: &Value) -> Value {
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let (before, after) = (items(before), items(after));
    let item = |(place, new): (usize, &Value)| {
        let old = match before.len() <= after.len() {
            true => Some(place).filter(|place| *place < before.len()),
            false => before.iter().position(|old| old == new),
        };
        let Some(old) = old.filter(|old| stated[*old].is_object()) else { return new.clone() };
        let mut item = stated[old].clone();
        if before[old]["prices_by_model"] == true && new["prices_by_model"] == false {
            // The prices on screen become its own.
            let prices = new
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(key, _)| key.ends_with("_per_million") || *key == "batch_discount");
            prices.for_each(|(key, price)| item[key] = price.clone());
        }
        changes(&before[old], new).into_iter().for_each(|(key, value)| _ = put(&mut item, &key, value));
        item
    };
    after.iter().enumerate().map(item).collect()
}

/// A changed limit is the account's, so every provider of that account gets it.
fn spread_limits(before: &Value, after: &Value, top: &mut Value, entries: &mut [Entry]) {
    let pairs = before.as_array().into_iter().flatten().zip(after.as_array().into_iter().flatten());
    for (old, new) in pairs.filter(|(old, new)| new["account"] != "" && old["account"] == new["account"]) {
        let spread = |providers: &mut Value| {
            for other in providers
                .as_array_mut()
                .into_iter()
                .flatten()
                .filter(|other| other["account"] == new["account"])
            {
                Limit::ALL
                    .map(account::key)
                    .iter()
                    .filter(|key| old[*key] != new[*key])
                    .for_each(|key| other[key] = new[key].clone());
            }
        };
        spread(&mut top["providers"]);
        for entry in entries.iter_mut() {
            let mut providers = entry.own()["providers"].clone();
            spread(&mut providers);
            entry.set("providers", providers);
        }
    }
}
