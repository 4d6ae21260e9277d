//! What overlays take their default sizes and times from.

use crate::engine::{
    demand::{Demand, Load, day::DAY_S},
    stats::ratio,
};

/// Figures of the demand before overlays. They are taken from its own steps, so that the estimate
/// and the simulation place and size an overlay alike.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Baseline {
    /// A mean day's load.
    pub day: Load,
    /// When the busiest step begins.
    pub busiest_s: f64,
    pub median_customer_share: Option<f64>,
}

impl Baseline {
    pub fn of(demand: &Demand, median_customer_share: Option<f64>) -> Self {
        let loads = demand.loads();
        let steps = (0..loads.len()).rev();
        let busiest = steps.max_by(|a, b| loads[*a].tokens().total_cmp(&loads[*b].tokens())).unwrap_or(0);
        Self {
            day: loads.into_iter().sum::<Load>() * ratio(DAY_S, demand.known_s()),
            busiest_s: demand.timeline.time_s(busiest).max(demand.covered_s.0),
            median_customer_share,
        }
    }

    /// A request of the sizes given, and of the demand's mean where none is.
    pub(super) fn request(&self, input_tokens: Option<f64>, output_tokens: Option<f64>) -> Load {
        let mean = self.day * ratio(1.0, self.day.requests);
        Load {
            cached_input_tokens: if input_tokens.is_none() { mean.cached_input_tokens } else { 0.0 },
            ..Load::request(
                input_tokens.unwrap_or(mean.input_tokens).max(1.0),
                output_tokens.unwrap_or(mean.output_tokens).max(1.0),
            )
        }
    }
}
