//! One design's way through the ticks.

use std::ops::Range;

use super::{
    arrivals::{Arrivals, Tick},
    batch::BatchQueue,
    burst::BurstPool,
    cached_ticks::CachedTicks,
    gateway::Gateway,
    gpus::Gpus,
    grid::BLOCK_TICKS,
    model::{Model, Step},
    providers::Providers,
    served::ServedTokens,
};
use crate::engine::{
    demand::{Class, Load},
    design::Design,
    evaluation::{Attainment, Checkpoint, Evaluation},
    scenario::{Settings, settings::Spot},
    serving::{autoscaler, settings::Tenancy},
    stats::ratio,
};

/// A queue of fewer requests is an expected value that no autoscaler would see.
const SHORTEST_QUEUE: f64 = 2.0;

pub struct Run<'a> {
    settings: &'a Settings,
    model: &'a Model,
    arrivals: &'a Arrivals,
    has_gpus: bool,
    gateway: Option<Gateway>,
    batch: Option<BatchQueue>,
    gpus: Gpus<'a>,
    cache: Option<CachedTicks<'a>>,
    burst: BurstPool,
    served: Option<ServedTokens<'a>>,
    providers: Providers<'a>,
    /// Of the last tick: the work that providers refused, and the share of the rest that burst replicas took.
    refused_s: f64,
    on_burst: f64,
    tally: Tally,
}

/// In requests, but for the time billed.
#[derive(Default)]
struct Tally {
    burst_replica_s: f64,
    by_api: f64,
    lost: f64,
    /// Weights for sharing the rest out between the two pools.
    kept: f64,
    kept_on_burst: f64,
    classes: [Attainment; 2],
}

impl<'a> Run<'a> {
    /// `part_s` is as for [`Providers::new`].
    pub fn new(
        settings: &'a Settings,
        model: &'a Model,
        arrivals: &'a Arrivals,
        design: &Design,
        part_s: Option<f64>,
    ) -> Self {
        let batch = BatchQueue::new(settings, design, model.workload.need.mix);
        let shared = design.fleet.reserved_replicas - batch.as_ref().map_or(0, |batch| batch.own_replicas);
        Self {
            settings,
            model,
            arrivals,
            has_gpus: design.fleet.max_replicas() > 0,
            gateway: Gateway::new(settings),
            batch,
            gpus: Gpus::new(settings, model, design, shared),
            cache: CachedTicks::new(model, design.replica_by, arrivals.scale),
            burst: BurstPool::new(settings, design),
            served: None,
            providers: Providers::new(settings, model, design.fleet.provisioned, part_s),
            refused_s: 0.0,
            on_burst: 0.0,
            tally: Tally::default(),
        }
    }

    /// Starts with no queue, and as if the load had always been as it is at `tick`.
    pub fn begin(&mut self, tick: usize, weight: f64) {
        self.providers.weight = weight;
        self.gpus.empty();
        self.gateway = Gateway::new(self.settings);
        self.batch.iter_mut().for_each(BatchQueue::empty);
        let now_s = self.model.grid.time_s(tick);
        let need = self.long_need(tick);
        self.burst.begin(now_s, need, self.gpus.reserved, self.scheduled(now_s));
        if self.burst.exists() {
            let ready = f64::from(self.gpus.reserved + self.burst.ready);
            self.served = ServedTokens::new(self.settings, self.model, need.min(ready));
        }
    }

