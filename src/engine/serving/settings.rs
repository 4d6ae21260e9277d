//! The tables that say how requests are served and what counts as served well.

use crate::engine::param::{Param, choice, section};

section! {
    pub struct Target {
        /// Longest wait for the first token of an answer (TTFT).
        ttft_ms: f64 = 2000.0 => Param::number("First token within", "ms", 1.0, 8.64e7).log_slider(100.0, 60_000.0).main();
        /// Longest average gap between an answer's tokens (TPOT). 50 ms is faster than people read.
        tpot_ms: f64 = 50.0 => Param::number("Each next token within", "ms", 0.01, 1e6).log_slider(5.0, 500.0).main();
        /// The part of all requests that must be that fast.
        percentile: f64 = 99.0 => Param::number("For this share of requests", "%", 1.0, 100.0).slider(50.0, 100.0).main();
    }
}

impl Target {
    pub fn allowed_missed_share(&self) -> f64 {
        1.0 - self.percentile / 100.0
    }
}

section! {
    pub struct Overload {
        /// What happens to a request when every tier is full.
        policy: OverloadPolicy = OverloadPolicy::Queue => Param::choice("At the ceiling", OverloadPolicy::OPTIONS);
        /// A request that has not started after this long fails.
        timeout_s: f64 = 600.0 => Param::number("Queue timeout", "s", 0.0, 1e9).log_slider(1.0, 3600.0);
        /// When answers are shortened, the part of each that is kept.
        degraded_share: f64 = 0.5 => Param::share("Shorten answers to", 0.01, 1.0);
    }
}

choice! {
    pub enum OverloadPolicy {
        Queue = ("queue", "Queue"),
        Degrade = ("degrade", "Shorten answers"),
        Fail = ("fail", "Fail"),
    }
}

section! {
    pub struct Router {
        /// What sends a request on to the next tier. Left out: chosen with the fleet, or by use if that is fixed.
        by: Option<RouteBy> = None => Param::choice("Move on by", RouteBy::OPTIONS);
        /// Use is the requests that a tier holds, over those that it can run within the TPOT target. Left out: chosen with the fleet, or 80%.
        use_threshold: Option<f64> = None => Param::share("Move on at use", 0.05, 1.0);
        /// When routing by wait, the longest that a request is expected to queue for a tier. Left out: chosen with the fleet, or 500 ms.
        max_wait_ms: Option<f64> = None => Param::number("Move on at wait", "ms", 0.0, 3.6e6).log_slider(10.0, 60_000.0);
        /// Which replica gets a request. Left out: the least loaded, or by prefix where that lets a recommended fleet be smaller.
        replica_by: Option<ReplicaBy> = None => Param::choice("Choose a replica", ReplicaBy::OPTIONS);
    }
}

impl Router {
    /// A threshold or a wait that is given alone says which of the two to go by.
    pub fn given_by(&self) -> Option<RouteBy> {
        self.by.or(match (self.use_threshold, self.max_wait_ms) {
            (Some(_), None) => Some(RouteBy::Use),
            (None, Some(_)) => Some(RouteBy::Wait),
            _ => None,
        })
    }
}

choice! {
    pub enum RouteBy {
        Use = ("use", "Use"),
        Wait = ("wait", "Expected wait"),
    }
}

choice! {
    pub enum ReplicaBy {
        LeastLoaded = ("least_loaded", "By load"),
        Random = ("random", "At random"),
        RoundRobin = ("round_robin", "In turn"),
        Prefix = ("prefix", "By prefix"),
    }
}

section! {
    pub struct Gateway {
        /// Added to every request.
        delay_ms: f64 = 0.0 => Param::number("Gateway delay", "ms", 0.0, 6e4).slider(0.0, 500.0);
        /// Most requests that it passes in a second. Left out: no limit.
        requests_per_s: Option<f64> = None => Param::number("Gateway capacity", "requests/s", 0.001, 1e9).log_slider(10.0, 1e5);
        /// That capacity is shared by this many workers, each with one request at a time.
        workers: u32 = 1 => Param::whole("Gateway workers", "", 1.0, 1e5).log_slider(1.0, 1024.0);
    }
}

