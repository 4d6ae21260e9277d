//! What the flow model knows of a workload before any seed or design: its load step by step, and how a replica
//! behaves on each kind of traffic in it.

use std::{rc::Rc, sync::Arc};

use super::{
    cache_effects::Effects,
    curve::Curve,
    grid::Grid,
    occupancy::Tables,
    sizes::{cache_as_on_gpus, sample_requests},
};
use crate::engine::{
    demand::{Class, Demand, Load, usage::RequestLog},
    serving::hardware::Capacity,
    stats::{ratio, sort_by},
    workload::Workload,
};

/// Steps are sorted by their prompts over their answers into this many kinds, unless that differs by less than
/// `SAME_KIND` times.
const KINDS: usize = 4;
const SAME_KIND: f64 = 1.15;
/// Steady load is taken to last this long, since the next bucket may differ.
const LONGEST_STEADY_S: f64 = 1_800.0;

#[derive(Debug)]
pub struct Model {
    pub workload: Workload,
    /// In short steps, after quotas.
    pub demand: Arc<Demand>,
    /// The log, with the stream that it stands for.
    pub log: Option<(RequestLog, usize)>,
    pub grid: Grid,
    /// One for each step of `demand`.
    pub steps: Vec<Step>,
    pub curves: Vec<Rc<Curve>>,
    pub tables: Tables,
    pub cache_effects: Effects,
    /// Whether bursts are shorter than a tick.
    pub blurs_bursts: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Step {
    pub requests_per_s: f64,
    /// The mean request, and the replica-seconds that it takes. An idle step keeps those of the step before.
    pub request: Load,
    pub work_s: f64,
    /// The part of its prompt that GPUs read. Providers go by the request's own cached tokens.
    pub read_tokens: f64,
    /// Of its tokens.
    pub batch_share: f64,
    /// An index into the model's curves.
    pub kind: usize,
}

impl Model {
    pub fn new(workload: &Workload) -> Self {
        let (settings, demand) = (workload.settings(), workload.within_quotas());
        let log = workload.log.clone().zip(demand.streams.iter().position(|stream| stream.logged.is_some()));
        let (bursts, poll_s) = (demand.burstiness, settings.autoscaler.interval_s);
        let spell_s = if bursts.variation > 0.0 { bursts.duration_s } else { f64::INFINITY };
        let grid = Grid::new(demand.covered_s, poll_s, if log.is_some() { 1.0 } else { 0.5 * spell_s });
        let mut steps = steps(workload, &demand);
        // A log's own clumps are in the ticks already. What is left to chance is where its copies fall.
        let steady_s = |service_s: f64| match &log {
            Some(_) if settings.demand.scale <= 1.0 => 0.5 * grid.tick_s,
            Some(_) => 0.5 * (grid.tick_s + settings.demand.burst.copy_shift_s),
            None => (2.0 * spell_s).min(LONGEST_STEADY_S) + 4.0 * service_s,
        };
        let curve = |kind: usize, steps: &[Step]| {
            let mut requests = sample_requests(&demand, |step| steps[step].kind == kind);
            cache_as_on_gpus(&mut requests, &workload.need);
            Rc::new(Curve::measure(settings, requests, workload.need.mix.held_once_share, steady_s))
        };
        let curves = (0..sort_into_kinds(&mut steps)).map(|kind| curve(kind, &steps)).collect();
        Self {
            blurs_bursts: log.is_none() && spell_s < grid.tick_s * (1.0 - 1e-9),
            tables: Tables::default(),
            cache_effects: Effects::default(),
            workload: workload.clone(),
            demand,
            log,
            grid,
            steps,
            curves,
        }
    }
}

fn steps(workload: &Workload, demand: &Demand) -> Vec<Step> {
    let (settings, mean) = (workload.settings(), workload.need.mix);
    let capacity = Capacity::new(&settings.deployment, settings.target.tpot_ms);
    let request = Load::request(mean.input_tokens, mean.output_tokens);
    let work_s = 1.0 / workload.need.point.requests_per_s;
    let mut last = Step {
        requests_per_s: 0.0,
        request,
        work_s,
        read_tokens: mean.prefill_tokens(),
        batch_share: 0.0,
        kind: 0,
    };
    let batch: Vec<_> = demand.streams.iter().filter(|stream| stream.class == Class::Batch).collect();
    let step = |(index, load): (usize, Load)| {
        if load.requests <= 0.0 {
            return Step { requests_per_s: 0.0, ..last };
        }
        let request = load * (1.0 / load.requests);
        let differs = |tokens: fn(&Load) -> f64| {
            (tokens(&request) - tokens(&last.request)).abs() > 1e-4 * tokens(&request)
        };
        if last.requests_per_s == 0.0
            || differs(|load| load.input_tokens)
            || differs(|load| load.cached_input_tokens)
            || differs(|load| load.output_tokens)
        {
            let mix = workload.need.mix_of(&load);
            last.read_tokens = mix.prefill_tokens();
            (last.request, last.work_s) = (request, 1.0 / capacity.at(mix).requests_per_s);
        }
        last.requests_per_s = ratio(load.requests, demand.covered_of_step_s(index));
        last.batch_share =
            ratio(batch.iter().map(|stream| stream.loads[index].tokens()).sum(), load.tokens());
        Step { request, ..last }
    };
    demand.loads().into_iter().enumerate().map(step).collect()
}

/// Gives each step its kind, with about as many requests in each, and returns the number of kinds.
fn sort_into_kinds(steps: &mut [Step]) -> usize {
    let key = |step: &Step| (step.request.input_tokens + 1.0) / (step.request.output_tokens + 1.0);
    let mut keyed: Vec<(f64, f64)> = steps.iter().map(|step| (key(step), step.requests_per_s)).collect();
    keyed.retain(|(_, requests)| *requests > 0.0);
    sort_by(&mut keyed, |a, b| a.0.total_cmp(&b.0));
    let each = keyed.iter().map(|(_, requests)| requests).sum::<f64>() / KINDS as f64;
    let (mut starts, mut first, mut requests) = (Vec::new(), keyed.first().map_or(0.0, |first| first.0), 0.0);
    for (key, more) in keyed {
        if requests >= each && key > SAME_KIND * first {
            starts.push(key);
            (first, requests) = (key, 0.0);
        }
        requests += more;
    }
    steps.iter_mut().for_each(|step| step.kind = starts.partition_point(|start| *start <= key(step)));
    starts.len() + 1
}
