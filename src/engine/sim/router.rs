//! A request's way from the gateway to a tier, and what happens to it when every tier is full.

use super::{
    Cause, Replica, Request, Served,
    fleet::BULK,
    simulation::{Event, Simulation},
};
use crate::engine::{
    demand::Class,
    evaluation::Tier,
    serving::settings::{OverloadPolicy, Tenancy},
};

/// A gateway or a quota holds no more requests than this, so that an overloaded run stays bounded.
const MOST_PENDING: usize = 2_000_000;

impl Simulation {
    #[inline(always)]
    pub(super) fn arrive(&mut self, mut request: Request) {
        self.recorder.offer(&mut request);
        let deadline_s = self.deadline_s(&request);
        let Some(gateway) = &mut self.gateway else { return self.check_quota(request) };
        let passed =
            if self.agenda.len() < MOST_PENDING { gateway.pass(self.now_s, deadline_s) } else { None };
        let Some(through_s) = passed else { return self.fail(request, Cause::Gateway) };
        if through_s - self.now_s > 0.5 * self.system.settings.target_s(request.class).0 {
            request.blame(Cause::Gateway);
        }
        self.hold(through_s, Event::ThroughGateway(request));
    }

    #[inline(always)]
    pub(super) fn check_quota(&mut self, mut request: Request) {
        let deadline_s = self.deadline_s(&request);
        match self.quotas.release_s(&request, self.now_s, deadline_s) {
            Some(release_s) if release_s <= self.now_s => self.sort_by_class(request),
            Some(release_s) if self.agenda.len() < MOST_PENDING => {
                request.blame(Cause::Quota);
                self.agenda.push(release_s, Event::WithinQuota(request));
            }
            _ => self.fail(request, Cause::Quota),
        }
    }

    #[inline(always)]
    pub(super) fn sort_by_class(&mut self, request: Request) {
        if !Replica::can_hold(&self.fleet.model, &request) {
            return self.call_providers(request, 0, 0);
        }
        if self.fleet.defers_batch() && request.class == Class::Batch {
            return self.defer(request);
        }
        self.fleet.count_arrival(&request);
        self.route(request);
    }

    fn defer(&mut self, request: Request) {
        if self.fleet.batch_line.is_full() {
            return self.fail(request, self.fleet.shortage());
        }
        let patience_s =
            request.arrival_s + Tenancy::BATCH_PATIENCE * self.system.settings.target_s(Class::Batch).0;
        let deadline_s = if self.fleet.has_bulk_pool() { self.deadline_s(&request) } else { patience_s };
        self.fleet.batch_line.push(request, deadline_s);
        self.review_by(deadline_s);
        self.fill_replicas();
    }

    #[inline(always)]
    pub(super) fn route(&mut self, request: Request) {
        if self.fleet.line.is_empty()
            && let Some(tier) = self.fleet.preferred()
        {
            self.fleet.submit(tier, request, self.now_s);
        } else if self.fleet.is_under_threshold() {
            self.queue(request);
        } else {
            self.call_providers(request, 0, 0);
        }
    }

