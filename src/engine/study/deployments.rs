//! The plan's deployment beside the presets, on the plan's own demand and target.

use crate::engine::{
    demand::Load,
    serving::hardware::{Bound, Capacity, Deployment, Mix, OperatingPoint, presets, unmeasured},
    stats::{Ranked, ratio, sort_by},
    workload::{CacheUse, Workload},
};

/// The percentile of windows that deployments are sized for.
pub const SIZED_PERCENTILE: f64 = 95.0;
/// More windows than this are thinned evenly by rank, which keeps their percentiles.
const MAX_WINDOWS: usize = 2_500;

#[derive(Debug, Clone, PartialEq)]
pub struct Alternative {
    pub deployment: Deployment,
    pub is_current: bool,
    /// One replica at its limit on the mean request.
    pub point: OperatingPoint,
    /// At [`SIZED_PERCENTILE`], with the safety factor.
    pub gpus: u64,
    /// On demand for a GPU-hour, and whose price it is. `None` where none is known.
    pub price: Option<(f64, &'static str)>,
    /// Input and output tokens together, on fully used GPUs.
    pub cost_per_million_tokens: Option<f64>,
    pub is_outside_measured: bool,
}

impl Alternative {
    pub fn meets_target(&self) -> bool {
        self.point.bound_by != Bound::TargetOutOfReach
    }
}

/// What a million tokens of the mean request cost on a fully used replica.
pub fn replica_cost_per_million_tokens(workload: &Workload) -> f64 {
    let price = workload.settings().fleet.on_demand_per_gpu_hour;
    cost_per_million(&workload.settings().deployment, price, workload.need.mix, &workload.need.point)
}

/// The current deployment and every other preset, cheapest first.
pub fn alternatives(workload: &Workload) -> Vec<Alternative> {
    let current = &workload.settings().deployment;
    let others = presets::DEPLOYMENTS.iter().filter(|preset| preset.step_ms != current.step_ms);
    let loads = sample_of_windows(workload);
    let deployments =
        std::iter::once(current.clone()).chain(others.map(|preset| current.with_preset(preset)));
    let mut all: Vec<Alternative> =
        deployments.map(|deployment| alternative(workload, deployment, &loads)).collect();
    let cost = |alternative: &Alternative| alternative.cost_per_million_tokens.unwrap_or(f64::INFINITY);
    sort_by(&mut all, |a, b| b.meets_target().cmp(&a.meets_target()).then(cost(a).total_cmp(&cost(b))));
    all
}

fn sample_of_windows(workload: &Workload) -> Vec<Load> {
    let counted = workload.windows.loads.iter().zip(&workload.need.replicas).zip(&workload.windows.counted);
    let mut windows: Vec<(&Load, &f64)> =
        counted.filter(|(_, counts)| **counts).map(|(window, _)| window).collect();
    sort_by(&mut windows, |a, b| b.1.total_cmp(a.1));
    let stride = windows.len().div_ceil(MAX_WINDOWS).max(1);
    windows.into_iter().step_by(stride).map(|(load, _)| *load).collect()
}

fn alternative(workload: &Workload, deployment: Deployment, loads: &[Load]) -> Alternative {
    let (settings, need) = (workload.settings(), &workload.need);
    // Other replicas have other memory, and so another hit rate.
    let sized = if need.cache.is_some() { deployment.with_estimated_memory() } else { deployment.clone() };
    let on_these = |cache: &CacheUse| {
        cache.caching.on(&sized, settings.target.tpot_ms).fully_used(cache.replica_by, cache.usual_per_s).mix
    };
    let mix = need.cache.as_ref().map_or(need.mix, on_these);
    let cached_share = need.cached_share.map(|_| mix.cached_share());
    let is_current = deployment == settings.deployment;
    let capacity = Capacity::new(&sized, settings.target.tpot_ms);
    let need = |load: &Load| {
        let point = capacity.at(mix.of_load(load, cached_share));
        ratio(load.requests / f64::from(workload.windows.timeline.step_s), point.requests_per_s)
    };
    let need = match is_current {
        true => workload.need.ranked.percentile(SIZED_PERCENTILE),
        false => Ranked::new(loads.iter().map(need)).percentile(SIZED_PERCENTILE),
    };
    let price = match deployment.gpu().eq_ignore_ascii_case(settings.deployment.gpu()) {
        true => Some((settings.fleet.on_demand_per_gpu_hour, "yours")),
        false => {
            presets::CATALOGUE.gpu(deployment.gpu()).map(|gpu| (gpu.price_per_hour, gpu.seller.as_str()))
        }
    };
    let point = capacity.at(mix);
    Alternative {
        is_current,
        point,
        gpus: u64::from(settings.fleet.replicas_for(need)) * u64::from(deployment.gpus()),
        price,
        cost_per_million_tokens: price.map(|(price, _)| cost_per_million(&deployment, price, mix, &point)),
        is_outside_measured: !unmeasured(&deployment, mix, settings.target.tpot_ms).is_empty(),
        deployment,
    }
}

fn cost_per_million(deployment: &Deployment, price: f64, mix: Mix, point: &OperatingPoint) -> f64 {
    let tokens_per_hour = 3_600.0 * point.requests_per_s * (mix.input_tokens + mix.output_tokens);
    ratio(1e6 * price * f64::from(deployment.gpus()), tokens_per_hour)
}
