//! The flow model's runs of one design on several seeds, as slices that can be drawn.

use super::sample::RUN_WORK;
use crate::engine::{
    demand::day::{DAY_S, HOUR_S},
    design::Design,
    evaluation::Evaluation,
    flow::Slice,
    random::{Purpose, Random},
    scenario::Settings,
    stats::{ratio, sort_by},
    study::{
        evaluator::{Evaluator, allowed_share},
        luck::Missed,
    },
    verdict::judged_groups,
};

/// A period is one slice if it takes no more work than this, or is too short to cut.
pub const WHOLE_WORK: f64 = 600e3;
const WHOLE_SPAN_S: f64 = 6.0 * HOUR_S;
const SLICE_S: f64 = 1_800.0;
/// Long enough for batches and token buckets to fill. Agents' tasks take three times that.
const WARM_UP_S: f64 = 300.0;
const FEWEST_SEEDS: usize = 4;
/// Where the seed matters, so many are tried whatever they cost.
const SEEDS_IF_IT_VARIES: usize = 12;
pub const MOST_SEEDS: usize = 32;
/// The parts of a slice's chance that go by the misses expected in it, by its requests, and evenly. The last two find
/// misses that the flow model does not expect.
const CHANCE_BY: [f64; 3] = [0.55, 0.3, 0.15];

pub struct Traces<'a> {
    pub evaluator: &'a Evaluator,
    pub design: Design,
    /// The first is on the scenario's seed.
    pub all: Vec<Trace>,
    /// Whether each is a single slice.
    pub are_whole: bool,
    slice_s: f64,
    warm_up_s: f64,
}

impl<'a> Traces<'a> {
    pub fn new(evaluator: &'a Evaluator, design: &Design) -> Self {
        let (settings, demand, (from_s, to_s)) =
            (evaluator.settings(), &evaluator.workload().demand, evaluator.flow.covered_s());
        let work = demand.total().requests
            + demand.held_back.quota.refused_requests
            + (to_s - from_s) / settings.autoscaler.interval_s;
        let are_whole =
            evaluator.flow.is_whole() && (work + RUN_WORK <= WHOLE_WORK || to_s - from_s <= WHOLE_SPAN_S);
        // Deferred work must have time to come due within a slice.
        let wait_s = settings.tenancy.batch_wait_s.filter(|_| settings.tenancy.priority).unwrap_or(0.0);
        let has_tasks = demand.streams.iter().any(|stream| stream.chain.is_some());
        let caches_s = evaluator.workload().need.cache_warm_up_s();
        let warm_up_s = caches_s.max(WARM_UP_S * if has_tasks { 3.0 } else { 1.0 });
        let slice_s = match are_whole {
            true => 2.0 * (to_s - from_s),
            false => (3.0 * wait_s).max(2.0 * caches_s).clamp(SLICE_S, DAY_S).min(0.25 * (to_s - from_s)),
        };
        let mut traces = Self { evaluator, design: *design, all: Vec::new(), are_whole, slice_s, warm_up_s };
        traces.extend_to(FEWEST_SEEDS);
        let cheap = evaluator.cheap_seeds();
        traces.extend_to(if traces.varies() {
            cheap.clamp(SEEDS_IF_IT_VARIES, MOST_SEEDS)
        } else {
            (cheap / 2).min(MOST_SEEDS)
        });
        traces
    }

    pub fn extend_to(&mut self, seeds: usize) {
        for run in self.all.len()..seeds {
            let (seed, flow) = self.evaluator.on_seed(run);
            let slices = flow.trace(&self.design, self.slice_s, self.warm_up_s);
            self.all.push(Trace::new(flow.settings(), seed, slices, flow.covered_s()));
        }
    }

    /// For each group of `verdict::judged_groups`.
    pub fn missed(&self) -> [Missed; 2] {
        [0, 1].map(|group| {
            let share =
                |trace: &Trace| judged_groups(self.evaluator.settings(), &trace.total)[group].missed_share();
            Missed::over(&self.all.iter().map(share).collect::<Vec<_>>())
        })
    }

    pub fn varies(&self) -> bool {
        self.missed().iter().any(|missed| missed.varies(allowed_share(self.evaluator.settings())))
    }

    pub fn mean(&self) -> Evaluation {
        let mut mean = Evaluation::default();
        self.all.iter().for_each(|trace| mean.add(&trace.total, 1.0 / self.all.len() as f64));
        mean
    }

    /// The trace and the slice of a draw, with the slice's chance. Draws take the traces in turn, and their places
    /// follow the golden ratio, so any number of them is evenly spread.
    pub fn draw(&self, number: usize) -> (usize, usize, f64) {
        let start = Random::new(self.evaluator.settings().seed, Purpose::Sampling).uniform();
        let (trace, position) =
            (number % self.all.len(), (start + number as f64 * 0.618_033_988_749_895).fract());
        let ranked = &self.all[trace].ranked;
        let Chance { slice, chance, .. } =
            ranked[ranked.partition_point(|it| it.cumulative < position).min(ranked.len() - 1)];
        (trace, slice, chance)
    }
}

/// How likely a slice is to be drawn.
#[derive(Clone, Copy)]
pub struct Chance {
    pub slice: usize,
    pub chance: f64,
    /// With those of all less likely slices.
    cumulative: f64,
}

pub struct Trace {
    pub seed: u64,
    pub slices: Vec<Slice>,
    pub total: Evaluation,
    /// Least likely first.
    pub ranked: Vec<Chance>,
}

impl Trace {
    /// Only the slices within `covered_s` can be drawn.
    fn new(settings: &Settings, seed: u64, slices: Vec<Slice>, covered_s: (f64, f64)) -> Self {
        let is_covered = |index: &usize| {
            (covered_s.0..covered_s.1).contains(&slices[*index].from_s.midpoint(slices[*index].to_s))
        };
        let (covered, mut total): (Vec<usize>, _) =
            ((0..slices.len()).filter(is_covered).collect(), Evaluation::default());
        covered.iter().for_each(|index| total.add(&slices[*index].evaluation, 1.0));
        let groups = judged_groups(settings, &total);
        let missed = |used: &Evaluation| {
            judged_groups(settings, used)
                .iter()
                .zip(groups)
                .map(|(own, all)| ratio(own.missed, all.judged))
                .sum::<f64>()
        };
        let size = |used: &Evaluation| {
            CHANCE_BY[0] * ratio(missed(used), missed(&total))
                + CHANCE_BY[1] * ratio(used.overall().judged, total.overall().judged)
                + CHANCE_BY[2] / covered.len() as f64
        };
        let unscaled =
            |&slice: &usize| Chance { slice, chance: size(&slices[slice].evaluation), cumulative: 0.0 };
        let mut ranked: Vec<Chance> = covered.iter().map(unscaled).collect();
        sort_by(&mut ranked, |a, b| a.chance.total_cmp(&b.chance));
        let (sizes, mut reached) = (ranked.iter().map(|it| it.chance).sum::<f64>(), 0.0);
        for Chance { chance, cumulative, .. } in &mut ranked {
            *chance /= sizes;
            reached += *chance;
            *cumulative = reached;
        }
        Self { seed, slices, total, ranked }
    }
}
