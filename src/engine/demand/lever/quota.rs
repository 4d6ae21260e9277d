//! What a token quota for each tenant does to sizing. A simulation applies it request by request.

use crate::engine::{
    demand::{Demand, Load, Stream},
    stats::ratio,
};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Quota {
    pub tokens_per_minute: f64,
    /// How long a request may wait for its tenant's quota before it is refused.
    pub patience_s: f64,
}

impl Demand {
    /// A named tenant's load in each step.
    pub fn tenant_loads(&self, tenant: usize) -> Vec<Load> {
        let mut totals = vec![Load::default(); self.timeline.len];
        for stream in &self.streams {
            let Some(share) = stream.tenant_shares.get(tenant) else { continue };
            for (step, (total, load)) in totals.iter_mut().zip(&stream.loads).enumerate() {
                *total += *load * share.at(step);
            }
        }
        totals
    }

    pub fn hold_to_quota(&mut self, quota: Quota) {
        let mut released = vec![Load::default(); self.timeline.len];
        let over: Vec<Vec<f64>> =
            (0..self.tenants.len()).map(|tenant| self.queue_tenant(tenant, quota, &mut released)).collect();
        for stream in &mut self.streams {
            for (step, load) in stream.loads.iter_mut().enumerate() {
                let tenants = stream.tenant_shares.iter().zip(&over);
                let held: f64 = tenants.map(|(share, over)| share.at(step) * over[step]).sum();
                *load = *load * (1.0 - held).max(0.0);
            }
        }
        self.streams.push(Stream { sharing: self.sharing(), ..Stream::new("Held by a quota", released) });
    }

    /// Returns the share of the tenant's load that is over the quota in each step, and adds what
    /// waits to `released` in the step that lets it through.
    fn queue_tenant(&mut self, tenant: usize, quota: Quota, released: &mut [Load]) -> Vec<f64> {
        let tokens_per_s = quota.tokens_per_minute / 60.0;
        let allowance = tokens_per_s * f64::from(self.timeline.step_s);
        let within =
            |tokens: f64, load: Load| if load.tokens() > tokens { tokens / load.tokens() } else { 1.0 };
        let mut backlog = Load::default();
        let mut over = Vec::with_capacity(released.len());
        for (offered, released) in self.tenant_loads(tenant).into_iter().zip(released) {
            let cleared = within(allowance, backlog);
            let admitted = within((allowance - backlog.tokens()).max(0.0), offered);
            let waiting = backlog * (1.0 - cleared) + offered * (1.0 - admitted);
            let kept = within(tokens_per_s * quota.patience_s, waiting);
            let served_requests = backlog.requests * cleared + offered.requests * admitted;
            *released += backlog * cleared;
            over.push(1.0 - admitted);
            self.held_back.quota.refused_requests += waiting.requests * (1.0 - kept);

            let next = waiting * kept;
            let mean_wait_s = ratio((backlog.tokens() + next.tokens()) / 2.0, tokens_per_s);
            if mean_wait_s > 0.0 {
                self.held_back.quota.delayed_requests += served_requests;
                self.held_back.quota.waited_s += served_requests * mean_wait_s;
            }
            backlog = next;
        }
        self.held_back.quota.refused_requests += backlog.requests;
        over
    }
}
