//! What arrives in each tick under one seed, and what the autoscaler makes of it. No design changes either.

use std::{cell::OnceCell, ops::Range};

use super::{
    grid::{BLOCK_TICKS, Grid},
    model::Model,
};
use crate::engine::{
    demand::{Load, Spells},
    random::{Purpose, Random},
    serving::autoscaler::{Averaging, TREND_S, Trend},
    stats::{lesser, ratio},
};

/// Larger counts are drawn from a normal distribution.
const SMALL_COUNT: f64 = 8.0;

#[derive(Debug)]
pub struct Arrivals {
    pub seed: u64,
    pub scale: f64,
    /// Each is worked out when it is first needed, so a sample of days pays for those days only.
    blocks: Vec<OnceCell<Vec<Tick>>>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Tick {
    /// Expected values.
    pub requests: f32,
    pub work_s: f32,
    /// The autoscaler's view by the end of the tick, in replicas. It counts real requests, so it has their noise.
    pub expected_need: f32,
    pub long_need: f32,
    /// The work by which chance made the last poll's arrivals more than expected.
    pub surplus_s: f32,
    /// An index into the model's steps.
    pub step: u32,
}

/// A tick's load, with the number of its requests that come by chance.
#[derive(Clone, Copy, Default)]
struct Amount {
    requests: f64,
    work_s: f64,
    by_chance: f64,
}

impl Arrivals {
    pub fn new(grid: &Grid, seed: u64, scale: f64) -> Self {
        Self { seed, scale, blocks: vec![OnceCell::new(); grid.ticks.div_ceil(BLOCK_TICKS)] }
    }

    /// `ticks` lie in one block.
    pub fn get(&self, model: &Model, ticks: Range<usize>) -> &[Tick] {
        let block = ticks.start / BLOCK_TICKS;
        let all = self.blocks[block].get_or_init(|| self.block(model, block));
        &all[ticks.start % BLOCK_TICKS..][..ticks.len()]
    }

