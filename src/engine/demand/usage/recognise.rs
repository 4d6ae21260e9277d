//! Finding a profile's usage again in the files that it was totalled from.

use super::{Dimension, Profile, Usage};

/// A short link's totals are off by less than this.
const ROUNDING: f64 = 0.1;
/// Tenants are told apart by their use in this many parts of the period.
const PARTS: usize = 32;

/// Whether `other` is totalled from the same rows as `profile`, which may be a short link's rounded copy.
pub fn is_same_usage(profile: &Profile, other: &Profile) -> bool {
    let total = |usage: &Profile| usage.loads.iter().map(|load| load.requests + load.tokens()).sum::<f64>();
    let tolerance = if profile.rounded { ROUNDING } else { 1e-9 };
    profile.covered_s == other.covered_s && (total(other) - total(profile)).abs() <= tolerance * total(other)
}

/// The real names of a profile's tenants, which a link gives only by number. Each is the tenant
/// whose use over time is nearest. `None` if it is not of these rows.
pub fn recognise_tenants(profile: &Profile, usage: &Usage) -> Option<Vec<String>> {
    if profile.covered_s != usage.covered_s {
        return None;
    }
    let names = &usage.labels.names[Dimension::Tenant as usize];
    let part = |step: usize| (step * PARTS / profile.timeline.len.max(1)).min(PARTS - 1);
    let mut uses = vec![[0.0; PARTS]; names.len()];
    usage.visit(None, true, |time_s, label, load| {
        uses[usage.labels.index(label, Dimension::Tenant)][part(profile.timeline.step_at(time_s))] +=
            usage.weight(&load);
    });
    let mut found: Vec<usize> = Vec::new();
    for tenant in &profile.tenants {
        let mut wanted = [0.0; PARTS];
        for (step, (load, share)) in profile.loads.iter().zip(&tenant.shares).enumerate() {
            wanted[part(step)] += usage.weight(load) * f64::from(*share);
        }
        let distance =
            |index: &usize| uses[*index].iter().zip(wanted).map(|(a, b)| (a - b).abs()).sum::<f64>();
        let free = (0..names.len()).filter(|index| !found.contains(index));
        found.push(free.min_by(|a, b| distance(a).total_cmp(&distance(b)))?);
    }
    Some(found.into_iter().map(|index| names[index].clone()).collect())
}
