//! Poisson arrivals at a rate that follows the demand's steps and wanders within them.

use super::source::Source;
use crate::engine::{
    demand::Spells,
    random::{Choice, Purpose, Random},
    sim::{Request, System},
    stats::ratio,
};

/// Arrivals are drawn afresh at least this often, so that a stretch soon falls in with the whole period's.
const REDRAW_S: f64 = 300.0;

#[derive(Debug)]
pub(super) struct Synthetic {
    sources: Vec<Source>,
    source: Choice,
    /// Each source's tasks in the current step.
    tasks: Vec<f64>,
    /// The stream that a log replays. It is drawn only in steps for which the log has nothing to copy.
    replayed: Option<usize>,
    step: usize,
    step_ends_s: f64,
    tasks_per_s: f64,
    spells: Spells,
    /// The rate is constant until then.
    steady_until_s: f64,
    mean_gap_s: f64,
    next_s: f64,
    /// Gives each piece of time its own `random`.
    seeded: Random,
    random: Random,
    later_calls: Random,
}

impl Synthetic {
    pub fn new(system: &System, replayed: Option<usize>) -> Self {
        let demand = &system.demand;
        let source = |(index, stream)| Source::new(system, index, stream);
        let mut synthetic = Self {
            sources: demand.streams.iter().enumerate().map(source).collect(),
            source: Choice::default(),
            tasks: vec![0.0; demand.streams.len()],
            replayed,
            step: demand.timeline.step_at(system.stretch.warm_up_from_s),
            step_ends_s: 0.0,
            tasks_per_s: 0.0,
            spells: Spells::new(demand, system.bucket_s, system.origin_s(), system.settings.seed),
            steady_until_s: system.start_s(),
            mean_gap_s: f64::INFINITY,
            next_s: f64::INFINITY,
            seeded: Random::new(system.settings.seed, Purpose::Arrivals),
            random: Random::new(system.settings.seed, Purpose::Arrivals),
            later_calls: Random::new(system.settings.seed, Purpose::LaterCalls),
        };
        if demand.timeline.len > 0 {
            synthetic.enter_step(system);
            synthetic.change_rate(system);
        }
        synthetic
    }

    #[inline(always)]
    pub fn next_s(&self) -> f64 {
        self.next_s
    }

    #[inline(always)]
    pub fn pop(&mut self, system: &System) -> Request {
        let source = if self.sources.len() > 1 { self.source.pick(self.random.bits() as u32) } else { 0 };
        let request = self.sources[source].first_call(self.next_s, &mut self.random);
        self.next_s += self.random.exponential() * self.mean_gap_s;
        if self.next_s >= self.steady_until_s {
            self.change_rate(system);
        }
        request
    }

    pub fn next_call(&mut self, call: &Request, finished_s: f64) -> Request {
        self.sources[usize::from(call.stream)].next_call(call, finished_s, &mut self.later_calls)
    }

    /// Moves on to the next arrival. Poisson arrivals have no memory, so each change of rate draws afresh.
    #[cold]
    fn change_rate(&mut self, system: &System) {
        let end_s = system.measured_s().1;
        while self.steady_until_s < end_s {
            let now_s = self.steady_until_s;
            if now_s >= self.step_ends_s {
                self.step += 1;
                if self.step >= system.demand.timeline.len {
                    break;
                }
                self.enter_step(system);
            }
            self.steady_until_s = self.step_ends_s.min(end_s);
            if self.tasks_per_s == 0.0 {
                continue;
            }
            // The origin is a whole day, so pieces begin at the same instants whatever the stretch.
            let (spell, piece) = (self.spells.at(now_s), (now_s / REDRAW_S + 1e-9).floor());
            self.steady_until_s = self.steady_until_s.min(spell.ends_s).min((piece + 1.0) * REDRAW_S);
            let piece = (piece + system.origin_s() / REDRAW_S) as i64 as u64;
            self.random = self.seeded.at(self.step as u64).at(spell.number).at(piece);
            self.mean_gap_s = 1.0 / (self.tasks_per_s * spell.level);
            self.next_s = now_s + self.random.exponential() * self.mean_gap_s;
            if spell.level > 0.0 && self.next_s < self.steady_until_s {
                return;
            }
        }
        self.next_s = f64::INFINITY;
    }

    fn enter_step(&mut self, system: &System) {
        let (demand, step) = (&system.demand, self.step);
        for (index, stream) in demand.streams.iter().enumerate() {
            let is_logged = stream.logged.as_ref().is_some_and(|logged| logged[step].requests > 0.0);
            self.tasks[index] = if is_logged && self.replayed == Some(index) {
                0.0
            } else {
                self.sources[index].enter(system, stream, step)
            };
        }
        self.tasks_per_s =
            ratio(self.tasks.iter().sum::<f64>() * system.fraction, system.demand.covered_of_step_s(step));
        self.source.set(self.tasks.iter().copied());
        self.step_ends_s = demand.timeline.time_s(step + 1) - system.origin_s();
    }
}
