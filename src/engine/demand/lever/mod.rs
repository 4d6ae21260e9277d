//! Ways to need less capacity. Each changes the streams' loads, so all that follows sees it.
//!
//! Each acts on what the one before it left, so no saving counts twice.

mod defer;
mod divert;
mod movable;
mod quota;
mod settings;
mod stagger;
mod trim;

pub use defer::let_batch_work_wait;
pub use divert::ListPrice;
pub use quota::{Quota, hold_to_quota};
pub use settings::{
    BatchApi, Duplicates, Levers, MergedCalls, OffPeak, PromptCache, ResponseCache, ShorterPrompts,
    SmallerModel, Stagger, StaggerMethod,
};

use super::{Demand, pulse::Delays};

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
            trim::trim(self, stream);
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
