//! Provisioned throughput in words: what is signed, whether it pays, and what that rests on.

mod caveats;
mod findings;
mod order;

pub use caveats::{assumptions, has_preset_price, sources, warnings};
pub use findings::{break_even, findings, formula, refusals, saving};
pub use order::{bought, commitment, cost_steps, count, noun, rule, signing, term};
