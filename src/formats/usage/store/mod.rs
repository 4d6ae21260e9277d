//! Where rows are kept while files are read, in bounded memory, and how files are merged.

mod counters;
mod days;
mod grid;
mod labels;
mod log;
mod merge;
mod reduce;
mod totals;

pub use counters::Counters;
pub use days::Days;
pub use grid::{BucketFile, common_step_s};
pub use labels::{LabelTable, RowLabels};
pub use log::Log;
pub use merge::{Part, merge, relabel};
pub use totals::Totals;

use crate::engine::demand::Load;

/// A load's figures in the order of `Role::COUNTS`.
pub fn figures(load: Load) -> [f64; 4] {
    [load.requests, load.input_tokens, load.cached_input_tokens, load.output_tokens]
}

pub fn load_of([requests, input_tokens, cached_input_tokens, output_tokens]: [f64; 4]) -> Load {
    Load { requests, input_tokens, cached_input_tokens, output_tokens }
}

/// What a file gives, for telling whether two files say the same thing.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Gives {
    /// In the order of `Role::COUNTS`.
    pub figures: [bool; 4],
    /// Model, tenant, feature and series.
    pub labels: [bool; 4],
}

impl Gives {
    /// Any figure that either gives, and the labels that both do.
    pub fn with(self, other: Self) -> Self {
        Self {
            figures: std::array::from_fn(|index| self.figures[index] || other.figures[index]),
            labels: std::array::from_fn(|index| self.labels[index] && other.labels[index]),
        }
    }
}
