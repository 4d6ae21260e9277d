//! A row of named cells.

use std::borrow::Cow;

use crate::formats::{
    text::{
        Cell, cell_text, json,
        time::{Instant, TimeReader},
    },
    usage::{problem::Problem, report::Reason, vendors::Monitor},
};

pub trait Rows {
    fn next(&mut self) -> Result<Option<Row<'_>>, Problem>;

    fn facts(&self) -> Facts;
}

/// What a container has shown of itself so far.
#[derive(Debug, Clone, Copy, Default)]
pub struct Facts {
    /// `None` for JSON.
    pub separator: Option<u8>,
    /// Set when each row holds one sample of one metric.
    pub series: Option<Monitor>,
    pub pages: Pages,
    /// Bytes of text, after unpacking.
    pub consumed: u64,
}

/// What an API's pages say of the pages beside them.
#[derive(Debug, Clone, Copy, Default)]
pub struct Pages {
    /// Whether the last page points to another.
    pub has_more: bool,
    /// Pages that state how many there are in all, and that number.
    pub numbered: u64,
    pub total: u64,
    /// Whether a page says that its server stopped counting, so that there may be more than `total`.
    pub is_capped: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Data,
    /// Blank lines and the like, which are not counted.
    Filler,
    Skipped(Reason),
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub kind: Kind,
    pub line: u64,
    /// Counts the pages or tables that were saved one after another.
    pub section: u32,
    /// Every column met so far. Later rows may add to them, and never reorder them.
    pub columns: &'a [String],
    pub(super) bytes: &'a [u8],
    pub(super) cells: &'a [Cell],
    pub(super) has_json_escapes: bool,
}

impl<'a> Row<'a> {
    pub(super) fn without_cells(kind: Kind, line: u64, columns: &'a [String]) -> Self {
        Self { kind, line, section: 0, columns, bytes: &[], cells: &[], has_json_escapes: false }
    }

    /// A cell as it stands in the file; empty if the row has none.
    #[inline]
    pub fn raw(&self, column: usize) -> &'a [u8] {
        self.cells.get(column).map_or(&[], |&(from, to)| &self.bytes[from as usize..to as usize])
    }

    /// Empty for a column that the sample has met and this reading has not yet.
    pub fn name(&self, column: usize) -> &'a str {
        self.columns.get(column).map_or("", String::as_str)
    }

    pub fn is_json(&self) -> bool {
        self.has_json_escapes
    }

    pub fn is_short(&self) -> bool {
        self.cells.len() < self.columns.len()
    }

    /// Whether the row has a place for a column, even if that is empty or null.
    pub fn mentions(&self, column: usize) -> bool {
        self.cells.get(column).is_some_and(|cell| cell.1 > 0)
    }

    /// `columns` are a time, or its pieces.
    #[inline(always)]
    pub fn time(&self, columns: &[usize], reader: &mut TimeReader) -> Option<Instant> {
        match *columns {
            [column] => reader.read(self.raw(column), || self.text(column)),
            _ => reader.read_texts(&columns.iter().map(|column| self.text(*column)).collect::<Vec<_>>()),
        }
    }

    pub fn text(&self, column: usize) -> Cow<'a, str> {
        let raw = self.raw(column);
        if self.has_json_escapes { json::unescape(raw) } else { cell_text(raw) }
    }
}

/// A row that is put together from parts.
#[derive(Default, Clone)]
pub struct Builder {
    bytes: Vec<u8>,
    cells: Vec<Cell>,
}

impl Builder {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.cells.clear();
    }

    pub fn set(&mut self, column: usize, text: &str) {
        self.cells.resize(self.cells.len().max(column + 1), (0, 0));
        self.cells[column] = (self.bytes.len() as u32, (self.bytes.len() + text.len()) as u32);
        self.bytes.extend_from_slice(text.as_bytes());
    }

    pub fn row<'a>(&'a self, line: u64, section: u32, columns: &'a [String]) -> Row<'a> {
        Row {
            section,
            bytes: &self.bytes,
            cells: &self.cells,
            ..Row::without_cells(Kind::Data, line, columns)
        }
    }
}

impl Pages {
    /// Takes in the values that a page has beside its records.
    pub(super) fn note(&mut self, page: &Row) {
        let value = |names: &[&str]| {
            let columns =
                (0..page.columns.len()).filter(|column| names.contains(&page.columns[*column].as_str()));
            columns.map(|column| page.text(column)).find(|text| !text.is_empty())
        };
        self.has_more =
            value(&["has_more", "NextToken", "nextToken", "meta.cursor"]).is_some_and(|text| text != "false");
        self.is_capped |= value(&["total_is_capped"]).is_some_and(|text| text == "true");
        if let Some(total) = value(&["meta.totalPages", "total_pages", "metadata.total_pages"]) {
            self.numbered += 1;
            self.total = self.total.max(total.parse().unwrap_or(0));
        }
    }
}
