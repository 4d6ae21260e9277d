//! The exported rules, run by Prometheus's own tool on the metrics that vLLM would give.

use std::{collections::BTreeMap, fs, io::Write, process::Command};

use loadline::{
    engine::{
        design::Design,
        scenario::Scenario,
        sim::{Row, Simulation},
        study::trial::{Period, Trial},
        workload::Workload,
    },
    formats::deploy::alert_rules,
};
use serde_json::{Value, json};

use crate::{API, NO_GPUS, common::with, estimate, hourly, settled};

/// Ten replicas that each write 100 tokens a second or read 2,000. A request of [`hourly`] takes 5.5 s of one.
const TEN: &str =
    "deployment.flat.input_tokens_per_s=2000 fleet.reserved_replicas=10 fleet.max_burst_replicas=0";
const TTFT_EDGES: [&str; 6] = ["0.75", "1.0", "2.5", "5.0", "7.5", "+Inf"];
const TPOT_EDGES: [&str; 5] = ["0.025", "0.05", "0.075", "0.1", "+Inf"];

/// What each counter gains in each minute, and each gauge's value.
#[derive(Default)]
struct Metrics {
    counters: BTreeMap<String, BTreeMap<usize, f64>>,
    kv_shares: Vec<f64>,
}

impl Metrics {
    fn add(&mut self, counter: &str, minute: usize, amount: f64) {
        *self.counters.entry(format!("vllm:{counter}")).or_default().entry(minute).or_default() += amount;
    }

    fn observe(&mut self, histogram: &str, edges: &[&str], minute: usize, seconds: f64, requests: f64) {
        for edge in edges {
            let within = if seconds <= edge.parse().unwrap() { requests } else { 0.0 };
            self.add(&format!("{histogram}_bucket{{le=\"{edge}\"}}"), minute, within);
        }
    }

    /// Forty minutes that are all alike.
    fn steady(fill: impl Fn(&mut Self, usize)) -> Self {
        let mut metrics = Self::default();
        (0..40).for_each(|minute| fill(&mut metrics, minute));
        metrics
    }

    /// Of the GPUs in one simulation.
    fn simulated(workload: &Workload, design: &Design, period: Period) -> Self {
        let trial = Trial { seed: 7, ..Trial::new(workload.settings(), *design, period) };
        let mut simulation = Simulation::new(trial.system(workload));
        simulation.keep_rows();
        simulation.advance(u64::MAX);
        let rows: Vec<Row> = simulation.take_rows().collect();
        let (report, mut metrics) = (simulation.finish(), Self::default());
        let (first_s, requests) = (rows[0].arrival_s, 1.0 / report.fraction);
        for row in rows {
            let Some((ttft_ms, latency_ms)) = row.times_ms else { continue };
            let tpot_ms = (latency_ms - ttft_ms) / f64::from(row.output_tokens.max(2) - 1);
            // Only a provider writes at exactly its assumed pace.
            if workload.settings().providers.iter().any(|provider| (provider.tpot_ms - tpot_ms).abs() < 1e-6)
            {
                continue;
            }
            let [begun, ended] =
                [ttft_ms, latency_ms].map(|ms| ((row.arrival_s - first_s + ms / 1e3) / 60.0) as usize);
            metrics.add("prompt_tokens_total", begun, requests * f64::from(row.input_tokens));
            metrics.add("generation_tokens_total", ended, requests * f64::from(row.output_tokens));
            metrics.observe("time_to_first_token_seconds", &TTFT_EDGES, begun, ttft_ms / 1e3, requests);
            metrics.observe(
                "request_time_per_output_token_seconds",
                &TPOT_EDGES,
                ended,
                tpot_ms / 1e3,
                requests,
            );
        }
        let series = &report.series;
        let kv_share = |minute: u32| {
            series.buckets.get((f64::from(minute) * 60.0 / series.step_s) as usize).map(|it| it.kv_share)
        };
        Self { kv_shares: (0..).map_while(kv_share).collect(), ..metrics }
    }

