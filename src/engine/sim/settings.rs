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

section! {
    pub struct Overload {
        /// What happens to a request when every tier is full.
        policy: OverloadPolicy = OverloadPolicy::Queue => Param::choice("At the ceiling", OverloadPolicy::OPTIONS);
        /// A request that has not started after this long fails.
        timeout_s: f64 = 600.0 => Param::number("Queue timeout", "s", 0.0, 1e9).log_slider(1.0, 3600.0);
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
        /// Requests move on to the next tier when a tier is this full. The last tier takes all that reaches it.
        use_threshold: f64 = 0.8 => Param::share("Move on at", 0.05, 1.0);
    }
}

section! {
    pub struct Gateway {
        /// Added to every request.
        delay_ms: f64 = 0.0 => Param::number("Gateway delay", "ms", 0.0, 6e4).slider(0.0, 500.0);
        /// Most requests that it passes in a second. Left out: no limit.
        requests_per_s: Option<f64> = None => Param::number("Gateway capacity", "requests/s", 0.001, 1e9).log_slider(10.0, 1e5);
    }
}

section! {
    pub struct Autoscaler {}
}

section! {
    pub struct Tenancy {}
}
