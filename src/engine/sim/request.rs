//! One model call on its way through the system.

use super::Cause;
use crate::engine::demand::{Class, Load};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Request {
    pub arrival_s: f64,
    /// Includes the cached part.
    pub input_tokens: u32,
    pub cached_input_tokens: u32,
    pub output_tokens: u32,
    /// What its prefix is looked up by.
    pub origin: Origin,
    /// Its place in the order of arrival.
    pub id: u32,
    /// The time that its task had taken when this call arrived.
    pub task_elapsed_s: f32,
    /// Calls of its task that follow this one.
    pub calls_left: u16,
    pub tenant: u16,
    pub stream: u16,
    pub class: Class,
    /// Whether it is a call in a task's chain.
    pub chained: bool,
    /// What last held it up, and takes the blame if it misses the target.
    pub held_by: Option<Cause>,
}

impl Request {
    /// An interactive request that stands alone and has nothing cached.
    #[inline(always)]
    pub fn new(arrival_s: f64, input_tokens: u32, output_tokens: u32) -> Self {
        Self {
            arrival_s,
            input_tokens,
            cached_input_tokens: 0,
            output_tokens,
            origin: Origin::NONE,
            id: 0,
            task_elapsed_s: 0.0,
            calls_left: 0,
            tenant: 0,
            stream: 0,
            class: Class::Interactive,
            chained: false,
            held_by: None,
        }
    }

    pub fn tokens(&self) -> u64 {
        u64::from(self.input_tokens) + u64::from(self.output_tokens)
    }

    #[inline(always)]
    pub fn load(&self) -> Load {
        Load {
            requests: 1.0,
            input_tokens: self.input_tokens.into(),
            cached_input_tokens: self.cached_input_tokens.into(),
            output_tokens: self.output_tokens.into(),
        }
    }

    /// A tenant's own quota keeps the blame, whatever comes after it.
    pub(super) fn blame(&mut self, cause: Cause) {
        if self.held_by != Some(Cause::Quota) {
            self.held_by = Some(cause);
        }
    }

    /// Tokens after the first, each of which takes a step of its own.
    pub fn decode_steps(&self) -> u32 {
        self.output_tokens.saturating_sub(1)
    }
}

/// A copy of a log's row, or a session that was drawn. It is one word, since every request carries it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Origin(u64);

impl Origin {
    const DRAWN: u64 = 1 << 63;
    /// Of a request that shares nothing.
    pub const NONE: Self = Self(0);

    pub(super) fn logged(row: usize, copy: u32) -> Self {
        Self(u64::from(copy) << 31 | (row as u64 + 1))
    }

    pub(super) fn drawn(session: u64) -> Self {
        Self(session | Self::DRAWN)
    }

    /// The row and the copy.
    pub(super) fn in_log(self) -> Option<(usize, u32)> {
        (1..Self::DRAWN)
            .contains(&self.0)
            .then(|| ((self.0 & ((1 << 31) - 1)) as usize - 1, (self.0 >> 31) as u32))
    }

    pub(super) fn session(self) -> Option<u64> {
        (self.0 >= Self::DRAWN).then_some(self.0)
    }
}
