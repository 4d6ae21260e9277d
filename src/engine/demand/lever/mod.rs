//! Ways to need less capacity. Each changes the streams' loads, so all that follows sees it.
//!
//! Each acts on what the one before it left, so no saving counts twice.

mod defer;
mod divert;
mod quota;
mod settings;
mod stagger;
mod trim;

pub use divert::ListPrice;
pub use quota::Quota;
pub use settings::{
    BatchApi, Duplicates, Levers, MergedCalls, OffPeak, PromptCache, ResponseCache, ShorterPrompts,
    SmallerModel, Stagger, StaggerMethod,
};

use super::{Class, Demand, Load, Share, Stream, pulse::Delays};
use crate::engine::stats::ratio;

impl Levers {
    /// Every lever at its defaults.
    pub fn all_on() -> Self {
        Self {
            response_cache: Some(ResponseCache::default()),
            prompt_cache: Some(PromptCache::default()),
            duplicates: Some(Duplicates::default()),
            merged_calls: Some(MergedCalls::default()),
            shorter_prompts: Some(ShorterPrompts::default()),
            stagger: Some(Stagger::default()),
            off_peak: Some(OffPeak::default()),
            batch_api: Some(BatchApi::default()),
            smaller_model: Some(SmallerModel::default()),
        }
    }

    /// Levers that remove work go first, so that those that move it see the valleys that remain.
    pub fn apply(&self, demand: &mut Demand, list_price: Option<ListPrice>) {
        for stream in &mut demand.streams {
            self.trim(stream);
        }
        if let Some(batch_api) = &self.batch_api {
            batch_api.apply(demand, list_price);
        }
        if let Some(smaller_model) = &self.smaller_model {
            smaller_model.apply(demand, list_price);
        }
        if let Some(stagger) = &self.stagger {
            stagger.apply(demand);
        }
        if let Some(off_peak) = &self.off_peak {
            off_peak.apply(demand);
        }
    }

    /// The delays that jobs start after, if they are known ahead.
    pub fn delays(&self) -> Delays {
        self.stagger.as_ref().map_or(Delays::None, Stagger::delays)
    }
}

/// The share of a stream to take, by its class.
fn by_class(batch: f64, interactive: f64) -> impl Fn(&Stream) -> f64 {
    move |stream| if stream.class == Class::Batch { batch } else { interactive }
}

impl Demand {
    /// Takes a share out of each stream, and returns it as one stream of batch work.
    fn take(&mut self, name: &str, share_of: impl Fn(&Stream) -> f64) -> Stream {
        let empty = Stream::new(name, vec![Load::default(); self.timeline.len]);
        let mut taken = Stream { class: Class::Batch, sharing: self.sharing(), ..empty };
        let mut tenant_tokens = vec![0.0; self.tenants.len()];
        for stream in &mut self.streams {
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
    fn ring(&self) -> Vec<usize> {
        self.whole_steps().into_iter().enumerate().filter(|(_, whole)| *whole).map(|(step, _)| step).collect()
    }
}
