//! The quick evaluator: the serving system with rates in place of requests.
//!
//! It steps through time at the autoscaler's pace, under the simulator's own rules and with the same bursts. Load is
//! counted as *work*: the seconds of a fully used replica that it takes. Work flows into the GPUs, over to the
//! providers, and into a backlog. What a flow cannot show, the chance that a request meets a full pool or a slow
//! batch, comes from the steady state of a queue at that fill.

mod ageing;
mod arrivals;
mod batch;
mod burst;
mod cache_effects;
mod cached_ticks;
mod coverage;
mod curve;
mod gateway;
mod gpus;
mod grid;
mod model;
mod occupancy;
mod pool;
mod prefill;
mod providers;
mod run;
mod served;
mod sizes;
mod units;

use std::{ops::Range, rc::Rc};

use self::{arrivals::Arrivals, coverage::Coverage, model::Model, run::Run};
use super::{
    demand::Load,
    design::Design,
    evaluation::{Checkpoint, Evaluation},
    scenario::Settings,
    serving::settings::ReplicaBy,
    stats::ratio,
    workload::Workload,
};

/// A workload made ready for the flow model. Clones share that work.
#[derive(Debug, Clone)]
pub struct Flow {
    workload: Workload,
    model: Rc<Model>,
    arrivals: Rc<Arrivals>,
    coverage: Coverage,
}

/// One of the equal stretches of a run over the whole period.
#[derive(Debug, Clone)]
pub struct Slice {
    pub from_s: f64,
    pub to_s: f64,
    pub evaluation: Evaluation,
    /// The state one warm-up before `from_s`, with its time. `None` for the first slice.
    pub start: Option<(f64, Checkpoint)>,
    /// Whether a queue stood then.
    pub starts_with_backlog: bool,
}

/// What reaches one provider in each sizing window, less what its units serve.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Overflow {
    pub mean: Vec<Load>,
    /// As if the whole window were like its busiest minute.
    pub busy: Vec<Load>,
}

impl Flow {
    pub fn new(workload: &Workload) -> Self {
        let model = Rc::new(Model::new(workload));
        Self {
            arrivals: Rc::new(Arrivals::new(&model.grid, workload.settings().seed, 1.0)),
            coverage: Coverage::whole(&model.grid),
            workload: workload.clone(),
            model,
        }
    }

    pub fn workload(&self) -> &Workload {
        &self.workload
    }

    pub fn settings(&self) -> &Settings {
        self.workload.settings()
    }

    /// With the bursts of another seed.
    pub fn reseeded(&self, seed: u64) -> Self {
        Self { arrivals: Rc::new(Arrivals::new(&self.model.grid, seed, self.arrivals.scale)), ..self.clone() }
    }

    /// With `factor` times the requests.
    pub fn scaled(&self, factor: f64) -> Self {
        let arrivals = Arrivals::new(&self.model.grid, self.arrivals.seed, self.arrivals.scale * factor);
        Self { arrivals: Rc::new(arrivals), workload: self.workload.sized_for(factor), ..self.clone() }
    }

    /// See [`Workload::with_terms`].
    pub fn with_terms(&self, change: impl FnOnce(&mut Settings)) -> Self {
        Self { workload: self.workload.with_terms(change), ..self.clone() }
    }

    /// Over a part of the period only.
    pub fn within(&self, from_s: f64, to_s: f64) -> Self {
        let grid = &self.model.grid;
        let coverage = Coverage::of(grid.tick_at(from_s)..grid.tick_at(to_s));
        Self { coverage, workload: self.workload.sized_on(from_s, to_s), ..self.clone() }
    }

    /// Over a few days that stand for all that it covers, where that is much longer.
    pub fn sampled(&self) -> Self {
        Self { coverage: self.coverage.sample(&self.model), ..self.clone() }
    }

    /// Over the few days with the highest peaks.
    pub fn at_peaks(&self) -> Self {
        Self { coverage: self.coverage.peaks(&self.model), ..self.clone() }
    }

    /// Over these stretches only, each from and to an instant.
    pub fn during(&self, stretches_s: &[(f64, f64)]) -> Self {
        let grid = &self.model.grid;
        let ranges = stretches_s.iter().map(|(from_s, to_s)| grid.tick_at(*from_s)..grid.tick_at(*to_s));
        Self { coverage: Coverage::union(ranges), ..self.clone() }
    }

    /// Over the same days as `other`, so that the two differ by their inputs alone.
    pub fn covering(&self, other: &Self) -> Self {
        match self.model.grid == other.model.grid {
            true => Self { coverage: other.coverage.clone(), ..self.clone() },
            false => self.sampled(),
        }
    }

    /// From and to when it runs.
    pub fn covered_s(&self) -> (f64, f64) {
        let (grid, parts) = (&self.model.grid, &self.coverage.parts);
        let ends = parts.first().zip(parts.last()).map(|(first, last)| (first.0.start, last.0.end));
        ends.map_or((grid.from_s, grid.from_s), |(first, end)| (grid.time_s(first), grid.time_s(end)))
    }

