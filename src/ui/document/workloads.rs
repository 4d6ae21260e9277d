//! A scenario of several workloads, of which the page shows one at a time.

use std::{collections::BTreeMap, sync::Arc};

use loadline::{
    engine::{
        scenario::{Scenario, Settings},
        split::{Split, Unit, coverage::Coverage},
    },
    worker::jobs::import::Survey,
};

use super::{aside::Aside, usage::survey_of};

#[derive(Clone)]
pub struct Workloads {
    pub split: Arc<Split>,
    pub coverage: Arc<Coverage>,
    /// The place of the unit on screen.
    pub shown: usize,
    /// The totals that the whole scenario asks for.
    pub(super) survey: Arc<Survey>,
    /// What is set aside for the units that are not on screen, by their names.
    pub(super) asides: BTreeMap<String, Aside>,
}

impl Workloads {
    /// `None` for a scenario that is planned as it stands. A workload that is unchanged from `before` keeps its `Arc`:
    /// cached results are found by pointer, so it is then not planned again.
    pub(super) fn of(whole: &Arc<Scenario>, before: Option<&Self>) -> Option<Self> {
        if !Split::is_needed_for(&whole.settings) {
            return None;
        }
        let mut split = Split::of(whole.clone());
        let mut shown = 0;
        if let Some(before) = before {
            split.units.iter_mut().for_each(|unit| keep_addresses(unit, &before.split));
            let first = before.unit().members.first();
            let by_name = first.and_then(|member| split.find(&member.name));
            let by_place = || {
                split
                    .units
                    .iter()
                    .position(|unit| unit.members.iter().any(|it| Some(it.index) == first.map(|it| it.index)))
            };
            shown = by_name.or_else(by_place).unwrap_or(0);
        }
        Some(Self {
            coverage: Arc::new(Coverage::of(&split)),
            split: Arc::new(split),
            shown,
            survey: Arc::new(survey_of(&whole.settings)),
            asides: before.map(|before| before.asides.clone()).unwrap_or_default(),
        })
    }

    pub fn unit(&self) -> &Unit {
        &self.split.units[self.shown]
    }

    /// The same usage under other settings for the whole, with the same workload on screen if they have it.
    pub(super) fn under(&self, settings: &Settings) -> Option<Self> {
        let whole =
            Arc::new(Scenario { settings: settings.clone(), profile: self.split.whole.profile.clone() });
        Self::of(&whole, Some(self)).filter(|other| other.unit().name == self.unit().name)
    }
}

fn keep_addresses(unit: &mut Unit, before: &Split) {
    let Some(old) = before
        .units
        .iter()
        .find(|old| old.name == unit.name && old.scenario.profile == unit.scenario.profile)
    else {
        return;
    };
    // Only a pool's sum is made anew each time. Equal totals of other files are not the same usage.
    let is_sum = unit.is_pool()
        && unit
            .members
            .iter()
            .zip(&old.members)
            .all(|(new, old)| new.scenario.shares_usage_with(&old.scenario));
    if is_sum {
        Arc::make_mut(&mut unit.scenario).profile.clone_from(&old.scenario.profile);
    }
    if unit.scenario.shares_usage_with(&old.scenario) && unit.scenario.settings == old.scenario.settings {
        unit.scenario = old.scenario.clone();
    }
}
