//! What a load counts for against each of a provider's limits, and how much of them that uses, window by window.

use std::ops::Range;

use super::{Limit, Provider, reset::Reset, settings::Hold};
use crate::engine::{
    demand::{
        Load, Timeline,
        day::{DAY_S, MONTH_S},
    },
    stats::{normal_cdf, ratio},
};

/// Each limit's use in each window, where 1 is all of it.
pub fn limit_use(
    provider: &Provider,
    loads: &[Load],
    input_cv: f64,
    timeline: &Timeline,
) -> Vec<(Limit, Vec<f64>)> {
    let uses = |limit, value| {
        needs(provider, limit, loads, input_cv, timeline)
            .into_iter()
            .map(move |need| Limit::use_of(need, value))
    };
    provider.limits().map(|(limit, value)| (limit, uses(limit, value).collect())).collect()
}

/// The value of a limit that each window needs. For an allowance it is what the window's day or
/// month needs, at the same pace where the timeline covers only part of that.
pub fn needs(
    provider: &Provider,
    limit: Limit,
    loads: &[Load],
    input_cv: f64,
    timeline: &Timeline,
) -> Vec<f64> {
    let step_s = f64::from(timeline.step_s);
    let mut needs: Vec<f64> =
        loads.iter().map(|load| lasting_charge(provider, limit, load, input_cv)).collect();
    if limit.is_allowance() {
        for (steps, need) in periods(provider, limit, timeline, &needs) {
            needs[steps].fill(need);
        }
    } else {
        let per_s = if limit == Limit::ConcurrentRequests { 1.0 } else { 60.0 };
        needs.iter_mut().for_each(|need| *need *= per_s / step_s);
    }
    needs
}

/// The steps that begin in each of an allowance's periods, and what that period needs.
///
/// A period that the timeline cuts short borrows from its neighbour. For usage that ends at noon, the last day needs
/// what the last 24 hours do.
fn periods(
    provider: &Provider,
    limit: Limit,
    timeline: &Timeline,
    charges: &[f64],
) -> Vec<(Range<usize>, f64)> {
    let (reset, share) = allowance(provider, limit, (timeline.time_s(0), timeline.end_s()));
    let step_s = f64::from(timeline.step_s);
    let (mut periods, mut first) = (Vec::new(), 0);
    while first < charges.len() {
        let (from_s, to_s) = reset.period(timeline.time_s(first));
        let steps_in = |length_s: f64| ((length_s / step_s).ceil() as usize).clamp(1, charges.len());
        let (end, whole) =
            (charges.len().min(first + steps_in(to_s - timeline.time_s(first))), steps_in(to_s - from_s));
        let total: f64 = charges[first.min(charges.len() - whole)..][..whole].iter().sum();
        periods.push((first..end, total / share * (to_s - from_s) / (whole as f64 * step_s)));
        first = end;
    }
    periods
}

/// When an allowance starts again over usage that covers `covered_s`, and the share of it that each of those
/// periods gets: an hour of usage has a 24th of a day's allowance, as if every hour were like it.
pub(super) fn allowance(provider: &Provider, limit: Limit, covered_s: (f64, f64)) -> (Reset, f64) {
    let (reset, whole_s) = match limit {
        Limit::SpendPerMonth => (Reset::monthly(covered_s), MONTH_S),
        _ => (Reset::daily(provider.day_starts_utc_hour, covered_s), DAY_S),
    };
    (reset, reset.length_s / whole_s)
}

/// What a load counts for once its answers have ended. For concurrency it is seconds under way. `input_cv` is
/// the standard deviation of its prompts over their mean.
#[inline(always)]
pub fn lasting_charge(provider: &Provider, limit: Limit, load: &Load, input_cv: f64) -> f64 {
    match (provider.holds_max_tokens, provider.max_tokens) {
        (Hold::Larger, Some(max_tokens)) if limit == Limit::TokensPerMinute => {
            let prompt = ratio(charge(provider, Limit::InputTokensPerMinute, load, false), load.requests);
            load.requests * mean_of_larger(prompt, input_cv, max_tokens.into())
        }
        (hold, _) => charge(provider, limit, load, matches!(hold, Hold::Kept | Hold::Larger)),
    }
}

/// What a load counts for. `is_held` says that its answers are still under way, so that `max_tokens` may stand for them.
#[inline(always)]
pub(super) fn charge(provider: &Provider, limit: Limit, load: &Load, is_held: bool) -> f64 {
    let input = load.input_tokens - if provider.cached_input_counts { 0.0 } else { load.cached_input_tokens };
    let output = || match provider.max_tokens {
        Some(max_tokens) if is_held => load.output_tokens.max(load.requests * f64::from(max_tokens)),
        _ => load.output_tokens,
    };
    match limit {
        Limit::RequestsPerMinute | Limit::RequestsPerDay => load.requests,
        Limit::TokensPerMinute => match (provider.holds_max_tokens, provider.max_tokens) {
            (Hold::Larger, Some(max_tokens)) if is_held => input.max(load.requests * f64::from(max_tokens)),
            // What is read from the cache is known only once the prompt has been.
            (Hold::Unweighted, _) if is_held => load.input_tokens + output(),
            _ => input + provider.output_weight * output(),
        },
        Limit::InputTokensPerMinute => input,
        Limit::OutputTokensPerMinute => output(),
        Limit::TokensPerDay => input + provider.output_weight * load.output_tokens,
        Limit::SpendPerMonth => provider.cost(load),
        Limit::ConcurrentRequests => provider.busy_s(load),
    }
}

/// The mean of the larger of `floor` and a lognormal size. Where sizes lie on both sides it is more than either.
fn mean_of_larger(mean: f64, cv: f64, floor: f64) -> f64 {
    let sigma = libm::log1p(cv * cv).sqrt();
    if sigma <= 0.0 || mean <= 0.0 {
        return mean.max(floor);
    }
    let above = libm::log(mean / floor) / sigma + 0.5 * sigma;
    mean * normal_cdf(above) + floor * normal_cdf(sigma - above)
}
