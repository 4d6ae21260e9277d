//! Records in the browser's storage, which may be blocked or full. The keys are kept for ever.

use loadline::formats::link::{LinkError, Record};
use web_sys::Storage;

use crate::{browser::local_storage, prelude::*};

/// Followed by the time of writing, if by anything. With a key each, tabs cannot overwrite one another's.
const RECENT: &str = "loadline.last";
const BASELINE: &str = "loadline.baseline";
/// Followed by the scenario's name.
const SAVED: &str = "loadline.saved.";

const MOST_RECENT: usize = 20;
/// Browsers store about 5 million characters for a site. The rest is left for what is saved by name.
const MOST_RECENT_CHARS: usize = 2_000_000;

const BLOCKED: &str =
    "This browser blocks storage, so the scenario was not saved. Download it as a file instead.";
const FULL: &str = "This browser's storage is full or blocked, so the scenario was not saved. Delete an older one, or download it as a file.";

/// Where there is no room for the whole record, its scenario alone is written.
fn write(storage: &Storage, key: &str, record: &Record) -> bool {
    storage.set_item(key, &record.to_json()).is_ok()
        || storage.set_item(key, &record.lean().to_json()).is_ok()
}

/// The keys and values under a prefix, by key.
fn entries(prefix: &str) -> Vec<(String, String)> {
    let Some(storage) = local_storage() else { return Vec::new() };
    let entry = |index| {
        let key = storage.key(index).ok()?.filter(|key| key.starts_with(prefix))?;
        let value = storage.get_item(&key).ok()??;
        Some((key, value))
    };
    let mut all: Vec<_> = (0..storage.length().unwrap_or(0)).filter_map(entry).collect();
    sort_by(&mut all, |a, b| a.0.to_lowercase().cmp(&b.0.to_lowercase()));
    all
}

/// The work of every tab, newest first.
pub fn recent() -> Vec<Record> {
    entries(RECENT).iter().rev().filter_map(|(_, json)| Record::from_json(json).ok()).collect()
}

/// Keeps work in place of its `earlier` state. Another tab that went on from that state keeps its own.
pub fn keep_recent(record: Option<&Record>, earlier: Option<&Record>) {
    let Some(storage) = local_storage() else { return };
    let key = format!("{RECENT}.{:.0}", js_sys::Date::now());
    if record.is_some_and(|record| !write(&storage, &key, record)) {
        return;
    }
    let (mut count, mut chars) = (0, 0);
    for (other_key, json) in entries(RECENT).into_iter().rev() {
        // What a newer release wrote is left to it.
        let Ok(other) = Record::from_json(&json) else { continue };
        let is_outdated = record.into_iter().chain(earlier).any(|it| it.is_of_same_scenario(&other));
        if other_key != key && (is_outdated || count >= MOST_RECENT || chars > MOST_RECENT_CHARS) {
            _ = storage.remove_item(&other_key);
        } else {
            (count, chars) = (count + 1, chars + json.len());
        }
    }
}

pub fn forget_recent() {
    if let Some(storage) = local_storage() {
        entries(RECENT).iter().for_each(|(key, _)| _ = storage.remove_item(key));
    }
}

/// The baseline belongs to its tab.
pub fn baseline() -> Option<Record> {
    Record::from_json(&window().session_storage().ok()??.get_item(BASELINE).ok()??).ok()
}

/// If writing fails the old baseline is removed too, so that a reload does not show it as the new one.
pub fn set_baseline(record: Option<&Record>) {
    if let Ok(Some(storage)) = window().session_storage()
        && record.is_none_or(|record| !write(&storage, BASELINE, record))
    {
        _ = storage.remove_item(BASELINE);
    }
}

/// A named scenario as it is stored, so that one that cannot be read can still be put back.
#[derive(Clone, PartialEq)]
pub struct Saved {
    pub name: String,
    pub json: String,
}

impl Saved {
    /// By name.
    pub fn all() -> Vec<Self> {
        entries(SAVED)
            .into_iter()
            .map(|(key, json)| Self { name: key[SAVED.len()..].to_owned(), json })
            .collect()
    }

    /// As it is stored now, which another tab may have changed.
    pub fn named(name: &str) -> Option<Self> {
        let json = local_storage()?.get_item(&format!("{SAVED}{name}")).ok()??;
        Some(Self { name: name.to_owned(), json })
    }

    /// The name, with a number after it if it is taken.
    pub fn free_name(name: &str) -> String {
        let numbered = (2..).map(|number| format!("{name} ({number})"));
        [name.to_owned()]
            .into_iter()
            .chain(numbered)
            .find(|name| Self::named(name).is_none())
            .unwrap_or_default()
    }

    pub fn record(&self) -> Result<Record, LinkError> {
        Record::from_json(&self.json)
    }

    pub fn write(&self) -> Result<(), String> {
        let storage = local_storage().ok_or(BLOCKED)?;
        storage.set_item(&format!("{SAVED}{}", self.name), &self.json).map_err(|_| FULL.to_owned())
    }

    pub fn delete(&self) {
        local_storage().iter().for_each(|storage| _ = storage.remove_item(&format!("{SAVED}{}", self.name)));
    }
}
