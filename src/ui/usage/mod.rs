//! Importing usage: progress, the report and the mapping screen.

use web_sys::File;

use crate::prelude::*;

/// Runs once, before the page is first drawn.
pub fn start() {}

pub fn open(_files: Vec<File>) {}

/// At the top of the Demand inputs.
pub fn controls() -> AnyView {
    ().into_any()
}

/// Above every view.
pub fn panel() -> AnyView {
    ().into_any()
}
