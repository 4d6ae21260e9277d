//! Where rows are kept as they come, in bounded memory, and how those of several files are merged.
//! It knows times, counts and labels, and nothing of how a file wrote them.

mod calls;
mod counters;
mod days;
mod grid;
mod labels;
mod log;
mod merge;
mod prefix_tree;
mod reduce;
mod subtotals;
mod totals;

pub use calls::Calls;
pub use counters::Counters;
pub use days::{Days, Stray};
pub use grid::{BucketFile, Step, common_step_s};
pub use labels::{Facet, LabelTable};
pub use log::Log;
pub use merge::{Gives, Part, as_buckets, merge, relabel};
pub use prefix_tree::{Link, MAX_BLOCKS, PrefixTree};
pub use subtotals::subtotals;
pub use totals::load_of;

/// What the files of an import share.
pub struct Store {
    pub labels: LabelTable,
    pub log: Log,
    pub counters: Counters,
}
