//! The ready replicas as a birth-death queue: what chance does to the number of requests on them.
//!
//! Requests come at a steady rate and leave at the rate that the replicas serve with that many on them. In the
//! steady state each count is `arrivals / departures` times as likely as the one below it. That gives Erlang's
//! formulas where a replica has fixed places, and also holds where a fuller batch is faster.

use std::rc::Rc;

use super::curve::Curve;

/// Counts less likely than this, against the likeliest, are left out.
const NEGLIGIBLE: f64 = 1e-7;
/// Further from the likeliest count, ever more counts are taken at once.
const STRIDE_GROWTH: f64 = 1.25;

#[derive(Debug)]
pub struct Pool {
    pub curve: Rc<Curve>,
    pub replicas: f64,
    pub reserved: f64,
    /// The requests on a reserved replica from which burst replicas get the next.
    pub fill: f64,
    pub degrades: bool,
}

/// For a request that arrives.
#[derive(Debug, Clone, Copy, Default)]
pub struct Chances {
    /// That it finds the pool at its threshold.
    pub blocked: f64,
    /// That it misses the target, and that a burst replica serves it, given that it gets in.
    pub missed: f64,
    pub on_burst: f64,
}

impl Pool {
    /// Requests a second, with so many in the pool.
    pub fn departures(&self, requests: f64) -> f64 {
        self.state(requests).0
    }

    /// Around `centre` requests in the pool, with `arrivals` a second, and with none let in from `most` on.
    pub fn chances(&self, arrivals: f64, centre: f64, most: f64) -> Chances {
        let (mut sums, mut let_in) = (Chances::default(), 0.0);
        let mut count = |requests: f64, weight: f64| {
            if requests >= most {
                return sums.blocked += weight;
            }
            let (_, missed, on_burst) = self.state(requests + 1.0);
            (sums.missed, sums.on_burst) = (sums.missed + weight * missed, sums.on_burst + weight * on_burst);
            let_in += weight;
        };
        let start = centre.round().min(most);
        count(start, 1.0);
        // A queue has only so long to wander, which matters where more requests make the pool no faster.
        let wander = 2.0 * arrivals * self.curve.steady_s + 1.0;
        for direction in [1.0, -1.0] {
            let (mut at, mut chance, mut stride) = (start, 1.0, 1.0_f64);
            while arrivals > 0.0 && chance > NEGLIGIBLE && stride < 1e12 {
                // The last count, at which arrivals are blocked, is taken by itself.
                let room = if direction < 0.0 {
                    at
                } else if at + 1.0 < most {
                    most - 1.0 - at
                } else {
                    most - at
                };
                let counts = stride.floor().min(room);
                if counts <= 0.0 {
                    break;
                }
                let middle = at + direction * 0.5 * (counts + 1.0);
                let upper = middle + f64::from(direction < 0.0);
                let pull = (upper - 0.5 - centre) / wander;
                let log_step = (direction * (self.log_drift(arrivals, upper) - pull)).min(1.0 / counts);
                let (step, all) = (libm::expm1(log_step), libm::expm1(log_step * counts));
                count(middle, chance * if step == 0.0 { counts } else { (1.0 + step) * all / step });
                (at, chance, stride) =
                    (at + direction * counts, chance * (1.0 + all), stride * STRIDE_GROWTH);
            }
        }
        let given_in = |sum: f64| if let_in > 0.0 { sum / let_in } else { 0.0 };
        // A queue's shorter reach says where the pool spends its time, and not how many it turns away.
        let open = let_in / (sums.blocked + let_in);
        Chances {
            blocked: 1.0 - libm::pow(open, 1.0 / self.steepness(most)),
            missed: given_in(sums.missed),
            on_burst: given_in(sums.on_burst),
        }
    }

    /// The logarithm of how much likelier `requests` is than one fewer.
    fn log_drift(&self, arrivals: f64, requests: f64) -> f64 {
        libm::log(arrivals / self.departures(requests)) * self.steepness(requests)
    }

    /// In a queue, requests of equal size make shorter queues (Allen and Cunneen).
    fn steepness(&self, requests: f64) -> f64 {
        if requests > self.curve.largest_batch * self.replicas {
            2.0 / (1.0 + self.curve.variation)
        } else {
            1.0
        }
    }

    /// Departures a second, and for the latest of `requests` its chance to miss and to be on a burst replica.
    fn state(&self, requests: f64) -> (f64, f64, f64) {
        let (curve, burst) = (&self.curve, self.replicas - self.reserved);
        let on_reserved = match (self.fill * self.reserved).ceil() {
            _ if burst == 0.0 => requests,
            full => requests.min(full).max(requests * self.reserved / self.replicas),
        };
        let of = |requests: f64, replicas: f64| {
            let (each, missed) = if replicas > 0.0 { curve.at(requests / replicas) } else { (0.0, 0.0) };
            (each * replicas, missed)
        };
        let (reserved, burst) = (of(on_reserved, self.reserved), of(requests - on_reserved, burst));
        let is_degraded = self.degrades && requests > curve.useful_batch * self.replicas;
        let served = reserved.0 + burst.0;
        let departures = if is_degraded { served * curve.degraded_speed } else { served };
        let on_burst = if served > 0.0 { burst.0 / served } else { 0.0 };
        let slow = reserved.1 + on_burst * (burst.1 - reserved.1);
        // The request waits for as many departures as its place in the queue, and those come at random.
        let (place, in_time) =
            (requests - curve.largest_batch * self.replicas, curve.slack_s.max(0.0) * departures);
        let late = (0.5 + (place - in_time - 0.5) / (2.5 * (in_time + 0.15).sqrt())).clamp(0.0, 1.0);
        (departures, if place > 0.0 { slow + late * (1.0 - slow) } else { slow }, on_burst)
    }
}
