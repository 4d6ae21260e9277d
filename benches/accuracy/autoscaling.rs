//! Autoscaled runs of a real fleet under KEDA, predicted from a step cost that was fitted on one replica.

use std::{path::Path, sync::Arc};

use loadline::engine::{
    demand::usage::{Figures, Labels, Request, Rows, Usage},
    design::Design,
    fit::{Answers, Arrivals, Fit, Point, Spread},
    random::{Purpose, Random},
    scenario::{Scenario, Settings},
    serving::hardware::Deployment,
    sim::{Row, Simulation},
    study::trial::{Period, Trial},
    workload::Workload,
};

/// The set-up as its source gives it. A replica was ready after 2 to 4 minutes, and this takes the middle.
const SET_UP: &str = "
    demand.window = '1m'
    deployment = { gpus_per_replica = 1, max_batch = 128, kv_tokens = 380000, step_token_budget = 8192 }
    fleet = { reserved_replicas = 0, max_burst_replicas = 6, provisioning_minutes = 3 }
    [autoscaler]
    metric = 'tokens'
    look_ahead = false
    output_weight = 3.3
    replica_tokens_per_s = 11086
    target_use = 1
    catch_up_s = 0
    min_replicas = 1
    scale_down_minutes = 5
    step_up = { replicas = 1, period_s = 180 }
    step_down = { replicas = 1, period_s = 300 }
";
/// Prompt and answer, and how long the client waits.
const SHAPES: [(u32, u32, f64); 3] = [(8192, 256, 60.0), (2048, 2048, 157.0), (256, 4096, 311.0)];
/// Each run begins on an idle fleet, so this much quiet comes before it.
const QUIET_S: f64 = 600.0;
const SEEDS: u64 = 3;

#[derive(serde::Deserialize)]
struct Phase {
    run: String,
    scaling: String,
    start_s: f64,
    end_s: f64,
    mix: String,
    sent: u32,
    attainment: f64,
    ttft_p50_s: Option<f64>,
    ttft_p90_s: Option<f64>,
    tpot_p50_ms: Option<f64>,
    tpot_p90_ms: Option<f64>,
    requested_replica_s: f64,
    router_limited: u8,
}

impl Phase {
    fn shapes(&self) -> Vec<(u32, u32, f64)> {
        let is_sent = |(input, output, _): &_| self.mix == "blend" || self.mix == format!("{input}:{output}");
        SHAPES.into_iter().filter(is_sent).collect()
    }

    /// As a run of a load test, if it is of one shape on one replica that kept up.
    fn point(&self) -> Option<Point> {
        // The file has percentiles only. This is the mean of a lognormal that has the same two.
        let mean = |p50: f64, p90: f64| p50 * libm::exp(0.5 * libm::pow(libm::log(p90 / p50) / 1.2816, 2.0));
        let [(input, output, _)] = self.shapes()[..] else { return None };
        let ttft_p90_s = self.ttft_p90_s.filter(|ttft_s| *ttft_s < 2.0 && self.run.starts_with("knee"))?;
        Some(Point {
            arrivals: Some(Arrivals::Poisson),
            request_rate: Some(f64::from(self.sent) / (self.end_s - self.start_s)),
            num_requests: Some(self.sent.into()),
            input_tokens: Some(input.into()),
            output_tokens: Some(output.into()),
            length_spread: Some(0.0),
            mean_ttft_ms: Some(1e3 * mean(self.ttft_p50_s?, ttft_p90_s)),
            mean_tpot_ms: Some(mean(self.tpot_p50_ms?, self.tpot_p90_ms?)),
            ..Point::default()
        })
    }
}

