//! Churn against infrastructure: whether standing capacity pays for itself in revenue kept.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    churn::{Churn, Harm, PlanChurn},
    evaluator::{Evaluator, Outcome, allowed_share},
    growth::Projection,
    headroom::ceiling,
    runner::Runner,
};
use crate::engine::{
    design::FleetSize,
    flow::Flow,
    scenario::settings::{Business, whole_replicas},
    stats::ratio,
    workload::{Workload, customers::CustomerBase},
};

/// The curve runs to this multiple of peak need, a little past the rule of thumb's 3.
const MOST_HEADROOM: f64 = 3.5;
/// A smaller difference comes from the far tail of the burst model, and is not a finding.
const LEAST_CHURN: f64 = 1e-6;

/// One amount of standing capacity.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct HeadroomLevel {
    /// Reserved capacity over peak need. For a plan with no GPUs, the providers' limits over it.
    pub headroom: f64,
    pub outcome: Outcome,
    pub harm: Harm,
    pub margin_lost_per_year: f64,
}

impl HeadroomLevel {
    pub(super) fn new(churn: &Churn, flow: &Flow, headroom: f64, outcome: Outcome) -> Self {
        let harm = churn.harm(flow, &outcome);
        let margin_lost_per_year = churn.arr * flow.settings().business.gross_margin * harm.churn;
        Self { headroom, outcome, harm, margin_lost_per_year }
    }

    pub fn cost_per_year(&self) -> f64 {
        self.outcome.cost.per_year
    }

