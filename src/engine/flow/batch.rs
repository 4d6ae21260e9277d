//! Batch work that waits: for spare room on the shared replicas, or for replicas of its own.

use std::collections::VecDeque;

use crate::engine::{
    demand::Class,
    design::Design,
    scenario::Settings,
    serving::{
        hardware::{Capacity, Mix},
        settings::Tenancy,
    },
};

#[derive(Debug)]
pub struct BatchQueue {
    /// Work in order of arrival, each with the time at which it has waited long enough.
    entries: VecDeque<(f64, f64)>,
    pub work_s: f64,
    patience_s: f64,
    /// The reserved replicas that serve nothing else, and the work that they do in a second.
    pub own_replicas: u32,
    pub own_speed: f64,
}

impl BatchQueue {
    /// `None` if batch work is routed like any other.
    pub fn new(settings: &Settings, design: &Design, mix: Mix) -> Option<Self> {
        let (tenancy, wait_s) = (&settings.tenancy, settings.target_s(Class::Batch).0);
        let own_replicas = tenancy.batch_replicas.min(design.fleet.reserved_replicas);
        let shared = Capacity::new(&settings.deployment, settings.target.tpot_ms);
        let own = tenancy.batch_max_batch.map_or(shared, |most| shared.with_max_batch(most));
        let speed = own.at_batch(mix, own.largest_batch(mix)).requests_per_s / shared.at(mix).requests_per_s;
        (own_replicas > 0 || (tenancy.defers_batch() && design.fleet.max_replicas() > 0)).then(|| Self {
            entries: VecDeque::new(),
            work_s: 0.0,
            patience_s: if own_replicas > 0 { wait_s } else { Tenancy::BATCH_PATIENCE * wait_s },
            own_replicas,
            own_speed: f64::from(own_replicas) * speed,
        })
    }

    pub fn empty(&mut self) {
        self.entries.clear();
        self.work_s = 0.0;
    }

    /// Adds a tick's work and takes up to `room_s` out. Returns what was taken, and what has run out of patience.
    pub fn pass(&mut self, work_s: f64, room_s: f64, now_s: f64) -> (f64, f64) {
        self.entries.push_back((now_s + self.patience_s, work_s));
        let (mut taken_s, mut overdue_s) = (0.0, 0.0);
        while let Some((due_s, work_s)) = self.entries.pop_front() {
            let fitting_s = work_s.min(room_s - taken_s).max(0.0);
            taken_s += fitting_s;
            if fitting_s < work_s && due_s > now_s {
                self.entries.push_front((due_s, work_s - fitting_s));
                break;
            }
            overdue_s += work_s - fitting_s;
        }
        self.work_s = if self.entries.is_empty() { 0.0 } else { self.work_s + work_s - taken_s - overdue_s };
        (taken_s, overdue_s)
    }
}
