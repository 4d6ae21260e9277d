//! Each resource's use against its limit, and the alerts that follow.

mod ceiling;
mod resource;

use self::resource::used;
pub use self::{
    ceiling::Ceiling,
    resource::{Kind, Resource, Severity},
};
use crate::engine::{
    design::FleetSize, flow::Overflow, serving::provider::counting::limit_use, workload::Workload,
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Alert {
    pub resource: Kind,
    pub severity: Severity,
    pub level: f64,
    pub used: f64,
    /// Whether it is of GPUs that have providers behind them with room to spare, which is no alarm.
    pub is_backed: bool,
}

/// A stretch in which use stayed above an alert level.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Episode {
    pub from_s: f64,
    pub to_s: f64,
    pub peak: f64,
    /// The gravest level that held for the minimum duration.
    pub severity: Severity,
}

/// Use of all that the plan can serve. See [`Ceiling::resource`].
pub fn ceiling(workload: &Workload, fleet: FleetSize) -> Option<Resource> {
    Ceiling::with_units(workload, fleet.provisioned).resource(fleet.max_replicas())
}

/// The ceiling first, then each resource that has a limit. `overflow` is what the plan sends to each provider.
pub fn resources(workload: &Workload, fleet: FleetSize, overflow: &[Overflow]) -> Vec<Resource> {
    let (settings, need, ceiling) =
        (workload.settings(), &workload.need, Ceiling::with_units(workload, fleet.provisioned));
    let replicas = f64::from(fleet.max_replicas());
    let mut resources = Vec::from_iter(ceiling.resource(fleet.max_replicas()));
    if replicas > 0.0 {
        let gpus: Vec<f64> = need.replicas.iter().map(|need| used(*need, replicas)).collect();
        let kv = gpus.iter().zip(&need.kv_shares).map(|(used, share)| used.min(1.0) * share).collect();
        if resources.first().is_none_or(|ceiling| ceiling.uses != gpus) {
            resources.push(Resource::new(workload, Kind::Gpus, gpus));
        }
        if settings.deployment.model().kv_tokens < u64::MAX {
            resources.push(Resource::new(workload, Kind::KvMemory, kv));
        }
    }
    let overflows =
        settings.providers.iter().zip(overflow).enumerate().filter(|(_, (it, _))| it.sells_tokens());
    for (index, (provider, overflow)) in
        overflows.filter(|(_, (_, overflow))| overflow.mean.len() == need.replicas.len())
    {
        for (limit, uses) in
            limit_use(provider, &overflow.mean, need.mix.input_cv, &workload.windows.timeline)
        {
            resources.push(Resource::new(workload, Kind::Provider { index, limit }, uses));
        }
    }
    resources.extend(ceiling.gateway.map(|uses| Resource::new(workload, Kind::Gateway, uses)));
    resources
}

/// One for each resource that stands at an alert level today, in their order.
pub fn alerts(workload: &Workload, resources: &[Resource]) -> Vec<Alert> {
    let ceiling = resources.iter().find(|resource| resource.kind == Kind::Ceiling);
    let alert = |resource: &Resource| {
        let severity = resource.severity?;
        Some(Alert {
            resource: resource.kind,
            severity,
            level: severity.level(&workload.settings().alerts),
            used: resource.today,
            is_backed: resource.kind == Kind::Gpus
                && ceiling.is_none_or(|ceiling| ceiling.severity < resource.severity),
        })
    };
    resources.iter().filter_map(alert).collect()
}

/// The stretches above the lowest level that lasted the minimum duration, in order of time.
pub fn episodes(workload: &Workload, resource: &Resource) -> Vec<Episode> {
    let (alerts, timeline) = (&workload.settings().alerts, &workload.windows.timeline);
    let least_windows =
        (alerts.min_duration_minutes * 60.0 / f64::from(timeline.step_s)).ceil().max(1.0) as usize;
    let reached = |(used, counted): (&f64, &bool)| Severity::of(*used, alerts).filter(|_| *counted);
    let reached: Vec<Option<Severity>> =
        resource.uses.iter().zip(&workload.windows.counted).map(reached).collect();
    let (mut episodes, mut first) = (Vec::new(), 0);
    for run in reached.chunk_by(|a, b| a.is_some() == b.is_some()) {
        let held = |severity: &Severity| {
            run.split(|reached| *reached < Some(*severity)).any(|part| part.len() >= least_windows)
        };
        let end = first + run.len();
        if let Some(severity) = Severity::ALL.into_iter().rfind(held) {
            let peak = resource.uses[first..end].iter().copied().fold(0.0, f64::max);
            episodes.push(Episode {
                from_s: timeline.time_s(first),
                to_s: timeline.time_s(end),
                peak,
                severity,
            });
        }
        first = end;
    }
    episodes
}
