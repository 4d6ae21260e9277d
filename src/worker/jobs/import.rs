//! Reading usage files, and the questions that only their rows can answer.

/// What a worker keeps from one job to the next.
#[derive(Default)]
pub struct Held {}
