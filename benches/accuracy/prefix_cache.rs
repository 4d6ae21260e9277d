//! The prefix cache: its hit rates, the flow model's cost with it, and what it costs the simulator.

use std::{fmt::Write, fs, time::Instant};

use loadline::engine::{
    bill::Cost,
    demand::usage::Usage,
    design::Design,
    flow::Flow,
    scenario::{Scenario, Settings},
    stats::Ranked,
    study::evaluator::Outcome,
    verdict::judged_share,
    workload::Workload,
};

use crate::{
    fleet::{simulation, usage, with, workload},
    sweeps::Corpus,
};

/// By a plain LRU replay, for a cache of so many tokens.
const MOONCAKE_HITS: [(f64, f64); 6] =
    [(3e5, 4.3), (1e6, 5.4), (3e6, 13.9), (1e7, 29.1), (3e7, 36.6), (1e12, 37.4)];
const ONE_AT_A_TIME: &str = "
    deployment = { max_batch = 1, step_ms = { fixed = 1e-6 } }
    fleet = { reserved_replicas = 1, max_burst_replicas = 0 }";
const FLEETS: [&str; 2] = [
    "fleet.reserved_percentile=50 fleet.burst_percentile=100 fleet.safety_factor=1.5",
    "fleet.reserved_percentile=10 fleet.burst_percentile=100 fleet.safety_factor=2 fleet.provisioning_minutes=3 \
     autoscaler.target_use=0.6",
];
const API: &str = "providers.0.input_per_million=0.15 providers.0.output_per_million=0.6";

fn mooncake(corpus: &Corpus) -> Usage {
    usage(&fs::read_to_string(corpus.file("../usage/real/mooncake-conversation.jsonl")).unwrap())
}

/// The coding agent's sessions, begun a minute apart and cut off after twelve hours.
fn agent(corpus: &Corpus) -> Usage {
    let mut log = "time_s,session,input_tokens,output_tokens\n".to_owned();
    for row in csv::Reader::from_path(corpus.file("../fleets/agent-sessions.csv")).unwrap().records() {
        let row = row.unwrap();
        let time_s = 60.0 * row[0].parse::<f64>().unwrap() + row[1].parse::<f64>().unwrap();
        if time_s < 43_200.0 {
            writeln!(log, "{time_s},{},{},{}", &row[0], &row[3], &row[5]).unwrap();
        }
    }
    usage(&log)
}

fn settings(text: &str) -> Settings {
    Settings::from_document(toml::from_str(text).unwrap()).unwrap()
}

fn example(keys: &str) -> Workload {
    let settings = with(&settings(include_str!("../../examples/coding-agent.toml")), keys);
    Workload::new(&Scenario { settings, profile: None }, None)
}

pub fn print_hit_rates(corpus: &Corpus) {
    println!("\nMooncake's conversations through one cache (target: within 1 point)");
    println!(
        "  {:>14}{:>12}{:>12}{:>14}{:>14}",
        "Tokens", "Plain LRU", "Replayed", "From summary", "Closed form"
    );
    let usage = mooncake(corpus);
    for (tokens, expected) in MOONCAKE_HITS {
        let replayed =
            workload(&with(&settings(ONE_AT_A_TIME), &format!("deployment.kv_tokens={tokens}")), &usage);
        let drawn = Workload::new(&replayed.scenario, None);
        let [replayed, summary] = [&replayed, &drawn].map(|it| 100.0 * simulation(it).finish().cached_share);
        let formula = 100.0 * drawn.need.mix.cached_share();
        println!("  {tokens:>14}{expected:>11.1}%{replayed:>11.1}%{summary:>13.1}%{formula:>13.1}%");
    }
}

pub fn print_flow(corpus: &Corpus) {
    println!("\nThe flow model with a cache, against a whole simulation");
    println!("  {:<48}{:>10}{:>8}{:>9}{:>11}{:>8}", "", "a month", "error", "missed", "simulated", "cached");
    let on_log = |usage: &Usage, keys: &str| workload(&with(&Scenario::blank().settings, keys), usage);
    let demands = [
        ("Estimate", example("demand.estimate.days=2")),
        ("Agent log", on_log(&agent(corpus), "demand.scale=10 target.ttft_ms=30000")),
        ("Mooncake log", on_log(&mooncake(corpus), "demand.scale=6 target.ttft_ms=10000")),
    ];
    let (mut errors, mut wrong_passes) = (Vec::new(), 0);
    for (name, demand) in &demands {
        for case in 0..8 {
            let (fleet, by, api) =
                (FLEETS[case % 2], ["prefix", "least_loaded"][case / 4], ["", API][case / 2 % 2]);
            let workload = demand
                .with_settings(with(demand.settings(), &format!("{fleet} router.replica_by={by} {api}")));
            let (design, report) = (Design::fixed(&workload).unwrap(), simulation(&workload).finish());
            let (estimate, settings) =
                (Outcome::estimate(&Flow::new(&workload), &design), workload.settings());
            let cost = Cost::of(&workload, design.fleet, &report.evaluation).per_month;
            let (error, missed) =
                (estimate.cost.per_month / cost - 1.0, judged_share(settings, &report.evaluation));
            errors.push(100.0 * error.abs());
            wrong_passes += u32::from(estimate.judged_share <= 0.01 && missed > 0.03);
            let (reserved, burst) = (design.fleet.reserved_replicas, design.fleet.max_burst_replicas);
            let label =
                format!("{name}, {by}, {reserved}+{burst}{}", if api.is_empty() { "" } else { ", API" });
            let [error, estimated, missed, cached] =
                [error, estimate.judged_share, missed, report.cached_share].map(|it| 100.0 * it);
            println!("  {label:<48}{cost:>10.0}{error:>7.1}%{estimated:>8.2}%{missed:>10.2}%{cached:>7.0}%");
        }
    }
    let errors = Ranked::new(errors);
    println!(
        "  Error in cost, median (target 3%) and worst (10%): {:.1}%, {:.1}%",
        errors.percentile(50.0),
        errors.max()
    );
    println!("  Passed at 1%, and missed over 3% (target: none): {wrong_passes}");
}

pub fn print_speed() {
    println!("\nThe simulator with sessions, over its speed with nothing shared (target: 0.5)");
    let fleet = "demand.estimate.days=1 demand.scale=4 deployment.speed=4 fleet.reserved_replicas=32 fleet.max_burst_replicas=0";
    let rate = |keys: &str| {
        let workload = example(&format!("{fleet} {keys}"));
        let once = |_| {
            let start = Instant::now();
            simulation(&workload).finish().requests.offered as f64 / start.elapsed().as_secs_f64()
        };
        (0..3).map(once).fold(0.0, f64::max)
    };
    let feature = "demand.estimate.features.0";
    let unshared = format!("{feature}.turns=1 {feature}.system_prompt_tokens=0");
    let [in_full, typed] =
        [0.0, 0.95].map(|share| rate(&format!("{unshared} {feature}.cached_share={share}")));
    println!("  {:<14}{:>24}{:>24}", "", "Prompts read in full", "95% taken as cached");
    for by in ["prefix", "least_loaded"] {
        let found = rate(&format!("router.replica_by={by}"));
        println!("  {by:<14}{:>24.2}{:>24.2}", found / in_full, found / typed);
    }
}
