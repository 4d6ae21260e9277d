//! A busy replica's steady state in closed form: the instant estimate of its capacity.

use serde::{Deserialize, Serialize};

use super::{Deployment, Mix, ReplicaModel, StepCost, deployment::SpeedSource};

/// A step cost of nothing would give a capacity without end.
const SHORTEST_STEP_MS: f64 = 1e-6;

/// A batch within this share of its limit fluctuates up to it.
const CROWDED: f64 = 0.3;

/// What stops a replica from serving more.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    Tpot,
    Batch,
    KvMemory,
    StepBudget,
    /// Even a request served alone is slower than the target.
    TargetOutOfReach,
}

/// One replica kept at a steady batch.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct OperatingPoint {
    pub requests_per_s: f64,
    /// Requests in service, reading their prompt or decoding.
    pub batch: f64,
    pub tpot_ms: f64,
    /// Without any wait in a queue.
    pub ttft_ms: f64,
    pub kv_share: f64,
    pub bound_by: Bound,
}

impl OperatingPoint {
    /// How long a request keeps its place in the batch.
    pub fn service_s(&self) -> f64 {
        self.batch / self.requests_per_s
    }
}

/// A replica's capacity at a TPOT target, for any request mix.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Capacity {
    model: ReplicaModel,
    tpot_ms: f64,
    /// Output tokens that come out of the prefill step. A flat rate is charged for all of them.
    free_tokens: f64,
}

impl Capacity {
    pub fn new(deployment: &Deployment, tpot_ms: f64) -> Self {
        let free_tokens = if matches!(deployment.source(), SpeedSource::Flat(_)) { 0.0 } else { 1.0 };
        Self { model: deployment.model(), tpot_ms, free_tokens }
    }

    /// With no TPOT target.
    pub fn of(model: ReplicaModel) -> Self {
        Self { model, tpot_ms: f64::INFINITY, free_tokens: 1.0 }
    }

    pub fn with_max_batch(self, max_batch: u32) -> Self {
        Self { model: ReplicaModel { max_batch, ..self.model }, ..self }
    }

    /// The most that one replica serves with mean TPOT within the target and inside its limits.
    pub fn at(&self, mix: Mix) -> OperatingPoint {
        let state = SteadyState::new(self, mix);
        let (most, bound_by) = state.largest_batch();
        let tpot_at_most = state.tpot_ms(most);
        if state.decode_steps == 0.0 || tpot_at_most <= self.tpot_ms {
            return state.point(most, bound_by);
        }
        let tpot_alone = state.tpot_ms(1.0);
        if tpot_alone > self.tpot_ms {
            return state.point(1.0, Bound::TargetOutOfReach);
        }
        let excess = |batch| state.tpot_ms(batch) - self.tpot_ms;
        let batch = root(excess, (1.0, tpot_alone - self.tpot_ms), (most, tpot_at_most - self.tpot_ms));
        state.point(batch, Bound::Tpot)
    }

    /// The steady state at a given batch, whatever the target and the limits.
    pub fn at_batch(&self, mix: Mix, batch: f64) -> OperatingPoint {
        SteadyState::new(self, mix).point(batch, Bound::Batch)
    }

    /// The largest batch that the limits allow, whatever the target.
    pub fn largest_batch(&self, mix: Mix) -> f64 {
        SteadyState::new(self, mix).largest_batch().0
    }
}

/// Each request keeps its place in the batch for its prefill steps and then its decode steps.
struct SteadyState {
    model: ReplicaModel,
    context_tokens: f64,
    /// The memory that it takes.
    kv_tokens: f64,
    prefill_tokens: f64,
    /// One prompt's own cost, without the charge for each step that it takes.
    prefill_ms: f64,
    prefill_steps: f64,
    decode_steps: f64,
    /// Requests that start in a step, for each place in the batch.
    turnover: f64,
}

impl SteadyState {
    fn new(capacity: &Capacity, mix: Mix) -> Self {
        let (model, cost) = (capacity.model, capacity.model.step_ms);
        let prefill_tokens = mix.prefill_tokens();
        // Prompts vary, so the last chunk of a long one is half full on average.
        let prefill_steps = (prefill_tokens / f64::from(model.step_token_budget) + 0.5).max(1.0);
        let decode_steps = (mix.output_tokens - capacity.free_tokens).max(0.0);
        Self {
            model,
            context_tokens: mix.context_tokens(),
            kv_tokens: mix.context_tokens() * (1.0 - mix.held_once_share),
            prefill_tokens,
            prefill_ms: cost.prefill_ms(&mix),
            prefill_steps,
            decode_steps,
            turnover: 1.0 / (prefill_steps + decode_steps),
        }
    }

    fn cost(&self) -> &StepCost {
        &self.model.step_ms
    }

