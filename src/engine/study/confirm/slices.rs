//! Simulated slices of a period, and what they say of all of it.
//!
//! A slice has the very arrivals that a run of the whole period has there, and starts with the replicas, orders and
//! allowances that the flow model has by then. Slices are drawn more often where the flow model expects misses, and
//! weighted back (Hansen and Hurwitz). The flow model knows every slice on many seeds, so only the simulator's
//! difference from it is estimated.

use std::collections::BTreeMap;

use super::{
    sample::{Causes, Finding, RUN_WORK, work_of},
    trace::{Chance, MOST_SEEDS, Trace, Traces, WHOLE_WORK},
};
use crate::engine::{
    bill::Bill,
    demand::day::MONTH_S,
    evaluation::{Attainment, Evaluation},
    sim::{Stretch, System},
    stats::{mean_and_variance, ratio},
    study::{
        luck::Missed,
        runner::Runner,
        trial::{Budget, Period, Trial},
    },
    verdict::judged_groups,
};

/// Where a queue stands at a slice's start, the warm-up begins up to so many slices earlier.
const LONGEST_LEAD: usize = 4;
const SLICE_REQUESTS: f64 = 150e3;
/// The first round takes about this much work, in this many draws at least and at most.
const FIRST_WORK: f64 = 1e6;
const FIRST_SLICES: (f64, f64) = (16.0, 128.0);
const FIRST_WHOLE_RUNS: (f64, f64) = (4.0, 16.0);
const MOST_DRAWS: usize = 1_024;
/// Simulated misses are taken as a multiple of the flow model's, up to this one, plus a rest. Beyond it they are of a kind
/// that the flow model does not see, and so do not rise and fall with its seeds.
const MOST_TIMES: f64 = 3.0;
/// The range reaches this many times further up than the sample says. Rare bad hours make the upper tail longer than a
/// few dozen seeds and slices show.
const TAIL: f64 = 1.2;

pub struct Slices<'a> {
    pub traces: Traces<'a>,
    draws: Vec<Draw>,
    causes: Causes,
    work: f64,
    is_thinned: bool,
}

struct Draw {
    trace: usize,
    slice: usize,
    chance: f64,
    simulated: Evaluation,
}

impl<'a> Slices<'a> {
    pub fn new(traces: Traces<'a>) -> Self {
        Self { traces, draws: Vec::new(), causes: Causes::default(), work: 0.0, is_thinned: false }
    }

    pub async fn double(&mut self, runner: &impl Runner) -> Finding {
        let mut count = if self.draws.is_empty() { self.first_draws() } else { 2 * self.draws.len() };
        if self.traces.are_whole {
            count = count.min(MOST_SEEDS);
            self.traces.extend_to(count);
        }
        let drawn: Vec<_> = (self.draws.len()..count).map(|number| self.traces.draw(number)).collect();
        // A slice that is drawn again is not run again.
        let mut known: BTreeMap<(usize, usize), Evaluation> =
            self.draws.iter().map(|draw| ((draw.trace, draw.slice), draw.simulated.clone())).collect();
        let mut new: BTreeMap<_, _> =
            drawn.iter().map(|&(trace, slice, chance)| ((trace, slice), chance)).collect();
        new.retain(|key, _| !known.contains_key(key));
        let systems = new.keys().map(|&(trace, slice)| self.system(trace, slice)).collect();
        for ((key, chance), report) in new.into_iter().zip(runner.simulate(systems).await) {
            self.causes.add(&report, 1.0 / chance);
            self.work += work_of(&report, self.traces.evaluator.settings().autoscaler.interval_s);
            self.is_thinned |= report.fraction < 1.0;
            known.insert(key, report.evaluation);
        }
        self.draws.extend(drawn.into_iter().filter_map(|(trace, slice, chance)| {
            Some(Draw { trace, slice, chance, simulated: known.get(&(trace, slice))?.clone() })
        }));
        self.finding()
    }

    fn first_draws(&self) -> usize {
        let (trace, (least, most)) =
            (&self.traces.all[0], if self.traces.are_whole { FIRST_WHOLE_RUNS } else { FIRST_SLICES });
        let work = |Chance { slice, chance, .. }: &Chance| {
            chance * (trace.slices[*slice].evaluation.overall().judged.min(self.slice_requests()) + RUN_WORK)
        };
        ratio(FIRST_WORK, trace.ranked.iter().map(work).sum()).clamp(least, most) as usize
    }

    fn slice_requests(&self) -> f64 {
        if self.traces.are_whole { WHOLE_WORK } else { SLICE_REQUESTS }
    }

