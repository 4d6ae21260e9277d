//! The GPUs: a pool for each tier, the queues before them, and their scaling.

mod balancer;
mod homes;
mod pool;
mod traffic;

pub(super) use self::pool::{Pool, PoolTotals};
use self::{balancer::Balancer, traffic::Traffic};
use super::{Cause, Request, System, queue::Queue};
use crate::engine::{
    demand::Class,
    serving::{
        autoscaler::{self, Scaler, TokenRate, Tokens, Trend},
        hardware::{Bound, Capacity, ReplicaModel},
        router,
    },
};

pub(super) const RESERVED: usize = 0;
pub(super) const BURST: usize = 1;
/// The reserved replicas that are set aside for batch work.
pub(super) const BULK: usize = 2;

/// The end of a replica's run.
#[derive(Debug, Clone, Copy)]
pub(super) struct Due {
    pub tier: usize,
    pub replica: usize,
    pub time_s: f64,
}

#[derive(Debug)]
pub(super) struct Fleet {
    pub model: ReplicaModel,
    pub pools: [Pool; 3],
    /// Requests for which no tier has room.
    pub queue: Queue,
    /// Batch work that waits for its own replicas, or else for spare room on the others.
    pub batch_queue: Queue,
    pub traffic: Traffic,
    balancer: Option<Box<Balancer>>,
    served: Option<TokenRate>,
    trend: Trend,
    scaler: Scaler,
    /// Requests a replica may hold before the router moves on.
    threshold: f64,
    defers_batch: bool,
    last_shortage: Cause,
}

impl Fleet {
    pub fn new(system: &System) -> Self {
        let settings = &system.settings;
        let (tenancy, scaling, model) =
            (&settings.tenancy, &settings.autoscaler, settings.deployment.model());
        let bulk = tenancy.batch_replicas.min(system.reserved_replicas);
        let bulk_model =
            ReplicaModel { max_batch: tenancy.batch_max_batch.unwrap_or(model.max_batch), ..model };
        let tiers = [
            (model, system.reserved_replicas - bulk),
            (model, system.max_burst_replicas),
            (bulk_model, bulk),
        ];
        let defers_batch = bulk > 0 || (tenancy.defers_batch() && tiers[RESERVED].1 + tiers[BURST].1 > 0);
        let balancer = Balancer::new(system).map(Box::new);
        let cached_share = balancer.as_ref().and_then(|balancer| balancer.cached_share());
        let traffic =
            Traffic::new(system, cached_share, |class| class == Class::Interactive || !defers_batch);
        let long_need = system.start.as_ref().map_or(traffic.need(), |start| start.long_need);
        let mut fleet = Self {
            model,
            pools: tiers.map(|(model, most)| Pool::new(&model, most, system.measured_s())),
            queue: Queue::new(system),
            batch_queue: Queue::new(system),
            served: None,
            trend: Trend::new(scaling, scaling.interval_s, settings.fleet.provisioning_s(), long_need),
            scaler: Scaler::new(scaling, system.scaling, system.max_burst_replicas),
            traffic,
            balancer,
            threshold: 0.0,
            defers_batch,
            last_shortage: Cause::GpuCompute,
        };
        for pool in [RESERVED, BULK] {
            fleet.pools[pool].grow_to(u32::MAX, system.start_s(), 0.0);
        }
        if can_start(system, system.start_s()) {
            fleet.start_burst_pool(system);
        }
        let ready = f64::from(fleet.pools[RESERVED].ready() + fleet.pools[BURST].ready());
        let (capacity, need) =
            (Capacity::new(&settings.deployment, settings.target.tpot_ms), fleet.traffic.need());
        fleet.served = TokenRate::new(scaling, &capacity, system.mix, scaling.interval_s, need.min(ready));
        fleet.set_threshold(system);
        fleet
    }

    fn start_burst_pool(&mut self, system: &System) {
        let (start_s, origin_s) = (system.start_s(), system.origin_s());
        let Some(start) = &system.start else {
            let (need, reserved) = (self.traffic.need(), self.pools[RESERVED].ready());
            let count = self.scaler.begin(start_s, need, reserved, scheduled(system, start_s));
            return self.pools[BURST].grow_to(count, start_s, 0.0);
        };
        let burst = &mut self.pools[BURST];
        burst.grow_to(start.ready_burst_replicas, start_s, 0.0);
        for (ready_s, replicas) in &start.orders {
            burst.grow_to(burst.size() + replicas, start_s, (ready_s - origin_s - start_s).max(0.0));
        }
        self.scaler.resume(
            burst.size(),
            start.highs.iter().map(|(time_s, replicas)| (time_s - origin_s, *replicas)),
        );
    }

