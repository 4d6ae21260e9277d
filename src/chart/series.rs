//! One named run of values and the form that it is drawn in.

use super::Ink;
use crate::engine::demand::Timeline;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Line,
    Area,
    Bars,
    Points,
}

/// Lines and areas take their points in rising order of x. A value that is not finite is a gap.
#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    pub name: String,
    pub ink: Ink,
    pub form: Form,
    pub points: Vec<(f64, f64)>,
    /// Where each point's area or bar begins; empty for zero.
    pub floors: Vec<f64>,
    /// Text beside each point or bar; empty for none.
    pub labels: Vec<String>,
    pub stacked: bool,
    pub stepped: bool,
    pub dashed: bool,
}

impl Series {
    fn new(
        name: impl Into<String>,
        ink: Ink,
        form: Form,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        Self {
            name: name.into(),
            ink,
            form,
            points: points.into_iter().collect(),
            floors: Vec::new(),
            labels: Vec::new(),
            stacked: false,
            stepped: false,
            dashed: false,
        }
    }

    pub fn line(name: impl Into<String>, ink: Ink, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(name, ink, Form::Line, points)
    }

    pub fn area(name: impl Into<String>, ink: Ink, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(name, ink, Form::Area, points)
    }

    pub fn points(name: impl Into<String>, ink: Ink, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(name, ink, Form::Points, points)
    }

    /// One bar for each category, in order. Several series stand side by side unless stacked.
    pub fn bars(name: impl Into<String>, ink: Ink, values: impl IntoIterator<Item = f64>) -> Self {
        Self::new(name, ink, Form::Bars, (0..).map(f64::from).zip(values))
    }

    /// Bars that each run from one value to another, as in a waterfall.
    pub fn floating_bars(
        name: impl Into<String>,
        ink: Ink,
        spans: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        let (floors, values): (_, Vec<f64>) = spans.into_iter().unzip();
        Self { floors, ..Self::bars(name, ink, values) }
    }

    /// A pale area between a low and a high value at each x.
    pub fn band(name: impl Into<String>, ink: Ink, spans: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        let (floors, points): (_, Vec<_>) = spans.into_iter().map(|(x, low, high)| (low, (x, high))).unzip();
        Self { floors, ..Self::area(name, ink, points) }
    }

    /// Pairs each value with the start of its step.
    pub fn over(timeline: &Timeline, values: impl IntoIterator<Item = f64>) -> Vec<(f64, f64)> {
        values.into_iter().enumerate().map(|(step, value)| (timeline.time_s(step), value)).collect()
    }

    /// Sets it on top of the stacked series before it, which must have the same x values.
    pub fn stacked(self) -> Self {
        Self { stacked: true, ..self }
    }

    /// Holds each value until the next x.
    pub fn stepped(self) -> Self {
        Self { stepped: true, ..self }
    }

    pub fn dashed(self) -> Self {
        Self { dashed: true, ..self }
    }

    pub fn labelled(self, labels: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { labels: labels.into_iter().map(Into::into).collect(), ..self }
    }

    /// Where the series ends: the last step is as long as the one before it.
    pub(super) fn end_x(&self) -> Option<f64> {
        match self.points[..] {
            [.., (before, _), (last, _)] if self.stepped => Some(last + (last - before)),
            _ => self.points.last().map(|(x, _)| *x),
        }
    }
}

/// A point with the range of values that it covers once stacks are added up.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Extent {
    pub x: f64,
    pub floor: f64,
    pub top: f64,
}

/// Each series' extents. Negative values stack downward from zero.
pub(super) fn stack(all: &[Series]) -> Vec<Vec<Extent>> {
    let mut heights: Vec<[f64; 2]> = Vec::new();
    let mut extents_of = |series: &Series| {
        if series.stacked && heights.len() < series.points.len() {
            heights.resize(series.points.len(), [0.0; 2]);
        }
        let extent = |(index, &(x, value)): (usize, &(f64, f64))| {
            if !series.stacked || !value.is_finite() {
                return Extent { x, floor: series.floors.get(index).copied().unwrap_or(0.0), top: value };
            }
            let height = &mut heights[index][usize::from(value < 0.0)];
            let floor = std::mem::replace(height, *height + value);
            Extent { x, floor, top: *height }
        };
        series.points.iter().enumerate().map(extent).collect()
    };
    all.iter().map(&mut extents_of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stack_adds_up_and_leaves_other_series_alone() {
        let stacked = |values: [f64; 2]| Series::bars("", Ink::Api, values).stacked();
        let all = [stacked([1.0, 2.0]), Series::bars("", Ink::Api, [9.0, 9.0]), stacked([3.0, -4.0])];
        let spans: Vec<Vec<_>> =
            stack(&all).iter().map(|series| series.iter().map(|at| (at.floor, at.top)).collect()).collect();
        assert_eq!(spans, [[(0.0, 1.0), (0.0, 2.0)], [(0.0, 9.0), (0.0, 9.0)], [(1.0, 4.0), (0.0, -4.0)]]);
    }
}
