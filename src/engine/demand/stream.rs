//! Demand as sizing and simulation see it, whether it began as a file or as an estimate.

use super::{Burstiness, Load, RequestSize, Timeline};
use crate::engine::param::choice;

/// Demand after scale, overlays and levers.
#[derive(Debug, Clone, PartialEq)]
pub struct Demand {
    pub timeline: Timeline,
    /// From and to when there is demand to speak of; see [`super::Profile::covered_s`].
    pub covered_s: (f64, f64),
    pub streams: Vec<Stream>,
    /// The tenants that are followed by name. Everyone else has the next index.
    pub tenants: Vec<String>,
    pub burstiness: Burstiness,
    /// What was assumed to get here, in sentences.
    pub assumptions: Vec<String>,
}

/// Requests of one kind: a feature, an overlay or the imported usage.
#[derive(Debug, Clone, PartialEq)]
pub struct Stream {
    pub name: String,
    pub class: Class,
    /// One for each step. `requests` counts model calls, not tasks.
    pub loads: Vec<Load>,
    /// Each named tenant's share of the stream, in the order of [`Demand::tenants`].
    pub tenant_shares: Vec<Share>,
    /// The spread of sizes, to be scaled to each step's mean. Empty: all have the mean size.
    pub sizes: Vec<RequestSize>,
    pub chain: Option<CallChain>,
    /// For the stream that a request log can replay: each step's load in the log itself. The replay
    /// copies, drops and resizes requests by the ratio of `loads` to this, so every lever reaches it.
    pub logged: Option<Vec<Load>>,
}

choice! {
    pub enum Class {
        Interactive = ("interactive", "Interactive"),
        Batch = ("batch", "Batch"),
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Share {
    Constant(f64),
    ByStep(Vec<f32>),
}

impl Share {
    pub fn at(&self, step: usize) -> f64 {
        match self {
            Self::Constant(share) => *share,
            Self::ByStep(shares) => shares.get(step).map_or(0.0, |share| f64::from(*share)),
        }
    }
}

/// Tasks of several calls, each waiting for the last and for a tool.
#[derive(Debug, Clone, PartialEq)]
pub struct CallChain {
    /// Pairs of a number of calls and the share of tasks that make that many.
    pub calls: Vec<(u32, f64)>,
    pub tool_s: f64,
}

/// Demand by the sizing window. A step that is missing or only partly covered does not count.
#[derive(Debug, Clone, PartialEq)]
pub struct Windows {
    pub timeline: Timeline,
    /// One for each window, all classes together.
    pub loads: Vec<Load>,
    /// The part of `loads` that is batch work; empty if there is none.
    pub batch_loads: Vec<Load>,
    /// Whether each window counts toward percentiles and cost. At least one does.
    pub counted: Vec<bool>,
}
