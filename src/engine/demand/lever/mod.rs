//! Ways to need less capacity.

use crate::engine::param::section;

section! {
    pub struct Levers {}
}
