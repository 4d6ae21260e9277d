//! `loadline bench`, and `--bench` and `--preset` in the planning commands.

use std::fs;

use serde_json::{Value, json};

use crate::common::{assert_close, loadline, loadline_json};

const SWEEP: &str = "tests/fixtures/hardware/sweep.csv";
const TWO: &str = "tests/fixtures/hardware/inferencemax-two-deployments.json";

#[test]
fn predictions_come_a_row_each_and_ignore_the_rows_results() {
    let folder = tempfile::tempdir().unwrap();
    let loads = folder.path().join("loads.csv");
    fs::write(
        &loads,
        "concurrency,input_tokens,output_tokens,mean_tpot_ms\n16,1000,200,soon\n,1000,200,1\n256,1000,200,\n",
    )
    .unwrap();
    let output = loadline_json(["bench", SWEEP, "--predict", loads.to_str().unwrap()]);
    let tpot_ms = |list: &str, row: usize| output[list][row]["mean_tpot_ms"].as_f64();
    assert_close(tpot_ms("predictions", 0).unwrap(), tpot_ms("points", 2).unwrap(), 0.05);
    assert_eq!(tpot_ms("predictions", 1), None);
    assert!(
        tpot_ms("predictions", 2).unwrap() > 2.0 * tpot_ms("points", 3).unwrap(),
        "the measured batch is no cap"
    );
    assert!(output["warnings"].to_string().contains("loads.csv line 3"));
}

#[test]
fn points_that_cannot_be_fitted_are_listed_with_what_is_missing() {
    let output = loadline_json(["bench", "tests/fixtures/hardware/mlperf-server.txt"]);
    assert_eq!((&output["points"][0]["output_tokens_per_s"], &output["fit"]), (&json!(800.0), &Value::Null));
    assert!(output["warnings"].to_string().contains("--input-tokens"));
    let planned = loadline(["plan", "--bench", "tests/fixtures/hardware/mlperf-server.txt"]);
    assert_eq!(planned.status.code(), Some(1));
}

#[test]
fn one_of_several_deployments_is_picked_by_number_or_name() {
    assert!(loadline_json(["bench", TWO])["warnings"].to_string().contains("--deployment"));
    for which in ["2", "b200"] {
        assert_eq!(loadline_json(["bench", TWO, "--deployment", which])["fit"]["gpus_per_replica"], 2);
    }
    assert_eq!(loadline(["bench", TWO, "--deployment", "vllm"]).status.code(), Some(1));
}

#[test]
fn many_files_make_one_sweep_and_runs_can_be_left_out() {
    let files = ["tests/fixtures/hardware/sglang-console.txt", SWEEP];
    assert_eq!(loadline_json(["bench", files[0], files[1]])["points"].as_array().unwrap().len(), 9);
    let without_first = loadline_json(["bench", files[0], files[1], "--leave-out", "1"]);
    assert_eq!(without_first["fit"], loadline_json(["bench", SWEEP])["fit"]);
}

#[test]
fn the_printed_table_plans_as_the_benchmark_does() {
    let folder = tempfile::tempdir().unwrap();
    let scenario = folder.path().join("scenario.toml");
    fs::write(&scenario, loadline(["bench", SWEEP, "--toml"]).stdout).unwrap();
    let from_table = loadline_json(["plan", scenario.to_str().unwrap()]);
    fs::write(&scenario, "version = 1").unwrap();
    assert_eq!(
        from_table["sizing"],
        loadline_json(["plan", scenario.to_str().unwrap(), "--bench", SWEEP])["sizing"]
    );
}

#[test]
fn a_link_with_fitted_hardware_stays_short() {
    for hardware in [["--bench", SWEEP], ["--preset", "MI355X"]] {
        let link = loadline_json(["link", hardware[0], hardware[1]])["link"].as_str().unwrap().to_owned();
        assert_eq!(
            loadline_json(["plan", &link])["sizing"],
            loadline_json(["plan", hardware[0], hardware[1]])["sizing"]
        );
        assert!(link.len() < 1_400, "{}", link.len());
    }
}
