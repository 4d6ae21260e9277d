//! The document on screen, and the only ways to change it.

use std::sync::Arc;

use leptos::prelude::*;
use loadline::{
    engine::{
        param::ParamError,
        scenario::{Scenario, Settings},
        workload::Workload,
    },
    explain::capitalised,
    formats::scenario_file,
};
use serde_json::Value;

use super::{
    keys::Keys,
    lasting::lasting,
    messages::{EDITS, Messages},
    task::Task,
    theme::Theme,
};
use crate::document::{Document, Totals, demand};

/// Whether a change gets a new entry in the browser's history.
#[derive(Clone, Default, PartialEq)]
pub enum Step {
    /// No: it completes the current entry, or came from Back or Forward.
    #[default]
    Same,
    /// Quick changes of one key make one entry.
    Key(String),
    New,
}

#[derive(Clone, Copy)]
pub struct App {
    pub document: Signal<Arc<Document>>,
    /// Follows a slider as it moves.
    pub scenario: Signal<Arc<Scenario>>,
    /// The document's scenario, which follows a slider when it is released.
    pub committed: Memo<Arc<Scenario>>,
    /// Whether a slider is held or a field half typed.
    pub is_adjusting: Memo<bool>,
    /// The demand of `scenario`, and what it needs of the hardware.
    pub workload: Memo<Workload>,
    /// What the files tell of the usage on screen. A link or a scenario file has none.
    pub totals: Memo<Option<Arc<Totals>>>,
    pub theme: Theme,
    pub messages: Messages,
    /// What the page opens on: the site's own scenario, or else the sample.
    pub home: StoredValue<Arc<Scenario>>,
    /// The document that the one on screen was opened over, until the next change.
    pub opened_over: RwSignal<Option<Arc<Document>>>,
    /// Counts the times that the document was replaced whole.
    pub openings: RwSignal<u32>,
    current: RwSignal<Arc<Document>>,
    live: RwSignal<Arc<Scenario>>,
    keys: StoredValue<Keys>,
    previewed_key: StoredValue<String>,
    step: StoredValue<Step>,
    imports: StoredValue<Vec<Task>>,
}

pub fn app() -> App {
    lasting()
}

impl Default for App {
    fn default() -> Self {
        let (site, messages) = (site_scenario(), lasting::<Messages>());
        messages.report(EDITS, site.clone().transpose().map(drop));
        let document = Document::example(site.and_then(Result::ok).unwrap_or_else(Scenario::sample));
        let (home, shown) = (document.whole().clone(), document.scenario.clone());
        let (live, current) = (RwSignal::new(shown.clone()), RwSignal::new(Arc::new(document)));
        let committed = Memo::new_with_compare(
            move |_| current.read().scenario.clone(),
            |old, new| old.map(Arc::as_ptr) != new.map(Arc::as_ptr),
        );
        Self {
            document: current.into(),
            scenario: live.into(),
            committed,
            is_adjusting: Memo::new(move |_| !Arc::ptr_eq(&live.read(), &committed.read())),
            workload: Memo::new_with_compare(move |_| Workload::new(&live.read(), None), |_, _| true),
            totals: Memo::new(move |_| {
                current.with(|it| Some(it.usage.as_ref()?.totals.under(&it.scenario.settings.usage)))
            }),
            theme: Theme::follow_system(),
            messages,
            keys: StoredValue::new(Keys::new(&shown.settings)),
            home: StoredValue::new(home),
            opened_over: RwSignal::new(None),
            openings: RwSignal::new(0),
            current,
            live,
            previewed_key: StoredValue::default(),
            step: StoredValue::default(),
            imports: StoredValue::default(),
        }
    }
}

/// The `scenario.toml` beside `index.html`, which the boot script has fetched.
fn site_scenario() -> Option<Result<Scenario, String>> {
    let text = document()
        .get_element_by_id("boot")?
        .get_attribute("data-scenario")
        .filter(|text| !text.is_empty())?;
    let explain =
        |error| format!("This site's own defaults could not be read, so they are not used. {error}");
    Some(scenario_file::parse("scenario.toml", &text).map_err(explain))
}

impl App {
    /// One key of the settings, null if left out. It wakes its readers only when that key changes.
    pub fn value(self, key: &str) -> Value {
        self.keys.write_value().signal(key).get()
    }

    /// What a key's reset goes back to.
    pub fn origin(self, key: &str) -> Option<Value> {
        self.keys.read_value().origin(key)
    }

    /// Changes a key while its slider is still held.
    pub fn preview(self, key: &str, value: Value) -> Result<(), ParamError> {
        let current = self.live.get_untracked();
        let settings = current.settings.with(key, value)?;
        check_alert_order(key, &settings)?;
        demand::check_rows_for(&self.current.read_untracked(), key, &settings)?;
        self.previewed_key.set_value(key.to_owned());
        self.show(Arc::new(Scenario { settings, profile: current.profile.clone() }));
        Ok(())
    }

    pub fn commit(self) {
        self.revise(Step::Key(self.previewed_key.get_value()), |_| ());
    }

    /// Takes back what was previewed and not committed.
    pub fn restore(self) {
        self.show(self.current.read_untracked().scenario.clone());
    }

    /// Changes a key. Null leaves it out, or removes a list's item.
    pub fn set(self, key: &str, value: impl Into<Value>) {
        match self.preview(key, value.into()) {
            Ok(()) => self.change(|_| ()),
            Err(error) => self.fail(refusal(key, &error)),
        }
    }

