//! The clock: it takes whichever comes first of an arrival, the end of a replica's run and a timer.

use super::{
    Cause, Report, Request, Row, Served, System,
    api::Api,
    arrivals::Arrivals,
    fleet::{BURST, Fleet, RESERVED},
    gateway::Workers,
    metrics::Recorder,
    quota::Quotas,
};
use crate::engine::{
    demand::day::HOUR_S,
    evaluation::Tier,
    random::{Purpose, Random},
    serving::event_queue::EventQueue,
    stats::ratio,
};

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
    Look,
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

/// A run in progress. It owns its data, so it can be advanced in slices and dropped at any point.
#[derive(Debug)]
pub struct Simulation {
    pub(super) system: System,
    pub(super) now_s: f64,
    arrivals: Arrivals,
    pub(super) agenda: EventQueue<Event>,
    /// When a line next has a deadline, or a provider room for its first request.
    pub(super) review_s: f64,
    pub(super) timeouts_s: [f64; 2],
    pub(super) gateway: Option<Workers>,
    pub(super) quotas: Quotas,
    pub(super) fleet: Fleet,
    pub(super) apis: Vec<Api>,
    pub(super) random: Random,
    pub(super) recorder: Recorder,
    /// Calls that ended in the run just finished and have a next call.
    continuing: Vec<Served>,
    is_over: bool,
}

impl Simulation {
    pub fn new(system: System) -> Self {
        let (start_s, mut agenda) = (system.start_s(), EventQueue::default());
        agenda.push(system.measured_s().0, Event::CloseBucket);
        agenda.push(start_s + system.settings.autoscaler.interval_s, Event::Look);
        for (ready_s, _) in system.start.iter().flat_map(|start| &start.orders) {
            agenda.push((ready_s - system.origin_s()).max(start_s), Event::ReplicasReady);
        }
        if let Some((replicas, range_s)) = system.faults.lost_replicas {
            let (from_s, to_s) = system.local(range_s);
            agenda.push(from_s.max(start_s), Event::Crash(replicas));
            agenda.push(to_s.max(from_s).max(start_s), Event::Recover);
        }
        Self {
            now_s: start_s,
            arrivals: Arrivals::new(&system),
            agenda,
            review_s: f64::INFINITY,
            timeouts_s: system.timeouts_s(),
            gateway: Workers::new(&system),
            quotas: Quotas::new(&system),
            fleet: Fleet::new(&system),
            apis: (0..system.settings.providers.len()).map(|index| Api::new(index, &system)).collect(),
            random: Random::new(system.settings.seed, Purpose::Retries),
            recorder: Recorder::new(&system),
            continuing: Vec::new(),
            is_over: false,
            system,
        }
    }

    /// Does about the work of so many requests, and returns the progress from 0 to 1, which is 1 only at the end.
    pub fn advance(&mut self, requests: u64) -> f64 {
        // A request takes about four events; counting those also bounds a slice in which little arrives.
        for _ in 0..requests.saturating_mul(4) {
            if !self.take_next_event() {
                self.is_over = true;
                break;
            }
        }
        let (start_s, end_s) = (self.system.start_s(), self.system.measured_s().1);
        if self.is_over { 1.0 } else { ratio(self.now_s - start_s, end_s - start_s).min(0.999) }
    }

    /// Runs to the end.
    pub fn finish(mut self) -> Report {
        self.advance(u64::MAX);
        let providers = self.apis.into_iter().map(Api::into_report).collect();
        self.recorder.report(&self.system, &self.fleet, providers, self.arrivals.is_replayed())
    }

    /// Keeps a row for each request, for [`Simulation::take_rows`]. Call it before the first `advance`.
    pub fn keep_rows(&mut self) {
        self.recorder.keep_rows();
    }

    /// The rows that are ready, in order of arrival.
    pub fn take_rows(&mut self) -> impl Iterator<Item = Row> {
        std::iter::from_fn(|| self.recorder.next_row())
    }

    /// An arrival goes before a step that starts at the same instant, and so joins it.
    #[inline(always)]
    fn take_next_event(&mut self) -> bool {
        let (arrival_s, agenda_s) = (self.arrivals.next_s(), self.agenda.next_s());
        let timer_s = if self.review_s < agenda_s { self.review_s } else { agenda_s };
        let other_s = if timer_s < arrival_s { timer_s } else { arrival_s };
        match self.fleet.next_due() {
            (tier, replica, due_s) if due_s < other_s => self.end_run(tier, replica, due_s),
            _ if arrival_s < timer_s => {
                self.now_s = arrival_s;
                let request = self.arrivals.pop(&self.system);
                self.arrive(request);
            }
            _ if timer_s.is_finite() => self.ring(timer_s),
            _ => return false,
        }
        true
    }

