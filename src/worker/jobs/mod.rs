//! The jobs that a worker can run.

pub mod detect;
pub mod fit;
pub mod import;
pub mod plan;
pub mod share;

use js_sys::Array;
use wasm_bindgen::JsValue;

use super::{Context, Job, message};

/// Runs the job that a request names, and gives its encoded output.
pub async fn run(name: &str, request: &Array, context: &Context) -> Result<JsValue, String> {
    macro_rules! try_each {
        ($($job:ty,)*) => {$(
            if name == <$job>::NAME {
                return Ok(message::encode(&message::decode::<$job>(request, 1)?.run(context).await?));
            }
        )*};
    }
    try_each! {
        detect::Detect,
        share::ExactLink,
        share::ReadScenario,
        share::RecogniseTenants,

        // Usage.
        import::ReadUsage,
        import::Survey,
        import::Unread,
        import::Windows,

        // Hardware.
        fit::ReadBenchmarks,
        fit::FitHardware,

        // The plan.
        plan::Sketch,
        plan::Settle,
        plan::Recall,
        plan::FindAlternatives,
        plan::WeighUnits,
        plan::FindRules,
        plan::FindRoi,
        plan::FindRemedies,
        plan::FindSourcing,
        plan::FindHosting,
        plan::FindOutlook,
        plan::FindOtherHardware,
        plan::FindSensitivities,
        plan::FindBacktest,
        plan::RankLevers,
        plan::RunTrial,
        plan::RunSeeds,
        plan::RunStressTests,
        plan::FindBreakingPoint,
        plan::FindRounding,
        plan::WriteDeployFiles,
    }
    Err(format!("This worker has no job called {name}. Reload the page."))
}
