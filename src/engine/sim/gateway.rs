//! The gateway's capacity: workers with exponential service times and one queue, which is M/M/c.

use super::System;
use crate::engine::{
    random::{Purpose, Random},
    serving::event_queue::EventQueue,
};

#[derive(Debug)]
pub(super) struct Workers {
    free_from: EventQueue<()>,
    mean_service_s: f64,
    random: Random,
}

impl Workers {
    /// `None` for a gateway with no limit.
    pub fn new(system: &System) -> Option<Self> {
        let (requests_per_s, workers) =
            (system.settings.gateway.requests_per_s?, system.settings.gateway.workers.max(1));
        let mut free_from = EventQueue::default();
        (0..workers).for_each(|_| free_from.push(0.0, ()));
        let random = Random::new(system.settings.seed, Purpose::Gateway);
        Some(Self { free_from, mean_service_s: f64::from(workers) / requests_per_s, random })
    }

    /// When a request that arrives now is through; `None` if no worker is free by its deadline.
    pub fn pass(&mut self, now_s: f64, deadline_s: f64) -> Option<f64> {
        let (free_s, ()) = self.free_from.pop_due(deadline_s)?;
        let through_s = free_s.max(now_s) + self.mean_service_s * self.random.exponential();
        self.free_from.push(through_s, ());
        Some(through_s)
    }
}
