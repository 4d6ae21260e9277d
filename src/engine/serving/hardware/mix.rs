//! The typical request of some traffic.

use serde::{Deserialize, Serialize};

use crate::engine::{demand::Load, stats::ratio};

/// Mean sizes of a request, and how widely they vary.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Mix {
    /// Includes the cached part.
    pub input_tokens: f64,
    pub cached_input_tokens: f64,
    pub output_tokens: f64,
    /// Standard deviation over mean. Long requests cost more than in proportion, so spread costs capacity.
    pub input_cv: f64,
    pub output_cv: f64,
    /// The part of a full batch's contexts that takes no memory, since its prefixes are held once.
    #[serde(default)]
    pub held_once_share: f64,
}

impl Mix {
    pub fn new(input_tokens: f64, output_tokens: f64) -> Self {
        Self { input_tokens, output_tokens, ..Self::default() }
    }

    pub fn of(load: &Load) -> Self {
        let each = |total| ratio(total, load.requests);
        Self {
            cached_input_tokens: each(load.cached_input_tokens.min(load.input_tokens)),
            ..Self::new(each(load.input_tokens), each(load.output_tokens))
        }
    }

    pub fn with_spread(self, input_cv: f64, output_cv: f64) -> Self {
        Self { input_cv, output_cv, ..self }
    }

    /// Traffic like this with the mean sizes of a load. A `cached_share` takes the place of the load's own.
    pub fn of_load(&self, load: &Load, cached_share: Option<f64>) -> Self {
        let Self { input_tokens, cached_input_tokens, output_tokens, .. } = Self::of(load);
        let cached_input_tokens = cached_share.map_or(cached_input_tokens, |share| share * input_tokens);
        Self { input_tokens, cached_input_tokens, output_tokens, ..*self }
    }

    pub fn cached_share(&self) -> f64 {
        ratio(self.cached_input_tokens, self.input_tokens)
    }

    /// The same traffic with longer or shorter prompts, cached in the same proportion.
    pub fn with_input(self, input_tokens: f64) -> Self {
        let cached_input_tokens = input_tokens * ratio(self.cached_input_tokens, self.input_tokens);
        Self { input_tokens, cached_input_tokens, ..self }
    }

    /// Whether both are one request shape, give or take what varies between runs of it.
    pub fn is_like(&self, other: &Self) -> bool {
        let near = |a: f64, b: f64| a.max(b) <= 1.5 * a.min(b) + 1.0;
        near(self.input_tokens, other.input_tokens) && near(self.output_tokens, other.output_tokens)
    }

    /// Prompt tokens that have to be read.
    pub fn prefill_tokens(&self) -> f64 {
        self.input_tokens - self.cached_input_tokens
    }

    /// The sum of those tokens' positions in the prompt.
    pub fn prefill_positions(&self) -> f64 {
        let squares = self.prefill_tokens() * (self.input_tokens + self.cached_input_tokens);
        0.5 * squares * (1.0 + self.input_cv * self.input_cv)
    }

    /// Tokens that a decoding sequence holds on average. Long answers are in the batch for longer.
    pub fn context_tokens(&self) -> f64 {
        self.input_tokens + 0.5 * self.output_tokens * (1.0 + self.output_cv * self.output_cv)
    }
}
