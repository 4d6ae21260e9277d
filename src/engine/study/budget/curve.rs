//! What a month costs beside its reserved GPUs, against how many of those it has.

use crate::engine::stats::{ratio, sort_by};

/// Convex and falling: each further GPU saves less than the one before. Past its last point it is level.
#[derive(Debug, Clone, PartialEq)]
pub struct Curve {
    /// GPUs and cost. The first has the fewest GPUs with which the month meets the target.
    points: Vec<(f64, f64)>,
}

impl Curve {
    /// For a month that needs so many GPUs, and gains nothing from more.
    pub fn needing(gpus: f64, cost: f64) -> Self {
        Self { points: vec![(gpus, cost)] }
    }

    /// The lower convex hull of the points, as far as it falls. `None` if there are none.
    pub fn under(mut points: Vec<(f64, f64)>) -> Option<Self> {
        sort_by(&mut points, |a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let mut hull: Vec<(f64, f64)> = Vec::new();
        for point in points {
            if hull.last().is_some_and(|last| point.1 >= last.1) {
                continue;
            }
            while let [.., before, last] = hull[..]
                && slope(before, last) >= slope(last, point)
            {
                hull.pop();
            }
            hull.push(point);
        }
        (!hull.is_empty()).then_some(Self { points: hull })
    }

    pub fn fewest_gpus(&self) -> f64 {
        self.points[0].0
    }

    /// Whether the month meets the target with so many.
    pub fn allows(&self, gpus: f64) -> bool {
        gpus >= self.fewest_gpus() * (1.0 - 1e-9)
    }

    /// With fewer GPUs than it allows, this is the cost at the fewest.
    pub fn cost(&self, gpus: f64) -> f64 {
        self.points[0].1 - self.saving(0.0, gpus, f64::INFINITY)
    }

    /// From one count to a higher, with no GPU saving more than `most`.
    pub fn saving(&self, from: f64, to: f64, most: f64) -> f64 {
        let within = |pair: &[(f64, f64)]| {
            (to.min(pair[1].0) - from.max(pair[0].0)).max(0.0) * (-slope(pair[0], pair[1])).min(most)
        };
        self.points.windows(2).map(within).sum()
    }

    pub fn not_below(&self, gpus: f64) -> Self {
        let first = (gpus.max(self.fewest_gpus()), self.cost(gpus));
        Self {
            points: [first]
                .into_iter()
                .chain(self.points.iter().copied().filter(|point| point.0 > first.0))
                .collect(),
        }
    }

    /// For so many times the demand, were everything in proportion.
    pub fn times(&self, factor: f64) -> Self {
        Self { points: self.points.iter().map(|(gpus, cost)| (gpus * factor, cost * factor)).collect() }
    }

    /// The curve of a level between two that were measured, `part` of the way from this one to the other.
    ///
    /// It merges their segments by slope (a Minkowski sum). So at any price of a GPU its best count lies that far between
    /// theirs, where averaging their costs at each count would blur the bend.
    pub fn toward(&self, other: &Self, part: f64) -> Self {
        let (own, other) = (self.times(1.0 - part).points, other.times(part).points);
        let stride = |pair: &[(f64, f64)]| (pair[1].0 - pair[0].0, pair[1].1 - pair[0].1);
        let mut strides: Vec<(f64, f64)> = own.windows(2).chain(other.windows(2)).map(stride).collect();
        strides.retain(|stride| stride.0 > 0.0);
        sort_by(&mut strides, |a, b| (a.1 / a.0).total_cmp(&(b.1 / b.0)));
        let mut points = vec![(own[0].0 + other[0].0, own[0].1 + other[0].1)];
        for (gpus, cost) in strides {
            let last = points[points.len() - 1];
            points.push((last.0 + gpus, last.1 + cost));
        }
        Self { points }
    }
}

fn slope(from: (f64, f64), to: (f64, f64)) -> f64 {
    ratio(to.1 - from.1, to.0 - from.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_above_the_hull_and_past_its_lowest_are_left_out() {
        let curve = Curve::under(vec![(4.0, 10.0), (0.0, 50.0), (2.0, 45.0), (6.0, 12.0)]).unwrap();
        assert_eq!([0.0, 2.0, 4.0, 9.0].map(|gpus| curve.cost(gpus)), [50.0, 30.0, 10.0, 10.0]);
    }

    #[test]
    fn halfway_to_three_times_the_demand_is_twice_the_demand() {
        let curve = Curve::under(vec![(1.0, 40.0), (2.0, 16.0), (4.0, 0.0)]).unwrap();
        let (between, twice) = (curve.toward(&curve.times(3.0), 0.5), curve.times(2.0));
        assert_eq!(between.fewest_gpus(), 2.0);
        assert!((2..10).map(f64::from).all(|gpus| between.cost(gpus) == twice.cost(gpus)));
    }
}
