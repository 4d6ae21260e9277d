//! The scenario, files and overrides that the planning commands share.

use loadline::engine::demand::usage::within_limits;
use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use loadline::{
    engine::{
        demand::usage::Summary,
        scenario::{Scenario, Settings, pricing::rate_limits},
    },
    explain,
    explain::caveats,
    formats::{
        detect::{self, Content},
        link, saved, scenario_file,
    },
};
use serde_json::Value;

use crate::{bench::HardwareArgs, opened::Opened, output::Result, usage, workloads::SplitArgs};

#[derive(clap::Args)]
pub struct ScenarioArgs {
    /// A scenario file in TOML, a link, or a file that holds a link. Left out: the sample, or with --usage the defaults
    scenario: Option<String>,
    /// A usage file to plan on, in place of the scenario's demand. Give it again for more files
    #[arg(long = "usage", value_name = "FILE")]
    usage: Vec<PathBuf>,
    /// A table of customer, plan and revenue for the tenants of --usage
    #[arg(long, value_name = "FILE", requires = "usage")]
    customers: Option<PathBuf>,
    /// Change one scenario key, such as fleet.safety_factor=1.25. An empty value leaves the key out
    #[arg(long = "set", value_name = "KEY=VALUE")]
    assignments: Vec<String>,
    #[command(flatten)]
    workloads: SplitArgs,
    #[command(flatten, next_help_heading = "Hardware")]
    hardware: HardwareArgs,
    #[command(flatten)]
    reading: usage::Options,
}

impl ScenarioArgs {
    /// Every file that the command reads.
    pub fn inputs(&self) -> Vec<&Path> {
        let files =
            self.usage.iter().chain(&self.customers).chain(&self.hardware.results).map(PathBuf::as_path);
        files.chain(self.scenario.as_deref().map(Path::new)).collect()
    }

    pub fn open(&self) -> Result<Opened> {
        let mut scenario = match &self.scenario {
            Some(name) => open_scenario(name)?,
            None if self.usage.is_empty() => Scenario::sample(),
            None => Scenario::blank(),
        };
        let (opened, is_blank) =
            (scenario.settings.clone(), self.scenario.is_none() && !self.usage.is_empty());
        // Overrides come first, since a fit holds fixed the limits that the user gives.
        scenario.settings = self.assign(scenario.settings, |_| true)?;
        let mut warnings = Vec::new();
        let given = self.hardware.apply(&scenario.settings.deployment)?;
        let is_hardware_given = given.is_some();
        if let Some((deployment, notes)) = given {
            scenario.settings.deployment = deployment;
            scenario.settings =
                self.assign(scenario.settings, |assignment| assignment.trim().starts_with("deployment."))?;
            warnings.extend(notes);
        }
        let (mut rows, mut limited) = (None, None);
        if !self.usage.is_empty() {
            let (imported, settings) =
                (usage::read(&self.usage_files()?, &self.reading)?, &mut scenario.settings);
            warnings.extend(
                imported
                    .usage
                    .drop_unmatched_filters(&mut settings.usage)
                    .into_iter()
                    .map(explain::usage::dropped_filter),
            );
            warnings.extend(imported.warnings(&settings.usage));
            let summary = Summary::of(&imported.usage, &settings.usage, settings.demand.window);
            warnings.extend(explain::usage::warnings(
                &summary,
                "give --set usage.gaps=missing",
                settings.fleet.highest_percentile(),
            ));
            let plans = &settings.business.plans;
            if let Some(problem) =
                explain::customers::unknown_plans(plans, imported.usage.subscriptions.named_plans())
            {
                return Err(problem.into());
            }
            limited = within_limits(&imported.usage, &rate_limits(plans));
            let served = limited.as_ref().unwrap_or(&imported.usage);
            scenario.profile = Some(Arc::new(served.profile(&settings.usage, settings.demand.window)));
            rows = Some(imported.usage);
        }
        if let Some(problem) = explain::customers::stale_limit(&scenario) {
            return Err(format!("{problem} Give it with --usage.").into());
        }
        let served = limited.as_ref().or(rows.as_ref());
        warnings.extend(self.workloads.apply(&mut scenario, served, is_blank)?);
        // A link's fleet stays when its inputs change, and is then no longer the search's choice.
        if scenario.settings != opened || !self.usage.is_empty() {
            scenario.settings.searched.clear();
            scenario.settings.workloads.iter_mut().for_each(|entry| entry.set("searched", Value::Null));
        }
        let hardware = |settings: &Settings| settings.deployment.with_hardware_of(&opened.deployment);
        let is_borrowed =
            is_blank && !is_hardware_given && hardware(&scenario.settings) == scenario.settings.deployment;
        let borrowed = is_borrowed.then(|| caveats::sample_hardware(&scenario.settings));
        let mut opened = self.workloads.open(scenario, served, warnings)?;
        // Models that are all bought by the token need no hardware.
        if opened.split.whole.settings.workloads.is_empty() || opened.may_run_gpus() {
            opened.warnings.extend(borrowed);
        }
        Ok(Opened { rows, ..opened })
    }

    /// With the list of customers, which the import knows by its columns.
    fn usage_files(&self) -> Result<Vec<PathBuf>> {
        let mut bytes = Vec::new();
        if let Some(path) = self.customers.as_ref().filter(|path| path.is_file()) {
            File::open(path)
                .and_then(|file| file.take(scenario_file::MAX_FILE_BYTES as u64).read_to_end(&mut bytes))
                .map_err(|error| format!("{} cannot be read: {error}.", path.display()))?;
            if detect::content(&bytes) != Content::Customers {
                let columns = "Give a table with one row for each customer, and the columns customer and plan, revenue or both";
                return Err(format!("{} is not a list of customers. {columns}.", path.display()).into());
            }
        }
        Ok(self.usage.iter().chain(&self.customers).cloned().collect())
    }

    fn assign(&self, settings: Settings, applies: fn(&str) -> bool) -> Result<Settings> {
        let mut assignments = self.assignments.iter().filter(|assignment| applies(assignment));
        Ok(assignments
            .try_fold(settings, |settings, assignment| settings.with_assignment(assignment))?
            .checked()?)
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
    Ok(saved::read(name, &bytes)?)
}
