//! Work on whole scenarios that can take too long for the page's thread.

use crate::engine::demand::usage::recognise_tenants;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{
    engine::{demand::Profile, scenario::Scenario},
    formats::{link, saved, scenario_file},
    worker::{Context, Job, Place},
};

/// Makes a scenario's exact link.
#[derive(Serialize, Deserialize)]
pub struct ExactLink(pub Scenario);

impl Job for ExactLink {
    const NAME: &str = "exact link";
    type Output = String;

    async fn run(self, _: &Context) -> Result<String, String> {
        link::encode_checked(&self.0).map_err(|error| error.to_string())
    }
}

/// Reads the scenario file that comes with the job.
#[derive(Serialize, Deserialize)]
pub struct ReadScenario;

impl Job for ReadScenario {
    const NAME: &str = "read scenario";
    type Output = Scenario;

    async fn run(self, context: &Context) -> Result<Scenario, String> {
        let file = context.files.first().ok_or("No file was given.")?;
        let unreadable = || format!("{} could not be read. Open it again.", file.name());
        // One byte past the limit is enough for the reader to refuse the file.
        let head = file.slice_with_f64_and_f64(0.0, scenario_file::MAX_FILE_BYTES as f64 + 1.0);
        let bytes = gloo::file::futures::read_as_bytes(&head.map_err(|_| unreadable())?.into()).await;
        saved::read(&file.name(), &bytes.map_err(|_| unreadable())?).map_err(|error| error.to_string())
    }
}

/// Finds in the held usage the tenants that a link's profile gives by number.
#[derive(Serialize, Deserialize)]
pub struct RecogniseTenants(pub Arc<Profile>);

impl Job for RecogniseTenants {
    const NAME: &str = "recognise tenants";
    type Output = Option<Vec<String>>;

    fn place(&self) -> Place {
        Place::WithUsage
    }

    async fn run(self, context: &Context) -> Result<Self::Output, String> {
        Ok(recognise_tenants(&self.0, &*context.held.usage()?))
    }
}