    /// Runs on through `ticks`, and returns what they used.
    pub fn advance(&mut self, ticks: Range<usize>) -> Evaluation {
        self.pass(ticks.clone());
        let (demand, tally) = (&self.model.demand, std::mem::take(&mut self.tally));
        let (from_s, to_s) = (self.model.grid.time_s(ticks.start), self.model.grid.time_s(ticks.end));
        let rest = tally.classes[0].judged + tally.classes[1].judged - tally.by_api - tally.lost;
        let (on_gpus, on_burst) =
            (if self.has_gpus { rest } else { 0.0 }, ratio(tally.kept_on_burst, tally.kept));
        let known_s = demand.known_within_s((from_s, to_s));
        Evaluation {
            span_s: to_s - from_s,
            known_s,
            burst_replica_s: tally.burst_replica_s,
            provider_loads: self.providers.take_served(),
            unit_loads: self.providers.take_served_by_units(),
            diverted_cost: demand.side_cost(from_s, to_s) * self.arrivals.scale,
            served: [on_gpus * (1.0 - on_burst), on_gpus * on_burst, tally.by_api],
            unserved: tally.lost + rest - on_gpus,
            refused_by_quota: demand.held_back.quota.refused_requests
                * self.arrivals.scale
                * ratio(known_s, demand.known_s()),
            classes: tally.classes,
        }
    }

    /// Runs on through `ticks`, and returns what reached each provider.
    pub fn offered_in(&mut self, ticks: Range<usize>) -> impl Iterator<Item = Load> {
        self.pass(ticks);
        self.providers.take_offered()
    }

    /// Whether a simulation that began here with empty queues would start too well.
    pub fn has_backlog(&self) -> bool {
        let replicas = f64::from(self.gpus.reserved + self.burst.ready).max(1.0);
        let deferred_s = self.batch.as_ref().map_or(0.0, |batch| batch.work_s);
        self.gpus.waiting_s + deferred_s > replicas
            || self.gateway.as_ref().is_some_and(|gateway| gateway.waiting > 0.0)
    }

    /// The state before `tick`, which is the next to run.
    pub fn checkpoint(&mut self, tick: usize) -> Checkpoint {
        Checkpoint {
            ready_burst_replicas: self.burst.ready,
            orders: self.burst.orders.iter().copied().collect(),
            highs: self.burst.scaler.highs(),
            long_need: self
                .served
                .as_ref()
                .map_or_else(|| self.long_need(tick), |served| served.trend.long_need),
            allowances_used: self.providers.allowances_used(self.model.grid.time_s(tick)),
        }
    }

    fn long_need(&self, tick: usize) -> f64 {
        match tick < self.model.grid.ticks {
            true => self.arrivals.get(self.model, tick..tick + 1)[0].long_need.into(),
            false => 0.0,
        }
    }

    fn pass(&mut self, ticks: Range<usize>) {
        let (model, grid) = (self.model, &self.model.grid);
        for part in grid.in_parts(ticks, BLOCK_TICKS).filter(|part| !part.is_empty()) {
            let (mut now_s, mut to_poll) =
                (grid.time_s(part.start), grid.ticks_a_poll - part.start % grid.ticks_a_poll);
            for (index, tick) in part.clone().zip(self.arrivals.get(model, part)) {
                let (step, end_s) = (&model.steps[tick.step as usize], grid.time_s(index + 1));
                self.tally.burst_replica_s += self.burst.pass(now_s, end_s - now_s);
                let restated;
                let (tick, step, missed_cold) = match &mut self.cache {
                    None => (tick, step, 0.0),
                    Some(cache) => {
                        let (ready, held) =
                            (self.gpus.reserved + self.burst.ready, self.gpus.held_s / step.work_s);
                        restated = cache.restate(tick, step, ready, held);
                        (&restated.0, &restated.1, restated.2)
                    }
                };
                if tick.work_s > 0.0
                    || self.gpus.held_s > 1e-9
                    || self.batch.is_some()
                    || self.gateway.is_some()
                {
                    self.serve(tick, step, missed_cold, now_s);
                }
                (now_s, to_poll) = (end_s, to_poll - 1);
                if to_poll == 0 {
                    to_poll = grid.ticks_a_poll;
                    if self.burst.exists() {
                        self.poll(tick, step, now_s);
                    }
                }
            }
        }
    }

