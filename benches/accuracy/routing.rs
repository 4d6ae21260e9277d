//! llm-d's four replicas under three routers, predicted from a step cost that was fitted under one of them.

use std::fmt::Write;

use loadline::engine::{
    demand::usage::Usage,
    fit::Spread,
    random::{Purpose, Random},
    scenario::Settings,
    serving::hardware::{
        Deployment, Specs, StepCost,
        presets::{CATALOGUE, DEPLOYMENTS},
    },
    stats::sort_by,
};

use crate::{
    fleet::{end_s, replay, usage, with},
    sweeps::Corpus,
};

/// A block is as long as a question. Nobody gave up waiting.
const SET_UP: &str = "usage.block_tokens=1000 fleet.reserved_replicas=4 fleet.max_burst_replicas=0 \
    deployment.gpus_per_replica=4 deployment.kv_tokens=461376 deployment.max_batch=1024 overload.timeout_s=3000";
const GROUPS: u64 = 83;
const PROMPTS: u64 = 3 * GROUPS;
/// The client counts this many of the 1,000 tokens that it asks for.
const COUNTED_TOKENS: f64 = 950.0;
const WARM_UP: (f64, f64) = (9.0, 30.0);
/// A stage waits for the last answer of the one before. Caches do not age, so any longer pause does as well.
const STAGE_S: f64 = 1_000.0;
const SEEDS: u64 = 3;

#[derive(serde::Deserialize)]
struct Stage {
    router: String,
    rate: f64,
    duration_s: f64,
    output_tokens_per_s: f64,
    ttft_mean_s: f64,
}

/// The tool shuffles the prompts once and then goes round them.
fn log(stages: &[&Stage], seed: u64) -> Usage {
    let (mut random, mut log) = (Random::new(seed, Purpose::Sampling), String::new());
    let mut prompts: Vec<_> = (0..PROMPTS).map(|prompt| (random.bits(), prompt)).collect();
    prompts.sort_unstable();
    let mut prompts = prompts.into_iter().cycle();
    let loads = [WARM_UP].into_iter().chain(stages.iter().map(|stage| (stage.rate, stage.duration_s)));
    for (stage, (rate, duration_s)) in (0..).map(f64::from).zip(loads) {
        let time_s = |_| stage * STAGE_S + duration_s * random.bits() as f64 / u64::MAX as f64;
        let mut times_s: Vec<f64> = (0..(rate * duration_s) as u32).map(time_s).collect();
        sort_by(&mut times_s, f64::total_cmp);
        for (time_s, (_, prompt)) in times_s.into_iter().zip(&mut prompts) {
            let ids = format!("{}{prompt}", format!("{} ", prompt % GROUPS).repeat(8));
            writeln!(log, "{time_s},9000,1000,{ids}").unwrap();
        }
    }
    usage(&format!("time_s,input_tokens,output_tokens,hash_ids\n{log}"))
}

/// Each stage's throughput and mean TTFT, as means over the logs.
fn predict(settings: &Settings, stages: &[&Stage], logs: &[Usage]) -> Vec<[f64; 2]> {
    let mut means = vec![[0.0; 2]; stages.len()];
    for (seed, log) in (1..).zip(logs) {
        let (_, rows) = replay(&Settings { seed, ..settings.clone() }, log);
        let by_stage = rows.chunk_by(|a, b| b.arrival_s - a.arrival_s < 0.5 * STAGE_S).skip(1);
        for (mean, rows) in means.iter_mut().zip(by_stage) {
            let (count, length_s) =
                (rows.len() as f64, rows.iter().map(end_s).fold(0.0, f64::max) - rows[0].arrival_s);
            let ttft_s: f64 = rows.iter().filter_map(|row| Some(1e-3 * row.times_ms?.0)).sum();
            mean[0] += count * COUNTED_TOKENS / length_s / logs.len() as f64;
            mean[1] += ttft_s / count / logs.len() as f64;
        }
    }
    means
}

