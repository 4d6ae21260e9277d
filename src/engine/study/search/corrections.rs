//! How far a quick evaluation was off where a better one is known, carried over to the designs nearby.

use super::space::{BURST, Point, RESERVED, ROUTING, UNITS};

/// What is known of no design in particular counts like a design this far away.
const PRIOR_DISTANCE: f64 = 2.0;

/// A month's cost, and the share of requests that miss.
#[derive(Debug, Clone, Copy)]
pub struct Figures {
    pub cost: f64,
    pub missed: f64,
}

/// A design, with its figures on the sample. Those tell designs that behave alike, whatever their caps and rules.
pub type Place = (Point, Figures);

pub struct Corrections {
    /// Each with the logarithms of the better figures over the quick ones.
    known: Vec<(Place, Figures)>,
    prior_missed: f64,
    /// Added to both shares before they are divided, since tiny ones say little.
    floor: f64,
}

impl Corrections {
    /// Until more is known, `missed_times` as many requests are taken to miss.
    pub fn new(missed_times: f64, limit: f64) -> Self {
        Self { known: Vec::new(), prior_missed: libm::log(missed_times), floor: 0.1 * limit }
    }

    pub fn learn(&mut self, place: Place, quick: Figures, better: Figures) {
        let cost = libm::log((better.cost + 1.0) / (quick.cost + 1.0));
        let missed = libm::log((better.missed + self.floor) / (quick.missed + self.floor));
        self.known.push((place, Figures { cost, missed }));
    }

    pub fn forget(&mut self) {
        self.known.clear();
    }

    pub fn knows(&self, key: Point) -> bool {
        self.known.iter().any(|((known, _), _)| *known == key)
    }

    /// By inverse distance weighting, which is exact where the better figures are known.
    pub fn apply(&self, place: Place, quick: Figures) -> Figures {
        if self.known.is_empty() && self.prior_missed == 0.0 {
            return quick;
        }
        let mut weights = 1.0 / (PRIOR_DISTANCE * PRIOR_DISTANCE);
        let (mut cost, mut missed) = (0.0, self.prior_missed * weights);
        for (known, logs) in &self.known {
            let weight =
                1.0 / (self.squared_distance(place, *known) + if place.0 == known.0 { 1e-12 } else { 1e-6 });
            (weights, cost, missed) =
                (weights + weight, cost + weight * logs.cost, missed + weight * logs.missed);
        }
        Figures {
            cost: (quick.cost + 1.0) * libm::exp(cost / weights) - 1.0,
            missed: ((quick.missed + self.floor) * libm::exp(missed / weights) - self.floor).max(0.0),
        }
    }

    /// A quarter more reserved replicas or units, a tenth more cost and twice the misses are each a distance of about one.
    fn squared_distance(&self, (a, of_a): Place, (b, of_b): Place) -> f64 {
        let relative = |a: f64, b: f64, floor: f64| (a - b) / (a.max(b) + floor);
        let is_alike = relative(of_a.cost, of_b.cost, 1.0).abs() < 1e-3;
        let parts = [
            5.0 * relative(a[RESERVED] as f64, b[RESERVED] as f64, 1.0),
            if a[ROUTING].min(b[ROUTING]) < 0 || is_alike {
                0.0
            } else {
                (a[ROUTING] - b[ROUTING]) as f64 / 8.0
            },
            f64::from((a[BURST] == 0) != (b[BURST] == 0)),
            10.0 * relative(of_a.cost, of_b.cost, 1.0),
            2.0 * relative(of_a.missed, of_b.missed, self.floor),
        ];
        let units = a[UNITS..].iter().zip(&b[UNITS..]).filter(|(a, b)| a != b);
        let units = units.map(|(a, b)| 5.0 * relative(*a as f64, *b as f64, 1.0));
        parts.into_iter().chain(units).map(|part| part * part).sum()
    }
}
