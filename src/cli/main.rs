//! The `loadline` command: a thin front end over the engine that the page uses.

mod bench;
mod input;
mod json;
mod link;
mod opened;
mod out_file;
mod output;
mod plan;
mod simulate;
mod threads;
mod usage;
mod what_if;
mod workloads;

use std::{process::ExitCode, time::SystemTime};

use clap::{Parser, Subcommand};

/// Plans capacity for LLM inference from a usage export and a GPU benchmark.
#[derive(Parser)]
#[command(version, after_help = "Exit status: 0 done, 1 bad input, 2 bad arguments, 3 --check failed.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object in place of text
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Read usage files and report their totals and percentiles
    Usage(usage::Args),
    /// Read load-test results and fit a replica's step cost to them
    Bench(bench::Args),
    /// Recommend a plan, or price and judge a fixed one
    Plan(plan::Args),
    /// Run a plan request by request
    Simulate(simulate::Args),
    /// Rank the levers and run the stress tests
    WhatIf(what_if::Args),
    /// Print the link that opens a scenario on the page
    Link(link::Args),
}

fn main() -> ExitCode {
    let cli = Cli::parse();
    if let Ok(since) = SystemTime::UNIX_EPOCH.elapsed() {
        loadline::explain::headroom::set_today(since.as_secs_f64());
    }
    let result = match &cli.command {
        Command::Usage(args) => usage::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Plan(args) => plan::run(args, cli.json),
        Command::Simulate(args) => simulate::run(args),
        Command::WhatIf(args) => what_if::run(args),
        Command::Link(args) => link::run(args),
    };
    output::print(result, cli.json)
}