    /// Of the alerts whose names match `among`, exactly the `expected` must fire at some time.
    #[track_caller]
    fn assert_fire(&self, rules: &str, among: &str, expected: &[&str]) {
        if Command::new("promtool").arg("--version").output().is_err() {
            assert!(std::env::var_os("CI").is_none(), "CI must have promtool");
            _ = writeln!(std::io::stderr(), "skipped the alert rules: promtool is not installed");
            return;
        }
        let minutes = *self.counters.values().flat_map(BTreeMap::keys).max().unwrap();
        let series = |name: &str, values: Vec<f64>| json!({ "series": name, "values": values.iter().map(f64::to_string).collect::<Vec<_>>().join(" ") });
        let counters = self.counters.iter().map(|(name, gains)| {
            let totals = (0..=minutes).scan(0.0, |total, minute| {
                *total += gains.get(&minute).unwrap_or(&0.0);
                Some(*total)
            });
            series(name, totals.collect())
        });
        let gauge =
            (!self.kv_shares.is_empty()).then(|| series("vllm:kv_cache_usage_perc", self.kv_shares.clone()));
        let fired =
            |name: &&str| json!({ "labels": format!("{{alertname=\"Loadline{name}\"}}"), "value": 1 });
        let firing = format!("ALERTS{{alertstate=\"firing\", alertname=~\"Loadline({among})\"}}");
        let test = json!({ "rule_files": ["alerts.yml"], "tests": [{
            "interval": "1m",
            "input_series": counters.chain(gauge).collect::<Value>(),
            "promql_expr_test": [{
                "expr": format!("max by (alertname) (max_over_time({firing}[{minutes}m]))"),
                "eval_time": format!("{minutes}m"),
                "exp_samples": expected.iter().map(fired).collect::<Value>(),
            }],
        }] });
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("alerts.yml"), rules).unwrap();
        fs::write(folder.path().join("test.yml"), test.to_string()).unwrap();
        for args in [["check", "rules", "alerts.yml"], ["test", "rules", "test.yml"]] {
            let output = Command::new("promtool").args(args).current_dir(&folder).output().unwrap();
            let [out, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
            assert!(output.status.success(), "{out}{errors}{rules}");
        }
    }
}

/// For [`TEN`] replicas of which the plan uses a tenth.
fn rules_of_an_idle_fleet() -> String {
    let workload = hourly(&[1.0; 4], TEN);
    alert_rules(&workload, &estimate(&workload)).unwrap().text
}

#[test]
fn gpu_use_is_the_time_that_tokens_take_unless_they_were_cached() {
    // 500 answer tokens a second keep five replicas busy, and 8,000 prompt tokens four more, or 0.4 if nine in ten are cached.
    let with_cached = |cached_per_s: f64| {
        Metrics::steady(|metrics, minute| {
            metrics.add("generation_tokens_total{pod=\"a\"}", minute, 200.0 * 60.0);
            metrics.add("generation_tokens_total{pod=\"b\"}", minute, 300.0 * 60.0);
            metrics.add("prompt_tokens_total", minute, 8e3 * 60.0);
            metrics.add("prompt_tokens_cached_total", minute, cached_per_s * 60.0);
            metrics.kv_shares.push(0.75);
        })
    };
    let rules = rules_of_an_idle_fleet();
    with_cached(0.0).assert_fire(
        &rules,
        ".*",
        &["GpuWatch", "GpuOrder", "GpuUrgent", "KvMemoryWatch", "KvMemoryOrder"],
    );
    with_cached(7.2e3).assert_fire(&rules, "Gpu.*", &["GpuWatch"]);
}

