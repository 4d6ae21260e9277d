//! What is planned as one.

use std::sync::Arc;

use crate::engine::{scenario::Scenario, stats::ratio, workload::Workload};

/// A workload, or the workloads of a pool together.
#[derive(Debug, Clone, PartialEq)]
pub struct Unit {
    /// The workload's, or the pool's. Empty for a scenario that lists no workloads.
    pub name: String,
    /// It lists no workloads, and its providers have their prices and their shares of any limits.
    pub scenario: Arc<Scenario>,
    /// Empty for a scenario that lists no workloads.
    pub members: Vec<Member>,
    /// Whether it is a pool whose demand was added up from totals. Only its members then know who used what.
    pub is_sum: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Member {
    /// Its place in the scenario's list.
    pub index: usize,
    pub name: String,
    /// The workload by itself.
    pub scenario: Scenario,
}

impl Unit {
    pub fn is_pool(&self) -> bool {
        self.members.len() > 1
    }

    /// A pool's workloads, each on a fleet of its own that is left to the search. Empty for any other unit.
    pub fn apart(&self) -> Vec<Scenario> {
        let alone = |Member { scenario, .. }: &Member| Scenario {
            settings: scenario.settings.with_open_pools(),
            ..scenario.clone()
        };
        self.members.iter().filter(|_| self.is_pool()).map(alone).collect()
    }

    /// Each member's part of the work, by which a pool's cost is shared out.
    pub fn shares(&self) -> Vec<f64> {
        if !self.is_pool() {
            return vec![1.0; self.members.len()];
        }
        let work = |member: &Member| {
            let mut alone = member.scenario.clone();
            alone.settings.target = self.scenario.settings.target.clone();
            Workload::new(&alone, None).need.ranked.mean()
        };
        let works: Vec<f64> = self.members.iter().map(work).collect();
        let all: f64 = works.iter().sum();
        works
            .iter()
            .map(|work| if all > 0.0 { ratio(*work, all) } else { 1.0 / works.len() as f64 })
            .collect()
    }
}
