//! The Headroom view.

use crate::prelude::*;

pub fn view() -> AnyView {
    ().into_any()
}
