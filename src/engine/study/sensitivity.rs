//! Which inputs move the cost most.

use serde::{Deserialize, Serialize};

use super::{
    evaluator::{Evaluator, Outcome},
    runner::Runner,
    search::Replanner,
};
use crate::engine::{
    flow::Flow,
    scenario::Settings,
    serving::provider::prices::scale_prices,
    stats::{ratio, sort_by},
};

/// Each input is moved this far either way.
pub const SWING: f64 = 0.2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Input {
    Demand,
    PromptLength,
    Throughput,
    GpuPrice,
    ReservedDiscount,
    SafetyFactor,
    TpotTarget,
    ApiPrices,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sensitivity {
    pub input: Input,
    /// The change in yearly cost with the input a fifth lower, and a fifth higher.
    pub change_per_year: (f64, f64),
}

impl Input {
    const ALL: [Self; 8] = [
        Self::Demand,
        Self::PromptLength,
        Self::Throughput,
        Self::GpuPrice,
        Self::ReservedDiscount,
        Self::SafetyFactor,
        Self::TpotTarget,
        Self::ApiPrices,
    ];

    /// The scenario key that stands for it.
    pub fn key(self) -> &'static str {
        match self {
            Self::Demand => "demand.scale",
            Self::PromptLength => "demand.prompt_scale",
            Self::Throughput => "deployment.speed",
            Self::GpuPrice => "fleet.on_demand_per_gpu_hour",
            Self::ReservedDiscount => "fleet.reserved_discount",
            Self::SafetyFactor => "fleet.safety_factor",
            Self::TpotTarget => "target.tpot_ms",
            Self::ApiPrices => "providers.0.output_per_million",
        }
    }

    fn multiply(self, settings: &mut Settings, factor: f64) {
        match self {
            Self::Demand => settings.scale_demand(factor),
            Self::PromptLength => settings.demand.prompt_scale *= factor,
            Self::Throughput => settings.deployment.speed *= factor,
            Self::GpuPrice => {
                let Settings { fleet, offers, .. } = settings;
                let quoted = offers
                    .iter_mut()
                    .map(|offer| &mut offer.per_gpu_hour)
                    .chain(fleet.spot.iter_mut().map(|spot| &mut spot.per_gpu_hour));
                quoted
                    .flatten()
                    .chain([&mut fleet.on_demand_per_gpu_hour])
                    .for_each(|price| *price *= factor);
            }
            Self::ReservedDiscount => {
                settings.fleet.reserved_discount = (settings.fleet.reserved_discount * factor).min(1.0)
            }
            Self::SafetyFactor => settings.fleet.safety_factor *= factor,
            Self::TpotTarget => settings.target.tpot_ms *= factor,
            Self::ApiPrices => {
                settings.providers.iter_mut().for_each(|provider| scale_prices(provider, factor))
            }
        }
    }
}

/// The largest effect first. A price is tried on the plan as it is, and any other input by planning again.
pub async fn sensitivities(evaluator: &Evaluator, plan: &Outcome, runner: &impl Runner) -> Vec<Sensitivity> {
    let (flow, replanner) = (&evaluator.flow, Replanner::new(&evaluator.flow, plan));
    let cost = |flow: &Flow, design| Outcome::estimate(&replanner.sample_of(flow), &design).cost.per_year;
    let (kept, replanned) = (cost(flow, plan.design), cost(flow, replanner.design(flow, runner).await));
    let has_percentile = flow.settings().fleet.percentiles_in_use() != [None; 2];
    let mut found = Vec::new();
    for input in Input::ALL.into_iter().filter(|input| *input != Input::SafetyFactor || has_percentile) {
        let change = async |factor: f64| {
            let terms = flow.with_terms(|settings| input.multiply(settings, factor));
            let moved = match input {
                Input::GpuPrice | Input::ReservedDiscount | Input::ApiPrices => {
                    return ratio(cost(&terms, plan.design) - kept, kept);
                }
                Input::SafetyFactor => terms,
                Input::Demand => flow.scaled(factor),
                _ => Flow::new(&flow.workload().with_settings(terms.settings().clone())),
            };
            ratio(cost(&moved, replanner.design(&moved, runner).await) - replanned, replanned)
        };
        let change_per_year =
            (change(1.0 - SWING).await * plan.cost.per_year, change(1.0 + SWING).await * plan.cost.per_year);
        found.push(Sensitivity { input, change_per_year });
    }
    let reach = |found: &Sensitivity| found.change_per_year.0.abs().max(found.change_per_year.1.abs());
    sort_by(&mut found, |a, b| reach(b).total_cmp(&reach(a)));
    found
}
