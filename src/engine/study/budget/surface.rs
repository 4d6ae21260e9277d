//! A month's cost over the level of demand and the reserved GPUs. It is measured at a few levels, and all months and
//! forecasts share it.

use super::{
    basis::Basis,
    curve::Curve,
    level::{Burst, Level, beside_reserved, least_that},
};
use crate::engine::{
    bill::first_contracts,
    contracts::{MONTH_HOURS, Market, cost_in},
    design::{BurstPool, FleetSize},
    scenario::Settings,
    stats::sort_by,
    study::{evaluator::Outcome, runner::Runner},
};

/// Levels are measured this far apart, or further if there would be more than so many.
const LEVEL_RATIO: f64 = 1.5;
const MOST_LEVELS: f64 = 6.0;
/// Under a peak of so many replicas each one is a large step, so levels are measured so many times closer.
const SMALL_FLEET_REPLICAS: f64 = 8.0;
const SMALL_FLEET_CLOSER: f64 = 4.0;
/// The counts that are tried, as parts of the plan's own, and of the busiest window's need.
const OF_THE_PLAN: [f64; 7] = [0.0, 0.4, 0.7, 0.87, 1.0, 1.15, 1.4];
const OF_THE_PEAK: [f64; 4] = [0.25, 0.5, 0.9, 1.4];
/// No plan gains from more reserved GPUs than this many times the peak, once it passes with no others.
const AMPLE: f64 = 1.4;
/// The search was more thorough than the sample of days that is used here. So at month 1's demand, any other count is
/// taken to cost at least this many times the one that it chose.
const DEARER: f64 = 1.001;

pub struct Surface {
    /// By level, rising.
    curves: Vec<(f64, Curve)>,
}

impl Surface {
    /// From curves by level, rising.
    pub fn of(curves: Vec<(f64, Curve)>) -> Self {
        Self { curves }
    }

    /// With no evaluation: the plan's count is the best at every level, in proportion.
    pub fn in_proportion(settings: &Settings, plan: &Outcome) -> Self {
        let (gpus, cost) = (plan.design.fleet.reserved_gpus as f64, beside_reserved(&plan.cost));
        let rented = (0.0, cost + 2.0 * gpus * settings.fleet.burst_per_gpu_hour() * MONTH_HOURS);
        let can_rent = plan.design.scales() && !settings.held.is_empty();
        let curve = Curve::under(vec![rented, (gpus, cost)]).filter(|_| can_rent);
        Self { curves: vec![(1.0, curve.unwrap_or(Curve::needing(gpus, cost)))] }
    }

    /// For these levels. `was_searched` says that no count costs less than the plan's at the demand as given.
    pub async fn measure(
        basis: &Basis<'_>,
        burst: Burst,
        levels: &[f64],
        was_searched: bool,
        runner: &impl Runner,
    ) -> Self {
        let (flow, plan, mut curves) = (&basis.evaluator.flow, &basis.plan, Vec::new());
        for times in thinned(levels, flow.workload().need.ranked.max()) {
            let units = plan.design.fleet.provisioned.following(flow.settings(), times);
            let level = basis.level(times, units);
            let mut points = points(flow.settings(), &level, plan, burst, runner).await;
            if times == 1.0 && plan.meets_target() {
                for (gpus, cost) in points.iter_mut().filter(|_| was_searched) {
                    let reserved = first_contracts(
                        flow.settings(),
                        FleetSize::on_gpus(flow.settings(), *gpus as u64, 0),
                    );
                    *cost = cost.max(DEARER * plan.cost.per_month - cost_in(&reserved, 1));
                }
                points.push((plan.design.fleet.reserved_gpus as f64, beside_reserved(&plan.cost)));
            }
            let curve =
                Curve::under(points).unwrap_or_else(|| Self::in_proportion(flow.settings(), plan).at(times));
            curves.push((times, curve));
        }
        Self { curves }
    }

