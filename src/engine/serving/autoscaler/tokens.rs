//! The metric that vLLM's counters give: tokens read and written, weighted by the replica time that each takes.

use super::average::Window;
use crate::engine::{
    serving::{
        hardware::{Capacity, Mix},
        settings::{Autoscaler, Metric},
    },
    stats::ratio,
};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tokens {
    /// Prompt tokens, less those that came from the cache.
    pub read: f64,
    pub written: f64,
}

impl Tokens {
    pub fn of(mix: &Mix) -> Self {
        Self { read: mix.prefill_tokens(), written: mix.output_tokens }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct TokenMetric {
    /// 1, or 0 where prompts take no time.
    pub read_weight: f64,
    pub output_weight: f64,
    /// The weighted tokens a second of a fully used replica.
    pub replica_tokens_per_s: f64,
}

impl TokenMetric {
    /// Such that a replica at its limit on the mean request, `mix`, reads as fully used.
    pub fn measured(capacity: &Capacity, mix: Mix) -> Self {
        // A request's time is split by how much a tenth more to read, and a tenth more to write, each add.
        let (seconds, tokens) = (|mix: Mix| ratio(1.0, capacity.at(mix).requests_per_s), Tokens::of(&mix));
        let longer = [
            Mix { input_tokens: mix.input_tokens + 0.1 * tokens.read, ..mix },
            Mix { output_tokens: 1.1 * tokens.written, ..mix },
        ];
        let [by_reading, by_writing] = longer.map(|longer| (seconds(longer) - seconds(mix)).max(0.0));
        let (read_weight, output_weight) = match by_reading > 1e-6 * by_writing || tokens.written == 0.0 {
            true => (1.0, ratio(ratio(by_writing, tokens.written), ratio(by_reading, tokens.read))),
            false => (0.0, 1.0),
        };
        Self::with_weights(read_weight, output_weight, capacity, mix)
    }

    /// As the settings give it, with what they leave out measured on the mean request.
    pub fn new(settings: &Autoscaler, capacity: &Capacity, mix: Mix) -> Self {
        let metric = match settings.output_weight {
            Some(weight) => Self::with_weights(1.0, weight, capacity, mix),
            None => Self::measured(capacity, mix),
        };
        Self {
            replica_tokens_per_s: settings.replica_tokens_per_s.unwrap_or(metric.replica_tokens_per_s),
            ..metric
        }
    }

    fn with_weights(read_weight: f64, output_weight: f64, capacity: &Capacity, mix: Mix) -> Self {
        let weights = Self { read_weight, output_weight, replica_tokens_per_s: 0.0 };
        let full = capacity.at(mix).requests_per_s * weights.weigh(Tokens::of(&mix));
        Self { replica_tokens_per_s: if full > 0.0 { full } else { 1.0 }, ..weights }
    }

    #[inline]
    pub fn weigh(&self, tokens: Tokens) -> f64 {
        self.read_weight * tokens.read + self.output_weight * tokens.written
    }

    /// The seconds of a fully used replica that these tokens stand for.
    #[inline]
    pub fn replica_s(&self, tokens: Tokens) -> f64 {
        self.weigh(tokens) / self.replica_tokens_per_s
    }
}

/// The metric as the autoscaler's query gives it: a rate over a window, and the requests that wait.
#[derive(Debug, Clone)]
pub struct TokenRate {
    pub metric: TokenMetric,
    window: Window,
    /// What a waiting request adds to the need.
    per_waiting: f64,
}

impl TokenRate {
    /// As if `need` replicas had always been fully used. `None` if the autoscaler goes by something else.
    pub fn new(settings: &Autoscaler, capacity: &Capacity, mix: Mix, poll_s: f64, need: f64) -> Option<Self> {
        (settings.metric == Metric::Tokens).then(|| {
            let metric = TokenMetric::new(settings, capacity, mix);
            let per_waiting = metric.replica_s(Tokens::of(&mix)) * settings.catch_up_per_s();
            Self { metric, window: Window::new(settings, poll_s, need), per_waiting }
        })
    }

    /// The need and the backlog in replicas, given the replica time that the tokens since the last poll stand for.
    #[inline]
    pub fn poll(&mut self, counted_s: f64, waiting_requests: f64) -> (f64, f64) {
        (self.window.rate_with(counted_s), waiting_requests * self.per_waiting)
    }
}
