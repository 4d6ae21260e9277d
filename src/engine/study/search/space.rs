//! The designs that a search may choose from, as points on five ladders and those of any provisioned throughput.

use std::{cell::RefCell, collections::BTreeMap};

use super::ladders::{Ladders, MOST_LADDERS, Rungs};
use crate::engine::{
    design::{BurstPool, Design, FleetSize, Pools, Purchase},
    scenario::settings::{MAX_REPLICAS, whole_replicas},
    serving::{autoscaler::Scaling, router::Routing, settings::RouteBy},
    study::headroom::Ceiling,
    workload::Workload,
};

pub const RESERVED: usize = 0;
pub const BURST: usize = 1;
pub const ROUTING: usize = 2;
pub const TARGET_USE: usize = 3;
pub const HOLD: usize = 4;
/// Where the ladders of units begin.
pub const UNITS: usize = 5;

/// The reserved count in nodes, the burst cap, and a rung on each ladder of rules and of units.
pub type Point = [i64; UNITS + MOST_LADDERS];

const THRESHOLDS: [f64; 11] = [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 1.0];
/// As parts of the time to the first token.
const WAITS: [f64; 3] = [0.1, 0.25, 0.5];
const TARGET_USES: [f64; 18] =
    [0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 1.0];
const HOLD_MINUTES: [f64; 10] = [1.0, 2.0, 5.0, 10.0, 15.0, 20.0, 30.0, 45.0, 60.0, 120.0];

pub struct Space {
    pub workload: Workload,
    pools: Pools,
    /// From sending requests on soonest to latest.
    routings: Vec<Routing>,
    target_uses: Vec<f64>,
    hold_minutes: Vec<f64>,
    /// The replicas in one step of the reserved count: a node's, or one.
    node_replicas: f64,
    most_replicas: u32,
    ladders: Ladders,
    /// By the units beside them: the fewest replicas that keep today's use of the ceiling under the Urgent level, and
    /// under the Order level.
    fewest_replicas: RefCell<BTreeMap<Purchase, [u32; 2]>>,
    /// Where the rules are as most fleets have them.
    usual: Point,
}

impl Space {
    /// What the scenario leaves open.
    pub fn new(workload: &Workload) -> Self {
        let settings = workload.settings();
        let (router, scaler) = (&settings.router, &settings.autoscaler);
        let given_or =
            |given: Option<f64>, ladder: &[f64]| given.map_or_else(|| ladder.to_vec(), |given| vec![given]);
        let by_use = given_or(router.use_threshold, &THRESHOLDS)
            .into_iter()
            .map(|threshold| Routing::Use { threshold });
        let waits_ms = WAITS.map(|part| (part * settings.target.ttft_ms).round().min(3.6e6));
        let by_wait = given_or(router.max_wait_ms, &waits_ms)
            .into_iter()
            .map(|max_wait_ms| Routing::Wait { max_wait_ms });
        let node =
            f64::from(settings.fleet.gpus_per_node.unwrap_or(1)) / f64::from(settings.deployment.gpus());
        let holds: Vec<f64> =
            HOLD_MINUTES.into_iter().filter(|minutes| scaler.can_hold_for(*minutes)).collect();
        let space = Self {
            usual: Point::default(),
            pools: Pools::given(workload),
            routings: match router.given_by() {
                Some(RouteBy::Use) => by_use.collect(),
                Some(RouteBy::Wait) => by_wait.collect(),
                None => by_use.chain(by_wait).collect(),
            },
            target_uses: given_or(scaler.target_use, &TARGET_USES),
            hold_minutes: given_or(scaler.scale_down_minutes, &holds),
            node_replicas: node.max(1.0),
            most_replicas: whole_replicas(200.0 * workload.need.ranked.max() + 100.0),
            ladders: Ladders::new(workload),
            fewest_replicas: RefCell::default(),
            workload: workload.clone(),
        };
        space.with_usual_rules()
    }

