//! Each workload's whole settings: its own keys laid over the top level.

use serde_json::{Value, json};

use super::{
    Scenario, Settings,
    entry::{Entry, within},
    keys::{RIVALS, changes, drop_rivals, merge, put, states},
};
use crate::engine::param::ParamError;

/// What the workloads of a pool keep for themselves. All else is the pool's.
const NOT_POOLED: [&str; 7] = [
    "usage",
    "target",
    "demand.scale",
    "demand.prompt_scale",
    "demand.quick",
    "demand.estimate",
    "demand.assumed",
];

impl Entry {
    /// Without the keys that a pool shares, as it is when it joins one.
    fn without_pooled_keys(&self) -> Self {
        let own = |key: &str| super::keys::value_at(&self.own, key).cloned().unwrap_or_default();
        let mut entry = Self { heading: self.heading.clone(), own: json!({}) };
        entry.heading.without.retain(|key| !is_pooled(key));
        NOT_POOLED.into_iter().fold(entry, |entry, key| entry.with(key, own(key)))
    }

    /// Only the keys that a pool shares.
    fn pooled_keys(&self) -> Self {
        let mut entry = NOT_POOLED.into_iter().fold(self.clone(), |entry, key| entry.with(key, Value::Null));
        entry.heading.without.retain(|key| is_pooled(key));
        entry
    }

    /// With the keys of `over` as well, which win.
    fn under(mut self, over: &Self) -> Self {
        merge(&mut self.own, &over.own);
        self.heading.without.extend(over.heading.without.iter().cloned());
        self.heading.without.sort();
        self.heading.without.dedup();
        self
    }
}

fn is_pooled(key: &str) -> bool {
    !NOT_POOLED.iter().any(|table| super::keys::is_within(key, table))
}

/// The workloads that are planned as one, by their places in the list: those of a pool, and every other alone.
pub fn groups(settings: &Settings) -> Vec<Vec<usize>> {
    let pool = |index: usize| &settings.workloads[index].heading.pool;
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for index in 0..settings.workloads.len() {
        match groups.iter_mut().find(|group| !pool(index).is_empty() && pool(group[0]) == pool(index)) {
            Some(group) => group.push(index),
            None => groups.push(vec![index]),
        }
    }
    groups
}

/// The settings of one workload of a group, with the keys that the others state for their pool.
pub fn of_workload(settings: &Settings, index: usize, group: &[usize]) -> Result<Settings, ParamError> {
    of_entry(settings, &pooled_keys(settings, group).under(&settings.workloads[index]))
        .map_err(|error| within(index, error))
}

fn pooled_keys(settings: &Settings, group: &[usize]) -> Entry {
    group.iter().fold(Entry::named(""), |pool, index| pool.under(&settings.workloads[*index].pooled_keys()))
}

/// Moves a workload to a pool, whose deployment and fleet it then takes, or with no name out of its own. Those that
/// it leaves keep what they had.
pub fn move_to_pool(settings: &mut Settings, index: usize, pool: &str) {
    let Some(group) = groups(settings).into_iter().find(|group| group.contains(&index)) else { return };
    let keys = pooled_keys(settings, &group);
    group
        .iter()
        .for_each(|other| settings.workloads[*other] = settings.workloads[*other].clone().under(&keys));
    settings.workloads[index].heading.pool.clear();
    if !pool.is_empty() && settings.workloads.iter().any(|other| other.heading.pool == pool) {
        settings.workloads[index] = settings.workloads[index].without_pooled_keys();
    }
    pool.clone_into(&mut settings.workloads[index].heading.pool);
}

/// The top level alone, with what an entry says laid over it.
fn of_entry(settings: &Settings, entry: &Entry) -> Result<Settings, ParamError> {
    let mut document =
        Settings { workloads: Vec::new(), prices: Vec::new(), ..settings.clone() }.to_document();
    let mut left_out: Vec<&str> = entry.heading.without.iter().map(String::as_str).collect();
    // A step cost's terms belong together, and the sample's demand was never the user's.
    if entry.states("deployment.step_ms") {
        left_out.extend(["deployment.step_ms", "deployment.benchmark"]);
    }
    if entry.states("demand.estimate")
        && settings.demand.estimate == Scenario::sample().settings.demand.estimate
    {
        left_out.push("demand.estimate");
    }
    for key in left_out {
        if states(&document, key) {
            _ = put(&mut document, key, Value::Null);
        }
    }
    RIVALS.iter().filter(|(key, _)| entry.states(key)).for_each(|(key, _)| drop_rivals(&mut document, key));
    merge(&mut document, &entry.own);
    Settings::from_document(document)
}

pub(super) fn check_workloads(settings: &Settings) -> Result<(), ParamError> {
    for group in groups(settings) {
        for &index in &group {
            let (name, own) = (settings.workload_name(index), of_workload(settings, index, &group)?);
            let refuse = |key: &str, problem: String| Err(within(index, ParamError::new(key, problem)));
            if (0..index).any(|other| settings.workload_name(other) == name) {
                return refuse(
                    "name",
                    format!("another workload is called {name} too. Give each its own name"),
                );
            }
            if let Some(place) = repeated_account(&own) {
                return refuse(&format!("providers.{place}.account"), ONE_ACCOUNT.to_owned());
            }
            if let Some(key) = pool_conflict(settings, index, &group, &own) {
                let other = settings.workload_name(group[0]);
                return refuse(
                    &key,
                    format!(
                        "it is not the same for {other}, and a pool has one value. State it once, or leave the pool"
                    ),
                );
            }
        }
    }
    repeated_account(settings)
        .map_or(Ok(()), |place| Err(ParamError::new(&format!("providers.{place}.account"), ONE_ACCOUNT)))
}

/// A key of the pool in which a workload's `own` settings differ from those of the pool's first.
fn pool_conflict(settings: &Settings, index: usize, group: &[usize], own: &Settings) -> Option<String> {
    let first = of_workload(settings, *group.first().filter(|first| **first != index)?, group).ok()?;
    changes(&first.to_document(), &own.to_document())
        .into_iter()
        .map(|(key, _)| key)
        .find(|key| is_pooled(key))
}

fn repeated_account(settings: &Settings) -> Option<usize> {
    let account = |place: usize| &settings.providers[place].account;
    (0..settings.providers.len()).find(|place| {
        !account(*place).is_empty() && (0..*place).any(|other| account(other) == account(*place))
    })
}

const ONE_ACCOUNT: &str = "an earlier provider has this account, and only those of different workloads can share one. Give each its part as limit_share";
