//! A request's way from the gateway to a tier, and what happens to it when every tier is full.

use super::{
    Cause, Replica, Request, Served, System,
    api::Api,
    fleet::{BULK, BURST, Due, Fleet},
    gateway::Workers,
    metrics::Recorder,
    quota::Quotas,
    timers::{Event, Timers},
};
use crate::engine::{
    demand::Class,
    evaluation::Tier,
    random::{Purpose, Random},
    serving::settings::{Overload, OverloadPolicy, Tenancy},
};

/// A gateway or a quota holds no more requests than this, so that an overloaded run stays bounded.
const MOST_PENDING: usize = 2_000_000;

/// The tiers, and all that stands before them. It knows nothing of where requests come from.
#[derive(Debug)]
pub(super) struct Router {
    pub now_s: f64,
    pub timers: Timers,
    pub fleet: Fleet,
    pub apis: Vec<Api>,
    pub recorder: Recorder,
    /// Calls that have just ended, and whose tasks have another.
    pub continuing: Vec<Served>,
    /// Empty between events.
    finished: Vec<Served>,
    gateway: Option<Workers>,
    quotas: Quotas,
    /// Whether nothing holds, refuses or numbers a request before it is routed.
    is_direct: bool,
    /// By class.
    timeouts_s: [f64; 2],
    ttft_targets_s: [f64; 2],
    overload: Overload,
    /// For the jitter of retries.
    random: Random,
}

impl Router {
    pub fn new(system: &System) -> Self {
        let (settings, gateway, quotas) = (&system.settings, Workers::new(system), Quotas::new(system));
        Self {
            now_s: system.start_s(),
            timers: Timers::new(),
            fleet: Fleet::new(system),
            apis: (0..settings.providers.len()).map(|index| Api::new(index, system)).collect(),
            recorder: Recorder::new(system),
            continuing: Vec::new(),
            finished: Vec::new(),
            is_direct: gateway.is_none() && quotas.is_empty(),
            gateway,
            quotas,
            timeouts_s: system.timeouts_s(),
            ttft_targets_s: [Class::Interactive, Class::Batch].map(|class| settings.target_s(class).0),
            overload: settings.overload.clone(),
            random: Random::new(settings.seed, Purpose::Retries),
        }
    }

    pub fn keep_rows(&mut self) {
        self.recorder.keep_rows();
        self.is_direct = false;
    }

    /// Most requests go straight to a replica, and then it returns what [`Fleet::submit_unranked`] does.
    #[inline(always)]
    pub fn arrive(&mut self, request: &Request) -> Option<Due> {
        let is_direct = self.is_direct
            && self.fleet.queue.is_empty()
            && Replica::can_hold(&self.fleet.model, request)
            && !self.fleet.defers(request);
        let Some(tier) = self.fleet.preferred().filter(|_| is_direct) else {
            self.arrive_at_gateway(*request);
            return None;
        };
        let cut = self.fleet.submit_unranked(tier, request, self.now_s);
        self.recorder.offer(request);
        self.fleet.count_arrival(request);
        cut
    }

    #[inline(never)]
    pub fn arrive_at_gateway(&mut self, mut request: Request) {
        self.recorder.offer(&request);
        self.recorder.number(&mut request);
        let deadline_s = self.deadline_s(&request);
        let Some(gateway) = &mut self.gateway else { return self.check_quota(request) };
        let passed =
            if self.timers.len() < MOST_PENDING { gateway.pass(self.now_s, deadline_s) } else { None };
        let Some(through_s) = passed else { return self.fail(request, Cause::Gateway) };
        if through_s - self.now_s > 0.5 * self.ttft_targets_s[request.class as usize] {
            request.blame(Cause::Gateway);
        }
        self.hold(through_s, Event::ThroughGateway(request));
    }

    pub fn check_quota(&mut self, mut request: Request) {
        let deadline_s = self.deadline_s(&request);
        match self.quotas.release_s(&request, self.now_s, deadline_s) {
            Some(release_s) if release_s <= self.now_s => self.sort_by_class(&request),
            Some(release_s) if self.timers.len() < MOST_PENDING => {
                request.blame(Cause::Quota);
                self.timers.set(release_s, Event::WithinQuota(request));
            }
            _ => self.fail(request, Cause::Quota),
        }
    }

    pub fn sort_by_class(&mut self, request: &Request) {
        if !Replica::can_hold(&self.fleet.model, request) {
            return self.call_providers(*request, 0, 0);
        }
        if self.fleet.defers(request) {
            return self.defer(*request);
        }
        self.fleet.count_arrival(request);
        self.route(request);
    }

