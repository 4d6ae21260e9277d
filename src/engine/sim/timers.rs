//! What is set to happen later, apart from arrivals and the ends of replicas' runs.

use super::Request;
use crate::engine::serving::event_queue::EventQueue;

#[derive(Debug, Clone, Copy)]
pub(super) enum Event {
    NextCall(Request),
    ThroughGateway(Request),
    WithinQuota(Request),
    Retry {
        request: Request,
        provider: u8,
        attempt: u8,
    },
    /// A queued request's deadline has come, or a provider has room again.
    CheckQueues,
    /// The autoscaler reads its metric.
    Poll,
    ReplicasReady,
    CloseBucket,
    Crash(u32),
    Recover,
    /// The end of a spot replica's notice.
    Reclaim {
        replica: usize,
        noticed_s: f64,
    },
}

#[derive(Debug)]
pub(super) struct Timers {
    events: EventQueue<Event>,
    /// One check serves all queues, so only the earliest that was asked for is kept.
    check_queues_s: f64,
    next_s: f64,
}

impl Timers {
    pub fn new() -> Self {
        Self { events: EventQueue::default(), check_queues_s: f64::INFINITY, next_s: f64::INFINITY }
    }

    /// Infinite if none is set.
    #[inline(always)]
    pub fn next_s(&self) -> f64 {
        self.next_s
    }

    pub fn len(&self) -> usize {
        self.events.len()
    }

    pub fn set(&mut self, time_s: f64, event: Event) {
        self.events.push(time_s, event);
        self.find_next();
    }

    pub fn check_queues_by(&mut self, time_s: f64) {
        self.check_queues_s = self.check_queues_s.min(time_s);
        self.find_next();
    }

    /// The event at [`Self::next_s`]. Queues are checked after all others of the same instant.
    pub fn pop(&mut self) -> Event {
        let event = self.events.pop_due(self.next_s).map_or(Event::CheckQueues, |(_, event)| event);
        if matches!(event, Event::CheckQueues) {
            self.check_queues_s = f64::INFINITY;
        }
        self.find_next();
        event
    }

    fn find_next(&mut self) {
        self.next_s = self.events.next_s().min(self.check_queues_s);
    }
}
