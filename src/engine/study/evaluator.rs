//! A design's one cost and one verdict.

use std::cell::{OnceCell, RefCell};

use serde::{Deserialize, Serialize};

use super::luck::Risks;
use crate::engine::{
    bill::Cost,
    design::Design,
    evaluation::{Evaluation, TierShares},
    flow::Flow,
    random::nth_seed,
    scenario::Settings,
    serving::autoscaler::Scaling,
    sim::Cause,
    stats::ratio,
    verdict::{Verdict, judged_share},
    workload::Workload,
};

/// The odds that a request misses in simulation lie within this factor of the flow model's, give or take `FLOW_FLOOR` of
/// what the target allows. With 1% allowed, a flow figure of 0.4% stands for 0.2% to 0.9%. See `docs/figures.md`.
const FLOW_FACTOR: f64 = 2.0;
const FLOW_FLOOR: f64 = 0.1;
/// Other seeds are tried where the scenario's own gives between these multiples of what the target allows.
const NEAR_TARGET: std::ops::Range<f64> = 0.002..10.0;
/// The two evaluators read the autoscaler's metric a percent or two apart, and one reading can decide whether a replica
/// comes in time. So a design also has to pass with its target use raised by this factor.
const LATE_SCALING: f64 = 1.02;
/// The arrivals of further seeds are kept for as many ticks as this in all.
const KEPT_TICKS: usize = 1_500_000;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub design: Design,
    pub cost: Cost,
    pub shares: TierShares,
    /// Of all requests that no quota held.
    pub missed_share: f64,
    /// The share that is held against the target: the worse class's, where batch work has a target of its own.
    pub judged_share: f64,
    /// Where that share may lie in a run of the whole period on any seed. The verdict rests on this.
    pub range: (f64, f64),
    pub verdict: Verdict,
    pub is_simulated: bool,
    /// What held up most of the requests that missed in simulation.
    pub bottleneck: Option<Cause>,
    pub refused_by_quota_share: f64,
}

impl Outcome {
    /// By the flow model alone, on one seed.
    pub fn estimate(flow: &Flow, design: &Design) -> Self {
        Self::by_flow(flow, design, &flow.evaluate(design), &[])
    }

    fn by_flow(flow: &Flow, design: &Design, evaluation: &Evaluation, in_other_runs: &[f64]) -> Self {
        let (settings, judged_share) = (flow.settings(), judged_share(flow.settings(), evaluation));
        let end = |pick: fn(f64, f64) -> f64| in_other_runs.iter().copied().fold(judged_share, pick);
        let range = (flow_range(flow, end(f64::min)).0, flow_range(flow, end(f64::max)).1);
        Self {
            design: *design,
            cost: Cost::of(flow.workload(), design.fleet, evaluation),
            shares: evaluation.shares(),
            missed_share: evaluation.overall().missed_share(),
            judged_share,
            range,
            verdict: Verdict::of(&settings.target, range),
            is_simulated: false,
            bottleneck: None,
            refused_by_quota_share: evaluation.refused_by_quota_share(),
        }
    }

    pub fn cost_per_million_tokens(&self, workload: &Workload) -> f64 {
        ratio(self.cost.per_month * 1e6, workload.tokens_per_month())
    }

    pub fn meets_target(&self) -> bool {
        self.verdict == Verdict::Meets
    }
}

fn flow_range(flow: &Flow, share: f64) -> (f64, f64) {
    if !flow.workload().has_demand() {
        return (0.0, 0.0);
    }
    let by = |factor: f64| share * factor / (1.0 - share + share * factor);
    match flow.is_rough() {
        true => (by(1.0 / (10.0 * FLOW_FACTOR)), 1.0),
        false => {
            (by(1.0 / FLOW_FACTOR), (by(FLOW_FACTOR) + FLOW_FLOOR * allowed_share(flow.settings())).min(1.0))
        }
    }
}

/// The share of requests that may miss. Bursts have no upper bound in the flow model, so there a target of 100% is
/// read as all but one in a million.
pub fn allowed_share(settings: &Settings) -> f64 {
    settings.target.allowed_missed_share().max(1e-6)
}

/// The flow model's missed share up to which it calls the target met.
pub fn clearly_allowed_share(settings: &Settings) -> f64 {
    allowed_share(settings) * (1.0 - FLOW_FLOOR) / FLOW_FACTOR
}

