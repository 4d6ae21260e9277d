//! One workload on its API alone and on GPUs alone.

use serde::{Deserialize, Serialize};

use super::{
    alternatives::without_gpus,
    answer::{Simulate, settle},
    confirm::judge,
    evaluator::{Evaluator, Outcome},
    runner::Runner,
    sourcing::without_api,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Hosting {
    /// `None` for a workload that has no provider.
    pub on_api: Option<Outcome>,
    /// The plan that would be recommended with no API, or the closest.
    pub on_gpus: Outcome,
}

pub async fn hosting(evaluator: &Evaluator, plan: &Outcome, runner: &impl Runner) -> Hosting {
    let (workload, settings) = (evaluator.workload(), evaluator.settings());
    if settings.providers.is_empty() {
        return Hosting { on_api: None, on_gpus: *plan };
    }
    let on_api = match plan.design.fleet.max_gpus {
        0 => *plan,
        _ => judge(evaluator, &without_gpus(evaluator, plan, runner).await, runner).await,
    };
    let on_gpus = settle(&workload.with_terms(without_api), Simulate::IfClose, runner).await.outcome;
    Hosting { on_api: Some(on_api), on_gpus }
}
