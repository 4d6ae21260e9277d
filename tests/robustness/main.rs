//! No setting within its range may lead to a panic, a figure that is not finite, two figures that disagree, or a hang.
//!
//! A failure is printed with the fewest `--set` options that still cause it. `LOADLINE_CASES` sets
//! the number of random scenarios, for a longer search.

#[path = "../common/random.rs"]
mod random;

mod agreement;
mod lists;

use std::{
    collections::BTreeMap,
    fmt::Debug,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use loadline::{
    engine::{
        demand::Profile,
        flow::Flow,
        param::Kind,
        scenario::{Scenario, Settings},
        sim::Simulation,
        split::{Split, coverage::Coverage},
        study::{
            answer::{Answer, Simulate, settle, sketch},
            customers::{margins, suggestion},
            evaluator::Evaluator,
            headroom,
            roi::roi,
            runner::{InTurn, finish},
            runway::runway,
            sizing,
            totals::{Planned, Totals},
            trial::{Budget, Period, Trial},
        },
        workload::Workload,
    },
    explain::{answer, budget, business, caveats, compare, customers, simulation, workloads},
};
use random::Random;

const TWO_DAYS: &str = "demand.estimate.days=2";
const CASES: u64 = 150;
const REQUEST_BUDGET: f64 = 500.0;
/// One random scenario in so many goes through the whole search, which simulates millions of requests.
const SETTLED_EVERY: u64 = 25;
/// Many times what a case takes: this tells a hang from an end, and measures no speed.
const PATIENCE: Duration = Duration::from_secs(600);

#[derive(Clone)]
struct Case {
    assignments: Vec<String>,
    is_settled: bool,
    /// With the seed that it was drawn from.
    usage: Option<(u64, Arc<Profile>)>,
}

#[test]
fn every_number_at_both_ends_of_its_range() {
    let at = |key: &str, end: f64| {
        let beside = [TWO_DAYS].into_iter().chain(lists::required_beside(key)).map(str::to_owned);
        Case {
            assignments: beside.chain([format!("{key}={end:?}")]).collect(),
            is_settled: false,
            usage: None,
        }
    };
    check_all(random::keys().into_iter().flat_map(|(key, kind)| match kind {
        Kind::Number(range) => vec![at(&key, range.min), at(&key, range.max)],
        _ => Vec::new(),
    }));
}

/// A move that the validator refuses is skipped, so a key that was always refused would pass untested.
#[test]
fn every_key_can_be_moved() {
    let mut random = Random::new(1);
    let is_stuck = |(key, kind): &(String, Kind)| {
        let assign = |settings: Settings, assignment| settings.with_assignment(assignment).unwrap();
        let before = lists::required_beside(key).fold(Scenario::sample().settings, assign);
        (0..40).all(|_| !before.with(key, random.value(*kind)).is_ok_and(|after| after != before))
    };
    let stuck: Vec<String> = random::keys().into_iter().filter(is_stuck).map(|(key, _)| key).collect();
    assert_eq!(stuck, lists::NOT_FREE);
}

#[test]
fn random_settings_of_several_workloads_offers_and_plans() {
    let cases = std::env::var("LOADLINE_CASES").map_or(CASES, |count| count.parse().unwrap()) / 5;
    check_all((0..cases).map(|seed| {
        let mut random = Random::new(seed);
        let assignments = [vec![TWO_DAYS.to_owned()], lists::assignments(&mut random)].concat();
        Case { assignments, is_settled: false, usage: (seed % 2 == 1).then(|| (seed, random.profile(30))) }
    }));
}

#[test]
fn random_settings_on_random_usage() {
    let cases = std::env::var("LOADLINE_CASES").map_or(CASES, |count| count.parse().unwrap());
    check_all((0..cases).map(|seed| {
        let mut random = Random::new(seed);
        let (moves, steps) = (random.pick(&[5, 20, 60]), random.pick(&[1, 2, 30, 400]));
        Case {
            assignments: random.settings(moves).1,
            is_settled: (seed / 2) % SETTLED_EVERY == 0,
            usage: (seed % 2 == 1).then(|| (seed, random.profile(steps))),
        }
    }));
}

fn check_all(cases: impl Iterator<Item = Case>) {
    let mut faults = BTreeMap::new();
    for case in cases {
        if let Err(fault) = case.run() {
            faults.entry(fault.clone()).or_insert_with(|| case.smallest_with(&fault).to_string());
        }
    }
    let lines: Vec<_> = faults.iter().map(|(fault, case)| format!("{fault}\n    {case}")).collect();
    assert!(faults.is_empty(), "\n{}", lines.join("\n"));
}

impl Case {
    fn run(&self) -> Result<(), String> {
        let mut settings = Scenario::sample().settings;
        for assignment in &self.assignments {
            settings = settings.with_assignment(assignment).unwrap_or(settings);
        }
        let scenario = Scenario { settings, profile: self.usage.clone().map(|(_, usage)| usage) };
        let (sender, receiver) = mpsc::channel();
        let is_settled = self.is_settled;
        thread::spawn(move || sender.send(plan_all(scenario, is_settled)));
        match receiver.recv_timeout(PATIENCE) {
            Ok(outcome) => outcome,
            Err(mpsc::RecvTimeoutError::Disconnected) => Err("a panic, printed above".to_owned()),
            // The thread cannot be stopped, so no further case would get a fair run.
            Err(mpsc::RecvTimeoutError::Timeout) => panic!("a hang\n    {self}"),
        }
    }

    fn smallest_with(mut self, fault: &str) -> Self {
        let still_fails = |case: &Self| case.run().is_err_and(|found| found == fault);
        for index in (0..self.assignments.len()).rev() {
            let mut smaller = self.clone();
            smaller.assignments.remove(index);
            self = Some(smaller).filter(still_fails).unwrap_or(self);
        }
        Some(Self { usage: None, ..self.clone() }).filter(still_fails).unwrap_or(self)
    }
}

impl std::fmt::Display for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.assignments.iter().try_for_each(|assignment| write!(f, "--set '{assignment}' "))?;
        self.usage.iter().try_for_each(|(seed, usage)| {
            write!(
                f,
                "on the usage of seed {seed}, {} steps of {} s",
                usage.timeline.len, usage.timeline.step_s
            )
        })
    }
}

