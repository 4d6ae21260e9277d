//! The part of one prompt that others may have too.

/// The first `tokens` of the run of text that `key` names, such as a system prompt or a session's history.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SharedRun {
    pub key: u64,
    pub tokens: u32,
}

/// The start of a prompt. The rest of the prompt is its own.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Prefix {
    /// In order. Each has at least one token.
    pub runs: Vec<SharedRun>,
    /// No more than this was ever sent before, however long the runs are in a cache.
    pub reusable_tokens: u32,
    /// Whether the answer continues the last run, as in a session.
    pub keeps_answer: bool,
}

impl Prefix {
    #[inline]
    pub fn clear(&mut self) {
        self.runs.clear();
        (self.reusable_tokens, self.keeps_answer) = (u32::MAX, false);
    }

    /// Adds as much of a run as a prompt of `prompt_tokens` has room for.
    #[inline]
    pub fn push(&mut self, key: u64, tokens: u32, prompt_tokens: u32) {
        let tokens = tokens.min(prompt_tokens - self.tokens());
        self.runs.extend((tokens > 0).then_some(SharedRun { key, tokens }));
    }

    #[inline]
    pub fn tokens(&self) -> u32 {
        self.runs.iter().map(|run| run.tokens).sum()
    }
}
