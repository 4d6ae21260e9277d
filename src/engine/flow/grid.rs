//! The ticks in which the flow model moves.

use std::ops::Range;

use crate::engine::stats::lesser;

const LONGEST_TICK_S: f64 = 15.0;
/// Ticks are shorter, to follow a log or brief bursts, while there are no more than so many.
const FINE_TICKS: f64 = 150_000.0;
/// Half a year of the longest ticks. Past that they grow longer still.
const MOST_TICKS: f64 = 1.1e6;
/// Arrivals are worked out, and periods sampled, in blocks of so many ticks: a day of the longest.
pub const BLOCK_TICKS: usize = 5_760;

#[derive(Debug, Clone, PartialEq)]
pub struct Grid {
    pub from_s: f64,
    pub to_s: f64,
    pub tick_s: f64,
    pub ticks: usize,
    /// The autoscaler polls at the end of every so many.
    pub ticks_a_poll: usize,
}

impl Grid {
    /// `detail_s` is the tick that would show all that the arrivals do.
    pub fn new((from_s, to_s): (f64, f64), poll_s: f64, detail_s: f64) -> Self {
        let span_s = (to_s - from_s).max(0.0);
        let wanted_s = detail_s.max(span_s / FINE_TICKS).clamp(1.0, LONGEST_TICK_S);
        let mut ticks_a_poll = (poll_s / wanted_s).round().max((poll_s / LONGEST_TICK_S).ceil());
        let mut tick_s = poll_s / ticks_a_poll;
        if span_s > MOST_TICKS * tick_s {
            tick_s *= (span_s / MOST_TICKS / tick_s).ceil();
            ticks_a_poll = (poll_s / tick_s).round().max(1.0);
        }
        Self {
            from_s,
            to_s,
            tick_s,
            ticks: (span_s / tick_s).ceil() as usize,
            ticks_a_poll: ticks_a_poll as usize,
        }
    }

    /// When a tick begins. The last may be cut short.
    #[inline]
    pub fn time_s(&self, tick: usize) -> f64 {
        lesser(self.from_s + f64::from(tick as u32) * self.tick_s, self.to_s)
    }

    /// The tick that begins nearest to an instant.
    pub fn tick_at(&self, time_s: f64) -> usize {
        if time_s >= self.to_s {
            self.ticks
        } else {
            (((time_s - self.from_s) / self.tick_s).round() as usize).min(self.ticks)
        }
    }

    #[inline]
    pub fn poll_s(&self) -> f64 {
        f64::from(self.ticks_a_poll as u32) * self.tick_s
    }

    /// The ticks of the whole number of polls that comes nearest to a length of time.
    pub fn whole_polls(&self, length_s: f64) -> usize {
        (length_s / self.poll_s()).round().max(1.0) as usize * self.ticks_a_poll
    }

    /// `ticks`, cut at each multiple of `length`.
    pub fn in_parts(&self, ticks: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let parts = ticks.start / length..ticks.end.div_ceil(length);
        parts.map(move |part| ticks.start.max(part * length)..ticks.end.min((part + 1) * length))
    }
}
