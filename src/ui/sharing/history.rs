//! The address bar, Back and Forward, and the work that a reload or a restart comes back to.
//!
//! An entry's address is the link that anyone may be sent: short, and without tenant names. Its state is
//! the document's exact record, which survives a reload even where storage is blocked. Until a reload the
//! documents themselves are kept too, since only they have their files.

use std::{collections::VecDeque, sync::Arc};

use gloo::timers::future::TimeoutFuture;
use js_sys::{Array, Date};
use loadline::formats::link::{self, LinkError, Record};
use wasm_bindgen::{JsCast, JsValue};

use super::{address::short_address, storage};
use crate::{
    browser,
    document::{Document, stored},
    prelude::*,
    state::{Step, noted},
};

/// Changes of one key that are closer together than this, as from a held arrow key, make one step. It
/// also keeps under Safari's limit of 100 writes in 10 seconds.
const ONE_STEP_MS: u32 = 250;
/// Browsers keep 50 to 100 entries.
const MOST_KEPT: usize = 100;

/// What the browser keeps with an entry.
#[derive(Default)]
struct EntryState {
    /// Names the entry's document. 0 where the page did not make the entry.
    key: f64,
    record: Option<String>,
    is_memo: bool,
}

impl EntryState {
    fn current() -> Self {
        let state = window().history().and_then(|history| history.state()).unwrap_or_default();
        // The record comes first, and may stand alone.
        let parts = state.dyn_into::<Array>().unwrap_or_else(|record| Array::of1(&record));
        Self {
            record: parts.get(0).as_string(),
            key: parts.get(1).as_f64().unwrap_or(0.0),
            is_memo: parts.get(2).is_truthy(),
        }
    }

    fn to_js(&self) -> JsValue {
        Array::of3(&self.record.clone().into(), &self.key.into(), &self.is_memo.into()).into()
    }

    fn push(&self) {
        _ = window().history().and_then(|history| history.push_state(&self.to_js(), ""));
    }

    fn replace(&self, address: Option<&str>) -> bool {
        window()
            .history()
            .and_then(|history| history.replace_state_with_url(&self.to_js(), "", address))
            .is_ok()
    }
}

#[derive(Clone, Copy, Default)]
pub struct History {
    /// Why the address's link did not open, until the user goes on without it.
    pub unopened: RwSignal<Option<LinkError>>,
    /// Earlier work that a visit to the bare address may continue.
    pub offered: RwSignal<Option<Record>>,
    /// The memo has an entry of its own, so that Back closes it.
    pub is_memo_open: RwSignal<bool>,
    /// By their entries' keys, oldest first.
    documents: StoredValue<VecDeque<(f64, Arc<Document>)>>,
    /// The key of the entry on screen.
    key: StoredValue<f64>,
    last_step: StoredValue<(Step, f64)>,
    /// The id and the record of the document that was last written.
    written: StoredValue<Option<(u32, Record)>>,
    writing: Task,
}

pub fn start() {
    let history = lasting::<History>();
    if location().hash().unwrap_or_default().is_empty() {
        history.offered.set(storage::recent().into_iter().next());
    }
    let home = app().document.get_untracked();
    history.follow_address(&home);
    browser::listen(&window(), "popstate", move |_| history.follow_address(&home));
    let is_confirmed = Memo::new(|_| overview().is_confirmed.get() && !app().is_adjusting.get());
    Effect::new(move |last: Option<Arc<Document>>| {
        // The entry is written again once its plan is settled, so that its link carries that plan.
        let (document, is_confirmed) = (app().document.get(), is_confirmed.get());
        if is_confirmed || last.is_none_or(|last| !Arc::ptr_eq(&last, &document)) {
            untrack(|| history.enter(document.clone()));
        }
        document
    });
}

impl History {
    pub fn open_memo(self) {
        EntryState { is_memo: true, ..EntryState::current() }.push();
        self.is_memo_open.set(true);
    }

    pub fn close_memo(self) {
        _ = window().history().and_then(|history| history.back());
    }

    pub fn go_on_without_link(self) {
        self.unopened.set(None);
        self.add_entry();
        self.enter(app().document.get_untracked());
    }

