//! One replica's prefix cache, against plain references and sums on paper.

use std::{collections::BTreeMap, fmt::Write, fs};

use loadline::engine::{
    demand::sharing::Prefix,
    serving::hardware::{ReplicaModel, StepCost},
    sim::{Replica, Request},
};
use proptest::prelude::*;
use serde_json::Value;

use crate::{
    common::{corpus, seeded, settings, with},
    replica::models,
    setup::{finished, read_usage, replaying},
    stepwise::stepwise,
};

/// So fast that no two requests overlap.
const ONE_AT_A_TIME: &str = "
    deployment = { gpus_per_replica = 1, max_batch = 1, step_ms = { fixed = 0.000001 } }
    fleet = { reserved_replicas = 1, max_burst_replicas = 0 }";

fn cached_share(log: &str, keys: &str) -> f64 {
    finished(replaying(&with(&settings(ONE_AT_A_TIME), keys), &read_usage(log))).cached_share
}

/// Requests that begin with parts of two system prompts and go on with parts of their own three sessions.
fn sharing_traces() -> impl Strategy<Value = (Vec<Request>, Vec<Prefix>)> {
    let gap_s = prop_oneof![1 => Just(0.0), 4 => 1e-4..0.1, 1 => 0.1..2.0];
    let shared = (0..3_u64, 0..3_u64, 0..120_u32, any::<bool>());
    prop::collection::vec((gap_s, 1..200_u32, shared), 1..25).prop_map(|rows| {
        let mut arrival_s = 0.0;
        let (mut requests, mut prefixes) = (Vec::new(), Vec::new());
        for (id, (gap_s, input, (system, session, history, whole))) in (0..).zip(rows) {
            arrival_s += gap_s;
            let mut prefix = Prefix::default();
            prefix.clear();
            prefix.push(system, 30 * system as u32, input);
            prefix.push(10 + 3 * system + session, if whole { input } else { history }, input);
            prefix.keeps_answer = whole && input > 30 * system as u32;
            requests.push(Request { id, ..Request::new(arrival_s, input, 1 + id * 37 % 101) });
            prefixes.push(prefix);
        }
        (requests, prefixes)
    })
}

fn skipping_ahead(model: &ReplicaModel, requests: &[Request], prefixes: &[Prefix]) -> Vec<(f64, f64)> {
    let (mut replica, mut times) = (Replica::new(model), vec![(f64::NAN, f64::NAN); requests.len()]);
    let mut run_until = |replica: &mut Replica, time_s: f64| {
        while replica.due_s() < time_s {
            replica.finish_run(|served| {
                let since_ms = |time_s: f64| 1e3 * (time_s - served.request.arrival_s);
                times[served.request.id as usize] =
                    (since_ms(served.first_token_s), since_ms(served.finished_s));
            });
            replica.start_run();
        }
    };
    for (request, prefix) in requests.iter().zip(prefixes) {
        run_until(&mut replica, request.arrival_s);
        replica.submit_sharing(*request, prefix, request.arrival_s);
    }
    run_until(&mut replica, f64::INFINITY);
    times
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn skipping_ahead_with_a_cache_equals_taking_every_step(
        model in models(),
        kv_tokens in 310..900_u64,
        (requests, prefixes) in sharing_traces(),
    ) {
        let model = ReplicaModel { kv_tokens, step_ms: StepCost { overhead_steps: 0.0, ..model.step_ms }, ..model };
        let (found, expected) = (skipping_ahead(&model, &requests, &prefixes), stepwise(&model, &requests, &prefixes));
        // Requests that end in one step may be released in any order, and so evicted in any.
        let mut ends_ms: Vec<f64> = requests.iter().zip(&expected).map(|(request, it)| 1e3 * request.arrival_s + it.1).collect();
        ends_ms.sort_by(f64::total_cmp);
        prop_assume!(ends_ms.windows(2).all(|pair| pair[1] - pair[0] > 1e-6));
        for (found, expected) in found.iter().zip(expected) {
            prop_assert!((found.0 - expected.0).abs() + (found.1 - expected.1).abs() < 1e-6, "{found:?}, not {expected:?}");
        }
    }
}

/// The share of input that one LRU cache of whole blocks finds, longest prefix first and tails evicted first.
fn plain_lru(log: &str, block_tokens: u64, cache_tokens: u64) -> f64 {
    let (mut used_at, mut by_time) = (BTreeMap::new(), BTreeMap::new());
    let (mut hits, mut all, mut clock) = (0, 0, 0_u64);
    for row in log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let ids: Vec<u64> = serde_json::from_value(row["hash_ids"].clone()).unwrap();
        let (input, found) =
            (row["input_length"].as_u64().unwrap(), ids.iter().take_while(|id| used_at.contains_key(*id)));
        (hits, all) = (hits + input.min(found.count() as u64 * block_tokens), all + input);
        for id in ids.into_iter().rev() {
            clock += 1;
            used_at.insert(id, clock).map(|before| by_time.remove(&before));
            by_time.insert(clock, id);
        }
        while by_time.len() as u64 > cache_tokens / block_tokens {
            used_at.remove(&by_time.pop_first().unwrap().1);
        }
    }
    hits as f64 / all as f64
}

