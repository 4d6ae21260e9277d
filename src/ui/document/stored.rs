//! Documents to records and back, packing each usage only once.

use std::{cell::RefCell, sync::Arc};

use loadline::{
    engine::{
        demand::Profile,
        scenario::{Scenario, Settings},
    },
    formats::{
        link::{self, LinkError, Record},
        usage::Report,
    },
    worker::{jobs::share::ExactLink, message::BUILD_ID},
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{
    basis::Basis,
    root::{Document, Review},
    usage::UsageImport,
};
use crate::{browser::today, workers};

const MOST_REMEMBERED: usize = 16;

thread_local! {
    /// Recent usage, and a link that holds it.
    static PACKED: RefCell<Vec<(Arc<Profile>, Arc<str>)>> = RefCell::default();
}

/// `plan` is the document's, as far as it is settled, and `answer` is its sentence in the list of saved scenarios.
pub async fn record(document: &Document, plan: &Basis, answer: String) -> Result<Record, String> {
    let mut record = of_plan(plan, answer).await?.with_origin(&document.origin);
    if let Some(review) = &document.review {
        record.then = Some(Box::new(of_plan(&review.then, String::new()).await?));
    }
    let unfiltered = document.usage.as_ref().and_then(|usage| usage.unfiltered.as_ref());
    record.unfiltered = pack(unfiltered.map(|(_, profile)| profile)).await?;
    let usage = document.usage.as_ref().map(|usage| {
        json!({
            "files": usage.files,
            "report": without_rows(&usage.report),
            "totals": usage.totals,
            "unfiltered": unfiltered.map(|(totals, _)| totals),
        })
    });
    record.notes = json!({
        "settled": record.notes["settled"],
        "title": document.title(),
        "aside": document.aside,
        "workload": document.workloads.as_ref().map(|workloads| workloads.shown),
        "usage": usage,
        "benchmark": document.benchmark,
        "example": document.example.as_deref().map(Settings::to_document),
        "chose_sample_hardware": document.chose_sample_hardware,
        "is_review_concluded": document.review.as_ref().is_some_and(|review| review.is_concluded),
    });
    Ok(record)
}

pub fn open(record: &Record) -> Result<Document, LinkError> {
    let notes = &record.notes;
    let then = record.then.as_deref().map(plan_of).transpose()?;
    let usage = || {
        let notes = &notes["usage"];
        Some(Arc::new(UsageImport {
            files: note(&notes["files"])?,
            rows: None,
            report: note(&notes["report"])?,
            totals: note(&notes["totals"])?,
            unfiltered: note(&notes["unfiltered"]).zip(unpack(record.unfiltered.as_ref()).ok()?),
            replaced: None,
        }))
    };
    let mut document = Document::carrying(plan_of(record)?);
    document.show_workload(note(&notes["workload"]).unwrap_or(0));
    Ok(Document {
        origin: Arc::new(record.origin()?.reopened()),
        aside: note(&notes["aside"]).unwrap_or_default(),
        usage: usage(),
        benchmark: note(&notes["benchmark"]),
        review: then.map(|then| Review { then, is_concluded: notes["is_review_concluded"] == true }),
        example: Some(notes["example"].clone())
            .filter(Value::is_object)
            .and_then(|it| Settings::from_document(it).ok())
            .map(Arc::new),
        chose_sample_hardware: notes["chose_sample_hardware"] == true,
        ..document
    })
}

pub fn open_link(text: &str) -> Result<Document, LinkError> {
    let scenario = link::decode(text)?;
    remember(scenario.profile.as_ref(), &text.into());
    Ok(Document::new(scenario))
}

fn note<T: DeserializeOwned>(value: &Value) -> Option<T> {
    T::deserialize(value).ok()
}

/// A file's first rows may hold prompts, which are never stored.
fn without_rows(report: &Report) -> Report {
    let mut report = report.clone();
    report.files.iter_mut().for_each(|file| file.preview.rows.clear());
    report
}

async fn of_plan(plan: &Basis, answer: String) -> Result<Record, String> {
    let Scenario { settings, profile } = &*plan.scenario;
    let mut record = Record::new(settings, pack(profile.as_ref()).await?, today(), answer);
    record.notes = json!({ "settled": { "build": BUILD_ID, "outcome": plan.outcome } });
    Ok(record)
}

/// Another build keeps the fleet and its rules, and works out its own figures for them.
fn plan_of(record: &Record) -> Result<Basis, LinkError> {
    let scenario = Scenario { settings: record.settings()?, profile: unpack(record.usage.as_ref())? };
    let settled = Some(&record.notes["settled"]).filter(|settled| settled["build"] == BUILD_ID);
    Ok(Basis {
        outcome: settled.and_then(|settled| note(&settled["outcome"])),
        ..Basis::of(Arc::new(scenario))
    })
}

async fn pack(profile: Option<&Arc<Profile>>) -> Result<Option<Arc<str>>, String> {
    let Some(profile) = profile else { return Ok(None) };
    let known =
        PACKED.with_borrow(|packed| packed.iter().find(|(known, _)| Arc::ptr_eq(known, profile)).cloned());
    if let Some((_, link)) = known {
        return Ok(Some(link));
    }
    let job = ExactLink(Scenario { settings: Settings::default(), profile: Some(profile.clone()) });
    let link: Arc<str> = workers::run(&job, &[], |_| ()).await?.into();
    remember(Some(profile), &link);
    Ok(Some(link))
}

fn unpack(link: Option<&Arc<str>>) -> Result<Option<Arc<Profile>>, LinkError> {
    let Some(link) = link else { return Ok(None) };
    match PACKED.with_borrow(|packed| packed.iter().rfind(|(_, known)| known == link).cloned()) {
        Some((profile, _)) => Ok(Some(profile)),
        None => Ok(link::decode(link)?.profile.inspect(|profile| remember(Some(profile), link))),
    }
}

fn remember(profile: Option<&Arc<Profile>>, link: &Arc<str>) {
    PACKED.with_borrow_mut(|packed| {
        packed.extend(profile.map(|profile| (profile.clone(), link.clone())));
        packed.drain(..packed.len().saturating_sub(MOST_REMEMBERED));
    });
}
