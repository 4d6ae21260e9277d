//! The work that a lever takes out of the streams, and the steps that it can be moved between.

use crate::engine::{
    demand::{Class, Demand, Load, Share, Stream},
    stats::ratio,
};

/// The share of a stream to take, by its class.
pub fn by_class(batch: f64, interactive: f64) -> impl Fn(&Stream) -> f64 {
    move |stream| if stream.class == Class::Batch { batch } else { interactive }
}

/// Takes a share out of each stream, and returns it as one stream of batch work.
pub fn take(demand: &mut Demand, name: &str, share_of: impl Fn(&Stream) -> f64) -> Stream {
    let empty = Stream::new(name, vec![Load::default(); demand.timeline.len]);
    let mut taken = Stream { class: Class::Batch, sharing: demand.sharing(), ..empty };
    let mut tenant_tokens = vec![0.0; demand.tenants.len()];
    for stream in &mut demand.streams {
        let share = share_of(stream);
        if share == 0.0 {
            continue;
        }
        for (tokens, tenant) in tenant_tokens.iter_mut().zip(&stream.tenant_shares) {
            let steps = stream.loads.iter().enumerate();
            *tokens += share * steps.map(|(step, load)| load.tokens() * tenant.at(step)).sum::<f64>();
        }
        taken.loads.iter_mut().zip(&stream.loads).for_each(|(sum, load)| *sum += *load * share);
        if taken.sizes.is_empty() {
            taken.sizes.clone_from(&stream.sizes);
        }
        stream.change(|load| load * (1.0 - share));
    }
    let all_tokens = taken.total().tokens();
    taken.tenant_shares =
        tenant_tokens.iter().map(|tokens| Share::Constant(ratio(*tokens, all_tokens))).collect();
    taken
}

/// The steps that work can move between, in order. They are taken as a ring: what is put off past
/// the last comes back at the first, as the period before would have left it. So no work is lost.
pub fn ring(demand: &Demand) -> Vec<usize> {
    demand.whole_steps().into_iter().enumerate().filter(|(_, whole)| *whole).map(|(step, _)| step).collect()
}
