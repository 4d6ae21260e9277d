//! Demand by the sizing window, and which windows count.

use super::{Assumption, Demand, Load, Timeline};
use crate::engine::stats::ratio;

/// Demand by the sizing window. A step that is missing or only partly covered does not count.
#[derive(Debug, Clone, PartialEq)]
pub struct Windows {
    pub timeline: Timeline,
    /// One for each window, all classes together.
    pub loads: Vec<Load>,
    /// Whether each window counts toward percentiles. At least one does.
    pub counted: Vec<bool>,
}

impl Windows {
    /// Takes each step as a window. If none is whole, the fullest stands in for one, and that is noted.
    pub fn of(demand: &mut Demand) -> Self {
        let mut windows =
            Self { timeline: demand.timeline.clone(), loads: demand.loads(), counted: demand.whole_steps() };
        if !windows.counted.contains(&true) {
            extend_fullest(demand, &mut windows);
        }
        windows
    }

    /// The loads of the windows that count.
    pub fn counted_loads(&self) -> impl Iterator<Item = Load> {
        self.loads.iter().zip(&self.counted).filter(|(_, counted)| **counted).map(|(load, _)| *load)
    }

    /// The busiest window's tokens over the mean window's.
    pub fn peak_over_mean(&self) -> f64 {
        let tokens = || self.counted_loads().map(|load| load.tokens());
        ratio(tokens().fold(0.0, f64::max) * tokens().count() as f64, tokens().sum())
    }
}

fn extend_fullest(demand: &mut Demand, windows: &mut Windows) {
    let shares = demand.coverage().into_iter().enumerate();
    let Some((step, share)) = shares.max_by(|a, b| a.1.total_cmp(&b.1)) else { return };
    let factor = if share > 0.0 { 1.0 / share } else { 1.0 };
    windows.counted[step] = true;
    windows.loads[step] = windows.loads[step] * factor;
    let window_s = f64::from(demand.timeline.step_s);
    demand.assumptions.push(Assumption::NoWholeWindow { covered_s: window_s * share.max(0.0) });
}
