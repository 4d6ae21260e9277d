//! The prefix cache: runs of tokens that prompts share, held once, and kept after use until their memory is needed.
//!
//! A run is a chain of pieces, cut wherever a request's use of it ends, so a session is one or two entries whatever its
//! length. A piece with no user is idle. Idle pieces are evicted least recently used first, and from their tails.

use foldhash::HashMap;

use crate::engine::demand::sharing::SharedRun;

/// Piece 0 is no piece. It ends each run's chain, and closes the ring of idle pieces.
const NONE: u32 = 0;
/// The key of tokens that no other prompt has. They are never found again, but take memory until evicted.
const UNSHARED: u64 = 0;
/// Keeps a cache with no limit bounded. It is far more sessions than one replica's memory holds.
const MOST_PIECES: usize = 100_000;

#[derive(Debug, Clone, Copy, Default)]
struct Piece {
    key: u64,
    /// Places in its run.
    start: u32,
    end: u32,
    users: u32,
    /// The piece that follows in the run. It has no more users than this one, and was used no later.
    outer: u32,
    /// Its neighbours in the ring, while it is idle.
    older: u32,
    newer: u32,
}

impl Piece {
    fn tokens(&self) -> u64 {
        (self.end - self.start).into()
    }
}

#[derive(Debug, Clone)]
pub(super) struct PrefixCache {
    pieces: Vec<Piece>,
    free: Vec<u32>,
    /// Each run's first piece.
    first: HashMap<u64, u32>,
    /// In pieces that have users, and in those that have none.
    pub held_tokens: u64,
    idle_tokens: u64,
}

impl Default for PrefixCache {
    fn default() -> Self {
        Self {
            pieces: vec![Piece::default()],
            free: Vec::new(),
            first: Default::default(),
            held_tokens: 0,
            idle_tokens: 0,
        }
    }
}

impl PrefixCache {
    /// How many tokens of a prefix it has, from the start and with no gap.
    #[inline]
    pub fn matched(&self, runs: &[SharedRun]) -> u32 {
        self.leading(runs, |_| true)
    }

    /// How many of those are in use by running requests.
    pub fn held(&self, runs: &[SharedRun]) -> u32 {
        self.leading(runs, |piece| piece.users > 0)
    }

    pub fn has(&self, key: u64) -> bool {
        self.first.contains_key(&key)
    }

    #[inline]
    fn leading(&self, runs: &[SharedRun], counts: impl Fn(&Piece) -> bool) -> u32 {
        let mut tokens = 0;
        for run in runs {
            let (mut at, mut end) = (self.first.get(&run.key).copied().unwrap_or(NONE), 0);
            while at != NONE && end < run.tokens && counts(&self.pieces[at as usize]) {
                (end, at) = (self.pieces[at as usize].end, self.pieces[at as usize].outer);
            }
            tokens += end.min(run.tokens);
            if end < run.tokens {
                break;
            }
        }
        tokens
    }

    /// Adds a user to a prefix, which it then has whole. Returns what [`Self::matched`] gave before.
    #[inline]
    pub fn hold(&mut self, runs: &[SharedRun]) -> u32 {
        let (mut matched, mut is_unbroken) = (0, true);
        for run in runs {
            let (mut at, added) = self.cut(*run);
            matched += if is_unbroken { run.tokens - added } else { 0 };
            is_unbroken &= added == 0;
            while at != NONE && self.pieces[at as usize].start < run.tokens {
                let piece = self.pieces[at as usize];
                if piece.users == 0 {
                    self.unlink(at);
                    self.idle_tokens -= piece.tokens();
                    self.held_tokens += piece.tokens();
                }
                self.pieces[at as usize].users += 1;
                at = piece.outer;
            }
        }
        matched
    }

    /// Takes a user off a prefix. `own_tokens` followed it: they continue its last run, or else are unshared.
    #[inline]
    pub fn release(&mut self, runs: &[SharedRun], own_tokens: u32, continues: bool) {
        let mut more = if continues && !runs.is_empty() { own_tokens } else { 0 };
        self.keep_unshared(own_tokens - more);
        for run in runs.iter().rev() {
            self.release_run(*run, run.tokens + std::mem::take(&mut more));
        }
    }

    /// Disowns what lies past the first `read_tokens` of a prefix that was released before all of it was read.
    #[cold]
    pub fn forget_past(&mut self, runs: &[SharedRun], mut read_tokens: u32) {
        for run in runs {
            let kept = read_tokens.min(run.tokens);
            read_tokens -= kept;
            if kept == run.tokens {
                continue;
            }
            let (mut before, mut at) = (NONE, self.cut(SharedRun { tokens: kept, ..*run }).0);
            while at != NONE && (self.pieces[at as usize].start < kept || self.pieces[at as usize].users > 0)
            {
                (before, at) = (at, self.pieces[at as usize].outer);
            }
            self.end_run_at(run.key, before);
            while at != NONE {
                self.pieces[at as usize].key = UNSHARED;
                at = std::mem::take(&mut self.pieces[at as usize].outer);
            }
        }
    }

