//! Each limiter against a reference that works everything out again from the whole history.

use loadline::engine::{
    demand::Load,
    serving::provider::{
        Limit, Provider, Provisioned, RateLimiter, Throughput, UnitLimiter, Units,
        presets::PRESETS,
        provisioned::UnitLimiterKind,
        settings::{Hold, LimiterKind},
    },
};
use proptest::{option, prelude::*};

use crate::common::seeded;

const MONTH_S: f64 = 730.0 * 3_600.0;

struct Call {
    time_s: f64,
    load: Load,
    admitted: bool,
}

type Charge = Box<dyn Fn(&Load, bool) -> f64>;

/// Rates, with the time that each is counted over and what a load counts for, held or settled.
fn rates(provider: &Provider) -> Vec<(f64, f64, Charge)> {
    let (counts_cache, weight) = (provider.cached_input_counts, provider.output_weight);
    let held_tokens = f64::from(provider.max_tokens.unwrap_or(0));
    let input =
        move |load: &Load| load.input_tokens - if counts_cache { 0.0 } else { load.cached_input_tokens };
    let output = move |load: &Load, held: bool| load.output_tokens.max(if held { held_tokens } else { 0.0 });
    let (hold, has_max_tokens) = (provider.holds_max_tokens, provider.max_tokens.is_some());
    let joint = move |load: &Load, held: bool| match hold {
        Hold::Larger if has_max_tokens => input(load).max(held_tokens),
        Hold::Unweighted if held => load.input_tokens + output(load, true),
        _ => input(load) + weight * output(load, held),
    };
    let interval_s = provider.request_interval_s;
    let all: [(Option<f64>, f64, Charge); 4] = [
        (
            provider.requests_per_minute.map(|limit| limit * interval_s / 60.0),
            interval_s,
            Box::new(|_, _| 1.0),
        ),
        (provider.tokens_per_minute, 60.0, Box::new(joint)),
        (provider.input_tokens_per_minute, 60.0, Box::new(move |load, _| input(load))),
        (provider.output_tokens_per_minute, 60.0, Box::new(output)),
    ];
    all.into_iter().filter_map(|(limit, length_s, amount)| Some((limit?, length_s, amount))).collect()
}

/// What a bucket lacks at `now_s`, after charges and refunds given as times and amounts.
fn drained(mut changes: Vec<(f64, f64)>, capacity: f64, length_s: f64, now_s: f64, can_owe: bool) -> f64 {
    changes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut level, mut last_s) = (capacity, 0.0);
    for (time_s, amount) in changes.into_iter().chain([(now_s, 0.0)]) {
        // Only what an answer turns out to cost can overdraw it.
        let least = if can_owe { f64::MIN } else { 0.0 };
        level =
            ((level + (time_s - last_s) * capacity / length_s).min(capacity) - amount).clamp(least, capacity);
        last_s = time_s;
    }
    capacity - level
}

