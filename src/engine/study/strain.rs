//! How hard a plan drives its own GPUs. An alert at or under these levels would fire when nothing is wrong.

use crate::engine::{
    design::Design,
    flow::{Flow, Slice},
    serving::{
        autoscaler::{TokenMetric, Tokens},
        hardware::Capacity,
    },
    stats::ratio,
    workload::Workload,
};

/// The time over which an alert averages.
pub const AVERAGED_S: f64 = 300.0;
/// A level that holds for longer also holds for this long, which is quicker to find.
const LONGEST_HOLD_S: f64 = 3_600.0;

/// The highest levels that last for the alerts' minimum duration.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Strain {
    /// Weighted tokens, over those of the most replicas that the plan runs.
    pub gpu_use: f64,
    /// An upper bound, since it takes memory to grow in proportion to use, and a scaled pool to be full.
    pub kv_share: f64,
    pub missed_share: f64,
    /// The longest stretch in which more requests miss than the target allows for the whole period.
    pub missing_s: f64,
}

/// The weights under which a replica at its limit reads as fully used, whatever the autoscaler is given.
pub fn use_metric(workload: &Workload) -> TokenMetric {
    let settings = workload.settings();
    TokenMetric::measured(&Capacity::new(&settings.deployment, settings.target.tpot_ms), workload.need.mix)
}

pub fn strain(workload: &Workload, design: &Design) -> Strain {
    let (metric, windows) = (use_metric(workload), &workload.windows);
    let of_slice = |Slice { from_s, to_s, evaluation, .. }: &Slice| {
        let window = windows.timeline.step_at(from_s.midpoint(*to_s));
        let mix = match &windows.loads[window] {
            load if load.requests > 0.0 => workload.need.mix_of(load),
            _ => workload.need.mix,
        };
        let [reserved, burst, _] = evaluation.served;
        let work_s = (reserved + burst) * metric.replica_s(Tokens::of(&mix));
        let gpu_use = ratio(work_s, evaluation.span_s * f64::from(design.fleet.max_replicas()));
        let fill = if design.scales() { 1.0 } else { gpu_use.min(1.0) };
        Strain {
            gpu_use,
            kv_share: fill * workload.need.kv_shares[window],
            missed_share: evaluation.overall().missed_share(),
            missing_s: evaluation.span_s,
        }
    };
    let slices: Vec<Strain> =
        Flow::new(workload).trace(design, AVERAGED_S, 0.0).iter().map(of_slice).collect();
    let hold_s = (workload.settings().alerts.min_duration_minutes * 60.0).min(LONGEST_HOLD_S);
    let length = ((hold_s / AVERAGED_S) as usize).min(slices.len()).max(1);
    let highest = |level: fn(&Strain) -> f64| {
        let held = |run: &[Strain]| run.iter().map(level).fold(f64::INFINITY, f64::min);
        slices.windows(length).map(held).fold(0.0, f64::max)
    };
    let allowed = workload.settings().target.allowed_missed_share();
    let stretches = slices.split(|slice| slice.missed_share <= allowed);
    Strain {
        missing_s: stretches.map(|run| run.iter().map(|slice| slice.missing_s).sum()).fold(0.0, f64::max),
        gpu_use: highest(|it| it.gpu_use),
        kv_share: highest(|it| it.kv_share),
        missed_share: highest(|it| it.missed_share),
    }
}
