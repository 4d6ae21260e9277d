//! The opening: a small program that works out the first, provisional answer before the page is downloaded.
//!
//! It runs the quick figure that the page would ask a worker for, and hands the result on to the page.

use std::sync::Arc;

use js_sys::Array;
use loadline::{
    engine::{
        scenario::Scenario,
        split::{Split, coverage::Coverage},
        study::{
            answer::{Answer, sketch},
            runner::{InTurn, finish},
            totals::Planned,
        },
        workload::Workload,
    },
    explain,
    formats::{link, scenario_file},
    worker::{
        Job,
        jobs::plan::{Sketch, Subject},
        message,
    },
};
use wasm_bindgen::prelude::*;

fn main() {}

/// The answer's sentence, whether it is for the sample's demand, and the jobs that were done for it.
/// `None` where the link or the site's scenario does not open: the page then says why.
#[wasm_bindgen(js_name = firstAnswer)]
pub fn first_answer(fragment: &str, site_scenario: &str) -> Option<Array> {
    let sample = Scenario::sample();
    let whole = Arc::new(match (fragment, site_scenario) {
        ("", "") => sample.clone(),
        ("", text) => scenario_file::parse("scenario.toml", text).ok()?,
        (fragment, _) => link::decode(fragment).ok()?,
    });
    let is_sample = whole.profile.is_none()
        && whole.settings.workloads.is_empty()
        && whole.settings.demand.estimate == sample.settings.demand.estimate;
    let done = Array::new();
    let sentence = if Split::is_needed_for(&whole.settings) {
        sentence_of_split(&Split::of(whole), &done)?
    } else {
        let (workload, answer) = quick_plan(&whole, &done);
        explain::answer::sentence(&workload, &answer)
    };
    Some(Array::of3(&sentence.into(), &is_sample.into(), &done))
}

/// `None` while a workload lacks its usage.
fn sentence_of_split(split: &Split, done: &Array) -> Option<String> {
    if !split.untotalled.is_empty() {
        return None;
    }
    let coverage = Coverage::of(split);
    let plans: Vec<_> = split.units.iter().map(|unit| quick_plan(&unit.scenario, done)).collect();
    if !split.is_several() {
        let (workload, answer) = plans.first()?;
        return Some(explain::answer::sentence(workload, answer) + &explain::workloads::unpriced(&coverage));
    }
    let each = split.units.iter().zip(&plans);
    let planned: Vec<_> = each.map(|(unit, (workload, answer))| Planned { unit, workload, answer }).collect();
    Some(explain::workloads::headline(&planned, &coverage))
}

/// The quick figure, which is added to `done`, and the workload as its author left it.
fn quick_plan(scenario: &Scenario, done: &Array) -> (Workload, Answer) {
    let job = Sketch { subject: Subject::new(scenario, false), hint: None };
    let answer = finish(sketch(&Workload::new(&job.subject.scenario, None), None, &InTurn));
    done.push(&Array::of3(&message::encode(&job), &message::encode(&answer), &message::stamp(Sketch::NAME)));
    let open = Scenario { settings: scenario.settings.reopened(), profile: scenario.profile.clone() };
    (Workload::new(&open, None), answer)
}
