//! The options that split a scenario into workloads.

use std::sync::Arc;

use loadline::{
    engine::{
        demand::usage::Usage,
        scenario::Scenario,
        split::{self, Split, coverage::Coverage, pricing, proposal},
        workload::Workload,
    },
    explain::{self, workloads},
};

use crate::{opened::Opened, output::Result};

#[derive(clap::Args)]
pub struct SplitArgs {
    /// Whether each model of the usage is a workload of its own, at its own prices. Left out: yes for usage with several models and no scenario, hardware, provider or fixed fleet
    #[arg(long, value_name = "BY")]
    split: Option<By>,
    /// In a split by model, plan this one on GPUs and not by the token; may be repeated
    #[arg(long, value_name = "MODEL")]
    hosted: Vec<String>,
    /// Price each model at the rate that the usage's own cost column shows
    #[arg(long)]
    billed_rates: bool,
    /// Give only this workload, or this pool, in full detail
    #[arg(long, value_name = "NAME")]
    workload: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum By {
    Model,
    None,
}

impl SplitArgs {
    /// Brings prices, workloads and their parts of the usage into the scenario, and gives the warnings of that.
    pub fn apply(
        &self,
        scenario: &mut Scenario,
        rows: Option<&Usage>,
        is_blank: bool,
    ) -> Result<Vec<String>> {
        let (settings, mut warnings) = (&mut scenario.settings, Vec::new());
        let models = scenario.profile.as_ref().map_or(&[][..], |profile| &profile.models);
        if self.billed_rates && models.iter().all(|model| model.billed_cost.is_none()) {
            return Err("--billed-rates needs usage that has a cost column, and this has none.".into());
        } else if self.billed_rates {
            settings.prices = pricing::at_billed_rates(settings, models);
        }
        if let Some(name) = self.hosted.iter().find(|name| models.iter().all(|model| model.name != **name)) {
            return Err(format!(
                "--hosted: the usage has no model \"{name}\". `loadline usage --json` lists them."
            )
            .into());
        }
        let is_proposed = is_blank && proposal::has_several(models) && proposal::is_open(settings);
        match self.split.or((is_proposed || !self.hosted.is_empty()).then_some(By::Model)) {
            Some(By::Model) if models.is_empty() => return Err("--split model needs usage that names its models. Give it with --usage, and its column with --model.".into()),
            Some(By::Model) => {
                settings.workloads = proposal::workloads(settings, models, &self.hosted);
                warnings.extend(workloads::taken_as_hosted(settings, models, &self.hosted));
            }
            Some(By::None) => settings.workloads.clear(),
            None if is_blank && settings.workloads.is_empty() && proposal::has_several(models) => {
                warnings.extend(scenario.profile.as_deref().map(|it| format!("{} Give --split model to plan each apart.", workloads::not_split(it))));
            }
            None => {}
        }
        if let Some((usage, profile)) = rows.zip(scenario.profile.as_mut()) {
            let parts = split::wanted_parts(settings)
                .into_iter()
                .map(|(filters, window)| usage.part(&filters, window));
            Arc::make_mut(profile).parts = parts.collect();
            warnings.extend(explain::usage::of_workloads(usage, &settings.usage, &split::filters(settings)));
        }
        if self.billed_rates && !Split::of(Arc::new(scenario.clone())).goes_by_model() {
            warnings.push("No provider goes by the models' prices, so --billed-rates changes no cost. Give --split model.".to_owned());
        }
        Ok(warnings)
    }

    pub fn open(
        &self,
        scenario: Scenario,
        rows: Option<&Usage>,
        mut warnings: Vec<String>,
    ) -> Result<Opened> {
        let split = Split::of(Arc::new(scenario));
        if let Some(problem) = workloads::untotalled(&split) {
            return Err(format!("{problem} Name it with --usage.").into());
        }
        let places = match &self.workload {
            None => (0..split.units.len()).collect(),
            Some(name) => vec![split.find(name).ok_or_else(|| {
                match workloads::names(split.members().map(|it| it.name.as_str())) {
                    none if none.is_empty() => {
                        format!("--workload {name}: this scenario lists no workloads.")
                    }
                    known => format!("--workload {name}: there is no such workload. There are {known}."),
                }
            })?],
        };
        let built = |place: usize| {
            let scenario = &split.units[place].scenario;
            let is_log = scenario.profile.as_ref().is_some_and(|profile| profile.from_log);
            (
                place,
                Workload::new(
                    scenario,
                    rows.filter(|_| is_log).and_then(|usage| usage.log(&scenario.settings.usage)),
                ),
            )
        };
        let coverage = Coverage::of(&split);
        warnings.extend(workloads::warnings(&split, &coverage));
        Ok(Opened { chosen: places.into_iter().map(built).collect(), split, coverage, warnings, rows: None })
    }
}
