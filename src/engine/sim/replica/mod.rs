//! One replica: continuous batching, chunked prefill, a KV limit, preemption and a prefix cache.
//!
//! It moves in runs. A run is at most one step that prefills, then all the steps that only decode
//! until something changes. Their time has a closed form, so a request costs the same whatever its length.

mod cache;
mod endings;
mod memory;
mod sequence;
mod steps;

use std::collections::VecDeque;

use self::{
    endings::Endings,
    memory::Memory,
    sequence::{Ending, Slots, final_tokens},
    steps::{BatchCosts, DecodeSeries, chunk_ms},
};
use super::Request;
use crate::engine::{demand::sharing::Prefix, serving::hardware::ReplicaModel};

/// A request that has had its last token. The times include the request overhead.
#[derive(Debug, Clone, Copy)]
pub struct Served {
    /// With the cached tokens that it really had.
    pub request: Request,
    /// From its arrival to the start of its prefill, less the request overhead.
    pub wait_s: f64,
    pub first_token_s: f64,
    pub finished_s: f64,
}

/// A replica's state, added up over time.
#[derive(Debug, Clone, Copy, Default)]
pub struct Work {
    pub busy_s: f64,
    pub sequence_s: f64,
    pub kv_token_s: f64,
    pub preemptions: u64,
}

impl std::iter::Sum for Work {
    fn sum<I: Iterator<Item = Self>>(works: I) -> Self {
        works.fold(Self::default(), |sum, work| Self {
            busy_s: sum.busy_s + work.busy_s,
            sequence_s: sum.sequence_s + work.sequence_s,
            kv_token_s: sum.kv_token_s + work.kv_token_s,
            preemptions: sum.preemptions + work.preemptions,
        })
    }
}

/// The caller keeps the clock: at each [`Replica::due_s`] it calls `finish_run` and then `start_run`.
///
/// Every request waits the same overhead before it joins the queue, so the replica works without it
/// and adds it to the times that it reports.
#[derive(Debug, Clone)]
pub struct Replica {
    model: ReplicaModel,
    batch_costs: BatchCosts,
    memory: Memory,
    slots: Slots,
    submitted: u32,
    /// In order. The first may be prefilled in part.
    waiting: VecDeque<u32>,
    /// Tokens of the first waiting prompt that have been read.
    prefilled: u64,
    waiting_prefill_tokens: u64,
    waiting_kv_tokens: u64,
    decoding: Endings,
    /// The newest decoding sequence, unless it has ended.
    newest: Ending,
    decoding_kv_tokens: u64,
    /// Steps taken before the run's decode steps.
    step: u64,
    run: Run,
    work: Work,
}

#[derive(Debug, Clone, Copy)]
struct Run {
    from_s: f64,
    decode_from_s: f64,
    series: DecodeSeries,
    decode_steps: u32,
    /// Infinite while the replica is idle.
    due_s: f64,
    /// The prompts that its first step reads to their end, and the tokens that it writes.
    read_tokens: u64,
    first_step_tokens: u32,
}

impl Run {
    const IDLE: Self = Self {
        from_s: f64::INFINITY,
        decode_from_s: f64::INFINITY,
        series: DecodeSeries::NONE,
        decode_steps: 0,
        due_s: f64::INFINITY,
        read_tokens: 0,
        first_step_tokens: 0,
    };

    /// Makes it a run of no steps. Its series is left as it is, since none of it is taken.
    #[inline(always)]
    fn clear(&mut self, at_s: f64) {
        (self.from_s, self.decode_from_s, self.due_s, self.decode_steps) = (at_s, at_s, at_s, 0);
        (self.read_tokens, self.first_step_tokens) = (0, 0);
    }
}

impl Replica {
    pub fn new(model: &ReplicaModel) -> Self {
        // Each decoding sequence takes a token of the step's budget.
        let max_batch = model.max_batch.min(model.step_token_budget).max(1);
        Self {
            model: ReplicaModel { max_batch, step_token_budget: model.step_token_budget.max(1), ..*model },
            batch_costs: BatchCosts::default(),
            memory: Memory::new(model.kv_tokens),
            slots: Slots::default(),
            submitted: 0,
            waiting: VecDeque::new(),
            prefilled: 0,
            waiting_prefill_tokens: 0,
            waiting_kv_tokens: 0,
            decoding: Endings::new(),
            newest: Ending::PAST,
            decoding_kv_tokens: 0,
            step: 0,
            run: Run::IDLE,
            work: Work::default(),
        }
    }

