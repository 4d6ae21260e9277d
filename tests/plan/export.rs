//! The exported settings, read back by another library than the one that wrote them.

use std::{collections::BTreeMap, fs};

use loadline::{engine::workload::Workload, formats::deploy};
use serde_json::{Value, json};

use crate::{
    API, NO_GPUS,
    common::{loadline, loadline_json},
    estimate, hourly,
};

/// Three to eight replicas that each write 200 tokens a second or read 4,000, for four requests at once.
const FLEET: &str = "deployment.gpus_per_replica=2 deployment.flat.input_tokens_per_s=2000 deployment.max_batch=4 \
                     fleet.reserved_replicas=3 fleet.max_burst_replicas=5 autoscaler.metric=tokens autoscaler.look_ahead=false";

fn texts(workload: &Workload) -> BTreeMap<String, String> {
    deploy::files(workload, &estimate(workload)).into_iter().map(|file| (file.name, file.text)).collect()
}

fn text(name: &str, keys: &str) -> String {
    texts(&hourly(&[2.0; 2], &format!("{FLEET} {keys}")))[name].clone()
}

fn read(name: &str, keys: &str) -> Value {
    yaml_serde::from_str(&text(name, keys)).unwrap()
}

#[test]
fn vllm_gets_the_replicas_limits() {
    let args = "--served-model-name model\n--tensor-parallel-size 2\n--max-num-seqs 4\n--max-num-batched-tokens 8192\n\
                --enable-chunked-prefill\n--enable-prefix-caching\n";
    assert_eq!(text("vllm-args.txt", ""), args);
    let other = text("vllm-args.txt", "deployment.prefix_cache=false deployment.step_token_budget=3");
    assert!(
        other.contains("--no-enable-prefix-caching\n") && other.contains("--max-num-seqs 3\n"),
        "{other}"
    );
}

#[test]
fn keda_gets_the_hpas_defaults_and_the_hardwares_weights() {
    let spec = &read("keda.yaml", "")["spec"];
    assert_eq!([&spec["minReplicaCount"], &spec["maxReplicaCount"], &spec["pollingInterval"]], [3, 8, 15]);
    let behavior = &spec["advanced"]["horizontalPodAutoscalerConfig"]["behavior"];
    let up = json!([{ "type": "Pods", "value": 4, "periodSeconds": 15 }, { "type": "Percent", "value": 100, "periodSeconds": 15 }]);
    assert_eq!(
        behavior["scaleUp"],
        json!({ "stabilizationWindowSeconds": 0, "selectPolicy": "Max", "policies": up })
    );
    assert_eq!(behavior["scaleDown"]["stabilizationWindowSeconds"], 300);
    // 70% of 4,000 prompt tokens a second. An answer token takes as long as 20, and a request as 11,000, to be done in 300 s.
    let query = "sum(rate(vllm:prompt_tokens_total[60s])) - (sum(rate(vllm:prompt_tokens_cached_total[60s])) or vector(0)) \
                 + 20 * sum(rate(vllm:generation_tokens_total[60s])) + 36.6667 * (sum(vllm:num_requests_waiting) or vector(0))";
    assert_eq!(
        [&spec["triggers"][0]["metadata"]["query"], &spec["triggers"][0]["metadata"]["threshold"]],
        [query, "2800"]
    );
}

#[test]
fn keda_gets_the_rules_that_were_given() {
    let keys = "output_weight=3.3 replica_tokens_per_s=11086 target_use=1 catch_up_s=0 window_s=120 min_replicas=4 tolerance=0.05 \
                scale_down_minutes=7 step_up.period_s=180 step_down.replicas=0 \
                prewarm.0.replicas=2 prewarm.0.from_hour=0 prewarm.0.to_hour=1.5 prewarm.0.weekdays_only=true";
    let keys: String = keys.split_whitespace().map(|key| format!("autoscaler.{key} ")).collect();
    let spec = &read("keda.yaml", &keys)["spec"];
    assert_eq!(spec["minReplicaCount"], 4);
    let up = json!([{ "type": "Pods", "value": 1, "periodSeconds": 180 }]);
    let behavior = json!({
        "scaleUp": { "stabilizationWindowSeconds": 0, "selectPolicy": "Max", "policies": up, "tolerance": "0.05" },
        "scaleDown": { "stabilizationWindowSeconds": 420, "selectPolicy": "Disabled", "tolerance": "0.05" },
    });
    assert_eq!(spec["advanced"]["horizontalPodAutoscalerConfig"]["behavior"], behavior);
    let [load, schedule] = [0, 1].map(|index| &spec["triggers"][index]["metadata"]);
    assert!(
        load["query"].as_str().unwrap().ends_with("+ 3.3 * sum(rate(vllm:generation_tokens_total[120s]))")
    );
    assert_eq!(load["threshold"], "11086");
    // Ten minutes before each weekday begins.
    let cron = json!({ "timezone": "UTC", "start": "50 23 * * 0,1,2,3,4", "end": "30 1 * * 1,2,3,4,5", "desiredReplicas": "5" });
    assert_eq!(*schedule, cron);
}

