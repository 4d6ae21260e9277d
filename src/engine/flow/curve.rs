//! How fast one replica is, and how many of its requests miss the target, at each size of batch.
//!
//! Both are measured by load tests on the simulator's own replica, so a long prompt that misses on an idle replica
//! counts, and so does a short answer that one neighbour's prompt makes slow.

use super::sizes::mix_of;
use crate::engine::{
    random::{Purpose, Random},
    scenario::Settings,
    serving::{
        hardware::{Capacity, Mix, ReplicaModel, StepCost},
        router::useful_batch,
    },
    sim::{Replica, Request, load_test},
    stats::{ratio, sort_by},
};

/// The batches that are tested, over the largest that meets the TPOT target on average.
const LEVELS: [f64; 13] = [0.04, 0.12, 0.3, 0.5, 0.65, 0.77, 0.86, 0.93, 1.0, 1.08, 1.2, 1.5, 2.5];
const FEWEST_MEASURED: usize = 576;
/// A test that would take more steps of prefill than this is left to the closed form.
const MOST_STEPS: f64 = 60_000.0;

#[derive(Debug)]
pub struct Curve {
    /// Rising, from an empty replica to the largest batch.
    pub levels: Vec<Level>,
    /// What a fully used replica serves by the closed form, which turns work into requests.
    pub requests_per_work_s: f64,
    pub useful_batch: f64,
    pub largest_batch: f64,
    /// How long a request may wait for a full replica and still get its first token in time.
    pub slack_s: f64,
    /// The part of a request's work that reading its prompt takes, on a replica that does little else.
    pub prefill_share: f64,
    /// How long the last request on a replica takes to end.
    pub drain_s: f64,
    /// The squared spread of a request's work, over its mean.
    pub variation: f64,
    /// What comes on top of it since some prompts are cached and others cold.
    pub cold_variation: f64,
    /// The squared spread of the time for which a request holds its place.
    pub service_variation: f64,
    /// How long the load stays at one level, which bounds how far chance can take a queue.
    pub steady_s: f64,
    /// How many times faster a replica is once answers are shortened.
    pub degraded_speed: f64,
    /// The share of requests that would miss the target by their prompt alone, were none of it cached.
    pub slow_if_cold: f64,
    /// The shares of requests, and of their tokens, that no replica's memory can hold.
    pub too_large: (f64, f64),
}

#[derive(Debug, Clone, Copy)]
pub struct Level {
    pub batch: f64,
    pub requests_per_s: f64,
    pub missed_share: f64,
    ttft_s: f64,
}

impl Curve {
    /// `held_once_share` is the [`Mix`]'s. `steady_s` is given the time that a request takes.
    pub fn measure(
        settings: &Settings,
        all: Vec<Request>,
        held_once_share: f64,
        steady_s: impl Fn(f64) -> f64,
    ) -> Self {
        let (model, capacity) =
            (settings.deployment.model(), Capacity::new(&settings.deployment, settings.target.tpot_ms));
        let (fitting, too_large): (Vec<Request>, Vec<Request>) =
            all.iter().partition(|request| Replica::can_hold(&model, request));
        let tokens =
            |requests: &[Request]| requests.iter().map(|request| request.tokens() as f64).sum::<f64>();
        let mix = Mix { held_once_share, ..mix_of(if fitting.is_empty() { &all } else { &fitting }) };
        let (point, largest_batch) = (capacity.at(mix), capacity.largest_batch(mix));
        let useful_batch = useful_batch(&point, largest_batch);
        let mut batches: Vec<f64> =
            LEVELS.iter().map(|level| level * useful_batch).chain([1.0, 2.0, largest_batch]).collect();
        batches.iter_mut().for_each(|batch| *batch = batch.clamp(1.0, largest_batch).round());
        sort_by(&mut batches, f64::total_cmp);
        batches.dedup();
        let is_slow_if_cold = |request: &&Request| {
            model.step_ms.prefill_ms(&Mix::new(request.input_tokens.into(), 0.0)) > settings.target.ttft_ms
        };
        // The tests' requests share nothing, so they get the memory that sharing saves.
        let model =
            ReplicaModel { kv_tokens: (model.kv_tokens as f64 / (1.0 - held_once_share)) as u64, ..model };
        let test = LoadTest { settings, model, capacity, mix, requests: &fitting };
        let mut levels: Vec<Level> = batches.into_iter().map(|batch| test.level(batch)).collect();
        levels.insert(0, Level { batch: 0.0, requests_per_s: 0.0, ..levels[0] });
        for index in 1..levels.len() {
            levels[index].requests_per_s = levels[index].requests_per_s.max(levels[index - 1].requests_per_s);
        }
        let shortened = Mix { output_tokens: mix.output_tokens * settings.overload.degraded_share, ..mix };
        let full = levels[levels.len() - 1];
        let reading =
            1.0 - (1e-3 * point.tpot_ms * (mix.output_tokens - 1.0) / point.service_s()).clamp(0.0, 1.0);
        let off_usual = |request: &Request| {
            let own = Mix::of(&request.load());
            let usual = Mix { cached_input_tokens: own.input_tokens * mix.cached_share(), ..own };
            1e-3 * (model.step_ms.prefill_ms(&own) - model.step_ms.prefill_ms(&usual)) * point.requests_per_s
        };
        let spread = |part: f64, cv: f64| (part * cv) * (part * cv);
        Self {
            requests_per_work_s: point.requests_per_s,
            useful_batch,
            largest_batch: full.batch,
            slack_s: settings.target.ttft_ms * 1e-3 - full.ttft_s,
            prefill_share: 1e-3 * model.step_ms.prefill_ms(&mix) * point.requests_per_s,
            drain_s: capacity.at_batch(mix, 1.0 + 0.25 * useful_batch).service_s()
                * (1.0 + 1.5 * mix.output_cv),
            variation: 0.5 * (mix.input_cv * mix.input_cv + mix.output_cv * mix.output_cv),
            cold_variation: all.iter().map(off_usual).map(|off| off * off).sum::<f64>() / all.len() as f64,
            service_variation: spread(reading, mix.input_cv) + spread(1.0 - reading, mix.output_cv),
            steady_s: steady_s(point.service_s()),
            degraded_speed: (capacity.at(shortened).requests_per_s / point.requests_per_s).max(1.0),
            slow_if_cold: all.iter().filter(is_slow_if_cold).count() as f64 / all.len() as f64,
            too_large: (too_large.len() as f64 / all.len() as f64, ratio(tokens(&too_large), tokens(&all))),
            levels,
        }
    }