    /// Evicts until no more than `room_tokens` are idle.
    #[inline]
    pub fn shrink_to(&mut self, room_tokens: u64) {
        while self.idle_tokens > room_tokens || self.idle_tokens > 0 && self.len() > MOST_PIECES {
            let at = self.pieces[NONE as usize].newer;
            let (piece, excess) = (self.pieces[at as usize], self.idle_tokens.saturating_sub(room_tokens));
            if (1..piece.tokens()).contains(&excess) {
                self.pieces[at as usize].end -= excess as u32;
                return self.idle_tokens -= excess;
            }
            self.idle_tokens -= piece.tokens();
            self.unlink(at);
            self.free.push(at);
            if piece.key != UNSHARED {
                let mut before = if piece.start == 0 { NONE } else { self.first[&piece.key] };
                while before != NONE && self.pieces[before as usize].outer != at {
                    before = self.pieces[before as usize].outer;
                }
                self.end_run_at(piece.key, before);
            }
        }
    }

    fn len(&self) -> usize {
        self.pieces.len() - self.free.len()
    }

    fn end_run_at(&mut self, key: u64, last: u32) {
        match last {
            NONE => _ = self.first.remove(&key),
            _ => self.pieces[last as usize].outer = NONE,
        }
    }

    /// The user leaves `run`, and the run is marked as used up to `used_end`. Pieces with equal users become one.
    #[inline]
    fn release_run(&mut self, run: SharedRun, used_end: u32) {
        let (mut before, mut at) = (NONE, self.cut(SharedRun { tokens: used_end, ..run }).0);
        while at != NONE && self.pieces[at as usize].start < used_end {
            let mut piece = self.pieces[at as usize];
            if piece.start < run.tokens {
                piece.users -= 1;
                let freed = if piece.users == 0 { piece.tokens() } else { 0 };
                (self.held_tokens, self.idle_tokens) = (self.held_tokens - freed, self.idle_tokens + freed);
            } else if piece.users == 0 {
                self.unlink(at);
            }
            if before != NONE && self.pieces[before as usize].users == piece.users {
                let joined = &mut self.pieces[before as usize];
                (joined.end, joined.outer) = (piece.end, piece.outer);
                self.free.push(at);
            } else {
                (self.pieces[at as usize].users, before) = (piece.users, at);
            }
            at = piece.outer;
        }
        if self.pieces[before as usize].users == 0 {
            self.link_after(self.pieces[NONE as usize].older, before);
        }
    }

    /// Makes a piece end where `run` does, by splitting one or by adding an idle one. Returns the run's first piece and
    /// the tokens that were added.
    #[inline]
    fn cut(&mut self, run: SharedRun) -> (u32, u32) {
        let first = self.first.get(&run.key).copied().unwrap_or(NONE);
        let (mut before, mut at) = (NONE, first);
        while at != NONE && self.pieces[at as usize].end <= run.tokens {
            (before, at) = (at, self.pieces[at as usize].outer);
        }
        let start = self.pieces[before as usize].end;
        if start == run.tokens {
            return (first, 0);
        }
        if at != NONE {
            let whole = self.pieces[at as usize];
            let outer = self.insert(Piece { start: run.tokens, ..whole });
            (self.pieces[at as usize].end, self.pieces[at as usize].outer) = (run.tokens, outer);
            if whole.users == 0 {
                self.link_after(whole.older, outer);
            }
            return (first, 0);
        }
        let added = self.add_idle(Piece { key: run.key, start, end: run.tokens, ..Piece::default() });
        match before {
            NONE => _ = self.first.insert(run.key, added),
            _ => self.pieces[before as usize].outer = added,
        }
        (if before == NONE { added } else { first }, run.tokens - start)
    }

    #[inline]
    fn keep_unshared(&mut self, tokens: u32) {
        let newest = self.pieces[NONE as usize].older;
        let piece = &mut self.pieces[newest as usize];
        if newest != NONE && piece.key == UNSHARED && piece.end.checked_add(tokens).is_some() {
            piece.end += tokens;
            self.idle_tokens += u64::from(tokens);
        } else if tokens > 0 {
            self.add_idle(Piece { end: tokens, ..Piece::default() });
        }
    }

    #[inline]
    fn add_idle(&mut self, piece: Piece) -> u32 {
        let at = self.insert(piece);
        self.link_after(self.pieces[NONE as usize].older, at);
        self.idle_tokens += piece.tokens();
        at
    }

    #[inline]
    fn insert(&mut self, piece: Piece) -> u32 {
        let Some(at) = self.free.pop() else {
            self.pieces.push(piece);
            return self.pieces.len() as u32 - 1;
        };
        self.pieces[at as usize] = piece;
        at
    }

    #[inline]
    fn link_after(&mut self, older: u32, at: u32) {
        let newer = std::mem::replace(&mut self.pieces[older as usize].newer, at);
        self.pieces[newer as usize].older = at;
        (self.pieces[at as usize].older, self.pieces[at as usize].newer) = (older, newer);
    }

    #[inline]
    fn unlink(&mut self, at: u32) {
        let Piece { older, newer, .. } = self.pieces[at as usize];
        self.pieces[older as usize].newer = newer;
        self.pieces[newer as usize].older = older;
    }
}
