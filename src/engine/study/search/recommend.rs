//! The recommended design.
//!
//! The best design by the forecast is run by the flow model over the whole period on several seeds, and if it still
//! looks best it is simulated. Each time the forecast learns how far off it was, and the walk goes on. Once no cheaper
//! design is expected to pass, those that only nearly are get their turn, while the budget lasts.

use super::{
    corrections::Figures,
    descent::{Walk, explore},
    forecast::Forecast,
    preview::Preview,
    space::{HOLD, Point, Space, TARGET_USE},
};
use crate::engine::{
    design::Design,
    flow::Flow,
    study::{
        confirm::Confirmation,
        evaluator::{Evaluator, Outcome, allowed_share},
        runner::Runner,
    },
};

/// The top of a simulated range is usually about this many times the top of the flow model's.
const FIRST_MISSED_TIMES: f64 = 1.3;
/// The work that the search may do, in simulated requests. It is a count, so every machine finds the same plan.
const BUDGET: f64 = 10e6;
/// A step of the flow model takes about this part of the time of a simulated request.
const TICK_WORK: f64 = 0.25;
const MOST_SIMULATED: usize = 30;
/// How many designs may be looked at over the whole period before one is simulated.
const MOST_LOOKS: usize = 16;
/// One that is then expected to miss by no more than this factor is simulated all the same.
const NEAR_ENOUGH: f64 = 1.06;
/// The preview is made anew with several seeds, up to so many times, where a look finds so many times its misses.
const MOST_PREVIEWS: usize = 3;
const SURPRISE: f64 = 1.5;
/// Multiples of the peak's need, for when the walk finds nothing that passes.
const AMPLE: [f64; 7] = [1.5, 2.0, 3.0, 5.0, 10.0, 30.0, 100.0];
/// The last two are for a period of few requests, where one burst can decide, and where a simulation costs little.
const OPTIMISMS: [f64; 5] = [1.0, 1.3, 2.0, 4.0, 8.0];
const FEW_REQUESTS: f64 = 300e3;
/// Of many designs near the edge, the one that passes is likely to have been lucky in its slices. So unless it was run
/// whole, it must pass with its range reaching this much further above its share.
const CAUTION: f64 = 0.35;
/// The least saving that is worth a simulation: early in the budget, late in it, and once it is spent.
const WORTH: [f64; 3] = [0.01, 0.015, 0.025];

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
    let space = Space::new(workload);
    let mut search = Search::begin(&evaluators, space.starts(), space, Vec::new(), runner).await;
    let mut best = search.improve(None, runner).await;
    best = search.ease_rules(best, runner).await;
    let start = search.forecast.space.design(search.forecast.space.starts()[0]);
    // A plan with no burst GPUs is far from those with some, and what was learnt of them can hide it.
    if let Some(space) =
        Space::without_burst(workload).filter(|_| best.is_some_and(|best| best.design.scales()))
    {
        search = Search::begin(&evaluators, space.starts(), space, search.tried, runner).await;
        best = search.improve(best, runner).await;
    }
    // And the other way round: a large fleet that mostly idles may be cheaper as a burst pool with a wide margin.
    let space = Space::new(workload);
    if let Some(start) = best.and_then(|best| space.mostly_burst(&best.design)) {
        search = Search::begin(&evaluators, vec![start], space, search.tried, runner).await;
        search.most_tried = search.tried.len() + MOST_SIMULATED / 3;
        best = search.improve(best, runner).await;
        best = search.ease_rules(best, runner).await;
    }
    let closest = || search.tried.iter().min_by(|a, b| a.range.1.total_cmp(&b.range.1)).copied();
    Recommendation {
        best: best.or_else(closest).unwrap_or_else(|| evaluator.outcome(&start)),
        tried: search.tried,
    }
}

struct Search<'a> {
    /// A design has to pass with each, and the first gives its outcome.
    evaluators: &'a [&'a Evaluator],
    allowed: f64,
    forecast: Forecast,
    walks: Vec<Walk>,
    tried: Vec<Outcome>,
    most_tried: usize,
    /// The designs on which the preview was found to be lucky.
    surprises: Vec<Design>,
    /// But for the forecast's own.
    work: f64,
}