/// Under `precise` nearly nothing is read, so those runs cannot tell the cost of prefill. It stays as in `cost`, and the
/// costs of decoding and of a request are fitted.
fn fitted(base: &Settings, cost: StepCost, stages: &[&Stage], logs: &[Usage]) -> Settings {
    let settings = |[fixed, by_batch, by_context, overhead]: [f64; 4]| {
        let step_ms = Some(StepCost {
            fixed: fixed * cost.fixed,
            per_sequence: by_batch * cost.per_sequence,
            per_sqrt_sequence: by_batch * cost.per_sqrt_sequence,
            per_kv_token: by_context * cost.per_kv_token,
            request_overhead: overhead * cost.request_overhead,
            ..cost
        });
        Settings {
            deployment: Deployment { step_ms, ..base.deployment.clone() },
            ..with(base, "router.replica_by=prefix")
        }
    };
    let loss = |factors: [f64; 4]| -> f64 {
        let errors =
            predict(&settings(factors), stages, logs).into_iter().zip(stages).map(|(found, stage)| {
                // A TTFT is measured far less exactly than a throughput.
                libm::log(found[0] / stage.output_tokens_per_s).abs()
                    + 0.2 * libm::log(found[1] / stage.ttft_mean_s).abs()
            });
        errors.sum()
    };
    let mut best = ([1.0; 4], loss([1.0; 4]));
    for step in [2.0, 1.4, 1.2, 1.1, 1.05] {
        let near = |from: [f64; 4]| {
            let moved = move |index: usize| {
                std::array::from_fn(|at| {
                    from[at] * if at != index / 2 { 1.0 } else { [step, 1.0 / step][index % 2] }
                })
            };
            (0..8).map(moved).map(|factors| (factors, loss(factors))).min_by(|a, b| a.1.total_cmp(&b.1))
        };
        while let Some(better) = near(best.0).filter(|near| near.1 < best.1 - 1e-3) {
            best = better;
        }
    }
    settings(best.0)
}

pub fn print(corpus: &Corpus) {
    let preset = DEPLOYMENTS.iter().find(|it| it.label() == "Llama-3.1-70B-Instruct on 4 × H100").unwrap();
    let specs = Specs::default()
        .with_gpu(CATALOGUE.gpu("H100").unwrap())
        .with_model(CATALOGUE.model("Llama 3.1 70B").unwrap());
    let estimate = Deployment { gpus_per_replica: Some(4), specs: Some(specs), ..Deployment::default() };
    print_from(corpus, "the preset", preset.model().step_ms);
    print_from(corpus, "specifications", estimate.model().step_ms);
}

fn print_from(corpus: &Corpus, source: &str, cost: StepCost) {
    let mut file = csv::Reader::from_path(corpus.file("../fleets/prefix-routing.csv")).unwrap();
    let all: Vec<Stage> = file.deserialize().map(Result::unwrap).collect();
    let of = |router: &str| all.iter().filter(|stage| stage.router == router).collect::<Vec<_>>();
    let logs: Vec<Usage> = (1..=SEEDS).map(|seed| log(&of("precise"), seed)).collect();
    let settings = fitted(&with(&Settings::default(), SET_UP), cost, &of("precise"), &logs[..1]);
    println!("\nFour replicas under three routers, fitted on `precise` with prefill from {source}");
    println!("  Measured, and the mean of {SEEDS} simulations");
    println!("  {:<10}{:>6}{:>22}{:>22}", "", "Rate", "Output tokens/s", "Mean TTFT, s");
    let mut unseen = Vec::new();
    for (router, by) in [("precise", "prefix"), ("random", "random"), ("load", "least_loaded")] {
        let found = predict(&with(&settings, &format!("router.replica_by={by}")), &of(router), &logs);
        for ([tokens, ttft_s], stage) in found.into_iter().zip(of(router)) {
            let Stage { rate, output_tokens_per_s, ttft_mean_s, .. } = *stage;
            println!(
                "  {router:<10}{rate:>6}{output_tokens_per_s:>14.0}{tokens:>8.0}{ttft_mean_s:>14.2}{ttft_s:>8.2}"
            );
            let errors = (
                tokens / output_tokens_per_s - 1.0,
                libm::log(ttft_s / ttft_mean_s),
                (ttft_s < 2.0) == (ttft_mean_s < 2.0),
            );
            unseen.extend((router != "precise").then_some(errors));
        }
    }
    let median = |error: fn(&(f64, f64, bool)) -> f64| Spread::of(unseen.iter().map(error)).unwrap().median;
    println!("  Throughput, median error (target 8%): {:.1}%", 100.0 * median(|errors| errors.0));
    println!("  Mean TTFT, median factor (target 1.3): {:.2}", libm::exp(median(|errors| errors.1)));
    println!(
        "  On the right side of 2 s (target 17): {} of {}",
        unseen.iter().filter(|it| it.2).count(),
        unseen.len()
    );
}
