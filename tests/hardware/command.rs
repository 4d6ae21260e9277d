//! `loadline bench`, and `--bench` and `--preset` in the planning commands.

use std::fs;

use loadline::engine::serving::hardware::{MeasuredPoint, Mix, Runs};
use serde_json::{Value, json};

use crate::common::{assert_close, loadline, loadline_json};

const SWEEP: &str = "tests/fixtures/hardware/sweep.csv";
/// The sample's whole period would only make a plan take longer.
const BRIEFLY: &str = "--set=demand.estimate.days=2";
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
fn a_run_counts_once_and_a_stray_file_refuses_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let strays = [
        ("chart.png", &b"\x89PNG\r\n"[..]),
        ("failed.json", b"{\"completed\": 0, \"total_input_tokens\": 0}"),
        ("power.csv", b"gpu,watts\n0,610\n"),
    ];
    let strays = strays.map(|(name, bytes)| {
        fs::write(folder.path().join(name), bytes).unwrap();
        folder.path().join(name).to_str().unwrap().to_owned()
    });
    let output = loadline_json(["bench", &strays[0], SWEEP, &strays[1], SWEEP, &strays[2]]);
    let alone = loadline_json(["bench", SWEEP]);
    assert_eq!((&output["points"], &output["fit"]), (&alone["points"], &alone["fit"]));
    for warning in
        ["chart.png is a picture", "every request failed", "power.csv", "7 more repeat earlier runs"]
    {
        assert!(output["warnings"].to_string().contains(warning), "{warning}");
    }
    assert_eq!(loadline(["bench", &strays[0], &strays[1]]).status.code(), Some(1));
    assert_eq!(loadline(["bench", SWEEP, "missing.csv"]).status.code(), Some(1));
}

#[test]
fn an_unknown_table_is_asked_about_and_then_read() {
    let table = "tests/fixtures/hardware/table-unknown.csv";
    let asked = loadline(["bench", table]);
    let question = String::from_utf8_lossy(&asked.stderr);
    assert!(
        asked.status.code() == Some(1) && question.contains("--bench-column") && question.contains("lanes")
    );
    let answers = [
        "concurrency=lanes",
        "input_tokens=ask",
        "output_tokens=reply",
        "mean_ttft_s=first",
        "mean_tpot_ms=gap",
        "output_tokens_per_s=speed",
    ];
    let options = answers.into_iter().flat_map(|answer| ["--bench-column", answer]);
    let run = &loadline_json(["bench", table].into_iter().chain(options))["points"][2];
    for (field, value) in [
        ("concurrency", 16.0),
        ("input_tokens", 1000.0),
        ("mean_ttft_ms", 89.6),
        ("output_tokens_per_s", 1316.0),
    ] {
        assert_close(run[field].as_f64().unwrap(), value, 1e-9);
    }
}

#[test]
fn the_printed_table_plans_as_the_benchmark_does() {
    let folder = tempfile::tempdir().unwrap();
    let scenario = folder.path().join("scenario.toml");
    fs::write(&scenario, loadline(["bench", SWEEP, "--toml"]).stdout).unwrap();
    let from_table = loadline_json(["plan", scenario.to_str().unwrap(), BRIEFLY]);
    fs::write(&scenario, "version = 1").unwrap();
    assert_eq!(
        from_table["sizing"],
        loadline_json(["plan", scenario.to_str().unwrap(), "--bench", SWEEP, BRIEFLY])["sizing"]
    );
}

#[test]
fn a_link_with_fitted_hardware_stays_short() {
    for hardware in [["--bench", SWEEP], ["--preset", "MI355X"]] {
        let link =
            loadline_json(["link", hardware[0], hardware[1], BRIEFLY])["link"].as_str().unwrap().to_owned();
        assert_eq!(
            loadline_json(["plan", &link])["sizing"],
            loadline_json(["plan", hardware[0], hardware[1], BRIEFLY])["sizing"]
        );
        assert!(link.len() < 1_400, "{}", link.len());
    }
}

#[test]
fn the_range_on_the_gpu_count_widens_away_from_the_measured_shapes() {
    let runs = [(1000.0, 250.0), (8000.0, 250.0), (1000.0, 2000.0)].map(|(input_tokens, output_tokens)| {
        MeasuredPoint { input_tokens, output_tokens, output_tokens_per_s: 0.0, tpot_ms: 0.0 }
    });
    let runs: Runs = runs.into_iter().collect();
    let outside = |input, output| runs.doublings_outside(Mix::new(input, output));
    assert_eq!(outside(2000.0, 500.0), 0.0);
    assert_close(outside(32_000.0, 250.0), 2.0, 1e-9);
    // Both lengths were measured, but never together: three doublings along each side of a right angle.
    assert_close(outside(8000.0, 2000.0), 3.0 / 2f64.sqrt(), 1e-9);

    let folder = tempfile::tempdir().unwrap();
    let usage = folder.path().join("usage.csv").to_str().unwrap().to_owned();
    let width = |input_tokens: u64| {
        let row = |hour| format!("2026-01-05 {hour:02}:00,4000000,{},800000000\n", 4_000_000 * input_tokens);
        let rows: String = (0..24).map(row).collect();
        fs::write(&usage, format!("time,requests,input_tokens,output_tokens\n{rows}")).unwrap();
        let fleet = ["--set=fleet.reserved_percentile=100", "--set=fleet.max_burst_replicas=0"];
        let plan = loadline_json(["plan", "--bench", SWEEP, "--usage", &usage].iter().chain(&fleet));
        let range = &plan["sizing"]["gpus_range"]["p50"];
        range[1].as_f64().unwrap() / range[0].as_f64().unwrap()
    };
    let [measured, far, further] = [1000, 32_000, 128_000].map(width);
    assert!(far > 1.2 * measured && further > 1.2 * far, "{measured} {far} {further}");
}
