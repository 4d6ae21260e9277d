//! Files that are picked, dropped or pasted, each sent on by what it holds.

use gloo::utils::{document, window};
use loadline::{
    formats::{detect::Content, link},
    worker::jobs::detect::Detect,
};
use wasm_bindgen::JsCast;
use web_sys::{ClipboardEvent, DataTransfer, DragEvent, Element, Event, File, FileList};

use crate::{browser, prelude::*, sharing, usage, views, workers};

pub fn files(list: Option<FileList>) {
    open(listed(list));
}

pub fn listed(list: Option<FileList>) -> Vec<File> {
    list.iter().flat_map(|list| (0..list.length()).filter_map(|index| list.get(index))).collect()
}

fn open(files: Vec<File>) {
    if files.is_empty() {
        return;
    }
    app().error.set(None);
    app().in_background(async move {
        let contents = workers::run(&Detect, &files, |_| ()).await?;
        let all = |wanted| {
            let matching = files.iter().zip(&contents).filter(|(_, content)| **content == wanted);
            matching.map(|(file, _)| file.clone()).collect()
        };
        // The scenario goes first: the other files are opened under it.
        let [scenarios, benchmarks, usage]: [Vec<File>; 3] =
            [Content::Scenario, Content::Benchmark, Content::Usage].map(all);
        match &scenarios[..] {
            [] => {}
            [file] => sharing::open_file(file.clone()).await?,
            _ => return Err("Several of these files are scenarios. Open one at a time.".to_owned()),
        }
        if !benchmarks.is_empty() {
            views::hardware::open(benchmarks);
        }
        if !usage.is_empty() {
            usage::open(usage);
        }
        Ok(())
    });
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
            files(transfer.files());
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
                _ => files(transfer.files()),
            }
        }
    });
}

fn dragged_files(event: &Event) -> Option<DataTransfer> {
    let transfer = event.unchecked_ref::<DragEvent>().data_transfer()?;
    transfer.types().includes(&"Files".into(), 0).then_some(transfer)
}

pub fn pasted(text: &str) {
    if link::recognises(text.trim()) {
        sharing::open_link(text.trim());
    } else if !text.trim().is_empty() {
        let file = gloo::file::File::new("Pasted text", text);
        open(vec![AsRef::<File>::as_ref(&file).clone()]);
    }
}
