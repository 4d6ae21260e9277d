//! The address bar, Back and Forward, and the work that a reload comes back to.
//!
//! An entry's address is the link that anyone may be sent: short, and without tenant names. Its
//! state is the exact record, which survives a reload even where storage is blocked.

use std::sync::Arc;

use gloo::timers::future::TimeoutFuture;
use loadline::{
    engine::scenario::Scenario,
    formats::link::{self, LinkError, Record},
};
use wasm_bindgen::JsValue;

use super::{drift, records, storage};
use crate::{browser, prelude::*};

/// Changes closer together than this, as from a held arrow key, make one step. It also keeps
/// under Safari's limit of 100 writes in 10 seconds.
const ONE_STEP_MS: u32 = 150;

#[derive(Clone, Copy, Default)]
pub struct History {
    /// Why the address's link did not open, until the user goes on without it.
    pub unopened: RwSignal<Option<LinkError>>,
    /// Earlier work that a visit to the bare address may continue.
    pub last_work: RwSignal<Option<Record>>,
    /// The scenario that the current entry stands for, or is about to.
    entered: StoredValue<Option<Arc<Scenario>>>,
    changed_ms: StoredValue<f64>,
    owes_entry: StoredValue<bool>,
    writing: Task,
}

pub fn start() {
    let history = lasting::<History>();
    history.follow_address(true);
    if location().hash().unwrap_or_default().is_empty() {
        history.last_work.set(storage::last_work());
    }
    browser::listen(&window(), "popstate", move |_| history.follow_address(false));
    Effect::new(move || {
        let scenario = app().committed.get();
        if history.entered.read_value().as_ref().is_none_or(|entered| !Arc::ptr_eq(entered, &scenario)) {
            untrack(|| history.enter(scenario));
        }
    });
}

/// Makes the next change a part of the last step.
pub fn continue_step() {
    lasting::<History>().changed_ms.set_value(js_sys::Date::now());
}

impl History {
    /// Shows what the current entry stands for.
    fn follow_address(self, is_first: bool) {
        self.writing.cancel();
        self.owes_entry.set_value(false);
        self.changed_ms.set_value(0.0);
        self.unopened.set(None);
        let state =
            window().history().and_then(|history| history.state()).ok().and_then(|state| state.as_string());
        let own = state.and_then(|json| records::open(&Record::from_json(&json).ok()?).ok());
        let fragment = location().hash().unwrap_or_default();
        match own {
            Some(scenario) if is_first => super::open(scenario),
            Some(scenario) => {
                drift::step_to(&scenario);
                app().edit(|current| *current = scenario);
            }
            None if fragment.is_empty() => app().edit(|current| current.clone_from(&app().home.read_value())),
            None => {
                records::open_link(&fragment).map_or_else(|error| self.unopened.set(Some(error)), super::open)
            }
        }
        self.entered.set_value(Some(app().committed.get_untracked()));
    }

    /// Gives the scenario an entry, once the page has been painted.
    pub fn enter(self, scenario: Arc<Scenario>) {
        let now_ms = js_sys::Date::now();
        let is_same_step = (now_ms - self.changed_ms.get_value()).abs() < ONE_STEP_MS.into();
        self.changed_ms.set_value(now_ms);
        self.owes_entry.update_value(|owed| *owed |= !is_same_step);
        self.entered.set_value(Some(scenario.clone()));
        self.unopened.set(None);
        self.last_work.set(None);
        let answer = app().plan.read_untracked().answer();
        self.writing.start(async move {
            TimeoutFuture::new(if is_same_step { ONE_STEP_MS } else { 0 }).await;
            // Without a record the entry still has its link, so a failure here is no error.
            let json = records::make(&scenario, answer).await.ok().map(|record| record.to_json());
            let (address, _) = super::short_address(&link::without_tenant_names(&scenario));
            if self.write(json.as_deref(), &address).is_err() {
                _ = self.write(None, &address);
            }
            let is_work = scenario != app().home.get_value();
            storage::set_last_work(json.as_deref().filter(|_| is_work));
            Ok(())
        });
    }

    fn write(self, json: Option<&str>, address: &str) -> Result<(), JsValue> {
        let (history, state) = (window().history()?, json.map_or(JsValue::NULL, JsValue::from));
        if self.owes_entry.get_value() {
            history.push_state_with_url(&state, "", Some(address))?;
        } else {
            history.replace_state_with_url(&state, "", Some(address))?;
        }
        self.owes_entry.set_value(false);
        Ok(())
    }
}
