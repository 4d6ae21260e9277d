//! The recommended design.
//!
//! The best design by the forecast is run by the flow model over the whole period on several seeds, and if it still
//! looks best it is simulated. Each time the forecast learns how far off it was, and the walk goes on. Once no cheaper
//! design is expected to pass, the long shots get their turn. A scan then goes further afield, and all of this is done
//! again for what it finds.

use super::{
    corrections::Figures,
    descent::{Walk, explore},
    effort::Effort,
    failures::{ByFlow, Failures},
    forecast::Forecast,
    preview::Preview,
    scan::scan,
    space::{Point, Space},
};
use crate::engine::{
    design::Design,
    flow::Flow,
    stats::ratio,
    study::{
        confirm::Confirmation,
        evaluator::{Evaluator, Outcome, allowed_share},
        runner::Runner,
    },
};

/// The top of a simulated range is usually about this many times the top of the flow model's.
const FIRST_MISSED_TIMES: f64 = 1.3;
const MOST_SIMULATED: usize = 30;
/// How many designs may be traced over the whole period before one is simulated.
const MOST_TRACES: usize = 16;
/// One that is then expected to miss by no more than this factor is simulated all the same.
const NEAR_ENOUGH: f64 = 1.06;
/// The preview is made anew with several seeds, up to so many times, where a trace finds so many times its misses.
const MOST_PREVIEWS: usize = 3;
const SURPRISE: f64 = 1.5;
/// Multiples of the peak's need, for when the walk finds nothing that passes.
const AMPLE: [f64; 7] = [1.5, 2.0, 3.0, 5.0, 10.0, 30.0, 100.0];
/// Of many designs near the edge, the one that passes is likely to have been lucky in its slices. So unless it was run
/// whole, it must pass with its range reaching this much further above its share.
const CAUTION: f64 = 0.35;
/// A design gives up its turn to one that has come to look cheaper by this share.
const BEATEN: f64 = 0.015;
/// Where nothing passes, designs that miss within this factor of the fewest are equally close.
const AS_CLOSE: f64 = 1.1;

pub struct Recommendation {
    /// The cheapest design that meets the target, or else the one that comes closest.
    pub best: Outcome,
    /// In the order in which they were simulated.
    pub tried: Vec<Outcome>,
}

pub async fn recommend(evaluator: &Evaluator, runner: &impl Runner) -> Recommendation {
    // A saved scenario and a link have no log, and the plan has to hold there too.
    let workload = evaluator.workload();
    let without_log = workload.log.is_some().then(|| Evaluator::new(Flow::new(&workload.without_log())));
    let evaluators: Vec<&Evaluator> = [evaluator].into_iter().chain(&without_log).collect();
    let mut search = Search::begin(&evaluators, Space::new(workload), runner).await;
    let start = search.forecast.space.design(search.forecast.space.starts()[0]);
    let mut best = search.improve(None, runner).await;
    // A new preview forgets what the scan found, so each gets one.
    let mut scanned_after = None;
    while let Some(plan) = best.filter(|_| scanned_after != Some(search.surprises.len())) {
        scanned_after = Some(search.surprises.len());
        scan(&mut search.forecast, &plan.design, plan.cost.per_month, runner).await;
        best = search.improve(best, runner).await;
    }
    // A plan with no burst GPUs is far from those with some, and what was learnt of them can hide it.
    if let Some(space) =
        Space::without_burst(workload).filter(|_| best.is_some_and(|best| best.design.scales()))
    {
        let Search { tried, failures, .. } = search;
        search = Search { tried, failures, ..Search::begin(&evaluators, space, runner).await };
        best = search.improve(best, runner).await;
    }
    let best = best.or_else(|| closest(&search.tried)).unwrap_or_else(|| evaluator.outcome(&start));
    Recommendation { best, tried: search.tried }
}

/// The cheapest of those that miss about as few as any. More GPUs are no help to requests that are slow on an idle one.
fn closest(tried: &[Outcome]) -> Option<Outcome> {
    let fewest = tried.iter().map(|it| it.range.1).fold(f64::MAX, f64::min);
    let near = tried.iter().filter(|it| it.range.1 <= AS_CLOSE * fewest);
    near.min_by(|a, b| a.cost.per_month.total_cmp(&b.cost.per_month)).copied()
}

/// A design that is to be simulated, as each evaluator has run it by the flow model.
type Candidate<'a> = (Point, Vec<Confirmation<'a>>);

struct Search<'a> {
    /// A design has to pass with each, and the first gives its outcome.
    evaluators: &'a [&'a Evaluator],
    allowed: f64,
    forecast: Forecast,
    walks: Vec<Walk>,
    tried: Vec<Outcome>,
    failures: Failures,
    /// The designs on which the preview was found to be lucky.
    surprises: Vec<Design>,
    /// But for the forecast's own.
    effort: Effort,
}

