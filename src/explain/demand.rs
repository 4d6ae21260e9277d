//! Demand's figures, and the field's usual sums done on them, each with what it leaves out.

use serde::Serialize;

use crate::engine::{
    demand::{
        Load, Source,
        day::{DAY_S, DayShape, HOUR_S},
        estimate::Estimate,
    },
    scenario::Settings,
    serving::hardware::{Capacity, Mix},
    stats::{ceil_whole, ratio},
    study::figures::Figures,
    words::{self, number, times},
    workload::Workload,
};

const RULE_HEADROOM: f64 = 3.0;
/// Above this load, random arrivals queue for long.
const QUEUEING_LOAD: f64 = 0.85;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct WorkedSum {
    pub result: String,
    pub caveat: String,
}

impl WorkedSum {
    /// Those that the scenario has the inputs for.
    pub fn all(workload: &Workload) -> Vec<Self> {
        let settings = workload.settings();
        let Some(peak) = workload.windows.counted_loads().max_by(|a, b| a.tokens().total_cmp(&b.tokens()))
        else {
            return Vec::new();
        };
        if peak.requests == 0.0 {
            return Vec::new();
        }
        let mut sums = Vec::new();
        if let Source::Estimate(estimate) = workload.scenario.source() {
            sums.extend(from_customers(estimate, settings.demand.scale));
        }
        let peak_hour = peak * (HOUR_S / f64::from(workload.windows.timeline.step_s));
        sums.extend(from_flat_rate(settings, workload.need.on_gpus(peak_hour)));
        sums.extend(longer_prompts(settings, workload.need.on_gpus(workload.demand.total())));
        sums
    }
}

/// Labels, and values in words.
pub fn figures(figures: &Figures) -> [(&'static str, String); 6] {
    [
        ("Peak requests a minute (RPM)", words::compact(figures.requests_per_minute)),
        ("Peak tokens a minute (TPM)", words::compact(figures.tokens_per_minute)),
        ("Peak requests in flight", words::compact(figures.concurrent_requests)),
        ("GPUs at the peak", words::count(figures.gpus)),
        ("Requests a day", words::compact(figures.requests_per_day)),
        ("Tokens a day", words::compact(figures.tokens_per_day)),
    ]
}

fn from_customers(estimate: &Estimate, scale: f64) -> [WorkedSum; 2] {
    let requests = estimate.weekday().requests * scale;
    let (per_s, peak) = (requests / DAY_S, estimate.day.peak_over_mean());
    let headroom_left = |business_share: f64, business_hours: u32| {
        RULE_HEADROOM / DayShape { business_share, business_hours, ..DayShape::default() }.peak_over_mean()
    };
    let mean = WorkedSum {
        result: format!("A weekday has {} requests, {} a second.", words::count(requests), number(per_s)),
        caveat: format!(
            "That is a daily mean, not a peak: its busiest hour has {} a second.",
            number(per_s * peak)
        ),
    };
    let headroom = WorkedSum {
        result: format!(
            "With {} headroom, that mean is {} a second.",
            times(RULE_HEADROOM),
            number(per_s * RULE_HEADROOM)
        ),
        caveat: format!(
            "With usual business hours the real headroom is {} to {}. With yours it is {}.",
            number(headroom_left(0.8, 8)),
            times((headroom_left(0.7, 9) * 10.0).round() / 10.0),
            times(RULE_HEADROOM / peak),
        ),
    };
    [mean, headroom]
}

fn requests_per_s(settings: &Settings, load: &Load) -> f64 {
    Capacity::new(&settings.deployment, settings.target.tpot_ms).at(Mix::of(load)).requests_per_s
}

fn from_flat_rate(settings: &Settings, peak_hour: Load) -> Option<WorkedSum> {
    let deployment = &settings.deployment;
    let rate = number(deployment.flat.as_ref()?.output_tokens_per_s * deployment.speed);
    let (per_replica, gpus) = (requests_per_s(settings, &peak_hour), f64::from(deployment.gpus()));
    let need = ratio(peak_hour.requests / HOUR_S, per_replica);
    let load = ratio(need, ceil_whole(need));
    Some(WorkedSum {
        result: format!(
            "At {rate} tokens/s a GPU serves {} requests a minute, so {} an hour need {}{}.",
            number(per_replica * 60.0 / gpus),
            words::count(peak_hour.requests),
            words::plural(ceil_whole(need) * gpus, "GPU"),
            if settings.fleet.safety_factor == 1.0 { "" } else { " before the safety factor" },
        ),
        caveat: format!(
            "That is {} load{}. Check that {rate} tokens/s is a batched GPU's speed and not a single user's.",
            words::percent(load),
            if load > QUEUEING_LOAD { ", so requests queue" } else { "" },
        ),
    })
}

fn longer_prompts(settings: &Settings, load: Load) -> Option<WorkedSum> {
    let factor = Some(settings.demand.prompt_scale).filter(|factor| *factor != 1.0 && *factor > 0.0)?;
    let before = load.with_prompts_scaled(1.0 / factor);
    let mean = |tokens: f64| words::count(tokens / load.requests);
    Some(WorkedSum {
        result: format!(
            "Prompts of {} tokens against {} are {} the prefill, the work of reading them.",
            mean(load.input_tokens),
            mean(before.input_tokens),
            times(factor),
        ),
        caveat: format!(
            "Total GPU time is {} on your hardware, with answers of {}. The longer they are, the less prompts matter.",
            times(ratio(requests_per_s(settings, &before), requests_per_s(settings, &load))),
            words::plural((load.output_tokens / load.requests).round(), "token"),
        ),
    })
}
