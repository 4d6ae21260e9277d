//! `loadline simulate`, as a script would call it.

use std::fs;

use crate::common::{assert_close, loadline, loadline_json};

const SCENARIO: &str = "
    deployment = { max_batch = 1, step_ms = { fixed = 10 } }
    fleet = { reserved_replicas = 1, max_burst_replicas = 0 }
    overload.timeout_s = 1.5
";
const LOG: &str = "timestamp,input_tokens,output_tokens
2026-03-02T10:00:00.000Z,50,100
2026-03-02T10:00:00.250Z,60,100
2026-03-02T10:00:00.300Z,70,100
2026-03-02T10:01:00.000Z,80,1
";

#[test]
fn it_writes_a_row_for_each_request_in_order_of_arrival() {
    let folder = tempfile::tempdir().unwrap();
    let [scenario, log, rows] =
        ["plan.toml", "log.csv", "rows.csv"].map(|name| folder.path().join(name).display().to_string());
    fs::write(&scenario, SCENARIO).unwrap();
    fs::write(&log, LOG).unwrap();
    let result = loadline_json(["simulate", &scenario, "--usage", &log, "--per-request", &rows]);
    let expected = "arrival_s,input_tokens,output_tokens,ttft_ms,latency_ms,outcome
0.000000,50,100,10.000000,1000.000000,completed
0.250000,60,100,760.000000,1750.000000,completed
0.300000,70,100,,,failed
60.000000,80,1,10.000000,10.000000,completed
";
    assert_eq!(fs::read_to_string(&rows).unwrap(), expected);
    assert_eq!(
        ["offered", "completed", "failed"].map(|count| result["requests"][count].as_u64()),
        [4, 3, 1].map(Some)
    );
    assert_close(result["ttft_ms"]["mean"].as_f64().unwrap(), 260.0, 1e-9);
    assert_eq!((&result["latency_ms"]["p50"], &result["meets_target"]), (&1000.0.into(), &false.into()));
    assert_eq!(loadline(["simulate", &scenario, "--usage", &log, "--check"]).status.code(), Some(3));
}

const SMALL: [&str; 6] =
    ["simulate", "examples/token-limited.toml", "--period", "busiest", "--set", "demand.scale=0.05"];

#[test]
fn several_seeds_give_a_range_that_holds_the_first() {
    let result = loadline_json(SMALL.into_iter().chain(["--seeds", "3"]));
    let [low, high] = [0, 1].map(|end| result["seed_range"]["cost_per_month"][end].as_f64().unwrap());
    assert!(low < high && (low..=high).contains(&result["cost_per_month"]["total"].as_f64().unwrap()));
    assert_eq!(result["seed_range"]["seeds_meeting_target"], 3);
}

#[test]
fn a_path_that_cannot_be_written_is_bad_input() {
    let output = loadline(SMALL.into_iter().chain(["--per-request", "no-such-folder/rows.csv"]));
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("no-such-folder/rows.csv cannot be written"));
}