    fn largest_batch(&self) -> (f64, Bound) {
        let tokens_a_step = self.turnover * (self.prefill_tokens + self.decode_steps);
        let limits = [
            (self.model.kv_tokens as f64 / self.kv_tokens, Bound::KvMemory),
            (f64::from(self.model.step_token_budget) / tokens_a_step, Bound::StepBudget),
        ];
        let by_batch = (f64::from(self.model.max_batch), Bound::Batch);
        let (batch, bound) =
            limits.into_iter().fold(by_batch, |least, next| if next.0 < least.0 { next } else { least });
        (batch.max(1.0), bound)
    }

    /// The mean step's time spent on prompts, when `batch` requests take turns to bring them.
    fn prefill_share_ms(&self, batch: f64) -> f64 {
        let starts = batch * self.turnover;
        let by_chance = self.share_of_prefill_steps(batch);
        let by_budget = starts * self.prefill_tokens / f64::from(self.model.step_token_budget);
        starts * self.prefill_ms + self.cost().per_prefill_step * by_chance.max(by_budget).min(1.0)
    }

    /// The share of all steps that read a prompt. Prompts that meet share a step.
    ///
    /// They also meet behind a long step: all requests that were still in their overhead when it began arrive
    /// during it, and the next step reads them together. The steps after that find none on their way. So a
    /// cycle is a lull, a wait for the first prompt, its step, and a run of steps for those that gathered.
    fn share_of_prefill_steps(&self, batch: f64) -> f64 {
        let chunks = batch * self.turnover * self.prefill_steps;
        // The odds that some steps bring a prompt: e^x - 1, by its series.
        let odds = |steps: f64| {
            let expected = steps * chunks;
            expected * (1.0 + expected * (0.5 + expected / 6.0))
        };
        let chance = |steps: f64| odds(steps) / (1.0 + odds(steps));
        let lull = self.gathering_steps(batch);
        let run = chance(lull) * (1.0 + odds(1.0));
        chance(1.0) * (1.0 + run) / (1.0 + chance(1.0) * (lull + run))
    }

    /// How many decode steps' worth of arrivals gather behind a step that reads a prompt; at least 1.
    fn gathering_steps(&self, batch: f64) -> f64 {
        let cost = self.cost();
        let decode_ms = cost.decode_ms(self.decoding(batch), self.context_tokens).max(SHORTEST_STEP_MS);
        let long_ms = cost.per_prefill_step + self.prefill_ms / self.prefill_steps;
        // Near its limit a replica has a queue, whose requests start one by one as places come free.
        let room = ((1.0 - batch / self.largest_batch().0) / CROWDED).clamp(0.0, 1.0);
        // Prompts share a step only as far as its budget holds more than one.
        let spare = (1.0 - self.prefill_tokens / f64::from(self.model.step_token_budget)).max(0.0);
        1.0 + room * spare * cost.request_overhead.min(long_ms) / decode_ms
    }

    fn decoding(&self, batch: f64) -> f64 {
        batch * self.turnover * self.decode_steps
    }

    /// A decoding request sees itself and the others, but never its own prompt.
    fn tpot_ms(&self, batch: f64) -> f64 {
        let others = (batch - 1.0).max(0.0);
        self.cost().decode_ms(1.0 + self.decoding(others), self.context_tokens)
            + self.prefill_share_ms(others)
    }

    fn point(&self, batch: f64, bound_by: Bound) -> OperatingPoint {
        let cost = self.cost();
        let decode_ms = cost.decode_ms(self.decoding(batch), self.context_tokens);
        let step_ms = (decode_ms + self.prefill_share_ms(batch)).max(SHORTEST_STEP_MS);
        let others_ms = self.tpot_ms(batch) - cost.decode_ms(1.0, self.context_tokens) + cost.fixed;
        let step_under_way_ms =
            if batch > 1.05 { 0.5 * step_ms + cost.overhead_steps * decode_ms } else { 0.0 };
        OperatingPoint {
            requests_per_s: 1e3 * batch * self.turnover / step_ms,
            batch,
            tpot_ms: self.tpot_ms(batch),
            ttft_ms: cost.request_overhead
                + step_under_way_ms
                + self.prefill_steps * (others_ms + cost.per_prefill_step)
                + self.prefill_ms,
            kv_share: (batch * self.kv_tokens / self.model.kv_tokens as f64).min(1.0),
            bound_by,
        }
    }
}

/// Where a rising function crosses zero between two points on it, by the Illinois method.
fn root(function: impl Fn(f64) -> f64, mut kept: (f64, f64), mut last: (f64, f64)) -> f64 {
    for _ in 0..40 {
        let x = last.0 - last.1 * (last.0 - kept.0) / (last.1 - kept.1);
        let y = function(x);
        if y == 0.0 || (x - last.0).abs() <= 1e-9 * x {
            return x;
        }
        kept = if (y > 0.0) == (last.1 > 0.0) { (kept.0, 0.5 * kept.1) } else { last };
        last = (x, y);
    }
    last.0
}
