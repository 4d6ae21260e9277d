//! The designs that failed in simulation, and those that need none to be known to fail too.

use super::corrections::Figures;
use crate::engine::{bill::Cost, design::Design};

/// Rent under this share of the cost counts as none, and misses within ten times this share as equal.
const SAME: f64 = 1e-3;
/// Under this missed share the flow model has not seen why a design failed.
const UNSEEN: f64 = 1e-4;

/// A design as the flow model finds it over the whole period.
#[derive(Debug, Clone, Copy)]
pub struct ByFlow {
    pub design: Design,
    pub cost: Cost,
    /// The mean over seeds. The highest is one seed's luck, which quite different designs may share.
    pub missed: f64,
}

#[derive(Default)]
pub struct Failures(Vec<(ByFlow, Figures)>);

impl Failures {
    pub fn add(&mut self, by_flow: ByFlow, simulated: Figures) {
        self.0.push((by_flow, simulated));
    }

    /// What a simulation would find, if the design reserves no more than one that failed, and either misses as many
    /// or misses more and rents nothing. Where 24 reserved replicas fail, so do 23, and so do 24 with a burst replica
    /// that always comes too late.
    pub fn foretell(&self, it: &ByFlow) -> Option<Figures> {
        let is_no_better = |failed: &ByFlow| {
            let (slack, fleets) = (SAME * failed.cost.per_month, [it.design.fleet, failed.design.fleet]);
            // Two designs in which the flow model sees no misses need have nothing else in common.
            let is_twin =
                failed.missed > UNSEEN && (it.missed - failed.missed).abs() <= 10.0 * SAME * failed.missed;
            let has_less = it.cost.burst_per_month <= slack && it.design.routing == failed.design.routing;
            fleets[0].reserved_replicas <= fleets[1].reserved_replicas
                && fleets[0].provisioned == fleets[1].provisioned
                && (is_twin || (has_less && it.missed >= failed.missed))
        };
        let (failed, simulated) = self.0.iter().find(|(failed, _)| is_no_better(failed))?;
        Some(Figures {
            cost: simulated.cost + it.cost.per_month - failed.cost.per_month,
            missed: simulated.missed + (it.missed - failed.missed).max(0.0),
        })
    }
}
