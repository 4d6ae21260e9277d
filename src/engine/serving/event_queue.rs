//! Events by their time, earliest first. Those at the same instant keep the order in which they were added.

use std::{cmp::Ordering, collections::BinaryHeap};

#[derive(Debug, Clone)]
pub struct EventQueue<T> {
    entries: BinaryHeap<Entry<T>>,
    added: u64,
}

#[derive(Debug, Clone)]
struct Entry<T> {
    /// The time's bits above the order of adding. Times are not negative, so their bits sort as they do.
    rank: u128,
    item: T,
}

impl<T> Default for EventQueue<T> {
    fn default() -> Self {
        Self { entries: BinaryHeap::new(), added: 0 }
    }
}

impl<T> EventQueue<T> {
    /// `time_s` is not negative.
    #[inline]
    pub fn push(&mut self, time_s: f64, item: T) {
        self.added += 1;
        self.entries
            .push(Entry { rank: u128::from(time_s.abs().to_bits()) << 64 | u128::from(self.added), item });
    }

    /// Infinite if there is nothing.
    #[inline]
    pub fn next_s(&self) -> f64 {
        self.entries.peek().map_or(f64::INFINITY, Entry::time_s)
    }

    /// The earliest entry, if its time has come.
    #[inline]
    pub fn pop_due(&mut self, now_s: f64) -> Option<(f64, T)> {
        if self.next_s() > now_s {
            return None;
        }
        self.entries.pop().map(|entry| (entry.time_s(), entry.item))
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

impl<T> Entry<T> {
    fn time_s(&self) -> f64 {
        f64::from_bits((self.rank >> 64) as u64)
    }
}

impl<T> Ord for Entry<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.rank.cmp(&self.rank)
    }
}

impl<T> PartialOrd for Entry<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Entry<T> {
    fn eq(&self, other: &Self) -> bool {
        self.rank == other.rank
    }
}

impl<T> Eq for Entry<T> {}
