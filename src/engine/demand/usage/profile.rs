//! Imported usage without its rows: what the page plans on, and what scenario files and links carry.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ModelUse, Roster, UsageSettings};
use crate::engine::demand::{Load, Timeline, burst::Burstiness, sharing::Sharing};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The files' names.
    pub source: String,
    /// A request log is totalled by the sizing window; buckets keep their own length.
    pub timeline: Timeline,
    /// One for each step, unscaled. A figure that the files lack is zero.
    pub loads: Vec<Load>,
    /// From and to when the files speak. The first and last steps may be covered only in part.
    pub covered_s: (f64, f64),
    /// Ranges of steps, end excluded, for which data is missing rather than idle.
    pub missing: Vec<(usize, usize)>,
    pub has_requests: bool,
    pub has_input: bool,
    pub has_output: bool,
    /// Whether it was totalled from single requests, which a simulation can replay.
    pub from_log: bool,
    /// Whether it came from a short link, whose loads are rounded.
    pub rounded: bool,
    /// Up to 64 requests that stand for the spread of sizes; empty for buckets.
    pub sizes: Vec<RequestSize>,
    /// Measured on a request log.
    pub burstiness: Option<Burstiness>,
    /// Measured on a request log that names sessions or blocks.
    pub sharing: Option<Sharing>,
    /// Up to eight of the largest tenants, largest first.
    pub tenants: Vec<TenantSeries>,
    /// The share of all tokens that the median tenant uses, if tenants are named.
    pub median_tenant_share: Option<f64>,
    /// All tenants, if they are named.
    pub customers: Option<Arc<Roster>>,
    /// Largest first. Empty where the files name no model and say nothing of their bill.
    pub models: Vec<ModelUse>,
    /// The same rows under each workload's own filters.
    pub parts: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub usage: UsageSettings,
    pub profile: Arc<Profile>,
}

impl Profile {
    /// How long the files speak for.
    pub fn known_s(&self) -> f64 {
        let (from_s, to_s) = self.covered_s;
        let missing_s = |&(from, to): &(usize, usize)| {
            (self.timeline.time_s(to).min(to_s) - self.timeline.time_s(from).max(from_s)).max(0.0)
        };
        (to_s - from_s - self.missing.iter().map(missing_s).sum::<f64>()).max(0.0)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct RequestSize {
    pub input_tokens: u32,
    pub output_tokens: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TenantSeries {
    pub name: String,
    /// The tenant's share of each step's tokens.
    pub shares: Vec<f32>,
}
