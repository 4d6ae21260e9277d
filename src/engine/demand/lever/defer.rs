//! Putting work off to the quietest time before its deadline.

use super::{
    OffPeak,
    movable::{by_class, ring, take},
};
use crate::engine::{
    demand::{Demand, Hold, Load, Stream, day::HOUR_S, regrid::Within},
    param::Span,
    stats::ratio,
};

/// A wait is cut into no more slots than this, which bounds the cost of fine steps.
pub(super) const MAX_SLOTS: f64 = 200.0;

impl OffPeak {
    /// Work is scheduled by the hour whatever the step, so the estimate and the simulation agree.
    pub(super) fn apply(&self, demand: &mut Demand) {
        let work = take(demand, "Off-peak work", by_class(1.0, self.interactive_share));
        demand.held_back.off_peak =
            defer(demand, work, Span::HOUR.seconds(), f64::from(self.within_hours) * HOUR_S);
    }
}

/// What priority does to sizing: batch work yields to the rest for up to `wait_s`.
pub fn let_batch_work_wait(demand: &mut Demand, wait_s: f64) {
    let step_s = f64::from(demand.timeline.step_s);
    if wait_s >= step_s {
        let work = take(demand, "Batch work", by_class(1.0, 0.0));
        demand.held_back.priority =
            defer(demand, work, ((wait_s / MAX_SLOTS / step_s).ceil() * step_s) as u32, wait_s);
    }
}

/// Adds `work` back, moved between slots of at least `slot_s` by up to `deadline_s`.
fn defer(demand: &mut Demand, mut work: Stream, slot_s: u32, deadline_s: f64) -> Hold {
    let slots = in_slots(demand, &work, slot_s);
    let slot_s = f64::from(slots.timeline.step_s);
    let mut totals: Vec<f64> = slots.loads().iter().map(Load::tokens).collect();
    let schedule = level(&slots.streams[1].loads, &mut totals, &ring(&slots), (deadline_s / slot_s) as usize);
    work.loads = slots.regrid_to(&demand.timeline).loads(&schedule.loads, Within::Even);
    demand.streams.push(work);
    Hold::delay(schedule.delayed_requests, schedule.waited_slots * slot_s)
}

/// The demand and then `work`, as two streams in steps of at least `slot_s`.
pub(super) fn in_slots(demand: &Demand, work: &Stream, slot_s: u32) -> Demand {
    let streams = vec![Stream::new("", demand.loads()), Stream::new("", work.loads.clone())];
    Demand {
        covered_s: demand.covered_s,
        missing_s: demand.missing_s.clone(),
        ..Demand::new(demand.timeline.clone(), streams)
    }
    .with_step(slot_s.max(demand.timeline.step_s), Within::Even)
}

struct Schedule {
    loads: Vec<Load>,
    delayed_requests: f64,
    waited_slots: f64,
}

/// Lifts each slot's work out of `totals` in turn and pours it into the lowest of the next `reach`
/// slots and its own. Staying put is always an option, so the peak never rises.
fn level(work: &[Load], totals: &mut [f64], ring: &[usize], reach: usize) -> Schedule {
    let mut schedule = Schedule { loads: work.to_vec(), delayed_requests: 0.0, waited_slots: 0.0 };
    ring.iter().for_each(|&slot| schedule.loads[slot] = Load::default());
    let mut heights = Vec::new();
    for (place, &slot) in ring.iter().enumerate().filter(|(_, slot)| work[**slot].tokens() > 0.0) {
        let reachable = ring[place..].iter().chain(&ring[..place]).take(reach + 1);
        let tokens = work[slot].tokens();
        totals[slot] -= tokens;
        heights.clear();
        heights.extend(reachable.clone().map(|&later| totals[later]));
        let surface = water_level(&heights, tokens);
        let room: f64 = heights.iter().map(|height| (surface - height).max(0.0)).sum();
        for (wait, &later) in reachable.enumerate() {
            // Work too small to raise the surface in floating point stays where it is.
            let stays = if wait == 0 && room == 0.0 { 1.0 } else { 0.0 };
            let part = work[slot] * (ratio((surface - heights[wait]).max(0.0), room) + stays);
            totals[later] += part.tokens();
            schedule.loads[later] += part;
            schedule.delayed_requests += if wait > 0 { part.requests } else { 0.0 };
            schedule.waited_slots += part.requests * wait as f64;
        }
    }
    schedule
}

/// The level that `amount` reaches when poured over columns of these heights.
pub(super) fn water_level(heights: &[f64], amount: f64) -> f64 {
    let mut level = f64::INFINITY;
    loop {
        let under = heights.iter().filter(|height| **height < level);
        let (sum, count) = under.fold((amount, 0.0), |(sum, count), height| (sum + height, count + 1.0));
        if count == 0.0 || sum / count >= level {
            return level;
        }
        level = sum / count;
    }
}
