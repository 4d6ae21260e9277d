//! Customers and pricing: costs, margins, limits, churn by plan, and what a link keeps of them.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/random.rs"]
mod random;

mod churn;
mod cli;
mod costs;
mod estimates;
mod limits;
mod lists;
mod pricing;
mod sharing;

use loadline::engine::demand::usage::within_limits;
use std::{fmt::Write, sync::Arc};

use loadline::{
    engine::{
        demand::usage::Usage,
        design::Design,
        flow::Flow,
        scenario::{Scenario, Settings, pricing::rate_limits},
        study::{
            customers::{Margins, Sums, margins},
            evaluator::Outcome,
        },
        workload::Workload,
    },
    formats::usage::{self, Imported, Input, UsageError},
};

/// No GPUs, and an API at $1 a million tokens in, $0.10 cached and $4 out.
const API: &str = "fleet = { reserved_replicas = 0, max_burst_replicas = 0 }
    demand.burst.preset = 'steady'
    providers = [{ input_per_million = 1, cached_input_per_million = 0.1, output_per_million = 4 }]\n";
/// A replica is one GPU at $2.60 an hour, and writes 720 answers of 500 tokens in that time.
const GPUS: &str = "deployment.flat.output_tokens_per_s = 100
    demand = { window = '1h', burst.preset = 'steady' }\n";
const PER_REPLICA: f64 = 720.0;

/// A tenant, its plan, and its requests in each hour.
type Customer<'a> = (&'a str, &'a str, &'a dyn Fn(usize) -> f64);

/// Hourly totals of requests with 1,500 tokens in and 500 out, which cost $0.0035 each on [`API`].
fn hourly(hours: usize, customers: &[Customer]) -> String {
    let mut csv = "timestamp,tenant,plan,requests,input_tokens,output_tokens\n".to_owned();
    for hour in 0..hours {
        for (name, plan, requests) in customers {
            let (time, requests) = (1_777_593_600 + 3_600 * hour, requests(hour));
            _ = writeln!(csv, "{time},{name},{plan},{requests},{},{}", 1_500.0 * requests, 500.0 * requests);
        }
    }
    csv
}

/// So many customers on Free, Pro and Team over two days, lognormal in size, each in three hours of their own.
fn crowd(count: usize) -> String {
    let (mut random, mut csv) =
        (random::Random::new(1), "timestamp,tenant,plan,requests,input_tokens,output_tokens\n".to_owned());
    for index in 0..count {
        let (plan, usual) = [("Free", 3.0), ("Free", 3.0), ("Pro", 60.0), ("Team", 500.0)][index % 4];
        let size = usual * libm::exp(2.5 * (random.unit() + random.unit() + random.unit() - 1.5));
        let (first, input) = (random.below(16), 500 + random.below(3_000));
        for hour in [first, first + 16, first + 32] {
            let (time, requests) = (1_777_593_600 + 3_600 * hour, size.ceil() as usize);
            _ = writeln!(
                csv,
                "{time},firm-{index},{plan},{requests},{},{}",
                requests * input,
                requests * 400
            );
        }
    }
    csv
}

const THREE_PLANS: &str = "business.plans = [
    { name = 'Free' },
    { name = 'Pro', price_per_month = 20, included_tokens = 8e6, overage_per_million = 1 },
    { name = 'Team', price_per_month = 150 },
]\n";

fn import(files: &[&str]) -> Result<Imported, UsageError> {
    let input = |(text, name): (&&str, &str)| Input::from_bytes(name, text.as_bytes());
    usage::read(
        files.iter().zip(["usage.csv", "list.csv", "later.csv"]).map(input).collect(),
        Default::default(),
    )
}

fn rows(csv: &str) -> Usage {
    import(&[csv]).unwrap().usage
}

fn on(usage: &Usage, settings: Settings) -> Workload {
    let limited = within_limits(usage, &rate_limits(&settings.business.plans));
    let usage = limited.as_ref().unwrap_or(usage);
    let (profile, log) = (usage.profile(&settings.usage, settings.demand.window), usage.log(&settings.usage));
    Workload::new(&Scenario { settings, profile: Some(Arc::new(profile)) }, log)
}

fn workload(csv: &str, toml: &[&str]) -> Workload {
    on(&rows(csv), common::settings(&toml.concat()))
}

/// Of the fleet that the workload fixes.
fn outcome(workload: &Workload) -> Outcome {
    Outcome::estimate(&Flow::new(workload), &Design::fixed(workload).unwrap())
}

fn priced(workload: &Workload) -> Margins {
    margins(workload, &outcome(workload)).unwrap()
}

fn of(margins: &Margins, name: &str) -> Sums {
    margins.customers.iter().find(|it| margins.name(it) == name).unwrap().sums
}
