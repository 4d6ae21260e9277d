//! Reading usage files into the document.

use loadline::engine::demand::usage::is_same_usage;
use std::sync::Arc;

use loadline::{
    engine::scenario::Scenario,
    formats::usage::{Mapping, Options, Preview, Report},
    worker::jobs::{
        import::{ReadUsage, Survey, Surveyed, Unread},
        share::RecogniseTenants,
    },
};

use super::totals::unfiltered;
use crate::{
    document::{Document, Files, Totals, UsageImport, demand, models, review},
    prelude::*,
    state::noted,
    workers::{self, Rows},
};

/// What the mapping screen is open on.
#[derive(Clone, Default)]
pub struct Question {
    pub files: Files,
    pub previews: Vec<Preview>,
    /// Why the files could not be read as they were mapped.
    pub problem: Option<String>,
}

/// Whether the files being read replace those in the document.
#[derive(Clone, Copy, PartialEq)]
enum Reading {
    /// In their place. Later usage under an earlier plan begins a review.
    New,
    /// Together with them, or the same files under other answers.
    Again,
}

#[derive(Clone, Copy)]
pub struct Imports {
    pub reading: Task,
    /// The files that are being read, or were last.
    pub pending: RwSignal<Files>,
    /// The report that the user closed.
    pub closed: RwSignal<Option<Arc<Report>>>,
    pub question: StoredValue<Question>,
    pub is_asking: RwSignal<bool>,
}

impl Default for Imports {
    fn default() -> Self {
        Self {
            reading: app().import_task(),
            pending: RwSignal::default(),
            closed: RwSignal::default(),
            question: StoredValue::default(),
            is_asking: RwSignal::default(),
        }
    }
}

impl Imports {
    /// Reads files in place of the document's, or of those that are still being read.
    pub fn open(self, files: Files) {
        let held = held_files();
        let files = held.iter().fold(files, Files::with_answers_of);
        let overtaken = untrack(|| self.reading.is_running().then(|| self.pending.get()));
        let replaced = overtaken.or(held).and_then(|earlier| earlier.except(&files));
        self.read(files, replaced, Reading::New);
    }

    /// Reads the document's files and these together.
    pub fn add(self, more: Files) {
        let held = held_files().and_then(|held| held.except(&more)).unwrap_or_default();
        self.read(held.and(more), None, Reading::Again);
    }

    /// Reads the files that the document's replaced together with them.
    pub fn add_replaced(self) {
        if let Some((replaced, held)) = replaced_files().zip(held_files()) {
            self.read(replaced.and(held), None, Reading::Again);
        }
    }

    pub fn set_options(self, options: Options) {
        self.read_held(|files| files.options = options);
    }

    /// The zone of the times that state none. `None` reads them as UTC.
    pub fn set_zone(self, zone: Option<String>) {
        self.read_held(|files| files.mappings.iter_mut().for_each(|mapping| mapping.zone.clone_from(&zone)));
    }

    fn read_held(self, change: impl FnOnce(&mut Files)) {
        if let Some(mut files) = held_files() {
            change(&mut files);
            self.read_mapped(files);
        }
    }

    /// Reads files under the user's answers: the document's own, or those that could not be read without.
    pub fn read_mapped(self, files: Files) {
        match held_files().map(|held| (files.except(&held).is_none(), held.except(&files))) {
            Some((true, _)) => self.read(files, replaced_files(), Reading::Again),
            Some((false, None)) => self.read(files, None, Reading::Again),
            other => self.read(files, other.and_then(|(_, replaced)| replaced), Reading::New),
        }
    }

    /// Opens the mapping screen on the document's files.
    pub fn ask(self) {
        let Some(import) = app().document.read_untracked().usage.clone() else { return };
        let mut previews: Vec<_> = import.report.files.iter().map(|file| file.preview.clone()).collect();
        // The sheets of a workbook share its mapping.
        previews.dedup_by_key(|preview| preview.file);
        self.show(Question { files: import.files.clone(), previews, problem: None });
    }

    fn show(self, mut question: Question) {
        note_automatic(&mut question.files, question.previews.iter());
        self.question.set_value(question);
        self.is_asking.set(true);
    }

    fn read(self, mut files: Files, replaced: Option<Files>, reading: Reading) {
        self.is_asking.set(false);
        self.pending.set(files.clone());
        self.reading.start(async move {
            let asked = app().document.get_untracked();
            let survey = Survey::clone(&asked.survey());
            let mut plans = asked.scenario.settings.business.plans.clone();
            // An example's plans say nothing of what real files may name.
            if asked.example.as_ref().is_some_and(|example| example.business.plans == plans) {
                plans.clear();
            }
            let job = ReadUsage { mappings: files.mappings.clone(), options: files.options, survey, plans };
            let (rows, outcome) =
                workers::load(&job, &files.handles(), move |done| self.reading.report(done)).await;
            let (report, surveyed) = match outcome {
                Ok(read) => read,
                Err(problem) => {
                    if let Ok(Some(preview)) = workers::run_on(Some(&rows), &Unread, |_| ()).await {
                        self.show(Question {
                            files,
                            previews: vec![*preview],
                            problem: Some(problem.clone()),
                        });
                    }
                    return Err(problem);
                }
            };
            note_automatic(&mut files, report.files.iter().map(|file| &file.preview));
            let surveyed = with_link_tenants(&asked, &rows, &job.survey).await.unwrap_or(surveyed);
            let unfiltered = unfiltered(&rows, &surveyed.survey, None).await?;
            let (totals, profile) = Totals::split(surveyed);
            let import = UsageImport {
                files,
                rows: Some(rows),
                report: Arc::new(report),
                totals,
                unfiltered,
                replaced,
            };
            app().change(|document| {
                let before = document.clone();
                demand::take_usage(document, import, profile);
                models::propose(document, &before, reading == Reading::New)
                    .unwrap_or_else(|error| app().fail(error));
                if reading == Reading::New {
                    review::begin(document, &before, noted(&before));
                } else {
                    review::end_if_merged(document);
                }
            });
            Ok(())
        });
    }
}

fn held_files() -> Option<Files> {
    Some(app().document.read_untracked().usage.as_ref()?.files.clone())
}

fn replaced_files() -> Option<Files> {
    app().document.read_untracked().usage.as_ref()?.replaced.clone()
}

/// Notes what the reader made of each file about which the user had said nothing.
fn note_automatic<'a>(files: &mut Files, previews: impl Iterator<Item = &'a Preview>) {
    for preview in previews {
        if files.mappings.get(preview.file) == Some(&Mapping::default()) {
            files.automatic[preview.file] = preview.found.clone();
        }
    }
}

/// A link filters by `Tenant 1`, not by name. If these rows are the link's own usage, the same filter on them.
async fn with_link_tenants(document: &Document, rows: &Rows, asked: &Survey) -> Option<Surveyed> {
    let Scenario { profile: Some(profile), .. } = &**document.whole() else { return None };
    if document.usage.is_some() || asked.settings.tenants.is_empty() {
        return None;
    }
    let names = workers::run_on(Some(rows), &RecogniseTenants(profile.clone()), |_| ()).await.ok()??;
    let mut survey = asked.clone();
    survey.settings.tenants = names;
    let surveyed = workers::run_on(Some(rows), &survey, |_| ()).await.ok()?;
    is_same_usage(profile, &surveyed.profile).then_some(surveyed)
}
