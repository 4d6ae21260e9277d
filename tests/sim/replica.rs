//! The replica that skips ahead, against the one that takes every step and against sums on paper.

use loadline::engine::{
    serving::hardware::{ReplicaModel, StepCost},
    sim::{Request, load_test},
};
use proptest::prelude::*;

use crate::{
    common::{assert_close, seeded},
    stepwise::stepwise,
};

pub fn models() -> impl Strategy<Value = ReplicaModel> {
    let term = |most: f64| prop_oneof![1 => Just(0.0), 4 => most / 100.0..most];
    let terms = [5.0, 0.5, 1.0, 1e-3, 0.05, 1e-4, 3.0, 20.0, 2.0].map(term);
    let kv_tokens = prop_oneof![400..2_000_u64, Just(u64::MAX)];
    (terms, 1..24_u32, 4..600_u32, kv_tokens).prop_map(|(terms, max_batch, step_token_budget, kv_tokens)| {
        let step_ms = StepCost {
            fixed: terms[0],
            per_sequence: terms[1],
            per_sqrt_sequence: terms[2],
            per_kv_token: terms[3],
            per_prefill_token: terms[4],
            per_prefill_attention: terms[5],
            per_prefill_step: terms[6],
            request_overhead: terms[7],
            overhead_steps: terms[8],
        };
        ReplicaModel { step_ms, max_batch, step_token_budget, kv_tokens }
    })
}

pub fn traces() -> impl Strategy<Value = Vec<Request>> {
    let gap_s = prop_oneof![1 => Just(0.0), 4 => 1e-4..0.1, 1 => 0.1..2.0];
    let cached_share = prop_oneof![3 => Just(0.0), 1 => Just(1.0), 2 => 0.0..1.0];
    prop::collection::vec((gap_s, 0..250_u32, cached_share, 0..150_u32), 1..80).prop_map(|rows| {
        let mut arrival_s = 0.0;
        let request = |(gap_s, input, cached_share, output): (f64, u32, f64, u32)| {
            arrival_s += gap_s;
            let cached_input_tokens = (f64::from(input) * cached_share) as u32;
            Request { cached_input_tokens, ..Request::new(arrival_s, input, output) }
        };
        rows.into_iter().map(request).collect()
    })
}

proptest! {
    #![proptest_config(seeded(1_000))]

    #[test]
    fn skipping_ahead_equals_taking_every_step(model in models(), requests in traces()) {
        let timings = load_test(&model, &requests, None);
        for (timing, (ttft_ms, latency_ms)) in timings.iter().zip(stepwise(&model, &requests, &[])) {
            prop_assert!((timing.ttft_ms - ttft_ms).abs() < 1e-6, "{timing:?}, not {ttft_ms}");
            prop_assert!((timing.latency_ms - latency_ms).abs() < 1e-6, "{timing:?}, not {latency_ms}");
        }
    }
}

fn simple_model() -> ReplicaModel {
    let step_ms = StepCost { fixed: 10.0, per_prefill_token: 0.1, ..StepCost::default() };
    ReplicaModel { step_ms, max_batch: 8, step_token_budget: 1_000, kv_tokens: 10_000 }
}

#[test]
fn a_long_prompt_is_read_in_chunks_and_its_last_chunk_gives_the_first_token() {
    let timing = load_test(&simple_model(), &[Request::new(3.0, 2_500, 11)], None)[0];
    assert_close(timing.ttft_ms, 3.0 * 10.0 + 250.0, 1e-9);
    assert_close(timing.latency_ms, 280.0 + 10.0 * 10.0, 1e-9);
}

#[test]
fn a_closed_loop_sends_each_request_as_another_ends() {
    let timings = load_test(&simple_model(), &[Request::new(0.0, 100, 5); 6], Some(2));
    // Two prompts share a step of 30 ms, and four more steps follow.
    for (index, timing) in timings.iter().enumerate() {
        assert_close(timing.sent_s, 0.07 * (index / 2) as f64, 1e-9);
        assert_close(timing.latency_ms, 70.0, 1e-9);
    }
}

#[test]
fn a_request_larger_than_memory_is_never_served() {
    let timings =
        load_test(&simple_model(), &[Request::new(0.0, 9_999, 2), Request::new(0.0, 9_999, 1)], None);
    assert!(timings[0].latency_ms.is_infinite() && timings[1].latency_ms.is_finite());
}