    /// Whether it is batch work that goes to `batch_queue` rather than through the router.
    #[inline(always)]
    pub fn defers(&self, request: &Request) -> bool {
        self.defers_batch && request.class == Class::Batch
    }

    #[inline(always)]
    pub fn has_backlog(&self) -> bool {
        self.queue.len() + self.batch_queue.len() > 0
    }

    pub fn has_bulk_pool(&self) -> bool {
        self.pools[BULK].cap() > 0
    }

    /// Whether it has, or may come to have, replicas that take any request.
    pub fn exists(&self) -> bool {
        self.pools[RESERVED].cap() + self.pools[BURST].cap() > 0
    }

    /// The tier of the run that ends first, and the bits of its time, rounded up a little. Those sort as the times do,
    /// and a browser chooses between two whole numbers without a branch.
    #[inline(always)]
    pub fn next_due(&self) -> (usize, u64) {
        let of = |tier: usize| (tier, self.pools[tier].by_due.least_rounded_up());
        let earlier =
            |first: (usize, u64), other: (usize, u64)| if other.1 < first.1 { other } else { first };
        earlier(earlier(of(RESERVED), of(BURST)), of(BULK))
    }

    /// The first tier that is under the router's threshold and can start a request.
    #[inline(always)]
    pub fn preferred(&self) -> Option<usize> {
        let is_open = |tier: &usize| {
            let pool = &self.pools[*tier];
            f64::from(pool.outstanding()) < self.threshold * f64::from(pool.ready()) && pool.has_room()
        };
        [RESERVED, BURST].into_iter().find(is_open)
    }

    /// The tier with the least loaded replica that can start a request, whatever the threshold.
    #[inline(always)]
    pub fn least_loaded(&self) -> Option<usize> {
        let tier = usize::from(self.pools[BURST].load_rank() < self.pools[RESERVED].load_rank());
        self.pools[tier].has_room().then_some(tier)
    }

    /// Gives a request to a replica. `tier` has room, though a router that does not go by load may choose another.
    #[inline(never)]
    pub fn submit(&mut self, tier: usize, request: &Request, now_s: f64) {
        if let Some(due) = self.submit_unranked(tier, request, now_s) {
            self.rank(due);
        }
    }

    /// As [`Self::submit`]. If it returns a run's new end, the caller must either end that run or [`Self::rank`] it.
    #[inline(always)]
    pub fn submit_unranked(&mut self, tier: usize, request: &Request, now_s: f64) -> Option<Due> {
        if let Some(balancer) = &mut self.balancer {
            balancer.submit(&mut self.pools, tier, *request, now_s);
            return None;
        }
        let (replica, time_s) = self.pools[tier].submit_unranked(request, now_s);
        Some(Due { tier, replica, time_s })
    }

    #[inline(always)]
    pub fn rank(&mut self, due: Due) {
        self.pools[due.tier].rank(due.replica);
    }

    /// The requests on the GPUs and queued for them, less `each` for each replica.
    #[inline(always)]
    fn excess(&self, each: f64) -> f64 {
        let [reserved, burst, _] = &self.pools;
        let held = f64::from(reserved.outstanding() + burst.outstanding() + self.queue.len() as u32);
        held - each * f64::from(reserved.ready() + burst.ready())
    }

    #[inline(always)]
    fn holds_under(&self, each: f64) -> bool {
        self.excess(each) < 0.0
    }

    /// Whether it holds a request that the router would have sent on.
    pub fn is_over_threshold(&self) -> bool {
        self.excess(self.threshold) >= 1.0
    }

    pub fn is_under_threshold(&self) -> bool {
        self.holds_under(self.threshold)
    }

    /// Whether use has reached 100%: one more request would take a replica past the TPOT target.
    pub fn is_fully_used(&self) -> bool {
        !self.holds_under(self.useful_batch())
    }

