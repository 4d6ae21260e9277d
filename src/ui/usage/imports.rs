//! The usage files that a worker holds, and keeping the scenario's profile in step with them.

use std::sync::{Arc, Weak};

use loadline::{
    engine::{demand::Profile, scenario::Scenario},
    formats::usage::{Mapping, Options, Preview, Report, file_names},
    worker::jobs::import::{ReadUsage, Survey, Surveyed, Unread},
};
use web_sys::File;

use crate::{prelude::*, sharing, workers};

/// Files, with the user's say in how they are read.
#[derive(Clone, Default)]
pub struct Files {
    files: Vec<File>,
    /// One for each file.
    pub mappings: Vec<Mapping>,
    pub options: Options,
}

impl Files {
    pub fn new(files: Vec<File>) -> Self {
        Self { mappings: vec![Mapping::default(); files.len()], files, options: Options::default() }
    }

    fn names(&self) -> String {
        let names: Vec<String> = self.files.iter().map(File::name).collect();
        file_names(&names.iter().map(String::as_str).collect::<Vec<_>>())
    }

    fn and(mut self, more: Self) -> Self {
        self.files.extend(more.files);
        self.mappings.extend(more.mappings);
        self
    }
}

/// What the mapping screen is open on.
#[derive(Clone, Default)]
pub struct Question {
    pub files: Files,
    pub previews: Vec<Preview>,
    /// Why the files could not be read as they were mapped.
    pub problem: Option<String>,
}

#[derive(Clone, Copy, Default)]
pub struct Imports {
    pub reading: Task,
    pub reading_names: RwSignal<String>,
    pub report: RwSignal<Arc<Report>>,
    pub is_reported: RwSignal<bool>,
    /// `None` while the demand on screen is not from the held files.
    pub surveyed: RwSignal<Option<Arc<Surveyed>>>,
    /// The files that the held ones replaced.
    earlier: RwSignal<Option<Files>, LocalStorage>,
    pub question: StoredValue<Question, LocalStorage>,
    pub is_asking: RwSignal<bool>,
    held: StoredValue<Files, LocalStorage>,
    surveying: Task,
    /// Every profile that was totalled from the held files, which Back and Forward may bring again.
    totalled: StoredValue<Vec<Weak<Profile>>>,
}

impl Imports {
    /// Reads files in place of the held ones.
    pub fn open(self, files: Files) {
        let earlier = self.surveyed.read_untracked().is_some().then(|| self.held.get_value());
        self.read(files, earlier);
    }

    /// Reads the held files and these together.
    pub fn add(self, more: Files) {
        self.read(self.held.get_value().and(more), None);
    }

    pub fn earlier_names(self) -> Option<String> {
        self.earlier.read().as_ref().map(Files::names)
    }

    pub fn add_earlier(self) {
        if let Some(earlier) = self.earlier.get_untracked() {
            self.read(earlier.and(self.held.get_value()), None);
        }
    }

    pub fn options(self) -> Options {
        self.report.track();
        self.held.read_value().options
    }

    pub fn set_options(self, options: Options) {
        self.read_again(Files { options, ..self.held.get_value() });
    }

    pub fn read_again(self, files: Files) {
        self.read(files, self.earlier.get_untracked());
    }

    /// Opens the mapping screen on the held files.
    pub fn ask(self) {
        let mut previews: Vec<_> =
            self.report.read_untracked().files.iter().map(|file| file.preview.clone()).collect();
        // The sheets of a workbook share its mapping.
        previews.dedup_by_key(|preview| preview.file);
        self.show(Question { files: self.held.get_value(), previews, problem: None });
    }

    fn show(self, question: Question) {
        self.question.set_value(question);
        self.is_asking.set(true);
    }

    fn read(self, files: Files, earlier: Option<Files>) {
        app().error.set(None);
        self.is_asking.set(false);
        self.reading_names.set(files.names());
        self.reading.start(async move {
            let survey = survey_of(&app().committed.read_untracked());
            let job = ReadUsage { mappings: files.mappings.clone(), options: files.options, survey };
            match self.reading.run(&job, &files.files).await {
                Ok((report, surveyed)) => {
                    self.held.set_value(files);
                    self.earlier.set(earlier);
                    self.take(report, surveyed, &job.survey);
                    Ok(())
                }
                Err(problem) => {
                    if let Ok(Some(preview)) = workers::run(&Unread, &[], |_| ()).await {
                        self.show(Question {
                            files,
                            previews: vec![*preview],
                            problem: Some(problem.clone()),
                        });
                    }
                    Err(problem)
                }
            }
        });
    }

    fn take(self, report: Report, surveyed: Surveyed, asked: &Survey) {
        self.surveying.cancel();
        self.totalled.write_value().clear();
        self.report.set(Arc::new(report));
        self.is_reported.set(true);
        let filters = Some(surveyed.survey.settings.clone()).filter(|settings| *settings != asked.settings);
        let profile = self.adopt(surveyed);
        app().edit(|scenario| {
            scenario.profile = Some(profile);
            if let Some(filters) = filters {
                scenario.settings.usage = filters;
            }
        });
    }

    fn adopt(self, surveyed: Surveyed) -> Arc<Profile> {
        let profile = surveyed.profile.clone();
        self.totalled.write_value().push(Arc::downgrade(&profile));
        self.surveyed.set(Some(Arc::new(surveyed)));
        set_can_replay(profile.from_log);
        profile
    }

    /// Totals the rows anew when the window or a filter changes, and lets go of them under other demand.
    pub fn follow_scenario(self) {
        Effect::new(move || {
            let scenario = app().committed.get();
            untrack(|| self.follow(&scenario));
        });
    }

    fn follow(self, scenario: &Scenario) {
        let (survey, last) = (survey_of(scenario), self.surveyed.get());
        let is_current = |profile: &Arc<Profile>| {
            last.as_ref().is_some_and(|last| Arc::ptr_eq(&last.profile, profile) && last.survey == survey)
        };
        let is_held = |profile: &Arc<Profile>| {
            self.totalled.read_value().iter().any(|known| known.as_ptr() == Arc::as_ptr(profile))
        };
        match &scenario.profile {
            Some(profile) if is_current(profile) => self.surveying.cancel(),
            Some(profile) if is_held(profile) => {
                self.surveying.start(async move {
                    let surveyed = self.surveying.run(&survey, &[]).await?;
                    sharing::amend_usage(self.adopt(surveyed));
                    Ok(())
                });
            }
            _ => {
                self.surveying.cancel();
                if last.is_some() {
                    self.surveyed.set(None);
                }
                set_can_replay(false);
            }
        }
    }
}

fn survey_of(scenario: &Scenario) -> Survey {
    Survey { settings: scenario.settings.usage.clone(), window: scenario.settings.demand.window }
}

/// Setting it starts a simulation, even to the value that it has.
fn set_can_replay(can_replay: bool) {
    if app().can_replay.get_untracked() != can_replay {
        app().can_replay.set(can_replay);
    }
}