    /// `None` unless the scenario leaves both pools open.
    pub fn without_burst(workload: &Workload) -> Option<Self> {
        let is_open = Pools::given(workload) == Pools { committed_replicas: None, burst: BurstPool::Open };
        is_open
            .then(|| Self::new(&workload.with_terms(|settings| settings.fleet.max_burst_replicas = Some(0))))
    }

    fn with_usual_rules(self) -> Self {
        let settings = self.workload.settings();
        Self { usual: self.point(&Design::new(settings, self.pools.fleet(settings, 0, 0)), 1.0), ..self }
    }

    /// How far the rules that act are from the usual ones.
    pub fn unusual_rungs(&self, point: Point) -> i64 {
        let key = self.key(point);
        let acting = [ROUTING, TARGET_USE, HOLD].into_iter().filter(|ladder| key[*ladder] >= 0);
        acting.map(|ladder| (key[ladder] - self.usual[ladder]).abs()).sum()
    }

    /// With a design's routing and its hold before scaling down, which change little when an input does.
    pub fn near(mut self, design: &Design) -> Self {
        let point = self.point(design, 1.0);
        self.routings = vec![self.routings[point[ROUTING] as usize]];
        self.hold_minutes = vec![self.hold_minutes[point[HOLD] as usize]];
        self.with_usual_rules()
    }

    /// For a first figure: with the rules of the first start, and where there is an API also the latest routing, which
    /// spares it most.
    pub fn coarse(self) -> Self {
        let has_api = !self.workload.settings().providers.is_empty();
        let (start, latest) = (self.design(self.starts()[0]), self.routings.last().copied());
        let mut space = self.near(&start);
        space.routings.extend(latest.filter(|latest| has_api && *latest != space.routings[0]));
        space
    }

    /// With the scenario's own rules, or else the usual ones.
    pub fn with_given_rules(mut self) -> Self {
        let given = Design::new(self.workload.settings(), self.pools.fleet(self.workload.settings(), 0, 0));
        self.routings = vec![given.routing];
        (self.target_uses, self.hold_minutes) =
            (vec![given.scaling.target_use], vec![given.scaling.scale_down_minutes]);
        self.with_usual_rules()
    }

    pub fn design(&self, point: Point) -> Design {
        let settings = self.workload.settings();
        let committed = ((point[RESERVED] as f64 * self.node_replicas) as u32).min(MAX_REPLICAS);
        let spares = if self.node_replicas > 1.0 { settings.fleet.spare_replicas } else { 0 };
        let fleet = self.pools.fleet(settings, committed.saturating_sub(spares), point[BURST] as u32);
        let fleet = FleetSize { provisioned: self.ladders.purchase(&point[UNITS..]), ..fleet };
        let scaling = Scaling {
            target_use: self.target_uses[point[TARGET_USE] as usize],
            scale_down_minutes: self.hold_minutes[point[HOLD] as usize],
        };
        Design { routing: self.routings[point[ROUTING] as usize], scaling, ..Design::new(settings, fleet) }
            .with_fleet(settings, fleet)
    }

