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

impl Demand {
    /// Takes each step as a window. If none is whole, the fullest stands in for one, and that is noted.
    pub fn windows(&mut self) -> Windows {
        let mut windows =
            Windows { timeline: self.timeline.clone(), loads: self.loads(), counted: self.whole_steps() };
        if !windows.counted.contains(&true) {
            self.extend_fullest(&mut windows);
        }
        windows
    }

    /// Whether the data speaks for all of each step.
    pub(super) fn whole_steps(&self) -> Vec<bool> {
        self.coverage().into_iter().map(|share| share > 1.0 - 1e-9).collect()
    }

    /// The share of each step that the data speaks for.
    fn coverage(&self) -> Vec<f64> {
        let timeline = &self.timeline;
        let mut shares: Vec<f64> =
            (0..timeline.len).map(|step| timeline.share_within(step, self.covered_s)).collect();
        for &gap_s in &self.missing_s {
            let steps = shares.iter_mut().enumerate().take(timeline.step_at(gap_s.1) + 1);
            for (step, share) in steps.skip(timeline.step_at(gap_s.0)) {
                *share -= timeline.share_within(step, gap_s);
            }
        }
        shares
    }

    fn extend_fullest(&mut self, windows: &mut Windows) {
        let shares = self.coverage().into_iter().enumerate();
        let Some((step, share)) = shares.max_by(|a, b| a.1.total_cmp(&b.1)) else { return };
        let factor = if share > 0.0 { 1.0 / share } else { 1.0 };
        windows.counted[step] = true;
        windows.loads[step] = windows.loads[step] * factor;
        let window_s = f64::from(self.timeline.step_s);
        self.assumptions.push(Assumption::NoWholeWindow { covered_s: window_s * share.max(0.0) });
    }
}