    fn block(&self, model: &Model, block: usize) -> Vec<Tick> {
        let (grid, first) = (&model.grid, block * BLOCK_TICKS);
        // The autoscaler's averages begin early enough to have forgotten how they began.
        let lead = grid.whole_polls(3.0 * TREND_S).min(first);
        let ticks = first - lead..grid.ticks.min(first + BLOCK_TICKS);
        let mut amounts = drawn(model, ticks.clone(), self.seed);
        add_logged(model, ticks.clone(), &mut amounts);
        let mut watcher = Watcher::new(
            model,
            ticks.start,
            self.scale,
            Random::new(self.seed, Purpose::Counts).at(block as u64),
        );
        let tick = |(tick, amount): (usize, Amount)| {
            let (requests, work_s) = (amount.requests * self.scale, amount.work_s * self.scale);
            let step = model.demand.timeline.step_at(grid.time_s(tick) + 1e-3);
            watcher.see(Amount { requests, work_s, by_chance: amount.by_chance * self.scale }, step);
            if (tick + 1) % grid.ticks_a_poll == 0 {
                watcher.poll();
            }
            Tick {
                requests: requests as f32,
                work_s: work_s as f32,
                expected_need: watcher.expected as f32,
                long_need: watcher.trend.long_need as f32,
                surplus_s: watcher.surplus_s as f32,
                step: step as u32,
            }
        };
        let mut all: Vec<Tick> = ticks.zip(amounts).map(tick).collect();
        all.drain(..lead);
        all
    }
}

/// The load that is drawn from each step's mean and the level of the spell.
fn drawn(model: &Model, ticks: Range<usize>, seed: u64) -> Vec<Amount> {
    let (grid, demand) = (&model.grid, &model.demand);
    let mut spells = Spells::new(demand, model.workload.bucket_s(), 0.0, seed);
    let (mut until_s, mut requests_per_s, mut work_s) = (f64::NEG_INFINITY, 0.0, 0.0);
    let of_tick = |tick: usize| {
        let (mut amount, mut now_s, end_s) = (Amount::default(), grid.time_s(tick), grid.time_s(tick + 1));
        while now_s < end_s - 1e-5 {
            if now_s >= until_s - 1e-5 {
                let (step, spell) = (demand.timeline.step_at(now_s + 1e-3), spells.at(now_s));
                let replayed = replayed(model, step)
                    .map_or(0.0, |(load, _)| ratio(load.requests, demand.covered_of_step_s(step)));
                requests_per_s = (model.steps[step].requests_per_s - replayed).max(0.0) * spell.level;
                work_s = model.steps[step].work_s;
                until_s = spell.ends_s.min(demand.timeline.time_s(step + 1)).max(now_s + 1e-3);
            }
            let to_s = lesser(until_s, end_s);
            amount.requests += requests_per_s * (to_s - now_s);
            amount.work_s += requests_per_s * (to_s - now_s) * work_s;
            now_s = to_s;
        }
        Amount { by_chance: amount.requests, ..amount }
    };
    ticks.map(of_tick).collect()
}

/// The load of a step that a log's requests stand for, and what the log itself holds there.
fn replayed(model: &Model, step: usize) -> Option<(Load, Load)> {
    let stream = &model.demand.streams[model.log.as_ref()?.1];
    Some((stream.loads[step], stream.logged.as_ref()?[step])).filter(|(_, logged)| logged.requests > 0.0)
}

/// Adds each request of the log where it came, and its copies evenly over the time in which they may come.
fn add_logged(model: &Model, ticks: Range<usize>, amounts: &mut [Amount]) {
    let Some((log, _)) = &model.log else { return };
    let (grid, burst) = (&model.grid, &model.workload.settings().demand.burst);
    let (from_s, to_s) = (grid.time_s(ticks.start), grid.time_s(ticks.end));
    let rounded_s = log.grid_s().filter(|_| burst.spread_rounded_times).unwrap_or(0.0);
    let (prompt_s, answer_s) = model.workload.need.token_seconds;
    // Each holds how much more a tick gets than the one before it.
    let mut rises = vec![Amount::default(); amounts.len() + 2];
    let mut spread = |amount: Amount, time_s: f64, length_s: f64| {
        let (first, length) = ((time_s - from_s) / grid.tick_s, (length_s / grid.tick_s).max(1e-3));
        for (edge, rise) in [(first, 1.0 / length), (first + length, -1.0 / length)] {
            let edge = edge.clamp(0.0, amounts.len() as f64);
            let late = edge - f64::from(edge as u32);
            rises[edge as usize].add(amount, rise * (1.0 - late));
            rises[edge as usize + 1].add(amount, rise * late);
        }
    };
    let end = if ticks.end == grid.ticks { log.len() } else { log.position(to_s) };
    for index in log.position(from_s - burst.copy_shift_s - rounded_s)..end {
        let request = log.get(index);
        let step = model.demand.timeline.step_at(request.time_s);
        let Some((load, logged)) = replayed(model, step) else { continue };
        let own_s = f64::from(request.input_tokens) * prompt_s + f64::from(request.output_tokens) * answer_s;
        let mean_s = (logged.input_tokens * prompt_s + logged.output_tokens * answer_s) / logged.requests;
        let work_s = model.steps[step].work_s * if mean_s > 0.0 { own_s / mean_s } else { 1.0 };
        let work_s = match model.workload.need.cache.as_ref().zip(log.reusable_share(index)) {
            None => work_s,
            Some((cache, reusable_share)) => {
                let prompts = ratio(request.input_tokens.into(), logged.input_tokens / logged.requests);
                (work_s + model.steps[step].work_s * prompts * cache.more_work(reusable_share))
                    .max(0.1 * work_s)
            }
        };
        let scale = load.requests / logged.requests;
        let (kept, copies) = (scale.min(1.0), (scale - 1.0).max(0.0));
        let time_s = request.time_s.min(grid.to_s - 1e-3 * grid.tick_s);
        spread(
            Amount { requests: kept, work_s: kept * work_s, by_chance: kept * (1.0 - kept) },
            time_s,
            rounded_s,
        );
        // Their number is fixed and only their times are drawn, which is about half of Poisson's noise.
        let shifted = Amount { requests: copies, work_s: copies * work_s, by_chance: 0.5 * copies };
        spread(shifted, time_s, burst.copy_shift_s + rounded_s);
    }
    let mut level = Amount::default();
    for (amount, rise) in amounts.iter_mut().zip(rises) {
        level.add(rise, 1.0);
        // Rises that cancel leave their last bits.
        amount.add(level, f64::from(level.requests > 1e-6 && level.work_s > 0.0));
    }
}

impl Amount {
    fn add(&mut self, other: Self, times: f64) {
        self.requests += other.requests * times;
        self.work_s += other.work_s * times;
        self.by_chance += other.by_chance * times;
    }
}

/// The autoscaler's measure of the load.
struct Watcher<'a> {
    model: &'a Model,
    defers_batch: bool,
    random: Random,
    since_poll: Amount,
    variation: f64,
    averaging: Averaging,
    recent_requests_per_s: f64,
    recent_need: f64,
    trend: Trend,
    expected: f64,
    surplus_s: f64,
}