/// Gives every study the same outcome for the same design: the simulated one where there is one, and otherwise the
/// flow model's.
pub struct Evaluator {
    pub flow: Flow,
    simulated: RefCell<Vec<Outcome>>,
    plan: Option<Outcome>,
    /// The plan's missed share by the flow model.
    plan_by_flow: OnceCell<f64>,
    peaks: OnceCell<Risks>,
    reseeded: RefCell<Vec<Flow>>,
}

impl Evaluator {
    pub fn new(flow: Flow) -> Self {
        Self {
            reseeded: RefCell::new(vec![flow.clone()]),
            flow,
            simulated: RefCell::default(),
            plan: None,
            plan_by_flow: OnceCell::new(),
            peaks: OnceCell::new(),
        }
    }

    /// For the studies of a settled plan. Its own outcome stands, and every other cost grows over the year as its does.
    pub fn beside(mut workload: Workload, plan: &Outcome) -> Self {
        workload.year_in_months = plan.cost.year_in_months();
        Self { plan: Some(*plan), ..Self::new(Flow::new(&workload)) }
    }

    pub fn workload(&self) -> &Workload {
        self.flow.workload()
    }

    pub fn settings(&self) -> &Settings {
        self.flow.settings()
    }

    pub fn outcome(&self, design: &Design) -> Outcome {
        let simulated = self.simulated.borrow().iter().rev().find(|known| known.design == *design).copied();
        let known = self.plan.filter(|plan| plan.design == *design).or(simulated);
        known.unwrap_or_else(|| self.beside_missing_plan(self.by_flow(design).0))
    }

    /// A rough flow can seldom tell a miss. But what it finds worse than a plan that missed in simulation misses too.
    fn beside_missing_plan(&self, outcome: Outcome) -> Outcome {
        let has_missed = |plan: &Outcome| plan.is_simulated && plan.verdict == Verdict::Misses;
        let Some(plan) = self.plan.filter(has_missed).filter(|_| self.flow.is_rough()) else {
            return outcome;
        };
        let by_flow =
            *self.plan_by_flow.get_or_init(|| Outcome::estimate(&self.flow, &plan.design).judged_share);
        if outcome.verdict != Verdict::Close || outcome.judged_share <= by_flow {
            return outcome;
        }
        let (missed_share, judged_share) =
            (outcome.missed_share.max(plan.missed_share), outcome.judged_share.max(plan.judged_share));
        Outcome {
            verdict: Verdict::Misses,
            range: (plan.range.0, 1.0),
            missed_share,
            judged_share,
            ..outcome
        }
    }

    /// The flow model's outcome, and its highest missed share on any seed that was tried.
    pub(super) fn by_flow(&self, design: &Design) -> (Outcome, f64) {
        let (settings, evaluation) = (self.settings(), self.flow.evaluate(design));
        let own = judged_share(settings, &evaluation);
        let peaks = || self.peaks.get_or_init(|| Risks::at_peaks(&self.flow));
        let is_near = NEAR_TARGET.contains(&(own / allowed_share(settings)));
        let mut others = if is_near { peaks().shares(design, &evaluation) } else { Vec::new() };
        let highest = others.iter().copied().fold(own, f64::max);
        if design.scales() && highest <= allowed_share(settings) {
            let scaling = Scaling { target_use: design.scaling.target_use * LATE_SCALING, ..design.scaling };
            others.push(peaks().share_under(&Design { scaling, ..*design }, design, &evaluation));
        }
        (Outcome::by_flow(&self.flow, design, &evaluation, &others), highest)
    }

    /// Keeps a simulated outcome, which may be from a search under another budget, and so is given this one's year.
    pub fn remember(&self, outcome: Outcome) {
        let cost = outcome.cost.in_year_of(self.workload().year_in_months);
        self.simulated.borrow_mut().extend(outcome.is_simulated.then_some(Outcome { cost, ..outcome }));
    }

    /// How many seeds the flow model can try at little cost.
    pub(super) fn cheap_seeds(&self) -> usize {
        KEPT_TICKS / self.flow.ticks().max(1)
    }

    /// The flow model under the seed of a run. That of run 0 is the scenario's.
    pub(super) fn on_seed(&self, run: usize) -> (u64, Flow) {
        let (seed, mut kept) = (nth_seed(self.settings().seed, run), self.reseeded.borrow_mut());
        let flow = kept.get(run).cloned().unwrap_or_else(|| self.flow.reseeded(seed));
        if run == kept.len() && run < self.cheap_seeds() {
            kept.push(flow.clone());
        }
        (seed, flow)
    }
}
