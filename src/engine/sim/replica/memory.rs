//! A replica's KV memory, which running requests and the prefix cache share.
//!
//! The replica counts each running sequence's whole context as used. What they share is held once, so it is added to the
//! limit instead. The cache has whatever is left.

use super::cache::PrefixCache;
use crate::engine::demand::sharing::Prefix;

#[derive(Debug, Clone)]
pub(super) struct Memory {
    kv_tokens: u64,
    /// The most that the running sequences' contexts may add up to.
    pub limit: u64,
    /// From the first request with a prefix.
    sharing: Option<Box<Sharing>>,
}

#[derive(Debug, Clone, Default)]
struct Sharing {
    cache: PrefixCache,
    /// By the sequence's slot.
    prompts: Vec<Prompt>,
    /// The sum of the running sequences' prefixes.
    prefix_tokens: u64,
}

#[derive(Debug, Clone, Default)]
struct Prompt {
    prefix: Prefix,
    /// The cached tokens that its request came with. They stand if it has no prefix.
    given_tokens: u32,
    /// Those that it found when it first started. After a preemption it may find its own.
    first_hit_tokens: Option<u32>,
}

impl Memory {
    pub fn new(kv_tokens: u64) -> Self {
        Self { kv_tokens, limit: kv_tokens, sharing: None }
    }

    #[inline(always)]
    pub fn has_cache(&self) -> bool {
        self.sharing.is_some()
    }

    /// Tokens that are counted more than once.
    #[inline(always)]
    pub fn shared_tokens(&self) -> u64 {
        self.sharing.as_ref().map_or(0, |sharing| sharing.prefix_tokens - sharing.cache.held_tokens)
    }

    pub fn cache(&self) -> Option<&PrefixCache> {
        self.sharing.as_ref().map(|sharing| &sharing.cache)
    }

    /// Notes the prefix of a sequence that joins the queue.
    #[inline]
    pub fn enter(&mut self, slot: u32, prefix: &Prefix, given_tokens: u32) {
        let prompts = &mut self.sharing.get_or_insert_default().prompts;
        if prompts.len() <= slot as usize {
            prompts.resize_with(slot as usize + 1, Prompt::default);
        }
        let prompt = &mut prompts[slot as usize];
        prompt.prefix.runs.clone_from(&prefix.runs);
        (prompt.prefix.reusable_tokens, prompt.prefix.keeps_answer) =
            (prefix.reusable_tokens, prefix.keeps_answer);
        (prompt.given_tokens, prompt.first_hit_tokens) = (given_tokens, None);
    }

    /// Whether a waiting sequence can start, if `used_tokens` includes its own.
    #[inline(always)]
    pub fn fits(&self, slot: u32, used_tokens: u64) -> bool {
        let held = |sharing: &Sharing| sharing.cache.held(&sharing.prompts[slot as usize].prefix.runs);
        used_tokens <= self.limit
            || self
                .sharing
                .as_ref()
                .is_some_and(|sharing| used_tokens <= self.limit + u64::from(held(sharing)))
    }

    /// Starts a sequence beside `used_tokens` of others, and returns the tokens that it need not read.
    #[inline]
    pub fn admit(&mut self, slot: u32, used_tokens: u64) -> u32 {
        self.evict_for(used_tokens);
        let Some(sharing) = self.sharing.as_deref_mut() else { return 0 };
        let Prompt { prefix, given_tokens, first_hit_tokens } = &mut sharing.prompts[slot as usize];
        let matched = sharing.cache.hold(&prefix.runs).min(prefix.reusable_tokens);
        let hit = if prefix.runs.is_empty() { *given_tokens } else { matched };
        first_hit_tokens.get_or_insert(hit);
        sharing.prefix_tokens += u64::from(prefix.tokens());
        self.set_limit();
        hit
    }

    /// Ends a sequence that holds `tokens`, and returns the tokens that it found cached at its first start.
    #[inline]
    pub fn release(&mut self, slot: u32, tokens: u64) -> u32 {
        let Some(sharing) = self.sharing.as_deref_mut() else { return 0 };
        let Prompt { prefix, first_hit_tokens, .. } = &sharing.prompts[slot as usize];
        let (hit, prefix_tokens) = (first_hit_tokens.unwrap_or(0), prefix.tokens());
        sharing.cache.release(&prefix.runs, tokens as u32 - prefix_tokens, prefix.keeps_answer);
        sharing.prefix_tokens -= u64::from(prefix_tokens);
        self.set_limit();
        hit
    }

    /// Takes a sequence's memory back. The first `read_tokens` of its prefix stay in the cache.
    #[cold]
    pub fn preempt(&mut self, slot: u32, read_tokens: u64) {
        let Some(sharing) = self.sharing.as_deref_mut() else { return };
        let prefix = &sharing.prompts[slot as usize].prefix;
        sharing.cache.release(&prefix.runs, 0, false);
        sharing.cache.forget_past(&prefix.runs, read_tokens.min(u32::MAX.into()) as u32);
        sharing.prefix_tokens -= u64::from(prefix.tokens());
        self.set_limit();
    }

    /// The cached tokens that a sequence's request came with, if the cache has changed them.
    pub fn given_tokens(&self, slot: u32) -> Option<u32> {
        self.sharing.as_ref().map(|sharing| sharing.prompts[slot as usize].given_tokens)
    }

    /// Makes room for `used_tokens`.
    #[inline(always)]
    pub fn evict_for(&mut self, used_tokens: u64) {
        if let Some(sharing) = &mut self.sharing {
            sharing.cache.shrink_to(self.limit.saturating_sub(used_tokens));
        }
    }

    #[inline]
    fn set_limit(&mut self) {
        self.limit = self.kv_tokens.saturating_add(self.shared_tokens());
    }
}
