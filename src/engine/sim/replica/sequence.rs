//! The requests that a replica holds.

use std::ops::{Index, IndexMut};

use crate::engine::sim::Request;

#[derive(Debug, Clone, Copy)]
pub(super) struct Sequence {
    pub request: Request,
    /// Infinite until it happens, as is `first_token_s`; a preemption changes neither.
    pub started_s: f64,
    pub first_token_s: f64,
    /// Its overhead in steps, which is known with its first token.
    pub lag_s: f64,
    /// Rises with each request that the replica is given.
    pub serial: u32,
    /// Tokens that it had written when it was last preempted.
    pub written: u32,
    /// The replica's newest sequence when this one began to decode.
    pub previous: Ending,
}

impl Sequence {
    #[inline(always)]
    fn new(request: &Request, serial: u32) -> Self {
        Self {
            request: *request,
            started_s: f64::INFINITY,
            first_token_s: f64::INFINITY,
            lag_s: 0.0,
            serial,
            written: 0,
            previous: Ending::PAST,
        }
    }

    fn context_tokens(&self) -> u64 {
        u64::from(self.request.input_tokens) + u64::from(self.written)
    }

    /// Memory that it holds once its prefill has given a token.
    pub fn admission_tokens(&self) -> u64 {
        self.context_tokens() + 1
    }

    /// Even a prompt that is all cached has its last token read again.
    pub fn prefill_tokens(&self) -> u64 {
        self.context_tokens().saturating_sub(self.request.cached_input_tokens.into()).max(1)
    }

    pub fn final_tokens(&self) -> u64 {
        final_tokens(&self.request)
    }
}

/// Memory that a request holds at its end. An empty answer still takes the token that ends it.
pub(super) fn final_tokens(request: &Request) -> u64 {
    u64::from(request.input_tokens) + u64::from(request.decode_steps()) + 1
}

/// Sequences in slots that are used again, so that serving a request allocates nothing.
#[derive(Debug, Clone, Default)]
pub(super) struct Slots {
    sequences: Vec<Sequence>,
    free: Vec<u32>,
}

impl Slots {
    /// Starts a sequence for a request, and returns its slot.
    #[inline(always)]
    pub fn insert(&mut self, request: &Request, serial: u32) -> u32 {
        let Some(slot) = self.free.pop() else { return self.append(request, serial) };
        self[slot] = Sequence::new(request, serial);
        slot
    }

    #[cold]
    fn append(&mut self, request: &Request, serial: u32) -> u32 {
        self.sequences.push(Sequence::new(request, serial));
        self.sequences.len() as u32 - 1
    }

    #[inline(always)]
    pub fn release(&mut self, slot: u32) -> &mut Sequence {
        self.free.push(slot);
        &mut self[slot]
    }
}

impl Index<u32> for Slots {
    type Output = Sequence;

    #[inline(always)]
    fn index(&self, slot: u32) -> &Sequence {
        &self.sequences[slot as usize]
    }
}

impl IndexMut<u32> for Slots {
    #[inline(always)]
    fn index_mut(&mut self, slot: u32) -> &mut Sequence {
        &mut self.sequences[slot as usize]
    }
}

/// A decoding sequence's last step, and its slot.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ending {
    pub step: u64,
    pub slot: u32,
}

impl Ending {
    /// Of a sequence that has ended.
    pub const PAST: Self = Self { step: 0, slot: 0 };
}
