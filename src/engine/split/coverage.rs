//! The usage that a plan leaves out, counts twice, or cannot price.

use foldhash::HashMap;

use super::{pricing::price_of, resolve::Split};
use crate::engine::{
    demand::{Load, Profile, usage::Labels},
    stats::ratio,
};

/// Less than this part of a model's usage is rounding. A short link without models has rounded its totals far more.
const EXACT: f64 = 1e-6;
const ROUNDED: f64 = 0.1;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Coverage {
    pub untaken: Vec<Stray>,
    pub taken_twice: Vec<Stray>,
    /// Models that are missing from the cost for want of a price.
    pub unpriced: Vec<Stray>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Stray {
    /// [`Labels::NONE`] where the usage names none.
    pub model: String,
    /// How much this is of that model's usage, and of all usage.
    pub share_of_model: f64,
    pub share_of_all: f64,
}

impl Coverage {
    pub fn of(split: &Split) -> Self {
        let Some(profile) = split.whole.profile.as_ref().filter(|_| split.untotalled.is_empty()) else {
            return Self::default();
        };
        let mut taken: HashMap<&str, f64> = HashMap::default();
        let mut needs_price: Vec<&Profile> = Vec::new();
        for unit in &split.units {
            let own: Vec<&Profile> = match &unit.members[..] {
                [] => vec![profile],
                members => members.iter().filter_map(|member| member.scenario.profile.as_deref()).collect(),
            };
            own.iter()
                .flat_map(|profile| weights(profile))
                .for_each(|(name, weight)| *taken.entry(name).or_default() += weight);
            if unit.scenario.settings.providers.iter().any(|provider| provider.prices_by_model) {
                needs_price.extend(own);
            }
        }
        let all = weights(profile);
        let sum: f64 = all.iter().map(|(_, weight)| weight).sum();
        let slack = if profile.rounded && profile.models.is_empty() { ROUNDED } else { EXACT };
        let mut coverage = Self::default();
        for (index, (name, weight)) in all.into_iter().enumerate().filter(|(_, (_, weight))| *weight > 0.0) {
            let times = taken.get(name).map_or(0.0, |taken| taken / weight);
            let stray = |share: f64| Stray {
                model: name.to_owned(),
                share_of_model: share,
                share_of_all: ratio(share * weight, sum),
            };
            let lacks_price = name != Labels::NONE
                && profile
                    .models
                    .get(index)
                    .is_some_and(|model| price_of(model, &split.whole.settings.prices).is_none());
            let is_in = |profile: &&Profile| profile.models.iter().any(|model| model.name == name);
            if lacks_price && (times == 0.0 && split.goes_by_model() || needs_price.iter().any(is_in)) {
                coverage.unpriced.push(stray(1.0));
            } else if times < 1.0 - slack {
                coverage.untaken.push(stray(1.0 - times));
            } else if times > 1.0 + slack {
                coverage.taken_twice.push(stray((times - 1.0).min(1.0)));
            }
        }
        coverage
    }
}

fn weights(profile: &Profile) -> Vec<(&str, f64)> {
    let weight =
        |load: Load| if profile.has_input || profile.has_output { load.tokens() } else { load.requests };
    match &profile.models[..] {
        [] => vec![(Labels::NONE, weight(profile.loads.iter().copied().sum()))],
        models => models.iter().map(|model| (model.name.as_str(), weight(model.all.load()))).collect(),
    }
}
