//! A provider as its client meets it: its units first, then refusals, retries and a client-side queue.

use super::{Cause, Request, Served, System, queue::Queue, report::ProviderReport};
use crate::engine::{
    demand::Load,
    random::Random,
    serving::provider::{Limit, Provider, RateLimiter, Refusal, Throughput, UnitLimiter},
};

#[derive(Debug)]
pub(super) struct Api {
    index: u8,
    limiter: RateLimiter,
    units: Option<Box<UnitLimiter>>,
    sells_tokens: bool,
    /// Whether a request that it cannot take goes to the next provider at once, with no 429.
    pub passes_on: bool,
    outage_s: (f64, f64),
    measured_from_s: f64,
    /// The client-side queue.
    pub queue: Queue,
    /// What keeps the last request that was tried from being sent.
    pub blocked_by: Cause,
    report: ProviderReport,
}

impl Api {
    pub fn new(index: usize, system: &System) -> Self {
        let provider = &system.settings.providers[index];
        let mut limiter = RateLimiter::new(provider, system.demand.covered_s, system.origin_s());
        if let Some(used) = system.start.as_ref().and_then(|start| start.allowances_used.get(index)) {
            limiter.carry_over(used, system.start_s());
        }
        let outage_s = system.faults.provider_outage.filter(|_| index == 0);
        let throughput = Throughput::new(provider, system.provisioned.of(index), system.fraction);
        let has_way_on = throughput.is_none() || system.provisioned.spills_from(&system.settings, index);
        Self {
            index: index as u8,
            limiter,
            units: throughput.map(|throughput| Box::new(UnitLimiter::new(throughput, system.origin_s()))),
            sells_tokens: provider.sells_tokens(),
            passes_on: !provider.sells_tokens() && has_way_on,
            outage_s: outage_s.map_or((0.0, 0.0), |range_s| system.local(range_s)),
            measured_from_s: system.measured_s().0,
            queue: Queue::new(system),
            blocked_by: Cause::ProviderOutage,
            report: ProviderReport { name: provider.name.clone(), ..ProviderReport::default() },
        }
    }

    pub fn provider(&self) -> &Provider {
        self.limiter.provider()
    }

    pub fn into_report(self) -> ProviderReport {
        self.report
    }

    /// Whether the request is small enough for every limit, however long it waits.
    pub fn can_ever_take(&self, request: &Request) -> bool {
        let load = request.load();
        (self.sells_tokens && self.limiter.can_ever_admit(&load))
            || self.units.as_ref().is_some_and(|units| units.can_ever_admit(&load))
    }

    /// Calls the provider. A refusal gives the time to try again, if the client has a retry left.
    #[inline(always)]
    pub fn call(
        &mut self,
        request: &Request,
        attempt: u8,
        now_s: f64,
        random: &mut Random,
    ) -> Result<Served, Option<f64>> {
        let retry_after_s = if self.is_down(now_s) {
            self.blocked_by = Cause::ProviderOutage;
            f64::INFINITY
        } else {
            match self.admit(request, now_s, RateLimiter::send) {
                Ok(()) => return Ok(self.serve(request, now_s)),
                Err(refusal) => self.note(refusal, now_s),
            }
        };
        if request.arrival_s >= self.measured_from_s {
            self.report.refused_calls += 1;
            self.report.refused_at_first += u64::from(attempt == 0);
        }
        let (provider, attempt) = (self.provider(), u32::from(attempt));
        Err((attempt < provider.max_retries)
            .then(|| now_s + provider.wait_to_retry_s(attempt, retry_after_s, || random.uniform())))
    }

    pub fn give_up(&mut self, request: &Request) {
        self.report.refused_after_retries += u64::from(request.arrival_s >= self.measured_from_s);
    }

    /// Sends a request only if it will not be refused. Otherwise it gives the time to look again.
    pub fn send_if_it_fits(&mut self, request: &Request, now_s: f64) -> Result<Served, f64> {
        if self.is_down(now_s) {
            self.blocked_by = Cause::ProviderOutage;
            return Err(self.outage_s.1);
        }
        match self.admit(request, now_s, RateLimiter::send_if_it_fits) {
            Ok(()) => Ok(self.serve(request, now_s)),
            Err(refusal) => {
                self.note(refusal, now_s);
                let released_s = self.units.as_ref().map_or(f64::INFINITY, |units| units.next_release_s());
                Err(refusal.ready_s.min(self.limiter.next_release_s()).min(released_s))
            }
        }
    }

    /// Tries the units, and then `by_token`. A refusal is that of whichever has room first.
    #[inline(always)]
    fn admit(
        &mut self,
        request: &Request,
        now_s: f64,
        by_token: impl FnOnce(&mut RateLimiter, &Load, f64) -> Result<(), Refusal>,
    ) -> Result<(), Refusal> {
        let load = request.load();
        let by_units = match &mut self.units {
            None if self.sells_tokens => return by_token(&mut self.limiter, &load, now_s),
            None => return Err(Refusal { limit: Limit::TokensPerMinute, ready_s: f64::INFINITY }),
            Some(units) => units.send(&load, self.limiter.provider().busy_s(&load), now_s),
        };
        match by_units {
            Ok(()) if request.arrival_s >= self.measured_from_s => self.report.provisioned_load += load,
            Err(first) if self.sells_tokens => {
                let sooner = |next: Refusal| Refusal { ready_s: next.ready_s.min(first.ready_s), ..next };
                return by_token(&mut self.limiter, &load, now_s).map_err(sooner);
            }
            _ => {}
        }
        by_units
    }

    #[inline(always)]
    fn is_down(&self, now_s: f64) -> bool {
        (self.outage_s.0..self.outage_s.1).contains(&now_s)
    }

    /// Returns the retry-after that comes with a refusal.
    fn note(&mut self, refusal: Refusal, now_s: f64) -> f64 {
        self.blocked_by = Cause::ProviderLimit { provider: self.index, limit: refusal.limit };
        // It is in whole seconds, and a provider cannot know when another call will end.
        if refusal.limit == Limit::ConcurrentRequests {
            f64::INFINITY
        } else {
            (refusal.ready_s - now_s).ceil()
        }
    }

    #[inline(always)]
    fn serve(&mut self, request: &Request, now_s: f64) -> Served {
        let (provider, load) = (self.limiter.provider(), request.load());
        if request.arrival_s >= self.measured_from_s {
            self.report.load += load;
        }
        Served {
            request: *request,
            wait_s: now_s - request.arrival_s,
            first_token_s: now_s + provider.ttft_ms * 1e-3,
            finished_s: now_s + provider.busy_s(&load),
        }
    }
}
