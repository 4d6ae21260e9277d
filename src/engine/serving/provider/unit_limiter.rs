//! Units of provisioned throughput, request by request.

use super::{
    Meter, Refusal,
    provisioned::UnitLimiterKind,
    reset::Reset,
    throughput::{Quota, Throughput},
};
use crate::engine::{demand::Load, serving::event_queue::EventQueue};

#[derive(Debug, Clone)]
pub struct UnitLimiter {
    throughput: Throughput,
    /// One for each quota.
    meters: Vec<Meter>,
    /// Requests for which more is held than they come to, and when they were sent, by their end.
    under_way: EventQueue<(Load, f64)>,
}

impl UnitLimiter {
    /// Times given to it are seconds after `origin_s`, and never go back. Windows go by the clock, not by the traffic.
    pub fn new(throughput: Throughput, origin_s: f64) -> Self {
        let length_s = throughput.window_s;
        let meter = |quota: &Quota| match throughput.limiter {
            UnitLimiterKind::LeakyBucket => Meter::token_bucket(quota.tokens_per_s * length_s, length_s),
            UnitLimiterKind::FixedWindow => Meter::fixed_window(
                quota.tokens_per_s * length_s,
                Reset { length_s, offset_s: 0.0 },
                origin_s,
            ),
        };
        Self {
            meters: throughput.quotas.iter().map(meter).collect(),
            throughput,
            under_way: EventQueue::default(),
        }
    }

    /// Sends a request whose answer takes `busy_s`. It is charged if it is admitted.
    pub fn send(&mut self, request: &Load, busy_s: f64, now_s: f64) -> Result<(), Refusal> {
        self.settle(now_s);
        let throughput = &self.throughput;
        let refusals = throughput.quotas.iter().zip(&mut self.meters).map(|(quota, meter)| Refusal {
            limit: quota.limit,
            ready_s: meter.ready_s(room_needed(throughput, quota, request), now_s),
        });
        let longest = refusals.max_by(|a, b| a.ready_s.total_cmp(&b.ready_s));
        if let Some(refusal) = longest.filter(|refusal| refusal.ready_s > now_s) {
            return Err(refusal);
        }
        for (quota, meter) in throughput.quotas.iter().zip(&mut self.meters) {
            meter.overdraw(quota.weights.of(request) + throughput.surplus(quota, request), now_s);
        }
        if request.output_tokens < throughput.held_tokens {
            self.under_way.push(now_s + busy_s, (*request, now_s));
        }
        Ok(())
    }

    /// Whether the request would be admitted if nothing else were sent.
    pub fn can_ever_admit(&self, request: &Load) -> bool {
        let mut quotas = self.throughput.quotas.iter().zip(&self.meters);
        quotas.all(|(quota, meter)| meter.can_hold(room_needed(&self.throughput, quota, request)))
    }

    /// When an answer next ends and so may make room sooner than a refusal said.
    pub fn next_release_s(&self) -> f64 {
        self.under_way.next_s()
    }

    fn settle(&mut self, now_s: f64) {
        while let Some((ended_s, (request, sent_s))) = self.under_way.pop_due(now_s) {
            for (quota, meter) in self.throughput.quotas.iter().zip(&mut self.meters) {
                meter.refund(self.throughput.surplus(quota, &request), sent_s, ended_s);
            }
        }
    }
}

fn room_needed(throughput: &Throughput, quota: &Quota, request: &Load) -> f64 {
    match throughput.limiter {
        UnitLimiterKind::LeakyBucket => 0.0,
        UnitLimiterKind::FixedWindow => quota.weights.of(request) + throughput.surplus(quota, request),
    }
}
