//! Sharing without a log's rows, as a scenario and a link keep it.
//!
//! A prompt is taken to be a common prefix that many sessions use, and then text of its own session.

use crate::engine::{
    demand::Load,
    param::{Param, section},
    stats::{ratio, sort_by},
};

/// The most kinds of common prefix, and the most gaps.
pub const MAX_KINDS: usize = 12;

section! {
    pub struct Sharing {
        /// System prompts and the like.
        prefixes: Vec<CommonPrefixes> = Vec::new() => Param::list("Common prefixes", CommonPrefixes::TABLE, MAX_KINDS);
        /// The calls of a mean session.
        turns: f64 = 1.0 => Param::number("Calls a session", "calls", 1.0, 1e9);
        /// A session's first prompt over its mean one, both without the common prefix.
        first_share: f64 = 1.0 => Param::share("First prompt", 0.0, 1.0);
        /// The part of the text after the common prefix that its session had sent before.
        repeated_share: f64 = 0.0 => Param::share("Repeated", 0.0, 1.0);
        /// How long before.
        gaps: Vec<Gap> = Vec::new() => Param::list("Gaps", Gap::TABLE, MAX_KINDS);
    }
}

section! {
    /// Prefixes that are about equally popular.
    #[derive(Copy)]
    pub struct CommonPrefixes {
        /// How many different ones there are.
        count: f64 = 1.0 => Param::number("Prefixes", "", 1.0, 1e9);
        /// The part of all calls that begin with one of them.
        share: f64 = 1.0 => Param::share("Share of calls", 0.0, 1.0);
        /// The length of one, over that of the mean prompt.
        length: f64 = 0.0 => Param::number("Length", "×", 0.0, 1e9);
    }
}

section! {
    #[derive(Copy)]
    pub struct Gap {
        /// The mean time since the session's last call.
        gap_s: f64 = 60.0 => Param::number("Gap", "s", 0.001, 1e9);
        /// The part of the repeated tokens that come after such a gap.
        share: f64 = 1.0 => Param::share("Share of tokens", 0.0, 1.0);
    }
}

impl Sharing {
    /// Sessions of `turns` calls, each of which sends all before it again, after a system prompt that is
    /// `common_share` of the mean prompt. `None` if nothing is shared.
    pub fn of_conversations(common_share: f64, turns: f64, gap_s: f64) -> Option<Self> {
        let common = CommonPrefixes { count: 1.0, share: 1.0, length: common_share.min(1.0) };
        // Turn k sends k parts, of which one is new. The mean turn sends (turns + 1) / 2.
        let new_share = 2.0 / (turns + 1.0);
        (common_share > 0.0 || turns > 1.0).then(|| Self {
            prefixes: Vec::from_iter((common_share > 0.0).then_some(common)),
            turns,
            first_share: new_share,
            repeated_share: 1.0 - new_share,
            gaps: vec![Gap { gap_s, share: 1.0 }],
        })
    }

    /// The part of all prompt tokens that lie in common prefixes.
    pub fn common_share(&self) -> f64 {
        self.prefixes.iter().fold(0.0, |sum, kind| sum + kind.share * kind.length).min(1.0)
    }

    /// The part of all prompt tokens that were sent before: the hit rate of one cache with no limit.
    pub fn reusable_share(&self) -> f64 {
        self.common_share() + (1.0 - self.common_share()) * self.repeated_share
    }

    /// Of several streams together, each with its load in a second. `None` if none says what it shares.
    pub fn merged(streams: &[(Option<&Self>, Load)]) -> Option<Self> {
        streams.iter().find_map(|(sharing, _)| *sharing)?;
        let all: Load = streams.iter().map(|(_, load)| *load).sum();
        let mut merged = Self::default();
        let (mut sessions, mut own, mut first, mut repeated) = (0.0, 0.0, 0.0, 0.0);
        for (sharing, load) in streams {
            // A cached share that was measured is kept, as a prefix of that length.
            let measured =
                Self::of_conversations(ratio(load.cached_input_tokens, load.input_tokens), 1.0, 1.0);
            let sharing = sharing.cloned().or(measured).unwrap_or_default();
            let (calls, tokens) =
                (ratio(load.requests, all.requests), ratio(load.input_tokens, all.input_tokens));
            merged.prefixes.extend(sharing.prefixes.iter().map(|kind| CommonPrefixes {
                share: kind.share * calls,
                length: kind.length * ratio(tokens, calls),
                ..*kind
            }));
            let own_tokens = tokens * (1.0 - sharing.common_share());
            let weight = own_tokens * sharing.repeated_share;
            merged.gaps.extend(sharing.gaps.iter().map(|gap| Gap { share: gap.share * weight, ..*gap }));
            sessions += calls / sharing.turns;
            first += own_tokens / sharing.turns * sharing.first_share;
            (own, repeated) = (own + own_tokens, repeated + weight);
        }
        merged.gaps.iter_mut().for_each(|gap| gap.share = ratio(gap.share, repeated).min(1.0));
        merged.turns = ratio(1.0, sessions).max(1.0);
        merged.first_share = ratio(first * merged.turns, own).min(1.0);
        merged.repeated_share = ratio(repeated, own).min(1.0);
        Some(merged.with_largest_kinds())
    }

    /// With only the kinds of prefix and the gaps that have the most tokens.
    pub fn with_largest_kinds(mut self) -> Self {
        sort_by(&mut self.prefixes, |a, b| (b.share * b.length).total_cmp(&(a.share * a.length)));
        sort_by(&mut self.gaps, |a, b| b.share.total_cmp(&a.share));
        self.prefixes.truncate(MAX_KINDS);
        self.gaps.truncate(MAX_KINDS);
        self.gaps.retain(|gap| gap.share > 0.0);
        self
    }
}