    fn defer(&mut self, request: Request) {
        if self.fleet.batch_queue.is_full() {
            return self.fail(request, self.fleet.shortage());
        }
        let patience_s =
            request.arrival_s + Tenancy::BATCH_PATIENCE * self.ttft_targets_s[Class::Batch as usize];
        let deadline_s = if self.fleet.has_bulk_pool() { self.deadline_s(&request) } else { patience_s };
        self.fleet.batch_queue.push(request, deadline_s);
        self.check_queues_by(deadline_s);
        self.fill_replicas();
    }

    pub fn route(&mut self, request: &Request) {
        if self.fleet.queue.is_empty()
            && let Some(tier) = self.fleet.preferred()
        {
            self.fleet.submit(tier, request, self.now_s);
        } else if self.fleet.is_under_threshold() {
            self.queue(*request);
        } else {
            self.call_providers(*request, 0, 0);
        }
    }

    /// Hands over the requests that a replica has finished, and starts its next run.
    #[inline(always)]
    pub fn end_run(&mut self, tier: usize, replica: usize) {
        let finished = &mut self.finished;
        let end_s = self.fleet.pools[tier].finish_run(replica, |served| finished.push(served));
        if end_s > self.now_s {
            self.now_s = end_s;
        }
        // Places that came free are filled for this step, and budget that it frees for the next.
        let has_backlog = self.fleet.has_backlog();
        if has_backlog {
            self.fleet.pools[tier].rank(replica);
            self.fill_replicas();
        }
        self.fleet.pools[tier].start_run(replica, self.now_s);
        if has_backlog {
            self.fill_replicas();
        }
        // The next event waits for the new run's end and not for this, so it comes last and is done meanwhile.
        let served_by = if tier == BURST { Tier::Burst } else { Tier::Reserved };
        for served in &self.finished {
            self.recorder.complete(served, served_by, self.fleet.last_shortage());
            if served.request.calls_left > 0 {
                self.continuing.push(*served);
            }
        }
        self.finished.clear();
    }

    /// Tries the providers from `first` on. `attempt` counts the calls that `first` has refused.
    pub fn call_providers(&mut self, mut request: Request, first: usize, mut attempt: u8) {
        let (now_s, deadline_s) = (self.now_s, self.deadline_s(&request));
        for index in first..self.apis.len() {
            let api = &mut self.apis[index];
            if let Some(patience_s) = api.provider().client_queue_s {
                if api.can_ever_take(&request) && !api.queue.is_full() {
                    return self.queue_for_provider(request, index, deadline_s.min(now_s + patience_s));
                }
                continue;
            }
            if api.passes_on {
                match api.send_if_it_fits(&request, now_s) {
                    Ok(served) => return self.complete_at_provider(served),
                    Err(_) => continue,
                }
            }
            let retry_s = match api.call(&request, attempt, now_s, &mut self.random) {
                Ok(served) => return self.complete_at_provider(served),
                Err(retry_s) => {
                    retry_s.filter(|retry_s| *retry_s <= deadline_s && self.timers.len() < MOST_PENDING)
                }
            };
            request.blame(api.blocked_by);
            self.recorder.refuse(now_s);
            if let Some(retry_s) = retry_s {
                return self
                    .hold(retry_s, Event::Retry { request, provider: index as u8, attempt: attempt + 1 });
            }
            api.give_up(&request);
            attempt = 0;
        }
        self.meet_ceiling(request);
    }

    fn queue_for_provider(&mut self, mut request: Request, index: usize, deadline_s: f64) {
        let api = &mut self.apis[index];
        if api.queue.is_empty() {
            match api.send_if_it_fits(&request, self.now_s) {
                Ok(served) => return self.complete_at_provider(served),
                Err(retry_s) => self.timers.check_queues_by(retry_s.max(self.now_s)),
            }
        }
        request.blame(api.blocked_by);
        api.queue.push(request, deadline_s);
        self.recorder.wait(1, self.now_s);
        self.check_queues_by(deadline_s);
    }

    /// Applies the overload policy to a request that has passed every tier.
    fn meet_ceiling(&mut self, mut request: Request) {
        let fits_gpus = self.fleet.exists() && Replica::can_hold(&self.fleet.model, &request);
        let was_refused = !self.apis.is_empty();
        // The queue is shared, so a request that the GPUs cannot hold may join it only if there are none.
        if !fits_gpus && (self.fleet.exists() || !self.apis.iter().any(|api| api.can_ever_take(&request))) {
            let unservable =
                if self.fleet.exists() || was_refused { Cause::TooLarge } else { Cause::NoCapacity };
            return self.fail(request, request.held_by.unwrap_or(unservable));
        }
        if fits_gpus
            && self.fleet.is_fully_used()
            && (!was_refused || self.fleet.shortage() == Cause::ProvisioningLag)
        {
            request.blame(self.fleet.shortage());
        }
        match self.overload.policy {
            OverloadPolicy::Fail if was_refused || self.fleet.is_full() => {
                return self.fail(request, request.held_by.unwrap_or(self.fleet.shortage()));
            }
            OverloadPolicy::Degrade if self.fleet.is_fully_used() => {
                request.output_tokens =
                    (f64::from(request.output_tokens) * self.overload.degraded_share).ceil() as u32;
                self.recorder.degrade(&request);
            }
            _ => {}
        }
        self.queue(request);
    }

