//! What a switch left behind, so that switching it back changes nothing.

use std::collections::BTreeMap;

use loadline::engine::{
    param::ParamError,
    scenario::{Settings, keys::value_at},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Switches that also change a second key.
const COMPANIONS: [(&str, &str); 2] =
    [("tenancy.priority", "tenancy.batch_wait_s"), ("demand.quick", "demand.estimate")];

/// The rules that come with a design.
pub const RULES: [&str; 6] = [
    "router.by",
    "router.use_threshold",
    "router.max_wait_ms",
    "router.replica_by",
    "autoscaler.target_use",
    "autoscaler.scale_down_minutes",
];
/// The entry for the values of [`RULES`] before a design was chosen, followed by the design's.
const CHOSEN: &str = "chosen rules";
/// Set when an alternative with only provisioned units was chosen from a plan that could have GPUs. Going back to the
/// recommendation then lets the search weigh GPUs again.
const HAD_GPUS: &str = "had GPUs";

/// For each switch, the values that switching it back restores: a lever that is off keeps its settings here.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Aside(BTreeMap<String, Vec<Value>>);

impl Aside {
    pub(super) fn switch(
        &mut self,
        settings: &Settings,
        key: &str,
        on: bool,
        usual: impl FnOnce(&Settings) -> Result<Settings, ParamError>,
    ) -> Result<Settings, ParamError> {
        let companion = COMPANIONS.iter().find(|(switch, _)| *switch == key).map(|(_, companion)| *companion);
        let keys: Vec<&str> = [key].into_iter().chain(companion).collect();
        let is_wanted =
            |values: &&Vec<Value>| values.first().is_some_and(|it| !it.is_null() && *it != false) == on;
        let put_back = |values: &Vec<Value>| {
            let mut pairs = keys.iter().zip(values);
            pairs.try_fold(settings.clone(), |settings, (key, value)| settings.with(key, value.clone())).ok()
        };
        let switched =
            self.0.get(key).filter(is_wanted).and_then(put_back).map_or_else(|| usual(settings), Ok)?;
        let document = settings.to_document();
        let left = keys.iter().map(|key| value_at(&document, key).cloned().unwrap_or_default());
        self.0.insert(key.to_owned(), left.collect());
        Ok(switched)
    }

    pub(super) fn note_chosen_rules(&mut self, before: &Settings, chosen: &Settings) {
        self.0.insert(CHOSEN.to_owned(), [rules(before), rules(chosen)].concat());
        if chosen.weighs_only_units() && !before.weighs_only_units() {
            self.0.insert(HAD_GPUS.to_owned(), Vec::new());
        }
    }

    pub(super) fn forget_chosen_rules(&mut self) {
        self.forget(CHOSEN);
        self.forget(HAD_GPUS);
    }

    /// The settings with each rule that came with a chosen design, and was not changed since, as it was before.
    pub(super) fn without_chosen_rules(&self, settings: &Settings) -> Settings {
        let noted = self.0.get(CHOSEN).and_then(|values| values.split_at_checked(RULES.len()));
        let ((before, chosen), now) = (noted.unwrap_or_default(), rules(settings));
        let unchanged = (0..RULES.len()).filter(|rule| chosen.get(*rule) == Some(&now[*rule]));
        let mut settings = settings.clone();
        settings.fleet.reserved_replicas.take_if(|_| self.0.contains_key(HAD_GPUS));
        unchanged.fold(settings, |settings, rule| {
            settings.with(RULES[rule], before[rule].clone()).unwrap_or(settings)
        })
    }

    pub(super) fn forget(&mut self, key: &str) {
        self.0.remove(key);
    }
}

/// Whether the settings give any of [`RULES`], and do not leave them all to the search.
pub fn has_rules(settings: &Settings) -> bool {
    rules(settings).iter().any(|value| !value.is_null())
}

fn rules(settings: &Settings) -> [Value; RULES.len()] {
    let document = settings.to_document();
    RULES.map(|key| value_at(&document, key).cloned().unwrap_or_default())
}
