//! Where a plan's figures came from.

use super::describe_demand;
use crate::engine::{
    scenario::Scenario,
    serving::{hardware::Provenance, provider::presets::PRESETS},
    words,
};
use crate::explain::provisioned;

/// Pairs of a subject and its source.
pub fn sources(scenario: &Scenario) -> Vec<(&'static str, String)> {
    let mut sources = vec![("Demand", demand(scenario)), ("Hardware", hardware(scenario))];
    sources.retain(|(subject, _)| *subject != "Hardware" || !scenario.settings.rules_out_gpus());
    sources.extend(provisioned::sources(&scenario.settings).into_iter().map(|source| ("Units", source)));
    for provider in &scenario.settings.providers {
        if let Some(vendor) = PRESETS.vendor_of(provider) {
            sources.push((
                "Limits",
                format!("{}: from the preset {} ({}).", provider.name, provider.tier, vendor.source),
            ));
        }
    }
    sources.push((
        "Prices",
        "As listed under the inputs. Any that was not typed in is a default or a list price, and no quote."
            .to_owned(),
    ));
    sources
}

fn demand(scenario: &Scenario) -> String {
    let scale = scenario.settings.demand.scale;
    let scaled = if scale == 1.0 { String::new() } else { format!(", scaled {}", words::times(scale)) };
    match scenario.profile {
        Some(_) => format!("Measured: {}{scaled}.", describe_demand(scenario)),
        None => format!("Assumed: an estimate from the inputs{scaled}, with no usage file behind it."),
    }
}

fn hardware(scenario: &Scenario) -> String {
    let deployment = &scenario.settings.deployment;
    let origin = match (deployment.provenance(), deployment.measured()) {
        (Provenance::Fitted, Some(benchmark)) if !benchmark.source.is_empty() => {
            format!("fitted to {}", benchmark.source)
        }
        (Provenance::Fitted, _) => "fitted to a benchmark".to_owned(),
        (Provenance::Estimated, _) => "estimated from specifications, not measured".to_owned(),
        (Provenance::Typed, _) => "typed in".to_owned(),
    };
    let where_measured = deployment.measured().map_or("", |_| " at the measured lengths");
    let error = deployment
        .error()
        .map(|error| format!(" Its capacity may be off by {}{where_measured}.", words::percent(error)));
    format!("{}, {origin}.{}", deployment.label(), error.unwrap_or_default())
}