fn reference_admits(provider: &Provider, history: &[Call], load: &Load, now_s: f64) -> bool {
    let end_s = |call: &Call| {
        call.time_s + (provider.ttft_ms + (call.load.output_tokens - 1.0) * provider.tpot_ms) / 1e3
    };
    let holds = provider.holds_max_tokens != Hold::No;
    let is_settled = |call: &Call| {
        [Hold::Settled, Hold::Unweighted].contains(&provider.holds_max_tokens)
            && call.admitted
            && end_s(call) <= now_s
    };
    let within_rates = rates(provider).into_iter().enumerate().all(|(index, (limit, length_s, amount))| {
        let counts_refusals = index == 0 && provider.requests_per_minute.is_some() && provider.refusals_count;
        let counted = || history.iter().filter(|call| call.admitted || counts_refusals);
        let total = |is_in: &dyn Fn(f64) -> bool| -> f64 {
            // What was held in vain comes off the call's own charge. What it turns out to need more counts from its end.
            let of_call = |call: &Call| {
                let held = amount(&call.load, holds);
                let more = if is_settled(call) { amount(&call.load, false) - held } else { 0.0 };
                f64::from(is_in(call.time_s)) * (held + more.min(0.0))
                    + f64::from(is_in(end_s(call))) * more.max(0.0)
            };
            counted().map(of_call).sum()
        };
        let used = match provider.limiter {
            LimiterKind::FixedWindow => {
                total(&|time_s| (time_s / length_s).floor() == (now_s / length_s).floor())
            }
            LimiterKind::SlidingWindow => total(&|time_s| now_s - time_s < length_s),
            LimiterKind::TokenBucket => {
                let refund =
                    |call: &Call| (end_s(call), amount(&call.load, false) - amount(&call.load, true));
                let charges = counted().map(|call| (call.time_s, amount(&call.load, holds)));
                drained(
                    charges.chain(counted().filter(|call| is_settled(call)).map(refund)).collect(),
                    limit,
                    length_s,
                    now_s,
                    !counts_refusals,
                )
            }
        };
        used + amount(load, holds) <= limit + 1e-6
    });

    let admitted = || history.iter().filter(|call| call.admitted);
    let period_total = |length_s: f64, offset_s: f64| -> Load {
        let period = |time_s: f64| ((time_s - offset_s) / length_s).floor();
        admitted().filter(|call| period(call.time_s) == period(now_s)).map(|call| call.load).sum::<Load>()
            + *load
    };
    let (day, month) =
        (period_total(86_400.0, provider.day_starts_utc_hour * 3_600.0), period_total(MONTH_S, 0.0));
    let uncounted = if provider.cached_input_counts { 0.0 } else { day.cached_input_tokens };
    let within = |limit: Option<f64>, used: f64| limit.is_none_or(|limit| used <= limit + 1e-9);
    within_rates
        && within(
            provider.concurrent_requests.map(f64::from),
            admitted().filter(|call| end_s(call) > now_s).count() as f64 + 1.0,
        )
        && within(provider.requests_per_day, day.requests)
        && within(
            provider.tokens_per_day,
            day.input_tokens - uncounted + provider.output_weight * day.output_tokens,
        )
        && within(provider.spend_per_month, (month.input_tokens * 2.0 + month.output_tokens * 10.0) / 1e6)
}

prop_compose! {
    pub fn providers()(
        limiter in prop::sample::select(&[LimiterKind::TokenBucket, LimiterKind::FixedWindow, LimiterKind::SlidingWindow][..]),
        holds_max_tokens in prop::sample::select(&[Hold::No, Hold::Kept, Hold::Settled, Hold::Larger, Hold::Unweighted][..]),
        request_interval_s in prop::sample::select(&[10.0, 60.0][..]),
        (requests_per_minute, concurrent_requests) in (option::weighted(0.4, 6.0..40.0), option::weighted(0.3, 1..8_u32)),
        tokens in [(); 3].map(|()| option::weighted(0.35, 500.0..2e4)),
        (requests_per_day, tokens_per_day) in (option::weighted(0.2, 5.0..80.0), option::weighted(0.2, 5e3..8e4)),
        spend_per_month in option::weighted(0.2, 0.02..0.3),
        (max_tokens, output_weight) in (option::of(100..900_u32), 0..5_u8),
        (cached_input_counts, refusals_count, day_hour) in (any::<bool>(), any::<bool>(), 0..24_u8),
    ) -> Provider {
        Provider {
            limiter, holds_max_tokens, request_interval_s, requests_per_minute, concurrent_requests, requests_per_day,
            tokens_per_day, spend_per_month, max_tokens, cached_input_counts, refusals_count,
            tokens_per_minute: tokens[0],
            input_tokens_per_minute: tokens[1],
            output_tokens_per_minute: tokens[2],
            output_weight: output_weight.into(),
            day_starts_utc_hour: day_hour.into(),
            input_per_million: 2.0,
            output_per_million: 10.0,
            ..Provider::default()
        }
    }
}

