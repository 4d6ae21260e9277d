//! The Hardware view.

use crate::prelude::*;

pub fn view() -> AnyView {
    ().into_any()
}

pub fn open(_files: Vec<web_sys::File>) {}

/// At the top of the Hardware inputs.
pub fn controls() -> AnyView {
    ().into_any()
}

/// Above every view.
pub fn panel() -> AnyView {
    ().into_any()
}