    fn system(&self, trace: usize, index: usize) -> System {
        let (Trace { seed, slices, .. }, evaluator) = (&self.traces.all[trace], self.traces.evaluator);
        let earliest = index.saturating_sub(LONGEST_LEAD);
        let first = (earliest..=index).rfind(|first| !slices[*first].starts_with_backlog).unwrap_or(earliest);
        let (warm_up_from_s, start) = slices[first]
            .start
            .clone()
            .map_or((slices[first].from_s, None), |(time_s, start)| (time_s, Some(start)));
        let slice = &slices[index];
        let stretch = Stretch { warm_up_from_s, from_s: slice.from_s, to_s: slice.to_s };
        let trial = Trial::new(evaluator.settings(), self.traces.design, Period::All);
        let trial = Trial { seed: *seed, budget: Budget::for_verdict(self.slice_requests()), ..trial };
        let requests = slice.evaluation.overall().judged + slice.evaluation.refused_by_quota;
        trial.system_from(evaluator.workload(), stretch, requests, start)
    }

    fn finding(&self) -> Finding {
        let (settings, count) = (self.traces.evaluator.settings(), self.draws.len() as f64);
        let mut evaluation = self.traces.mean();
        let months = ratio(evaluation.known_s, MONTH_S);
        let total = |used: &Evaluation| Bill::of(settings, self.traces.design.fleet, used).total();
        let mut cost_gaps = Vec::new();
        for draw in &self.draws {
            let estimate = self.estimate(draw);
            evaluation.add(&draw.simulated, 1.0 / (count * draw.chance));
            evaluation.add(estimate, -1.0 / (count * draw.chance));
            cost_gaps.push(ratio(total(&draw.simulated) - total(estimate), draw.chance * months));
        }
        let [first, second] = [0, 1].map(|group| self.missed(|used| judged_groups(settings, used)[group]));
        let higher = |a: (f64, f64), b: (f64, f64)| (a.0.max(b.0), a.1.max(b.1));
        Finding {
            evaluation,
            // A thinned fleet scales in coarser steps than the real one, so its bill says less than the flow model's.
            cost_error_per_month: match self.is_thinned {
                true => f64::INFINITY,
                false => 2.0 * (mean_and_variance(&cost_gaps).1 / count).sqrt(),
            },
            missed_share: self.missed(Evaluation::overall).0.share,
            judged: Missed {
                share: first.0.share.max(second.0.share),
                range: higher(first.0.range, second.0.range),
            },
            narrowest: higher(first.1, second.1),
            bottleneck: self.causes.most(),
            work: self.work,
            can_grow: self.draws.len() < if self.traces.are_whole { MOST_SEEDS } else { MOST_DRAWS },
        }
    }

    /// Another seed's share differs from the estimate by what its bursts do to the flow model, by each slice's own
    /// luck, and by the sample's error. The second range is without the last.
    fn missed(&self, of: impl Fn(&Evaluation) -> Attainment) -> (Missed, (f64, f64)) {
        let by_seed: Vec<f64> = self.traces.all.iter().map(|trace| of(&trace.total).missed_share()).collect();
        let (by_flow, judged, count) =
            (Missed::over(&by_seed), of(&self.traces.mean()).judged, self.draws.len());
        let weighted = |draw: &Draw, used: &Evaluation| match self.traces.are_whole {
            true => of(used).missed_share(),
            false => ratio(of(used).missed, draw.chance * judged),
        };
        let pairs = || {
            self.draws
                .iter()
                .map(|draw| (weighted(draw, &draw.simulated), weighted(draw, self.estimate(draw))))
        };
        let times = ratio(pairs().map(|pair| pair.0).sum(), pairs().map(|pair| pair.1).sum()).min(MOST_TIMES);
        let gaps: Vec<f64> = pairs().map(|(simulated, estimated)| simulated - times * estimated).collect();
        let (gap, spread) = mean_and_variance(&gaps);
        let luck = |(draw, own): (&Draw, &f64)| (own - gap) * (own - gap) * draw.chance / (count - 1) as f64;
        let (share, luck) =
            (times * by_flow.share + gap, self.draws.iter().zip(&gaps).map(luck).sum::<f64>());
        let widened = |own: Missed| {
            let reach = |own_end: f64, flow_end: f64| {
                libm::hypot(own_end - own.share, times * (flow_end - by_flow.share))
            };
            let (down, up) = (reach(own.range.0, by_flow.range.0), reach(own.range.1, by_flow.range.1));
            Missed {
                share: own.share,
                range: ((own.share - down).max(0.0), (own.share + TAIL * up).min(1.0)),
            }
        };
        let mut found = widened(Missed::new(share, luck + spread / count as f64, count));
        let mut narrowest = widened(Missed::new(share, luck, MOST_DRAWS)).range;
        // Enough whole runs show their own tail.
        if self.traces.are_whole && count >= FIRST_WHOLE_RUNS.1 as usize {
            let runs: Vec<f64> = pairs().map(|(simulated, _)| simulated).collect();
            found.range.1 = found.range.1.min(Missed::over(&runs).range.1).max(found.share);
            narrowest.1 = narrowest.1.min(runs.into_iter().fold(0.0, f64::max));
        }
        (found, narrowest)
    }

    fn estimate(&self, draw: &Draw) -> &Evaluation {
        &self.traces.all[draw.trace].slices[draw.slice].evaluation
    }
}