    pub fn at(&self, level: f64) -> Curve {
        let next = self.curves.partition_point(|(known, _)| *known < level);
        match (next.checked_sub(1).map(|before| &self.curves[before]), self.curves.get(next)) {
            (Some((low, lower)), Some((high, higher))) => lower.toward(higher, (level - low) / (high - low)),
            (Some((known, curve)), None) | (None, Some((known, curve))) => curve.times(level / known),
            (None, None) => Curve::needing(0.0, 0.0),
        }
    }
}

/// Level 1, the lowest, the highest, and enough of those between.
pub fn thinned(levels: &[f64], peak: f64) -> Vec<f64> {
    let mut all = [levels, &[1.0]].concat();
    sort_by(&mut all, f64::total_cmp);
    all.dedup();
    let (lowest, highest) = (all[0], all[all.len() - 1]);
    let gap = libm::log(LEVEL_RATIO).max(libm::log(highest / lowest) / MOST_LEVELS);
    let mut kept = vec![lowest];
    for &level in &all[1..] {
        let last = kept[kept.len() - 1];
        let gap = if peak * last < SMALL_FLEET_REPLICAS { gap / SMALL_FLEET_CLOSER } else { gap };
        // Two that lie close together would differ by chance alone.
        let is_apart = libm::log(level / last) > 0.8 * gap && libm::log(highest / level) > 0.5 * gap;
        if level == 1.0 || level == highest || is_apart {
            kept.push(level);
        }
    }
    kept
}

/// The counts that pass, each with its cost.
async fn points(
    settings: &Settings,
    level: &Level,
    plan: &Outcome,
    burst: Burst,
    runner: &impl Runner,
) -> Vec<(f64, f64)> {
    let replica = f64::from(settings.deployment.gpus());
    let step = Market::new(settings).quotes.iter().map(|quote| quote.step_gpus).min().unwrap_or(1);
    let steps = |gpus: f64| (gpus / step as f64).round() as u64;
    let (own, peak) = (plan.design.fleet.reserved_gpus as f64 * level.times, level.peak() * replica);
    let fewest = FleetSize::new(settings, 0, 0).reserved_gpus.div_ceil(step);
    let cheapest = |count: u64| {
        level.cheapest(count * step, burst, plan.design.scaling.target_use, |design| level.on_sample(design))
    };
    // The fewest that need no burst GPUs. Where those are fixed, it is the fewest that pass at all.
    let passes_alone = |count: u64| match burst.pool {
        BurstPool::Open => level.on_sample(&level.design(count * step, burst, None)).passes,
        _ => cheapest(count).passes,
    };
    let near = if plan.design.scales() { steps(peak) } else { steps(own) };
    let alone = least_that(steps(20.0 * peak.max(own)) + 20, near, passes_alone);
    // A plan whose held GPUs are far more than it needs says nothing of what to sign after them.
    let own = alone.map_or(own, |alone| own.min(((alone * step) as f64).max(AMPLE * peak)));
    let beside_own = [steps(own).saturating_sub(1), steps(own) + 1].into_iter().filter(|_| steps(own) < 7);
    let around_own = OF_THE_PLAN.map(|part| steps(part * own));
    let is_far = |gpus: &f64| !(0.3 * own..1.6 * own).contains(gpus);
    let by_peak = OF_THE_PEAK.map(|part| part * peak).into_iter().filter(is_far).map(steps);
    let mut counts: Vec<u64> = around_own.into_iter().chain(beside_own).chain(by_peak).collect();
    counts.extend(alone.into_iter().flat_map(|alone| [alone.saturating_sub(1), alone]));
    counts.iter_mut().for_each(|count| *count = fewest.max(*count));
    sort_by(&mut counts, u64::cmp);
    counts.dedup();
    let mut points = Vec::new();
    for count in counts.into_iter().rev() {
        runner.pause().await;
        match cheapest(count) {
            found if found.passes => points.push(((count * step) as f64, found.cost())),
            // With no GPUs at all an API may serve what a few cannot.
            _ if points.is_empty() || !settings.providers.is_empty() => {}
            _ => break,
        }
    }
    points
}
