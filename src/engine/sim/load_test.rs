//! A load test's requests run through one replica.

use std::collections::VecDeque;

use super::{Replica, Request};
use crate::engine::serving::hardware::ReplicaModel;

/// What the client saw of one request. The times are infinite if it cannot fit in KV memory.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Timing {
    pub sent_s: f64,
    pub ttft_ms: f64,
    pub latency_ms: f64,
}

/// Sends `requests`, which are in order of arrival, and returns a timing for each.
///
/// With a `concurrency`, a request also waits for an earlier one to end; all arriving at zero is then
/// a closed loop.
pub fn load_test(model: &ReplicaModel, requests: &[Request], concurrency: Option<u32>) -> Vec<Timing> {
    let unserved = |request: &Request| Timing {
        sent_s: request.arrival_s,
        ttft_ms: f64::INFINITY,
        latency_ms: f64::INFINITY,
    };
    let mut timings: Vec<Timing> = requests.iter().map(unserved).collect();
    let mut unsent = (0..).zip(requests).filter(|(_, request)| Replica::can_hold(model, request)).peekable();
    let clients = concurrency.map_or(requests.len(), |clients| requests.len().min(clients.max(1) as usize));
    let mut free_from_s = VecDeque::from(vec![f64::NEG_INFINITY; clients]);
    let mut replica = Replica::new(model);
    loop {
        let next = unsent.peek().zip(free_from_s.front());
        let send_s = next.map_or(f64::INFINITY, |((_, request), free_s)| request.arrival_s.max(*free_s));
        if replica.due_s() < send_s {
            replica.finish_run(|served| {
                let sent_s = served.request.arrival_s;
                timings[served.request.id as usize] = Timing {
                    sent_s,
                    ttft_ms: (served.first_token_s - sent_s) * 1e3,
                    latency_ms: (served.finished_s - sent_s) * 1e3,
                };
                free_from_s.push_back(served.finished_s);
            });
            // A client that is free at this very instant sends before the next step is filled.
            let next = unsent.peek().zip(free_from_s.front());
            if next.is_none_or(|((_, request), free_s)| request.arrival_s.max(*free_s) > replica.due_s()) {
                replica.start_run();
            }
        } else if let Some((id, request)) = unsent.next_if(|_| send_s.is_finite()) {
            free_from_s.pop_front();
            replica.submit(&Request { id, arrival_s: send_s, ..*request }, send_s);
        } else {
            return timings;
        }
    }
}
