//! From a scenario to its units.

use std::sync::Arc;

use super::{
    account::{self, Account},
    pool, pricing,
    unit::{Member, Unit},
};
use crate::engine::{
    demand::{Profile, usage::UsageSettings},
    param::Span,
    scenario::{
        Scenario, Settings,
        workloads::{groups, of_workload},
    },
};

#[derive(Debug, Clone, PartialEq)]
pub struct Split {
    pub whole: Arc<Scenario>,
    /// At least one.
    pub units: Vec<Unit>,
    pub accounts: Vec<Account>,
    /// The workloads whose part of the usage the scenario does not hold. Nothing can be planned until it does.
    pub untotalled: Vec<String>,
}

impl Split {
    /// Whether a scenario is anything other than its own one unit.
    pub fn is_needed_for(settings: &Settings) -> bool {
        !settings.workloads.is_empty() || settings.providers.iter().any(|provider| provider.prices_by_model)
    }

    pub fn of(whole: Arc<Scenario>) -> Self {
        let (settings, mut untotalled) = (&whole.settings, Vec::new());
        let mut member = |(index, own): (usize, Settings)| {
            let name = settings.workload_name(index);
            let profile =
                whole.profile.as_ref().filter(|_| !settings.workloads[index].is_estimated()).map(|profile| {
                    part(&whole, &own.usage).unwrap_or_else(|| {
                        untotalled.push(name.clone());
                        profile.clone()
                    })
                });
            Member { index, name, scenario: Scenario { settings: own, profile } }
        };
        let mut units: Vec<Unit> = Vec::new();
        for group in grouped(settings) {
            let mut members: Vec<Member> = group.into_iter().map(&mut member).collect();
            let (name, (mut scenario, is_sum)) = match &members[..] {
                [only] => (only.name.clone(), (only.scenario.clone(), false)),
                all => (
                    settings.workloads[all[0].index].heading.pool.clone(),
                    pool::joined(&whole, all, |usage| part(&whole, usage)),
                ),
            };
            pricing::apply(&mut scenario, &settings.prices);
            members.iter_mut().for_each(|member| pricing::apply(&mut member.scenario, &settings.prices));
            units.push(Unit { name, scenario: Arc::new(scenario), members, is_sum });
        }
        if units.is_empty() {
            let mut scenario = Scenario::clone(&whole);
            pricing::apply(&mut scenario, &settings.prices);
            units.push(Unit {
                name: String::new(),
                scenario: Arc::new(scenario),
                members: Vec::new(),
                is_sum: false,
            });
        }
        let accounts = account::share_limits(&mut units);
        Self { whole, units, accounts, untotalled }
    }

    pub fn is_several(&self) -> bool {
        self.whole.settings.workloads.len() > 1
    }

    pub fn goes_by_model(&self) -> bool {
        self.units
            .iter()
            .flat_map(|unit| &unit.scenario.settings.providers)
            .any(|provider| provider.prices_by_model)
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.units.iter().flat_map(|unit| &unit.members)
    }

    /// The unit that has this name, or a workload that has.
    pub fn find(&self, name: &str) -> Option<usize> {
        let by_member =
            self.units.iter().position(|unit| unit.members.iter().any(|member| member.name == name));
        by_member.or_else(|| self.units.iter().position(|unit| unit.name == name))
    }
}

/// The filters and windows under which the rows must be totalled for the workloads, beside the top level's.
pub fn wanted_parts(settings: &Settings) -> Vec<(UsageSettings, Option<Span>)> {
    let mut wanted: Vec<(UsageSettings, Option<Span>)> = Vec::new();
    for mut group in grouped(settings) {
        group.retain(|(index, _)| !settings.workloads[*index].is_estimated());
        let own: Vec<&Settings> = group.iter().map(|(_, own)| own).collect();
        let pool = pool::usage_of(&own).map(|usage| (usage, own[0].demand.window));
        for part in own.iter().map(|own| (own.usage.clone(), own.demand.window)).chain(pool) {
            if part.0 != settings.usage && wanted.iter().all(|(usage, _)| *usage != part.0) {
                wanted.push(part);
            }
        }
    }
    wanted
}

/// The filters of each workload that takes imported usage.
pub fn filters(settings: &Settings) -> Vec<UsageSettings> {
    let imported = grouped(settings)
        .into_iter()
        .flatten()
        .filter(|(index, _)| !settings.workloads[*index].is_estimated());
    imported.map(|(_, own)| own.usage).collect()
}

fn grouped(settings: &Settings) -> Vec<Vec<(usize, Settings)>> {
    // Settings that were read or edited have been checked, so every workload has its own.
    let own = |group: &Vec<usize>| {
        group.iter().filter_map(|index| Some((*index, of_workload(settings, *index, group).ok()?))).collect()
    };
    groups(settings).iter().map(own).filter(|group: &Vec<_>| !group.is_empty()).collect()
}

fn part(whole: &Scenario, usage: &UsageSettings) -> Option<Arc<Profile>> {
    let profile = whole.profile.as_ref()?;
    let part = profile.parts.iter().find(|part| part.usage == *usage).map(|part| &part.profile);
    part.or((*usage == whole.settings.usage).then_some(profile)).cloned()
}