    /// Whether it runs over all of the period.
    pub fn is_whole(&self) -> bool {
        self.coverage.part_of_period_s(&self.model.grid).is_none()
    }

    /// The steps that one evaluation takes.
    pub fn ticks(&self) -> usize {
        self.coverage.parts.iter().map(|(ticks, _)| ticks.len()).sum()
    }

    /// Whether the scenario turns on something that a flow follows too loosely to give a verdict.
    pub fn is_rough(&self) -> bool {
        let Settings { tenancy, gateway, router, .. } = self.settings();
        let has_classes = tenancy.priority || tenancy.batch_replicas > 0 || tenancy.batch_wait_s.is_some();
        let has_tenants = tenancy.fair_share || tenancy.quota_tokens_per_minute.is_some();
        let by_load = router.replica_by.is_none_or(|by| by == ReplicaBy::LeastLoaded);
        let has_replicas_apart = !by_load || self.workload.need.cache.is_some();
        has_classes
            || has_tenants
            || has_replicas_apart
            || gateway.requests_per_s.is_some()
            || self.model.blurs_bursts
    }

    pub fn evaluate(&self, design: &Design) -> Evaluation {
        let (mut run, mut total) = (self.run(design), Evaluation::default());
        for (ticks, weight) in &self.coverage.parts {
            run.begin(ticks.start, *weight);
            total.add(&run.advance(ticks.clone()), *weight);
        }
        total
    }

    /// What a run over the whole period uses between two instants.
    pub fn evaluate_between(&self, design: &Design, from_s: f64, to_s: f64) -> Evaluation {
        let (grid, mut run, mut total) = (&self.model.grid, self.run(design), Evaluation::default());
        run.begin(0, 1.0);
        run.advance(0..grid.tick_at(from_s));
        let used = run.advance(grid.tick_at(from_s)..grid.tick_at(to_s));
        // The instants need not fall on ticks.
        total.add(&used, ratio(to_s - from_s, used.span_s));
        total
    }

    /// The whole period in slices of about `length_s`.
    pub fn trace(&self, design: &Design, length_s: f64, warm_up_s: f64) -> Vec<Slice> {
        let (grid, mut run) = (&self.model.grid, self.run(design));
        let length = grid.whole_polls(length_s);
        let warm_up = grid.whole_polls(warm_up_s).min(length);
        let mut start = (None, false);
        run.begin(0, 1.0);
        let slice = |ticks: Range<usize>| {
            let next_start = (ticks.start + length - warm_up).min(ticks.end);
            let mut evaluation = run.advance(ticks.start..next_start);
            let next = (Some((grid.time_s(next_start), run.checkpoint(next_start))), run.has_backlog());
            evaluation.add(&run.advance(next_start..ticks.end), 1.0);
            let (start, starts_with_backlog) = std::mem::replace(&mut start, next);
            Slice {
                from_s: grid.time_s(ticks.start),
                to_s: grid.time_s(ticks.end),
                evaluation,
                start,
                starts_with_backlog,
            }
        };
        grid.in_parts(0..grid.ticks, length).map(slice).collect()
    }

    /// The state of a run over the whole period at an instant.
    pub fn checkpoint(&self, design: &Design, time_s: f64) -> Checkpoint {
        let (tick, mut run) = (self.model.grid.tick_at(time_s), self.run(design));
        run.begin(0, 1.0);
        run.advance(0..tick);
        run.checkpoint(tick)
    }

    /// For each provider, what the tiers before it leave.
    pub fn overflow(&self, design: &Design) -> Vec<Overflow> {
        let (grid, windows, mut run) = (&self.model.grid, &self.workload.windows.timeline, self.run(design));
        let empty = vec![Load::default(); windows.len];
        let mut overflows =
            vec![Overflow { mean: empty.clone(), busy: empty }; self.settings().providers.len()];
        if overflows.is_empty() {
            return overflows;
        }
        run.begin(0, 1.0);
        let minute = (60.0 / grid.tick_s).round().max(1.0) as usize;
        for ticks in grid.in_parts(0..grid.ticks, minute) {
            let range_s = (grid.time_s(ticks.start), grid.time_s(ticks.end));
            let to_window = f64::from(windows.step_s) / (minute as f64 * grid.tick_s);
            for (overflow, load) in overflows.iter_mut().zip(run.offered_in(ticks)) {
                for window in windows.step_at(range_s.0)..=windows.step_at(range_s.1 - 1e-3) {
                    overflow.mean[window] += load * (windows.share_within(window, range_s) * to_window);
                    if load.tokens() * to_window > overflow.busy[window].tokens() {
                        overflow.busy[window] = load * to_window;
                    }
                }
            }
        }
        overflows
    }

    fn run<'a>(&'a self, design: &Design) -> Run<'a> {
        let part_of_period_s = self.coverage.part_of_period_s(&self.model.grid);
        Run::new(self.settings(), &self.model, &self.arrivals, design, part_of_period_s)
    }
}
