//! Home-made tables: read right under any usual names, or asked about.

use loadline::{explain, formats::benchmark};

use crate::{
    read,
    readers::{CLOSED, PACED, assert_points},
};

#[test]
fn a_table_reads_the_same_however_it_was_named_and_saved() {
    let tables = [
        "concurrency,input_tokens,output_tokens,output_tokens_per_s,mean_ttft_ms,mean_tpot_ms\n8,1000,200,800,110,9.5\n",
        "Load test, March\n\nConcurrency;Input tokens;Output tokens;Output tokens per s;Mean TTFT (ms);Mean TPOT (ms)\n8;1.000;200;800,0;110,0;9,5\n;;;;;\n",
        "note\tmean_tpot_ms\tmean_ttft_ms\tconcurrency\tinput_tokens\toutput_tokens\toutput_tokens_per_s\nwarm\t9.5 ms\t110\t8\t\"1,000\"\t200\t8E+02\nTotal\t9.5\t110\t8\t1000\t200\t800\n",
        "max_concurrency,concurrency,prompt_tokens_mean,osl,output_tps,ttft_p99_ms,ttft_p50_ms,ttft_mean_ms,tpot_avg_ms\n8,7.9,1000,200,800,190,90,110,9.5\n",
        "clients,input_len,output_len,throughput,ttft,tpot\n8,1000,200,800,0.11,0.0095\n",
        "conc,isl,osl,tp,output tok/s/gpu,TTFT (ms),tok/s/user\n8,1000,200,4,200,110,105.26316\n",
        "users,isl,osl,Output tokens/min,TTFT (µs),tpot_ns\n8,1000,200,48000,110000,9500000\n",
        "users,isl,osl,Output TPM,mean_ttft_us,ITL (microseconds)\n8,1000,200,48000,110000,9500\n",
        "users,isl,osl,output tokens per minute,TTFT,TPOT\n8,1000,200,48000,110000 us,9500µs\n",
        "concurrency,isl,osl,output_tokens_per_s,mean_ttft_ms,mean_tpot_ms\n8,1000,200,48000 tok/min,110,9.5\n",
        "users,isl,osl,req/s,avg TTFT (s),avg latency (s)\n8,1000,200,4,0.11,2.0005\n",
        "Users,ISL,OSL,Output tok/s,TTFT (ms),,TPOT (ms),\n,,,,p99,mean,p99,mean\n8,1000,200,800,190,110,12,9.5\n",
        "users,isl,osl,output tok/s,req/s,TTFT (ms),TPOT (ms)\n8,1000,256,800,4.00,110,9.5\n",
        "Figure,Unit,Value\nConcurrency,,8\nInput length,tokens,1000\nOutput length,tokens,200\nOutput throughput,tok/s,800\nTTFT,s,0.11\nTPOT,ms,9.5\n",
        "{\"input_len\": 1000, \"output_len\": 200, \"runs\": [{\"concurrency\": 8, \"outputTokensPerSec\": 800, \"ttft_ms\": {\"p99\": 190, \"mean\": 110}, \"tpot_ms\": {\"mean\": 9.5}}]}",
    ];
    for table in tables {
        assert!(benchmark::recognises(table.as_bytes()), "{table}");
        assert_points(table, &read(table).points, &[CLOSED]);
    }
    let paced = "qps,isl,osl,tokens/s,mean ttft ms,mean tpot ms\n4,1000,200,800,110,9.5\n";
    for table in [paced.to_owned(), paced.replace("qps", "RPM").replace("\n4,", "\n240,")] {
        assert_points(&table, &read(&table).points, &[PACED]);
    }
}

#[test]
fn a_result_in_an_unknown_unit_is_named_and_usage_by_the_minute_is_no_load_test() {
    let results = read("users,TTFT (ticks),tpot_ms\n8,7,9.5\n");
    assert_eq!(results.points[0].mean_ttft_ms, None);
    assert!(results.warnings[0].contains("column TTFT (ticks) that was not read"));
    assert!(!benchmark::recognises(b"timestamp,concurrent_requests,output_tpm\n2026-03-02 10:00,40,9000\n"));
}

