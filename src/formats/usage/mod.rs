//! Usage files: one reader for every source, driven by a table of layouts and column names.
//!
//! `rows` turns any container into rows, `schema` works out from a sample what they mean, `file` reads
//! them into `store`, and `collected` merges the files.

mod collected;
mod counts;
mod file;
mod import;
mod mapping;
mod report;
mod rows;
mod schema;
mod store;
mod time;

use std::io::{self, Cursor, Read};

use serde::{Deserialize, Serialize};

pub use import::Import;
pub use mapping::{DateOrder, DecimalMark, Mapping, Preview, Role, RowsAre, TimeUnit, Values};
pub use report::{FileReport, Reason, Report, Skip, file_names};

use super::text::TextError;
use crate::engine::demand::usage::{Usage, UsageSettings};

pub struct Input {
    pub name: String,
    /// In bytes, for progress.
    pub size: u64,
    /// Called once for a sample and once for the rows, and again if the sample misled.
    pub open: Box<dyn Fn() -> io::Result<Box<dyn Read>>>,
    pub mapping: Mapping,
}

impl Input {
    pub fn from_bytes(name: &str, bytes: impl Into<std::rc::Rc<[u8]>>) -> Self {
        let bytes = bytes.into();
        let size = bytes.len() as u64;
        Self {
            name: name.to_owned(),
            size,
            open: Box::new(move || Ok(Box::new(Cursor::new(bytes.clone())))),
            mapping: Mapping::default(),
        }
    }
}

/// The user's say about the files together.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// Whether files that cover the same time are separate sources.
    pub add_overlaps: bool,
    pub keep_strays: bool,
    /// Past this many, requests are kept as totals and a sample. Each takes 24 bytes.
    pub max_requests: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { add_overlaps: false, keep_strays: false, max_requests: 20_000_000 }
    }
}

pub struct Imported {
    pub usage: Usage,
    pub report: Report,
}

impl Imported {
    /// What may be wrong with the totals, and with these settings for them.
    pub fn warnings(&self, settings: &UsageSettings) -> Vec<String> {
        [self.report.warnings(), self.usage.warnings(settings)].concat()
    }
}

/// Reads files to their end.
pub fn read(inputs: Vec<Input>, options: Options) -> Result<Imported, UsageError> {
    let mut import = Import::new(inputs, options);
    while import.advance()? {}
    import.finish()
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct UsageError {
    pub message: String,
    /// The file's first rows, if another mapping may help.
    pub preview: Option<Box<Preview>>,
    has_no_rows: bool,
}

impl UsageError {
    fn new(name: &str, problem: Problem, preview: Option<Preview>) -> Self {
        Self {
            message: format!("{name} {problem}"),
            preview: preview.filter(|_| matches!(problem, Problem::Mapping(_))).map(Box::new),
            has_no_rows: matches!(problem, Problem::NoRows),
        }
    }
}

/// Reads as the end of a sentence that begins with the file's name.
#[derive(Debug, thiserror::Error)]
enum Problem {
    #[error(transparent)]
    Text(#[from] TextError),
    #[error("has no rows of usage. Check the period and the filters of the export.")]
    NoRows,
    #[error("{0}")]
    Refused(String),
    /// One that another mapping may solve.
    #[error("{0}")]
    Mapping(String),
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        Self::Text(error.into())
    }
}