    /// Shows what the current entry stands for.
    fn follow_address(self, home: &Arc<Document>) {
        self.writing.cancel();
        self.last_step.set_value(Default::default());
        let (state, fragment) = (EntryState::current(), location().hash().unwrap_or_default());
        self.is_memo_open.set(state.is_memo);
        let kept =
            self.documents.read_value().iter().find(|(key, _)| *key == state.key).map(|(_, it)| it.clone());
        let recorded = || stored::open(&Record::from_json(state.record.as_ref()?).ok()?).ok().map(Arc::new);
        let document = match kept.or_else(recorded) {
            Some(document) => Ok(document),
            None if fragment.is_empty() => Ok(home.clone()),
            None => stored::open_link(&fragment).map(Arc::new),
        };
        self.unopened.set(document.as_ref().err().cloned());
        let Ok(document) = document else { return };
        self.key.set_value(if state.key == 0.0 { self.new_key() } else { state.key });
        if state.key == 0.0 {
            EntryState { key: self.key.get_value(), ..state }.replace(None);
        }
        if Arc::ptr_eq(&document, &app().document.read_untracked()) {
            self.enter(document);
        } else {
            app().go_to(document);
        }
    }

    /// The time, so that it differs from the keys before a reload.
    fn new_key(self) -> f64 {
        self.documents.read_value().iter().fold(Date::now(), |key, (taken, _)| key.max(taken + 1.0))
    }

    fn add_entry(self) {
        self.key.set_value(self.new_key());
        self.is_memo_open.set(false);
        EntryState { key: self.key.get_value(), is_memo: false, ..EntryState::current() }.push();
    }

    /// Gives the document an entry at once, and the entry its record once the page has been painted.
    fn enter(self, document: Arc<Document>) {
        let (step, now_ms) = (app().take_step(), Date::now());
        let (last, last_ms) = self.last_step.get_value();
        let is_repeat = matches!(step, Step::Key(_)) && step == last && now_ms - last_ms < ONE_STEP_MS.into();
        let is_recent = is_repeat || (step == Step::Same && now_ms - last_ms < ONE_STEP_MS.into());
        if step != Step::Same {
            self.last_step.set_value((step.clone(), now_ms));
            self.unopened.set(None);
        }
        if step != Step::Same && !is_repeat {
            self.add_entry();
        }
        if self.unopened.read_untracked().is_some() {
            return;
        }
        let key = self.key.get_value();
        self.documents.update_value(|documents| {
            documents.retain(|(other, _)| *other != key);
            documents.push_back((key, document.clone()));
            documents.drain(..documents.len().saturating_sub(MOST_KEPT));
        });
        if !document.is_totalled() {
            return self.writing.cancel();
        }
        self.writing.start(async move {
            TimeoutFuture::new(if is_recent { ONE_STEP_MS } else { 0 }).await;
            self.write(&document).await;
            Ok(())
        });
    }

    async fn write(self, document: &Document) {
        if !document.is_work()
            && *document.whole() == app().home.get_value()
            && location().hash().unwrap_or_default().is_empty()
        {
            return;
        }
        // Without a record the entry still has its link, so a failure here is no error.
        let plan = noted(document);
        let record = stored::record(document, &plan, overview().summary_of(document)).await.ok();
        let (address, _) = short_address(&link::without_tenant_names(&plan.scenario));
        let forms = [record.clone(), record.as_ref().map(Record::lean), None];
        _ = forms.iter().any(|form| {
            EntryState { record: form.as_ref().map(Record::to_json), ..EntryState::current() }
                .replace(Some(&address))
        });
        let Some(record) = record else { return };
        let earlier = self.written.write_value().replace((document.id, record.clone()));
        // A plan on other usage gets its own entry in the list of recent work.
        let earlier = earlier.filter(|(id, earlier)| {
            *id == document.id && (earlier.usage.is_none() || earlier.usage == record.usage)
        });
        storage::keep_recent(
            Some(&record).filter(|_| document.is_work()),
            earlier.as_ref().map(|(_, earlier)| earlier),
        );
    }
}
