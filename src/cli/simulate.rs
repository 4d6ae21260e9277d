//! `loadline simulate`.

use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
};

use loadline::{
    chart::queue::tables,
    engine::{
        bill::Bill,
        contracts::orders_follow_from_fleet,
        design::Design,
        scenario::Settings,
        sim::{Report, Row, Simulation},
        stats::ratio,
        study::{
            answer::{Simulate, settle},
            runner::finish,
            simulate::{SeedRange, Simulated, over_seeds},
            trial::{Period, Trial},
        },
        words,
        workload::Workload,
    },
    explain::{answer, caveats, simulation},
};
use serde_json::{Value, json};

use crate::{
    input::ScenarioArgs,
    out_file::OutFile,
    output::{Output, Result, columns},
    threads::Threads,
};

/// Requests between two writes of rows or of progress.
const SLICE: u64 = 500_000;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scenario: ScenarioArgs,
    /// The whole period, or the busiest stretch that 5 million requests allow
    #[arg(long, value_enum, default_value = "all")]
    period: PeriodArg,
    /// A month of the budget: its demand, on its fleet, at its contracts' prices
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    month: u32,
    /// Write a CSV with a row for each request, in order of arrival
    #[arg(long, value_name = "OUT.csv")]
    per_request: Option<PathBuf>,
    /// Also give the range of results over this many seeds
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(2..=100))]
    seeds: Option<u64>,
    /// Exit with status 3 if the target is missed
    #[arg(long)]
    check: bool,
    /// Accepted as for `plan`; this command always simulates
    #[arg(long, hide = true)]
    confirm: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum PeriodArg {
    All,
    Busiest,
}

pub fn run(args: &Args) -> Result<Output> {
    let mut rows = OutFile::given("--per-request", args.per_request.as_deref(), &args.scenario.inputs())?;
    let opened = args.scenario.open()?;
    if rows.is_some() && opened.chosen.len() > 1 {
        return Err("--per-request writes the requests of one workload. Choose it with --workload.".into());
    }
    let summed = [
        "requests",
        "meets_target",
        "fleet",
        "cost",
        "estimated_cost",
        "cost_per_month",
        "burst_replica_hours",
        "preemptions",
        "input_tokens",
    ];
    let mut output = opened.each(&summed, |workload| run_one(args, workload.clone(), rows.take()))?;
    if let Some(all) = output.json["workloads"].as_array() {
        let offered = |result: &Value| result["requests"]["offered"].as_f64().unwrap_or(0.0);
        let missed =
            all.iter().map(|result| offered(result) * result["missed_share"].as_f64().unwrap_or(0.0));
        let missed_share = ratio(missed.sum(), offered(&output.json));
        let tokens = |result: &Value| result["input_tokens"].as_f64().unwrap_or(0.0);
        let cached = all.iter().map(|result| tokens(result) * result["cached_share"].as_f64().unwrap_or(0.0));
        output.json["cached_share"] = ratio(cached.sum(), tokens(&output.json)).into();
        output.json["missed_share"] = missed_share.into();
    }
    Ok(output)
}

fn run_one(args: &Args, workload: Workload, rows: Option<OutFile>) -> Result<Output> {
    let mut warnings = Vec::new();
    let period = match args.period {
        PeriodArg::All => Period::All,
        PeriodArg::Busiest => Period::Busiest,
    };
    let (workload, design) = in_month(workload, args.month, &mut warnings)?;
    let (settings, trial) = (workload.settings(), Trial::new(workload.settings(), design, period));
    let run = Simulated::new(&workload, &trial, simulate(Simulation::new(trial.system(&workload)), rows)?);
    let range =
        args.seeds.map(|seeds| finish(over_seeds(&workload, &trial, Some(&run.report), seeds, &Threads)));
    warnings.extend(caveats::of_fleet(&workload, design.fleet));
    warnings.extend(simulation::warnings(settings, &run.report));
    Ok(Output {
        text: text(settings, &design, &run, range.as_ref()),
        json: json(&design, &run, range.as_ref()),
        warnings,
        check_failed: args.check && !run.report.meets_target,
    })
}

/// The plan's workload and design in a month of its budget.
fn in_month(workload: Workload, month: u32, warnings: &mut Vec<String>) -> Result<(Workload, Design)> {
    let settings = workload.settings();
    if month > settings.budget.months {
        let months = words::plural(settings.budget.months.into(), "month");
        return Err(format!(
            "--month {month} is past the budget's {months}. Give an earlier one, or raise budget.months."
        )
        .into());
    }
    if let Some(design) =
        Design::fixed(&workload).filter(|_| month == 1 && orders_follow_from_fleet(settings))
    {
        return Ok((workload, design));
    }
    let found = finish(settle(&workload, Simulate::IfClose, &Threads));
    warnings.extend(answer::obstacle(&workload, &found));
    let month = &found.budget.months()[month as usize - 1];
    Ok((workload.with_settings(found.budget.settings_in(month, settings)), month.design))
}

