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

pub fn hold_to_quota(demand: &mut Demand, quota: Quota) {
    let mut released = vec![Load::default(); demand.timeline.len];
    let over: Vec<Vec<f64>> =
        (0..demand.tenants.len()).map(|tenant| queue_tenant(demand, tenant, quota, &mut released)).collect();
    for stream in &mut demand.streams {
        for (step, load) in stream.loads.iter_mut().enumerate() {
            let tenants = stream.tenant_shares.iter().zip(&over);
            let held: f64 = tenants.map(|(share, over)| share.at(step) * over[step]).sum();
            *load = *load * (1.0 - held).max(0.0);
        }
    }
    demand.streams.push(Stream { sharing: demand.sharing(), ..Stream::new("Held by a quota", released) });
}

/// Returns the share of the tenant's load that is over the quota in each step, and adds what
/// waits to `released` in the step that lets it through.
fn queue_tenant(demand: &mut Demand, tenant: usize, quota: Quota, released: &mut [Load]) -> Vec<f64> {
    let tokens_per_s = quota.tokens_per_minute / 60.0;
    let allowance = tokens_per_s * f64::from(demand.timeline.step_s);
    let within = |tokens: f64, load: Load| if load.tokens() > tokens { tokens / load.tokens() } else { 1.0 };
    let mut backlog = Load::default();
    let mut over = Vec::with_capacity(released.len());
    for (offered, released) in demand.tenant_loads(tenant).into_iter().zip(released) {
        let cleared = within(allowance, backlog);
        let admitted = within((allowance - backlog.tokens()).max(0.0), offered);
        let waiting = backlog * (1.0 - cleared) + offered * (1.0 - admitted);
        let kept = within(tokens_per_s * quota.patience_s, waiting);
        let served_requests = backlog.requests * cleared + offered.requests * admitted;
        *released += backlog * cleared;
        over.push(1.0 - admitted);
        demand.held_back.quota.refused_requests += waiting.requests * (1.0 - kept);

        let next = waiting * kept;
        let mean_wait_s = ratio((backlog.tokens() + next.tokens()) / 2.0, tokens_per_s);
        if mean_wait_s > 0.0 {
            demand.held_back.quota.delayed_requests += served_requests;
            demand.held_back.quota.waited_s += served_requests * mean_wait_s;
        }
        backlog = next;
    }
    demand.held_back.quota.refused_requests += backlog.requests;
    over
}
