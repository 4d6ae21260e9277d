//! The prefix cache's steady state in closed form: the instant estimate of its hit rate.
//!
//! An LRU cache keeps every token for about the same time after its last use (Che's approximation). That time is the
//! one in which new tokens fill the memory. A token is a hit if it comes again to the same replica within it.

use super::{hardware::Mix, router::LEAST_PREFIX_GAIN, settings::ReplicaBy};
use crate::engine::{
    demand::{
        Demand,
        sharing::{Common, Repeated, Reuse},
    },
    stats::ratio,
};

/// Memory is added up over times that grow by this factor, up to four months.
const TIME_STEP: f64 = 1.6;
const LONGEST_S: f64 = 1e7;

/// Replicas, and the traffic on them.
#[derive(Debug, Clone, Copy)]
pub struct Caches {
    pub replica_by: ReplicaBy,
    /// At least 1.
    pub replicas: f64,
    /// These two are for each replica.
    pub requests_per_s: f64,
    pub kv_tokens: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Hits {
    /// Of prompt tokens, and the part of that which lies in common prefixes.
    pub cached_share: f64,
    pub common_share: f64,
    /// The share of requests that find nothing of their session.
    pub cold_share: f64,
    /// How long a token is kept.
    pub kept_s: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct HitRate {
    streams: Vec<Part>,
    mean: Mix,
}

#[derive(Debug, Clone, PartialEq)]
struct Part {
    /// Of all requests.
    share: f64,
    mix: Mix,
    /// `None`: the mix's cached tokens stand.
    reuse: Option<Reuse>,
}

impl HitRate {
    /// `None` if no stream with requests says what it shares.
    pub fn new(demand: &Demand) -> Option<Self> {
        demand.streams.iter().find(|stream| stream.sharing.is_some() && stream.total().requests > 0.0)?;
        let all = demand.total();
        let streams = demand.streams.iter().map(|stream| {
            let total = stream.total();
            Part { share: total.requests / all.requests, mix: Mix::of(&total), reuse: stream.reuse() }
        });
        Some(Self { streams: streams.filter(|part| part.share > 0.0).collect(), mean: Mix::of(&all) })
    }

    pub fn at(&self, caches: Caches) -> Hits {
        // Tokens that were not used in the last `kept_s` add to the memory that so long a time takes.
        let filling = |kept_s: f64| {
            let repeated = self.within(caches, kept_s, false).cached_share * self.mean.input_tokens;
            caches.requests_per_s * (self.mean.input_tokens + self.mean.output_tokens - repeated)
        };
        let (mut time_s, mut rate, mut room) = (0.0, filling(0.0), caches.kv_tokens);
        let mut next_s = ratio(0.1, caches.requests_per_s).clamp(1e-6, 1.0);
        while time_s < LONGEST_S {
            let next_rate = filling(next_s);
            let tokens = f64::midpoint(rate, next_rate) * (next_s - time_s);
            if tokens >= room {
                return self.within(caches, time_s + (next_s - time_s) * ratio(room, tokens), true);
            }
            (time_s, rate, room, next_s) = (next_s, next_rate, room - tokens, next_s * TIME_STEP);
        }
        self.within(caches, time_s, true)
    }

    /// If every token is kept for so long.
    pub fn kept_for(&self, caches: Caches, kept_s: f64) -> Hits {
        self.within(caches, kept_s, true)
    }

    /// The part of `batch` requests' contexts that repeats a common prefix of another among them.
    pub fn held_once_share(&self, caches: Caches, batch: f64) -> f64 {
        let repeats = |part: &Part, kind: &Common| {
            let (users, count) = (batch * part.share * kind.share, prefixes_seen(caches, part, kind));
            let distinct = count * (1.0 - libm::pow(1.0 - 1.0 / count, users));
            kind.tokens * (users - distinct).max(0.0)
        };
        let of_part = |part: &Part| {
            part.reuse.iter().flat_map(|it| &it.common).map(|it| repeats(part, it)).sum::<f64>()
        };
        ratio(self.streams.iter().map(of_part).sum(), batch * self.mean.context_tokens()).min(0.999)
    }

    /// A cached share that was measured elsewhere saves reading, and no memory.
    fn within(&self, caches: Caches, kept_s: f64, with_measured: bool) -> Hits {
        let (mut own, mut common, mut cold_share) = (0.0, 0.0, 0.0);
        for part in &self.streams {
            let Some(reuse) = &part.reuse else {
                own += part.share * if with_measured { part.mix.cached_input_tokens } else { 0.0 };
                continue;
            };
            let (requests_per_s, session) =
                (caches.requests_per_s * part.share, repeated(caches, part, reuse, kept_s));
            own += part.share * session.tokens * (part.mix.input_tokens - reuse.common_tokens).max(0.0);
            cold_share += part.share * (1.0 - session.calls);
            for kind in &reuse.common {
                let uses = kept_s * requests_per_s * kind.share / prefixes_seen(caches, part, kind);
                common +=
                    part.share * kind.share * kind.tokens * (1.0 - (1.0 - session.calls) * libm::exp(-uses));
            }
        }
        let share = |tokens: f64| ratio(tokens, self.mean.input_tokens).min(1.0);
        Hits { cached_share: share(own + common), common_share: share(common), cold_share, kept_s }
    }
}

fn repeated(caches: Caches, part: &Part, reuse: &Reuse, kept_s: f64) -> Repeated {
    let Some(sessions) = &reuse.sessions else { return Repeated::default() };
    let spread_over = if caches.replica_by == ReplicaBy::Prefix { 1.0 } else { caches.replicas };
    reuse.paces.iter().fold(Repeated::default(), |sum, pace| {
        let (_, life_s) = pace.under_way(sessions, caches.requests_per_s * caches.replicas * part.share);
        let found = sessions.repeated(spread_over, kept_s / life_s);
        Repeated {
            calls: sum.calls + pace.share * found.calls,
            tokens: sum.tokens + pace.share * found.tokens,
        }
    })
}

/// How many of a kind's prefixes come to one replica. Routing by prefix shares them out, if they are long enough.
fn prefixes_seen(caches: Caches, part: &Part, kind: &Common) -> f64 {
    let is_shared_out =
        caches.replica_by == ReplicaBy::Prefix && kind.tokens > LEAST_PREFIX_GAIN * part.mix.input_tokens;
    if is_shared_out { (kind.count / caches.replicas).max(1.0) } else { kind.count }
}
