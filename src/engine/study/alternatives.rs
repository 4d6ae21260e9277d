//! A few other plans that someone about to sign would ask about.

use serde::{Deserialize, Serialize};

use super::{
    cache::under_other_routing,
    confirm::judge,
    evaluator::{Evaluator, Outcome, clearly_allowed_share},
    provisioned::units_at_peak,
    runner::Runner,
    search::{Space, cheapest_by_flow},
};
use crate::engine::{
    design::{Design, FleetSize, Purchase},
    scenario::settings::whole_replicas,
    serving::settings::ReplicaBy,
};

/// "More headroom" is this many times the plan's replicas, and at least one more. With no GPUs it is its units.
const MORE_HEADROOM: f64 = 1.25;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Alternative {
    MoreHeadroom,
    /// The cheapest that clearly meets the target with nothing ordered, and with no burst GPUs.
    NoCommitment,
    NoBurst,
    ApiAlone,
    /// The field's usual rule: reserve P50 and burst to P95.
    ByPercentiles,
    /// The plan's GPUs with no new units of provisioned throughput.
    NoUnits,
    /// No GPUs, and the units that the first vendor's own formula gives for the busiest window.
    ByVendorsFormula,
    /// The cheapest that chooses replicas in another way, where the prefix cache acts.
    RoutedBy(ReplicaBy),
}

/// Each differs from the plan and from those before it. `Design::applied_to` makes one the plan, with this outcome.
pub async fn alternatives(
    evaluator: &Evaluator,
    plan: &Outcome,
    runner: &impl Runner,
) -> Vec<(Alternative, Outcome)> {
    let (settings, need, own) = (evaluator.settings(), &evaluator.workload().need.ranked, plan.design.fleet);
    let (held, weighs_gpus) = (Purchase::held(settings), !settings.weighs_only_units());
    let cheapest_with = async |reserved: Option<u32>, burst: Option<u32>| {
        let flow = evaluator.flow.with_terms(|settings| {
            *settings = settings.with_open_pools();
            if reserved.is_some() {
                held.write_in(settings);
            }
            (settings.fleet.reserved_replicas, settings.fleet.max_burst_replicas) = (reserved, burst);
        });
        cheapest_by_flow(&flow, Space::new(flow.workload()), Some(clearly_allowed_share(settings)), runner)
            .await
    };
    let more = |replicas: u32| whole_replicas(f64::from(replicas) * MORE_HEADROOM).max(replicas + 1);
    let at = |percentile: f64| settings.fleet.replicas_at(need, percentile);
    let with_fleet = |fleet: FleetSize| plan.design.with_fleet(settings, fleet);
    let more_headroom = match own.max_gpus {
        0 => plan.design.with_units(own.provisioned.times(settings, MORE_HEADROOM)),
        _ => with_fleet(FleetSize::up_to(settings, more(own.committed_replicas), more(own.max_replicas()))),
    };
    let mut designs = vec![(Alternative::MoreHeadroom, more_headroom)];
    if let Some((index, provider, _)) = settings.provisioned().find(|(_, _, terms)| terms.is_priced()) {
        let by_formula = held.with(index, units_at_peak(evaluator.workload(), provider));
        designs.push((Alternative::NoUnits, plan.design.with_units(held)));
        designs.push((
            Alternative::ByVendorsFormula,
            with_fleet(FleetSize::new(settings, 0, 0)).with_units(by_formula),
        ));
    }
    if !settings.providers.is_empty() {
        let alone = without_gpus(evaluator, plan, runner).await;
        designs.push((Alternative::ApiAlone, alone.with_fleet(settings, FleetSize::new(settings, 0, 0))));
    }
    if weighs_gpus {
        let signed = FleetSize::signed_replicas(&settings.with_open_pools());
        let by_percentiles = Design::new(settings, FleetSize::up_to(settings, at(50.0), at(95.0)));
        designs.extend([
            (Alternative::NoCommitment, cheapest_with(Some(signed), None).await),
            (Alternative::NoBurst, cheapest_with(None, Some(0)).await),
            (Alternative::ByPercentiles, by_percentiles.with_units(own.provisioned)),
        ]);
    }
    let (mut found, count) = (Vec::<(Alternative, Outcome)>::new(), designs.len() as f64);
    for (index, (alternative, design)) in designs.into_iter().enumerate() {
        runner.report(0.4 + 0.6 * index as f64 / count);
        if design.fleet != own && found.iter().all(|(_, other)| other.design.fleet != design.fleet) {
            found.push((alternative, judge(evaluator, &design, runner).await));
        }
    }
    let rerouted = under_other_routing(evaluator, plan, runner).await;
    found.extend(rerouted.map(|outcome| (Alternative::RoutedBy(outcome.design.replica_by), outcome)));
    found
}

/// The plan with no GPUs. Units that are left open are chosen again, since they now have all of the traffic.
pub async fn without_gpus(evaluator: &Evaluator, plan: &Outcome, runner: &impl Runner) -> Design {
    let settings = evaluator.settings();
    let alone = plan.design.with_fleet(settings, FleetSize::default());
    if plan.design.fleet.max_gpus == 0 || settings.provisioned().all(|(_, _, terms)| !terms.is_open()) {
        return alone;
    }
    let flow = evaluator.flow.with_terms(|settings| {
        let fleet = &mut settings.fleet;
        (fleet.reserved_replicas, fleet.max_burst_replicas, fleet.spare_replicas) = (Some(0), Some(0), 0);
    });
    let limit = Some(clearly_allowed_share(settings));
    alone.with_units(
        cheapest_by_flow(&flow, Space::new(flow.workload()), limit, runner).await.fleet.provisioned,
    )
}
