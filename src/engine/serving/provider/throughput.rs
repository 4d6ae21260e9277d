//! What units of provisioned throughput serve, and what a load counts for against them.

use super::{
    Limit, Provider,
    provisioned::{Provisioned, UnitHold, UnitLimiterKind, Units},
    settings::Hold,
};
use crate::engine::demand::Load;

/// What each kind of token counts as.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Weights {
    /// Of uncached prompt tokens, those that are written to the cache included.
    pub input: f64,
    pub cached_input: f64,
    pub output: f64,
}

impl Weights {
    #[inline]
    pub fn of(&self, load: &Load) -> f64 {
        self.of_prompts(load) + self.output * load.output_tokens
    }

    #[inline]
    pub fn of_prompts(&self, load: &Load) -> f64 {
        self.input * (load.input_tokens - load.cached_input_tokens)
            + self.cached_input * load.cached_input_tokens
    }
}

/// The units of one kind.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Quota {
    pub weights: Weights,
    pub tokens_per_s: f64,
    /// What a refusal is put down to.
    pub limit: Limit,
}

/// An order of units, as both evaluators see it.
#[derive(Debug, Clone, PartialEq)]
pub struct Throughput {
    /// A request has to get past each.
    pub quotas: Vec<Quota>,
    pub limiter: UnitLimiterKind,
    pub window_s: f64,
    /// An answer counts as at least this long until it ends.
    pub held_tokens: f64,
}

impl Throughput {
    /// What so many units serve, times `share` for a simulation of part of the traffic. `None` if that is nothing.
    pub fn new(provider: &Provider, units: Units, share: f64) -> Option<Self> {
        let terms = provider.provisioned.as_ref()?;
        let limits = match terms.output {
            Some(_) => [Limit::InputTokensPerMinute, Limit::OutputTokensPerMinute],
            None => [Limit::TokensPerMinute; 2],
        };
        let quotas = terms.kinds().enumerate().map(|(place, kind)| Quota {
            weights: unit_weights(provider)[place],
            tokens_per_s: share * f64::from(units.counts()[place]) * kind.tokens_per_minute_per_unit / 60.0,
            limit: limits[place],
        });
        let throughput = Self {
            quotas: quotas.collect(),
            limiter: terms.limiter,
            window_s: terms.known_window_s(units).unwrap_or(Provisioned::ASSUMED_WINDOW_S),
            held_tokens: held_on_units(provider).map_or(0.0, f64::from),
        };
        throughput.quotas.iter().all(|quota| quota.tokens_per_s > 0.0).then_some(throughput)
    }

    /// What is held for one request, beyond what it comes to.
    #[inline]
    pub fn surplus(&self, quota: &Quota, request: &Load) -> f64 {
        quota.weights.output * (self.held_tokens - request.output_tokens).max(0.0)
    }
}

/// In the order of [`Provisioned::kinds`], and nothing for a kind that it lacks.
pub fn unit_weights(provider: &Provider) -> [Weights; 2] {
    let Some(terms) = &provider.provisioned else { return Default::default() };
    let cached_input = if provider.cached_input_counts { terms.input_weight } else { 0.0 };
    let write = terms.cache_write_weight.unwrap_or(terms.input_weight);
    let write = write + provider.hour_write_share * (terms.hour_cache_write_weight.unwrap_or(write) - write);
    let prompts = Weights {
        input: terms.input_weight + provider.cache_write_share * (write - terms.input_weight),
        cached_input: terms.cached_input_weight.unwrap_or(cached_input),
        output: 0.0,
    };
    match terms.output {
        Some(_) => [prompts, Weights { output: terms.output_weight.unwrap_or(1.0), ..Weights::default() }],
        None => {
            let output = terms.output_weight.unwrap_or(provider.output_weight);
            [Weights { output, ..prompts }, Weights::default()]
        }
    }
}

/// The vendors' formula, before it is rounded: the units of each kind that a load over `span_s` keeps full.
pub fn units_for(provider: &Provider, load: &Load, span_s: f64) -> [f64; 2] {
    let (weights, mut units) = (unit_weights(provider), [0.0; 2]);
    for (place, kind) in provider.provisioned.iter().flat_map(Provisioned::kinds).enumerate() {
        units[place] = weights[place].of(load) * 60.0 / (span_s * kind.tokens_per_minute_per_unit);
    }
    units
}

/// The tokens that its units hold for an answer. `None` if they count only what it comes to.
fn held_on_units(provider: &Provider) -> Option<u32> {
    let holds = provider.provisioned.as_ref()?.holds_max_tokens;
    provider
        .max_tokens
        .filter(|_| holds.map_or(provider.holds_max_tokens != Hold::No, |hold| hold == UnitHold::Settled))
}
