//! `loadline plan`.

mod budget;
mod customers;
mod export_folder;
mod findings;
mod json;
mod provisioned;
mod text;
mod totals;

use std::path::PathBuf;

use loadline::{
    engine::demand::usage::Usage,
    engine::study::{
        answer::{Answer, Simulate, settle},
        customers::Margins,
        runner::finish,
        totals::{Planned, Totals, largest},
    },
    explain::{self, caveats},
    formats::{deploy, export, scenario_file},
};

use self::{export_folder::Folder, findings::Findings};
use crate::{
    input::ScenarioArgs,
    out_file::OutFile,
    output::{Output, Result},
    threads::{Threads, on_all_cores},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// With a fixed fleet, also search by simulation for the cheapest plan that meets the target
    #[arg(long)]
    confirm: bool,
    /// Simulate the plan, and exit with 3 unless it meets the target and its ceiling is under the top alert level
    #[arg(long)]
    check: bool,
    /// Write the scenario with this plan's fleet, rules and orders fixed
    #[arg(long, value_name = "OUT.toml")]
    save: Option<PathBuf>,
    /// Write the budget for a spreadsheet, with a row for each month
    #[arg(long, value_name = "OUT.csv")]
    budget: Option<PathBuf>,
    /// Write the plan's settings for vLLM, KEDA and LiteLLM, and its alert rules, into a folder
    #[arg(long, value_name = "DIR")]
    export: Option<PathBuf>,
    /// Write only the alert rules, for Prometheus
    #[arg(long, value_name = "OUT.yml")]
    alert_rules: Option<PathBuf>,
    /// Write each customer's revenue, cost and margin
    #[arg(long, value_name = "OUT.csv")]
    margins: Option<PathBuf>,
}

pub fn run(args: &Args, as_json: bool) -> Result<Output> {
    let rules_file = OutFile::given("--alert-rules", args.alert_rules.as_deref(), &args.scenario.inputs())?;
    let margins_file = OutFile::given("--margins", args.margins.as_deref(), &args.scenario.inputs())?;
    let save = OutFile::given("--save", args.save.as_deref(), &args.scenario.inputs())?;
    let budget_file = OutFile::given("--budget", args.budget.as_deref(), &args.scenario.inputs())?;
    let folder = args.export.as_deref().map(|path| Folder::new(path, &args.scenario.inputs())).transpose()?;
    let opened = args.scenario.open()?;
    let simulate = if args.check { Simulate::Always } else { Simulate::IfClose };
    let answers = on_all_cores(&opened.chosen, |(_, workload)| finish(settle(workload, simulate, &Threads)));
    let planned =
        |(index, answer)| Planned { unit: opened.unit(index), workload: &opened.chosen[index].1, answer };
    let all: Vec<Planned> = answers.iter().enumerate().map(planned).collect();
    if let Some(file) = rules_file {
        let Planned { workload, answer, .. } = on_gpus(&all)?;
        file.write(&deploy::alert_rules(workload, &answer.outcome)?.text)?;
    }
    let exported = folder.map(|folder| folder.write(on_gpus(&all)?)).transpose()?;
    if let Some(file) = save {
        file.write(&scenario_file::write(
            &opened.with(|index, scenario| answers[index].fixed_in(scenario))?,
        ))?;
    }
    if let Some(file) = budget_file {
        file.write(&export::csv(explain::budget::ledger_rows(&Totals::of(&all).budget)))?;
    }
    let margins = totals::margins(&opened, &all);
    if let Some(file) = margins_file {
        let unknown =
            "--margins needs customers. Give usage with a tenant column, or an estimate with business.plans.";
        file.write(&export::csv(explain::customers::exact_rows(margins.as_ref().ok_or(unknown)?)))?;
    }
    let mut output = match opened.is_several() && !as_json {
        true => Output::default(),
        false => in_detail(args, all[largest(&all)], opened.rows.as_ref(), margins.clone(), as_json),
    };
    output.warnings.clone_from(&opened.warnings);
    for (index, Planned { workload, answer, .. }) in all.iter().enumerate() {
        let later = explain::budget::warnings(workload.settings(), &answer.budget).into_iter();
        let own = later
            .chain(caveats::warnings(workload, &answer.outcome))
            .chain(explain::answer::obstacle(workload, answer));
        output.warnings.extend(opened.about(index, own.collect()));
    }
    output.check_failed = args.check && !answers.iter().all(Answer::passes);
    totals::add(&mut output, &opened, &all, margins.as_ref(), args.check, as_json);
    exported.iter().for_each(|exported| exported.add_to(&mut output, as_json));
    Ok(output)
}

/// The one workload that a file for its servers can be about.
fn on_gpus<'a>(all: &[Planned<'a>]) -> Result<Planned<'a>> {
    let hosted: Vec<&Planned> = all.iter().filter(|it| it.answer.outcome.design.fleet.max_gpus > 0).collect();
    match hosted[..] {
        [] => Ok(all[0]),
        [only] => Ok(*only),
        _ => Err(
            "Several workloads run on GPUs, and each has settings and alert rules of its own. Choose one with --workload."
                .into(),
        ),
    }
}

fn in_detail(
    args: &Args,
    planned: Planned,
    rows: Option<&Usage>,
    margins: Option<Margins>,
    as_json: bool,
) -> Output {
    let Planned { workload, answer, .. } = planned;
    let found =
        Findings::new(&answer.evaluator(workload), answer.clone(), args.confirm, rows, margins, as_json);
    let mut output = Output::default();
    if as_json {
        output.json = json::plan(workload, &found, args.check);
    } else {
        output.text = text::plan(workload, &found, args.check);
    }
    output
}
