//! The prefix cache's hit rate against its size.

use super::{Axis, Chart, Ink, Marker, Series, Unit};
use crate::{
    engine::{
        serving::settings::ReplicaBy,
        study::cache::{COMPARED, CacheStudy},
    },
    explain::cache::{by_size, routing},
};

/// `replica_by` is the plan's.
pub fn hit_rate(study: &CacheStudy, replica_by: ReplicaBy) -> Chart {
    let line = |(index, (routed_by, ink)): (usize, (ReplicaBy, Ink))| {
        let points = study.by_size.iter().map(|size| (size.kv_tokens as f64, size.cached_shares[index]));
        Series::line(routing(routed_by), ink, points)
    };
    Chart::new(
        "Hit rate against cache size",
        Axis::log("KV memory of a replica, tokens", Unit::Whole),
        Axis::linear("Prompt tokens cached", Unit::Share).from(0.0).to(1.0),
    )
    .with_all(COMPARED.into_iter().zip([Ink::Strong, Ink::Nth(1)]).enumerate().map(line))
    .marker(Marker::y(study.reusable_share, "Sent before", Ink::Muted))
    .markers(study.kv_tokens.map(|tokens| Marker::x(tokens as f64, "Yours", Ink::Strong)))
    .caption(by_size(study, replica_by))
}