    /// The nearest point that is allowed.
    pub fn allowed(&self, point: Point) -> Point {
        let most = i64::from(self.most_replicas);
        let tops = [
            if self.pools.committed_replicas.is_some() { 0 } else { most },
            if self.pools.burst == BurstPool::Open { most } else { 0 },
            self.routings.len() as i64 - 1,
            self.target_uses.len() as i64 - 1,
            self.hold_minutes.len() as i64 - 1,
        ];
        let own = std::array::from_fn(|ladder| point[ladder].clamp(0, tops[ladder]));
        let mut point = joined(own, self.ladders.allowed(&point[UNITS..]));
        // GPUs that are signed for cost the same unused.
        let signed = f64::from(FleetSize::signed_replicas(self.workload.settings())) / self.node_replicas;
        point[RESERVED] = point[RESERVED].max(signed as i64).min(tops[RESERVED]);
        let design = self.design(point);
        let (fleet, highest) = (design.fleet, design.highest_target_use(self.workload.settings()));
        if design.scales() {
            let top = self.target_uses.iter().rposition(|target_use| *target_use <= highest).unwrap_or(0);
            point[TARGET_USE] = point[TARGET_USE].min(top as i64);
        }
        let [least_replicas, _] = self.fewest_replicas(fleet.provisioned);
        if fleet.max_replicas() >= least_replicas {
            return point;
        }
        if tops[BURST] > 0 {
            point[BURST] += i64::from(least_replicas - fleet.max_replicas());
        } else if tops[RESERVED] > 0 {
            let burst = if let BurstPool::Replicas(replicas) = self.pools.burst { replicas } else { 0 };
            let spares =
                if self.node_replicas > 1.0 { 0 } else { self.workload.settings().fleet.spare_replicas };
            point[RESERVED] =
                (f64::from(least_replicas.saturating_sub(burst + spares)) / self.node_replicas).ceil() as i64;
        } else if !self.ladders.is_empty() {
            point = self.with_enough_units(point, fleet.max_replicas());
        }
        point
    }

    /// With the first provider's units raised until so many replicas keep under the Urgent level.
    fn with_enough_units(&self, point: Point, replicas: u32) -> Point {
        let raised = |times: f64| {
            let ample = joined([0; UNITS], self.ladders.ample(times));
            std::array::from_fn(|ladder| point[ladder].max(ample[ladder]))
        };
        let (mut low, mut high) = (0.0, 2.0 / self.workload.settings().alerts.urgent_level.max(0.01));
        for _ in 0..12 {
            let middle = f64::midpoint(low, high);
            let point: Point = raised(middle);
            let [least_replicas, _] = self.fewest_replicas(self.ladders.purchase(&point[UNITS..]));
            if replicas >= least_replicas { high = middle } else { low = middle }
        }
        raised(high)
    }

    fn fewest_replicas(&self, purchase: Purchase) -> [u32; 2] {
        *self.fewest_replicas.borrow_mut().entry(purchase).or_insert_with(|| {
            let (ceiling, alerts) =
                (Ceiling::with_units(&self.workload, purchase), &self.workload.settings().alerts);
            [alerts.urgent_level, alerts.order_level]
                .map(|level| ceiling.fewest_replicas_under(level).unwrap_or(0))
        })
    }

    /// Whether a fleet raises no Order alert.
    pub fn is_calm(&self, fleet: FleetSize) -> bool {
        fleet.max_replicas() >= self.fewest_replicas(fleet.provisioned)[1]
    }

    /// See [`Ladders::moves`].
    pub fn unit_moves(&self, point: Point) -> impl Iterator<Item = (Point, i64)> {
        self.ladders.moves(&point[UNITS..]).into_iter().map(|(rungs, size)| (joined([0; UNITS], rungs), size))
    }

    /// The point with rules that have nothing to act on set to -1, so that designs that behave alike are one.
    pub fn key(&self, mut point: Point) -> Point {
        let design = self.design(point);
        if !design.routes(self.workload.settings()) {
            point[ROUTING] = -1;
        }
        if !design.scales() {
            (point[TARGET_USE], point[HOLD]) = (-1, -1);
        }
        point
    }

    /// The point nearest to a design with `scale` times its replicas and units.
    pub fn point(&self, design: &Design, scale: f64) -> Point {
        let nearest = |rungs: &mut dyn Iterator<Item = f64>, value: f64| {
            (0..)
                .zip(rungs)
                .min_by(|a, b| (a.1 - value).abs().total_cmp(&(b.1 - value).abs()))
                .map_or(0, |(rung, _)| rung)
        };
        let lateness = |routing: &Routing| routing.requests_held(1.0, 1.0);
        let reserved = if self.node_replicas > 1.0 {
            design.fleet.reserved_replicas
        } else {
            design.fleet.committed_replicas
        };
        let own = [
            (f64::from(reserved) * scale / self.node_replicas).round() as i64,
            (f64::from(design.fleet.max_burst_replicas) * scale).round() as i64,
            nearest(&mut self.routings.iter().map(lateness), lateness(&design.routing)),
            nearest(&mut self.target_uses.iter().copied(), design.scaling.target_use),
            nearest(&mut self.hold_minutes.iter().copied(), design.scaling.scale_down_minutes),
        ];
        self.allowed(joined(own, self.ladders.rungs(design.fleet.provisioned, scale)))
    }

