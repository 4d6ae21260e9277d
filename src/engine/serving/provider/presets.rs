//! Vendors' tiers, models' prices and SDKs' retry defaults, as dated presets.
//!
//! A preset's values are copied into the scenario, so a later list never changes an old plan.

use std::sync::LazyLock;

use serde::Deserialize;

use super::Provider;
use crate::engine::param::asset;

pub static PRESETS: LazyLock<Presets> =
    LazyLock::new(|| asset(include_str!("../../../../assets/providers.toml")));

#[derive(Debug, Deserialize)]
pub struct Presets {
    /// When the figures were collected.
    pub date: String,
    pub vendors: Vec<Vendor>,
    pub price_source: String,
    pub prices: Vec<Provider>,
    pub retry_source: String,
    pub retries: Vec<Provider>,
}

#[derive(Debug, Deserialize)]
pub struct Vendor {
    pub name: String,
    pub source: String,
    /// The prices that its tiers apply to. Empty if it does not publish all its limits.
    #[serde(default)]
    pub models: Vec<String>,
    counting: Provider,
    /// Smallest first.
    tiers: Vec<Provider>,
}

impl Presets {
    /// The vendor whose tier a provider was given.
    pub fn vendor_of(&self, provider: &Provider) -> Option<&Vendor> {
        self.vendors.iter().find(|vendor| vendor.tiers.iter().any(|tier| tier.tier == provider.tier))
    }

    pub fn price(&self, model: &str) -> Option<&Provider> {
        self.prices.iter().find(|price| price.name == model)
    }
}

impl Vendor {
    /// `provider` on each of this vendor's tiers, smallest first.
    pub fn tiers_for(&self, provider: &Provider) -> impl Iterator<Item = Provider> {
        let counted = with_counting_of(provider, &self.counting);
        self.tiers.iter().map(move |tier| with_limits_of(&counted, tier))
    }
}

pub fn with_prices_of(provider: &Provider, preset: &Provider) -> Provider {
    Provider {
        input_per_million: preset.input_per_million,
        cached_input_per_million: preset.cached_input_per_million,
        output_per_million: preset.output_per_million,
        cache_write_per_million: preset.cache_write_per_million,
        hour_cache_write_per_million: preset.hour_cache_write_per_million,
        batch_discount: preset.batch_discount,
        prices_by_model: false,
        ..provider.clone()
    }
}

pub fn with_retries_of(provider: &Provider, preset: &Provider) -> Provider {
    Provider {
        max_retries: preset.max_retries,
        retry_wait_s: preset.retry_wait_s,
        retry_max_wait_s: preset.retry_max_wait_s,
        retry_jitter: preset.retry_jitter,
        retry_jitter_s: preset.retry_jitter_s,
        obeys_retry_after: preset.obeys_retry_after,
        ..provider.clone()
    }
}

pub fn without_limits(provider: &Provider) -> Provider {
    with_limits_of(provider, &Provider::default())
}

fn with_limits_of(provider: &Provider, preset: &Provider) -> Provider {
    Provider {
        tier: preset.tier.clone(),
        requests_per_minute: preset.requests_per_minute,
        tokens_per_minute: preset.tokens_per_minute,
        input_tokens_per_minute: preset.input_tokens_per_minute,
        output_tokens_per_minute: preset.output_tokens_per_minute,
        requests_per_day: preset.requests_per_day,
        tokens_per_day: preset.tokens_per_day,
        concurrent_requests: preset.concurrent_requests,
        spend_per_month: preset.spend_per_month,
        ..provider.clone()
    }
}

fn with_counting_of(provider: &Provider, preset: &Provider) -> Provider {
    Provider {
        limiter: preset.limiter,
        request_interval_s: preset.request_interval_s,
        day_starts_utc_hour: preset.day_starts_utc_hour,
        holds_max_tokens: preset.holds_max_tokens,
        output_weight: preset.output_weight,
        cached_input_counts: preset.cached_input_counts,
        refusals_count: preset.refusals_count,
        ..provider.clone()
    }
}