fn calls() -> impl Strategy<Value = Vec<(f64, Load)>> {
    let gap_s = prop_oneof![10 => Just(0.0), 80 => 0.01..3.0, 8 => 3.0..90.0, 2 => 1e4..1e5, 1 => 1e6..3e6];
    let load = (1..1_000_u32, 0..100_u32, 1..500_u32).prop_map(|(input, cached_percent, output)| Load {
        requests: 1.0,
        input_tokens: input.into(),
        cached_input_tokens: (input * cached_percent / 100).into(),
        output_tokens: output.into(),
    });
    prop::collection::vec((gap_s, load), 1..150)
}

proptest! {
    #![proptest_config(seeded(1_500))]

    #[test]
    fn every_limiter_equals_the_reference(provider in providers(), calls in calls()) {
        let mut limiter = RateLimiter::new(&provider, (0.0, 100.0 * MONTH_S), 0.0);
        let (mut history, mut time_s) = (Vec::new(), 0.0);
        for (gap_s, load) in calls {
            time_s += gap_s;
            let admitted = limiter.send(&load, time_s).is_ok();
            prop_assert_eq!(admitted, reference_admits(&provider, &history, &load, time_s), "call {}", history.len());
            history.push(Call { time_s, load, admitted });
        }
    }

    #[test]
    fn a_refusal_names_a_time_at_which_the_request_fits(provider in providers(), calls in calls()) {
        let mut limiter = RateLimiter::new(&provider, (0.0, 100.0 * MONTH_S), 0.0);
        let mut time_s = 0.0;
        for (gap_s, load) in calls {
            time_s += gap_s;
            let Err(refusal) = limiter.send_if_it_fits(&load, time_s) else { continue };
            prop_assert_eq!(refusal.ready_s.is_finite(), limiter.can_ever_admit(&load));
            // An answer that ends meanwhile may turn out to cost more than was held.
            if refusal.ready_s.is_finite() && provider.holds_max_tokens != Hold::Unweighted {
                prop_assert!(limiter.clone().send(&load, refusal.ready_s + 1e-6).is_ok());
            }
            if refusal.ready_s.is_finite() && !provider.holds_max_tokens.settles() {
                prop_assert!(limiter.clone().send(&load, 0.5 * (time_s + refusal.ready_s)).is_err());
            }
        }
    }
}

#[test]
fn usage_of_half_a_month_gets_half_of_a_spend_cap() {
    let provider = Provider { input_per_million: 1e6, spend_per_month: Some(3.0), ..Provider::default() };
    let load = Load { requests: 1.0, input_tokens: 1.0, ..Load::default() };
    let february_27_2028_s = 1_835_222_400.0;
    let covered_s = (february_27_2028_s, february_27_2028_s + 0.5 * MONTH_S);
    let mut limiter = RateLimiter::new(&provider, covered_s, february_27_2028_s);
    assert!(limiter.send(&load, 0.0).is_ok());
    // The first of March brings no new allowance.
    let refusal = limiter.send(&load, 4.0 * 86_400.0).unwrap_err();
    assert_eq!((refusal.limit, refusal.ready_s), (Limit::SpendPerMonth, 0.5 * MONTH_S));
}

/// A vendor's first tier with a limit of tokens a minute, for requests that state a `max_tokens`.
fn on_tier(vendor: &str, tokens_per_minute: f64, max_tokens: u32) -> Provider {
    let vendor = PRESETS.vendors.iter().find(|known| known.name == vendor).unwrap();
    let tier = vendor.tiers_for(&Provider::default()).next().unwrap();
    Provider { tokens_per_minute: Some(tokens_per_minute), max_tokens: Some(max_tokens), ..tier }
}

fn admitted_at_once(limiter: &mut RateLimiter, load: Load, now_s: f64) -> usize {
    (0..100).take_while(|_| limiter.send(&load, now_s).is_ok()).count()
}

