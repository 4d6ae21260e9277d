//! The ways to need less capacity, ranked by what they save.

mod lever;
mod pull;
mod ranking;

pub use lever::{Lever, LeverKind};
pub use pull::{Hindrance, hindrance, pulled};
pub use ranking::{Change, Effect, RankedLever, Ranking, rank};
