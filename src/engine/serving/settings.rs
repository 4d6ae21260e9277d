//! The tables that say how requests are served and what counts as served well.

use crate::engine::{
    demand::day::{DAY_S, HOUR_S},
    param::{Param, choice, section},
};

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
        /// What it watches: the tokens that replicas read and write, as vLLM counts them, or all demand, with what goes on to providers.
        metric: Metric = Metric::Tokens => Param::choice("Scale by", Metric::OPTIONS);
        /// Burst replicas are started so that the metric is this part of what the fleet can serve. Left out: chosen with the fleet, or 70% by tokens and 80% by demand.
        target_use: Option<f64> = None => Param::share("Scale to keep use at", 0.05, 1.0);
        /// When scaling by tokens, an answer token counts as this many prompt tokens. Left out: by the time that each takes.
        output_weight: Option<f64> = None => Param::number("An answer token counts as", "×", 0.0, 1e4).log_slider(0.1, 100.0);
        /// When scaling by tokens, the weighted tokens a second that count as full use of a replica. Left out: what it serves within the target.
        replica_tokens_per_s: Option<f64> = None => Param::number("Full use of a replica", "tokens/s", 0.01, 1e12).log_slider(100.0, 1e6);
        /// The metric is averaged over this long.
        window_s: f64 = 60.0 => Param::number("Averaged over", "s", 5.0, 1800.0).log_slider(15.0, 600.0);
        /// Waiting requests add to the metric, as work to be done within this long. 0 leaves them out.
        catch_up_s: f64 = 300.0 => Param::number("Clear a queue in", "s", 0.0, 86_400.0).slider(0.0, 900.0);
        /// While load is rising, ask now for what its trend will need once the replicas are ready. Kubernetes does not.
        look_ahead: bool = false => Param::flag("Scale ahead of need");
        /// How often it reads its metric.
        interval_s: f64 = 15.0 => Param::number("Polls every", "s", 5.0, 3600.0).log_slider(5.0, 600.0);
        /// It does nothing while the metric is within this part of its target. By demand, it ignores a change in the burst fleet of this part or less.
        tolerance: f64 = 0.1 => Param::share("Ignores changes up to", 0.0, 0.5);
        /// A replica stops only once it has not been wanted for this long: the stabilisation window. Left out: chosen with the fleet, or 5 minutes, and by demand at least the provisioning delay.
        scale_down_minutes: Option<f64> = None => Param::number("Scale down after", "min", 0.0, 1440.0).slider(0.0, 120.0);
        /// The fewest replicas to run, with the reserved and within the burst cap. By tokens one always stays, since only a running replica counts any.
        min_replicas: u32 = 0 => Param::whole("Never fewer than", "replicas", 0.0, 1e6).slider(0.0, 100.0);
        /// How fast the fleet may grow. Left out: by 4 replicas or 100% in 15 s, as in Kubernetes, and by demand at any speed.
        step_up: Option<StepLimit> = None => Param::table("Limit steps up", StepLimit::TABLE);
        /// How fast the fleet may shrink. Left out: at any speed.
        step_down: Option<StepLimit> = None => Param::table("Limit steps down", StepLimit::TABLE);
        /// Hours of the day at which burst replicas are ready whatever the load.
        prewarm: Vec<Prewarm> = Vec::new() => Param::list("Pre-warming", Prewarm::TABLE, 8);
    }
}

choice! {
    pub enum Metric {
        Tokens = ("tokens", "Tokens served"),
        Demand = ("demand", "All demand"),
    }
}

impl Autoscaler {
    /// The longest stabilisation window that Kubernetes takes.
    pub const LONGEST_HOLD_MINUTES: f64 = 60.0;

    /// Whether an autoscaler with this metric could be deployed with such a window.
    pub fn can_hold_for(&self, minutes: f64) -> bool {
        self.metric == Metric::Demand || minutes <= Self::LONGEST_HOLD_MINUTES
    }

    /// Up, and down. `None`: no limit.
    pub fn step_limits(&self) -> [Option<StepLimit>; 2] {
        let of_kubernetes = StepLimit { replicas: 4, share: 1.0, period_s: 15.0 };
        [self.step_up.or((self.metric == Metric::Tokens).then_some(of_kubernetes)), self.step_down]
    }

    pub fn least_replicas(&self) -> u32 {
        self.min_replicas.max((self.metric == Metric::Tokens).into())
    }

    /// The averaging window, as a whole number of polls.
    pub fn polls_averaged(&self, poll_s: f64) -> usize {
        (self.window_s / poll_s).round().max(1.0) as usize
    }

    /// The part of the waiting work that is added to the metric each second.
    pub fn catch_up_per_s(&self) -> f64 {
        if self.catch_up_s > 0.0 { 1.0 / self.catch_up_s.max(1e-3) } else { 0.0 }
    }

    /// The same rules for a part of the fleet. No count is cut to nothing.
    pub fn for_part(&self, fraction: f64) -> Self {
        let part = |count: u32| ((f64::from(count) * fraction).round() as u32).max(count.min(1));
        let prewarm = |prewarm: &Prewarm| Prewarm { replicas: part(prewarm.replicas), ..prewarm.clone() };
        // A step that was rounded up comes more rarely, so that the part grows as fast as the whole.
        let step = |step: StepLimit| {
            let replicas = part(step.replicas);
            let times = match step.share == 0.0 && replicas > 0 {
                true => f64::from(replicas) / (f64::from(step.replicas) * fraction),
                false => 1.0,
            };
            StepLimit { replicas, period_s: step.period_s * times, ..step }
        };
        let [step_up, step_down] = self.step_limits().map(|limit| limit.map(step));
        let (min_replicas, prewarm) = (part(self.min_replicas), self.prewarm.iter().map(prewarm).collect());
        Self { min_replicas, step_up, step_down, prewarm, ..self.clone() }
    }
}

section! {
    #[derive(Copy)]
    pub struct StepLimit {
        /// The most replicas by which the fleet changes in a period.
        replicas: u32 = 1 => Param::whole("Replicas a step", "replicas", 0.0, 1e6).slider(0.0, 20.0).main();
        /// Or this part of the fleet, if that is more.
        share: f64 = 0.0 => Param::share("Or part of the fleet", 0.0, 1.0).main();
        /// The time in which it may change by that much.
        period_s: f64 = 60.0 => Param::number("Period", "s", 1.0, 1800.0).log_slider(15.0, 1800.0).main();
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

impl Prewarm {
    pub fn length_s(&self) -> f64 {
        match (self.to_hour - self.from_hour) * HOUR_S {
            backwards_s @ ..0.0 => backwards_s + DAY_S,
            length_s => length_s,
        }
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
