//! The scenario, files and overrides that the planning commands share.

use std::{
    fs::File,
    io::Read,
    path::Path,
    pin::pin,
    task::{Context, Poll, Waker},
};

use loadline::{
    engine::{demand::usage::RequestLog, plan::Scenario},
    formats::{link, scenario_file},
};

use crate::output::Result;

#[derive(clap::Args)]
pub struct ScenarioArgs {
    /// A scenario file in TOML, or a link. Left out: the sample
    scenario: Option<String>,
    /// Change one scenario key, such as fleet.safety_factor=1.25. An empty value leaves the key out
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
}

pub struct Loaded {
    pub scenario: Scenario,
    /// The requests themselves, where the usage has them.
    pub log: Option<RequestLog>,
    pub warnings: Vec<String>,
}

impl ScenarioArgs {
    pub fn load(&self) -> Result<Loaded> {
        let mut scenario = self.scenario.as_deref().map_or_else(|| Ok(Scenario::sample()), open_scenario)?;
        for assignment in &self.assignments {
            scenario.settings = scenario.settings.with_assignment(assignment)?;
        }
        Ok(Loaded { scenario, log: None, warnings: Vec::new() })
    }
}

fn open_scenario(name: &str) -> Result<Scenario> {
    if !Path::new(name).exists() && (link::recognises(name) || name.contains("://")) {
        return Ok(link::decode(name)?);
    }
    let mut bytes = Vec::new();
    // One byte past the limit is enough for the reader to refuse the file.
    File::open(name)
        .and_then(|file| file.take(scenario_file::MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("{name} cannot be read: {error}. Give a scenario file or a link."))?;
    Ok(scenario_file::read(name, &bytes)?)
}

/// Runs a study to its end. Natively its simulations never wait, so one poll is enough.
pub fn finish<T>(study: impl Future<Output = T>) -> T {
    match pin!(study).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(finding) => finding,
        Poll::Pending => unreachable!("a native simulation runs to its end when it is called"),
    }
}
