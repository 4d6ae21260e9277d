//! One tick of the GPUs: the work that they hold, what the router sends on, and what comes back refused.

use std::rc::Rc;

use super::{
    model::{Model, Step},
    occupancy::{Place, Rules, Table},
    pool::Chances,
    prefill::Prefill,
    providers::{Providers, Taken},
};
use crate::engine::{
    design::Design,
    scenario::Settings,
    serving::settings::OverloadPolicy,
    stats::{greater, lesser},
};

/// A smaller share of a tick's requests is not worth a call to the providers.
const NEGLIGIBLE: f64 = 1e-6;

#[derive(Debug)]
pub struct Gpus<'a> {
    model: &'a Model,
    rules: Rules,
    fails: bool,
    timeout_s: f64,
    pub reserved: u32,
    /// The table for the last tick's kind of traffic and ready replicas. `None` with no replica.
    table: Option<Rc<Table>>,
    table_for: (usize, u32),
    replicas: f64,
    per_replica: f64,
    place: Place,
    /// What the last tick held at its start and took in.
    last_intake_s: f64,
    /// Work that is running or queued, in replica-seconds.
    pub held_s: f64,
    /// The part of it that is queued.
    pub waiting_s: f64,
    /// The part of it that ends in the next tick whatever arrives. See `ageing`.
    due_s: f64,
    /// Of the reserved and of the burst pool.
    prefill: [Prefill; 2],
    /// The work that has come within the timeout, while there was a queue.
    recent_s: f64,
}

/// What became of a tick's work.
#[derive(Debug, Clone, Copy, Default)]
pub struct Served {
    /// In replica-seconds. Either may hold work that had been waiting.
    pub by_api_s: f64,
    pub lost_s: f64,
    /// Of the work that arrived.
    pub missed_s: f64,
    pub refused_s: f64,
    /// Of the work that the GPUs kept.
    pub on_burst: f64,
}

impl<'a> Gpus<'a> {
    pub fn new(settings: &Settings, model: &'a Model, design: &Design, reserved: u32) -> Self {
        let fails = settings.overload.policy == OverloadPolicy::Fail;
        let rules = Rules {
            routing: design.routing,
            tick_s: model.grid.tick_s,
            fails_when_full: fails && settings.providers.is_empty(),
            degrades: settings.overload.policy == OverloadPolicy::Degrade,
        };
        Self {
            model,
            rules,
            fails,
            timeout_s: settings.overload.timeout_s,
            reserved,
            table: None,
            table_for: (0, 0),
            replicas: 0.0,
            per_replica: 0.0,
            place: Place::default(),
            last_intake_s: 0.0,
            held_s: 0.0,
            waiting_s: 0.0,
            due_s: 0.0,
            prefill: Default::default(),
            recent_s: 0.0,
        }
    }

    pub fn empty(&mut self) {
        (self.held_s, self.waiting_s, self.recent_s, self.last_intake_s) = (0.0, 0.0, 0.0, 0.0);
        (self.due_s, self.prefill) = Default::default();
    }

    /// Replicas that are released finish their own requests, which are this share of those that run.
    pub fn hand_over(&mut self, share: f64) {
        self.held_s -= share * (self.held_s - self.waiting_s);
        self.due_s *= 1.0 - share;
    }

    #[inline]
    pub fn prepare(&mut self, kind: usize, ready_burst: u32) {
        let ready = self.reserved + ready_burst;
        if self.table_for != (kind, ready) {
            let table =
                || self.model.tables.get(kind, &self.model.curves[kind], self.rules, (self.reserved, ready));
            (self.table, self.table_for) = ((ready > 0).then(table), (kind, ready));
            (self.replicas, self.per_replica) = (f64::from(ready), 1.0 / f64::from(ready));
        }
    }

    /// The work that this tick can take in and end under the router's threshold.
    pub fn room_s(&self) -> f64 {
        self.table
            .as_ref()
            .map_or(0.0, |table| table.at_threshold().0 * self.replicas - self.held_s + self.due_s)
            .max(0.0)
    }

    /// How long a request that comes now waits in the queue.
    pub fn wait_s(&self) -> f64 {
        if self.waiting_s > 0.0 { self.waiting_s * self.per_replica } else { 0.0 }
    }