impl<'a> Search<'a> {
    async fn begin(
        evaluators: &'a [&'a Evaluator],
        starts: Vec<Point>,
        space: Space,
        tried: Vec<Outcome>,
        runner: &impl Runner,
    ) -> Self {
        let allowed = allowed_share(evaluators[0].settings());
        let preview = Preview::new(evaluators.iter().map(|evaluator| evaluator.flow.sampled()));
        let mut forecast = Forecast::new(space, preview, allowed, FIRST_MISSED_TIMES);
        let mut walks: Vec<Walk> = starts.into_iter().map(Walk::from_guess).collect();
        explore(&mut forecast, &mut walks, 2, runner).await;
        Self {
            evaluators,
            allowed,
            forecast,
            walks,
            tried,
            most_tried: MOST_SIMULATED,
            surprises: Vec::new(),
            work: 0.0,
        }
    }

    /// The cheapest outcome that passes, of `best` and those that it simulates.
    async fn improve(&mut self, mut best: Option<Outcome>, runner: &impl Runner) -> Option<Outcome> {
        let (mut optimism, optimisms) = (0, OPTIMISMS.len() - if self.is_small() { 0 } else { 2 });
        while self.tried.len() < self.most_tried && optimism < optimisms {
            let (spent, tries) = (self.spent(), self.tried.len());
            runner.report(1.0 - 1.0 / (1.2 + spent + 0.2 * tries as f64));
            // A pass with much to spare is worth going on from, even past the budget.
            let has_room = |best: Outcome| optimism == 0 && best.range.1 < 0.7 * self.allowed;
            if best.is_some_and(|best| spent > if has_room(best) { 4.0 } else { 1.0 }) {
                break;
            }
            // Each failure before the first pass aims further under the target.
            self.forecast.limit =
                self.allowed / if best.is_none() { libm::pow(1.12, tries as f64) } else { 1.0 };
            self.forecast.optimism = OPTIMISMS[optimism];
            let worth = WORTH[((2.0 * spent) as usize).min(2)];
            let to_beat = best.map_or(f64::INFINITY, |best| best.cost.per_month * (1.0 - worth));
            let (point, confirmations) = match self.next_candidate(to_beat, runner).await {
                Some(candidate) => candidate,
                None if best.is_some() => {
                    optimism += 1;
                    continue;
                }
                None => match self.last_resort(runner).await.filter(|_| tries < MOST_SIMULATED / 3) {
                    Some(candidate) => candidate,
                    None => break,
                },
            };
            let passed = self.simulate(point, confirmations, runner).await;
            // What it has learnt may let a design pass that needs no benefit of the doubt.
            optimism = 0;
            best =
                best.into_iter().chain(passed).min_by(|a, b| a.cost.per_month.total_cmp(&b.cost.per_month));
        }
        best
    }

    /// Tries a shorter hold, a higher target use, and a much higher one with a longer hold.
    ///
    /// The walk spends its simulations on the designs that would save
    /// most, and may leave the rules of the one that passed safer than they need be.
    async fn ease_rules(&mut self, best: Option<Outcome>, runner: &impl Runner) -> Option<Outcome> {
        let mut best = best?;
        if !best.design.scales() || !self.is_small() && self.spent() >= 1.0 {
            return Some(best);
        }
        for (hold, target_use) in [(-1, 0), (0, 1), (1, 2)] {
            let mut point = self.forecast.space.point(&best.design, 1.0);
            point[HOLD] += hold;
            point[TARGET_USE] += target_use;
            let point = self.forecast.space.allowed(point);
            if self.forecast.knows_simulated(point) {
                continue;
            }
            let (confirmations, to_beat) = (self.look(point), best.cost.per_month * (1.0 - WORTH[0]));
            if confirmations[0].cost_by_flow().per_month < to_beat {
                let passed = self.simulate(point, confirmations, runner).await;
                best = passed.filter(|it| it.cost.per_month < best.cost.per_month).unwrap_or(best);
            }
        }
        Some(best)
    }

    fn is_small(&self) -> bool {
        self.evaluators[0].workload().demand.total().requests <= FEW_REQUESTS
    }

    /// The part of the budget.
    fn spent(&self) -> f64 {
        (self.work + TICK_WORK * self.forecast.ticks() as f64) / BUDGET
    }

    /// The cheapest design that is expected to pass, if it costs less than `to_beat` and has not been simulated.
    async fn next_candidate(
        &mut self,
        to_beat: f64,
        runner: &impl Runner,
    ) -> Option<(Point, Vec<Confirmation<'a>>)> {
        let mut rounds = usize::from(!self.tried.is_empty());
        for _ in 0..MOST_LOOKS {
            explore(&mut self.forecast, &mut self.walks, std::mem::take(&mut rounds), runner).await;
            let (point, expected) = self.forecast.cheapest()?;
            if expected.cost >= to_beat || self.forecast.knows_simulated(point) {
                return None;
            }
            let confirmations = self.look(point);
            let found = self.forecast.at(point);
            let is_beaten =
                self.forecast.cheapest().is_some_and(|(_, best)| best.cost < found.cost * (1.0 - WORTH[1]));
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
    async fn last_resort(&mut self, runner: &impl Runner) -> Option<(Point, Vec<Confirmation<'a>>)> {
        for times in AMPLE {
            runner.pause().await;
            let point = self.forecast.space.ample(times);
            if self.forecast.knows_whole(point) || self.forecast.previewed(point).missed > self.allowed {
                continue;
            }
            let confirmations = self.look(point);
            if confirmations.iter().all(|found| found.missed_by_flow() <= self.forecast.limit) {
                self.walks.push(Walk::from_guess(point));
                return Some((point, confirmations));
            }
        }
        let (point, _) =
            self.forecast.closest().filter(|(point, _)| !self.forecast.knows_simulated(*point))?;
        Some((point, self.look(point)))
    }

    /// Runs a design by the flow model over the whole period.
    fn look(&mut self, point: Point) -> Vec<Confirmation<'a>> {
        let design = self.forecast.space.design(point);
        let all: Vec<_> =
            self.evaluators.iter().map(|evaluator| Confirmation::new(evaluator, &design)).collect();
        self.work += TICK_WORK * all.iter().map(Confirmation::ticks).sum::<usize>() as f64;
        if !self.forecast.knows_whole(point) {
            let missed = all.iter().map(Confirmation::missed_by_flow).fold(0.0, f64::max);
            self.forecast.learn_whole(point, Figures { cost: all[0].cost_by_flow().per_month, missed });
        }
        all
    }

    /// Its outcome, if it passes.
    async fn simulate(
        &mut self,
        point: Point,
        confirmations: Vec<Confirmation<'a>>,
        runner: &impl Runner,
    ) -> Option<Outcome> {
        let (mut first, mut bar, mut passes) = (None, 0.0_f64, true);
        for confirmation in confirmations {
            let caution = if confirmation.is_whole() { 0.0 } else { CAUTION };
            let found = confirmation.screen(runner).await;
            let beyond = caution * (found.outcome.range.1 - found.outcome.judged_share);
            (self.work, bar) = (self.work + found.work, bar.max(found.bar + beyond));
            first.get_or_insert(found.outcome);
            passes = found.outcome.meets_target()
                && (beyond == 0.0 || found.outcome.range.1 + beyond <= self.allowed);
            if !passes {
                break;
            }
        }
        let outcome = first?;
        let missed = if passes { bar.min(0.99 * self.allowed) } else { bar.max(1.08 * self.allowed) };
        self.forecast.learn_simulated(point, Figures { cost: outcome.cost.per_month, missed });
        self.tried.retain(|tried| tried.design != outcome.design);
        self.tried.push(outcome);
        passes.then_some(outcome)
    }
}
