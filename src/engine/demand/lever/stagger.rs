//! Staggering jobs by jitter, by cohort or by load.

use super::{
    Stagger, StaggerMethod,
    defer::{MAX_SLOTS, in_slots, water_level},
    movable::{by_class, ring, take},
};
use crate::engine::{
    demand::{Assumption, Demand, Hold, Load, Stream, pulse::Delays, regrid::Within},
    param::Span,
    stats::ratio,
};

const STREAM_NAME: &str = "Staggered jobs";

impl Stagger {
    pub fn delays(&self) -> Delays {
        let within_s = self.within_minutes * 60.0;
        match self.method {
            StaggerMethod::Jitter => Delays::Jitter { within_s },
            StaggerMethod::Cohort => {
                Delays::Cohorts { count: self.cohorts, gap_s: within_s / f64::from(self.cohorts) }
            }
            StaggerMethod::Load => Delays::None,
        }
    }

    pub(super) fn apply(&self, demand: &mut Demand) {
        let share_of = by_class(1.0, self.interactive_share);
        let mut jobs =
            take(demand, STREAM_NAME, |stream| if stream.staggered { 0.0 } else { share_of(stream) });
        match self.delays() {
            Delays::None => self.send_by_load(demand, &mut jobs),
            delays => {
                let staggered = demand.streams.iter().filter(|stream| stream.staggered).chain([&jobs]);
                let requests: f64 = staggered.map(|stream| stream.total().requests).sum();
                demand.held_back.stagger = Hold::delay(requests, requests * delays.mean_s());
                jobs.loads = delayed_in_slots(demand, &jobs, delays);
            }
        }
        demand.streams.push(jobs);
    }

    /// Jobs queue, and are sent as far as the load stays under the limit.
    fn send_by_load(&self, demand: &mut Demand, jobs: &mut Stream) {
        let ring = ring(demand);
        let others = demand.loads();
        let heights: Vec<f64> = ring.iter().map(|&step| others[step].tokens()).collect();
        let due: Vec<Load> = ring.iter().map(|&step| jobs.loads[step]).collect();
        let work = due.iter().copied().sum::<Load>();
        if work.tokens() == 0.0 {
            return;
        }
        let asked = self.under_use * busiest_hour_per_step(demand, jobs);
        let limit = asked.max(water_level(&heights, work.tokens()));
        if limit > asked {
            demand.assumptions.push(Assumption::StaggerLimitRaised { under_use: self.under_use });
        }
        // The first lap finds the backlog that the period starts with, and the second ends on the same.
        let mut backlog = Load::default();
        let mut queued_requests = 0.0;
        for _lap in 0..2 {
            queued_requests = 0.0;
            for ((&step, due), height) in ring.iter().zip(&due).zip(&heights) {
                let waiting = backlog + *due;
                let sent = ratio(limit - height, waiting.tokens()).clamp(0.0, 1.0);
                (jobs.loads[step], backlog) = (waiting * sent, waiting * (1.0 - sent));
                queued_requests += backlog.requests;
            }
        }
        demand.held_back.stagger =
            Hold::delay(work.requests, queued_requests * f64::from(demand.timeline.step_s));
    }
}

/// The tokens of one step at the rate of the busiest hour.
fn busiest_hour_per_step(demand: &Demand, jobs: &Stream) -> f64 {
    let hours = in_slots(demand, jobs, Span::HOUR.seconds());
    let busiest = hours.streams[0].loads.iter().map(Load::tokens).fold(0.0, f64::max);
    busiest * ratio(f64::from(demand.timeline.step_s), f64::from(hours.timeline.step_s).min(demand.known_s()))
}

/// Jitter smooths the load so much that coarser steps lose nothing, and they bound its cost.
fn delayed_in_slots(demand: &Demand, jobs: &Stream, delays: Delays) -> Vec<Load> {
    let step_s = f64::from(demand.timeline.step_s);
    let steps = match delays {
        Delays::Jitter { within_s } => (within_s / MAX_SLOTS / step_s).ceil(),
        _ => 1.0,
    };
    let slots = in_slots(demand, jobs, (steps * step_s) as u32);
    let loads = delayed(&slots.streams[1].loads, &ring(&slots), f64::from(slots.timeline.step_s), delays);
    slots.regrid_to(&demand.timeline).loads(&loads, Within::Even)
}

/// Each step's load, spread over the steps that its delays reach.
fn delayed(loads: &[Load], ring: &[usize], step_s: f64, delays: Delays) -> Vec<Load> {
    let share = |lag: usize| delays.share_between(step_s, lag as f64 * step_s, (lag + 1) as f64 * step_s);
    let lags = 0..=(delays.longest_s() / step_s).ceil() as usize;
    let shares: Vec<(usize, f64)> =
        lags.map(|lag| (lag, share(lag))).filter(|(_, share)| *share > 0.0).collect();
    let mut moved = loads.to_vec();
    ring.iter().for_each(|&step| moved[step] = Load::default());
    for (place, &step) in ring.iter().enumerate().filter(|(_, step)| loads[**step].requests > 0.0) {
        for &(lag, share) in &shares {
            moved[ring[(place + lag) % ring.len()]] += loads[step] * share;
        }
    }
    moved
}
