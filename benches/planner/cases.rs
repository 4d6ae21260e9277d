//! Stretches of real demand, and the whole simulation that the planner is held against.

use std::{env, fs, path::PathBuf, sync::Arc};

use loadline::{
    engine::{
        bill::Cost,
        demand::day::DAY_S,
        design::Design,
        scenario::{Scenario, Settings},
        serving::{hardware::presets::DEPLOYMENTS, router::Routing},
        sim::Simulation,
        study::trial::{Period, Trial},
        verdict::judged_share,
        workload::Workload,
    },
    formats::usage::{self, Input, Options},
};

/// Hardware is named by its place among the presets.
const GPT_OSS: usize = 0;
const DEEPSEEK: usize = 7;
const LLAMA_70B: usize = 10;
const LONG_ANSWERS: &str = "demand.assumed.input_tokens=2000 demand.assumed.output_tokens=900";

#[derive(Clone, Copy)]
pub struct Shape {
    pub name: &'static str,
    file: &'static str,
    /// The first day and the number of days, for a file of totals.
    pub days: Option<(f64, f64)>,
    hardware: usize,
    keys: &'static str,
    /// Demand is scaled to keep so many replicas busy on average.
    pub mean_need: f64,
}

pub const TOTALS: [Shape; 3] = [
    Shape {
        name: "BurstGPT",
        file: "burstgpt-all-hourly-61d.csv",
        days: Some((14.0, 7.0)),
        hardware: LLAMA_70B,
        keys: "",
        mean_need: 2.0,
    },
    Shape {
        name: "Azure 2024",
        file: "azure-2024-conv-hourly-6d.csv",
        days: Some((0.0, 3.0)),
        hardware: GPT_OSS,
        keys: LONG_ANSWERS,
        mean_need: 5.0,
    },
    Shape {
        name: "ServeGen",
        file: "servegen-m-large-10min-14d.csv",
        days: Some((4.0, 3.0)),
        hardware: DEEPSEEK,
        keys: "demand.assumed.input_tokens=2000 demand.assumed.output_tokens=500 demand.assumed.size_variation=0.7",
        mean_need: 12.0,
    },
];

const LOG: Shape = Shape { name: "", file: "", days: None, hardware: GPT_OSS, keys: "", mean_need: 6.0 };

pub const LOGS: [Shape; 3] = [
    Shape { name: "Azure chat log", file: "azure-2023-conv.csv", ..LOG },
    Shape { name: "Azure code log", file: "azure-2023-code.csv", ..LOG },
    Shape {
        name: "BurstGPT log",
        file: "burstgpt-gpt4-api-7d.csv",
        hardware: LLAMA_70B,
        mean_need: 0.5,
        ..LOG
    },
];

pub struct Case {
    pub name: String,
    pub workload: Workload,
}

pub fn corpus() -> PathBuf {
    PathBuf::from(env::var_os("LOADLINE_CORPUS").unwrap_or("../shared".into())).join("usage/real")
}

/// `base` with `KEY=VALUE` pairs that are set apart by spaces.
pub fn with(base: &Settings, keys: &str) -> Settings {
    keys.split_whitespace().fold(base.clone(), |settings, key| settings.with_assignment(key).unwrap())
}

impl Shape {
    /// With chat and code bursts, unless it is a log with its own, and each without an API and with one.
    pub fn cases(&self) -> Vec<Case> {
        let bursts: &[&str] = if self.days.is_some() { &["chat", "code"] } else { &["measured"] };
        let mut cases = Vec::new();
        for burst in bursts {
            let workload = self.workload(burst);
            let name = format!("{}, {burst}", self.name);
            let with_api = Case { name: format!("{name}, API"), workload: with_api(&workload) };
            cases.extend([Case { name, workload }, with_api]);
        }
        cases
    }

    fn workload(&self, burst: &str) -> Workload {
        // Azure's file of 2024 names its column of requests after the service.
        let text =
            fs::read_to_string(corpus().join(self.file)).unwrap().replacen(",conversation", ",requests", 1);
        let input = Input::from_bytes(self.file, text.as_bytes());
        let usage = usage::read(vec![input], Options::default()).unwrap().usage;
        let mut settings = with(&Scenario::blank().settings, self.keys);
        settings.deployment = DEPLOYMENTS[self.hardware].clone();
        let mut profile = usage.profile(&settings.usage, None);
        if let Some((first, days)) = self.days {
            settings = with(&settings, &format!("demand.burst.preset={burst}"));
            let steps = |days: f64| (days * DAY_S) as usize / profile.timeline.step_s as usize;
            profile.loads = profile.loads[steps(first)..steps(first + days)].to_vec();
            profile.timeline.len = profile.loads.len();
            (profile.covered_s.1, profile.missing) = (profile.timeline.end_s(), Vec::new());
        }
        let unscaled = Workload::new(
            &Scenario { settings, profile: Some(Arc::new(profile)) },
            usage.log(&Default::default()),
        );
        let scale = self.mean_need / unscaled.need.ranked.mean();
        unscaled.with_settings(with(unscaled.settings(), &format!("demand.scale={scale}")))
    }
}

/// An API at about three times what a busy on-demand replica costs, with a limit of the mean demand's tokens.
fn with_api(workload: &Workload) -> Workload {
    let (mix, settings) = (workload.need.mix, workload.settings());
    let replica_hour = settings.fleet.on_demand_per_gpu_hour * f64::from(settings.deployment.gpus());
    let request = 3.0 * replica_hour / 3_600.0 / workload.need.point.requests_per_s;
    let input = 1e6 * request / (mix.input_tokens + 4.0 * mix.output_tokens);
    let keys = format!(
        "providers.0.input_per_million={input} providers.0.output_per_million={} providers.0.tokens_per_minute={}",
        4.0 * input,
        60.0 * workload.windows.rate().tokens(),
    );
    workload.with_settings(with(settings, &keys))
}

/// A month's cost and the share that misses, over the whole period.
pub fn simulate(workload: &Workload, design: &Design, seed: u64) -> (f64, f64) {
    let (settings, trial) = (workload.settings(), Trial::new(workload.settings(), *design, Period::All));
    let used = Simulation::new(Trial { seed, ..trial }.system(workload)).finish().evaluation;
    (Cost::of(workload, design.fleet, &used).per_month, judged_share(settings, &used))
}

/// Reserved and burst replicas, the router's rule, and the autoscaler's target use and hold.
pub fn describe(design: &Design) -> String {
    let routing = match design.routing {
        Routing::Use { threshold } => format!("use {threshold}"),
        Routing::Wait { max_wait_ms } => format!("wait {max_wait_ms}"),
    };
    let (fleet, scaling) = (design.fleet, design.scaling);
    format!(
        "{}+{}, {routing}, {} for {} min",
        fleet.reserved_replicas, fleet.max_burst_replicas, scaling.target_use, scaling.scale_down_minutes
    )
}

/// Prints a figure beside its target, and says whether that is met.
pub fn report(label: &str, figure: String, target: &str, is_met: bool) -> bool {
    println!("  {label}: {figure} (target: {target}){}", if is_met { "" } else { "  MISSED" });
    is_met
}