#[test]
fn openai_holds_the_larger_of_max_tokens_and_the_prompt() {
    let admitted = |input_tokens: f64| {
        let mut limiter = RateLimiter::new(&on_tier("OpenAI", 60_000.0, 4_000), (0.0, MONTH_S), 0.0);
        admitted_at_once(&mut limiter, Load::request(input_tokens, 100.0), 0.0)
    };
    assert_eq!([1_000.0, 4_000.0, 6_000.0].map(admitted), [15, 15, 10]);
}

#[test]
fn bedrock_holds_unweighted_and_weighs_when_it_settles() {
    let provider = Provider {
        output_weight: 5.0,
        limiter: LimiterKind::FixedWindow,
        ..on_tier("Bedrock", 60_000.0, 2_000)
    };
    let left_after = |output_tokens: f64| {
        let (mut limiter, load) =
            (RateLimiter::new(&provider, (0.0, MONTH_S), 0.0), Load::request(1_000.0, output_tokens));
        assert_eq!(admitted_at_once(&mut limiter.clone(), load, 0.0), 60_000 / 3_000);
        (0..10).for_each(|_| limiter.send(&load, 0.0).unwrap());
        admitted_at_once(&mut limiter, load, 30.0)
    };
    // Ten answers come to 15,000, or to 45,000, where 30,000 were held.
    assert_eq!([100.0, 700.0].map(left_after), [45_000 / 3_000, 15_000 / 3_000]);
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn units_equal_the_reference(
        calls in calls(),
        (is_bucket, window_s, units) in (any::<bool>(), 1..120_u8, [1..40_u32, 1..40_u32]),
        (max_tokens, is_split) in (option::of(100..900_u32), any::<bool>()),
    ) {
        let terms = Provisioned {
            limiter: if is_bucket { UnitLimiterKind::LeakyBucket } else { UnitLimiterKind::FixedWindow },
            window_s: Some(window_s.into()),
            cached_input_weight: Some(0.1),
            output_weight: Some(4.0),
            output: is_split.then(Default::default),
            ..Provisioned::default()
        };
        let provider = Provider { max_tokens, holds_max_tokens: Hold::Kept, provisioned: Some(terms), ..Provider::default() };
        let mut limiter = UnitLimiter::new(Throughput::new(&provider, Units::of(units), 1.0).unwrap(), 0.0);
        let (mut history, mut now_s, window_s) = (Vec::<(f64, Load)>::new(), 0.0, f64::from(window_s));
        let end_s = |(time_s, load): &(f64, Load)| time_s + provider.busy_s(load);
        for (gap_s, load) in calls {
            now_s += gap_s;
            let kinds = if is_split { vec![(units[0], 1.0, 0.0), (units[1], 0.0, 4.0)] } else { vec![(units[0], 1.0, 4.0)] };
            let expected = kinds.into_iter().all(|(units, prompts, answers)| {
                let capacity = f64::from(units) * 1_000.0 * window_s / 60.0;
                let amount = |load: &Load, is_held: bool| {
                    let answer = load.output_tokens.max(f64::from(max_tokens.filter(|_| is_held).unwrap_or(0)));
                    prompts * (load.input_tokens - 0.9 * load.cached_input_tokens) + answers * answer
                };
                if is_bucket {
                    let charges = history.iter().map(|(time_s, load)| (*time_s, amount(load, true)));
                    let ended = history.iter().filter(|call| end_s(call) <= now_s);
                    let refunds = ended.map(|call| (end_s(call), amount(&call.1, false) - amount(&call.1, true)));
                    return drained(charges.chain(refunds).collect(), capacity, window_s, now_s, true) <= capacity + 1e-6;
                }
                let in_window = history.iter().filter(|call| (call.0 / window_s).floor() == (now_s / window_s).floor());
                in_window.map(|call| amount(&call.1, end_s(call) > now_s)).sum::<f64>() + amount(&load, true) <= capacity + 1e-6
            });
            prop_assert_eq!(limiter.send(&load, provider.busy_s(&load), now_s).is_ok(), expected, "call {}", history.len());
            history.extend(expected.then_some((now_s, load)));
        }
    }
}
