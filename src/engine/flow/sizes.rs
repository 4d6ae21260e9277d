//! A short list of requests that stands for some of the demand.

use crate::engine::{
    demand::{Demand, Load, Stream},
    serving::hardware::Mix,
    sim::Request,
    stats::ratio,
    workload::Need,
};

/// A log keeps 64 sizes, so each of them comes three times.
pub const SAMPLE_REQUESTS: usize = 192;

/// Each stream has its share of the list, with its own spread of sizes around its mean in the chosen steps.
pub fn sample_requests(demand: &Demand, is_chosen: impl Fn(usize) -> bool) -> Vec<Request> {
    let total = |stream: &Stream| {
        stream
            .loads
            .iter()
            .enumerate()
            .filter(|(step, _)| is_chosen(*step))
            .map(|(_, load)| *load)
            .sum::<Load>()
    };
    let totals: Vec<Load> = demand.streams.iter().map(total).collect();
    let all: f64 = totals.iter().map(|total| total.requests).sum();
    let (mut requests, mut reached) = (Vec::new(), 0.0);
    for (stream, total) in demand.streams.iter().zip(totals) {
        reached += ratio(total.requests, all) * SAMPLE_REQUESTS as f64;
        let count = (reached.round() as usize).saturating_sub(requests.len());
        requests.extend(of_stream(stream, Mix::of(&total), count));
    }
    if requests.is_empty() { vec![Request::new(0.0, 1, 1)] } else { requests }
}

fn of_stream(stream: &Stream, mean: Mix, count: usize) -> impl Iterator<Item = Request> {
    let size = |index: usize| {
        let size = stream.sizes.get((2 * index + 1) * stream.sizes.len() / (2 * count));
        size.map_or((1.0, 1.0), |size| (f64::from(size.input_tokens), f64::from(size.output_tokens)))
    };
    let sizes: Vec<(f64, f64)> = (0..count).map(size).collect();
    let totals = sizes.iter().fold((0.0, 0.0), |sum, size| (sum.0 + size.0, sum.1 + size.1));
    let relative =
        move |tokens: f64, total: f64| if total > 0.0 { tokens * count as f64 / total } else { 1.0 };
    sizes.into_iter().map(move |size| {
        let (prompt, answer) = (relative(size.0, totals.0), relative(size.1, totals.1));
        Request {
            cached_input_tokens: (prompt * mean.cached_input_tokens).round() as u32,
            class: stream.class,
            ..Request::new(
                0.0,
                (prompt * mean.input_tokens).round() as u32,
                (answer * mean.output_tokens).round() as u32,
            )
        }
    })
}

/// Where the prefix cache decides, some requests are cold and find only a common prefix. The others have the rest of
/// the hits, in equal shares.
pub fn cache_as_on_gpus(requests: &mut [Request], need: &Need) {
    let Some(cached_share) = need.cached_share else { return };
    let hits = need.cache.as_ref().map(|cache| cache.usual.hits).unwrap_or_default();
    // The golden ratio spreads them evenly over the sizes.
    let is_cold = |index: usize| ((index as f64 + 0.5) * 0.618_033_988_749_895).fract() < hits.cold_share;
    let (mut all, mut cold) = (0.0, 0.0);
    for (index, request) in requests.iter().enumerate() {
        all += f64::from(request.input_tokens);
        cold += f64::from(request.input_tokens) * f64::from(is_cold(index));
    }
    let warm_share = ratio(cached_share * all - hits.common_share * cold, all - cold).min(1.0);
    for (index, request) in requests.iter_mut().enumerate() {
        let share = if is_cold(index) { hits.common_share } else { warm_share };
        request.cached_input_tokens = (f64::from(request.input_tokens) * share).round() as u32;
    }
}

/// The mean sizes of some requests, and their spread.
pub fn mix_of(requests: &[Request]) -> Mix {
    let mean = Mix::of(&requests.iter().map(Request::load).sum());
    let spread = |tokens: fn(&Request) -> u32, mean: f64| {
        let squares = requests.iter().map(|request| f64::from(tokens(request)) - mean).map(|off| off * off);
        ratio(ratio(squares.sum(), requests.len() as f64).sqrt(), mean)
    };
    mean.with_spread(
        spread(|request| request.input_tokens, mean.input_tokens),
        spread(|request| request.output_tokens, mean.output_tokens),
    )
}