impl<'a> Search<'a> {
    async fn begin(evaluators: &'a [&'a Evaluator], space: Space, runner: &impl Runner) -> Self {
        let allowed = allowed_share(evaluators[0].settings());
        let preview = Preview::new(evaluators.iter().map(|evaluator| evaluator.flow.sampled()));
        let mut walks: Vec<Walk> = space.starts().into_iter().map(Walk::from_guess).collect();
        let mut forecast = Forecast::new(space, preview, allowed, FIRST_MISSED_TIMES);
        explore(&mut forecast, &mut walks, 2, runner).await;
        Self {
            evaluators,
            allowed,
            forecast,
            walks,
            tried: Vec::new(),
            failures: Failures::default(),
            surprises: Vec::new(),
            effort: Effort::new(evaluators[0].workload().demand.total().requests),
        }
    }

    /// The cheapest outcome that passes, of `best` and those that it simulates.
    async fn improve(&mut self, mut best: Option<Outcome>, runner: &impl Runner) -> Option<Outcome> {
        while self.tried.len() < MOST_SIMULATED {
            let (effort, tries) = (self.all_effort(), self.tried.len());
            runner.report(1.0 - 1.0 / (1.2 + effort.spent() + 0.2 * tries as f64));
            // Each failure before the first pass aims further under the target.
            self.forecast.limit =
                self.allowed / if best.is_none() { libm::pow(1.12, tries as f64) } else { 1.0 };
            let to_beat =
                best.map_or(f64::INFINITY, |best| best.cost.per_month * (1.0 - effort.least_saving()));
            let likely = match best {
                Some(best) if !effort.allows_walk(best.range.1 / self.allowed, self.saving_on(&best)) => None,
                _ => self.next_candidate(to_beat, runner).await,
            };
            let candidate = match (likely, best) {
                (Some(candidate), _) => Some(candidate),
                (None, Some(best)) => self.long_shot(best.cost.per_month, to_beat, runner).await,
                (None, None) if tries < MOST_SIMULATED / 3 => self.last_resort(runner).await,
                (None, _) => None,
            };
            let Some((point, confirmations)) = candidate else { break };
            let passed = self.simulate(point, confirmations, runner).await;
            best =
                best.into_iter().chain(passed).min_by(|a, b| a.cost.per_month.total_cmp(&b.cost.per_month));
        }
        best
    }

    /// The share that the forecast's cheapest design would save.
    fn saving_on(&self, best: &Outcome) -> f64 {
        self.forecast
            .cheapest()
            .map_or(0.0, |(_, it)| ratio(best.cost.per_month - it.cost, best.cost.per_month))
    }

    fn all_effort(&self) -> Effort {
        self.effort.with_ticks(self.forecast.ticks())
    }

    /// The cheapest design that is expected to pass, if it costs less than `to_beat` and has not been simulated.
    async fn next_candidate(&mut self, to_beat: f64, runner: &impl Runner) -> Option<Candidate<'a>> {
        let mut rounds = usize::from(!self.tried.is_empty());
        for _ in 0..MOST_TRACES {
            explore(&mut self.forecast, &mut self.walks, std::mem::take(&mut rounds), runner).await;
            let (point, expected) = self.forecast.cheapest()?;
            if expected.cost >= to_beat || self.forecast.knows_simulated(point) {
                return None;
            }
            let confirmations = self.trace(point);
            if self.is_foretold(point, &confirmations) {
                continue;
            }
            let found = self.forecast.at(point);
            let is_beaten =
                self.forecast.cheapest().is_some_and(|(_, best)| best.cost < found.cost * (1.0 - BEATEN));
            if self.mend_preview(point, &confirmations) {
                rounds = 1;
            } else if found.missed > NEAR_ENOUGH * self.forecast.limit {
                // The designs beside it are likely to fail by as little.
                self.forecast.limit /= NEAR_ENOUGH;
            } else if !is_beaten {
                return Some((point, confirmations));
            }
        }
        None
    }

    /// The most promising of the designs that are expected to miss, if it is worth a simulation.
    async fn long_shot(&mut self, cost: f64, to_beat: f64, runner: &impl Runner) -> Option<Candidate<'a>> {
        self.forecast.limit = self.allowed;
        let least_gain = cost * self.all_effort().least_gain();
        let best =
            |forecast: &Forecast| forecast.most_promising(cost, to_beat).filter(|it| it.1 >= least_gain);
        for _ in 0..MOST_TRACES {
            runner.pause().await;
            let (point, _) = best(&self.forecast)?;
            let confirmations = self.trace(point);
            if !self.is_foretold(point, &confirmations) && best(&self.forecast)?.0 == point {
                return Some((point, confirmations));
            }
        }
        None
    }

    /// Whether a design is known to fail without a simulation. The forecast then learns that.
    fn is_foretold(&mut self, point: Point, confirmations: &[Confirmation]) -> bool {
        let foretold = self.failures.foretell(&self.by_flow(point, confirmations));
        foretold.inspect(|figures| self.forecast.learn_simulated(point, *figures)).is_some()
    }

    /// The walk favours designs that happen to suit the preview's seeds. Says whether this was one.
    fn mend_preview(&mut self, point: Point, confirmations: &[Confirmation]) -> bool {
        let bar = SURPRISE * self.forecast.previewed(point).missed.max(0.5 * self.allowed);
        let is_surprise = confirmations.iter().any(|found| found.varies() && found.missed_by_flow() > bar);
        if !is_surprise || self.surprises.len() == MOST_PREVIEWS {
            return false;
        }
        self.surprises.push(self.forecast.space.design(point));
        let flows = self.evaluators.iter().map(|evaluator| &evaluator.flow);
        self.forecast.replace_preview(Preview::with_luck(flows, &self.surprises));
        // Another kind of plan, which was out of reach, may now be the best.
        self.walks.extend(self.forecast.space.starts().into_iter().skip(1).take(1).map(Walk::from_guess));
        // Where chance matters, a small commitment under a wide margin may be best, and no walk is near one.
        if self.surprises.len() == 1 {
            self.walks.push(Walk::from_guess(self.forecast.space.wide_margin()));
        }
        true
    }

    /// The smallest ample design that the flow model passes, or else the one that comes closest. `None` once
    /// those have been simulated.
    async fn last_resort(&mut self, runner: &impl Runner) -> Option<Candidate<'a>> {
        for times in AMPLE {
            runner.pause().await;
            let point = self.forecast.space.ample(times);
            if self.forecast.knows_whole(point) || self.forecast.previewed(point).missed > self.allowed {
                continue;
            }
            let confirmations = self.trace(point);
            if confirmations.iter().all(|found| found.missed_by_flow() <= self.forecast.limit) {
                self.walks.push(Walk::from_guess(point));
                return Some((point, confirmations));
            }
        }
        let (point, _) =
            self.forecast.closest().filter(|(point, _)| !self.forecast.knows_simulated(*point))?;
        Some((point, self.trace(point)))
    }

    /// Runs a design by the flow model over the whole period.
    fn trace(&mut self, point: Point) -> Vec<Confirmation<'a>> {
        let design = self.forecast.space.design(point);
        let all: Vec<_> =
            self.evaluators.iter().map(|evaluator| Confirmation::new(evaluator, &design)).collect();
        self.effort = self.effort.with_ticks(all.iter().map(Confirmation::ticks).sum());
        if !self.forecast.knows_whole(point) {
            let missed = all.iter().map(Confirmation::missed_by_flow).fold(0.0, f64::max);
            self.forecast.learn_whole(point, Figures { cost: all[0].cost_by_flow().per_month, missed });
        }
        all
    }

    fn by_flow(&self, point: Point, confirmations: &[Confirmation]) -> ByFlow {
        let missed = confirmations.iter().map(Confirmation::mean_missed_by_flow).fold(0.0, f64::max);
        ByFlow { design: self.forecast.space.design(point), cost: confirmations[0].cost_by_flow(), missed }
    }

    /// Its outcome, if it passes.
    async fn simulate(
        &mut self,
        point: Point,
        confirmations: Vec<Confirmation<'a>>,
        runner: &impl Runner,
    ) -> Option<Outcome> {
        let by_flow = self.by_flow(point, &confirmations);
        let (mut first, mut bar, mut passes) = (None, 0.0_f64, true);
        for confirmation in confirmations {
            let caution = if confirmation.is_whole() { 0.0 } else { CAUTION };
            let found = confirmation.screen(runner).await;
            let beyond = caution * (found.outcome.range.1 - found.outcome.judged_share);
            (self.effort, bar) = (self.effort.with_requests(found.work), bar.max(found.bar + beyond));
            first.get_or_insert(found.outcome);
            passes = found.outcome.meets_target()
                && (beyond == 0.0 || found.outcome.range.1 + beyond <= self.allowed);
            if !passes {
                break;
            }
        }
        let outcome = first?;
        let missed = if passes { bar.min(0.99 * self.allowed) } else { bar.max(1.08 * self.allowed) };
        let figures = Figures { cost: outcome.cost.per_month, missed };
        self.forecast.learn_simulated(point, figures);
        if !passes {
            self.failures.add(by_flow, figures);
        }
        self.tried.retain(|tried| tried.design != outcome.design);
        self.tried.push(outcome);
        passes.then_some(outcome)
    }
}