    #[inline(always)]
    fn end_run(&mut self, tier: usize, replica: usize, due_s: f64) {
        if due_s > self.now_s {
            self.now_s = due_s;
        }
        let served_by = if tier == BURST { Tier::Burst } else { Tier::Reserved };
        let (recorder, continuing, shortage) =
            (&mut self.recorder, &mut self.continuing, self.fleet.last_shortage());
        self.fleet.pools[tier].finish_run(replica, |served| {
            recorder.complete(&served, served_by, shortage);
            if served.request.calls_left > 0 {
                continuing.push(served);
            }
        });
        while let Some(served) = self.continuing.pop() {
            self.continue_task(&served);
        }
        if self.fleet.line.is_empty() && self.fleet.batch_line.is_empty() {
            return self.fleet.pools[tier].start_run(replica, self.now_s);
        }
        // Places that came free are filled for this step, and budget that it frees for the next.
        self.fleet.pools[tier].rank(replica);
        self.fill_replicas();
        self.fleet.pools[tier].start_run(replica, self.now_s);
        self.fill_replicas();
    }

    #[inline(always)]
    pub(super) fn continue_task(&mut self, served: &Served) {
        if served.request.calls_left > 0 {
            let call = self
                .arrivals
                .next_call(&served.request, served.finished_s + self.system.settings.gateway.delay_ms * 1e-3);
            if call.arrival_s < self.system.cut_off_s() {
                self.agenda.push(call.arrival_s, Event::NextCall(call));
            }
        }
    }

    #[inline(never)]
    fn ring(&mut self, timer_s: f64) {
        self.now_s = self.now_s.max(timer_s);
        let Some((_, event)) = self.agenda.pop_due(timer_s) else { return self.review() };
        match event {
            Event::NextCall(request) => self.arrive(request),
            Event::ThroughGateway(request) => {
                self.recorder.wait(-1, self.now_s);
                self.check_quota(request);
            }
            Event::WithinQuota(request) => self.sort_by_class(request),
            Event::Retry { request, provider, attempt } => {
                self.recorder.wait(-1, self.now_s);
                self.call_providers(request, provider.into(), attempt);
            }
            Event::Look => self.look(),
            Event::ReplicasReady => {
                self.fleet.pools[BURST].open_started(self.now_s);
                self.fill_replicas();
            }
            Event::CloseBucket => {
                if let Some(next_s) = self.recorder.close_bucket(&mut self.fleet, self.now_s) {
                    self.agenda.push(next_s, Event::CloseBucket);
                }
            }
            Event::Crash(replicas) => {
                for request in self.fleet.pools[RESERVED].crash(replicas, self.now_s) {
                    self.fail(request, Cause::LostReplica);
                }
            }
            Event::Reclaim { replica, noticed_s } => {
                for mut request in self.fleet.pools[BURST].reclaim(replica, noticed_s, self.now_s) {
                    request.blame(Cause::Interruption);
                    self.route(request);
                }
            }
            Event::Recover => {
                self.fleet.pools[RESERVED].grow_to(u32::MAX, self.now_s, 0.0);
                self.fill_replicas();
            }
        }
    }

    /// Gives notice to the spot replicas whose turn has come since the last look.
    fn interrupt(&mut self) {
        let settings = &self.system.settings;
        let Some(spot) = settings.fleet.interruptions() else { return };
        let (pool, interval_s) = (&mut self.fleet.pools[BURST], settings.autoscaler.interval_s);
        let look = ((self.system.origin_s() + self.now_s) / interval_s).round() as u64;
        let mut random = Random::new(settings.seed, Purpose::Interruptions).at(look);
        let mut expected =
            spot.interruptions_per_s() * interval_s * f64::from(pool.ready()) - random.exponential();
        while expected > 0.0
            && let Some(replica) = pool.give_notice(random.uniform(), self.now_s)
        {
            self.agenda.push(self.now_s + spot.notice_s, Event::Reclaim { replica, noticed_s: self.now_s });
            expected -= random.exponential();
        }
    }

    fn look(&mut self) {
        self.interrupt();
        let (size, provisioning_s) =
            (self.fleet.pools[BURST].size(), self.system.settings.fleet.provisioning_s());
        self.fleet.look(&self.system, self.now_s);
        if self.fleet.pools[BURST].size() > size {
            self.agenda.push(self.now_s + provisioning_s, Event::ReplicasReady);
        }
        let is_backed_up = !self.fleet.line.is_empty() || !self.fleet.batch_line.is_empty();
        if is_backed_up {
            self.fill_replicas();
            self.review_by(self.now_s);
        }
        // After the period it goes on for an hour at most, to start replicas for what is left.
        let end_s = self.system.measured_s().1;
        let is_busy = is_backed_up || self.recorder.is_anyone_waiting();
        if self.now_s < end_s || (is_busy && self.now_s < end_s + HOUR_S) {
            self.agenda.push(self.now_s + self.system.settings.autoscaler.interval_s, Event::Look);
        }
    }
}
