//! Which requests of a log begin with the same text.

use std::sync::Arc;

use super::{Request, UsageSettings};
use crate::engine::{demand::sharing::Prefix, random::mixed};

/// A stretch of text that only ever continues in one way here. Text that turns off from it is another run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TextRun {
    /// The run that it turns off from.
    pub parent: Option<u32>,
    /// The blocks before it.
    pub first_block: u32,
    /// The first run on its path that is not common: its conversation. `None` for a system prompt and the like.
    pub session: Option<u32>,
}

/// How far one request's prompt follows the runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Reach {
    #[default]
    Nothing,
    /// The first `shared` of the `listed` blocks on a line of the file. They end in `run`, if there are any.
    Blocks { run: u32, shared: u32, listed: u32, line: u32 },
    /// All of it is its session's. So much of it was in the last call's prompt and answer.
    Session { run: u32, reusable_tokens: u32 },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Prefixes {
    pub runs: Arc<[TextRun]>,
    /// One for each request.
    pub reaches: Vec<Reach>,
    /// The length of a block, unless the settings give another.
    pub usual_block_tokens: u32,
}

impl Prefixes {
    /// Mooncake's.
    pub const BLOCK_TOKENS: u32 = 512;

    /// Blocks have the usual length unless most rows list more than would fit. Then they have the longest power of
    /// two that does.
    pub fn new(runs: Vec<TextRun>, reaches: Vec<Reach>, requests: &[Request]) -> Self {
        let mut prefixes = Self { runs: runs.into(), reaches, usual_block_tokens: Self::BLOCK_TOKENS };
        let listing = prefixes.listings(requests).count();
        let fits = |tokens: &u32| {
            let too_many =
                |(blocks, prompt, _): &(u64, u64, u32)| (blocks - 1) * u64::from(*tokens) >= *prompt;
            2 * prefixes.listings(requests).filter(too_many).count() <= listing
        };
        let tokens = (0..=Self::BLOCK_TOKENS.ilog2()).rev().map(|bits| 1 << bits).find(fits);
        prefixes.usual_block_tokens = tokens.unwrap_or(Self::BLOCK_TOKENS);
        prefixes
    }

    pub fn block_tokens(&self, settings: &UsageSettings) -> u32 {
        settings.block_tokens.unwrap_or(self.usual_block_tokens)
    }

    /// The lines that list more or fewer blocks than their prompts have. A last block that is not full may be left out.
    pub fn misfits<'a>(
        &'a self,
        requests: &'a [Request],
        block_tokens: u32,
    ) -> impl Iterator<Item = u32> + 'a {
        let tokens = u64::from(block_tokens);
        let listings = self.listings(requests);
        listings.filter_map(move |(blocks, prompt, line)| {
            (prompt.abs_diff(blocks * tokens) >= tokens).then_some(line)
        })
    }

    /// The blocks, the prompt's tokens and the line of each request that lists any.
    fn listings<'a>(&'a self, requests: &'a [Request]) -> impl Iterator<Item = (u64, u64, u32)> + 'a {
        self.reaches.iter().zip(requests).filter_map(|(reach, request)| match *reach {
            Reach::Blocks { listed: listed @ 1.., line, .. } => {
                Some((listed.into(), request.input_tokens.into(), line))
            }
            _ => None,
        })
    }

    /// The conversation that a request belongs to, if it shares more than a common prefix.
    #[inline]
    pub fn session(&self, row: usize) -> Option<u32> {
        match self.reaches[row] {
            Reach::Nothing | Reach::Blocks { shared: 0, .. } => None,
            Reach::Blocks { run, .. } | Reach::Session { run, .. } => self.runs[run as usize].session,
        }
    }

    /// The runs of a request from the last to the first, each with the blocks before it and those up to its end.
    #[inline]
    pub fn path(&self, run: u32, blocks: u32) -> impl Iterator<Item = (u32, u32, u32)> {
        let part = |run: u32, end: u32| (run, self.runs[run as usize].first_block, end);
        let before =
            move |&(run, start, _): &(u32, u32, u32)| Some(part(self.runs[run as usize].parent?, start));
        std::iter::successors((blocks > 0).then(|| part(run, blocks)), before)
    }

    /// Writes the prefix of a row's request, or of a copy of it.
    #[inline]
    pub fn write(&self, row: usize, played: Played, prefix: &mut Prefix) {
        prefix.clear();
        let scaled = |tokens: f64| ((tokens * played.prompt_scale) as u32).min(played.input_tokens);
        let key = |run: u32| match self.runs[run as usize].session {
            Some(_) => mixed(u64::from(played.copy) << 32 | u64::from(run)),
            None => mixed(run.into()),
        };
        match self.reaches[row] {
            Reach::Nothing => {}
            Reach::Session { run, reusable_tokens } => {
                prefix.push(key(run), played.input_tokens, played.input_tokens);
                (prefix.reusable_tokens, prefix.keeps_answer) = (scaled(reusable_tokens.into()), true);
            }
            Reach::Blocks { run, shared, .. } => {
                let at = |blocks: u32| scaled(f64::from(blocks) * f64::from(played.block_tokens));
                for (run, start, end) in self.path(run, shared) {
                    prefix.push(key(run), at(end) - at(start), played.input_tokens);
                }
                prefix.runs.reverse();
            }
        }
    }
}

/// How a logged request is played.
#[derive(Debug, Clone, Copy)]
pub struct Played {
    /// Each copy of a session is another session, with the same common prefix. The log's own is 0.
    pub copy: u32,
    pub input_tokens: u32,
    /// Prompts' length over that in the log.
    pub prompt_scale: f64,
    pub block_tokens: u32,
}
