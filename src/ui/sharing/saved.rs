//! Scenarios in the browser: those saved under a name, and recent work.

use gloo::events::EventListener;
use loadline::formats::link::{LinkError, Record};

use super::{
    address::download_scenario,
    baseline::Baseline,
    storage::{self, Saved},
};
use crate::{
    browser::today,
    document::{Document, stored},
    prelude::*,
    state::{noted, while_busy},
};

const UNNAMED: &str = "Plan of ";

/// What an action deleted or wrote over, and what it left under that name.
#[derive(Clone)]
struct Lost {
    saved: Saved,
    left: Option<Saved>,
}

#[derive(Clone, Copy)]
struct Shelf {
    open: RwSignal<bool>,
    all: RwSignal<Vec<Saved>>,
    /// How the last action went.
    outcome: RwSignal<Result<String, String>>,
    lost: RwSignal<Option<Lost>>,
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
        let lost =
            lost.filter(|_| outcome.is_ok()).map(|saved| Lost { left: Saved::named(&saved.name), saved });
        self.lost.try_set(lost);
        if let Some(Err(error)) = self.outcome.try_set(outcome) {
            app().fail(error);
        }
    }

    fn save(self, name: String) {
        let before = app().document.get_untracked();
        let mut document = Document::clone(&before);
        document.save_as(&name);
        while_busy(async move {
            let record = stored::record(&document, &noted(&document), overview().summary_of(&document)).await;
            let older = Saved::named(&name);
            let done = format!("{} {name}.", if older.is_some() { "Replaced" } else { "Saved" });
            let write = |record: &Record| Saved { name: name.clone(), json: record.to_json() }.write();
            let written = record.and_then(|record| write(&record).or_else(|_| write(&record.lean())));
            if written.is_ok() && app().document.read_untracked().id == before.id {
                app().change(|document| document.save_as(&name));
            }
            self.report(written.map(|()| done), older);
        });
    }

    fn delete(self, name: &str) {
        let stored = Saved::named(name).inspect(Saved::delete);
        self.report(Ok(format!("Deleted {name}.")), stored);
    }

    /// Undoes a delete or an overwrite. If another tab has used the name since, the plan comes back under a new one.
    fn put_back(self, Lost { mut saved, left }: Lost) {
        if Saved::named(&saved.name) != left {
            saved.name = Saved::free_name(&saved.name);
        }
        self.report(saved.write().map(|()| format!("Put back {}.", saved.name)), None);
    }

    /// Closes the dialog and hands the document on, or says why it cannot be read.
    fn take(self, name: &str, record: Result<Record, LinkError>, then: fn(Document)) {
        match record.and_then(|record| stored::open(&record)) {
            Ok(document) => {
                self.open.set(false);
                then(document);
            }
            Err(_) => {
                let problem =
                    "cannot be read: a newer Loadline saved it, or it is damaged. It was left as it is.";
                self.report(Err(format!("{name} {problem}")), None);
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
    StoredValue::new_local(EventListener::new(&window(), "storage", move |_| {
        _ = shelf.all.try_set(Saved::all())
    }));
    // Only a name that the user gave is offered again, since saving under it replaces a plan.
    let name = Some(app().committed.read_untracked().settings.name.clone())
        .filter(|name| *name != app().home.read_value().settings.name && !name.starts_with(UNNAMED));
    let name = RwSignal::new(name.unwrap_or_default());
    let on_submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let typed = name.read_untracked().trim().to_owned();
        shelf.save(if typed.is_empty() { default_name() } else { typed });
    };
    let undo = move |lost: Lost| view! { <button class="link" on:click=move |_| shelf.put_back(lost.clone())>"Undo"</button> };
    let start_over = move |_| {
        open.set(false);
        app().open(Document::example((*app().home.get_value()).clone()));
    };
    view! {
        <form class="field-row" on:submit=on_submit>
            <label>
                <span>"Name"</span>
                <input type="text" maxlength="100" autofocus placeholder=move || { shelf.all.track(); default_name() } bind:value=name />
            </label>
            <button class="primary">"Save in this browser"</button>
        </form>
        <div class="row">
            <span role="status">{move || shelf.outcome.get().ok()}</span>
            {move || shelf.lost.get().map(undo)}
        </div>
        {move || shelf.outcome.get().err().map(|error| view! { <div class="notice bad"><div role="alert">{error}</div></div> })}
        <ul class="saved" aria-label="Saved scenarios">{move || shelf.all.get().into_iter().map(|saved| row(shelf, saved)).collect_view()}</ul>
        {recent(shelf)}
        <p class="hint">
            "These stay in this browser and go when its data is cleared. A scenario file is for keeping, for version \
             control and for the command line."
        </p>
        <div class="row">
            <button on:click=|_| download_scenario()>"Download scenario file"</button>
            <button title="Undo brings you to this plan again" on:click=start_over>"Start over"</button>
        </div>
    }
    .into_any()
}

fn default_name() -> String {
    Saved::free_name(&format!("{UNNAMED}{}", today()))
}

fn row(shelf: Shelf, saved: Saved) -> AnyView {
    let summary = saved
        .record()
        .map_or("Cannot be read here.".to_owned(), |record| format!("{} · {}", record.date, record.answer));
    let action = |verb: &'static str, act: fn(Shelf, &Saved)| {
        let (label, saved) = (format!("{verb} {}", saved.name), saved.clone());
        let on_click = move |_| act(shelf, Saved::named(&saved.name).as_ref().unwrap_or(&saved));
        view! { <button aria-label=label on:click=on_click>{verb}</button> }
    };
    let actions = [
        action("Open", |shelf, saved| {
            shelf.take(&saved.name, saved.record(), |document| app().open(document))
        }),
        action("Compare", |shelf, saved| shelf.take(&saved.name, saved.record(), compare)),
        action("Delete", |shelf, saved| shelf.delete(&saved.name)),
    ];
    view! {
        <li>
            <div><b>{saved.name.clone()}</b><p class="hint">{summary}</p></div>
            <div class="row">{actions}</div>
        </li>
    }
    .into_any()
}

fn recent(shelf: Shelf) -> AnyView {
    let all = RwSignal::new(storage::recent());
    let row = move |record: Record| {
        let title = record.notes["title"].as_str().unwrap_or("Earlier work").to_owned();
        let (heading, label) = (title.clone(), format!("Continue {title}"));
        let summary = format!("{} · {}", record.date, record.answer);
        let resume = move |_| shelf.take(&title, Ok(record.clone()), |document| app().open(document));
        view! {
            <li>
                <div><b>{heading}</b><p class="hint">{summary}</p></div>
                <button aria-label=label on:click=resume>"Continue"</button>
            </li>
        }
    };
    let forget = move |_| {
        storage::forget_recent();
        all.set(Vec::new());
    };
    view! {
        <div class="stack" hidden=move || all.read().is_empty()>
            <div class="item-head"><h3>"Recent work, kept without saving"</h3><button class="link" on:click=forget>"Forget it"</button></div>
            <ul class="saved" aria-label="Recent work">{move || all.get().into_iter().map(row).collect_view()}</ul>
        </div>
    }
    .into_any()
}

fn compare(document: Document) {
    let baseline = lasting::<Baseline>();
    baseline.pin(document.into());
    baseline.side_by_side.set(true);
}
