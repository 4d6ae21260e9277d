//! Future events laid over the demand.

use crate::engine::param::section;

section! {
    pub struct Overlays {}
}
