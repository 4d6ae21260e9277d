//! Reads one file's rows into the store, and checks them against the proof that the file carries.

mod billing;
mod buckets;
mod cells;
mod labels;
mod proof;
mod reader;
mod requests;
mod sharing;

pub use labels::label_name;
pub use reader::{FileReader, Finished, Lessons};
