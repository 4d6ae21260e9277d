//! What a plan assumes, and what to know before trusting it.

use super::{
    answer::too_slow, customers, hardware, provisioned, simulation::quota_warning, workloads::other_model,
};
use crate::engine::{
    demand::day::MONTH_S,
    design::FleetSize,
    scenario::{Settings, settings::MAX_REPLICAS},
    stats::ratio,
    study::evaluator::Outcome,
    words,
    workload::Workload,
};

/// For usage that is planned with no scenario and no benchmark.
pub fn sample_hardware(settings: &Settings) -> String {
    format!(
        "No hardware was given, so the plan is for the sample's: {}. Give a benchmark of your own model, or choose a preset.",
        settings.deployment.label()
    )
}

/// The same on the page, where a link does not say whether its sender picked that hardware.
pub fn unconfirmed_hardware(settings: &Settings) -> String {
    format!(
        "The plan is for the sample's hardware, {}. Open a benchmark of your own model, or choose a preset under Deployment.",
        settings.deployment.label()
    )
}

pub fn warnings(workload: &Workload, outcome: &Outcome) -> Vec<String> {
    let quota = quota_warning(workload.settings(), outcome.refused_by_quota_share);
    of_fleet(workload, outcome.design.fleet)
        .into_iter()
        .chain(quota)
        .chain(customers::warnings(&workload.scenario))
        .collect()
}

/// The warnings that need no evaluation.
pub fn of_fleet(workload: &Workload, size: FleetSize) -> Vec<String> {
    let (settings, need) = (workload.settings(), &workload.need);
    if !workload.has_demand() {
        return vec![
            "There is no demand to plan for. Raise the demand scale or open a usage file.".to_owned(),
        ];
    }
    let mut warnings = Vec::new();
    if size.max_gpus > 0 {
        warnings.extend(hardware::warnings(&settings.deployment, need.mix, settings.target.tpot_ms));
        warnings.extend(super::cache::unlimited(workload));
        let is_bought = settings.providers.iter().any(|provider| provider.prices_by_model);
        warnings.extend(other_model(&workload.scenario).filter(|_| is_bought));
        warnings.extend((!need.can_meet_target).then(|| too_slow(workload)));
        let load = ratio(need.ranked.percentile(95.0), size.max_replicas().into());
        if settings.providers.is_empty() && (0.9..=1.0).contains(&load) {
            warnings.push(format!(
                "These GPUs run at {} load in busy windows, so requests will queue.",
                words::percent(load)
            ));
        }
        if settings.fleet.on_demand_per_gpu_hour == 0.0 {
            warnings.push(
                "GPUs are priced at $0, so any number of them costs nothing. Enter their price.".into(),
            );
        }
    }
    for provider in &settings.providers {
        let name = &provider.name;
        if provider.provisioned.is_none()
            && provider.input_per_million == 0.0
            && provider.output_per_million == 0.0
        {
            warnings
                .push(format!("{name} is priced at $0, so what it serves costs nothing. Enter its prices."));
        }
        if !settings.is_timely(provider) {
            warnings.push(format!(
                "{name} is assumed to be slower than the target, so all that it serves misses."
            ));
        }
    }
    warnings.extend(provisioned::warnings(settings, size.provisioned));
    if settings.fleet.replicas_for(need.ranked.max()) == MAX_REPLICAS {
        let most = words::count(MAX_REPLICAS.into());
        warnings.push(format!(
            "The peak needs over {most} replicas, where counts stop. Check the scale and the hardware."
        ));
    }
    warnings
}

/// Everything that was assumed rather than measured.
pub fn assumptions(workload: &Workload) -> Vec<String> {
    assumptions_given(workload, workload.log.is_some())
}

/// For a workload whose log, if it has one, is held elsewhere.
pub fn assumptions_given(workload: &Workload, is_replayed: bool) -> Vec<String> {
    let (settings, demand) = (workload.settings().reopened(), &workload.demand);
    let mut assumptions = super::assumed::of_demand(demand);
    let window = workload.scenario.window();
    if let Some(asked) = settings.demand.window.filter(|asked| *asked != window) {
        assumptions.push(format!("The sizing window is {window}, since {asked} is finer than the data and would make too many windows."));
    }
    assumptions.push(match is_replayed {
        true => "Arrivals are replayed from the request log.".to_owned(),
        false => format!("Arrivals {}.", super::assumed::bursts(&demand.burstiness)),
    });
    assumptions.extend(super::cache::assumptions(workload));
    assumptions.extend(super::budget::assumptions(workload));
    if settings.providers.iter().any(|provider| provider.spend_per_month.is_some())
        && demand.known_s() < 0.9 * MONTH_S
    {
        assumptions.push(
            "The demand is shorter than a month, so it gets that part of each monthly spend cap.".to_owned(),
        );
    }
    assumptions.extend(provisioned::assumptions(&settings));
    if settings.fleet.safety_factor != 1.0 && settings.fleet.percentiles_in_use() == [None; 2] {
        assumptions.push("The safety factor acts on sizing by percentile, so this fleet does not depend on it. To plan for more demand, raise the demand scale.".to_owned());
    }
    assumptions
}
