//! The workloads of a pool as one demand, so that they share its GPUs in time.

use std::sync::Arc;

use super::{sum, unit::Member};
use crate::engine::{
    demand::{
        Profile,
        usage::{Dimension, UsageSettings},
    },
    scenario::{Scenario, Settings},
};

/// Under the strictest of their targets, and whether its demand had to be added up from their totals. `part` finds the
/// totals of the rows under a filter.
pub fn joined(
    whole: &Scenario,
    members: &[Member],
    part: impl Fn(&UsageSettings) -> Option<Arc<Profile>>,
) -> (Scenario, bool) {
    let all: Vec<&Settings> = members.iter().map(|member| &member.scenario.settings).collect();
    let mut settings = all[0].clone();
    for other in &all {
        let target = &mut settings.target;
        target.ttft_ms = target.ttft_ms.min(other.target.ttft_ms);
        target.tpot_ms = target.tpot_ms.min(other.target.tpot_ms);
        target.percentile = target.percentile.max(other.target.percentile);
    }
    let are_imported = members.iter().all(|member| member.scenario.profile.is_some());
    if let Some((profile, usage)) =
        usage_of(&all).filter(|_| are_imported).and_then(|usage| Some((part(&usage)?, usage)))
    {
        return (Scenario { settings: Settings { usage, ..settings }, profile: Some(profile) }, false);
    }
    (sum::scenario(whole, members, settings), true)
}

/// The one filter that keeps the rows of all of them, if there is one and they are scaled alike. For `models = ["a"]`
/// and `models = ["b"]` it is `models = ["a", "b"]`. Their log can then be replayed.
pub fn usage_of(members: &[&Settings]) -> Option<UsageSettings> {
    let first = members
        .first()
        .filter(|first| members.len() > 1 && members.iter().all(|it| it.demand == first.demand))?;
    Dimension::ALL.into_iter().find_map(|dimension| {
        let with = |usage: &UsageSettings, names: Vec<String>| {
            let mut usage = usage.clone();
            *[&mut usage.models, &mut usage.tenants, &mut usage.features]
                .into_iter()
                .nth(dimension as usize)? = names;
            Some(usage)
        };
        let mut names: Vec<String> = Vec::new();
        for member in members {
            let own = dimension.filter(&member.usage);
            if own.is_empty()
                || own.iter().any(|name| names.contains(name))
                || with(&member.usage, Vec::new()) != with(&first.usage, Vec::new())
            {
                return None;
            }
            names.extend_from_slice(own);
        }
        with(&first.usage, names)
    })
}