section! {
    pub struct Autoscaler {
        /// Burst replicas are started so that load is this part of what the fleet can serve. Left out: chosen with the fleet, or 80%.
        target_use: Option<f64> = None => Param::share("Scale to keep use at", 0.05, 1.0);
        /// While load is rising, ask now for what its trend will need once the replicas are ready.
        look_ahead: bool = true => Param::flag("Scale ahead of need");
        /// How often it looks.
        interval_s: f64 = 15.0 => Param::number("Looks every", "s", 5.0, 3600.0).log_slider(5.0, 600.0);
        /// It ignores a change in the burst fleet of this part or less.
        tolerance: f64 = 0.1 => Param::share("Ignores changes up to", 0.0, 0.5);
        /// A replica stops only once it has not been wanted for this long. Left out: chosen with the fleet, or the provisioning delay and at least 5 minutes.
        scale_down_minutes: Option<f64> = None => Param::number("Scale down after", "min", 0.0, 1440.0).slider(0.0, 120.0);
        /// Hours of the day at which burst replicas are ready whatever the load.
        prewarm: Vec<Prewarm> = Vec::new() => Param::list("Pre-warming", Prewarm::TABLE, 8);
    }
}

impl Autoscaler {
    /// A copy with each scheduled number of replicas changed.
    pub fn with_replicas(&self, change: impl Fn(u32) -> u32) -> Self {
        let changed = |prewarm: &Prewarm| Prewarm { replicas: change(prewarm.replicas), ..prewarm.clone() };
        Self { prewarm: self.prewarm.iter().map(changed).collect(), ..self.clone() }
    }
}

section! {
    pub struct Prewarm {
        /// Burst replicas to have ready, within the burst cap.
        replicas: u32 = 1 => Param::whole("Replicas", "replicas", 0.0, 1e6).log_slider(1.0, 2000.0).main();
        /// The local hour by which they are ready. They are asked for one provisioning delay earlier.
        from_hour: f64 = 8.0 => Param::number("Ready from", "h", 0.0, 24.0).main();
        /// The local hour until which they are kept. It may be past midnight.
        to_hour: f64 = 18.0 => Param::number("Kept until", "h", 0.0, 24.0).main();
        /// Leave out Saturdays and Sundays.
        weekdays_only: bool = false => Param::flag("Weekdays only").main();
    }
}

section! {
    pub struct Tenancy {
        /// Input plus output tokens that each named tenant may use in a minute. Left out: no quota.
        quota_tokens_per_minute: Option<f64> = None => Param::number("Tenant quota", "tokens/min", 1.0, 1e13).log_slider(1e3, 1e8);
        /// What happens to a request that is over its tenant's quota.
        over_quota: OverQuota = OverQuota::Wait => Param::choice("Over the quota", OverQuota::OPTIONS);
        /// Interactive requests go first, and batch work waits for spare GPUs while its target allows.
        priority: bool = false => Param::flag("Interactive first");
        /// Queues serve tenants equal numbers of tokens, not in order of arrival.
        fair_share: bool = false => Param::flag("Share fairly");
        /// Batch work's own target: to start within this long, at any speed. Left out: the same target as the rest.
        batch_wait_s: Option<f64> = None => Param::number("Batch work starts within", "s", 0.0, 604_800.0).log_slider(1.0, 86_400.0);
        /// This many of the reserved replicas serve all batch work and nothing else.
        batch_replicas: u32 = 0 => Param::whole("Replicas for batch work", "replicas", 0.0, 1e6).slider(0.0, 100.0);
        /// The batch limit of those replicas. Left out: the same as the others'.
        batch_max_batch: Option<u32> = None => Param::whole("Their batch limit", "requests", 1.0, 65_536.0).log_slider(1.0, 2048.0);
    }
}

impl Tenancy {
    /// Deferred batch work is routed like any other once it has used this part of its allowed wait.
    pub const BATCH_PATIENCE: f64 = 0.9;

    /// Whether batch work waits for spare room on the GPUs.
    pub fn defers_batch(&self) -> bool {
        self.priority && self.batch_wait_s.is_some()
    }
}

choice! {
    pub enum OverQuota {
        Wait = ("wait", "Wait"),
        Refuse = ("refuse", "Refuse"),
    }
}
