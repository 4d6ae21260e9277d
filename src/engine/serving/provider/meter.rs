//! One count against one limit, by token bucket, fixed window or sliding window.

use std::collections::VecDeque;

use super::reset::Reset;
use crate::engine::stats::ratio;

/// An amount that is over by no more than this part of the capacity fits: the rest is rounding.
const SLACK: f64 = 1e-9;

#[derive(Debug, Clone)]
pub struct Meter {
    capacity: f64,
    used: f64,
    counting: Counting,
}

#[derive(Debug, Clone)]
enum Counting {
    Bucket {
        refill_per_s: f64,
        updated_s: f64,
    },
    Fixed {
        reset: Reset,
        origin_s: f64,
        from_s: f64,
        to_s: f64,
    },
    /// Holds the time and amount of each charge in the window.
    Sliding {
        length_s: f64,
        charges: VecDeque<(f64, f64)>,
    },
}

impl Meter {
    /// Starts full, and takes `refill_s` to fill from empty.
    pub fn token_bucket(capacity: f64, refill_s: f64) -> Self {
        Self::new(capacity, Counting::Bucket { refill_per_s: capacity / refill_s, updated_s: 0.0 })
    }

    /// `origin_s` is the instant, on the clock that `reset` goes by, from which times are counted.
    pub(super) fn fixed_window(capacity: f64, reset: Reset, origin_s: f64) -> Self {
        Self::new(capacity, Counting::Fixed { reset, origin_s, from_s: 0.0, to_s: f64::NEG_INFINITY })
    }

    pub(super) fn sliding_window(capacity: f64, length_s: f64) -> Self {
        Self::new(capacity, Counting::Sliding { length_s, charges: VecDeque::new() })
    }

    fn new(capacity: f64, counting: Counting) -> Self {
        Self { capacity, used: 0.0, counting }
    }

    pub fn capacity(&self) -> f64 {
        self.capacity
    }

    pub(super) fn can_hold(&self, amount: f64) -> bool {
        amount <= self.capacity * (1.0 + SLACK)
    }

    /// The first instant from `now_s` on at which `amount` fits; infinite if it never can.
    #[inline]
    pub fn ready_s(&mut self, amount: f64, now_s: f64) -> f64 {
        self.advance(now_s);
        let slack = SLACK * self.capacity;
        let over = self.used + amount - self.capacity;
        if over <= slack {
            return now_s;
        }
        if !self.can_hold(amount) {
            return f64::INFINITY;
        }
        let ready_s = match &self.counting {
            Counting::Bucket { refill_per_s, .. } => now_s + over / refill_per_s,
            Counting::Fixed { to_s, .. } => *to_s,
            Counting::Sliding { length_s, charges } => {
                let mut freed = 0.0;
                let frees_enough = |(_, amount): &&(f64, f64)| {
                    freed += amount;
                    over - freed <= slack
                };
                charges.iter().find(frees_enough).map_or(now_s, |(charged_s, _)| *charged_s) + length_s
            }
        };
        ready_s.max(now_s.next_up())
    }

    /// Counts `amount`, whether or not it fits.
    #[inline]
    pub fn charge(&mut self, amount: f64, now_s: f64) {
        self.advance(now_s);
        self.used += amount;
        match &mut self.counting {
            Counting::Bucket { .. } => self.used = self.used.min(self.capacity),
            Counting::Fixed { .. } => {}
            Counting::Sliding { charges, .. } => {
                charges.push_back((now_s, amount));
                // A charge is of no account once those after it fill the window by themselves.
                while let Some(&(_, oldest)) =
                    charges.front().filter(|(_, oldest)| self.used - oldest > self.capacity)
                {
                    self.used -= oldest;
                    charges.pop_front();
                }
            }
        }
    }

    /// Counts `amount` in full. What does not fit is a debt, which keeps others out until it is paid.
    pub(super) fn overdraw(&mut self, amount: f64, now_s: f64) {
        self.advance(now_s);
        self.charge_flow(amount, now_s);
    }

    /// For a flow rather than single requests: what fits in the `length_s` from `now_s` on, and how many times the count
    /// starts again in that time, or 1. Five minutes of a limit of 100 a minute that is unused give 500 and 5.
    #[inline]
    pub fn room_over(&mut self, now_s: f64, length_s: f64) -> (f64, f64) {
        self.advance(now_s);
        let window_s = match &self.counting {
            Counting::Bucket { refill_per_s, .. } => {
                let refill = refill_per_s * length_s;
                let turns = if refill > self.capacity { refill / self.capacity } else { 1.0 };
                return (self.capacity - self.used + refill, turns);
            }
            Counting::Fixed { reset, .. } => reset.length_s,
            Counting::Sliding { length_s, .. } => *length_s,
        };
        let turns = if length_s > window_s { length_s / window_s } else { 1.0 };
        (self.capacity * turns - self.used, turns)
    }

    /// Counts a flow that [`Self::room_over`] has just found room for. A bucket owes what its refill will cover.
    #[inline]
    pub fn charge_flow(&mut self, amount: f64, now_s: f64) {
        self.used += amount;
        if let Counting::Sliding { charges, .. } = &mut self.counting {
            charges.push_back((now_s, amount));
        }
    }

    /// The share of the capacity that is used at an instant.
    pub fn used_share(&mut self, now_s: f64) -> f64 {
        self.advance(now_s);
        ratio(self.used, self.capacity).min(1.0)
    }

    /// Takes back part of a charge, if that charge still counts.
    pub(super) fn refund(&mut self, amount: f64, charged_s: f64, now_s: f64) {
        self.advance(now_s);
        let refunded = match &mut self.counting {
            Counting::Bucket { .. } => amount,
            Counting::Fixed { from_s, .. } => f64::from(charged_s >= *from_s) * amount,
            Counting::Sliding { charges, .. } => {
                let first = charges.partition_point(|(time_s, _)| *time_s < charged_s);
                let mut same_instant =
                    charges.range_mut(first..).take_while(|(time_s, _)| *time_s == charged_s);
                same_instant.find(|(_, charged)| *charged >= amount).map_or(0.0, |(_, charged)| {
                    *charged -= amount;
                    amount
                })
            }
        };
        self.used = (self.used - refunded).max(0.0);
    }

    #[inline]
    fn advance(&mut self, now_s: f64) {
        match &mut self.counting {
            Counting::Bucket { refill_per_s, updated_s } => {
                self.used = (self.used - (now_s - *updated_s) * *refill_per_s).max(0.0);
                *updated_s = now_s;
            }
            Counting::Fixed { reset, origin_s, from_s, to_s } => {
                if now_s >= *to_s {
                    let period = reset.period(now_s + *origin_s);
                    (*from_s, *to_s, self.used) = (period.0 - *origin_s, period.1 - *origin_s, 0.0);
                }
            }
            Counting::Sliding { length_s, charges } => {
                while let Some(&(_, amount)) =
                    charges.front().filter(|(time_s, _)| *time_s + *length_s <= now_s)
                {
                    charges.pop_front();
                    self.used = if charges.is_empty() { 0.0 } else { self.used - amount };
                }
            }
        }
    }
}