impl<'a> Watcher<'a> {
    fn new(model: &'a Model, tick: usize, scale: f64, random: Random) -> Self {
        let (settings, poll_s) = (model.workload.settings(), model.grid.poll_s());
        let defers_batch = settings.tenancy.defers_batch() || settings.tenancy.batch_replicas > 0;
        let step = model.steps[model.demand.timeline.step_at(model.grid.time_s(tick) + 1e-3)];
        let requests_per_s =
            step.requests_per_s * scale * if defers_batch { 1.0 - step.batch_share } else { 1.0 };
        let need = requests_per_s * step.work_s;
        Self {
            model,
            defers_batch,
            random,
            since_poll: Amount::default(),
            variation: 0.0,
            averaging: Averaging::new(&settings.autoscaler, poll_s),
            recent_requests_per_s: requests_per_s,
            recent_need: need,
            trend: Trend::new(&settings.autoscaler, poll_s, settings.fleet.provisioning_s(), need),
            expected: need,
            surplus_s: 0.0,
        }
    }

    fn see(&mut self, amount: Amount, step: usize) {
        let step = &self.model.steps[step];
        let curve = &self.model.curves[step.kind];
        self.variation = 0.5 * curve.variation + curve.cold_variation;
        self.since_poll.add(amount, if self.defers_batch { 1.0 - step.batch_share } else { 1.0 });
    }

    fn poll(&mut self) {
        let Amount { requests, work_s, by_chance } = std::mem::take(&mut self.since_poll);
        let off = match by_chance {
            ..=0.0 => 0.0,
            ..SMALL_COUNT => self.random.poisson(by_chance) - by_chance,
            _ => self.random.normal() * (by_chance * (1.0 + self.variation)).sqrt(),
        };
        let counted = if requests + off > 1e-9 { requests + off } else { 0.0 };
        let (kept, added) = self.averaging.weights(self.recent_requests_per_s, counted);
        self.recent_requests_per_s = self.recent_requests_per_s * kept + counted * added;
        self.recent_need = self.recent_need * kept + work_s * ratio(counted, requests) * added;
        // Tokens vary with the requests' sizes in full, and not only with their count.
        let drawn = if by_chance < SMALL_COUNT { 1.0 } else { 1.0 + 0.5 * self.variation };
        self.surplus_s =
            work_s * ratio(counted - requests, requests) * ((1.0 + self.variation) / drawn).sqrt();
        self.expected = self.trend.expect(self.recent_need);
    }
}