#[test]
fn a_table_that_its_own_figures_do_not_bear_out_is_asked_about() {
    let requests = "concurrency,ttft_ms,input_tokens\n".to_owned() + &"8,110,1000\n".repeat(40);
    let cases = [
        (
            "users,isl,osl,output tok/s,ttft_ms,tpot_ms\n8,1000,200,4800,110,9.5\n",
            "is 4,800 tokens/s at line 2, but a load of 8 clients",
        ),
        (
            "users,isl,osl,throughput,ttft_ms,tpot_ms\n8,1000,200,200,110,9.5\n",
            "may count output or all tokens",
        ),
        ("users,ttft,tpot_ms\n8,6,9.5\n", "may be seconds or ms"),
        ("users,Mean TPOT (ms)\n8,0.0095\n", "must be seconds"),
        ("lanes,avg ttft ms\n8,110\n", "\"lanes\" may be one"),
        (&requests, "single requests"),
    ];
    for (table, doubt) in cases {
        let error = benchmark::read("file", table.as_bytes()).unwrap_err();
        assert!(error.problem.contains(doubt) && !error.columns.is_empty(), "{table}{error}");
    }
}

#[test]
fn one_load_under_two_labels_or_headings_is_two_deployments() {
    let labelled = |a: &str, b: &str| {
        read(format!("build,users,mean_tpot_ms\n{a},1,8\n{a},8,9\n{b},1,5\n{b},8,6\n")).labels()
    };
    assert_eq!(labelled("bf16", "fp8"), ["bf16", "fp8"]);
    assert_eq!(labelled("run 1", "run 2").len(), 1);
    let section =
        |title: &str, ms: u32| format!("# {title}\n|users|mean_tpot_ms|\n|-|-|\n|1|{ms}|\n|8|9|\n\n");
    assert_eq!(read(section("H100", 8) + &section("H200", 6)).labels(), ["H100", "H200"]);
}

#[test]
fn another_tables_rows_are_not_read_under_this_ones_header() {
    let runs = "|Conc.|Avg TPOT(s)|Success Rate|\n|-|-|-|\n|8|0.0095|75%|\n|16|-1|0.0%|\n";
    let results = read(format!("{runs}\n|Stufe|Watt|\n|-|-|\n|8|610|\n"));
    assert_eq!(results.points.iter().map(|run| run.mean_tpot_ms).collect::<Vec<_>>(), [Some(9.5)]);
    assert!(explain::fit::problems(&results).concat().contains("25% of its requests failed"));
}

#[test]
fn what_tools_save_beside_their_results_is_skipped() {
    let files = [
        "users,mean_tpot_ms\n8,9.5\n",
        r#"{"model": "m", "concurrency": 8, "max_tokens": 200}"#,
        r#"[{"Percentiles": "10%", "TTFT (s)": 0.1, "Output (tok/s)": 90}, {"Percentiles": "90%", "TTFT (s)": 0.2, "Output (tok/s)": 110}]"#,
        r#"[{"ttft_s": 0.1, "output_throughput": 90}, {"ttft_s": 0.2, "output_throughput": 110}]"#,
    ];
    let results =
        benchmark::gather(files.map(|file| benchmark::read("file", file.as_bytes())).into()).unwrap();
    assert_eq!(results.points.len(), 1);
    assert!(results.warnings.iter().all(|warning| warning.ends_with("The file was skipped.")));
    assert!(!benchmark::recognises(b"Zeit,users,output_tokens,mean_ttft_ms\n02.03.2026 10:00,40,9000,110\n"));
}

#[test]
fn a_median_stands_in_for_a_mean_only_with_a_warning() {
    let results = read("users,ttft_p50_ms,ttft_p99_ms\n8,90,190\n");
    assert!(results.points[0].mean_ttft_ms == Some(90.0) && results.warnings[0].contains("median"));
}

#[test]
fn a_bad_row_is_skipped_with_its_line_and_column() {
    let results = read("concurrency,mean_tpot_ms\n8,9.5\n16,fast\n32,11,5\n");
    assert_eq!(results.points.len(), 1);
    assert_eq!(
        results.warnings,
        [
            "file line 3, column mean_tpot_ms: \"fast\" is not a number. The row was skipped.",
            "file line 4, 3 cells under a header of 2. The row was skipped."
        ]
    );
}

#[test]
fn no_secret_reaches_a_label_or_a_message() {
    let key = "9b1de07c55a34f6288c0be41a7d3f9e2";
    for file in [
        format!("model,note,users,mean_tpot_ms\nm?api_key={key},a,8,9.5\nm,b,16,Bearer {key}\n"),
        format!("route,users,mean_tpot_ms\n{key},8,9.5\nplain,8,12\n"),
        format!("lanes,{key},gap\n8,{key},9.5\n"),
        format!(
            "arrival_s,input_tokens,output_tokens,ttft_ms,latency_ms\n0,9,9,5,50\n1,Bearer {key},9,5,50\n"
        ),
        format!(
            r#"{{"model_id": "{key}", "completed": 8, "mean_ttft_ms": 90, "speculative_config": "{key}"}}"#
        ),
    ] {
        let shown = format!("{:?}", benchmark::read("file", file.as_bytes()));
        assert!(shown.contains("key ") && !shown.contains(&key[..12]), "{shown}");
    }
}

