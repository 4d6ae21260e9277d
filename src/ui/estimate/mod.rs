//! Planning without a usage file: the kind of estimate, and the examples.

use crate::prelude::*;

/// Among the Demand inputs.
pub fn controls() -> AnyView {
    ().into_any()
}

/// In the top bar.
pub fn examples_menu() -> AnyView {
    ().into_any()
}
