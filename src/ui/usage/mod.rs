//! Importing usage: progress, the report and the mapping screen.

mod imports;
mod mapping;
mod picker;
mod report;
mod source;
mod zone;

use std::sync::Arc;

use imports::{Files, Imports};
use loadline::worker::jobs::import::Surveyed;
pub use picker::picker;
pub use source::controls;
use web_sys::File;
pub use zone::zones;

use crate::prelude::*;

/// Runs once, before the page is first drawn.
pub fn start() {
    lasting::<Imports>().follow_scenario();
}

pub fn open(files: Vec<File>) {
    lasting::<Imports>().open(Files::new(files));
}

/// What the rows tell of the usage on screen, if a worker holds them. A link or a scenario has none.
pub fn surveyed() -> Option<Arc<Surveyed>> {
    lasting::<Imports>().surveyed.get()
}

/// Above every view.
pub fn panel() -> AnyView {
    let imports = lasting::<Imports>();
    view! {
        <Progress task=imports.reading label=move || format!("Reading {}", imports.reading_names.get()) />
        {report::report(imports)}
        {mapping::dialog(imports)}
    }
    .into_any()
}