#[test]
fn latency_is_judged_at_a_real_edge() {
    let rules = rules_of_an_idle_fleet();
    assert!(rules.contains("Over 2% of requests take more than 2.5 s to the first token."), "{rules}");
    for (slow, all, expected) in [
        (0.0, 100.0, &[][..]),
        (1.0, 100.0, &[]),
        (0.5, 2.0, &[]),
        (3.0, 100.0, &["FirstToken", "NextToken", "QueueWait"]),
    ] {
        let metrics = Metrics::steady(|metrics, minute| {
            for (requests, ttft_s, tpot_s) in [(all - slow, 1.1, 0.049), (slow, 3.0, 0.051)] {
                metrics.observe("time_to_first_token_seconds", &TTFT_EDGES, minute, ttft_s, requests);
                metrics.observe(
                    "request_queue_time_seconds",
                    &["1.5", "2.0", "2.5", "+Inf"],
                    minute,
                    ttft_s,
                    requests,
                );
                metrics.observe(
                    "request_time_per_output_token_seconds",
                    &TPOT_EDGES,
                    minute,
                    tpot_s,
                    requests,
                );
            }
        });
        metrics.assert_fire(&rules, ".*", expected);
    }
}

#[test]
fn the_sample_fires_nothing_as_planned_and_fires_when_overloaded() {
    let (sample, workload) = (Scenario::sample(), Workload::new(&Scenario::sample(), None));
    let plan = settled(&workload).outcome;
    let rules = alert_rules(&workload, &plan).unwrap().text;
    Metrics::simulated(&workload, &plan.design, Period::Busiest).assert_fire(&rules, ".*", &[]);
    let busier =
        Workload::new(&Scenario { settings: with(&sample.settings, "demand.scale=3"), ..sample }, None);
    Metrics::simulated(&busier, &plan.design, Period::Busiest).assert_fire(
        &rules,
        "FirstToken",
        &["FirstToken"],
    );
}

#[test]
fn a_small_share_of_slow_requests_fires_once_it_outlasts_the_plans_own_bad_stretch() {
    // One hour of 300 is a fifth too much for the fleet, which still meets its target.
    let mut need = [1.0; 300];
    need[9] = 11.0;
    let workload = hourly(&need, &format!("{TEN} target.percentile=95"));
    let rules = alert_rules(&workload, &estimate(&workload)).unwrap().text;
    for (minutes, expected) in [(60, &[][..]), (240, &["FirstTokenLasting"])] {
        let mut metrics = Metrics::default();
        for minute in 0..minutes {
            metrics.observe("time_to_first_token_seconds", &TTFT_EDGES, minute, 1.1, 80.0);
            metrics.observe("time_to_first_token_seconds", &TTFT_EDGES, minute, 3.0, 20.0);
        }
        metrics.assert_fire(&rules, ".*", expected);
    }
}

#[test]
fn recommended_fleets_fire_nothing_in_their_whole_period_and_fire_when_overloaded() {
    let need = [4.0, 6.0, 12.0, 20.0, 20.0, 9.0, 4.0, 4.0];
    let api = format!("{API} providers.0.requests_per_minute=150");
    for keys in ["", "fleet.max_burst_replicas=0", "demand.burst.preset=chat deployment.kv_tokens=8000", &api]
    {
        let workload = hourly(&need, keys);
        let plan = settled(&workload).outcome;
        let rules = alert_rules(&workload, &plan).unwrap().text;
        Metrics::simulated(&workload, &plan.design, Period::All).assert_fire(&rules, ".*", &[]);
        let overloaded = hourly(&need.map(|need| 4.0 * need), keys);
        Metrics::simulated(&overloaded, &plan.design, Period::All).assert_fire(
            &rules,
            "FirstToken",
            &["FirstToken"],
        );
    }
}

#[test]
fn a_plan_with_no_gpus_has_no_rules() {
    let workload = hourly(&[1.0], NO_GPUS);
    assert!(alert_rules(&workload, &estimate(&workload)).is_err());
}
