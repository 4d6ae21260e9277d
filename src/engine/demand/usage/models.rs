//! The models in imported usage.

use super::{Dimension, Entry, ModelUse, Usage};
use crate::engine::{
    demand::Load,
    stats::{ratio, sort_by},
};

pub(super) fn models_of(usage: &Usage, kept: Option<&[bool]>) -> Vec<ModelUse> {
    if !usage.labels.has(Dimension::Model) && usage.ledger.is_empty() {
        return Vec::new();
    }
    let names = &usage.labels.names[Dimension::Model as usize];
    let mut loads = vec![Load::default(); usage.labels.sets.len()];
    usage.visit(kept, true, |_, label, load| loads[label as usize] += load);
    let mut sums = vec![Entry::default(); names.len()];
    for (label, load) in loads.into_iter().enumerate().filter(|(_, load)| *load != Load::default()) {
        sums[usage.labels.index(label as u32, Dimension::Model)]
            .add(&usage.ledger.entry(label).for_load(load));
    }
    let model = |(index, sum): (usize, Entry)| ModelUse {
        name: names[index].clone(),
        billed_cost: sum.billed.map(|(cost, _)| cost.clamp(0.0, 1e30)),
        billed_share: sum.billed.map_or(0.0, |(_, tokens)| ratio(tokens, sum.all.load().tokens()).min(1.0)),
        all: sum.all,
        batch: Some(sum.batch).filter(|batch| batch.load().tokens() > 0.0),
        listed: usage.list_prices.get(index).cloned().flatten(),
    };
    let mut models: Vec<ModelUse> =
        sums.into_iter().enumerate().filter(|(_, sum)| *sum != Entry::default()).map(model).collect();
    sort_by(&mut models, |a, b| usage.weight(&b.all.load()).total_cmp(&usage.weight(&a.all.load())));
    models
}