    /// Switches a key on or off, so that switching it back changes nothing. See [`Document::switch`].
    pub fn switch(self, key: &str, on: bool, usual: impl FnOnce(&Settings) -> Result<Settings, ParamError>) {
        self.change(|document| document.switch(key, on, usual).unwrap_or_else(|error| self.fail(error)));
    }

    /// Changes several things in the scenario as one step.
    pub fn edit(self, change: impl FnOnce(&mut Scenario)) {
        self.change(|document| change(document.scenario_mut()));
    }

    /// Changes several things in the document as one step.
    pub fn change(self, change: impl FnOnce(&mut Document)) {
        self.revise(Step::New, change);
    }

    /// The same for a change that may be refused, which then changes nothing.
    pub fn try_change(self, change: impl FnOnce(&mut Document) -> Result<(), ParamError>) {
        let mut changed = Document::clone(&self.current.read_untracked());
        match change(&mut changed) {
            Ok(()) => self.take_revised(Step::New, changed),
            Err(error) => self.fail(refusal(&error.key, &error)),
        }
    }

    /// Changes the document without a new step in the history, so that Back passes over the change.
    pub fn amend(self, change: impl FnOnce(&mut Document)) {
        self.revise(Step::Same, change);
    }

    /// Opens another document. It takes nothing over from this one, which Undo brings back.
    pub fn open(self, document: impl Into<Arc<Document>>) {
        let before = self.current.get_untracked();
        self.go_to(document.into());
        self.step.set_value(Step::New);
        self.opened_over.set(Some(before));
    }

    /// Shows the document of the history's current entry.
    pub fn go_to(self, document: Arc<Document>) {
        self.messages.clear();
        for task in self.imports.get_value().into_iter().filter(|task| untrack(|| task.is_running())) {
            task.cancel();
            self.note_files_left();
        }
        self.step.set_value(Step::Same);
        self.opened_over.set(None);
        *self.openings.write() += 1;
        self.publish(document);
    }

    pub fn note_files_left(self) {
        let note =
            "Files were still being read for the plan that you left. Open them again to use them here.";
        self.messages.note.set(Some(note.to_owned()));
    }

    /// A lasting task that reads files into the document, and is cancelled when another takes its place.
    pub fn import_task(self) -> Task {
        let task = Task::default();
        self.imports.write_value().push(task);
        task
    }

    /// What the changes since the last call come to.
    pub fn take_step(self) -> Step {
        std::mem::take(&mut self.step.write_value())
    }

    pub fn fail(self, error: impl ToString) {
        self.messages.report(EDITS, Err(error.to_string()));
    }

    fn revise(self, step: Step, change: impl FnOnce(&mut Document)) {
        let mut document = Document {
            scenario: self.live.get_untracked(),
            ..Document::clone(&self.current.read_untracked())
        };
        change(&mut document);
        self.take_revised(step, document);
    }

    fn take_revised(self, step: Step, mut document: Document) {
        let (before, live) = (self.current.get_untracked(), self.live.get_untracked());
        if let Err(error) = document.write_back() {
            self.restore();
            return self.fail(refusal(&error.key, &error));
        }
        // Cached results are found by the scenario's pointer, so an equal scenario keeps the old `Arc`.
        if let Some(same) =
            [&before.scenario, &live].into_iter().find(|known| is_same(known, &document.scenario))
        {
            document.scenario = same.clone();
        }
        if Arc::ptr_eq(&document.scenario, &before.scenario) && document.shares_parts_with(&before) {
            return self.restore();
        }
        if step != Step::Same {
            self.messages.report(EDITS, Ok(()));
            self.opened_over.set(None);
            self.step.update_value(|owed| *owed = if *owed == Step::Same { step } else { Step::New });
        }
        self.publish(Arc::new(document));
    }

    fn publish(self, document: Arc<Document>) {
        let origin = |it: &Document| {
            let shown = it.workloads.as_ref().map(|workloads| {
                (workloads.unit().name.clone(), it.scenario.profile.as_ref().map(Arc::as_ptr))
            });
            (Arc::as_ptr(&it.origin), shown)
        };
        if origin(&document) != origin(&self.current.read_untracked()) {
            self.keys.read_value().set_origin(&document.shown_origin());
        }
        self.show(document.scenario.clone());
        self.current.set(document);
    }

    fn show(self, scenario: Arc<Scenario>) {
        if !Arc::ptr_eq(&scenario, &self.live.read_untracked()) {
            self.keys.write_value().update(&scenario.settings);
            self.live.set(scenario);
        }
    }
}

/// An error about the key that the user is looking at need not name it.
pub fn refusal(key: &str, error: &ParamError) -> String {
    match error.key == key {
        true => format!("{}.", capitalised(&error.problem)),
        false => error.to_string(),
    }
}

fn is_same(one: &Scenario, other: &Scenario) -> bool {
    one.shares_usage_with(other) && one.settings == other.settings
}

/// The alert levels must rise. This is checked only on an edit, so that a stored scenario always opens.
fn check_alert_order(key: &str, settings: &Settings) -> Result<(), ParamError> {
    let alerts = &settings.alerts;
    let is_level = key.starts_with("alerts.") && key.ends_with("_level");
    let is_in_order = match key {
        "alerts.watch_level" => alerts.watch_level < alerts.order_level,
        "alerts.urgent_level" => alerts.order_level < alerts.urgent_level,
        _ => alerts.watch_level < alerts.order_level && alerts.order_level < alerts.urgent_level,
    };
    if is_level && !is_in_order {
        return Err(ParamError::new(
            key,
            "the levels must rise from Watch to Order to Urgent, so nothing changed",
        ));
    }
    Ok(())
}
