//! Files that are picked, dropped or pasted, each sent on by what it holds.

use std::sync::Arc;

use futures::lock::Mutex;
use gloo::utils::{document, window};
use loadline::{
    formats::{detect::Content, link},
    worker::jobs::{detect::Detect, share::ReadScenario},
};
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DataTransfer, DragEvent, Element, Event, File};

use crate::{
    benchmark,
    browser::{self, listed},
    document::{Document, stored},
    prelude::*,
    state::while_busy,
    usage, workers,
};

/// Files are sent on in the order in which they were opened, whichever worker knows them first.
#[derive(Clone, Default)]
struct Turn {
    lock: Arc<Mutex<()>>,
    /// `App::openings` before and after the last scenario file was opened. Files that were dropped with that scenario
    /// are still wanted, though the document changed under them.
    own_opening: StoredValue<(u32, u32)>,
}

pub fn files(files: Vec<File>) {
    if files.is_empty() {
        return;
    }
    app().messages.clear();
    let (turn, opening) = (lasting::<Turn>(), app().openings.get_untracked());
    while_busy(async move {
        let _turn = turn.lock.lock().await;
        send_on(files, opening, turn.own_opening).await.unwrap_or_else(|error| app().fail(error));
    });
}

async fn send_on(files: Vec<File>, opening: u32, own_opening: StoredValue<(u32, u32)>) -> Result<(), String> {
    let mut contents = workers::run(&Detect, &files, |_| ()).await?;
    let is_of_benchmarks = contents.contains(&Content::Benchmark) && !contents.contains(&Content::Usage);
    let company = if is_of_benchmarks { Content::Benchmark } else { Content::Usage };
    contents.iter_mut().filter(|content| **content == Content::Stray).for_each(|stray| *stray = company);
    let all = |wanted| {
        let matching = files.iter().zip(&contents).filter(|(_, content)| **content == wanted);
        matching.map(|(file, _)| file.clone()).collect()
    };
    let [scenarios, benchmarks, usage, customers]: [Vec<File>; 4] =
        [Content::Scenario, Content::Benchmark, Content::Usage, Content::Customers].map(all);
    let scenario = match &scenarios[..] {
        [] => None,
        [_] => Some(workers::run(&ReadScenario, &scenarios, |_| ()).await?),
        _ => {
            let names: Vec<String> = scenarios.iter().map(File::name).collect();
            return Err(format!("{} are all scenarios. Open one at a time.", names.join(", ")));
        }
    };
    let now = app().openings.get_untracked();
    if now != opening && own_opening.get_value() != (opening, now) {
        app().note_files_left();
        return Ok(());
    }
    // The scenario goes first: the other files are opened under it.
    if let Some(scenario) = scenario {
        app().open(Document::new(scenario));
        own_opening.set_value((opening, app().openings.get_untracked()));
    }
    if !benchmarks.is_empty() {
        benchmark::open(benchmarks);
    }
    if !usage.is_empty() {
        usage::open([usage, customers].concat());
    } else if !customers.is_empty() {
        usage::add_customers(customers)?;
    }
    Ok(())
}

/// Makes the whole page a target for drops and pastes.
pub fn listen() {
    let show_target = |shown: bool| _ = gloo::utils::body().class_list().toggle_with_force("dropping", shown);
    browser::listen(&window(), "dragover", move |event| {
        if dragged_files(event).is_some() {
            event.prevent_default();
            show_target(true);
        }
    });
    browser::listen(&window(), "dragleave", move |_| show_target(false));
    browser::listen(&window(), "drop", move |event| {
        show_target(false);
        if let Some(transfer) = dragged_files(event) {
            event.prevent_default();
            files(listed(transfer.files()));
        }
    });
    browser::listen(&document(), "paste", |event| {
        let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
        let is_typing = target.is_some_and(|target| {
            target.matches("textarea, input:not([type=range], [type=checkbox], [type=file])").unwrap_or(false)
        });
        if let Some(transfer) =
            event.unchecked_ref::<ClipboardEvent>().clipboard_data().filter(|_| !is_typing)
        {
            event.prevent_default();
            match transfer.get_data("text/plain").unwrap_or_default() {
                // A file manager copies a file with its name; a spreadsheet copies cells with their picture.
                text if text.trim().contains('\n')
                    || transfer.files().is_none_or(|list| list.length() == 0) =>
                {
                    pasted(&text)
                }
                _ => files(listed(transfer.files())),
            }
        }
    });
}

fn dragged_files(event: &Event) -> Option<DataTransfer> {
    let transfer = event.unchecked_ref::<DragEvent>().data_transfer()?;
    transfer.types().includes(&"Files".into(), 0).then_some(transfer)
}

fn pasted(text: &str) {
    if link::recognises(text.trim()) {
        stored::open_link(text.trim())
            .map_or_else(|error| app().fail(error), |document| app().open(document));
    } else if !text.trim().is_empty() {
        let file = gloo::file::File::new("Pasted text", text);
        files(vec![AsRef::<File>::as_ref(&file).clone()]);
    }
}
