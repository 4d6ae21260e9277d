//! What a search expects of each design: the flow model on a sample of days, corrected by what it has since learnt
//! from the whole period and from simulation.

use std::collections::BTreeMap;

use super::{
    corrections::{Corrections, Figures, Place},
    preview::Preview,
    space::{Point, Space},
};

/// A burst cap costs nothing until it is used. Of equal designs, one that raises no Order alert goes first, and then
/// the smaller. These are shares of the cost.
const ALERT_PENALTY: f64 = 3e-3;
const SIZE_PENALTY: f64 = 1e-4;
/// An unusual rule has to save this share of the cost for each rung by which it is unusual.
const RULE_PENALTY: f64 = 6e-4;
/// Units of provisioned throughput have to save this share of their own price. Less is within the model's error.
pub const UNIT_PENALTY: f64 = 5e-3;
/// The standard deviation of the logarithm of simulated misses over expected ones.
const MISSED_SPREAD: f64 = 0.5;

pub struct Forecast {
    pub space: Space,
    preview: Preview,
    /// By key: the point, and its figures on the sample.
    seen: BTreeMap<Point, (Point, Figures)>,
    whole: Corrections,
    simulated: Corrections,
    /// What the corrections were made from, and whether by simulation.
    lessons: Vec<(Point, Figures, bool)>,
    earlier_ticks: usize,
    /// The missed share that a design may have.
    pub limit: f64,
}

impl Forecast {
    /// Simulation is expected to find `missed_times` the flow model's misses.
    pub fn new(space: Space, preview: Preview, limit: f64, missed_times: f64) -> Self {
        let (whole, simulated) = (Corrections::new(1.0, limit), Corrections::new(missed_times, limit));
        Self {
            space,
            preview,
            seen: BTreeMap::new(),
            whole,
            simulated,
            lessons: Vec::new(),
            earlier_ticks: 0,
            limit,
        }
    }

    /// Goes on with a better preview, and keeps what was learnt.
    pub fn replace_preview(&mut self, preview: Preview) {
        self.earlier_ticks = self.ticks();
        self.preview = preview;
        self.seen.clear();
        self.whole.forget();
        self.simulated.forget();
        for (point, figures, is_simulated) in std::mem::take(&mut self.lessons) {
            if is_simulated { self.learn_simulated(point, figures) } else { self.learn_whole(point, figures) }
        }
    }

    /// What the preview alone says.
    pub fn previewed(&mut self, point: Point) -> Figures {
        self.place(point).1
    }

    pub fn at(&mut self, point: Point) -> Figures {
        let place = self.place(point);
        self.corrected(place)
    }

    /// The steps of the flow model that have been taken so far.
    pub fn ticks(&self) -> usize {
        self.earlier_ticks + self.seen.len() * self.preview.ticks()
    }

    /// Lower is better, among designs that keep to the limit.
    pub fn merit(&self, point: Point, figures: Figures) -> f64 {
        let fleet = self.space.design(point).fleet;
        let on_units = fleet.provisioned.per_month(self.space.workload.settings());
        libm::log(figures.cost.max(0.0) + UNIT_PENALTY * on_units + 1.0)
            + if self.space.is_calm(fleet) { 0.0 } else { ALERT_PENALTY }
            + SIZE_PENALTY * libm::log1p(fleet.max_replicas().into())
            + RULE_PENALTY * self.space.unusual_rungs(point) as f64
    }

    /// The best design so far that keeps to the limit.
    pub fn cheapest(&self) -> Option<(Point, Figures)> {
        self.best_within(self.limit)
    }

    /// Of the designs under `to_beat` that have not been simulated, the one with the most saving on `cost` times its
    /// chance to pass, and that product. This is the expected improvement of Bayesian optimisation.
    pub fn most_promising(&self, cost: f64, to_beat: f64) -> Option<(Point, f64)> {
        let gain = |(point, it): (Point, Figures)| {
            let deviations = libm::log(it.missed / self.limit) / MISSED_SPREAD;
            (point, (cost - it.cost) * 0.5 * libm::erfc(deviations / std::f64::consts::SQRT_2))
        };
        let open = self.all().filter(|(point, it)| it.cost < to_beat && !self.knows_simulated(*point));
        open.map(gain).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The best of those that miss about as few as any.
    pub fn closest(&self) -> Option<(Point, Figures)> {
        let fewest = self.all().map(|(_, figures)| figures.missed).fold(f64::MAX, f64::min);
        self.best_within(1.05 * fewest + 0.05 * self.limit)
    }

    pub fn knows_whole(&self, point: Point) -> bool {
        self.whole.knows(self.space.key(point))
    }

    pub fn knows_simulated(&self, point: Point) -> bool {
        self.simulated.knows(self.space.key(point))
    }

    /// Takes in a design's figures by the flow model over the whole period.
    pub fn learn_whole(&mut self, point: Point, whole: Figures) {
        let place = self.place(point);
        self.whole.learn(place, place.1, whole);
        self.lessons.push((point, whole, false));
    }

    pub fn learn_simulated(&mut self, point: Point, simulated: Figures) {
        let place = self.place(point);
        self.simulated.learn(place, self.whole.apply(place, place.1), simulated);
        self.lessons.push((point, simulated, true));
    }

    fn place(&mut self, point: Point) -> Place {
        let (key, evaluate) =
            (self.space.key(point), || (point, self.preview.figures(&self.space.design(point))));
        (key, self.seen.entry(key).or_insert_with(evaluate).1)
    }

    fn corrected(&self, place: Place) -> Figures {
        self.simulated.apply(place, self.whole.apply(place, place.1))
    }

    fn all(&self) -> impl Iterator<Item = (Point, Figures)> {
        self.seen.iter().map(|(key, (point, quick))| (*point, self.corrected((*key, *quick))))
    }

    fn best_within(&self, limit: f64) -> Option<(Point, Figures)> {
        let within = self.all().filter(|(_, figures)| figures.missed <= limit);
        let best = within
            .map(|(point, figures)| (self.merit(point, figures), point, figures))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        best.map(|(_, point, figures)| (point, figures))
    }
}
