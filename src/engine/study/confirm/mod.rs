//! A design's verdict by simulation, on several seeds, with as much sampling as it takes to tell.

mod sample;
mod slices;
mod trace;

use self::{sample::Finding, slices::Slices, trace::Traces};
use super::{
    evaluator::{Evaluator, Outcome},
    runner::Runner,
};
use crate::engine::{bill::Cost, design::Design, verdict::Verdict};

/// The sample is doubled until the verdict is clear or this much work is done. Work is counted in simulated requests.
const MOST_WORK: f64 = 6e6;
/// Sampling also ends where no sample could decide, because seeds differ so much that even the range with no error of
/// sampling straddles the target. It must do so by more than this factor, since that range is an estimate too.
const LEEWAY: f64 = 1.1;
/// The flow model's cost stands unless the simulation's lies further from it than this, and than its own error.
const SAME_COST: f64 = 0.01;

/// The design's outcome by the flow model, or by simulation where that is too close to call.
pub async fn judge(evaluator: &Evaluator, design: &Design, runner: &impl Runner) -> Outcome {
    match evaluator.outcome(design) {
        outcome if outcome.verdict == Verdict::Close && !outcome.is_simulated => {
            confirm(evaluator, design, runner).await
        }
        outcome => outcome,
    }
}

pub async fn confirm(evaluator: &Evaluator, design: &Design, runner: &impl Runner) -> Outcome {
    Confirmation::new(evaluator, design).sample(true, runner).await.outcome
}

/// A design that the flow model has run on several seeds, and that is yet to be simulated.
pub struct Confirmation<'a>(Slices<'a>);

pub struct Confirmed {
    pub outcome: Outcome,
    /// The missed share that a search should expect to be held against this design: the top of its range, less half of
    /// what further sampling could take off.
    pub bar: f64,
    /// About the requests that were simulated.
    pub work: f64,
}

impl<'a> Confirmation<'a> {
    pub fn new(evaluator: &'a Evaluator, design: &Design) -> Self {
        Self(Slices::new(Traces::new(evaluator, design)))
    }

    pub fn cost_by_flow(&self) -> Cost {
        let traces = &self.0.traces;
        Cost::of(traces.evaluator.workload(), traces.design.fleet, &traces.mean())
    }

    /// The top of the flow model's range over seeds.
    pub fn missed_by_flow(&self) -> f64 {
        let [first, second] = self.0.traces.missed();
        first.range.1.max(second.range.1)
    }

    pub fn mean_missed_by_flow(&self) -> f64 {
        let [first, second] = self.0.traces.missed();
        first.share.max(second.share)
    }

    /// Whether the seed moves the flow model's misses by much.
    pub fn varies(&self) -> bool {
        self.0.traces.varies()
    }

    /// Whether each simulation runs all of the period, and not a slice.
    pub fn is_whole(&self) -> bool {
        self.0.traces.are_whole
    }

    /// The flow model's steps so far.
    pub fn ticks(&self) -> usize {
        self.0.traces.all.len() * self.0.traces.evaluator.flow.ticks()
    }

    /// As [`confirm`], for a search, to which a close call and a miss are the same.
    pub async fn screen(self, runner: &impl Runner) -> Confirmed {
        self.sample(false, runner).await
    }

    async fn sample(mut self, tells_a_miss: bool, runner: &impl Runner) -> Confirmed {
        let target = &self.0.traces.evaluator.settings().target;
        loop {
            runner.pause().await;
            let finding = self.0.double(runner).await;
            let (outcome, (low, high)) = (self.outcome(&finding), finding.narrowest);
            let may_clear = Verdict::allows(target, high / LEEWAY)
                || (tells_a_miss && !Verdict::allows(target, low * LEEWAY));
            if outcome.verdict != Verdict::Close
                || !may_clear
                || !finding.can_grow
                || 2.0 * finding.work > MOST_WORK
            {
                self.0.traces.evaluator.remember(outcome);
                return Confirmed { outcome, bar: high.midpoint(outcome.range.1), work: finding.work };
            }
        }
    }

    fn outcome(&self, finding: &Finding) -> Outcome {
        let Traces { evaluator, design, all, .. } = &self.0.traces;
        let (settings, estimate) = (evaluator.settings(), &all[0].total);
        let [by_flow, simulated] =
            [estimate, &finding.evaluation].map(|used| Cost::of(evaluator.workload(), design.fleet, used));
        let gap = (simulated.per_month - by_flow.per_month).abs();
        let differs = gap > (SAME_COST * by_flow.per_month).max(finding.cost_error_per_month);
        Outcome {
            design: *design,
            cost: if differs { simulated } else { by_flow },
            shares: if differs { finding.evaluation.shares() } else { estimate.shares() },
            missed_share: finding.missed_share,
            judged_share: finding.judged.share,
            range: finding.judged.range,
            verdict: Verdict::of(&settings.target, finding.judged.range),
            is_simulated: true,
            bottleneck: finding.bottleneck,
            refused_by_quota_share: finding.evaluation.refused_by_quota_share(),
        }
    }
}
