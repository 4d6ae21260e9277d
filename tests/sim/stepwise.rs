//! A replica that takes every step, one at a time: the reference for the one that skips ahead.

use std::collections::VecDeque;

use loadline::engine::{demand::sharing::Prefix, serving::hardware::ReplicaModel, sim::Request};

use crate::token_cache::TokenCache;

struct Sequence {
    index: usize,
    input: u64,
    cached: u64,
    output: u64,
    written: u64,
    /// Prompt tokens still to read; zero once it decodes.
    unread: u64,
    /// The part of its prompt that the cache holds for it.
    shared: u64,
}

impl Sequence {
    fn context(&self) -> u64 {
        self.input + self.written
    }
}

/// Each request's time to first token and latency, in milliseconds. `prefixes` is empty or has one for each.
pub fn stepwise(model: &ReplicaModel, requests: &[Request], prefixes: &[Prefix]) -> Vec<(f64, f64)> {
    let (cost, mut cache) = (model.step_ms, TokenCache::default());
    let joins_ms = |index: usize| requests[index].arrival_s * 1e3 + cost.request_overhead;
    let mut results = vec![(f64::NAN, f64::NAN); requests.len()];
    let mut lags_ms = vec![0.0; requests.len()];
    let (mut waiting, mut running) = (VecDeque::new(), Vec::<Sequence>::new());
    let (mut now_ms, mut next) = (0.0_f64, 0);
    while next < requests.len() || !waiting.is_empty() || !running.is_empty() {
        if waiting.is_empty() && running.is_empty() {
            now_ms = now_ms.max(joins_ms(next));
        }
        while next < requests.len() && joins_ms(next) <= now_ms {
            let request = requests[next];
            waiting.push_back(Sequence {
                index: next,
                input: request.input_tokens.into(),
                cached: request.cached_input_tokens.into(),
                output: request.output_tokens.max(1).into(),
                written: 0,
                unread: 0,
                shared: prefixes.get(next).map_or(0, |prefix| prefix.tokens().into()),
            });
            next += 1;
        }

        let memory = |running: &[Sequence], cache: &TokenCache| {
            cache.in_use() + running.iter().map(|each| each.context() + 1 - each.shared).sum::<u64>()
        };
        let preempts = memory(&running, &cache) > model.kv_tokens;
        while memory(&running, &cache) > model.kv_tokens {
            let newest = running.pop().unwrap();
            if let Some(prefix) = prefixes.get(newest.index) {
                cache.release(prefix, 0);
                cache.disown_past(prefix, newest.context().saturating_sub(newest.unread));
            }
            waiting.push_front(newest);
        }

        let decoding = || running.iter().filter(|each| each.unread == 0);
        let (batch, held) = (decoding().count() as f64, decoding().map(Sequence::context).sum::<u64>());
        let mut budget = u64::from(model.step_token_budget) - batch as u64;
        let (mut prompt_tokens, mut attention) = (0.0, 0.0);
        for place in 0.. {
            if place == running.len() {
                let fits = |first: &Sequence| {
                    let added = prefixes.get(first.index).map_or(0, |prefix| cache.not_in_use(prefix));
                    memory(&running, &cache) + first.context() - first.shared + added < model.kv_tokens
                };
                let has_room = !preempts && budget > 0 && running.len() < model.max_batch as usize;
                if !has_room || !waiting.front().is_some_and(fits) {
                    break;
                }
                let first = waiting.pop_front().unwrap();
                cache.keep_idle(model.kv_tokens - memory(&running, &cache));
                let prefix = prefixes.get(first.index).filter(|prefix| !prefix.runs.is_empty());
                let cached = prefix.map_or(first.cached, |prefix| cache.hold(prefix));
                running.push(Sequence { unread: (first.context() - cached).max(1), ..first });
            }
            let sequence = &mut running[place];
            while sequence.unread > 0 && budget > 0 {
                attention += sequence.context().saturating_sub(sequence.unread) as f64 + 0.5;
                prompt_tokens += 1.0;
                sequence.unread -= 1;
                budget -= 1;
            }
        }

        cache.keep_idle(model.kv_tokens - memory(&running, &cache));

        let decode_ms = cost.fixed
            + cost.per_sequence * batch
            + cost.per_sqrt_sequence * batch.sqrt()
            + cost.per_kv_token * held as f64;
        now_ms += decode_ms
            + cost.per_prefill_token * prompt_tokens
            + cost.per_prefill_attention * attention
            + if prompt_tokens > 0.0 { cost.per_prefill_step } else { 0.0 };
        for sequence in running.iter_mut().filter(|each| each.unread == 0) {
            sequence.written += 1;
            if sequence.written == 1 && batch > 0.0 {
                lags_ms[sequence.index] = cost.overhead_steps * decode_ms;
            }
            let elapsed_ms = now_ms + lags_ms[sequence.index] - requests[sequence.index].arrival_s * 1e3;
            let result = &mut results[sequence.index];
            *result = (if sequence.written == 1 { elapsed_ms } else { result.0 }, elapsed_ms);
        }
        for ended in running.extract_if(.., |each| each.written == each.output) {
            prefixes.get(ended.index).inspect(|prefix| cache.release(prefix, ended.context() - ended.shared));
        }
    }
    results
}
