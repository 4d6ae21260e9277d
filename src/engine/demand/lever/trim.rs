//! Fewer and smaller requests.

use super::{Duplicates, Levers, MergedCalls, PromptCache};
use crate::engine::demand::{Load, Stream};

pub(super) fn trim(levers: &Levers, stream: &mut Stream) {
    let is_agent = stream.chain.is_some();
    if let Some(cache) = levers.response_cache.as_ref().filter(|_| !is_agent) {
        stream.change(|load| load * (1.0 - cache.hit_rate));
    }
    if let Some(cache) = &levers.prompt_cache {
        stream.change(|load| cache.serve(load));
    }
    if let Some(duplicates) = &levers.duplicates {
        stream.change(|load| load * duplicates.share_left());
    }
    if let Some(merged) = levers.merged_calls.as_ref().filter(|_| !is_agent) {
        stream.change(|load| merged.merge(load));
    }
    if let Some(shorter) = &levers.shorter_prompts {
        stream.change(|load| load.with_prompts_scaled(1.0 - shorter.cut));
    }
}

impl PromptCache {
    fn serve(&self, load: Load) -> Load {
        Load {
            cached_input_tokens: load.cached_input_tokens.max(load.input_tokens * self.cached_share),
            ..load
        }
    }
}

impl Duplicates {
    /// The share of requests that remain.
    pub fn share_left(&self) -> f64 {
        (1.0 - self.duplicate_share) * (1.0 - self.polling_share * (1.0 - 1.0 / self.polling_slowdown))
    }
}

impl MergedCalls {
    fn merge(&self, load: Load) -> Load {
        let spared = self.share * (1.0 - 1.0 / self.calls_per_request);
        Load {
            requests: load.requests * (1.0 - spared),
            ..load.with_prompts_scaled(1.0 - spared * self.shared_prompt)
        }
    }
}