    /// The requests a second and the missed share at a mean batch.
    pub fn at(&self, batch: f64) -> (f64, f64) {
        let above = self.levels.partition_point(|level| level.batch < batch).clamp(1, self.levels.len() - 1);
        let (low, high) = (&self.levels[above - 1], &self.levels[above]);
        let along = ((batch - low.batch) / (high.batch - low.batch)).clamp(0.0, 1.0);
        (
            low.requests_per_s + along * (high.requests_per_s - low.requests_per_s),
            low.missed_share + along * (high.missed_share - low.missed_share),
        )
    }
}

struct LoadTest<'a> {
    settings: &'a Settings,
    model: ReplicaModel,
    capacity: Capacity,
    mix: Mix,
    requests: &'a [Request],
}

impl LoadTest<'_> {
    fn level(&self, batch: f64) -> Level {
        let (point, target) = (self.capacity.at_batch(self.mix, batch), &self.settings.target);
        let ttft_ms = point.ttft_ms + self.settings.gateway.delay_ms;
        let missed_share = f64::from(ttft_ms > target.ttft_ms || point.tpot_ms > target.tpot_ms);
        let closed_form =
            Level { batch, requests_per_s: point.requests_per_s, missed_share, ttft_s: ttft_ms * 1e-3 };
        let steps_each = 1.0 + self.mix.prefill_tokens() / f64::from(self.model.step_token_budget);
        if self.requests.is_empty() || (FEWEST_MEASURED as f64 + 6.0 * batch) * steps_each > MOST_STEPS {
            return closed_form;
        }
        let measured = self.run(batch as usize, point.service_s());
        if measured.requests_per_s.is_finite() && measured.requests_per_s > 0.0 {
            measured
        } else {
            closed_form
        }
    }

    /// Keeps `clients` requests under way, and measures whole rounds of the list once their starts have mixed.
    fn run(&self, clients: usize, service_s: f64) -> Level {
        let whole_rounds = |count: usize| count.next_multiple_of(self.requests.len());
        let (first, measured) = (whole_rounds(2 * clients), whole_rounds(FEWEST_MEASURED.max(3 * clients)));
        let (mut sent, mut round, mut random) =
            (Vec::new(), self.requests.to_vec(), Random::new(0, Purpose::Sizes));
        while sent.len() < first + measured + clients {
            random.shuffle(&mut round);
            sent.extend_from_slice(&round);
        }
        sent.truncate(first + measured + clients);
        for (index, request) in sent.iter_mut().enumerate() {
            request.arrival_s = service_s * index.min(clients - 1) as f64 / clients as f64;
        }
        // Overheads delay an answer and hold no place in the batch, so they are added afterwards.
        let cost = self.model.step_ms;
        let bare = ReplicaModel {
            step_ms: StepCost { request_overhead: 0.0, overhead_steps: 0.0, ..cost },
            ..self.model
        };
        let busy_ms =
            if clients > 1 { cost.decode_ms(clients as f64, self.mix.context_tokens()) } else { 0.0 };
        let overhead_ms =
            cost.request_overhead + cost.overhead_steps * busy_ms + self.settings.gateway.delay_ms;
        let timings = load_test(&bare, &sent, Some(clients as u32));
        let (mut latency_ms, mut ttft_ms, mut missed, mut judged) = (0.0, 0.0, 0.0, 0.0);
        for (request, timing) in sent.iter().zip(timings).skip(first).take(measured) {
            let (first_s, each_s) = self.settings.target_s(request.class);
            let is_late = timing.ttft_ms + overhead_ms > first_s * 1e3 + 1e-4
                || (timing.latency_ms - timing.ttft_ms - 1e-4) * 1e-3
                    > each_s * f64::from(request.decode_steps());
            (latency_ms, ttft_ms) = (latency_ms + timing.latency_ms, ttft_ms + timing.ttft_ms + overhead_ms);
            // Batch work with a target of its own has no limit on its speed, and is judged apart.
            if each_s < f64::MAX {
                (missed, judged) = (missed + f64::from(is_late), judged + 1.0);
            }
        }
        Level {
            batch: clients as f64,
            requests_per_s: clients as f64 * 1e3 * measured as f64 / latency_ms,
            missed_share: ratio(missed, judged),
            ttft_s: ttft_ms * 1e-3 / measured as f64,
        }
    }
}
