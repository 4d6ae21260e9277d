//! A cache that holds single tokens, each with the time of its last use: the reference for the one that holds runs.

use std::collections::BTreeMap;

use loadline::engine::demand::sharing::Prefix;

/// A run's key and a place in it.
type Token = (u64, u32);

#[derive(Default)]
pub struct TokenCache {
    /// Its users, and when it was last released.
    tokens: BTreeMap<Token, (u32, u64)>,
    clock: u64,
    /// Tokens that no other prompt has are a run of their own.
    own_runs: u64,
}

pub fn tokens_of(prefix: &Prefix) -> Vec<Token> {
    prefix.runs.iter().flat_map(|run| (0..run.tokens).map(|place| (run.key, place))).collect()
}

impl TokenCache {
    pub fn in_use(&self) -> u64 {
        self.tokens.values().filter(|(users, _)| *users > 0).count() as u64
    }

    /// The tokens of a prefix that no running request has.
    pub fn not_in_use(&self, prefix: &Prefix) -> u64 {
        let is_used = |token: &&Token| self.tokens.get(token).is_some_and(|(users, _)| *users > 0);
        let tokens = tokens_of(prefix);
        (tokens.len() - tokens.iter().take_while(is_used).count()) as u64
    }

    /// Returns how many it had, from the start.
    pub fn hold(&mut self, prefix: &Prefix) -> u64 {
        let tokens = tokens_of(prefix);
        let found = tokens.iter().take_while(|token| self.tokens.contains_key(token)).count();
        tokens.into_iter().for_each(|token| self.tokens.entry(token).or_default().0 += 1);
        found.min(prefix.reusable_tokens as usize) as u64
    }

    /// The last token is released first, and so is evicted first.
    pub fn release(&mut self, prefix: &Prefix, own_tokens: u64) {
        self.own_runs += 1;
        let (key, start) = match prefix.runs.last().filter(|_| prefix.keeps_answer) {
            Some(run) => (run.key, run.tokens),
            None => (u64::MAX - self.own_runs, 0),
        };
        let own = (start..start + own_tokens as u32).map(|place| ((key, place), 0));
        for (token, leaving) in tokens_of(prefix).into_iter().map(|token| (token, 1)).chain(own).rev() {
            self.clock += 1;
            let entry = self.tokens.entry(token).or_default();
            *entry = (entry.0 - leaving, self.clock);
        }
    }

    /// What was never read holds nothing that could be found again, but its memory is free only in its turn.
    pub fn disown_past(&mut self, prefix: &Prefix, read_tokens: u64) {
        self.own_runs += 1;
        let (mut start, mut disowned) = (0, 0);
        for run in &prefix.runs {
            let kept = read_tokens.saturating_sub(start) as u32;
            start += u64::from(run.tokens);
            let is_lost = |(_, entry): &(&Token, &(u32, u64))| kept < run.tokens && entry.0 == 0;
            let past = self.tokens.range((run.key, kept)..=(run.key, u32::MAX));
            for (token, entry) in
                past.filter(is_lost).map(|(token, entry)| (*token, *entry)).collect::<Vec<_>>()
            {
                self.tokens.remove(&token);
                disowned += 1;
                self.tokens.insert((u64::MAX - self.own_runs, disowned), entry);
            }
        }
    }

    pub fn keep_idle(&mut self, most: u64) {
        let mut idle: Vec<_> =
            self.tokens.iter().filter(|(_, it)| it.0 == 0).map(|(token, it)| (it.1, *token)).collect();
        idle.sort_unstable();
        let excess = (idle.len() as u64).saturating_sub(most);
        idle.into_iter().take(excess as usize).for_each(|(_, token)| _ = self.tokens.remove(&token));
    }
}
