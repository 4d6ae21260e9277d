//! The Cost and ROI view.

use crate::prelude::*;

pub fn view() -> AnyView {
    ().into_any()
}
