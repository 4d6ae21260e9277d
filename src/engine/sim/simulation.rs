//! The event loop: it takes whichever comes first of an arrival, the end of a replica's run and a timer.

use super::{
    Cause, Report, Row, System,
    api::Api,
    arrivals::Arrivals,
    fleet::{BURST, RESERVED},
    router::Router,
    timers::Event,
};
use crate::engine::{
    demand::day::HOUR_S,
    random::{Purpose, Random},
    stats::ratio,
};

/// A run in progress. It owns its data, so it can be advanced in slices and dropped at any point.
#[derive(Debug)]
pub struct Simulation {
    system: System,
    arrivals: Arrivals,
    router: Router,
    is_over: bool,
}

impl Simulation {
    pub fn new(system: System) -> Self {
        let (start_s, mut router) = (system.start_s(), Router::new(&system));
        let timers = &mut router.timers;
        timers.set(system.measured_s().0, Event::CloseBucket);
        timers.set(start_s + system.settings.autoscaler.interval_s, Event::Poll);
        for (ready_s, _) in system.start.iter().flat_map(|start| &start.orders) {
            timers.set((ready_s - system.origin_s()).max(start_s), Event::ReplicasReady);
        }
        if let Some((replicas, range_s)) = system.faults.lost_replicas {
            let (from_s, to_s) = system.local(range_s);
            timers.set(from_s.max(start_s), Event::Crash(replicas));
            timers.set(to_s.max(from_s).max(start_s), Event::Recover);
        }
        Self { arrivals: Arrivals::new(&system), router, is_over: false, system }
    }

    /// Does about the work of so many requests, and returns the progress from 0 to 1, which is 1 only at the end.
    pub fn advance(&mut self, requests: u64) -> f64 {
        // A request takes about three events; counting those also bounds a slice in which little arrives.
        for _ in 0..requests.saturating_mul(3) {
            if !self.take_next_event() {
                self.is_over = true;
                break;
            }
        }
        let (start_s, end_s) = (self.system.start_s(), self.system.measured_s().1);
        if self.is_over { 1.0 } else { ratio(self.router.now_s - start_s, end_s - start_s).min(0.999) }
    }

    /// Runs to the end.
    pub fn finish(mut self) -> Report {
        self.advance(u64::MAX);
        let Router { apis, recorder, fleet, .. } = self.router;
        let providers = apis.into_iter().map(Api::into_report).collect();
        recorder.report(&self.system, &fleet, providers, self.arrivals.is_replayed())
    }

    /// Keeps a row for each request, for [`Simulation::take_rows`]. Call it before the first `advance`.
    pub fn keep_rows(&mut self) {
        self.router.keep_rows();
    }

    /// The rows that are ready, in order of arrival.
    pub fn take_rows(&mut self) -> impl Iterator<Item = Row> {
        std::iter::from_fn(|| self.router.recorder.next_row())
    }

    /// An arrival goes before a step that starts at the same instant, and so joins it. Times are compared by their
    /// bits, since none is negative.
    #[inline(always)]
    fn take_next_event(&mut self) -> bool {
        let (arrival, timer) = (self.arrivals.next_s().to_bits(), self.router.timers.next_s().to_bits());
        let (tier, due) = self.router.fleet.next_due();
        let ending = if due < arrival.min(timer) {
            Some((tier, self.router.fleet.pools[tier].by_due.first()))
        } else if arrival < timer {
            self.take_arrival(due.min(timer))
        } else if timer < f64::INFINITY.to_bits() {
            self.fire_timer();
            None
        } else {
            return false;
        };
        if let Some((tier, replica)) = ending {
            self.router.end_run(tier, replica);
        }
        if !self.router.continuing.is_empty() {
            self.continue_tasks();
        }
        true
    }

    /// An arrival cuts its replica's run short. If the new end comes before `others` and the next arrival, that
    /// replica is returned, which saves ranking it twice.
    #[inline(always)]
    fn take_arrival(&mut self, others: u64) -> Option<(usize, usize)> {
        self.router.now_s = self.arrivals.next_s();
        let cut = self.router.arrive(self.arrivals.first());
        self.arrivals.move_on(&self.system);
        let cut = cut?;
        if cut.time_s.to_bits() < others.min(self.arrivals.next_s().to_bits()) {
            return Some((cut.tier, cut.replica));
        }
        self.router.fleet.rank(cut);
        None
    }

