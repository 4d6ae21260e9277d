//! What to know before trusting a split.

use crate::engine::{
    demand::{
        Profile,
        usage::{Dimension, Labels, ModelUse},
    },
    scenario::{
        Entry, Settings,
        keys::{states, value_at},
    },
    split::{
        Member, Split,
        coverage::{Coverage, Stray},
        pricing::{Origin, cost_of, price_of},
    },
    words::{count, percent, plural},
};

const MOST_NAMES: usize = 5;
/// Keys for something that exists once, such as a contract, each with its name in the warning. Copied from the top
/// level to several workloads, it would be counted several times.
const ONCE: [(&str, &str); 4] = [
    ("budget.orders", "the orders"),
    ("held", "the contracts that are held"),
    ("fleet.staff_cost_per_month", "the staff cost"),
    ("overlays.new_customer", "the new customer"),
];

/// `a, b and c`, or `a, b, c, d, e and 12 more`.
pub fn names<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names: Vec<String> = names.into_iter().map(str::to_owned).collect();
    if names.len() > MOST_NAMES + 1 {
        let more = names.split_off(MOST_NAMES).len();
        names.push(format!("{} more", count(more as f64)));
    }
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}

/// Why a scenario cannot be planned until its usage files are opened again.
pub fn untotalled(split: &Split) -> Option<String> {
    let source = &split.whole.profile.as_ref().filter(|_| !split.untotalled.is_empty())?.source;
    Some(format!(
        "This scenario holds the usage's totals, but not the part that belongs to {}. Open {source} with it again.",
        names(split.untotalled.iter().map(String::as_str))
    ))
}

pub fn not_split(profile: &Profile) -> String {
    format!("The usage has {}, which this plan serves as one.", plural(profile.models.len() as f64, "model"))
}

/// For a proposed split: the models that were put on GPUs for want of a price, and not because they were named as `hosted`.
pub fn taken_as_hosted(settings: &Settings, models: &[ModelUse], hosted: &[String]) -> Option<String> {
    let is_taken = |name: &str| {
        settings.workloads.iter().any(|entry| {
            entry.own()["usage"]["models"].as_array().is_some_and(|all| all.contains(&name.into()))
        })
    };
    let unpriced = models
        .iter()
        .filter(|model| cost_of(model, &settings.prices).is_none() && !hosted.contains(&model.name));
    let those = names(unpriced.map(|model| model.name.as_str()).filter(|name| is_taken(name)));
    (!those.is_empty()).then(|| format!("No price is known for {those}, so the plan is to host them. If you pay by the token, give the prices."))
}

pub fn warnings(split: &Split, coverage: &Coverage) -> Vec<String> {
    let share =
        |strays: &[Stray]| percent(strays.iter().map(|stray| stray.share_of_all).sum::<f64>().min(1.0));
    let Coverage { untaken, taken_twice, unpriced } = coverage;
    let mut warnings = Vec::new();
    if !unpriced.is_empty() {
        warnings.push(format!(
            "No price is known for {}, so {} of the usage is not in the cost. Give the prices, or say that you host them.",
            listed(unpriced),
            share(unpriced)
        ));
    }
    if !untaken.is_empty() {
        warnings.push(format!(
            "No workload takes {}, so {} of the usage is not in the plan.",
            listed(untaken),
            share(untaken)
        ));
    }
    if !taken_twice.is_empty() {
        warnings.push(format!(
            "Two workloads take {}, so {} of the usage counts twice.",
            listed(taken_twice),
            share(taken_twice)
        ));
    }
    warnings.extend(without_usage(split));
    warnings.extend(ONCE.into_iter().filter_map(|(key, what)| copied(split, key, what)));
    if split.whole.settings.provisioned().any(|(_, _, terms)| !terms.held_units().is_none()) {
        warnings.extend(copied(split, "providers", "the provisioned throughput that is held"));
    }
    warnings
}

