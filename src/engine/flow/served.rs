//! What an autoscaler that goes by tokens sees: the work that the GPUs get done, with the noise of real counters.

use super::{
    curve::Curve,
    gpus::Gpus,
    model::{Model, Step},
};
use crate::engine::{
    scenario::Settings,
    serving::{
        autoscaler::{TokenRate, Tokens, Trend},
        hardware::Capacity,
    },
    stats::{greater, lesser, ratio},
};

#[derive(Debug)]
pub struct ServedTokens<'a> {
    model: &'a Model,
    rate: TokenRate,
    pub trend: Trend,
    /// The part of a running request's weighted tokens that is still to come: half of its answer.
    unwritten_share: f64,
    /// Since the last poll: the work that came, and the part of it that neither went on nor was lost.
    offered_s: f64,
    kept_s: f64,
    /// The work that the GPUs held and had not done at the last poll.
    undone_s: f64,
    /// Work that came by chance and has not reached the counters yet. A lull makes it negative.
    surplus_s: f64,
}

impl<'a> ServedTokens<'a> {
    /// As if they had always kept `need` replicas fully used. `None` if the autoscaler goes by something else.
    pub fn new(settings: &Settings, model: &'a Model, need: f64) -> Option<Self> {
        let (scaling, mix, poll_s) = (&settings.autoscaler, model.workload.need.mix, model.grid.poll_s());
        let capacity = Capacity::new(&settings.deployment, settings.target.tpot_ms);
        let (rate, request) = (TokenRate::new(scaling, &capacity, mix, poll_s, need)?, Tokens::of(&mix));
        let answer = Tokens { read: 0.0, ..request };
        Some(Self {
            model,
            trend: Trend::new(scaling, poll_s, settings.fleet.provisioning_s(), need),
            unwritten_share: 0.5 * ratio(rate.metric.weigh(answer), rate.metric.weigh(request)),
            rate,
            offered_s: 0.0,
            kept_s: 0.0,
            undone_s: 0.0,
            surplus_s: 0.0,
        })
    }

    #[inline]
    pub fn count(&mut self, offered_s: f64, kept_s: f64) {
        self.offered_s += offered_s;
        self.kept_s += kept_s;
    }

    /// The need and the backlog, in replicas. `waiting` is in requests.
    #[inline]
    pub fn poll(&mut self, gpus: &Gpus, ready: u32, step: &Step, surplus_s: f64, waiting: f64) -> (f64, f64) {
        let (curve, poll_s) = (&self.model.curves[step.kind], self.model.grid.poll_s());
        let running_s = gpus.held_s - gpus.waiting_s;
        let undone_s = gpus.waiting_s + self.unwritten_share * running_s;
        let done_at =
            |requests_per_s: f64| requests_per_s / curve.requests_per_work_s * f64::from(ready) * poll_s;
        // No token is counted twice, though the flow's requests may end later than their work is done.
        let to_do_s = greater(self.undone_s + self.kept_s, 0.0);
        // Past full use the replicas write as fast as their batch allows, whatever arrives or ends.
        let one_each_s = step.work_s * f64::from(ready);
        let is_past_full = ready > 0 && running_s > curve.useful_batch * one_each_s;
        let done_s = match is_past_full {
            true => lesser(done_at(served_at(curve, running_s / one_each_s)), to_do_s),
            false => {
                let most_s = done_at(curve.levels[curve.levels.len() - 1].requests_per_s);
                lesser(greater(self.kept_s + self.undone_s - undone_s, 0.0), lesser(most_s, to_do_s))
            }
        };
        let by_chance_s = match is_past_full || waiting > 0.0 || done_s <= 0.0 {
            true => 0.0,
            false => self.pass_on(surplus_s, running_s * poll_s, done_s, step),
        };
        (self.offered_s, self.kept_s, self.undone_s) = (0.0, 0.0, to_do_s - done_s);
        let tokens = Tokens { read: step.read_tokens, written: step.request.output_tokens };
        let counted_s =
            greater(done_s + by_chance_s, 0.0) * (self.rate.metric.replica_s(tokens) / step.work_s);
        let (need, backlog) = self.rate.poll(counted_s, waiting);
        (if self.trend.looks_ahead() { self.trend.expect(need) } else { need }, backlog)
    }

    /// Work that leaves with a released replica has not been done at that instant.
    pub fn hand_over(&mut self, running_s: f64) {
        self.undone_s -= self.unwritten_share * running_s;
    }

    /// Takes in a poll's surplus, and returns what the counters show of it and of earlier ones.
    ///
    /// A surplus is written while its requests run, which by Little's law takes `running / done_s` seconds. It also slows
    /// the others down, so the fuller the batch, the longer it takes to show. What the router sends on never does.
    #[inline]
    fn pass_on(&mut self, surplus_s: f64, running: f64, done_s: f64, step: &Step) -> f64 {
        let (alone, poll_s) = (&self.model.curves[step.kind].levels[1], self.model.grid.poll_s());
        // A request is written evenly and then ends, which blurs about as much as a fading lag of half the length.
        // Both times are multiplied by the square of `done_s`, which spares a division.
        let lag = 0.5 * self.unwritten_share * running * greater(running * alone.requests_per_s, done_s);
        let poll = poll_s * done_s * done_s;
        // Providers also take work that came earlier, so less than nothing may be kept of nothing.
        let kept =
            if self.kept_s < self.offered_s { ratio(self.kept_s.max(0.0), self.offered_s) } else { 1.0 };
        self.surplus_s = (self.surplus_s + surplus_s) * kept * kept;
        let shown_s = self.surplus_s * ratio(poll, poll + lag);
        self.surplus_s -= shown_s;
        shown_s
    }
}

/// The requests that a replica serves in a second at a batch.
fn served_at(curve: &Curve, batch: f64) -> f64 {
    let above = curve.levels.partition_point(|level| level.batch < batch).clamp(1, curve.levels.len() - 1);
    let (low, high) = (&curve.levels[above - 1], &curve.levels[above]);
    let along = ratio(batch - low.batch, high.batch - low.batch).min(1.0);
    low.requests_per_s + along * (high.requests_per_s - low.requests_per_s)
}