    #[inline]
    pub fn serve(&mut self, work_s: f64, step: &Step, providers: &mut Providers, now_s: f64) -> Served {
        let Some(table) = self.table.as_deref() else {
            return self.serve_with_no_replica(work_s, step, providers, now_s);
        };
        let mut intake_s = self.held_s - self.due_s + work_s;
        let (mut served, mut sent) = (Served::default(), Sent::default());
        self.place = table.place(intake_s * self.per_replica, self.place);
        if !providers.is_empty() || self.fails {
            let (most, held) = table.at_threshold();
            let over_s = intake_s - most * self.replicas;
            let (excess_s, chances) = match over_s > 0.0 {
                true => (over_s, table.overloaded(over_s / (intake_s - held * self.replicas))),
                false => (0.0, table.spilling(self.place)),
            };
            let new_s =
                if excess_s < work_s { excess_s + chances.blocked * (work_s - excess_s) } else { work_s };
            let waiting_s = if excess_s > work_s { self.waiting_s.min(excess_s - work_s) } else { 0.0 };
            sent = Sent { new_s, chances, ..Sent::default() };
            if new_s + waiting_s > NEGLIGIBLE * work_s {
                sent.take(
                    providers.offer(&step.request, waiting_s / step.work_s, new_s / step.work_s, now_s),
                    step,
                );
            }
            served.lost_s = if self.fails { sent.refused_s } else { 0.0 };
            // What chance sends away is part of the steady state, and leaves the fill as it is.
            if excess_s > 0.0 {
                intake_s -= excess_s.min(sent.taken_s + served.lost_s);
                self.place = table.place(intake_s * self.per_replica, self.place);
            }
        }
        let was_waiting_s = self.waiting_s;
        let (held, due) = table.held_and_due(self.place, self.due_s * self.per_replica);
        self.held_s = held * self.replicas;
        self.due_s = if due < held { due * self.replicas } else { self.held_s };
        self.waiting_s = greater(self.held_s - table.running * self.replicas, 0.0);
        // Requests that were sent on and refused fill the pool as if the router had kept them.
        let kept_share = match sent.new_s > 0.0 {
            _ if self.fails => 0.0,
            _ if providers.is_empty() => 1.0,
            true => sent.refused_s / sent.new_s,
            false => 0.0,
        };
        let mut chances = sent.chances;
        if kept_share > 0.0 {
            let mut holding = table.holding(self.place);
            // A request waits for the queue as it finds it, and not as the tick leaves it.
            if was_waiting_s + self.waiting_s > 0.0 {
                let at = |along: f64| {
                    let intake_s = self.last_intake_s + along * (intake_s - self.last_intake_s);
                    table.holding(table.place(intake_s * self.per_replica, self.place)).missed
                };
                holding.missed = 0.25 * (at(0.125) + at(0.375) + at(0.625) + at(0.875));
            }
            chances.missed += kept_share * (holding.missed - chances.missed);
            chances.on_burst += kept_share * (holding.on_burst - chances.on_burst);
        }
        let (curve, running_s) = (&self.model.curves[step.kind], self.held_s - self.waiting_s);
        let (reserved, burst) = (f64::from(self.reserved), self.replicas - f64::from(self.reserved));
        let on_burst_s =
            greater(lesser(running_s - table.fill * reserved, running_s * (burst * self.per_replica)), 0.0);
        let unread_s =
            self.prefill[0].fill_to(running_s - on_burst_s, reserved, work_s, self.rules.tick_s, curve)
                + self.prefill[1].fill_to(on_burst_s, burst, work_s, self.rules.tick_s, curve);
        let is_too_late = self.fails || sent.delay_s > curve.slack_s;
        served.missed_s = (work_s - sent.new_s) * chances.missed
            + sent.late_s
            + sent.refused_s * if is_too_late { 1.0 } else { chances.missed };
        served.missed_s += if unread_s > 0.0 { unread_s.min(work_s - served.missed_s) } else { 0.0 };
        (served.by_api_s, served.refused_s, served.on_burst) =
            (sent.taken_s, sent.refused_s, chances.on_burst);
        self.last_intake_s = intake_s;
        self.time_out(work_s, &mut served);
        served
    }

    #[cold]
    fn serve_with_no_replica(
        &mut self,
        work_s: f64,
        step: &Step,
        providers: &mut Providers,
        now_s: f64,
    ) -> Served {
        let mut sent = Sent { new_s: work_s, ..Sent::default() };
        sent.take(
            providers.offer(&step.request, self.held_s / step.work_s, work_s / step.work_s, now_s),
            step,
        );
        let lost_s = if self.fails { sent.refused_s } else { 0.0 };
        self.held_s = (self.held_s + work_s - sent.taken_s - lost_s).max(0.0);
        (self.waiting_s, self.last_intake_s, self.due_s) = (self.held_s, self.held_s, 0.0);
        let wait_s = sent.delay_s + self.rules.tick_s * self.held_s / sent.taken_s;
        let is_in_time = !self.fails && wait_s <= self.model.curves[step.kind].slack_s;
        let missed_s = sent.late_s + if is_in_time { 0.0 } else { sent.refused_s };
        let mut served =
            Served { by_api_s: sent.taken_s, lost_s, missed_s, refused_s: sent.refused_s, on_burst: 1.0 };
        self.time_out(work_s, &mut served);
        served
    }

    /// No request waits longer than the timeout, so the queue holds no more than came or is served in that time.
    #[inline]
    fn time_out(&mut self, work_s: f64, served: &mut Served) {
        if self.waiting_s <= 0.0 {
            return self.recent_s = 0.0;
        }
        let ticks = self.timeout_s / self.rules.tick_s;
        self.recent_s = (self.recent_s + work_s) * ticks / (ticks + 1.0);
        let lost_s = (self.waiting_s - self.recent_s.max(self.replicas * self.timeout_s)).max(0.0);
        (self.held_s, self.waiting_s) = (self.held_s - lost_s, self.waiting_s - lost_s);
        served.lost_s += lost_s;
        served.missed_s = served.missed_s.max(lost_s.min(work_s));
    }
}

/// The work of a tick that the router sent on.
#[derive(Debug, Clone, Copy, Default)]
struct Sent {
    new_s: f64,
    /// For the work that it did not send.
    chances: Chances,
    /// With the work that had been waiting.
    taken_s: f64,
    /// Of the new work: what providers served too late, and what they all refused.
    late_s: f64,
    refused_s: f64,
    delay_s: f64,
}

impl Sent {
    #[inline]
    fn take(&mut self, taken: Taken, step: &Step) {
        self.taken_s = (taken.waiting + taken.new) * step.work_s;
        self.late_s = (taken.new - taken.in_time) * step.work_s;
        let refused_s = self.new_s - taken.new * step.work_s;
        self.refused_s = if refused_s > 1e-9 * self.new_s { refused_s } else { 0.0 };
        self.delay_s = taken.delay_s;
    }
}
