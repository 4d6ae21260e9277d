//! The tenants in imported usage, of which the largest are followed by name.

use super::{Dimension, Labels, TenantSeries, Usage};
use crate::engine::{demand::Timeline, stats::ratio};

const NAMED_TENANTS: usize = 8;

/// Each name's weight over the whole period.
fn weights(usage: &Usage, kept: Option<&[bool]>, dimension: Dimension) -> Vec<f64> {
    let mut weights = vec![0.0; usage.labels.names[dimension as usize].len()];
    usage.visit(kept, true, |_, label, load| {
        weights[usage.labels.index(label, dimension)] += usage.weight(&load)
    });
    weights
}

/// The index and weight of each tenant that has any, largest first.
pub(super) fn ranked_tenants(usage: &Usage, kept: Option<&[bool]>) -> Vec<(usize, f64)> {
    if !usage.labels.has(Dimension::Tenant) {
        return Vec::new();
    }
    let names = &usage.labels.names[Dimension::Tenant as usize];
    let mut tenants: Vec<_> = weights(usage, kept, Dimension::Tenant).into_iter().enumerate().collect();
    tenants.retain(|(index, weight)| *weight > 0.0 && names[*index] != Labels::NONE);
    tenants.sort_by(|a, b| b.1.total_cmp(&a.1));
    tenants
}

/// For each label, its tenant's rank among the named ones, or their number for everyone else.
pub(super) fn tenant_by_label(usage: &Usage, tenants: &[(usize, f64)]) -> Vec<u16> {
    let named = &tenants[..tenants.len().min(NAMED_TENANTS)];
    let rank =
        |label| named.iter().position(|(index, _)| *index == usage.labels.index(label, Dimension::Tenant));
    (0..usage.labels.sets.len() as u32).map(|label| rank(label).unwrap_or(named.len()) as u16).collect()
}

pub(super) fn tenant_series(
    usage: &Usage,
    kept: Option<&[bool]>,
    tenants: &[(usize, f64)],
    timeline: &Timeline,
) -> Vec<TenantSeries> {
    if tenants.is_empty() {
        return Vec::new();
    }
    let ranks = tenant_by_label(usage, tenants);
    let mut weights = vec![[0.0; NAMED_TENANTS + 1]; timeline.len];
    usage.visit(kept, true, |time_s, label, load| {
        weights[timeline.step_at(time_s)][usize::from(ranks[label as usize])] += usage.weight(&load);
    });
    // A reduced log knows its tenants only by longer buckets, whose shares hold for each step in them.
    let bucket_s = f64::from(usage.buckets(true).map_or(1, |buckets| buckets.step_s));
    let source = |step: usize| match bucket_s > f64::from(timeline.step_s) {
        true => timeline.step_at((timeline.time_s(step) / bucket_s).floor() * bucket_s),
        false => step,
    };
    let series = |(rank, (index, _)): (usize, &(usize, f64))| TenantSeries {
        name: usage.labels.names[Dimension::Tenant as usize][*index].clone(),
        shares: (0..timeline.len)
            .map(|step| &weights[source(step)])
            .map(|weights| ratio(weights[rank], weights.iter().sum()) as f32)
            .collect(),
    };
    tenants.iter().take(NAMED_TENANTS).enumerate().map(series).collect()
}
