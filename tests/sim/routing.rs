//! Sessions on several replicas, against sums on paper.

use std::fmt::Write;

use loadline::engine::{
    random::{Purpose, Random},
    scenario::Settings,
    sim::Report,
    study::trial::{Budget, Period, Trial},
};

use crate::{
    common::{settings, with},
    setup::{finished, hours, read_usage, replaying, trial, workload},
};

const TURNS: u32 = 5;

fn four_replicas(keys: &str) -> Settings {
    let base = settings(
        "deployment = { gpus_per_replica = 1, step_ms = { fixed = 10 } }
        fleet = { reserved_replicas = 4, max_burst_replicas = 0 }",
    );
    with(&base, keys)
}

/// Sessions of equal prompts, which begin 0.7 s apart and call at random within each 20 s.
fn sessions(count: u32) -> String {
    let mut log = "time_s,session,input_tokens,output_tokens\n".to_owned();
    let mut random = Random::new(1, Purpose::Sampling);
    for (session, turn) in (0..count).flat_map(|session| (0..TURNS).map(move |turn| (session, turn))) {
        let time_s =
            0.7 * f64::from(session) + 20.0 * f64::from(turn) + (random.bits() % 15_000) as f64 / 1e3;
        writeln!(log, "{time_s},{session},1000,50").unwrap();
    }
    log
}

fn replayed(keys: &str) -> Report {
    finished(replaying(&four_replicas(keys), &read_usage(sessions(2_000))))
}

#[track_caller]
fn assert_near(found: f64, expected: f64, points: f64) {
    assert!((found - expected).abs() <= 0.01 * points, "{found} is not within {points} points of {expected}");
}

#[test]
fn routing_by_prefix_finds_every_earlier_call() {
    assert_near(replayed("router.replica_by=prefix").cached_share, 4.0 / 5.0, 0.1);
}

#[test]
fn other_routing_finds_a_session_by_chance() {
    // Turn k hits unless all k calls before it went to the other three replicas.
    let expected = (0..TURNS).map(|before| 1.0 - libm::pow(0.75, before.into())).sum::<f64>() / 5.0;
    for by in ["random", "round_robin", "least_loaded"] {
        assert_near(replayed(&format!("router.replica_by={by}")).cached_share, expected, 1.5);
    }
}

#[test]
fn scaled_demand_keeps_whole_sessions() {
    for scale in [0.3, 2.5] {
        let report = replayed(&format!("router.replica_by=prefix demand.scale={scale}"));
        assert_near(report.cached_share, 4.0 / 5.0, 1.0);
        assert_near(report.requests.offered as f64 / (1e4 * scale), 1.0, 10.0);
    }
}

#[test]
fn routing_by_prefix_leaves_a_replica_that_is_far_busier() {
    let row = |index| {
        format!(r#"{{"timestamp":{},"input_length":1024,"output_length":100,"hash_ids":[1,2]}}"#, 40 * index)
    };
    let log = (0..3_000).map(row).collect::<Vec<_>>().join("\n");
    // Twenty-five run at once, and one replica has places for eight.
    let settings = four_replicas("router.replica_by=prefix deployment.max_batch=8");
    let report = finished(replaying(&settings, &read_usage(log)));
    assert_eq!(report.requests.missed, 0);
    assert_near(report.cached_share, 1.0, 0.2);
}

#[test]
fn a_replica_that_starts_again_is_cold() {
    // Two spells of one session, with so long a pause that the only replica is released.
    let calls = |from_s: u32| (0..100).map(move |call| format!("{},a,1000,50\n", from_s + 10 * call));
    let log = format!(
        "time_s,session,input_tokens,output_tokens\n{}",
        calls(0).chain(calls(20_000)).collect::<String>()
    );
    let cold_calls = |fleet: &str| {
        let keys = format!("{fleet} fleet.provisioning_minutes=0 autoscaler.scale_down_minutes=5");
        let report = finished(replaying(&four_replicas(&keys), &read_usage(&log)));
        assert_eq!(report.requests.completed, 200);
        (200.0 * (1.0 - report.cached_share)).round()
    };
    assert_eq!(cold_calls("fleet.reserved_replicas=1"), 1.0);
    assert_eq!(
        cold_calls("fleet.reserved_replicas=0 fleet.max_burst_replicas=1 autoscaler.metric=demand"),
        2.0
    );
}

fn conversations(keys: &str) -> Settings {
    let base = settings(
        r#"
        demand.burst.preset = "steady"
        deployment = { gpus_per_replica = 1, step_ms = { fixed = 10 } }
        fleet = { reserved_replicas = 8, max_burst_replicas = 0 }
        [demand.estimate]
        customers = { count = 1000, spread = "even" }
        day = { business_share = 0.5, business_hours = 12 }
        features = [{ actions_per_day = 1000, input_tokens = 5000, output_tokens = 50, system_prompt_tokens = 1000, turns = 9, turn_gap_s = 10 }]
        "#,
    );
    with(&base, keys)
}

#[test]
fn an_estimates_turns_repeat_as_on_paper() {
    // Turn k of 9 sends k parts, of which one is new: 9 of 45. The system prompt is always there.
    let expected = (1_000.0 + 4_000.0 * 36.0 / 45.0) / 5_000.0;
    let workload = workload(&conversations("router.replica_by=prefix"));
    let report = finished(trial(&workload, hours(2.0, 3.0)).system(&workload));
    assert_near(report.cached_share, expected, 1.5);
    assert_near(report.input_tokens as f64 / report.requests.completed as f64 / 5_000.0, 1.0, 2.0);
    assert_near(workload.need.mix.cached_share(), expected, 1.0);
}

#[test]
fn a_thinned_run_has_the_hit_rate_of_the_whole_fleet() {
    for by in ["prefix", "least_loaded"] {
        let keys = format!(
            "router.replica_by={by} deployment.kv_tokens=400000 demand.scale=8 fleet.reserved_replicas=64"
        );
        let workload = workload(&conversations(&keys));
        let whole = trial(&workload, Period::Stretch { from_s: 3_600.0, to_s: 4_800.0 });
        let thinned = finished(Trial { budget: Budget::of(4e4), ..whole }.system(&workload));
        assert!(thinned.fraction < 0.6, "{}", thinned.fraction);
        assert_near(thinned.cached_share, finished(whole.system(&workload)).cached_share, 2.0);
    }
}