    #[inline]
    fn serve(&mut self, tick: &Tick, step: &Step, missed_cold: f64, now_s: f64) {
        let (requests, arrived_s) = (f64::from(tick.requests), f64::from(tick.work_s));
        let per_work = if arrived_s > 0.0 { requests / arrived_s } else { 1.0 / step.work_s };
        self.gpus.prepare(step.kind, self.burst.ready);
        let (late, lost) = self
            .gateway
            .as_mut()
            .map_or((0.0, 0.0), |gateway| gateway.pass(requests, self.model.grid.tick_s));
        let (mut work_s, mut turned_away) = (arrived_s * (1.0 - lost), late);
        self.tally.lost += requests * lost;
        if self.has_gpus && self.model.curves[step.kind].too_large.0 > 0.0 {
            let missed = self.send_too_large(&mut work_s, requests * (1.0 - lost), step, now_s);
            turned_away += missed * (1.0 - turned_away);
        }
        let overdue_s = if self.batch.is_some() { self.defer(&mut work_s, step, now_s) } else { 0.0 };
        let served = self.gpus.serve(work_s, step, &mut self.providers, now_s);
        (self.refused_s, self.on_burst) = (served.refused_s, served.on_burst);
        let mut missed_s = served.missed_s;
        if missed_cold != 0.0 {
            missed_s = (missed_s + missed_cold * (work_s - served.by_api_s).max(0.0)).min(work_s).max(0.0);
        }
        let missed = turned_away + (1.0 - turned_away) * ratio(missed_s, work_s);
        if let Some(tokens) = &mut self.served {
            tokens.count(work_s, work_s - served.by_api_s - served.lost_s);
        }
        let batch_missed = match (self.settings.tenancy.batch_wait_s, &self.batch) {
            (_, Some(batch)) if batch.own_replicas > 0 => overdue_s * per_work,
            (None, _) => requests * step.batch_share * missed,
            (Some(wait_s), Some(_)) => {
                overdue_s
                    * per_work
                    * f64::from(self.gpus.wait_s() > (1.0 - Tenancy::BATCH_PATIENCE) * wait_s)
            }
            (Some(wait_s), None) => {
                let late =
                    if self.gpus.wait_s() > wait_s { 1.0 } else { ratio(served.lost_s, work_s).min(1.0) };
                requests * step.batch_share * late
            }
        };
        let Tally { classes: [interactive, batch], .. } = &mut self.tally;
        interactive.judged += requests * (1.0 - step.batch_share);
        interactive.missed += requests * (1.0 - step.batch_share) * missed;
        batch.judged += requests * step.batch_share;
        batch.missed += batch_missed;
        let kept = if work_s > served.by_api_s { (work_s - served.by_api_s) * per_work } else { 0.0 };
        self.tally.by_api += served.by_api_s * per_work;
        self.tally.lost += served.lost_s * per_work;
        self.tally.kept += kept;
        self.tally.kept_on_burst += kept * served.on_burst;
    }

    /// Takes out the requests that no replica can hold, and returns the share of all that miss for it.
    #[cold]
    fn send_too_large(&mut self, work_s: &mut f64, requests: f64, step: &Step, now_s: f64) -> f64 {
        let (of_requests, of_tokens) = self.model.curves[step.kind].too_large;
        let request = Load { requests: 1.0, ..step.request * (of_tokens / of_requests) };
        let taken = self.providers.offer(&request, 0.0, requests * of_requests, now_s);
        *work_s *= 1.0 - of_tokens;
        self.tally.by_api += taken.new;
        self.tally.lost += requests * of_requests - taken.new;
        of_requests - ratio(taken.in_time, requests)
    }

