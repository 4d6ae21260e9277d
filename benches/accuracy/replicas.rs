//! Closed loops on two to eight replicas, predicted from a fit on one.

use loadline::engine::{
    fit::{Point, Spread},
    scenario::Settings,
    serving::hardware::Deployment,
    stats::sort_by,
};

use crate::{
    fleet::{end_s, replay, usage, with},
    sweeps::{Corpus, fit},
};

/// The requests that each client sends, as is usual.
const ROUNDS: usize = 10;

#[derive(serde::Deserialize)]
struct Run {
    gpus_per_replica: u32,
    replicas: u32,
    input_tokens: f64,
    output_tokens: f64,
    concurrency: usize,
    requests_per_s: f64,
    ttft_mean_ms: f64,
    tpot_mean_ms: f64,
}

impl Run {
    fn point(&self) -> Point {
        Point {
            concurrency: Some(self.concurrency as f64),
            input_tokens: Some(self.input_tokens),
            output_tokens: Some(self.output_tokens),
            completed_per_s: Some(self.requests_per_s),
            mean_ttft_ms: Some(self.ttft_mean_ms),
            mean_tpot_ms: Some(self.tpot_mean_ms),
            ..Point::default()
        }
    }

    /// A fleet replays a log, so the loop is closed by replaying it again and again: each time one more round of
    /// requests is sent when the round before ends.
    fn simulated_per_s(&self, deployment: &Deployment) -> f64 {
        let keys = format!(
            "fleet.reserved_replicas={} fleet.max_burst_replicas=0 overload.timeout_s=10000",
            self.replicas
        );
        let settings = with(&Settings { deployment: deployment.clone(), ..Settings::default() }, &keys);
        let first: Vec<f64> = (0..self.concurrency).map(|client| 1e-3 * client as f64).collect();
        let mut ends_s = Vec::new();
        for _ in 0..2 * ROUNDS {
            let sent = first.iter().chain(&ends_s).take(ROUNDS * self.concurrency).zip(0..);
            let row = |(time_s, id)| format!("{time_s},{id},{},{}\n", self.input_tokens, self.output_tokens);
            let log = format!(
                "time_s,request_id,input_tokens,output_tokens\n{}",
                sent.map(row).collect::<String>()
            );
            ends_s = replay(&settings, &usage(&log)).1.iter().map(end_s).collect();
            sort_by(&mut ends_s, f64::total_cmp);
        }
        ends_s.len() as f64 / ends_s[ends_s.len() - 1]
    }
}

pub fn print(corpus: &Corpus) {
    let mut file = csv::Reader::from_path(corpus.file("../fleets/replicas.csv")).unwrap();
    let runs: Vec<Run> = file.deserialize().map(Result::unwrap).collect();
    println!("\nSeveral replicas, from a fit on one: error in throughput at each concurrency");
    let mut errors = Vec::new();
    for runs in runs.chunk_by(|a, b| a.gpus_per_replica == b.gpus_per_replica) {
        let (one, more) = runs.split_at(runs.partition_point(|run| run.replicas == 1));
        let deployment = fit(one.iter().map(Run::point)).deployment;
        for runs in more.chunk_by(|a, b| a.replicas == b.replicas) {
            print!("  {} replicas of {} GPUs", runs[0].replicas, runs[0].gpus_per_replica);
            for run in runs {
                errors.push(run.simulated_per_s(&deployment) / run.requests_per_s - 1.0);
                print!("{:>+8.1}%", 100.0 * errors[errors.len() - 1]);
            }
            println!();
        }
    }
    let Spread { median, p90 } = Spread::of(errors.iter().copied()).unwrap();
    println!(
        "  Over {} runs, median (target 8%) and 90th percentile: {:.1}%, {:.1}%",
        errors.len(),
        100.0 * median,
        100.0 * p90
    );
}