    /// Whether a replica's memory can hold the request at all. Only such requests may be submitted.
    pub fn can_hold(model: &ReplicaModel, request: &Request) -> bool {
        final_tokens(request) <= model.kv_tokens
    }

    /// When the current run ends; infinite if there is nothing to do.
    pub fn due_s(&self) -> f64 {
        self.run.due_s
    }

    /// Requests that are waiting or running.
    pub fn outstanding(&self) -> u32 {
        (self.waiting.len() + self.decoding.len()) as u32
    }

    /// False when those that it already holds use up its next step's batch, token budget or memory.
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        (self.outstanding() < self.model.max_batch)
            & (self.waiting_prefill_tokens < self.model.step_token_budget.into())
            & (self.decoding_kv_tokens + self.waiting_kv_tokens < self.memory.limit)
    }

    /// How much of a prefix its cache has now.
    #[inline]
    pub fn cached_tokens(&self, prefix: &Prefix) -> u32 {
        self.memory.cache().map_or(0, |cache| cache.matched(&prefix.runs).min(prefix.reusable_tokens))
    }

    /// Whether its cache has any of a run.
    pub fn has_run(&self, key: u64) -> bool {
        self.memory.cache().is_some_and(|cache| cache.has(key))
    }

    /// Empties the cache of a replica that holds no request.
    pub fn forget(&mut self) {
        self.memory = Memory::new(self.model.kv_tokens);
    }

    /// As [`Self::submit`], with the cache deciding what is read. A replica gets all its requests in one of the two ways.
    /// Returns the tokens that would be cached if it started now.
    #[inline]
    pub fn submit_sharing(&mut self, request: Request, prefix: &Prefix, now_s: f64) -> u32 {
        let given_tokens = request.cached_input_tokens;
        let cached_input_tokens =
            if prefix.runs.is_empty() { given_tokens } else { self.cached_tokens(prefix) };
        self.submit(&Request { cached_input_tokens, ..request }, now_s);
        self.memory.enter(self.waiting[self.waiting.len() - 1], prefix, given_tokens);
        cached_input_tokens
    }

    /// Queues a request, and ends the run with the step under way if the request could start then.
    #[inline(always)]
    pub fn submit(&mut self, request: &Request, now_s: f64) {
        if self.run.due_s == f64::INFINITY {
            self.run.clear(now_s);
            (self.step, self.newest) = (0, Ending::PAST);
        } else if self.waiting.is_empty() && self.outstanding() < self.model.max_batch {
            let run = &mut self.run;
            if let Some((steps, duration_s)) = run.series.cover(now_s - run.decode_from_s, run.decode_steps) {
                (run.decode_steps, run.due_s) = (steps, run.decode_from_s + duration_s);
            }
        }
        if self.run.due_s < now_s {
            self.run.due_s = now_s;
        }
        let slot = self.slots.insert(request, self.submitted);
        self.submitted = self.submitted.wrapping_add(1);
        self.count_as_waiting(slot);
        self.waiting.push_back(slot);
    }

    /// Takes the run's steps, and hands over each request that they finish. Returns the tokens that the run read and
    /// wrote, as vLLM counts them: a prompt once, with its first token, and without its cached part.
    #[inline(always)]
    pub fn finish_run(&mut self, mut finished: impl FnMut(Served)) -> [u64; 2] {
        let now_s = self.run.due_s;
        self.work = self.work_until(now_s);
        self.step += u64::from(self.run.decode_steps);
        let decoded_tokens = u64::from(self.run.decode_steps) * self.decoding.len() as u64;
        self.decoding_kv_tokens += decoded_tokens;
        let tokens = [self.run.read_tokens, u64::from(self.run.first_step_tokens) + decoded_tokens];
        self.run.clear(now_s);
        let overhead_s = self.model.step_ms.request_overhead * 1e-3;
        if self.memory.has_cache() && self.decoding.first_step() <= self.step {
            self.evict();
        }
        while let Some(slot) = self.decoding.pop_ended(self.step) {
            let sequence = self.slots.release(slot);
            self.decoding_kv_tokens -= sequence.final_tokens();
            if self.memory.has_cache() {
                sequence.request.cached_input_tokens = self.memory.release(slot, sequence.final_tokens());
            }
            finished(Served {
                request: sequence.request,
                wait_s: sequence.started_s - sequence.request.arrival_s,
                first_token_s: sequence.first_token_s + overhead_s + sequence.lag_s,
                finished_s: now_s + overhead_s + sequence.lag_s,
            });
        }
        tokens
    }

    /// Plans the next run from the end of the last.
    #[inline(always)]
    pub fn start_run(&mut self) {
        if self.next_step_kv_tokens() > self.memory.limit {
            self.evict();
        }
        while self.next_step_kv_tokens() > self.memory.limit {
            self.preempt_newest();
        }
        if self.can_prefill() {
            self.take_prefill_step();
        } else if self.decoding.is_empty() {
            self.run.clear(f64::INFINITY);
            return;
        }
        self.run.decode_steps = if self.can_prefill() { 0 } else { self.steps_until_change() };
        self.run.series = self.decode_series();
        self.run.due_s = self.run.decode_from_s + self.run.series.duration_s(self.run.decode_steps);
    }

    /// The work done up to an instant of the current run.
    #[inline(always)]
    pub fn work_until(&self, now_s: f64) -> Work {
        let elapsed_s = if now_s > self.run.from_s { now_s - self.run.from_s } else { 0.0 };
        let running = f64::from(self.decoding.len() as u32 + u32::from(self.prefilled > 0));
        let held = (self.decoding_kv_tokens + self.prefilled).saturating_sub(self.memory.shared_tokens())
            as i64 as f64;
        let mean_growth = 0.5 * running * f64::from(self.run.decode_steps);
        Work {
            busy_s: self.work.busy_s + elapsed_s,
            sequence_s: self.work.sequence_s + elapsed_s * running,
            kv_token_s: self.work.kv_token_s + elapsed_s * (held + mean_growth),
            preemptions: self.work.preemptions,
        }
    }

    /// Stops at once, as a replica that crashes does, and returns the requests that it held.
    pub fn crash(&mut self, now_s: f64) -> Vec<Request> {
        let slots = self.decoding.iter().map(|ending| ending.slot).chain(self.waiting.iter().copied());
        let as_given = |slot: u32| {
            let request = self.slots[slot].request;
            Request {
                cached_input_tokens: self.memory.given_tokens(slot).unwrap_or(request.cached_input_tokens),
                ..request
            }
        };
        let lost = slots.map(as_given).collect();
        *self = Self { work: self.work_until(now_s), ..Self::new(&self.model) };
        lost
    }

    #[inline(always)]
    fn count_as_waiting(&mut self, slot: u32) {
        let sequence = &self.slots[slot];
        self.waiting_prefill_tokens += sequence.prefill_tokens();
        self.waiting_kv_tokens += sequence.admission_tokens();
    }

    #[inline(always)]
    fn decode_series(&mut self) -> DecodeSeries {
        self.batch_costs.series(&self.model.step_ms, self.decoding.len(), self.decoding_kv_tokens)
    }

    /// Memory that the running sequences need for one more step.
    #[inline(always)]
    fn next_step_kv_tokens(&self) -> u64 {
        self.decoding_kv_tokens + self.decoding.len() as u64 + self.begun_kv_tokens()
    }

    /// Takes from the cache what the running sequences have grown by. That can wait until one starts or stops.
    #[inline(always)]
    fn evict(&mut self) {
        self.memory.evict_for(self.decoding_kv_tokens + self.begun_kv_tokens());
    }

    /// A prompt that has been read in part has memory for all of it.
    #[inline(always)]
    fn begun_kv_tokens(&self) -> u64 {
        if self.prefilled > 0 { self.slots[self.waiting[0]].admission_tokens() } else { 0 }
    }

    /// Whether the next step has a prompt to read. A prompt starts only when all of it fits in memory.
    #[inline(always)]
    fn can_prefill(&self) -> bool {
        let Some(&first) = self.waiting.front() else { return false };
        let sequences = self.decoding.len() as u64;
        self.prefilled > 0
            || (sequences < self.model.max_batch.into()
                && self
                    .memory
                    .fits(first, self.decoding_kv_tokens + sequences + self.slots[first].admission_tokens()))
    }

    #[inline(always)]
    fn take_prefill_step(&mut self) {
        let (decode_s, cost) = (self.decode_series().first_s, &self.model.step_ms);
        let lag_s = if self.decoding.is_empty() { 0.0 } else { cost.overhead_steps * decode_s };
        let mut budget = self.model.step_token_budget - self.decoding.len() as u32;
        let mut prefill_ms = cost.per_prefill_step;
        self.step += 1;
        self.run.first_step_tokens = self.decoding.len() as u32;
        self.decoding_kv_tokens += self.decoding.len() as u64;

        // The step's length, and so the time of its first tokens, is known only once it is filled.
        let (mut read_in_full, mut kv_tokens) = (0, self.decoding_kv_tokens);
        let places = self.model.max_batch as usize - self.decoding.len();
        while let Some(&slot) = self.waiting.get(read_in_full).filter(|_| read_in_full < places) {
            let sequence = &mut self.slots[slot];
            kv_tokens += sequence.admission_tokens();
            if budget == 0 || !self.memory.fits(slot, kv_tokens) {
                break;
            }
            if self.memory.has_cache() && self.prefilled == 0 {
                self.waiting_prefill_tokens -= sequence.prefill_tokens();
                sequence.request.cached_input_tokens =
                    self.memory.admit(slot, kv_tokens - sequence.admission_tokens());
                self.waiting_prefill_tokens += sequence.prefill_tokens();
            }
            if self.run.from_s < sequence.started_s {
                sequence.started_s = self.run.from_s;
            }
            let unread = sequence.prefill_tokens() - self.prefilled;
            let position = (sequence.admission_tokens() - 1).saturating_sub(unread);
            if unread > budget.into() {
                prefill_ms += self.read_in_part(unread, position, budget, decode_s);
                break;
            }
            prefill_ms += chunk_ms(&self.model.step_ms, position, unread as u32);
            budget -= unread as u32;
            self.waiting_prefill_tokens -= unread;
            (self.prefilled, read_in_full) = (0, read_in_full + 1);
        }
        self.run.decode_from_s = self.run.from_s + decode_s + prefill_ms * 1e-3;
        for _ in 0..read_in_full {
            self.start_decoding(lag_s);
        }
    }

    /// Spends the rest of a step's budget on a prompt that is longer, and returns the milliseconds that it adds.
    fn read_in_part(&mut self, unread: u64, position: u64, budget: u32, decode_s: f64) -> f64 {
        // Nothing changes while a long prompt has the replica to itself, so all but its last steps are taken at once.
        let is_alone = budget == self.model.step_token_budget;
        let steps = if is_alone { (unread / u64::from(budget) - 1).max(1) } else { 1 };
        let (chunk, cost) = (steps * u64::from(budget), &self.model.step_ms);
        self.waiting_prefill_tokens -= chunk;
        self.prefilled += chunk;
        (steps - 1) as f64 * (1e3 * decode_s + cost.per_prefill_step) + chunk_ms(cost, position, chunk as u32)
    }

    #[inline(always)]
    fn start_decoding(&mut self, lag_s: f64) {
        let Some(slot) = self.waiting.pop_front() else { return };
        let sequence = &mut self.slots[slot];
        if self.run.decode_from_s < sequence.first_token_s {
            (sequence.first_token_s, sequence.lag_s) = (self.run.decode_from_s, lag_s);
            self.run.read_tokens += sequence.prefill_tokens();
        }
        self.run.first_step_tokens += 1;
        self.waiting_kv_tokens -= sequence.admission_tokens();
        self.decoding_kv_tokens += sequence.admission_tokens();
        let steps_left = sequence.request.decode_steps() - sequence.written;
        sequence.previous = self.newest;
        self.newest = Ending { step: self.step + u64::from(steps_left), slot };
        self.decoding.push(self.newest);
    }

    /// Decode steps until a sequence ends or memory is full.
    #[inline(always)]
    fn steps_until_change(&self) -> u32 {
        let steps = if self.decoding.is_empty() { 0 } else { self.decoding.first_step() - self.step };
        let sequences = self.decoding.len() as u64;
        let free_tokens = self.memory.limit - self.decoding_kv_tokens;
        (if steps * sequences <= free_tokens { steps } else { free_tokens / sequences }) as u32
    }

    /// The newest running request loses its memory and goes back to the front of the queue.
    #[cold]
    fn preempt_newest(&mut self) {
        self.work.preemptions += 1;
        if self.prefilled > 0 {
            let (slot, cached) = (self.waiting[0], self.slots[self.waiting[0]].request.cached_input_tokens);
            self.memory.preempt(slot, u64::from(cached) + self.prefilled);
            self.waiting_prefill_tokens += std::mem::take(&mut self.prefilled);
            return;
        }
        let serial = |ending: &Ending| self.slots[ending.slot].serial;
        let known = Some(self.newest).filter(|newest| newest.step > self.step);
        let Some(newest) = known.or_else(|| self.decoding.iter().max_by_key(serial)) else {
            return;
        };
        self.newest = self.slots[newest.slot].previous;
        self.decoding.remove(newest.slot);
        self.memory.preempt(newest.slot, u64::MAX);
        let steps_left = newest.step - self.step;
        let sequence = &mut self.slots[newest.slot];
        sequence.written = sequence.request.output_tokens - steps_left as u32;
        self.decoding_kv_tokens -= sequence.final_tokens() - steps_left;
        self.count_as_waiting(newest.slot);
        self.waiting.push_front(newest.slot);
    }
}