/// Prints each phase, and returns the median errors: of billed time as a share, and of attainment.
pub fn print(file: &Path) -> (f64, f64) {
    let phases: Vec<Phase> =
        csv::Reader::from_path(file).unwrap().deserialize().map(Result::unwrap).collect();
    let mut settings = Settings::from_document(toml::from_str(SET_UP).unwrap()).unwrap();
    let ladders = phases.iter().filter_map(Phase::point).collect();
    let fit = Fit::new(&ladders, &Answers::default(), &settings.deployment).unwrap();
    settings.deployment = Deployment { step_ms: fit.deployment.step_ms, ..settings.deployment };

    println!(
        "\nAutoscaled runs under KEDA, from a fit on one replica: measured, and the mean of {SEEDS} simulations"
    );
    println!("  {:<16}{:>8}{:>22}{:>22}", "", "From, s", "Billed replica-s", "Attainment");
    let mut errors = Vec::new();
    for run in phases.chunk_by(|a, b| a.run == b.run).filter(|run| run[0].scaling == "autoscaled") {
        let simulated: Vec<_> = (1..=SEEDS).map(|seed| simulate(&settings, run, seed)).collect();
        for (index, phase) in run.iter().enumerate().filter(|(_, phase)| phase.router_limited == 0) {
            let mean =
                |figure: usize| simulated.iter().map(|run| run[index][figure]).sum::<f64>() / SEEDS as f64;
            let (billed_s, attainment) = (mean(0), mean(1));
            errors.push([billed_s / phase.requested_replica_s - 1.0, attainment - phase.attainment]);
            let Phase { run, start_s, requested_replica_s, attainment: measured, .. } = phase;
            println!(
                "  {run:<16}{start_s:>8}{requested_replica_s:>14}{billed_s:>8.0}{measured:>14.3}{attainment:>8.3}"
            );
        }
    }
    let [billed, attainment] = [0, 1].map(|figure| Spread::of(errors.iter().map(|it| it[figure])).unwrap());
    println!("  Error over {} phases, median (90th percentile)", errors.len());
    println!(
        "  Billed replica time (target 10%): {:.1}% ({:.1}%)",
        100.0 * billed.median,
        100.0 * billed.p90
    );
    println!(
        "  Attainment (target 10 points): {:.1} ({:.1})",
        100.0 * attainment.median,
        100.0 * attainment.p90
    );
    (billed.median, attainment.median)
}

/// Each phase's billed replica-seconds and attainment.
fn simulate(settings: &Settings, run: &[Phase], seed: u64) -> Vec<[f64; 2]> {
    let (mut settings, usage) = (settings.clone(), sent(run, seed));
    settings.overload.timeout_s = run[0].shapes().iter().map(|shape| shape.2).fold(0.0, f64::max);
    let (profile, log) = (usage.profile(&settings.usage, settings.demand.window), usage.log(&settings.usage));
    let workload = Workload::new(&Scenario { settings, profile: Some(Arc::new(profile)) }, log);
    let trial = Trial::new(workload.settings(), Design::fixed(&workload).unwrap(), Period::All);
    let mut simulation = Simulation::new(trial.system(&workload));
    simulation.keep_rows();
    simulation.advance(u64::MAX);
    let rows: Vec<Row> = simulation.take_rows().collect();
    let series = simulation.finish().series;
    let is_on_target = |row: &&Row| {
        row.times_ms.is_some_and(|(ttft_ms, latency_ms)| {
            ttft_ms <= 2e3 && latency_ms - ttft_ms <= 50.0 * f64::from(row.output_tokens - 1)
        })
    };
    let of_phase = |phase: &Phase| {
        let (from_s, to_s) = (QUIET_S + phase.start_s, QUIET_S + phase.end_s);
        let billed_s = series.buckets.iter().enumerate().map(|(index, bucket)| {
            let within_s =
                (series.time_s(index) + bucket.length_s).min(to_s) - series.time_s(index).max(from_s);
            within_s.max(0.0) * bucket.billed_burst_replicas
        });
        let on_target =
            rows.iter().filter(|row| (from_s..to_s).contains(&row.arrival_s)).filter(is_on_target);
        [billed_s.sum(), on_target.count() as f64 / f64::from(phase.sent)]
    };
    run.iter().map(of_phase).collect()
}

/// As many requests as each phase sent, at random times in it.
fn sent(run: &[Phase], seed: u64) -> Usage {
    let mut random = Random::new(seed, Purpose::Counts);
    let request = |time_s, input_tokens, output_tokens| Request {
        time_s,
        input_tokens,
        cached_input_tokens: 0,
        output_tokens,
        label: 0,
    };
    let mut requests = vec![request(0.0, 1, 2)];
    for phase in run {
        for (input, output, _) in phase.shapes().into_iter().cycle().take(phase.sent as usize) {
            let time_s = QUIET_S + phase.start_s + random.uniform() * (phase.end_s - phase.start_s);
            requests.push(request(time_s, input, output));
        }
    }
    requests.sort_by(|a, b| a.time_s.total_cmp(&b.time_s));
    Usage {
        ledger: Default::default(),
        list_prices: Vec::new(),
        source: run[0].run.clone(),
        relative: true,
        has: Figures { requests: true, input: true, cached: true, output: true },
        labels: Labels { names: [(); 4].map(|()| vec![Labels::NONE.to_owned()]), sets: vec![[0; 4]] },
        rows: Rows::Requests(Arc::new(requests)),
        covered_s: (0.0, QUIET_S + run[run.len() - 1].end_s),
        subscriptions: Default::default(),
        prefixes: Default::default(),
    }
}
