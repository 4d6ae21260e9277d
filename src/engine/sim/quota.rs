//! Each named tenant's token quota: a bucket that holds a minute's worth.

use super::{Request, System};
use crate::engine::serving::{provider::Meter, settings::OverQuota};

#[derive(Debug)]
pub(super) struct Quotas {
    /// Each tenant's bucket, and when its latest request goes on.
    tenants: Vec<(Meter, f64)>,
    waits: bool,
}

impl Quotas {
    pub fn new(system: &System) -> Self {
        let bucket = |tokens| (Meter::token_bucket(tokens, 60.0), 0.0);
        let tenants = system
            .demand
            .tenants
            .iter()
            .filter_map(|_| system.settings.tenancy.quota_tokens_per_minute.map(bucket));
        Self { tenants: tenants.collect(), waits: system.settings.tenancy.over_quota == OverQuota::Wait }
    }

    pub fn is_empty(&self) -> bool {
        self.tenants.is_empty()
    }

    /// When a request may go on, behind its tenant's earlier ones; `None` if it is refused.
    #[inline(always)]
    pub fn release_s(&mut self, request: &Request, now_s: f64, deadline_s: f64) -> Option<f64> {
        let Some((bucket, latest_s)) = self.tenants.get_mut(usize::from(request.tenant)) else {
            return Some(now_s);
        };
        // A request larger than the whole bucket takes all of it, rather than never being served.
        let tokens = (request.tokens() as f64).min(bucket.capacity());
        *latest_s = latest_s.max(now_s);
        let release_s = bucket.ready_s(tokens, *latest_s);
        if release_s > now_s && (!self.waits || release_s > deadline_s) {
            return None;
        }
        *latest_s = release_s;
        bucket.charge(tokens, release_s);
        Some(release_s)
    }
}