fn listed(strays: &[Stray]) -> String {
    let name = |stray: &Stray| match (stray.model.as_str(), stray.share_of_model) {
        (Labels::NONE, _) => "some rows that name no model".to_owned(),
        (model, 0.999_999..) => model.to_owned(),
        (model, share) => format!("{} of {model}", percent(share)),
    };
    names(strays.iter().map(name).collect::<Vec<_>>().iter().map(String::as_str))
}

/// Filters and prices by model have nothing to act on without imported usage.
fn without_usage(split: &Split) -> Option<String> {
    let needs_usage = |member: &&Member| {
        let has_filter =
            Dimension::ALL.iter().any(|it| !it.filter(&member.scenario.settings.usage).is_empty());
        member.scenario.profile.is_none()
            && has_filter
            && split.whole.settings.workloads[member.index].states("usage")
    };
    let those = names(split.members().filter(needs_usage).map(|member| member.name.as_str()));
    (!those.is_empty()).then(|| format!("There is no imported usage to take a part of, so the whole estimate stands for {those}. Open the usage."))
}

fn copied(split: &Split, key: &str, what: &str) -> Option<String> {
    let (settings, top) = (&split.whole.settings, split.whole.settings.to_document());
    let value = value_at(&top, key)?;
    let is_given =
        states(&top, key) && *value != 0.0 && value.as_array().is_none_or(|items| !items.is_empty());
    let has_own = |entry: &Entry| entry.states(key) || entry.heading.without.iter().any(|own| own == key);
    let copying = split
        .units
        .iter()
        .filter(|unit| !unit.members.iter().any(|member| has_own(&settings.workloads[member.index])));
    let copies = copying.count();
    (is_given && copies > 1).then(|| format!("{copies} workloads each count {what}, since it is given at the top level. If it is there once, give {key} to one of them."))
}

pub fn assumptions(split: &Split) -> Vec<String> {
    let (settings, mut assumptions) = (&split.whole.settings, Vec::new());
    let by_model = split
        .units
        .iter()
        .filter(|unit| unit.scenario.settings.providers.iter().any(|it| it.prices_by_model));
    let models =
        by_model.filter_map(|unit| unit.scenario.profile.as_ref()).flat_map(|profile| &profile.models);
    let priced: Vec<_> =
        models.filter_map(|model| Some((model, price_of(model, &settings.prices)?))).collect();
    let mut lists: Vec<&str> = priced
        .iter()
        .filter(|(_, (_, origin))| *origin == Origin::Listed)
        .map(|(_, (price, _))| price.source.as_str())
        .collect();
    lists.sort_unstable();
    lists.dedup();
    if !lists.is_empty() {
        assumptions.push(format!("Models are at their list prices, from {}. Surcharges for long prompts, priority and tools are not included.", names(lists)));
    }
    let billed = names(
        priced
            .iter()
            .filter(|(_, (_, origin))| *origin == Origin::Billed)
            .map(|(model, _)| model.name.as_str()),
    );
    assumptions.extend((!billed.is_empty()).then(|| {
        format!("The list has no price for {billed}, so each token costs the mean that the usage was billed.")
    }));
    let is_hosted =
        |member: &&Member| member.scenario.profile.is_some() && member.scenario.settings.providers.is_empty();
    let hosted = names(
        split
            .members()
            .filter(is_hosted)
            .filter(|it| !settings.workloads[it.index].states("deployment"))
            .map(|it| it.name.as_str()),
    );
    if split.is_several() && !hosted.is_empty() {
        assumptions.push(format!(
            "The hardware of {hosted} is taken to be the top level's: {}.",
            settings.deployment.label()
        ));
    }
    if split.units.iter().any(|unit| unit.is_pool()) {
        assumptions.push("A pool meets the strictest of its workloads' targets, and its cost is shared out by the GPU time that each takes.".to_owned());
    }
    assumptions
}
