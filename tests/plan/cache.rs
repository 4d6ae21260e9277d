//! Plans for demand that repeats its prompts.

use std::{fmt::Write, fs};

use loadline::engine::{
    scenario::Scenario,
    serving::{hardware::presets::DEPLOYMENTS, settings::ReplicaBy},
    workload::Workload,
};

use crate::{
    common::{assert_close, loadline, loadline_json, project_file, settings, with},
    estimate, settled, simulated,
};

/// A working day of the example.
fn agent(keys: &str) -> Workload {
    let example = settings(&fs::read_to_string(project_file("examples/coding-agent.toml")).unwrap());
    let settings = with(&example, &format!("demand.estimate.days=1 demand.scale=0.5 {keys}"));
    Workload::new(&Scenario { settings, profile: None }, None)
}

#[test]
fn the_recommendation_routes_by_prefix_and_holds_in_a_whole_simulation() {
    let (workload, by_load) = (agent(""), settled(&agent("router.replica_by=least_loaded")).outcome);
    let plan = settled(&workload).outcome;
    assert_eq!(plan.design.replica_by, ReplicaBy::Prefix);
    assert!(plan.cost.per_month < 0.9 * by_load.cost.per_month, "{plan:?} against {by_load:?}");
    let (cost, missed) = simulated(&workload, &plan.design, 7);
    assert_close(plan.cost.per_month, cost, 0.03);
    assert!(missed <= 0.01, "{missed}");
}

#[test]
fn the_flow_prices_a_fleet_with_a_cache_as_the_simulator_does() {
    for by in ["prefix", "least_loaded"] {
        let workload =
            agent(&format!("fleet.reserved_replicas=2 fleet.max_burst_replicas=40 router.replica_by={by}"));
        let flow = estimate(&workload);
        assert_close(flow.cost.per_month, simulated(&workload, &flow.design, 1).0, 0.1);
    }
}

#[test]
fn memory_that_no_load_test_filled_is_estimated() {
    // vLLM reported 461,376 tokens for Llama 3.1 70B on four H100s in llm-d's benchmark.
    let llama = DEPLOYMENTS.iter().find(|it| it.label() == "Llama-3.1-70B-Instruct on 4 × H100").unwrap();
    assert_close(llama.estimated_kv_tokens().unwrap() as f64, 461_376.0, 0.2);
    assert!(
        DEPLOYMENTS.iter().filter(|it| it.gpu() != "MI355X").all(|it| it.estimated_kv_tokens().is_some())
    );
    assert!(agent("").settings().deployment.model().kv_tokens < u64::MAX);
}

#[test]
fn a_saved_scenario_keeps_the_hit_rate_and_none_of_the_sessions() {
    let mut log = "time_s,session,input_tokens,output_tokens\n".to_owned();
    for (session, turn) in (0..1_500).flat_map(|session| (0..8).map(move |turn| (session, turn))) {
        let time_s = 5 * session + 30 * turn + session * turn % 11;
        writeln!(log, "{time_s},secret-{session},{},200", 4_000 * (turn + 1)).unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let [usage, saved] = ["log.csv", "saved.toml"].map(|name| folder.path().join(name).display().to_string());
    fs::write(&usage, log).unwrap();
    let fleet = ["fleet.reserved_replicas=3", "fleet.max_burst_replicas=0", "router.replica_by=prefix"];
    let given: Vec<&str> =
        ["--usage", &usage].into_iter().chain(fleet.into_iter().flat_map(|key| ["--set", key])).collect();
    assert!(loadline([&["plan", "--save", &saved], &given[..]].concat()).status.success());
    assert!(!fs::read_to_string(&saved).unwrap().contains("secret"));
    // Each call but the first finds the last prompt and its answer.
    let expected = (28.0 * 4_000.0 + 7.0 * 200.0) / (36.0 * 4_000.0);
    let share =
        |args: &[&str]| loadline_json([&["simulate"], args].concat())["cached_share"].as_f64().unwrap();
    assert_close(share(&given), expected, 0.005);
    assert_close(share(&[&saved]), expected, 0.03);
}