    #[inline(never)]
    fn continue_tasks(&mut self) {
        let delay_s = self.system.settings.gateway.delay_ms * 1e-3;
        for served in self.router.continuing.drain(..) {
            let call = self.arrivals.next_call(&served.request, served.finished_s + delay_s);
            if call.arrival_s < self.system.cut_off_s() {
                self.router.timers.set(call.arrival_s, Event::NextCall(call));
            }
        }
    }

    #[inline(never)]
    fn fire_timer(&mut self) {
        let router = &mut self.router;
        let now_s = router.now_s.max(router.timers.next_s());
        router.now_s = now_s;
        match router.timers.pop() {
            Event::NextCall(request) => router.arrive_at_gateway(request),
            Event::ThroughGateway(request) => {
                router.recorder.wait(-1, now_s);
                router.check_quota(request);
            }
            Event::WithinQuota(request) => router.sort_by_class(&request),
            Event::Retry { request, provider, attempt } => {
                router.recorder.wait(-1, now_s);
                router.call_providers(request, provider.into(), attempt);
            }
            Event::CheckQueues => router.check_queues(),
            Event::Poll => self.poll(),
            Event::ReplicasReady => {
                router.fleet.pools[BURST].open_started(now_s);
                router.fill_replicas();
            }
            Event::CloseBucket => {
                if let Some(next_s) = router.recorder.close_bucket(&mut router.fleet, now_s) {
                    router.timers.set(next_s, Event::CloseBucket);
                }
            }
            Event::Crash(replicas) => {
                for request in router.fleet.pools[RESERVED].crash(replicas, now_s) {
                    router.fail(request, Cause::LostReplica);
                }
            }
            Event::Reclaim { replica, noticed_s } => {
                for mut request in router.fleet.pools[BURST].reclaim(replica, noticed_s, now_s) {
                    request.blame(Cause::Interruption);
                    router.route(&request);
                }
            }
            Event::Recover => {
                router.fleet.pools[RESERVED].grow_to(u32::MAX, now_s, 0.0);
                router.fill_replicas();
            }
        }
    }

    /// Gives notice to the spot replicas whose turn has come since the last poll.
    fn interrupt(&mut self) {
        let (settings, Router { fleet, timers, now_s, .. }) = (&self.system.settings, &mut self.router);
        let Some(spot) = settings.fleet.interruptions() else { return };
        let (pool, interval_s) = (&mut fleet.pools[BURST], settings.autoscaler.interval_s);
        let poll = ((self.system.origin_s() + *now_s) / interval_s).round() as u64;
        let mut random = Random::new(settings.seed, Purpose::Interruptions).at(poll);
        let mut expected =
            spot.interruptions_per_s() * interval_s * f64::from(pool.ready()) - random.exponential();
        while expected > 0.0
            && let Some(replica) = pool.give_notice(random.uniform(), *now_s)
        {
            timers.set(*now_s + spot.notice_s, Event::Reclaim { replica, noticed_s: *now_s });
            expected -= random.exponential();
        }
    }

    fn poll(&mut self) {
        self.interrupt();
        let (settings, router) = (&self.system.settings, &mut self.router);
        let (now_s, size) = (router.now_s, router.fleet.pools[BURST].size());
        router.fleet.poll(&self.system, now_s);
        if router.fleet.pools[BURST].size() > size {
            router.timers.set(now_s + settings.fleet.provisioning_s(), Event::ReplicasReady);
        }
        let is_backed_up = router.fleet.has_backlog();
        if is_backed_up {
            router.fill_replicas();
            router.timers.check_queues_by(now_s);
        }
        // After the period it goes on for an hour at most, to start replicas for what is left.
        let end_s = self.system.measured_s().1;
        let is_busy = is_backed_up || router.recorder.is_anyone_waiting();
        if now_s < end_s || (is_busy && now_s < end_s + HOUR_S) {
            router.timers.set(now_s + settings.autoscaler.interval_s, Event::Poll);
        }
    }
}
