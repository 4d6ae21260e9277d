//! The final answer, from files to a saved plan that a simulation on another seed bears out.

use std::fs;

use serde_json::Value;

use crate::common::{assert_close, corpus, loadline, loadline_json};

/// `text` is cut at spaces, and a word with `=` in it is given to `--set`.
fn args(text: &str) -> Vec<&str> {
    text.split_whitespace()
        .flat_map(|word| word.contains('=').then_some("--set").into_iter().chain([word]))
        .collect()
}

fn json(text: &str) -> Value {
    loadline_json(args(text))
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// Plans and saves. The plan must pass `--check`, and whole runs on other seeds must meet the target at its cost.
#[track_caller]
fn assert_holds(inputs: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("saved.toml").display().to_string();
    let plan = json(&format!("plan {inputs} --check --save {saved}"));
    assert!(plan["meets_target"] == true && plan["recommended"] == true, "{}", plan["verdict"]);
    let run = json(&format!("simulate {saved} seed=11 --seeds 2"));
    assert_eq!((&run["fleet"], &run["seed_range"]["seeds_meeting_target"]), (&plan["fleet"], &2.into()));
    assert_close(number(&plan["cost"]["per_month"]), number(&run["cost_per_month"]["total"]), 0.03);
    assert!(loadline(["plan", &saved, "--check"]).status.success());
    plan
}

#[test]
fn the_spiky_example_has_a_plan_on_any_seed() {
    let [first, second] = [1, 2].map(|seed| assert_holds(&format!("examples/spiky-saas.toml seed={seed}")));
    assert!(number(&first["missed_share"]) > 0.0);
    assert_close(number(&second["cost"]["per_month"]), number(&first["cost"]["per_month"]), 0.1);
}

#[test]
fn the_staff_example_holds_on_other_seeds() {
    assert_holds("examples/staff-rollout.toml");
}

#[test]
fn real_usage_and_a_real_sweep_give_a_plan_that_holds() {
    let Some(root) = corpus("").map(|root| root.display().to_string()) else { return };
    let bench = format!("--bench {root}/benchmarks/sweeps/imax_gptoss_h100x2_vllm.csv");
    for (file, scale) in [("burstgpt-all-hourly-61d.csv", 5), ("azure-2023-conv.csv", 20)] {
        assert_holds(&format!("--usage {root}/usage/real/{file} {bench} demand.scale={scale}"));
    }
}

#[test]
fn burst_hours_fit_the_cap_on_an_hour_of_code_bursts() {
    let Some(log) = corpus("usage/real/azure-2023-code.csv") else { return };
    let keys = "demand.scale=30 fleet.reserved_percentile=50 fleet.burst_percentile=95";
    let plan = json(&format!("plan --usage {} {keys}", log.display()));
    let cap = number(&plan["fleet"]["max_gpus"]) - number(&plan["fleet"]["reserved_gpus"]);
    assert!(
        (1.0..=cap * 730.0).contains(&number(&plan["cost"]["burst_gpu_hours_per_month"])),
        "{}",
        plan["cost"]
    );
}

#[test]
fn usage_alone_takes_nothing_from_the_sample_but_its_hardware() {
    let folder = tempfile::tempdir().unwrap();
    let usage = folder.path().join("usage.csv").display().to_string();
    let row = |hour| format!("2026-01-05 {hour:02}:00,100000,150000000,50000000\n");
    fs::write(
        &usage,
        format!("time,requests,input_tokens,output_tokens\n{}", (0..6).map(row).collect::<String>()),
    )
    .unwrap();
    let output = loadline(args(&format!(
        "plan --usage {usage} fleet.reserved_replicas=1 fleet.max_burst_replicas=0 --check --json"
    )));
    let plan: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((output.status.code(), &plan["meets_target"]), (Some(3), &false.into()));
    assert_eq!((number(&plan["shares"]["api"]), number(&plan["roi"]["margin_kept_per_year"])), (0.0, 0.0));
    assert_eq!(
        number(&plan["sizing"]["replicas"]["max"]),
        number(&plan["sizing"]["need_replicas"]["max"]).ceil()
    );
    assert!(String::from_utf8_lossy(&output.stderr).contains("No hardware was given"));
}

#[test]
fn an_api_with_a_spend_cap_far_below_the_demand_is_not_recommended_alone() {
    let capped = "examples/token-limited.toml providers.0.input_per_million=0.01 providers.0.output_per_million=0.05 \
                  providers.0.tokens_per_minute= providers.0.spend_per_month=300";
    // The month's requests cost 250 × 60 × 730 × $0.00008, which is $876.
    let alone = json(&format!("plan {capped}"));
    assert_close(number(&alone["missed_share"]), 1.0 - 300.0 / 876.0, 0.02);
    assert_eq!(alone["meets_target"], false);
    let open = assert_holds(&format!("{capped} fleet.reserved_replicas= fleet.max_burst_replicas="));
    assert!(number(&open["fleet"]["max_gpus"]) > 0.0);
}

#[test]
fn a_quota_that_refuses_requests_is_named_with_their_share() {
    // The tenant sends two thirds of the requests, all week, and its quota lets through next to none.
    let keys = "tenancy.quota_tokens_per_minute=2000 overlays.new_customer.day=1 overlays.new_customer.hour=0 \
                overlays.new_customer.hours= demand.scale=0.2";
    let output = loadline(args(&format!("plan examples/noisy-tenant.toml {keys} --check")));
    let warnings = String::from_utf8_lossy(&output.stderr);
    assert!(
        warnings.contains("quota") && warnings.contains("2,000") && warnings.contains("66"),
        "{warnings}"
    );
}

#[test]
fn plan_simulate_what_if_and_a_link_take_the_same_plan() {
    let inputs = "examples/spiky-saas.toml demand.estimate.days=2";
    let (plan, link) = (json(&format!("plan {inputs}")), json(&format!("link {inputs}")));
    for command in ["simulate", "what-if"] {
        assert_eq!(json(&format!("{command} {inputs}"))["fleet"], plan["fleet"], "{command}");
    }
    let opened = loadline_json(["plan", link["link"].as_str().unwrap()]);
    for field in ["answer", "fleet", "rules", "cost", "meets_target"] {
        assert_eq!(opened[field], plan[field], "{field}");
    }
}

#[test]
fn a_fleet_that_hangs_on_one_reading_of_the_autoscaler_is_not_passed() {
    let Some(log) = corpus("usage/real/azure-2023-conv.csv") else { return };
    // The flow model alone misses 0.14% here, and a whole simulation 10%.
    let fleet = "fleet.reserved_replicas=7 fleet.max_burst_replicas=4";
    let rules = "autoscaler.target_use=0.85 autoscaler.scale_down_minutes=1";
    let plan = json(&format!("plan --usage {} demand.scale=13.632 {fleet} {rules}", log.display()));
    assert_ne!(plan["meets_target"], true, "{}", plan["verdict"]);
}

#[test]
fn an_answer_that_misses_does_not_read_as_a_recommendation() {
    let plan = json("plan examples/worked/seven-gpus.toml target.tpot_ms=1");
    assert!(plan["answer"].as_str().unwrap().starts_with("No plan passes"), "{}", plan["answer"]);
    // Lower growth is no help to hardware that is too slow.
    let all = plan["budget"].to_string();
    assert!(all.contains(r#""months_missed":[1,"#) && !all.contains(r#""months_missed":[]"#), "{all}");
}
