//! The best terms under a local model of the figures, which costs no simulation to search.
//!
//! Times are sums of the terms, so the model is linear in them, not in their logs; that makes it hold over
//! long steps. Queueing amplifies a change, which a power stands for.

use std::array;

use super::terms::{COUNT, PRIOR, Terms};

/// The degrees of freedom of the errors' distribution.
const FREEDOM: f64 = 3.0;

/// One figure near the terms at which it was simulated.
#[derive(Debug, Clone, Copy)]
pub(super) struct Row {
    /// The log of predicted over measured.
    pub residual: f64,
    /// The change in that log for each unit of each term.
    pub slopes: Terms,
    pub noise: f64,
}

#[derive(Debug, Clone)]
pub(super) struct LocalModel {
    pub at: Terms,
    pub rows: Vec<Row>,
    pub most: Terms,
}

/// The negative log-likelihood of Student's t, whose heavy tails keep a stalled run from bending the fit.
pub(super) fn misfit(residual: f64, noise: f64) -> f64 {
    0.5 * (FREEDOM + 1.0) * libm::log1p(residual * residual / (noise * noise * FREEDOM))
}

pub(super) fn prior_loss(terms: &Terms) -> f64 {
    PRIOR.iter().map(|belief| belief.surprise(terms)).map(|surprise| 0.5 * surprise * surprise).sum()
}

impl LocalModel {
    /// A row's residual at other terms, and its gradient in their logs.
    fn predict(&self, row: &Row, terms: &Terms) -> (f64, Terms) {
        let dot = |terms: &Terms| row.slopes.iter().zip(terms).map(|(slope, term)| slope * term).sum::<f64>();
        let before = dot(&self.at);
        let power = before.max(1.0);
        let factor = (1.0 + (dot(terms) - before) / power).max(1e-6);
        (
            row.residual + power * libm::log(factor),
            array::from_fn(|term| row.slopes[term] * terms[term] / factor),
        )
    }

    fn loss(&self, terms: &Terms) -> f64 {
        prior_loss(terms)
            + self.rows.iter().map(|row| misfit(self.predict(row, terms).0, row.noise)).sum::<f64>()
    }

    /// Levenberg-Marquardt in the logs of the terms, with the robust loss as weights.
    pub fn minimise(&self, mut terms: Terms) -> Terms {
        let (mut loss, mut damping) = (self.loss(&terms), 0.1);
        for _ in 0..40 {
            let step = self.normal_equations(&terms).solve(damping);
            let moved = |term: usize| terms[term] * libm::exp(step[term].clamp(-1.5, 1.5));
            let tried: Terms = array::from_fn(|term| moved(term).min(self.most[term]));
            let gain = loss - self.loss(&tried);
            if gain > 0.0 {
                (terms, loss, damping) = (tried, loss - gain, damping / 4.0);
            } else {
                damping = 8.0 * damping + 1.0;
            }
            if gain.abs() < 1e-4 {
                break;
            }
        }
        terms
    }

    fn normal_equations(&self, terms: &Terms) -> NormalEquations {
        let mut equations = NormalEquations::default();
        for row in &self.rows {
            let (residual, gradient) = self.predict(row, terms);
            equations.add(
                residual,
                &gradient,
                (FREEDOM + 1.0) / (FREEDOM * row.noise * row.noise + residual * residual),
            );
        }
        for belief in PRIOR {
            let mut gradient = [0.0; COUNT];
            gradient[belief.term] = 1.0 / belief.deviation;
            if let Some(other) = belief.relative_to {
                gradient[other] = -1.0 / belief.deviation;
            }
            equations.add(belief.surprise(terms), &gradient, 1.0);
        }
        // A term that presses on its bound is held there, so that the others move as if it were fixed.
        for (term, value) in terms.iter().enumerate() {
            if *value >= self.most[term] && equations.descent[term] > 0.0 {
                equations.matrix[term][term] = 1e12;
            }
        }
        equations
    }
}

#[derive(Default)]
struct NormalEquations {
    matrix: [Terms; COUNT],
    descent: Terms,
}

impl NormalEquations {
    fn add(&mut self, residual: f64, gradient: &Terms, weight: f64) {
        for ((row, descent), slope) in self.matrix.iter_mut().zip(&mut self.descent).zip(gradient) {
            *descent -= weight * slope * residual;
            row.iter_mut().zip(gradient).for_each(|(cell, other)| *cell += weight * slope * other);
        }
    }

    /// Gauss-Jordan elimination. The prior makes the matrix positive definite, so no pivot is zero.
    fn solve(mut self, damping: f64) -> Terms {
        (0..COUNT).for_each(|term| self.matrix[term][term] += damping);
        for pivot in 0..COUNT {
            let (pivot_row, pivot_descent) = (self.matrix[pivot], self.descent[pivot]);
            for other in (0..COUNT).filter(|other| *other != pivot) {
                let factor = self.matrix[other][pivot] / pivot_row[pivot];
                self.matrix[other]
                    .iter_mut()
                    .zip(pivot_row)
                    .for_each(|(cell, above)| *cell -= factor * above);
                self.descent[other] -= factor * pivot_descent;
            }
        }
        array::from_fn(|term| self.descent[term] / self.matrix[term][term])
    }
}
