//! Poisson arrivals at a rate that follows the demand's steps and wanders within them.

use super::sampler::{Draws, Sampler};
use crate::engine::{
    demand::Spells,
    random::{Choice, Purpose, Random},
    sim::{Request, System},
    stats::ratio,
};

/// Arrivals are drawn afresh at least this often, so that a stretch soon falls in with the whole period's.
const REDRAW_S: f64 = 300.0;
/// So many requests are made at a time. The processor overlaps their logarithms, and the event loop waits for none.
const BATCH: usize = 64;

#[derive(Debug)]
pub(super) struct Synthetic {
    samplers: Vec<Sampler>,
    sampler: Choice,
    /// Each sampler's tasks in the current step.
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
    /// The arrival after the batch. Once it is past `steady_until_s`, it is drawn again at the next rate.
    drawn_s: f64,
    /// For each request of the batch: its time, its sampler and its random numbers.
    draws: Vec<(f64, usize, Draws)>,
    batch: Vec<Request>,
    /// How many of the batch have arrived.
    taken: usize,
    /// Gives each piece of time its own `random`.
    seeded: Random,
    random: Random,
    later_calls: Random,
}

impl Synthetic {
    pub fn new(system: &System, replayed: Option<usize>) -> Self {
        let demand = &system.demand;
        let sampler = |(index, stream)| Sampler::new(system, index, stream);
        let mut synthetic = Self {
            samplers: demand.streams.iter().enumerate().map(sampler).collect(),
            sampler: Choice::default(),
            tasks: vec![0.0; demand.streams.len()],
            replayed,
            step: demand.timeline.step_at(system.stretch.warm_up_from_s),
            step_ends_s: 0.0,
            tasks_per_s: 0.0,
            spells: Spells::new(demand, system.bucket_s, system.origin_s(), system.settings.seed),
            steady_until_s: system.start_s(),
            mean_gap_s: f64::INFINITY,
            drawn_s: f64::INFINITY,
            draws: Vec::new(),
            batch: Vec::new(),
            taken: 0,
            seeded: Random::new(system.settings.seed, Purpose::Arrivals),
            random: Random::new(system.settings.seed, Purpose::Arrivals),
            later_calls: Random::new(system.settings.seed, Purpose::LaterCalls),
        };
        if demand.timeline.len > 0 {
            synthetic.enter_step(system);
            synthetic.make_batch(system);
        }
        synthetic
    }

    #[inline(always)]
    pub fn next_s(&self) -> f64 {
        self.batch.get(self.taken).map_or(f64::INFINITY, |request| request.arrival_s)
    }

    #[inline(always)]
    pub fn first(&self) -> &Request {
        &self.batch[self.taken]
    }

    #[inline(always)]
    pub fn move_on(&mut self, system: &System) {
        self.taken += 1;
        if self.taken == self.batch.len() {
            self.make_batch(system);
        }
    }

    /// A batch ends where the rate changes, so that a task's later calls have the sizes of their own time.
    #[inline(never)]
    fn make_batch(&mut self, system: &System) {
        if self.drawn_s >= self.steady_until_s {
            self.change_rate(system);
        }
        let (mut time_s, mut random) = (self.drawn_s, self.random.clone());
        while self.draws.len() < BATCH && time_s < self.steady_until_s {
            let sampler = if self.samplers.len() > 1 { self.sampler.pick(random.bits() as u32) } else { 0 };
            self.draws.push((time_s, sampler, self.samplers[sampler].draw(&mut random)));
            time_s += random.exponential() * self.mean_gap_s;
        }
        (self.drawn_s, self.random, self.taken) = (time_s, random, 0);
        self.batch.clear();
        for (time_s, sampler, draws) in &self.draws {
            self.batch.push(self.samplers[*sampler].first_call(*time_s, *draws));
        }
        self.draws.clear();
    }

    pub fn next_call(&mut self, call: &Request, finished_s: f64) -> Request {
        self.samplers[usize::from(call.stream)].next_call(call, finished_s, &mut self.later_calls)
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
            self.drawn_s = now_s + self.random.exponential() * self.mean_gap_s;
            if spell.level > 0.0 && self.drawn_s < self.steady_until_s {
                return;
            }
        }
        self.drawn_s = f64::INFINITY;
    }

    fn enter_step(&mut self, system: &System) {
        let (demand, step) = (&system.demand, self.step);
        for (index, stream) in demand.streams.iter().enumerate() {
            let is_logged = stream.logged.as_ref().is_some_and(|logged| logged[step].requests > 0.0);
            self.tasks[index] = if is_logged && self.replayed == Some(index) {
                0.0
            } else {
                self.samplers[index].enter(system, stream, step)
            };
        }
        self.tasks_per_s =
            ratio(self.tasks.iter().sum::<f64>() * system.fraction, system.demand.covered_of_step_s(step));
        self.sampler.set(self.tasks.iter().copied());
        self.step_ends_s = demand.timeline.time_s(step + 1) - system.origin_s();
    }
}
