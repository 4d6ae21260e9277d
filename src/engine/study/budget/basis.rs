//! The plan for month 1, from which the later months are worked out.

use std::cell::OnceCell;

use super::{calibration::Calibration, level::Level};
use crate::engine::{
    design::Purchase,
    study::evaluator::{Evaluator, Outcome},
};

pub struct Basis<'a> {
    pub evaluator: &'a Evaluator,
    pub plan: Outcome,
    /// It takes several evaluations, which a budget of twelve like months can do without.
    calibration: OnceCell<Calibration>,
}

impl<'a> Basis<'a> {
    pub fn new(evaluator: &'a Evaluator, plan: &Outcome, known: Option<Calibration>) -> Self {
        Self { evaluator, plan: *plan, calibration: known.map(OnceCell::from).unwrap_or_default() }
    }

    pub fn calibration(&self) -> Calibration {
        *self.calibration.get_or_init(|| Calibration::new(self.evaluator, &self.plan))
    }

    pub fn known_calibration(&self) -> Option<Calibration> {
        self.calibration.get().copied()
    }

    /// So many times the demand, under the plan's rules and with these units.
    pub fn level(&self, times: f64, units: Purchase) -> Level {
        Level::new(&self.evaluator.flow, times, self.plan.design.with_units(units), self.calibration())
    }
}