/// Plans each workload or pool, as the page and the command line do, and then adds them up.
fn plan_all(scenario: Scenario, is_settled: bool) -> Result<(), String> {
    let split = Split::of(Arc::new(scenario));
    let each: Vec<Workload> = split.units.iter().map(|unit| Workload::new(&unit.scenario, None)).collect();
    let answers = each.iter().map(|workload| plan(workload, is_settled)).collect::<Result<Vec<_>, _>>()?;
    let all: Vec<Planned> = (split.units.iter().zip(&each).zip(&answers))
        .map(|((unit, workload), answer)| Planned { unit, workload, answer })
        .collect();
    let coverage = Coverage::of(&split);
    finite("totals", (Totals::of(&all), workloads::headline(&all, &coverage), workloads::rows(&all)))?;
    finite("split", (workloads::warnings(&split, &coverage), workloads::next_step(&all, &coverage)))?;
    agreement::of_all(&split.whole, &all)
}

fn plan(workload: &Workload, is_settled: bool) -> Result<Answer, String> {
    let found = match is_settled {
        true => finish(settle(workload, Simulate::IfClose, &InTurn)),
        false => finish(sketch(workload, None, &InTurn)),
    };
    let (settings, outcome) = (workload.settings(), &found.outcome);
    let resources = headroom::resources(workload, outcome.design.fleet, &found.overflow);
    finite("outcome", (outcome, &found.tried))?;
    finite("sizing", (sizing::sizing(workload), sizing::steps(workload, outcome.design.fleet)))?;
    finite("headroom", (headroom::alerts(workload, &resources), runway(workload, resources.first())))?;
    finite(
        "headlines",
        (compare::headlines(workload, outcome), compare::further_headlines(workload, outcome)),
    )?;
    finite("answer", (answer::recommendation(workload, &found), answer::next_step(workload, &found)))?;
    finite("caveats", (caveats::warnings(workload, outcome), caveats::assumptions(workload)))?;
    if let Some(margins) = margins(workload, outcome) {
        let target = settings.business.target_margin;
        let advice = customers::suggestion(&margins, target, &suggestion(&margins, target));
        let words = [customers::finding(&margins), customers::losses(&margins), customers::rule(&margins)];
        finite("customers", (words, advice, customers::plan_rows(&margins), customers::limits(&margins)))?;
    }
    if is_settled {
        let roi = finish(roi(&Evaluator::new(Flow::new(workload).sampled()), outcome, &InTurn));
        finite("roi", (business::roi(&settings.business, &roi), roi))?;
    }
    let runway = runway(workload, resources.first());
    finite(
        "budget",
        (&found.budget, budget::summary(&found.budget), budget::runway(workload, &found.budget, &runway)),
    )?;
    agreement::of_one(workload, &found)?;
    simulate(workload, &found)?;
    Ok(found)
}

fn simulate(workload: &Workload, found: &Answer) -> Result<(), String> {
    let trial = Trial::new(workload.settings(), found.outcome.design, Period::Busiest);
    let report =
        Simulation::new(Trial { budget: Budget::of(REQUEST_BUDGET), ..trial }.system(workload)).finish();
    if report.requests.offered != report.requests.completed + report.requests.failed {
        return Err("the simulation lost requests".to_owned());
    }
    let words = (
        simulation::result(&report),
        simulation::notes(&report),
        simulation::warnings(workload.settings(), &report),
    );
    finite("simulation", (words, report))
}

/// Looks at the printed form, which covers every field and every sentence.
fn finite(what: &str, result: impl Debug) -> Result<(), String> {
    let text = format!("{result:?}");
    let words: Vec<&str> =
        text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    let is_name = |word: &&&str| word.starts_with(char::is_lowercase);
    match words.iter().position(|word| word.starts_with("NaN") || ["inf", "infT"].contains(word)) {
        Some(at) => {
            Err(format!("{what}: {} after {}", words[at], words[..at].iter().rfind(is_name).unwrap_or(&"")))
        }
        None => Ok(()),
    }
}
