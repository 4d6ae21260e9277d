//! The Limits view.

use crate::prelude::*;

pub fn view() -> AnyView {
    ().into_any()
}

/// At the top of one provider's inputs.
pub fn provider_controls(_index: usize) -> AnyView {
    ().into_any()
}
