//! Each request's prefix, from the log's row or the drawn session that it stands for.

use super::{Request, System};
use crate::engine::{
    demand::{
        Stream,
        sharing::{Prefix, Reuse},
        usage::{Played, RequestLog},
    },
    random::mixed,
    serving::{hardware::Mix, settings::ReplicaBy},
    stats::ratio,
};

#[derive(Debug)]
pub(super) struct Prefixes {
    /// With the length of prompts over that in the log.
    log: Option<(RequestLog, f64)>,
    /// For each stream.
    reuses: Vec<Option<Reuse>>,
    /// A thinned fleet stands for so many of its size. Unless routing is by prefix, a session's calls would be spread
    /// over all of them, so each call goes to one of so many sessions in its place.
    fleets: f64,
}

impl Prefixes {
    /// `None` where the prefix cache does not act.
    pub fn new(system: &System) -> Option<Self> {
        let streams = &system.demand.streams;
        let prompt_scale = |stream: &Stream| {
            let logged = Mix::of(&stream.logged.as_ref()?.iter().copied().sum());
            // Rounded, so that sums' last bits take no token off a block.
            Some((ratio(Mix::of(&stream.total()).input_tokens, logged.input_tokens) * 1e6).round() / 1e6)
        };
        let acts = system.settings.deployment.prefix_cache && streams.iter().any(|it| it.sharing.is_some());
        acts.then(|| Self {
            log: system.log.clone().zip(streams.iter().find_map(prompt_scale)),
            reuses: streams.iter().map(Stream::reuse).collect(),
            fleets: if system.replica_by == ReplicaBy::Prefix { 1.0 } else { 1.0 / system.fraction },
        })
    }

    /// Returns false if the request's stream does not say what it shares.
    #[inline]
    pub fn write(&self, request: &Request, prefix: &mut Prefix) -> bool {
        prefix.clear();
        let Some(reuse) = &self.reuses[usize::from(request.stream)] else { return false };
        let input_tokens = request.input_tokens;
        let fleet = match self.fleets > 1.0 {
            true => {
                (f64::from(mixed(request.arrival_s.to_bits()) as u32) / 4_294_967_296.0 * self.fleets) as u32
            }
            false => 0,
        };
        if let Some(session) = request.origin.session() {
            if let Some((number, tokens)) = reuse.common_prefix(session) {
                prefix.push(mixed(!(number << 16 | u64::from(request.stream))), tokens as u32, input_tokens);
            }
            if let Some(sessions) = &reuse.sessions {
                let tokens = f64::from(input_tokens - prefix.tokens()) * sessions.shared;
                prefix.push(session.wrapping_add(fleet.into()), tokens as u32, input_tokens);
            }
        } else if let (Some((row, copy)), Some((log, prompt_scale))) = (request.origin.in_log(), &self.log)
            && let Some((prefixes, block_tokens)) = log.prefixes()
        {
            let copy = copy ^ fleet.reverse_bits();
            prefixes.write(
                row,
                Played { copy, input_tokens, prompt_scale: *prompt_scale, block_tokens },
                prefix,
            );
        }
        true
    }
}