#[test]
fn litellm_tries_the_gpus_up_to_the_threshold_then_the_provider_and_then_queues() {
    let keys = format!(
        "{API} providers.0.requests_per_minute=600 providers.0.max_retries=5 router.use_threshold=0.5"
    );
    let config = read("litellm.yaml", &keys);
    assert_eq!(config["router_settings"]["fallbacks"], json!([{ "model": ["provider-1", "model-queue"] }]));
    assert_eq!(config["router_settings"]["routing_strategy"], "least-busy");
    let [gpus, api, queue] = [0, 1, 2].map(|index| &config["model_list"][index]["litellm_params"]);
    // Half of four places on each of eight replicas.
    assert_eq!([&gpus["max_parallel_requests"], &api["rpm"], &api["num_retries"]], [16, 600, 5]);
    assert_eq!(api["output_cost_per_token"], 2e-5);
    assert!(queue["max_parallel_requests"].is_null() && queue["api_base"] == gpus["api_base"]);

    let failing = read("litellm.yaml", &format!("{keys} overload.policy=fail router.replica_by=random"));
    assert_eq!(failing["router_settings"]["fallbacks"], json!([{ "model": ["provider-1"] }]));
    assert_eq!(failing["model_list"][0]["litellm_params"]["kubernetes_pod_discovery"], false);
}

#[test]
fn what_a_tool_cannot_do_is_said_in_its_file() {
    assert!(!text("keda.yaml", "").contains("Not as simulated"));
    for (name, keys, words) in [
        ("keda.yaml", "autoscaler.look_ahead=true", "ahead of need"),
        ("keda.yaml", "autoscaler.metric=demand", "all demand"),
        ("keda.yaml", "autoscaler.scale_down_minutes=90", "an hour at most"),
        ("litellm.yaml", "router.replica_by=prefix", "by prefix"),
        ("litellm.yaml", "overload.policy=degrade", "shorten answers"),
        ("litellm.yaml", API, "fixed at the largest fleet"),
    ] {
        assert!(
            text(name, keys)
                .lines()
                .any(|line| line.starts_with("# - Not as simulated") && line.contains(words)),
            "{keys}"
        );
    }
}

#[test]
fn names_stay_text() {
    for name in [
        "no",
        "1e3",
        "- a: [b",
        "x\"\n#\nkind: Pod",
        "{{ $labels }} '\\",
        "*a &b !c\t",
        "模型 \u{2028}\u{85}\u{7f} ",
        "",
    ] {
        let workload =
            hourly(&[2.0], &format!("{FLEET} {API} deployment.specs.kv_bits=8")).with_terms(|settings| {
                (settings.name, settings.providers[0].name) = (name.to_owned(), name.to_owned());
                settings.deployment.flat = None;
                settings.deployment.specs.as_mut().unwrap().model = name.to_owned();
            });
        let files = texts(&workload);
        let [keda, litellm] =
            ["keda.yaml", "litellm.yaml"].map(|file| yaml_serde::from_str::<Value>(&files[file]).unwrap());
        assert_eq!(keda["metadata"]["annotations"]["loadline/plan"], name);
        assert_eq!(litellm["model_list"][1]["model_info"]["description"], format!("In the plan: {name}"));
        let served = keda["spec"]["scaleTargetRef"]["name"].as_str().unwrap();
        assert!(
            served.starts_with(char::is_alphabetic)
                && served.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        );
        assert!(files["vllm-args.txt"].starts_with(&format!("--served-model-name {served}\n")));
    }
}

#[test]
fn only_the_files_that_apply_are_written() {
    let names = |keys: &str| texts(&hourly(&[1.0], keys)).into_keys().collect::<Vec<_>>().join(" ");
    assert_eq!(
        names(&format!("{FLEET} fleet.max_burst_replicas=0")),
        "alerts.yml litellm.yaml vllm-args.txt"
    );
    assert_eq!(names(&format!("{NO_GPUS} {API}")), "litellm.yaml");
    assert_eq!(names(NO_GPUS), "");
}

#[test]
fn the_command_exports_the_plan_that_it_prints() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let (scenario, out) = (path("plan.toml"), path("new/deploy"));
    fs::write(
        &scenario,
        "demand.estimate.days = 1\nfleet = { reserved_replicas = 2, max_burst_replicas = 3 }",
    )
    .unwrap();
    let plan = loadline_json(["plan", &scenario, "--export", &out, "--alert-rules", &path("rules.yml")]);
    let written = |name: &str| fs::read_to_string(path(name)).unwrap();
    let keda: Value = yaml_serde::from_str(&written("new/deploy/keda.yaml")).unwrap();
    assert_eq!([&keda["spec"]["minReplicaCount"], &keda["spec"]["maxReplicaCount"]], [2, 5]);
    assert_eq!(plan["export"].as_array().unwrap().len(), 4);
    assert_eq!(written("new/deploy/alerts.yml"), written("rules.yml"));

    let errors =
        |args: &[&str]| String::from_utf8(loadline([&["plan", &scenario], args].concat()).stderr).unwrap();
    assert!(
        errors(&["--set", "fleet.max_burst_replicas=0", "--export", &out])
            .contains("keda.yaml is not of this plan")
    );
    assert!(errors(&["--export", &scenario]).contains("Give --export a folder"));
}
