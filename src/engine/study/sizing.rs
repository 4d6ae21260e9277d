//! Demand and GPUs at each percentile, and how spiky that makes the load.

use serde::Serialize;

use crate::engine::{
    demand::Load,
    design::FleetSize,
    stats::{Percentiles, Ranked, ratio},
    workload::Workload,
};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Sizing {
    pub window_seconds: u32,
    /// The windows that count.
    pub windows: usize,
    pub requests_per_minute: Percentiles<f64>,
    pub input_tokens_per_minute: Percentiles<f64>,
    pub output_tokens_per_minute: Percentiles<f64>,
    /// Busy replicas, before the safety factor and rounding.
    pub need_replicas: Percentiles<f64>,
    pub replicas: Percentiles<u32>,
    pub gpus: Percentiles<u64>,
    /// The fewest and most GPUs within the hardware model's own error, where that is known.
    pub gpus_range: Option<Percentiles<(u64, u64)>>,
    /// In tokens.
    pub peak_over_mean: f64,
    /// In tokens; `None` when the median window is idle.
    pub p99_over_p50: Option<f64>,
    pub rating: Rating,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Rating {
    Smooth,
    Spiky,
    Severe,
}

impl Rating {
    /// By P99 over P50: up to 3 is smooth, and 10 or more is severe.
    fn of(p50: f64, p99: f64) -> Self {
        match p99 {
            _ if p99 <= 3.0 * p50 => Self::Smooth,
            _ if p99 < 10.0 * p50 => Self::Spiky,
            _ => Self::Severe,
        }
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Smooth => "smooth",
            Self::Spiky => "spiky",
            Self::Severe => "severe",
        }
    }
}

/// One multiplier on the way from mean load to the final count.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SizingStep {
    pub reason: Reason,
    /// The count after this step.
    pub gpus: f64,
    /// Over the count before it; 1 for the first.
    pub factor: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reason {
    MeanLoad,
    GrowthBuffer,
    Window {
        percentile: f64,
    },
    SafetyFactor,
    WholeReplicas,
    SparesAndNodes,
    FixedCounts,
    /// What the search adds for bursts and the provisioning delay, or leaves to an API.
    Search,
}

/// A window's need in GPUs, split into reserved, burst, and what lies above the GPUs.
pub fn gpus_by_tier(workload: &Workload, fleet: FleetSize, need_replicas: f64) -> [f64; 3] {
    let (reserved, cap) = (f64::from(fleet.reserved_replicas), f64::from(fleet.max_replicas()));
    [
        need_replicas.min(reserved),
        need_replicas.clamp(reserved, cap) - reserved,
        (need_replicas - cap).max(0.0),
    ]
    .map(|replicas| replicas * f64::from(workload.settings().deployment.gpus()))
}

pub fn sizing(workload: &Workload) -> Sizing {
    let (fleet, need) = (&workload.settings().fleet, &workload.need.ranked);
    let window_seconds = workload.windows.timeline.step_s;
    let per_minute = |figure: fn(&Load) -> f64| {
        let minutes = f64::from(window_seconds) / 60.0;
        Ranked::new(workload.windows.counted_loads().map(|load| figure(&load) / minutes)).summary()
    };
    let gpus_for =
        |need: f64| u64::from(fleet.replicas_for(need)) * u64::from(workload.settings().deployment.gpus());
    let range = |error: f64| {
        Percentiles::from_fn(|percentile| {
            let need = need.percentile(percentile);
            (gpus_for(need / (1.0 + error)), gpus_for(need / (1.0 - error.min(0.9))))
        })
    };
    let tokens = per_minute(Load::tokens);
    Sizing {
        window_seconds,
        windows: need.values().len(),
        requests_per_minute: per_minute(|load| load.requests),
        input_tokens_per_minute: per_minute(|load| load.input_tokens),
        output_tokens_per_minute: per_minute(|load| load.output_tokens),
        need_replicas: need.summary(),
        replicas: Percentiles::from_fn(|percentile| fleet.replicas_at(need, percentile)),
        gpus: Percentiles::from_fn(|percentile| gpus_for(need.percentile(percentile))),
        gpus_range: workload.settings().deployment.error_for(workload.need.mix).map(range),
        peak_over_mean: workload.windows.peak_over_mean(),
        p99_over_p50: (tokens.p50 > 0.0).then(|| tokens.p99 / tokens.p50),
        rating: Rating::of(tokens.p50, tokens.p99),
    }
}

/// From the GPUs that mean load keeps busy to the most that the plan runs, each multiplier once.
pub fn steps(workload: &Workload, size: FleetSize) -> Vec<SizingStep> {
    let (settings, need) = (workload.settings().reopened(), &workload.need.ranked);
    let (fleet, gpus) = (&settings.fleet, f64::from(settings.deployment.gpus()));
    let growth = workload.demand.margins.map_or(1.0, |margins| margins.growth_factor);
    let percentile = fleet.percentiles_in_use().into_iter().flatten().reduce(f64::max);
    let peak = percentile
        .map_or(need.max(), |percentile| if percentile > 0.0 { need.percentile(percentile) } else { 0.0 });
    let last = match fleet.reserved_replicas.or(fleet.max_burst_replicas) {
        _ if !fleet.fixes_both_pools() => Reason::Search,
        Some(_) => Reason::FixedCounts,
        None => Reason::SparesAndNodes,
    };
    let by_percentile = [
        (Reason::SafetyFactor, peak * fleet.safety_factor * gpus),
        (Reason::WholeReplicas, f64::from(fleet.replicas_for(peak)) * gpus),
    ];
    let counts = [
        (Reason::MeanLoad, ratio(need.mean(), growth) * gpus),
        (Reason::GrowthBuffer, need.mean() * gpus),
        (Reason::Window { percentile: percentile.unwrap_or(100.0) }, peak * gpus),
    ];
    let mut steps: Vec<SizingStep> = Vec::new();
    let by_percentile = by_percentile.into_iter().filter(|_| percentile.is_some());
    for (reason, gpus) in counts.into_iter().chain(by_percentile).chain([(last, size.max_gpus as f64)]) {
        let before = steps.last().map(|step| step.gpus);
        if before.is_none_or(|before| (gpus - before).abs() > 1e-9 * before) {
            steps.push(SizingStep { reason, gpus, factor: before.map_or(1.0, |before| ratio(gpus, before)) });
        }
    }
    steps
}
