//! All of one provider's limits, request by request.

use super::{
    Limit, Meter, Provider,
    counting::{allowance, charge},
    reset::Reset,
    settings::{Hold, LimiterKind},
};
use crate::engine::{demand::Load, serving::event_queue::EventQueue};

/// A 429.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Refusal {
    /// The limit that keeps the request out longest.
    pub limit: Limit,
    /// When the request would fit if no other were sent; infinite if it never can.
    pub ready_s: f64,
}

#[derive(Debug, Clone)]
pub struct RateLimiter {
    provider: Provider,
    meters: Vec<(Limit, Meter)>,
    /// Requests under way and when they were sent, by their end; kept only where a limit needs them.
    under_way: Option<EventQueue<(Load, f64)>>,
}

impl RateLimiter {
    /// For usage that covers `covered_s`. Times given to the limiter are seconds after `origin_s`, and never go back.
    pub fn new(provider: &Provider, covered_s: (f64, f64), origin_s: f64) -> Self {
        let settles = match provider.holds_max_tokens {
            Hold::Settled => provider.max_tokens.is_some(),
            hold => hold.settles(),
        };
        Self {
            provider: provider.clone(),
            meters: meters(provider, covered_s, origin_s),
            under_way: (settles || provider.concurrent_requests.is_some()).then(EventQueue::default),
        }
    }

    pub fn provider(&self) -> &Provider {
        &self.provider
    }

    /// Starts with these shares of its allowances used, in the order of [`Limit::ALL`].
    pub fn carry_over(&mut self, used_shares: &[f64], now_s: f64) {
        let allowances = self.meters.iter_mut().filter(|(limit, _)| limit.is_allowance());
        for ((_, meter), share) in allowances.zip(used_shares) {
            meter.charge(share * meter.capacity(), now_s);
        }
    }

    /// Sends one request, which is charged if it is admitted.
    #[inline]
    pub fn send(&mut self, request: &Load, now_s: f64) -> Result<(), Refusal> {
        let outcome = self.send_if_it_fits(request, now_s);
        if outcome.is_err()
            && self.provider.refusals_count
            && let Some((Limit::RequestsPerMinute, meter)) = self.meters.first_mut()
        {
            meter.charge(1.0, now_s);
        }
        outcome
    }

    /// As a client does that keeps the provider's counts itself, and so is never refused.
    #[inline]
    pub fn send_if_it_fits(&mut self, request: &Load, now_s: f64) -> Result<(), Refusal> {
        self.settle(now_s);
        let is_held = self.provider.holds_max_tokens != Hold::No;
        let mut longest = Refusal { limit: Limit::ConcurrentRequests, ready_s: self.slot_free_s(now_s) };
        let mut charges = [0.0; Limit::ALL.len()];
        for ((limit, meter), amount) in self.meters.iter_mut().zip(&mut charges) {
            *amount = charge(&self.provider, *limit, request, is_held);
            let ready_s = meter.ready_s(*amount, now_s);
            if ready_s > longest.ready_s {
                longest = Refusal { limit: *limit, ready_s };
            }
        }
        if longest.ready_s > now_s {
            return Err(longest);
        }
        for ((_, meter), amount) in self.meters.iter_mut().zip(charges) {
            meter.charge(amount, now_s);
        }
        if let Some(under_way) = &mut self.under_way {
            under_way.push(now_s + self.provider.busy_s(request), (*request, now_s));
        }
        Ok(())
    }

    /// Whether the request would be admitted if nothing else were sent.
    pub fn can_ever_admit(&self, request: &Load) -> bool {
        let is_held = self.provider.holds_max_tokens != Hold::No;
        self.provider.places() != Some(0)
            && self
                .meters
                .iter()
                .all(|(limit, meter)| meter.can_hold(charge(&self.provider, *limit, request, is_held)))
    }

    /// When an answer next ends and so may make room sooner than a refusal said.
    pub fn next_release_s(&self) -> f64 {
        self.under_way.as_ref().map_or(f64::INFINITY, EventQueue::next_s)
    }

    #[inline]
    fn slot_free_s(&self, now_s: f64) -> f64 {
        match (self.provider.places(), &self.under_way) {
            (Some(most), Some(under_way)) if under_way.len() >= most as usize => under_way.next_s(),
            _ => now_s,
        }
    }

    /// Lets go of the requests that have ended, and corrects what was held for them to what they came to.
    #[inline]
    fn settle(&mut self, now_s: f64) {
        let Some(under_way) = &mut self.under_way else { return };
        while let Some((ended_s, (request, sent_s))) = under_way.pop_due(now_s) {
            if !self.provider.holds_max_tokens.settles() {
                continue;
            }
            for (limit, meter) in &mut self.meters {
                let unused = charge(&self.provider, *limit, &request, true)
                    - charge(&self.provider, *limit, &request, false);
                if unused > 0.0 {
                    meter.refund(unused, sent_s, ended_s);
                } else if unused < 0.0 {
                    meter.overdraw(-unused, ended_s);
                }
            }
        }
    }
}

/// A meter for each of a provider's limits but concurrency, with times as for [`RateLimiter::new`].
pub fn meters(provider: &Provider, covered_s: (f64, f64), origin_s: f64) -> Vec<(Limit, Meter)> {
    let meter = |limit: Limit, value: f64| {
        if limit.is_allowance() {
            let (reset, share) = allowance(provider, limit, covered_s);
            return Meter::fixed_window(value * share, reset, origin_s);
        }
        // An interval always has room for a whole request.
        let length_s = match limit {
            Limit::RequestsPerMinute if value > 0.0 => provider.request_interval_s.max(60.0 / value),
            _ => 60.0,
        };
        let capacity = value * (length_s / 60.0);
        match provider.limiter {
            LimiterKind::TokenBucket => Meter::token_bucket(capacity, length_s),
            LimiterKind::FixedWindow => {
                Meter::fixed_window(capacity, Reset { length_s, offset_s: 0.0 }, origin_s)
            }
            LimiterKind::SlidingWindow => Meter::sliding_window(capacity, length_s),
        }
    };
    let metered = provider.limits().filter(|(limit, _)| *limit != Limit::ConcurrentRequests);
    metered.map(|(limit, value)| (limit, meter(limit, value))).collect()
}
