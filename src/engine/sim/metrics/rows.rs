//! A row for each request, put back in order of arrival.

use std::collections::VecDeque;

use crate::engine::{
    demand::Clock,
    sim::{Request, System},
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Row {
    /// A trace's own time if that is relative, and otherwise seconds from the start of the data.
    pub arrival_s: f64,
    pub input_tokens: u32,
    pub output_tokens: u32,
    /// The time to first token and the latency; `None` if it failed.
    pub times_ms: Option<(f64, f64)>,
}

#[derive(Debug)]
pub(super) struct Rows {
    /// From the earliest request whose row has not been taken.
    pending: VecDeque<Option<Row>>,
    first_id: u32,
    shift_s: f64,
    pub are_kept: bool,
}

impl Rows {
    pub fn new(system: &System) -> Self {
        let demand = &system.demand;
        let zero_s = if demand.timeline.clock == Clock::Relative { 0.0 } else { demand.covered_s.0 };
        Self { pending: VecDeque::new(), first_id: 0, shift_s: system.origin_s() - zero_s, are_kept: false }
    }

    #[inline(never)]
    pub fn put(&mut self, request: &Request, times_ms: Option<(f64, f64)>) {
        let place = request.id.wrapping_sub(self.first_id) as usize;
        if place >= self.pending.len() {
            self.pending.resize(place + 1, None);
        }
        let Request { input_tokens, output_tokens, .. } = *request;
        self.pending[place] =
            Some(Row { arrival_s: request.arrival_s + self.shift_s, input_tokens, output_tokens, times_ms });
    }

    pub fn next(&mut self) -> Option<Row> {
        let row = (*self.pending.front()?)?;
        self.pending.pop_front();
        self.first_id = self.first_id.wrapping_add(1);
        Some(row)
    }
}
