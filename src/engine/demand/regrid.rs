//! Moves demand to steps of another length, keeping its totals.

use std::ops::{AddAssign, Mul};

use super::{Demand, Load, Share, Stream, Timeline, day::HOUR_S};
use crate::engine::stats::ratio;

/// How a step's load is taken to lie inside the step.
#[derive(Clone, Copy)]
pub(super) enum Within<'a> {
    Even,
    /// Sloping toward its neighbours, so that a made-up day has no jump on the hour.
    Ramp,
    /// By each local hour's share of the day.
    Day(&'a [f64; 24]),
}

impl Timeline {
    /// Steps of `step_s` over the same time, starting on the local clock's multiples of it.
    pub fn with_step(&self, step_s: u32) -> Self {
        let (step, old_step) = (i64::from(step_s), i64::from(self.step_s));
        let offset_s = self.clock.offset_s(self.start_s as f64) as i64;
        let past_clock_s = (self.start_s + offset_s).rem_euclid(step);
        // Whole old steps are never cut for the sake of a zone that is off their grid.
        let lead_s = match step {
            _ if old_step % step == 0 => 0,
            _ if step % old_step == 0 => past_clock_s - past_clock_s % old_step,
            _ => past_clock_s,
        };
        let len = ((self.span_s() + lead_s as f64) / f64::from(step_s)).ceil() as usize;
        Self { clock: self.clock.clone(), start_s: self.start_s - lead_s, step_s, len }
    }
}

/// A move from one timeline to another. Load lies only where the demand is covered.
pub(super) struct Regrid<'a> {
    from: &'a Timeline,
    to: &'a Timeline,
    covered_s: (f64, f64),
}

impl Regrid<'_> {
    pub fn loads(&self, loads: &[Load], within: Within) -> Vec<Load> {
        match within {
            Within::Even => self.evenly(loads),
            Within::Ramp => self.spread(loads, |step, time_s| {
                let along = (time_s - self.from.time_s(step)) / f64::from(self.from.step_s);
                1.0 + relative_slope(loads, step) * (along - 0.5)
            }),
            Within::Day(shares) => self.spread(loads, |_, time_s| {
                let hour = (self.from.clock.second_of_week(time_s) / HOUR_S) as usize % 24;
                // A step that lies wholly in hours with no share still keeps its load.
                shares[hour].max(1e-12)
            }),
        }
    }

    fn evenly<T: Amount>(&self, values: &[T]) -> Vec<T> {
        self.spread(values, |_, _| 1.0)
    }

    /// Shares each value out over the new steps that it overlaps, by overlap times `density`.
    fn spread<T: Amount>(&self, values: &[T], density: impl Fn(usize, f64) -> f64) -> Vec<T> {
        if self.from == self.to {
            return values.to_vec();
        }
        let mut moved = vec![T::default(); self.to.len];
        let mut weights = Vec::new();
        for (step, &value) in values.iter().enumerate() {
            let (start_s, end_s) = self.occupied_s(step);
            let first = self.to.step_at(start_s);
            weights.clear();
            for target in (first..self.to.len).take_while(|target| self.to.time_s(*target) < end_s) {
                let from_s = self.to.time_s(target).max(start_s);
                let to_s = self.to.time_s(target + 1).min(end_s);
                weights.push((to_s - from_s) * density(step, (from_s + to_s) / 2.0));
            }
            let total: f64 = weights.iter().sum();
            for (slot, weight) in moved[first..].iter_mut().zip(&weights) {
                *slot += value * ratio(*weight, total);
            }
        }
        moved
    }

    fn occupied_s(&self, step: usize) -> (f64, f64) {
        let whole = (self.from.time_s(step), self.from.time_s(step + 1));
        let covered = (whole.0.max(self.covered_s.0), whole.1.min(self.covered_s.1));
        if covered.0 < covered.1 { covered } else { whole }
    }

    fn share(&self, share: &Share, loads: &[Load]) -> Share {
        let Share::ByStep(_) = share else { return share.clone() };
        let all: Vec<f64> = loads.iter().map(Load::tokens).collect();
        let own: Vec<f64> = all.iter().enumerate().map(|(step, tokens)| tokens * share.at(step)).collect();
        let pairs = self.evenly(&own).into_iter().zip(self.evenly(&all));
        Share::ByStep(pairs.map(|(own, all)| ratio(own, all) as f32).collect())
    }

    fn stream(&self, stream: Stream, within: Within) -> Stream {
        Stream {
            loads: self.loads(&stream.loads, within),
            tenant_shares: stream
                .tenant_shares
                .iter()
                .map(|share| self.share(share, &stream.loads))
                .collect(),
            logged: stream.logged.as_ref().map(|logged| self.loads(logged, within)),
            ..stream
        }
    }
}

trait Amount: Copy + Default + AddAssign + Mul<f64, Output = Self> {}

impl Amount for f64 {}
impl Amount for Load {}

/// The change across a step over its mean, limited so that the ramp passes neither neighbour.
fn relative_slope(loads: &[Load], step: usize) -> f64 {
    let here = loads[step].requests;
    let before = here - loads[step.saturating_sub(1)].requests;
    let after = loads.get(step + 1).map_or(0.0, |next| next.requests - here);
    if before * after <= 0.0 {
        return 0.0;
    }
    let size = ((before + after).abs() / 2.0).min(2.0 * before.abs()).min(2.0 * after.abs());
    ratio(size, here).copysign(after)
}

impl Demand {
    pub(super) fn regrid_to<'a>(&'a self, to: &'a Timeline) -> Regrid<'a> {
        Regrid { from: &self.timeline, to, covered_s: self.covered_s }
    }

    pub(super) fn with_step(mut self, step_s: u32, within: Within) -> Self {
        if step_s == self.timeline.step_s {
            return self;
        }
        let timeline = self.timeline.with_step(step_s);
        let streams = std::mem::take(&mut self.streams);
        let regrid = self.regrid_to(&timeline);
        let streams = streams.into_iter().map(|stream| regrid.stream(stream, within)).collect();
        Self { timeline, streams, ..self }
    }
}