#[test]
fn of_several_statistics_in_a_cell_the_central_one_is_read() {
    for (names, cells) in [
        ("TTFT mean/p99 ms|TPOT (p99 / avg) ms", "90/190|14 / 9.5"),
        ("TTFT p50/p99|TPOT", "0.09/0.19 s|9.5 ms (p99 14 ms)"),
    ] {
        let run = &read(format!("|users|{names}|\n|-|-|-|\n|8|{cells}|\n")).points[0];
        assert_eq!((run.mean_ttft_ms, run.mean_tpot_ms), (Some(90.0), Some(9.5)), "{names}");
    }
}

#[test]
fn one_load_under_two_labels_is_kept_apart_unless_they_are_dates() {
    let setups = |name: &str, a: &str, b: &str| {
        read(format!("{name},concurrency,mean_tpot_ms\n{a},1,8\n{a},8,9\n{b},1,12\n{b},8,15\n"))
            .setups()
            .len()
    };
    assert_eq!([setups("bucket", "short", "long"), setups("date", "2026-03-02", "2026-03-03")], [2, 1]);
}

#[test]
fn evalscopes_first_summaries_are_read() {
    let text = "Benchmarking summary: \n Time taken for tests: 20.0 seconds\n Number of concurrency: 8\n \
        Succeed requests: 80\n Failed requests: 0\n Average latency: 2.0\n \
        Throughput(average output tokens per second): 804\n Average time to first token: 0.2\n \
        Average input tokens per request: 1000\n Average output tokens per request: 201\n \
        Average time per output token: 0.00124\n Average package per request: 200\n";
    let run = &read(text).points[0];
    assert_eq!([run.output_tokens_per_s, run.mean_ttft_ms, run.mean_tpot_ms], [804.0, 200.0, 9.0].map(Some));
}

#[test]
fn other_home_made_forms_give_the_same_runs() {
    let run = |tpot: u32| format!(r#"{{"isl": 1000, "mean_tpot_ms": {tpot}}}"#);
    for file in [
        "users   isl  Mean TPOT (ms)\n-----  ----  --------------\n    1  1000               8\n   16  1000              11\n",
        "   users   isl  tpot_ms\n0      1  1000        8\n1     16  1000       11\n",
        "|isl|users|TPOT|\n|-|-|-|\n|1000|1|8 ms/tok|\n||16|11 ms/tok|\n",
        &format!(r#"{{"c1": {}, "c16": {}}}"#, run(8), run(11)),
        &format!(r#"{{"model": "m", "results": {{"users=1": {}, "users=16": {}}}}}"#, run(8), run(11)),
    ] {
        let figures: Vec<_> = read(file)
            .points
            .iter()
            .map(|run| [run.concurrency, run.input_tokens, run.mean_tpot_ms])
            .collect();
        assert_eq!(figures, [[1.0, 1000.0, 8.0].map(Some), [16.0, 1000.0, 11.0].map(Some)], "{file}");
    }
}

#[test]
fn a_table_counts_all_its_gpus_and_leaves_disaggregated_runs_out() {
    let run = |names: &str, cells: &str| {
        read(format!("{names},users,mean_tpot_ms\n{cells},8,9\n")).points.remove(0)
    };
    for (names, cells) in [("tp,pp", "TP4,4"), ("tp,replicas", "8,2"), ("nodes,gpus_per_node", "2,8")] {
        assert_eq!(run(names, cells).setup.gpus, Some(16), "{names}");
    }
    assert!(run("prefill_tp,decode_tp", "4,8").left_out);
    assert!(!run("prefill_tp,decode_tp,disagg", "8,8,false").left_out);
}

#[test]
fn a_setting_in_numbers_keeps_runs_apart_but_a_repeat_does_not() {
    let setups = |a: u32, b: u32| {
        read(format!("n,users,mean_tpot_ms\n{a},1,8\n{a},8,9\n{b},1,12\n{b},8,15\n")).setups().len()
    };
    assert_eq!([setups(64, 256), setups(1, 2)], [2, 1]);
}

#[test]
fn servers_side_by_side_are_asked_about() {
    let file = b"users,vLLM output tok/s,SGLang output tok/s\n1,120,140\n16,1300,1500\n";
    let doubt = benchmark::read("file", file).unwrap_err();
    assert!(doubt.problem.contains("both") && doubt.columns.len() == 3, "{doubt}");
}
