//! The replicas that each window of demand keeps fully busy.

use super::{cache_use::CacheUse, caching::Caching};
use crate::engine::{
    demand::{Demand, Load, RequestSize, Windows},
    scenario::Settings,
    serving::hardware::{Bound, Capacity, Mix, OperatingPoint},
    stats::{Ranked, ratio},
};

#[derive(Debug, Clone, PartialEq)]
pub struct Need {
    /// For each window, its request rate over what one replica serves of its mix. Not rounded.
    pub replicas: Vec<f64>,
    /// That of the windows that count.
    pub ranked: Ranked,
    /// For each window, the share of a fully busy replica's KV memory that its mix takes.
    pub kv_shares: Vec<f64>,
    /// The mean request of the whole period, with the cached tokens that it has on the GPUs.
    pub mix: Mix,
    /// Where the prefix cache acts.
    pub cache: Option<CacheUse>,
    /// The mean request's cached share, where that is not the one that the demand gives.
    pub cached_share: Option<f64>,
    /// One replica at its limit on that mean request.
    pub point: OperatingPoint,
    /// The figure that a short-prompt load test would quote for one replica.
    pub decode_tokens_per_s: f64,
    /// The replica-seconds of one prompt token and of one answer token, such that the mean request adds up to its need.
    pub token_seconds: (f64, f64),
    /// The time to the first token, gateway included, and the time a token of that request on an idle replica.
    pub fastest_ms: (f64, f64),
    /// Whether those meet the target.
    pub can_meet_target: bool,
}

impl Need {
    pub fn new(settings: &Settings, demand: &Demand, windows: &Windows) -> Self {
        let capacity = Capacity::new(&settings.deployment, settings.target.tpot_ms);
        let (input_spread, output_spread) = size_spread(demand);
        let given = Mix::of(&windows.counted_loads().sum()).with_spread(input_spread, output_spread);
        let cache = Caching::new(settings, demand, given)
            .zip(demand.sharing())
            .map(|(caching, sharing)| CacheUse::new(settings, caching, &sharing, windows));
        let uncached = (!settings.deployment.prefix_cache).then_some(0.0);
        let mix = match &cache {
            Some(cache) => cache.usual.mix,
            None => Mix { cached_input_tokens: uncached.unwrap_or(given.cached_input_tokens), ..given },
        };
        let window_s = f64::from(windows.timeline.step_s);
        let of_window = |load: &Load| {
            if load.requests <= 0.0 {
                return (0.0, 0.0);
            }
            let cached_share = cache.as_ref().map(|cache| cache.cached_share(load.requests / window_s));
            let point = capacity.at(mix.of_load(load, cached_share.or(uncached)));
            (ratio(load.requests / window_s, point.requests_per_s), point.kv_share)
        };
        let (replicas, kv_shares): (Vec<f64>, _) = windows.loads.iter().map(of_window).unzip();
        let (point, alone) = (capacity.at(mix), capacity.at_batch(mix, 1.0));
        let fastest_ms = (alone.ttft_ms + settings.gateway.delay_ms, alone.tpot_ms);
        let short_prompt =
            Load { requests: 1.0, input_tokens: 128.0, cached_input_tokens: 0.0, output_tokens: 1024.0 };
        let decode_tokens_per_s =
            capacity.at(Mix::of(&short_prompt)).requests_per_s * short_prompt.output_tokens;
        Self {
            ranked: rank(&replicas, windows),
            replicas,
            kv_shares,
            mix,
            cached_share: cache.as_ref().map(|_| mix.cached_share()).or(uncached),
            cache,
            point,
            decode_tokens_per_s,
            token_seconds: token_seconds(&capacity, mix),
            fastest_ms,
            can_meet_target: point.bound_by != Bound::TargetOutOfReach
                && fastest_ms.0 <= settings.target.ttft_ms,
        }
    }

    /// The mean request of a load, as the GPUs meet it.
    pub fn mix_of(&self, load: &Load) -> Mix {
        self.mix.of_load(load, self.cached_share)
    }

    /// A load with the cached tokens that it has on the GPUs.
    pub fn on_gpus(&self, load: Load) -> Load {
        Load { cached_input_tokens: self.mix_of(&load).cached_share() * load.input_tokens, ..load }
    }

    /// How long a simulation that starts late takes to warm the prefix caches.
    pub fn cache_warm_up_s(&self) -> f64 {
        self.cache.as_ref().map_or(0.0, CacheUse::warm_up_s)
    }

    /// The first of the windows that count with the most need.
    pub fn busiest(&self, windows: &Windows) -> usize {
        let counted = (0..self.replicas.len()).filter(|window| windows.counted[*window]);
        counted.rev().max_by(|a, b| self.replicas[*a].total_cmp(&self.replicas[*b])).unwrap_or(0)
    }
}

pub fn rank(replicas: &[f64], windows: &Windows) -> Ranked {
    Ranked::new(replicas.iter().zip(&windows.counted).filter(|(_, counted)| **counted).map(|(need, _)| *need))
}

/// A request's time is split by how much a longer prompt and a longer answer each add.
fn token_seconds(capacity: &Capacity, mix: Mix) -> (f64, f64) {
    let seconds = |mix: Mix| ratio(1.0, capacity.at(mix).requests_per_s);
    let longer =
        [mix.with_input(mix.input_tokens * 1.1), Mix { output_tokens: mix.output_tokens * 1.1, ..mix }];
    let [by_prompt, by_answer] = longer.map(|longer| (seconds(longer) - seconds(mix)).max(0.0));
    let prompt_s = seconds(mix) * ratio(by_prompt, by_prompt + by_answer);
    (ratio(prompt_s, mix.input_tokens), ratio(seconds(mix) - prompt_s, mix.output_tokens))
}

/// The standard deviation over the mean of prompt and of answer length, over all streams together.
fn size_spread(demand: &Demand) -> (f64, f64) {
    let totals: Vec<Load> = demand.streams.iter().map(|stream| stream.total()).collect();
    let all: Load = totals.iter().copied().sum();
    let spread = |tokens: fn(&Load) -> f64, size: fn(&RequestSize) -> u32| {
        let squares = demand.streams.iter().zip(&totals).map(|(stream, total)| {
            let sizes = || stream.sizes.iter().map(|request| f64::from(size(request)));
            let (count, sum) = (stream.sizes.len() as f64, sizes().sum::<f64>());
            let moment = ratio(count * sizes().map(|size| size * size).sum::<f64>(), sum * sum).max(1.0);
            moment * ratio(tokens(total) * tokens(total), total.requests)
        });
        (ratio(squares.sum::<f64>() * all.requests, tokens(&all) * tokens(&all)) - 1.0).max(0.0).sqrt()
    };
    (
        spread(|load| load.input_tokens, |request| request.input_tokens),
        spread(|load| load.output_tokens, |request| request.output_tokens),
    )
}
