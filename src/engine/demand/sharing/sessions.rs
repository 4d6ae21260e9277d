//! The model of a session: its calls come at random over its life, and its prompts grow evenly meanwhile.
//!
//! Times here are parts of that life, from 0 to 1, and lengths are parts of the mean prompt.

use super::Sharing;

const MOST_CALLS: f64 = 1e6;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sessions {
    /// The mean of a Poisson count, so the sessions that happen to have no call are in it too.
    pub calls: f64,
    /// The prompt's length at the start. At the end it is 2 less this.
    start: f64,
    /// The part of a prompt that later calls may repeat.
    pub shared: f64,
}

/// What a cache saves.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Repeated {
    /// The share of calls that find their session there, and the share of tokens.
    pub calls: f64,
    pub tokens: f64,
}

impl Sessions {
    /// Those that repeat as much as the summary says. `None` if that is nothing.
    pub fn fitted(sharing: &Sharing) -> Option<Self> {
        if sharing.repeated_share <= 0.0 || sharing.gaps.iter().all(|gap| gap.share <= 0.0) {
            return None;
        }
        let calls = least_calls(|calls| calls / -libm::expm1(-calls) >= sharing.turns);
        // The first of its calls comes at about 1 / (calls + 2), and the mean one at a half.
        let early = 2.0 / (calls + 2.0);
        let start = ((sharing.first_share - early) / (1.0 - early)).clamp(0.0, 1.0);
        let repeated = |calls: f64| Self { calls, start, shared: 1.0 }.repeated(1.0, 1.0).tokens;
        // Long sessions have longer prompts than short ones, so there may be more repeats than the mean session has.
        let calls = calls.max(least_calls(|calls| repeated(calls) >= sharing.repeated_share));
        Some(Self { calls, start, shared: (sharing.repeated_share / repeated(calls)).min(1.0) })
    }

    /// How long a session lasts whose calls are `gap_s` apart. Few calls lie closer than its life over their number.
    pub fn life_s(&self, gap_s: f64) -> f64 {
        (self.calls + 3.0) * gap_s
    }

    #[inline]
    pub fn length_at(&self, age: f64) -> f64 {
        self.start + 2.0 * (1.0 - self.start) * age
    }

    /// The mean square of those lengths.
    pub fn mean_square(&self) -> f64 {
        1.0 + (1.0 - self.start) * (1.0 - self.start) / 3.0
    }

    /// In a cache that gets one in `replicas` of a session's calls, and keeps a prompt for `kept` of its life.
    ///
    /// The time `y` back to the last call on the same replica is exponential. A call that comes later than `y` into
    /// the session finds the prompt of then, so the hits are the mean of `start (1 - y) + (1 - start) (1 - y)²`.
    pub fn repeated(&self, replicas: f64, kept: f64) -> Repeated {
        let kept = kept.min(1.0);
        let calls = self.calls / replicas * kept;
        let (mean, square) = match calls {
            ..0.01 => (0.5, 1.0 / 3.0),
            _ => {
                let cut = 1.0 / libm::expm1(calls.min(100.0));
                (1.0 / calls - cut, 2.0 / (calls * calls) - (1.0 + 2.0 / calls) * cut)
            }
        };
        let (found, y, y_squared) = (-libm::expm1(-calls), mean * kept, square * kept * kept);
        let length = self.start * (1.0 - y) + (1.0 - self.start) * (1.0 - 2.0 * y + y_squared);
        Repeated { calls: found * (1.0 - y), tokens: found * length * self.shared }
    }
}

/// By halving the range of its logarithm.
fn least_calls(is_enough: impl Fn(f64) -> bool) -> f64 {
    let (mut low, mut high) = (1e-3, MOST_CALLS);
    for _ in 0..20 {
        let middle = f64::sqrt(low * high);
        if is_enough(middle) { high = middle } else { low = middle }
    }
    high
}
