//! A summary of sharing in tokens and seconds, from which requests can be drawn and a hit rate worked out.

use super::{Sessions, Sharing};
use crate::engine::stats::ratio;

/// Arrivals are drawn at random, so it takes this many sessions at once for each to keep its own pace.
const FEWEST_AT_ONCE: f64 = 2.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Reuse {
    pub common: Vec<Common>,
    /// The mean over all calls.
    pub common_tokens: f64,
    pub sessions: Option<Sessions>,
    /// Empty without sessions.
    pub paces: Vec<Pace>,
}

/// So many prefixes of one length, which a share of the calls begin with.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Common {
    pub count: f64,
    pub share: f64,
    pub tokens: f64,
}

/// The sessions that last so long, and their share of the calls.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pace {
    pub life_s: f64,
    pub share: f64,
}

impl Reuse {
    /// For prompts of `input_tokens` on average.
    pub fn new(sharing: &Sharing, input_tokens: f64) -> Self {
        let sessions = Sessions::fitted(sharing);
        let calls: f64 = sharing.prefixes.iter().map(|kind| kind.share).sum();
        let length: f64 = sharing.prefixes.iter().map(|kind| kind.share * kind.length).sum();
        let common = sharing.prefixes.iter().map(|kind| Common {
            count: kind.count.round(),
            share: kind.share / calls.max(1.0),
            tokens: (kind.length * input_tokens / length.max(1.0)).round(),
        });
        let common: Vec<Common> = common.collect();
        let all_gaps: f64 = sharing.gaps.iter().map(|gap| gap.share).sum();
        let paces = sharing.gaps.iter().filter(|gap| gap.share > 0.0).filter_map(|gap| {
            Some(Pace { life_s: sessions?.life_s(gap.gap_s), share: ratio(gap.share, all_gaps) })
        });
        Self {
            common_tokens: common.iter().map(|kind| kind.share * kind.tokens).sum(),
            paces: paces.collect(),
            common,
            sessions,
        }
    }

    /// The number and the tokens of the common prefix that a session begins with. `session` is a random number.
    #[inline]
    pub fn common_prefix(&self, session: u64) -> Option<(u64, f64)> {
        let mut draw = f64::from(session as u32) / 4_294_967_296.0;
        for (index, kind) in (0..).zip(&self.common) {
            if draw < kind.share {
                return Some((index << 32 | (draw / kind.share * kind.count) as u64, kind.tokens));
            }
            draw -= kind.share;
        }
        None
    }
}

impl Pace {
    /// The sessions that are under way at once, and how long each lasts, in a stream of so many requests a second.
    /// Where they would be too few, they are made to last longer by a power of two.
    pub fn under_way(&self, sessions: &Sessions, requests_per_s: f64) -> (f64, f64) {
        let at_once = requests_per_s * self.share * self.life_s / sessions.calls;
        let times = ((FEWEST_AT_ONCE / at_once).ceil().min(1e9) as u32).next_power_of_two();
        (at_once * f64::from(times), self.life_s * f64::from(times))
    }
}
