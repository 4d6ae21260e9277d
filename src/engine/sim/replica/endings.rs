//! The decoding sequences, by the step at which they end.

use super::sequence::Ending;
use crate::engine::sim::tournament::Tournament;

/// A key holds the step above the bits that the tournament takes for the slot.
const STEP_BIT: u32 = 24;

#[derive(Debug, Clone)]
pub(super) struct Endings {
    by_slot: Tournament,
    len: usize,
}

impl Endings {
    pub fn new() -> Self {
        Self { by_slot: Tournament::new(1), len: 0 }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The step at which the first ends. With none, it is one that is never reached.
    #[inline(always)]
    pub fn first_step(&self) -> u64 {
        self.by_slot.least() >> STEP_BIT
    }

    /// Takes out the first, and returns its slot, if it has ended by `step`.
    #[inline(always)]
    pub fn pop_ended(&mut self, step: u64) -> Option<u32> {
        let slot = self.by_slot.winner().filter(|_| self.first_step() <= step)? as u32;
        self.remove(slot);
        Some(slot)
    }

    #[inline(always)]
    pub fn push(&mut self, ending: Ending) {
        if ending.slot as usize >= self.by_slot.capacity() {
            self.make_room_for(ending.slot);
        }
        self.len += 1;
        self.by_slot.set(ending.slot as usize, ending.step << STEP_BIT);
    }

    #[inline(always)]
    pub fn remove(&mut self, slot: u32) {
        self.len -= 1;
        self.by_slot.set(slot as usize, Tournament::ABSENT);
    }

    pub fn iter(&self) -> impl Iterator<Item = Ending> {
        self.by_slot.entries().map(|(slot, key)| Ending { step: key >> STEP_BIT, slot: slot as u32 })
    }

    #[cold]
    fn make_room_for(&mut self, slot: u32) {
        let mut larger = Tournament::new(slot as usize + 1);
        for (slot, key) in self.by_slot.entries() {
            larger.set(slot, key);
        }
        self.by_slot = larger;
    }
}
