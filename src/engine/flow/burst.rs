//! The burst pool: replicas that are ordered, come late, and are billed until they have drained.

use std::collections::VecDeque;

use crate::engine::{design::Design, scenario::Settings, serving::autoscaler::Scaler, stats::lesser};

#[derive(Debug)]
pub struct BurstPool {
    pub ready: u32,
    /// Those that are ready or on their way.
    size: u32,
    cap: u32,
    provisioning_s: f64,
    /// When they will be ready, and how many.
    pub orders: VecDeque<(f64, u32)>,
    /// Replica-seconds that released replicas still need to finish their requests.
    draining_s: f64,
    /// The spot interruptions that are due, of which each whole one takes a replica.
    interruptions: f64,
    pub scaler: Scaler,
}

impl BurstPool {
    pub fn new(settings: &Settings, design: &Design) -> Self {
        let cap = design.fleet.max_burst_replicas;
        Self {
            ready: 0,
            size: 0,
            cap,
            provisioning_s: settings.fleet.provisioning_s(),
            orders: VecDeque::new(),
            draining_s: 0.0,
            interruptions: 0.5,
            scaler: Scaler::new(&settings.autoscaler, design.scaling, cap),
        }
    }

    pub fn exists(&self) -> bool {
        self.cap > 0
    }

    /// Begins with the replicas that are wanted or scheduled already up.
    pub fn begin(&mut self, now_s: f64, need: f64, reserved: u32, scheduled: u32) {
        (self.ready, self.draining_s) = (self.scaler.begin(now_s, need, reserved, scheduled), 0.0);
        self.size = self.ready;
        self.orders.clear();
    }

    /// Takes in the replicas that are ready by the middle of a tick, and returns the replica-seconds billed in it.
    #[inline]
    pub fn pass(&mut self, now_s: f64, length_s: f64) -> f64 {
        while let Some(&(_, replicas)) =
            self.orders.front().filter(|(ready_s, _)| *ready_s <= now_s + 0.5 * length_s)
        {
            self.ready += replicas;
            self.orders.pop_front();
        }
        let room_s = f64::from(self.cap - self.size) * length_s;
        let drained_s = lesser(self.draining_s, room_s);
        self.draining_s = if room_s > 0.0 { self.draining_s - drained_s } else { 0.0 };
        f64::from(self.size) * length_s + drained_s
    }

    /// The autoscaler's poll. `drain_s` gives the time that a released replica stays on for.
    #[inline]
    pub fn resize(
        &mut self,
        now_s: f64,
        reading: (f64, f64),
        reserved: u32,
        scheduled: u32,
        drain_s: impl FnOnce() -> f64,
    ) {
        let wanted = self.scaler.poll(now_s, reading, reserved, self.size, scheduled);
        if wanted > self.size {
            self.orders.push_back((now_s + self.provisioning_s, wanted - self.size));
        } else if wanted < self.size {
            self.release(self.size - wanted, drain_s());
        }
        self.size = wanted;
    }

    /// Takes away the ready replicas whose turn has come, given the interruptions that each can expect, and returns
    /// their share of those that were ready. They stay on for `notice_s`.
    #[cold]
    pub fn interrupt(&mut self, expected: f64, notice_s: f64) -> f64 {
        self.interruptions += expected * f64::from(self.ready);
        let (lost, ready) = ((self.interruptions as u32).min(self.ready), self.ready.max(1));
        self.interruptions = self.interruptions.fract();
        (self.ready, self.size) = (self.ready - lost, self.size - lost);
        self.draining_s += f64::from(lost) * notice_s;
        f64::from(lost) / f64::from(ready)
    }

    /// Cancels the latest orders first.
    fn release(&mut self, mut replicas: u32, drain_s: f64) {
        while replicas > 0
            && let Some((ready_s, ordered)) = self.orders.pop_back()
        {
            if ordered > replicas {
                self.orders.push_back((ready_s, ordered - replicas));
            }
            replicas = replicas.saturating_sub(ordered);
        }
        self.ready -= replicas;
        self.draining_s += f64::from(replicas) * drain_s;
    }
}
