//! The field's rules of thumb, each applied to the user's own demand.

use serde::{Deserialize, Serialize};

use super::{
    confirm::judge,
    evaluator::{Evaluator, Outcome},
    runner::Runner,
};
use crate::engine::{
    design::{Design, FleetSize},
    scenario::settings::whole_replicas,
    stats::{Ranked, ratio},
    workload::Workload,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rule {
    Mean,
    MeanWithSafety,
    OutputTokensOnly,
    DiscountToP95,
    P50ToP95,
    P70ToP95,
    P90,
    P99,
    Peak,
    ThreeTimesMean,
    FiveTimesMean,
    ThreeTimesPeak,
    EveryMargin,
}

/// Each rule's fleet, under the scenario's own or the usual routing and scaling, with the plan's providers behind it.
pub async fn rules_of_thumb(
    evaluator: &Evaluator,
    plan: &Outcome,
    runner: &impl Runner,
) -> Vec<(Rule, Outcome)> {
    let mut found = Vec::new();
    for (rule, fleet) in fleets(evaluator.workload()) {
        runner.pause().await;
        let fleet = FleetSize { provisioned: plan.design.fleet.provisioned, ..fleet };
        let design =
            if fleet == plan.design.fleet { plan.design } else { Design::new(evaluator.settings(), fleet) };
        // A rough flow passes no fleet, however large, so there the simulator has to say.
        let outcome = match evaluator.flow.is_rough() {
            true => judge(evaluator, &design, runner).await,
            false => evaluator.outcome(&design),
        };
        found.push((rule, outcome));
    }
    found
}

fn fleets(workload: &Workload) -> [(Rule, FleetSize); 13] {
    let (need, settings) = (&workload.need.ranked, workload.settings());
    // A quick estimate's loads hold its own growth buffer, and no margin may count twice.
    let mean = need.mean() / workload.demand.margins.map_or(1.0, |margins| margins.growth_factor);
    let at = |percentile: f64| settings.fleet.replicas_at(need, percentile);
    let reserved = |replicas: f64| FleetSize::new(settings, whole_replicas(replicas), 0);
    let up_to_p95 = |percentile: f64| FleetSize::up_to(settings, at(percentile), at(95.0));
    [
        (Rule::Mean, reserved(mean)),
        (Rule::MeanWithSafety, reserved(mean * 1.25)),
        (
            Rule::OutputTokensOnly,
            reserved(output_only_need(workload).percentile(95.0) * settings.fleet.safety_factor),
        ),
        (Rule::DiscountToP95, up_to_p95(100.0 * settings.fleet.reserved_discount)),
        (Rule::P50ToP95, up_to_p95(50.0)),
        (Rule::P70ToP95, up_to_p95(70.0)),
        (Rule::P90, reserved(at(90.0).into())),
        (Rule::P99, reserved(at(99.0).into())),
        (Rule::Peak, reserved(at(100.0).into())),
        (Rule::ThreeTimesMean, reserved(mean * 3.0 * 1.2)),
        (Rule::FiveTimesMean, reserved(mean * 5.0 * 1.3)),
        (Rule::ThreeTimesPeak, reserved(need.max() * 3.0)),
        (Rule::EveryMargin, reserved(mean * 5.0 * 1.3 * 1.25 / 0.8 * 3.0)),
    ]
}

/// Need by a single tokens-a-second figure: that of a replica on short prompts.
fn output_only_need(workload: &Workload) -> Ranked {
    let per_window = workload.need.decode_tokens_per_s * workload.window_s();
    Ranked::new(workload.windows.counted_loads().map(|load| ratio(load.output_tokens, per_window)))
}
