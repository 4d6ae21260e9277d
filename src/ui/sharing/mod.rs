//! Links, history, saved scenarios, comparison and the report.

use web_sys::File;

use crate::prelude::*;

/// Runs once, before the page is first drawn.
pub fn start() {}

pub async fn open_file(_file: File) -> Result<(), String> {
    Ok(())
}

pub fn open_link(_link: &str) {}

/// In the top bar.
pub fn toolbar() -> AnyView {
    ().into_any()
}

/// Above every view.
pub fn panel() -> AnyView {
    ().into_any()
}

/// Beside the application's own frame, so that it can be printed alone.
pub fn report() -> AnyView {
    ().into_any()
}