    /// Whether every place that the batch and memory limits allow is taken.
    pub fn is_full(&self) -> bool {
        !self.holds_under(self.traffic.largest_batch)
    }

    /// What the GPUs lack when a request is slow on them now.
    pub fn shortage(&self) -> Cause {
        let burst = &self.pools[BURST];
        if burst.ready() < burst.cap() && self.is_fully_used() {
            Cause::ProvisioningLag
        } else if self.traffic.point.bound_by == Bound::KvMemory || self.traffic.point.kv_share > 0.9 {
            Cause::KvMemory
        } else {
            Cause::GpuCompute
        }
    }

    /// The shortage at the last poll, for a request that was slow without ever being held up.
    #[inline(always)]
    pub fn last_shortage(&self) -> Cause {
        self.last_shortage
    }

    #[inline(always)]
    pub fn count_arrival(&mut self, request: &Request) {
        self.traffic.arrived += request.load();
    }

    /// Takes in the traffic since the last poll, and resizes the burst pool.
    pub fn poll(&mut self, system: &System, now_s: f64) {
        self.traffic.poll(self.balancer.as_ref().and_then(|balancer| balancer.cached_share()));
        self.set_threshold(system);
        self.last_shortage = self.shortage();
        if self.pools[BURST].cap() == 0 {
            return;
        }
        let (need, backlog) = match &mut self.served {
            Some(served) => {
                let [reserved, burst] =
                    [RESERVED, BURST].map(|pool| std::mem::take(&mut self.pools[pool].tokens));
                let [read, written] = [0, 1].map(|kind| (reserved[kind] + burst[kind]) as f64);
                let counted_s = served.metric.replica_s(Tokens { read, written });
                served.poll(counted_s, self.queue.len() as f64)
            }
            None => (self.traffic.need(), self.backlog_of_demand(system)),
        };
        let (reserved, size) = (self.pools[RESERVED].ready(), self.pools[BURST].size());
        let reading = (self.trend.expect(need), backlog);
        let wanted = self.scaler.poll(now_s, reading, reserved, size, scheduled(system, now_s));
        if wanted < size {
            self.pools[BURST].shrink_to(wanted, now_s);
        } else if wanted > size && can_start(system, now_s) {
            self.pools[BURST].grow_to(wanted, now_s, system.settings.fleet.provisioning_s());
        }
    }

    /// The replicas that would work off both queues in time.
    fn backlog_of_demand(&self, system: &System) -> f64 {
        let (settings, deferred) =
            (&system.settings, if self.has_bulk_pool() { 0 } else { self.batch_queue.len() });
        let batch_catch_up_s =
            autoscaler::batch_catch_up_s(settings.target_s(Class::Batch).0, settings.autoscaler.interval_s);
        let waiting_per_s = self.queue.len() as f64 * settings.autoscaler.catch_up_per_s();
        self.traffic.replicas_for(waiting_per_s + deferred as f64 / batch_catch_up_s)
    }

    fn useful_batch(&self) -> f64 {
        router::useful_batch(&self.traffic.point, self.traffic.largest_batch)
    }

    fn set_threshold(&mut self, system: &System) {
        self.threshold = system.routing.requests_held(self.useful_batch(), self.traffic.point.requests_per_s);
        // A replica's own queue knows no timeout, so it is kept to what starts in half of that time.
        let queue = 0.5 * system.settings.overload.timeout_s * self.traffic.point.requests_per_s;
        let batch = self.traffic.largest_batch;
        self.balancer.iter_mut().for_each(|balancer| balancer.set_limits(batch, batch + queue));
    }
}

fn scheduled(system: &System, now_s: f64) -> u32 {
    let (schedule, provisioning_s) =
        (&system.settings.autoscaler.prewarm, system.settings.fleet.provisioning_s());
    if schedule.is_empty() {
        return 0;
    }
    autoscaler::scheduled(
        schedule,
        provisioning_s,
        system.demand.timeline.clock.second_of_week(system.origin_s() + now_s),
    )
}

fn can_start(system: &System, now_s: f64) -> bool {
    let range_s = system.faults.no_burst.map(|range_s| system.local(range_s));
    range_s.is_none_or(|(from_s, to_s)| !(from_s..to_s).contains(&now_s))
}