    pub fn total_per_year(&self) -> f64 {
        self.cost_per_year() + self.margin_lost_per_year
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Roi {
    /// Rising. With GPUs it is also the plan's cost against its commitment.
    pub curve: Vec<HeadroomLevel>,
    pub planned: HeadroomLevel,
    /// The level that costs least in infrastructure and still serves the load, which the plan is measured against.
    pub baseline: HeadroomLevel,
    /// The level with the least sum of cost and margin lost.
    pub best: HeadroomLevel,
    /// As typed, or from the plans.
    pub arr: f64,
    /// As planned. Empty where no plan brings revenue.
    pub plans: Vec<PlanChurn>,
    /// A share of ARR a year.
    pub churn_avoided: f64,
    pub margin_kept_per_year: f64,
    pub extra_cost_per_year: f64,
    pub net_per_year: f64,
    /// `None` if no churn is avoided, so that no revenue would do.
    pub break_even_arr: Option<f64>,
    /// The churn that must be avoided at this revenue. `None` if there is no margin to keep.
    pub break_even_churn: Option<f64>,
    /// The net return added up to the end of each year of the horizon.
    pub cumulative_net: Vec<f64>,
    pub cost_share_of_revenue: Option<f64>,
    pub cost_per_customer_per_month: Option<f64>,
}

impl Roi {
    /// The net return of the same headroom at another revenue and churn avoided.
    pub fn net_at(&self, business: &Business, arr: f64, churn_avoided: f64) -> f64 {
        arr * business.gross_margin * churn_avoided - self.extra_cost_per_year
    }

    /// The first year, from 1, by whose end the headroom has paid for itself.
    pub fn payback_year(&self) -> Option<usize> {
        self.cumulative_net.iter().position(|net| *net >= 0.0).map(|index| index + 1)
    }
}

pub async fn roi(evaluator: &Evaluator, plan: &Outcome, runner: &impl Runner) -> Roi {
    let (workload, business) = (evaluator.workload(), &evaluator.settings().business);
    let churn = Churn::new(&workload.scenario, &Projection::expected(workload));
    let has_gpus = plan.design.fleet.max_gpus > 0;
    let (planned, curve) = match has_gpus {
        true => reserved_levels(evaluator, &churn, plan, runner).await,
        false => provider_levels(evaluator, &churn, plan, runner).await,
    };
    // A level that drops requests has a lower bill, and that is no saving.
    let most_unserved = plan.shares.unserved.max(allowed_share(evaluator.settings()));
    let least = |figure: fn(&HeadroomLevel) -> f64| {
        let serving = curve.iter().filter(|level| level.outcome.shares.unserved <= most_unserved);
        serving.fold(
            planned,
            |least, next| if figure(next) < figure(&least) * (1.0 - 1e-9) { *next } else { least },
        )
    };
    // Higher limits cost nothing but the tokens that they let through, so on an API alone no headroom is paid for.
    let baseline = if has_gpus { least(HeadroomLevel::cost_per_year) } else { planned };
    let best = match has_gpus {
        true => least(HeadroomLevel::total_per_year),
        false if plan.meets_target() => planned,
        false => curve.iter().find(|level| level.outcome.meets_target()).copied().unwrap_or(planned),
    };
    let by_curve = baseline.harm.churn - planned.harm.churn;
    let churn_avoided =
        business.churn_avoided.unwrap_or(if by_curve.abs() < LEAST_CHURN { 0.0 } else { by_curve });
    let extra_cost_per_year = business
        .headroom_cost_per_month
        .map_or(planned.cost_per_year() - baseline.cost_per_year(), |cost| 12.0 * cost);
    let margin_kept_per_year = churn.arr * business.gross_margin * churn_avoided;
    let over =
        |part: f64, whole: f64| Some(part / whole).filter(|quotient| whole > 0.0 && quotient.is_finite());
    Roi {
        planned,
        baseline,
        best,
        arr: churn.arr,
        plans: churn.by_plan(&evaluator.flow, plan),
        churn_avoided,
        margin_kept_per_year,
        extra_cost_per_year,
        net_per_year: margin_kept_per_year - extra_cost_per_year,
        break_even_arr: over(extra_cost_per_year, business.gross_margin * churn_avoided),
        break_even_churn: over(extra_cost_per_year, business.gross_margin * churn.arr),
        cumulative_net: cumulative_net(business, &churn, margin_kept_per_year, extra_cost_per_year),
        cost_share_of_revenue: over(plan.cost.per_year, churn.arr),
        cost_per_customer_per_month: customers(workload).and_then(|count| over(plan.cost.per_month, count)),
        curve,
    }
}

/// Customers kept in one year are still there in the next, less the ordinary churn.
fn cumulative_net(business: &Business, churn: &Churn, kept_per_year: f64, cost_per_year: f64) -> Vec<f64> {
    let year = |(kept, net): &mut (f64, f64), _| {
        *kept = *kept * (1.0 - churn.base_churn()) + kept_per_year;
        *net += *kept - cost_per_year;
        Some(*net)
    };
    (0..business.horizon_years).scan((0.0, 0.0), year).collect()
}

fn customers(workload: &Workload) -> Option<f64> {
    let settings = workload.settings();
    let estimate = settings.demand.estimate.as_ref().filter(|_| workload.scenario.profile.is_none());
    let estimated = estimate.map(|estimate| f64::from(estimate.customers.count) * settings.demand.scale);
    let named = CustomerBase::of(&workload.scenario)
        .map(|base| base.roster.accounts.iter().map(|account| account.count * base.weight(account)).sum());
    settings.business.customers.map(f64::from).or(named).or(estimated)
}

/// Reserved replicas from none to past three times the peak, with the plan's rules and at least its replicas in all.
async fn reserved_levels(
    evaluator: &Evaluator,
    churn: &Churn,
    plan: &Outcome,
    runner: &impl Runner,
) -> (HeadroomLevel, Vec<HeadroomLevel>) {
    let (settings, peak, fleet) =
        (evaluator.settings(), evaluator.workload().need.ranked.max(), plan.design.fleet);
    let level = |outcome: Outcome| {
        HeadroomLevel::new(
            churn,
            &evaluator.flow,
            ratio(outcome.design.fleet.reserved_replicas.into(), peak),
            outcome,
        )
    };
    let (most, own) = (whole_replicas(1.5 * peak).max(fleet.max_replicas()), fleet.committed_replicas);
    let even = (0..=10).map(|step| (u64::from(most) * step / 10) as u32);
    let near = [own.saturating_sub(1 + own / 12), own + 1 + own / 12];
    let mut counts: Vec<u32> =
        even.chain(near).chain([3.0, MOST_HEADROOM].map(|times| whole_replicas(peak * times))).collect();
    let mut levels = BTreeMap::from([(fleet.reserved_gpus, level(*plan))]);
    for _ in 0..3 {
        for size in
            counts.drain(..).map(|committed| FleetSize::up_to(settings, committed, fleet.max_replicas()))
        {
            runner.pause().await;
            levels
                .entry(size.reserved_gpus)
                .or_insert_with(|| level(evaluator.outcome(&plan.design.with_fleet(settings, size))));
        }
        // The next round tries the counts halfway to the neighbours of the two best levels.
        let known: Vec<&HeadroomLevel> = levels.values().collect();
        for figure in [HeadroomLevel::cost_per_year, HeadroomLevel::total_per_year] {
            let least =
                (0..known.len()).min_by(|a, b| figure(known[*a]).total_cmp(&figure(known[*b]))).unwrap_or(0);
            let count =
                |index: usize| known[index.min(known.len() - 1)].outcome.design.fleet.committed_replicas;
            counts.extend(
                [least.saturating_sub(1), least + 1].map(|beside| count(beside).midpoint(count(least))),
            );
        }
    }
    (level(*plan), levels.into_values().collect())
}

/// Every provider's limits and units from half of the peak to past three times it.
async fn provider_levels(
    evaluator: &Evaluator,
    churn: &Churn,
    plan: &Outcome,
    runner: &impl Runner,
) -> (HeadroomLevel, Vec<HeadroomLevel>) {
    let (settings, mut levels) = (evaluator.settings(), Vec::new());
    let peak_use = ceiling(evaluator.workload(), plan.design.fleet).map_or(0.0, |ceiling| ceiling.peak);
    let planned = HeadroomLevel::new(churn, &evaluator.flow, ratio(1.0, peak_use), *plan);
    if peak_use == 0.0 || settings.providers.is_empty() {
        return (planned, levels);
    }
    for headroom in [0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.35, 1.5, 2.0, 3.0, MOST_HEADROOM] {
        runner.pause().await;
        let flow = evaluator.flow.with_terms(|settings| {
            settings
                .providers
                .iter_mut()
                .for_each(|provider| *provider = provider.with_limits_times(headroom * peak_use));
        });
        let design =
            plan.design.with_units(plan.design.fleet.provisioned.times(settings, headroom * peak_use));
        levels.push(HeadroomLevel::new(churn, &flow, headroom, Outcome::estimate(&flow, &design)));
    }
    (planned, levels)
}