fn simulate(mut simulation: Simulation, rows: Option<OutFile>) -> Result<Report> {
    let Some(rows) = rows else {
        while advance(&mut simulation) {}
        return Ok(simulation.finish());
    };
    rows.write_with(|file| {
        writeln!(file, "arrival_s,input_tokens,output_tokens,ttft_ms,latency_ms,outcome")?;
        simulation.keep_rows();
        let mut has_more = true;
        while has_more {
            has_more = advance(&mut simulation);
            simulation.take_rows().try_for_each(|row| write_row(file, row))?;
        }
        Ok(())
    })?;
    Ok(simulation.finish())
}

/// Runs a slice, shows progress to a person who is watching, and says whether there is more.
fn advance(simulation: &mut Simulation) -> bool {
    let progress = simulation.advance(SLICE);
    if io::stderr().is_terminal() {
        let line = if progress < 1.0 {
            format!("Simulating: {:.0}%", (progress * 100.0).floor())
        } else {
            String::new()
        };
        eprint!("\r{line:16}\r");
    }
    progress < 1.0
}

fn write_row(file: &mut impl Write, row: Row) -> io::Result<()> {
    write!(file, "{:.6},{},{},", row.arrival_s, row.input_tokens, row.output_tokens)?;
    match row.times_ms {
        Some((ttft_ms, latency_ms)) => writeln!(file, "{ttft_ms:.6},{latency_ms:.6},completed"),
        None => writeln!(file, ",,failed"),
    }
}

fn text(settings: &Settings, design: &Design, run: &Simulated, range: Option<&SeedRange>) -> String {
    let (report, counts) = (&run.report, run.report.requests);
    let month = if report.is_whole_period {
        format!(": {} a month in this run", words::money(run.cost_per_month.total()))
    } else {
        String::new()
    };
    let mut lines = vec![format!("{}{month}.", answer::fleet(settings, design.fleet))];
    lines.extend(answer::rules(settings, design));
    lines.extend([simulation::result(report), simulation::bottleneck(settings, report)]);
    lines.extend(range.map(simulation::seed_range));
    lines.push(format!(
        "{} offered, {} completed, {} failed.",
        words::plural(counts.offered as f64, "request"),
        words::count(counts.completed as f64),
        words::count(counts.failed as f64)
    ));
    lines.extend(simulation::notes(report));
    let mut text = lines.join("\n") + "\n";
    let all = [
        tables::latency(report),
        tables::tiers(report),
        tables::groups(report),
        tables::refusals(report),
        tables::cost(run),
    ];
    for rows in all.iter().filter(|rows| rows.len() > 1) {
        text += &format!("\n{}", columns(rows));
    }
    text
}

fn json(design: &Design, run: &Simulated, range: Option<&SeedRange>) -> Value {
    let cost = |cost: Bill| {
        let Bill { reserved, burst, provisioned, api, diverted, staff } = cost;
        json!({ "total": cost.total(), "reserved": reserved, "burst": burst, "provisioned": provisioned, "api": api, "diverted": diverted, "staff": staff })
    };
    let report = &run.report;
    let [reserved, burst, api] = report.tiers;
    json!({
        "requests": report.requests,
        "ttft_ms": report.ttft_ms,
        "tpot_ms": report.tpot_ms,
        "latency_ms": report.latency_ms,
        "wait_ms": report.wait_ms,
        "meets_target": report.meets_target,
        "missed_share": report.missed_share,
        "started_in_time_share": report.started_in_time_share,
        "overloaded": report.overloaded,
        "bottleneck": report.bottleneck().map(simulation::cause_key),
        "from_s": report.from_s,
        "span_seconds": report.to_s - report.from_s,
        "simulated_share": report.fraction,
        "burstiness": report.burstiness,
        "fleet": design.fleet,
        "tiers": { "reserved": reserved, "burst": burst, "api": api },
        "classes": report.classes,
        "tenants": report.tenants,
        "tasks": report.tasks,
        "providers": report.providers,
        "cost": cost(run.cost),
        "estimated_cost": cost(run.estimated_cost),
        "cost_per_month": cost(run.cost_per_month),
        "burst_replica_hours": report.burst_replica_hours,
        "interruptions": report.interruptions,
        "input_tokens": report.input_tokens,
        "cached_share": report.cached_share,
        "preemptions": report.preemptions,
        "peak_kv_share": report.peak_kv_share,
        "seed_range": range,
    })
}