    /// Gives a request to any replica that can start it, or else puts it in the queue.
    fn queue(&mut self, request: Request) {
        if self.fleet.queue.is_empty()
            && let Some(tier) = self.fleet.least_loaded()
        {
            return self.fleet.submit(tier, &request, self.now_s);
        }
        let deadline_s = self.deadline_s(&request);
        if deadline_s <= self.now_s || self.fleet.queue.is_full() {
            return self.fail(request, request.held_by.unwrap_or(self.fleet.shortage()));
        }
        self.fleet.queue.push(request, deadline_s);
        self.recorder.wait(1, self.now_s);
        let may_move_on = !self.apis.is_empty() && self.fleet.is_over_threshold();
        self.check_queues_by(if may_move_on { self.now_s } else { deadline_s });
    }

    /// Moves waiting requests onto replicas that have room.
    #[inline(never)]
    pub fn fill_replicas(&mut self) {
        while let Some(tier) = self.fleet.least_loaded()
            && let Some(request) = self.fleet.queue.pop()
        {
            self.fleet.submit(tier, &request, self.now_s);
            self.recorder.wait(-1, self.now_s);
        }
        while !self.fleet.batch_queue.is_empty() {
            let spare = match self.fleet.has_bulk_pool() {
                true => self.fleet.pools[BULK].has_room().then_some(BULK),
                false => self.fleet.preferred().filter(|_| self.fleet.queue.is_empty()),
            };
            let Some((tier, request)) = spare.and_then(|tier| Some((tier, self.fleet.batch_queue.pop()?)))
            else {
                return;
            };
            self.fleet.submit(tier, &request, self.now_s);
        }
    }

    /// Sends waiting requests to providers that have room again, and deals with those whose time is up.
    pub fn check_queues(&mut self) {
        for index in 0..self.apis.len() {
            self.fill_provider(index);
            while let Some(request) = self.apis[index].queue.pop_expired(self.now_s) {
                self.recorder.wait(-1, self.now_s);
                self.call_providers(request, index + 1, 0);
                self.check_queues_by(self.now_s);
            }
            self.check_queues_by(self.apis[index].queue.next_deadline_s());
        }
        while let Some(request) = self.fleet.batch_queue.pop_expired(self.now_s) {
            if self.fleet.has_bulk_pool() {
                self.fail(request, Cause::GpuCompute)
            } else {
                self.route(&request)
            }
        }
        while let Some(request) = self.fleet.queue.pop_expired(self.now_s) {
            self.recorder.wait(-1, self.now_s);
            self.fail(request, request.held_by.unwrap_or(self.fleet.shortage()));
            // The request behind it may be small enough for a provider to take.
            if !self.apis.is_empty() {
                self.check_queues_by(self.now_s);
            }
        }
        self.check_queues_by(
            self.fleet.queue.next_deadline_s().min(self.fleet.batch_queue.next_deadline_s()),
        );
    }

    /// From the provider's own queue, and then from the shared queue, as far as it is over the router's threshold.
    fn fill_provider(&mut self, index: usize) {
        loop {
            let api = &mut self.apis[index];
            let is_own = !api.queue.is_empty();
            if !is_own && !self.fleet.is_over_threshold() {
                return;
            }
            let Some(&request) = (if is_own { &api.queue } else { &self.fleet.queue }).first() else {
                return;
            };
            match api.send_if_it_fits(&request, self.now_s) {
                Ok(served) => {
                    (if is_own { &mut api.queue } else { &mut self.fleet.queue }).pop();
                    self.recorder.wait(-1, self.now_s);
                    self.complete_at_provider(served);
                }
                Err(retry_s) => return self.check_queues_by(retry_s),
            }
        }
    }

    #[inline(always)]
    fn complete_at_provider(&mut self, served: Served) {
        self.recorder.complete(&served, Tier::Api, Cause::ProviderSpeed);
        self.continuing.extend((served.request.calls_left > 0).then_some(served));
    }

    pub fn fail(&mut self, mut request: Request, cause: Cause) {
        request.blame(cause);
        self.recorder.fail(&request, request.held_by.unwrap_or(cause));
    }

    /// Keeps a request waiting until a set time.
    fn hold(&mut self, until_s: f64, event: Event) {
        self.recorder.wait(1, self.now_s);
        self.timers.set(until_s, event);
    }

    fn check_queues_by(&mut self, time_s: f64) {
        self.timers.check_queues_by(time_s.max(self.now_s));
    }

    #[inline(always)]
    fn deadline_s(&self, request: &Request) -> f64 {
        request.arrival_s + self.timeouts_s[request.class as usize]
    }
}
