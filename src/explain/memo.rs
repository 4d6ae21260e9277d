//! What the memo says beyond the views: the demand's volume, the levers relied on, and the inputs that were used.

use super::{
    answer::varies_by_month,
    business,
    compare::{self, Headline, Input, describe_demand},
    levers::setting,
};
use crate::engine::{
    demand::day::DAY_S,
    scenario::{Settings, settings::Business},
    stats::ratio,
    study::{evaluator::Outcome, levers::Lever, roi::Roi},
    words,
    workload::Workload,
};

/// The figures under the decision, without those that this plan does not have. The margin stands with the customers.
pub fn figures(workload: &Workload, outcome: &Outcome) -> Vec<Headline> {
    let mut all =
        [compare::headlines(workload, outcome), compare::cost_headlines(workload, outcome)].concat();
    all.retain(|figure| {
        figure.value.is_some() && !(figure.counts_gpus() && workload.settings().rules_out_gpus())
    });
    if varies_by_month(&outcome.cost) {
        all.iter_mut()
            .filter(|it| it.label == compare::MONTHLY_COST)
            .for_each(|it| it.label = "Cost in month 1");
    }
    all
}

pub fn demand(workload: &Workload) -> String {
    let (day, scale) = (workload.windows.rate() * DAY_S, workload.settings().demand.scale);
    let scaled = if scale == 1.0 { String::new() } else { format!(", scaled {}", words::times(scale)) };
    format!(
        "{} requests and {} tokens a day, from {}{scaled}. A request has {} tokens in and {} out, and the busiest {} is {} the mean.",
        words::compact(day.requests),
        words::compact(day.tokens()),
        describe_demand(&workload.scenario),
        words::count(ratio(day.input_tokens, day.requests)),
        words::count(ratio(day.output_tokens, day.requests)),
        words::stretch(workload.window_s()),
        words::times(workload.windows.peak_over_mean()),
    )
}

/// Empty for a plan with no revenue to weigh headroom against.
pub fn headroom_return(settings: &Business, roi: &Roi) -> String {
    match roi.arr {
        0.0 => String::new(),
        _ => format!("{} {}", business::roi(settings, roi), business::more_headroom(settings, roi)),
    }
}

/// Cuts the ending "To measure it:" and the command on the next line from a warning. The memo's reader runs no commands.
pub fn without_command(warning: &str) -> String {
    match warning.split_once('\n') {
        Some((words, _)) => {
            words.rsplit_once(". ").map_or(words.to_owned(), |(finding, _)| format!("{finding}."))
        }
        None => warning.to_owned(),
    }
}

pub fn levers(settings: &Settings) -> String {
    let describe = |lever: Lever| {
        format!(
            " {}: {}.",
            lever.label(),
            uncapitalised(&setting(lever, settings, settings).unwrap_or_default())
        )
    };
    match Lever::all_off(settings).1 {
        none if none.is_empty() => "The plan relies on none.".to_owned(),
        on => format!(
            "The plan holds only if these are in place.{}",
            on.into_iter().map(describe).collect::<String>()
        ),
    }
}

fn uncapitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

/// The main inputs and any other that is not at its default, as far as this plan's figures depend on them.
pub fn inputs(workload: &Workload, outcome: &Outcome) -> Vec<Input> {
    let (settings, profile, fleet) =
        (workload.settings(), workload.scenario.profile.as_deref(), outcome.design.fleet);
    let [by_reserved, by_burst] = settings.fleet.percentiles_in_use().map(|percentile| percentile.is_some());
    let is_used = |key: &str| match key {
        // The memo's Sources section names the fit, and an item's name is already its heading.
        _ if key.contains(".step_ms.") || key.ends_with(".name") => false,
        _ if settings.rules_out_gpus() && (key.starts_with("deployment.") || key.starts_with("fleet.")) => {
            false
        }
        _ if key.ends_with(".provisioned.product") || key.ends_with(".unit_name") => false,
        // The table of plans has their terms.
        _ if key.starts_with("business.plans.") => false,
        "business.target_margin" | "business.reprice_listed" => !settings.business.plans.is_empty(),
        "business.arr" => settings.business.arr > 0.0,
        _ if key.starts_with("business.") => {
            settings.business.arr > 0.0 || !settings.business.plans.is_empty()
        }
        _ if key.starts_with("demand.assumed.day.") => profile.is_some_and(|it| it.needs_day_shape()),
        "demand.assumed.size_variation" => profile.is_some_and(|it| it.needs_size_spread()),
        _ if key.starts_with("demand.assumed.") => profile.is_some_and(|it| it.needs_request_size()),
        "fleet.reserved_discount" => settings.offers.is_empty(),
        "fleet.reserved_percentile" => by_reserved,
        "fleet.burst_percentile" => by_burst,
        "fleet.safety_factor" => by_reserved || by_burst,
        "router.replica_by" => fleet.max_replicas() > 1,
        _ if key.starts_with("router.") => outcome.design.routes(settings),
        _ if key.starts_with("autoscaler.") || key == "fleet.provisioning_minutes" => {
            fleet.max_burst_replicas > 0
        }
        _ => true,
    };
    let mut inputs = compare::inputs(&workload.scenario);
    let is_term = |key: &str| ["fleet.term_months", "fleet.provisioning_minutes"].contains(&key);
    inputs.retain(|input| (input.is_main || !input.is_default || is_term(&input.key)) && is_used(&input.key));
    inputs
}

/// What the plan is served on, for the line under the title.
pub fn served_on(settings: &Settings) -> String {
    match settings.rules_out_gpus() {
        true => {
            settings.providers.iter().map(|provider| provider.name.as_str()).collect::<Vec<_>>().join(", ")
        }
        false => settings.deployment.label(),
    }
}

/// The memo's few terms, for a reader who does not know them.
pub fn glossary(settings: &Settings) -> &'static str {
    match (settings.rules_out_gpus(), settings.provisioned().next().is_some()) {
        (true, false) => "An API is paid by the token. The ceiling is all that its limits allow.",
        (true, true) => {
            "Provisioned throughput is bought in units, which are paid for all the time. What they cannot take spills over and is paid by the token. The ceiling is all that the two can serve."
        }
        (false, true) => {
            "Reserved GPUs and units of provisioned throughput are paid for all the time, burst GPUs are rented when busy, and an API is paid by the token. The ceiling is all that they can serve."
        }
        (false, false) => {
            "Reserved GPUs are paid for all the time, burst GPUs are rented when busy, and an API is paid by the token. The ceiling is all that the three can serve."
        }
    }
}
