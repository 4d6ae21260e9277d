//! A plan as settings for the tools that run it: vLLM, KEDA, LiteLLM and Prometheus. A file for each.

mod alerts;
mod file;
mod keda;
mod litellm;
mod promql;
mod vllm;

pub use self::file::File;
use crate::engine::{study::evaluator::Outcome, workload::Workload};

/// Every name that [`files`] may give.
pub const NAMES: [&str; 4] = [vllm::NAME, keda::NAME, litellm::NAME, alerts::NAME];

#[derive(Debug, thiserror::Error)]
#[error(
    "The plan has no GPUs or no demand, so vLLM's metrics say nothing of it. Add replicas to export alerts."
)]
pub struct NoFleet;

/// Those that apply to the plan.
pub fn files(workload: &Workload, plan: &Outcome) -> Vec<File> {
    let design = &plan.design;
    let files = [
        vllm::file(workload.settings(), design),
        keda::file(workload, design),
        litellm::file(workload, design),
        alerts::file(workload, plan),
    ];
    files.into_iter().flatten().collect()
}

pub fn alert_rules(workload: &Workload, plan: &Outcome) -> Result<File, NoFleet> {
    alerts::file(workload, plan).ok_or(NoFleet)
}