    /// One for each kind of plan: some reserved and the rest on demand, all reserved, and where there is an API,
    /// some reserved with the rest sent there, and everything sent there, by the token or on units.
    pub fn starts(&self) -> Vec<Point> {
        let (settings, need) = (self.workload.settings(), &self.workload.need.ranked);
        // With instant provisioning, a reserved replica pays when it is needed for more than 1 - discount of the time.
        let (base, peak) =
            (need.percentile(100.0 * settings.fleet.reserved_discount) / 0.8, need.max() / 0.7);
        let with_api = [(base, 0.0), (0.0, 0.0)].into_iter().filter(|_| !settings.providers.is_empty());
        let start = |((reserved, burst), rungs): ((f64, f64), Rungs)| {
            let fleet = self.pools.fleet(settings, whole_replicas(reserved), whole_replicas(burst));
            let fleet = FleetSize { provisioned: self.ladders.purchase(&rungs), ..fleet };
            let scaling = Scaling { target_use: 0.7, scale_down_minutes: 15.0 };
            self.point(
                &Design { routing: Routing::Use { threshold: 0.8 }, scaling, ..Design::new(settings, fleet) },
                1.0,
            )
        };
        let mut starts = Vec::new();
        let no_units =
            [(base, 1.5 * peak), (peak, 0.0)].into_iter().chain(with_api).map(|it| (it, Rungs::default()));
        let on_units = self.ladders.starts().into_iter().map(|rungs| ((0.0, 0.0), rungs));
        for point in no_units.chain(on_units).map(start) {
            if !starts.contains(&point) {
                starts.push(point);
            }
        }
        starts
    }

    /// The mean need reserved, and burst replicas for five times the need of the moment.
    pub fn wide_margin(&self) -> Point {
        let (settings, need) = (self.workload.settings(), &self.workload.need.ranked);
        let fleet = self.pools.fleet(settings, whole_replicas(need.mean()), whole_replicas(2.0 * need.max()));
        let scaling = Scaling { target_use: 0.2, scale_down_minutes: settings.fleet.provisioning_minutes };
        self.point(
            &Design { routing: Routing::Use { threshold: 0.8 }, scaling, ..Design::new(settings, fleet) },
            1.0,
        )
    }

    /// With `times` the peak's need in the first pool that is open and in units, and the burst pool kept at its fullest.
    pub fn ample(&self, times: f64) -> Point {
        let (settings, replicas) =
            (self.workload.settings(), whole_replicas(times * self.workload.need.ranked.max()));
        let fleet = self.pools.fleet(
            settings,
            replicas,
            if self.pools.committed_replicas.is_some() { replicas } else { 0 },
        );
        let fleet = FleetSize { provisioned: self.ladders.purchase(&self.ladders.ample(times)), ..fleet };
        let scaling = Scaling { target_use: 1.0 / times, scale_down_minutes: f64::from(u16::MAX) };
        self.point(
            &Design { routing: Routing::Use { threshold: 0.8 }, scaling, ..Design::new(settings, fleet) },
            1.0,
        )
    }

    /// The burst replicas that take the place of one step of the reserved count.
    pub fn node_replicas(&self) -> i64 {
        self.node_replicas.round() as i64
    }
}

fn joined(own: [i64; UNITS], rungs: Rungs) -> Point {
    std::array::from_fn(|ladder| if ladder < UNITS { own[ladder] } else { rungs[ladder - UNITS] })
}
