//! Simulating a plan request by request.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    engine::{demand::Profile, plan::trial::Trial, sim::Report},
    worker::{Context, Job, Place},
};

/// A few milliseconds' work.
const SLICE_REQUESTS: u64 = 10_000;

#[derive(Serialize, Deserialize)]
pub struct Simulate {
    pub trial: Trial,
    pub profile: Option<Arc<Profile>>,
    /// Whether to replay the requests that the profile was totalled from.
    pub replay: bool,
}

impl Job for Simulate {
    const NAME: &str = "simulate";
    type Output = Report;

    fn place(&self) -> Place {
        if self.replay { Place::WithUsage } else { Place::Anywhere }
    }

    async fn run(self, context: &Context) -> Result<Report, String> {
        let log = self.replay.then(|| context.held.log(&self.trial.settings.usage)).flatten();
        if self.replay && log.is_none() {
            return Err(
                "The imported requests are no longer in memory. Open the usage file again.".to_owned()
            );
        }
        let mut simulation = self.trial.start(self.profile, log);
        loop {
            match simulation.advance(SLICE_REQUESTS) {
                1.0.. => return Ok(simulation.finish()),
                done => context.progress(done).await,
            }
        }
    }
}