#[test]
fn a_tree_of_blocks_hits_as_in_a_plain_lru_cache() {
    let (mut log, mut state) = (String::new(), 1_u64);
    let mut draw = |below: u64| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) % below
    };
    for second in 0..3_000 {
        let mut path = 1;
        let ids: Vec<u64> = (0..1 + draw(12))
            .map(|_| {
                path = 4 * path + draw(7) / 5 + draw(9) / 8;
                path
            })
            .collect();
        let (time_ms, input) = (1_000 * second, 512 * ids.len());
        writeln!(
            log,
            r#"{{"timestamp":{time_ms},"input_length":{input},"output_length":1,"hash_ids":{ids:?}}}"#
        )
        .unwrap();
    }
    for tokens in [10_240, 51_200, 512_000] {
        let (found, expected) =
            (cached_share(&log, &format!("deployment.kv_tokens={tokens}")), plain_lru(&log, 512, tokens));
        assert!(
            (found - expected).abs() < 0.01 && expected > 0.2,
            "{found}, not {expected}, in {tokens} tokens"
        );
    }
}

#[test]
fn mooncakes_conversations_hit_as_published() {
    let Some(path) = corpus("usage/real/mooncake-conversation.jsonl") else { return };
    let (usage, base) = (read_usage(fs::read(path).unwrap()), settings(ONE_AT_A_TIME));
    for (tokens, expected) in
        [(3e5, 0.043), (1e6, 0.054), (3e6, 0.139), (1e7, 0.291), (3e7, 0.366), (1e12, 0.374)]
    {
        let found =
            finished(replaying(&with(&base, &format!("deployment.kv_tokens={tokens}")), &usage)).cached_share;
        assert!((found - expected).abs() < 0.01, "{found}, not {expected}, in {tokens} tokens");
    }
}

const TWO_SESSIONS: &str = "time_s,session,input_tokens,output_tokens
0,a,1000,100
10,b,1000,100
20,a,1500,100
30,b,600,100
40,,900,100
";

#[test]
fn a_call_shares_its_sessions_last_prompt_and_answer_as_far_as_it_reaches() {
    assert_eq!(cached_share(TWO_SESSIONS, ""), (1_100.0 + 600.0) / 5_000.0);
}

#[test]
fn the_least_recently_used_session_loses_its_tail_first() {
    // The second call leaves 700 tokens of the first, and the third takes all but 200 of the second.
    assert_eq!(cached_share(TWO_SESSIONS, "deployment.kv_tokens=1800"), (700.0 + 200.0) / 5_000.0);
}

#[test]
fn nothing_is_cached_with_the_cache_off_or_sharing_unread() {
    assert_eq!(cached_share(TWO_SESSIONS, "deployment.prefix_cache=false"), 0.0);
    assert_eq!(cached_share(TWO_SESSIONS, "usage.read_sharing=false"), 0.0);
}

#[test]
fn a_measured_share_stands_where_usage_gives_nothing_else() {
    let log =
        "time_s,request_id,input_tokens,cached_input_tokens,output_tokens\n0,a,1000,600,10\n9,b,1000,0,10\n";
    assert_eq!(cached_share(log, "deployment.kv_tokens=1100"), 0.3);
    assert_eq!(cached_share(log, "deployment.prefix_cache=false"), 0.0);
}

#[test]
fn running_requests_hold_a_shared_prefix_once() {
    let row = |own| {
        format!(r#"{{"timestamp":{own},"input_length":1536,"output_length":100,"hash_ids":[1,2,{own}]}}"#)
    };
    let log = (3..7).map(row).collect::<Vec<_>>().join("\n");
    // One prefix of 1,024 and four times 612 tokens fit, so all start within a few steps. Only two whole requests
    // fit, and the others then wait for an answer of 100 steps.
    let keys = "deployment.max_batch=8 deployment.step_ms.fixed=10 deployment.kv_tokens=3500";
    let slowest_ms = |more: &str| {
        let settings = with(&settings(ONE_AT_A_TIME), &format!("{keys} {more}"));
        finished(replaying(&settings, &read_usage(&log))).ttft_ms.p99
    };
    assert!(slowest_ms("") < 50.0 && slowest_ms("deployment.prefix_cache=false") > 950.0);
}
