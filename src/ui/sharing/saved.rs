//! Scenarios saved in the browser under a name.

use std::sync::Arc;

use loadline::engine::scenario::Scenario;

use super::{baseline::Baseline, records, storage::Saved};
use crate::prelude::*;

#[derive(Clone, Copy)]
struct Shelf {
    open: RwSignal<bool>,
    all: RwSignal<Vec<Saved>>,
    /// How the last action went.
    outcome: RwSignal<Result<String, String>>,
    /// What the last action deleted or wrote over.
    lost: RwSignal<Option<Saved>>,
}

pub fn button() -> AnyView {
    let open = RwSignal::new(false);
    view! {
        <button title="Save this scenario, or open a saved one" on:click=move |_| open.set(true)>"Scenarios"</button>
        <Dialog open title="Scenarios">{dialog(open)}</Dialog>
    }
    .into_any()
}

impl Shelf {
    /// The dialog may have closed while a save was under way.
    fn report(self, outcome: Result<String, String>, lost: Option<Saved>) {
        self.all.try_set(Saved::all());
        self.lost.try_set(lost.filter(|_| outcome.is_ok()));
        if let Some(Err(error)) = self.outcome.try_set(outcome) {
            app().fail(error);
        }
    }

    fn save(self, name: String) {
        let mut scenario = Scenario::clone(&app().committed.get_untracked());
        scenario.settings.name.clone_from(&name);
        let answer = app().plan.read_untracked().answer();
        app().set("name", name.clone());
        app().in_background(async move {
            let older = Saved::all().into_iter().find(|saved| saved.name == name);
            let done = format!("{} {name}.", if older.is_some() { "Replaced" } else { "Saved" });
            let record = records::make(&scenario, answer).await;
            let written = record.and_then(|record| Saved { name, json: record.to_json() }.write());
            self.report(written.map(|()| done), older);
            Ok(())
        });
    }

    /// Closes the dialog and hands the scenario on, or says why it cannot be read.
    fn take(self, saved: &Saved, then: fn(Scenario)) {
        match saved.record().and_then(|record| records::open(&record)) {
            Ok(scenario) => {
                self.open.set(false);
                then(scenario);
            }
            Err(_) => {
                let problem =
                    "cannot be read: a newer Loadline saved it, or it is damaged. It was left as it is.";
                self.report(Err(format!("{} {problem}", saved.name)), None);
            }
        }
    }
}

fn dialog(open: RwSignal<bool>) -> AnyView {
    let shelf = Shelf {
        open,
        all: RwSignal::new(Saved::all()),
        outcome: RwSignal::new(Ok(String::new())),
        lost: RwSignal::new(None),
    };
    let name = app().committed.read_untracked().settings.name.clone();
    let name =
        RwSignal::new(if name == app().home.read_value().settings.name { String::new() } else { name });
    let on_submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let typed = name.read_untracked().trim().to_owned();
        shelf.save(if typed.is_empty() { default_name() } else { typed });
    };
    let undo = move |lost: Saved| {
        let put_back = move |_| shelf.report(lost.write().map(|()| format!("Put back {}.", lost.name)), None);
        view! { <button class="link" on:click=put_back>"Undo"</button> }
    };
    let start_over = move |_| {
        open.set(false);
        app().load(Scenario::clone(&app().home.get_value()));
    };
    view! {
        <form class="field-row" on:submit=on_submit>
            <label>
                <span>"Name"</span>
                <input type="text" maxlength="100" autofocus placeholder=default_name() bind:value=name />
            </label>
            <button class="primary">"Save in this browser"</button>
        </form>
        <div class="row">
            <span role="status">{move || shelf.outcome.get().ok()}</span>
            {move || shelf.lost.get().map(undo)}
        </div>
        {move || shelf.outcome.get().err().map(|error| view! { <div class="notice bad"><div role="alert">{error}</div></div> })}
        <ul class="saved">{move || shelf.all.get().into_iter().map(|saved| row(shelf, saved)).collect_view()}</ul>
        <p class="hint">
            "Saved scenarios stay in this browser and go when its data is cleared. A scenario file holds the same, \
             for keeping, for version control and for the command line."
        </p>
        <div class="row">
            <button on:click=|_| super::download_scenario()>"Download scenario file"</button>
            <button title="Back brings you to this plan again" on:click=start_over>"Start over"</button>
        </div>
    }
    .into_any()
}

fn default_name() -> String {
    format!("Plan of {}", super::today())
}

fn row(shelf: Shelf, saved: Saved) -> AnyView {
    let summary = saved
        .record()
        .map_or("Cannot be read here.".to_owned(), |record| format!("{} · {}", record.date, record.answer));
    let saved = Arc::new(saved);
    let action = |verb: &'static str, act: fn(Shelf, &Saved)| {
        let (label, saved) = (format!("{verb} {}", saved.name), saved.clone());
        view! { <button aria-label=label on:click=move |_| act(shelf, &saved)>{verb}</button> }
    };
    let actions = [
        action("Open", |shelf, saved| shelf.take(saved, super::open)),
        action("Compare", |shelf, saved| shelf.take(saved, compare)),
        action("Delete", |shelf, saved| {
            saved.delete();
            shelf.report(Ok(format!("Deleted {}.", saved.name)), Some(saved.clone()));
        }),
    ];
    view! {
        <li>
            <div><b>{saved.name.clone()}</b><p class="hint">{summary}</p></div>
            <div class="row">{actions}</div>
        </li>
    }
    .into_any()
}

fn compare(scenario: Scenario) {
    let baseline = lasting::<Baseline>();
    baseline.pin(Arc::new(scenario));
    baseline.side_by_side.set(true);
}
