//! What an autoscaler that goes by tokens sees: the replicas' own counters, and the requests that wait for them.

use crate::engine::{
    serving::{
        autoscaler::{TokenMetric, Tokens, Window},
        hardware::Capacity,
        settings::Metric,
    },
    sim::System,
};

#[derive(Debug)]
pub(super) struct ServedTokens {
    metric: TokenMetric,
    window: Window,
    /// What a waiting request adds to the need.
    per_waiting: f64,
}

impl ServedTokens {
    /// As if they had always kept `need` replicas fully used. `None` if the autoscaler goes by something else.
    pub fn new(system: &System, need: f64) -> Option<Self> {
        let (settings, scaling) = (&system.settings, &system.settings.autoscaler);
        (scaling.metric == Metric::Tokens).then(|| {
            let capacity = Capacity::new(&settings.deployment, settings.target.tpot_ms);
            let metric = TokenMetric::new(scaling, &capacity, system.mix);
            let per_waiting = metric.replica_s(Tokens::of(&system.mix)) * scaling.catch_up_per_s();
            Self { metric, window: Window::new(scaling, scaling.interval_s, need), per_waiting }
        })
    }

    /// The need and the backlog in replicas, given each pool's tokens since the last look.
    pub fn look(&mut self, pools: [[u64; 2]; 2], waiting: usize) -> (f64, f64) {
        let [read, written] = [0, 1].map(|kind| (pools[0][kind] + pools[1][kind]) as f64);
        let need = self.window.rate_with(self.metric.replica_s(Tokens { read, written }));
        (need, waiting as f64 * self.per_waiting)
    }
}