    /// Tries the providers from `first` on. `attempt` counts the calls that `first` has refused.
    pub(super) fn call_providers(&mut self, mut request: Request, first: usize, mut attempt: u8) {
        let (now_s, deadline_s) = (self.now_s, self.deadline_s(&request));
        for index in first..self.apis.len() {
            let api = &mut self.apis[index];
            if let Some(patience_s) = api.provider().client_queue_s {
                if api.can_ever_take(&request) && !api.line.is_full() {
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
                    retry_s.filter(|retry_s| *retry_s <= deadline_s && self.agenda.len() < MOST_PENDING)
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
        if api.line.is_empty() {
            match api.send_if_it_fits(&request, self.now_s) {
                Ok(served) => return self.complete_at_provider(served),
                Err(look_again_s) => self.review_s = self.review_s.min(look_again_s),
            }
        }
        request.blame(api.blocked_by);
        api.line.push(request, deadline_s);
        self.recorder.wait(1, self.now_s);
        self.review_by(deadline_s);
    }

    /// Applies the overload policy to a request that has passed every tier.
    fn meet_ceiling(&mut self, mut request: Request) {
        let fits_gpus = self.fleet.exists() && Replica::can_hold(&self.fleet.model, &request);
        let was_refused = !self.apis.is_empty();
        // The line is shared, so a request that the GPUs cannot hold may join it only if there are none.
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
        match self.system.settings.overload.policy {
            OverloadPolicy::Fail if was_refused || self.fleet.is_full() => {
                return self.fail(request, request.held_by.unwrap_or(self.fleet.shortage()));
            }
            OverloadPolicy::Degrade if self.fleet.is_fully_used() => {
                request.output_tokens = (f64::from(request.output_tokens)
                    * self.system.settings.overload.degraded_share)
                    .ceil() as u32;
                self.recorder.degrade(&request);
            }
            _ => {}
        }
        self.queue(request);
    }

    /// Gives a request to any replica that can start it, or else puts it in line.
    fn queue(&mut self, request: Request) {
        if self.fleet.line.is_empty()
            && let Some(tier) = self.fleet.least_loaded()
        {
            return self.fleet.submit(tier, request, self.now_s);
        }
        let deadline_s = self.deadline_s(&request);
        if deadline_s <= self.now_s || self.fleet.line.is_full() {
            return self.fail(request, request.held_by.unwrap_or(self.fleet.shortage()));
        }
        self.fleet.line.push(request, deadline_s);
        self.recorder.wait(1, self.now_s);
        let may_move_on = !self.apis.is_empty() && self.fleet.is_over_threshold();
        self.review_by(if may_move_on { self.now_s } else { deadline_s });
    }

    /// Moves waiting requests onto replicas that have room.
    pub(super) fn fill_replicas(&mut self) {
        while let Some(tier) = self.fleet.least_loaded()
            && let Some(request) = self.fleet.line.pop()
        {
            self.fleet.submit(tier, request, self.now_s);
            self.recorder.wait(-1, self.now_s);
        }
        while !self.fleet.batch_line.is_empty() {
            let spare = match self.fleet.has_bulk_pool() {
                true => self.fleet.pools[BULK].has_room().then_some(BULK),
                false => self.fleet.preferred().filter(|_| self.fleet.line.is_empty()),
            };
            let Some((tier, request)) = spare.and_then(|tier| Some((tier, self.fleet.batch_line.pop()?)))
            else {
                return;
            };
            self.fleet.submit(tier, request, self.now_s);
        }
    }

    /// Sends waiting requests to providers that have room again, and deals with those whose time is up.
    pub(super) fn review(&mut self) {
        self.review_s = f64::INFINITY;
        for index in 0..self.apis.len() {
            self.fill_provider(index);
            while let Some(request) = self.apis[index].line.pop_expired(self.now_s) {
                self.recorder.wait(-1, self.now_s);
                self.call_providers(request, index + 1, 0);
                self.review_by(self.now_s);
            }
            self.review_by(self.apis[index].line.next_deadline_s());
        }
        while let Some(request) = self.fleet.batch_line.pop_expired(self.now_s) {
            if self.fleet.has_bulk_pool() {
                self.fail(request, Cause::GpuCompute)
            } else {
                self.route(request)
            }
        }
        while let Some(request) = self.fleet.line.pop_expired(self.now_s) {
            self.recorder.wait(-1, self.now_s);
            self.fail(request, request.held_by.unwrap_or(self.fleet.shortage()));
            // The request behind it may be small enough for a provider to take.
            if !self.apis.is_empty() {
                self.review_by(self.now_s);
            }
        }
        self.review_by(self.fleet.line.next_deadline_s().min(self.fleet.batch_line.next_deadline_s()));
    }

    /// From the provider's own queue, and then from the shared line, as far as it is over the router's threshold.
    fn fill_provider(&mut self, index: usize) {
        loop {
            let api = &mut self.apis[index];
            let is_own = !api.line.is_empty();
            if !is_own && !self.fleet.is_over_threshold() {
                return;
            }
            let Some(&request) = (if is_own { &api.line } else { &self.fleet.line }).first() else { return };
            match api.send_if_it_fits(&request, self.now_s) {
                Ok(served) => {
                    (if is_own { &mut api.line } else { &mut self.fleet.line }).pop();
                    self.recorder.wait(-1, self.now_s);
                    self.complete_at_provider(served);
                }
                Err(look_again_s) => return self.review_by(look_again_s),
            }
        }
    }

    #[inline(always)]
    fn complete_at_provider(&mut self, served: Served) {
        self.recorder.complete(&served, Tier::Api, Cause::ProviderSpeed);
        self.continue_task(&served);
    }

    pub(super) fn fail(&mut self, mut request: Request, cause: Cause) {
        request.blame(cause);
        self.recorder.fail(&request, request.held_by.unwrap_or(cause));
    }

    /// Keeps a request waiting until a set time.
    fn hold(&mut self, until_s: f64, event: Event) {
        self.recorder.wait(1, self.now_s);
        self.agenda.push(until_s, event);
    }

    pub(super) fn review_by(&mut self, time_s: f64) {
        self.review_s = self.review_s.min(time_s.max(self.now_s));
    }

    #[inline(always)]
    fn deadline_s(&self, request: &Request) -> f64 {
        request.arrival_s + self.timeouts_s[request.class as usize]
    }
}
