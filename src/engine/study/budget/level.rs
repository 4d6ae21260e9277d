//! The demand at one level: the cheapest way to serve what so many reserved GPUs leave over.

use super::calibration::Calibration;
use crate::engine::{
    bill::Cost,
    design::{BurstPool, Design, FleetSize},
    flow::Flow,
    scenario::{Settings, settings::whole_replicas},
    serving::autoscaler::Scaling,
    study::{
        evaluator::{Evaluator, Outcome},
        headroom::Ceiling,
    },
    verdict::Verdict,
};

/// Target uses are tried on a ladder. Each rung divides the target use by this, and multiplies the burst cap by it.
const RUNG: f64 = 1.05;
const LOWEST_TARGET_USE: f64 = 0.05;

/// What the scenario fixes of a month's burst pool.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Burst {
    pub pool: BurstPool,
    pub target_use: Option<f64>,
}

#[derive(Debug, Clone, Copy)]
pub struct Tried {
    pub outcome: Outcome,
    /// On the sample of days, or over the whole period on the worst seed.
    pub missed: f64,
    pub passes: bool,
}

impl Tried {
    pub fn cost(&self) -> f64 {
        beside_reserved(&self.outcome.cost)
    }
}

pub fn beside_reserved(cost: &Cost) -> f64 {
    cost.per_month - cost.reserved_per_month
}

pub struct Level {
    pub times: f64,
    evaluator: Evaluator,
    sample: Flow,
    /// The plan for month 1, whose rules it begins from, with this level's units.
    plan: Design,
    calibration: Calibration,
    /// The fewest replicas that keep the ceiling's use under the Urgent level.
    least_replicas: u32,
}

impl Level {
    pub fn new(first: &Flow, times: f64, plan: Design, calibration: Calibration) -> Self {
        let mut settings = first.settings().clone();
        settings.scale_demand(times);
        let flow =
            if times == 1.0 { first.clone() } else { Flow::new(&first.workload().with_settings(settings)) };
        let least_replicas = Ceiling::with_units(flow.workload(), plan.fleet.provisioned)
            .fewest_replicas_under(flow.settings().alerts.urgent_level);
        Self {
            times,
            sample: flow.covering(&first.sampled()),
            evaluator: Evaluator::new(flow),
            plan,
            calibration,
            least_replicas: least_replicas.unwrap_or(0),
        }
    }

    pub fn sample(&self) -> &Flow {
        &self.sample
    }

    fn settings(&self) -> &Settings {
        self.sample.settings()
    }

    /// The replicas that the busiest window needs.
    pub fn peak(&self) -> f64 {
        self.sample.workload().need.ranked.max()
    }

    pub fn on_sample(&self, design: &Design) -> Tried {
        let outcome = Outcome::estimate(&self.sample, design);
        let passes = outcome.judged_share <= self.calibration.aim
            && design.fleet.max_replicas() >= self.least_replicas;
        Tried { outcome, missed: outcome.judged_share, passes }
    }

    pub fn in_full(&self, design: &Design) -> Tried {
        let (outcome, missed) = self.evaluator.by_flow(design);
        let verdict: Verdict = self.calibration.verdict(&outcome, missed);
        Tried { outcome: Outcome { verdict, ..outcome }, missed, passes: missed <= self.calibration.limit }
    }

    /// The plan's rules on these reserved GPUs. `margin` is a target use for the burst pool: 0.5 runs twice the replicas
    /// that the load needs, under a cap to match. What the scenario fixes of the two stays. With no margin, a burst pool
    /// that is open is left empty.
    pub fn design(&self, gpus: u64, burst: Burst, margin: Option<f64>) -> Design {
        let (settings, plan) = (self.settings(), &self.plan);
        let reserved = FleetSize::on_gpus(settings, gpus, 0).reserved_replicas;
        let burst_replicas = match (burst.pool, margin) {
            (BurstPool::Replicas(replicas), _) => replicas,
            (BurstPool::UpTo(replicas), _) => replicas.saturating_sub(reserved),
            (BurstPool::Open, None) => 0,
            (BurstPool::Open, Some(target_use)) => {
                // The search may have set the cap low on purpose, so it is kept in proportion.
                let as_planned = f64::from(plan.fleet.max_replicas()) * self.times * plan.scaling.target_use;
                let at_full_use = if plan.scales() { as_planned } else { self.peak() };
                whole_replicas(at_full_use / target_use)
                    .max(self.least_replicas)
                    .saturating_sub(reserved)
                    .max(1)
            }
        };
        let target_use = burst.target_use.or(margin);
        let scaling = Scaling { target_use: target_use.unwrap_or(plan.scaling.target_use), ..plan.scaling };
        Design { scaling, ..*plan }.with_fleet(settings, FleetSize::on_gpus(settings, gpus, burst_replicas))
    }

    /// The cheapest design on these GPUs that passes, or else the closest. It begins at the target use `from`.
    pub fn cheapest(&self, gpus: u64, burst: Burst, from: f64, judge: impl Fn(&Design) -> Tried) -> Tried {
        let with = |target_use: Option<f64>| self.design(gpus, burst, target_use);
        let mut tried: Vec<Tried> = Vec::new();
        let mut attempt = |design: Design| {
            let known = tried.iter().find(|known| known.outcome.design == design).copied();
            known.unwrap_or_else(|| {
                tried.push(judge(&design));
                tried[tried.len() - 1]
            })
        };
        if burst.pool == BurstPool::Open && with(None).fleet.max_replicas() >= self.least_replicas {
            let without = attempt(with(None));
            if without.passes && without.outcome.cost.api_per_month <= 0.0 {
                return without;
            }
        }
        let first = attempt(with(Some(from)));
        if (burst.target_use.is_none() || burst.pool == BurstPool::Open) && first.outcome.design.scales() {
            let rungs = |times: f64| (libm::log(times) / libm::log(RUNG)).ceil() as u64;
            let near = rungs(1.0 / from);
            let highest = self.plan.highest_target_use(self.settings());
            let highest = ((1e3 * highest).floor() / 1e3).max(from).max(LOWEST_TARGET_USE);
            least_that(near + rungs(from / LOWEST_TARGET_USE), near, |rung| {
                let target_use = (1e3 * from * libm::pow(RUNG, near as f64 - rung as f64)).round() / 1e3;
                let found = attempt(with(Some(target_use.clamp(LOWEST_TARGET_USE, highest))));
                // Where an API takes the overflow, a higher target use may cost more.
                found.passes && (rung >= near || found.cost() < first.cost())
            });
        }
        let rank = |tried: &Tried| (!tried.passes, if tried.passes { tried.cost() } else { tried.missed });
        tried
            .into_iter()
            .reduce(|best, next| if rank(&next) < rank(&best) { next } else { best })
            .unwrap_or(first)
    }
}

/// The least number up to `most` for which something holds that holds from some number up. It looks at `near` first,
/// and then ever further from it.
pub fn least_that(most: u64, near: u64, mut holds: impl FnMut(u64) -> bool) -> Option<u64> {
    let (mut low, mut high) = (0, most + 1);
    let (mut probe, mut stride) = (near.min(most), 2 + near / 32);
    while low < high {
        if holds(probe) {
            high = probe
        } else {
            low = probe + 1
        }
        probe = match (low, high) {
            (0, _) => high.saturating_sub(stride),
            _ if high > most => (probe + stride).min(most),
            _ => low.midpoint(high),
        };
        stride *= 2;
    }
    (high <= most).then_some(high)
}