    /// Puts the tick's batch work in its queue, and gives back what the shared replicas get. Returns what is overdue.
    #[cold]
    fn defer(&mut self, work_s: &mut f64, step: &Step, now_s: f64) -> f64 {
        let Some(batch) = &mut self.batch else { return 0.0 };
        let (batch_s, interactive_s) = (*work_s * step.batch_share, *work_s * (1.0 - step.batch_share));
        if batch.own_replicas > 0 {
            *work_s = interactive_s;
            return batch.pass(batch_s, batch.own_speed * self.model.grid.tick_s, now_s).1;
        }
        // Waiting work takes each place as it comes free, so the router sends the rest on if it can.
        let first_s = if self.providers.is_empty() { interactive_s } else { self.refused_s };
        let (taken_s, overdue_s) = batch.pass(batch_s, self.gpus.room_s() - first_s, now_s);
        *work_s = interactive_s + taken_s + overdue_s;
        overdue_s
    }

    #[inline]
    fn poll(&mut self, tick: &Tick, step: &Step, now_s: f64) {
        if let Some(spot) = self.settings.fleet.interruptions() {
            self.interrupt(spot, step);
        }
        let waiting_s =
            if self.gpus.waiting_s > SHORTEST_QUEUE * step.work_s { self.gpus.waiting_s } else { 0.0 };
        let reading = match &mut self.served {
            Some(served) => served.poll(
                &self.gpus,
                self.gpus.reserved + self.burst.ready,
                step,
                tick.surplus_s.into(),
                waiting_s / step.work_s,
            ),
            None => (tick.expected_need.into(), self.backlog_of_demand(waiting_s)),
        };
        let (on_burst, ready) = (self.gpus.held_s / step.work_s * self.on_burst, self.burst.ready);
        // A replica that holds no request stops at once.
        let drain_s = || self.model.curves[step.kind].drain_s * ratio(on_burst, ready.into()).min(1.0);
        self.burst.resize(now_s, reading, self.gpus.reserved, self.scheduled(now_s), drain_s);
        if self.burst.ready < ready {
            let held_s = self.gpus.held_s;
            self.gpus.hand_over(self.on_burst * f64::from(ready - self.burst.ready) / f64::from(ready));
            self.served.iter_mut().for_each(|served| served.hand_over(held_s - self.gpus.held_s));
        }
    }

    /// The replicas that would work off both queues in time.
    #[inline]
    fn backlog_of_demand(&self, waiting_s: f64) -> f64 {
        let deferred = self.batch.as_ref().filter(|batch| batch.own_replicas == 0).map_or(0.0, |batch| {
            let allowed_wait_s = self.settings.target_s(Class::Batch).0;
            batch.work_s / autoscaler::batch_catch_up_s(allowed_wait_s, self.model.grid.poll_s())
        });
        waiting_s * self.settings.autoscaler.catch_up_per_s() + deferred
    }

    /// A request that outlasts its replica's notice begins again, too late for the target.
    #[cold]
    fn interrupt(&mut self, spot: &Spot, step: &Step) {
        let (drain_s, on_burst) =
            (self.model.curves[step.kind].drain_s, self.gpus.held_s / step.work_s * self.on_burst);
        let stays_s = drain_s.min(spot.notice_s) * ratio(on_burst, self.burst.ready.into()).min(1.0);
        let lost = self.burst.interrupt(spot.interruptions_per_s() * self.model.grid.poll_s(), stays_s);
        let unfinished = libm::pow(1.0 - ratio(spot.notice_s, drain_s).min(1.0), 3.0);
        self.gpus.hand_over(self.on_burst * lost * (1.0 - unfinished));
        self.tally.classes[0].missed += on_burst * lost * unfinished * (1.0 - step.batch_share);
        if self.settings.tenancy.batch_wait_s.is_none() {
            self.tally.classes[1].missed += on_burst * lost * unfinished * step.batch_share;
        }
    }

    #[inline]
    fn scheduled(&self, now_s: f64) -> u32 {
        let schedule = &self.settings.autoscaler.prewarm;
        if schedule.is_empty() {
            return 0;
        }
        let week_s = self.model.demand.timeline.clock.second_of_week(now_s);
        autoscaler::scheduled(schedule, self.settings.fleet.provisioning_s(), week_s)
    }
}
