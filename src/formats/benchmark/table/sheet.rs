//! Rows under one header, and the figures in their cells.

use super::names::Units;
use crate::formats::text::{self, Decimal, Number, name::squash};

/// Ten lines for each run that a file may have.
pub(super) const MAX_LINES: usize = 50_000;
pub(super) const MAX_COLUMNS: usize = 2_000;
const MAX_ROW_WARNINGS: usize = 5;
/// With their milliseconds. The micro sign and the Greek letter look alike, and both are in use.
const TIME_UNITS: [(&str, f64); 9] = [
    ("ms", 1.0),
    ("ms/tok", 1.0),
    ("ms/token", 1.0),
    ("us", 1e-3),
    ("\u{b5}s", 1e-3),
    ("\u{3bc}s", 1e-3),
    ("ns", 1e-6),
    ("sec", 1e3),
    ("s", 1e3),
];

/// Runs under one header, a row each, whichever way the file had them.
pub(super) struct Sheet {
    pub header: Vec<String>,
    pub lines: Vec<Line>,
    pub decimal: Decimal,
}

pub(super) struct Line {
    /// `line 7` or `column 3`.
    pub place: String,
    /// The title above its table.
    pub section: String,
    pub cells: Vec<String>,
}

impl Sheet {
    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        self.lines.iter().map(|line| Row { header: &self.header, cells: &line.cells, decimal: self.decimal })
    }
}

/// Whether a line, split at any separator, has a column of this name.
pub fn has_column(line: &str, name: &str) -> bool {
    let name = squash(name);
    line.len() < 10_000
        && line.split([',', ';', '\t', '|']).chain(line.split(' ')).any(|cell| squash(cell) == name)
}

/// A row under its header. A column is its place there, or `None` if the table lacks it.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub header: &'a [String],
    pub cells: &'a [String],
    pub decimal: Decimal,
}

impl<'a> Row<'a> {
    /// Whether it has figures of its own, which titles, notes, repeated headers and totals do not.
    pub fn is_data(self) -> bool {
        let sums = ["total", "totals", "grandtotal", "subtotal", "sum", "average", "mean"];
        let is_aside = |first: &String| {
            let is_numbered = first.strip_prefix('#').is_some_and(|number| number.parse::<u32>().is_ok());
            (first.starts_with('#') && !is_numbered) || sums.contains(&squash(first).as_str())
        };
        self.cells.iter().any(|cell| figure(cell, self.decimal).is_some())
            && !self.cells.iter().find(|cell| !cell.is_empty()).is_some_and(is_aside)
    }

    /// A stray separator would shift every later figure into the wrong column.
    pub fn check_width(self) -> Result<(), String> {
        match self.cells.iter().skip(self.header.len()).all(String::is_empty) {
            true => Ok(()),
            false => Err(format!("{} cells under a header of {}", self.cells.len(), self.header.len())),
        }
    }

    /// `None` if the cell is blank.
    pub fn text(self, column: Option<usize>) -> Option<&'a str> {
        self.cells.get(column?).map(String::as_str).filter(|cell| !text::is_blank(cell))
    }

    pub fn number(self, column: Option<usize>) -> Result<Option<f64>, String> {
        Ok(self.untimed(column)?.map(|figure| figure.value))
    }

    /// A rate for a second. The column's name may give another unit, and a cell's own overrules that.
    pub fn per_s(self, column: Option<usize>) -> Result<Option<f64>, String> {
        let in_s =
            |figure: Figure| figure.value / figure.per_s.or_else(|| self.units(column).per_s).unwrap_or(1.0);
        Ok(self.untimed(column)?.map(in_s))
    }

    /// A time in milliseconds. `unit_ms` is the unit of the column's role. A finer one in its name overrules that, and a
    /// cell's own overrules both.
    pub fn ms(self, column: Option<usize>, unit_ms: f64) -> Result<Option<f64>, String> {
        let in_ms =
            |figure: Figure| figure.value * figure.ms.or_else(|| self.units(column).ms).unwrap_or(unit_ms);
        Ok(self.figure(column)?.map(in_ms))
    }

    fn name(self, column: Option<usize>) -> &'a str {
        column.and_then(|column| self.header.get(column)).map_or("", String::as_str)
    }

    fn units(self, column: Option<usize>) -> Units {
        Units::of(self.name(column))
    }

    fn untimed(self, column: Option<usize>) -> Result<Option<Figure>, String> {
        match self.figure(column)? {
            Some(Figure { ms: Some(_), .. }) => Err(self.refusal(column, "a number")),
            figure => Ok(figure),
        }
    }

    fn figure(self, column: Option<usize>) -> Result<Option<Figure>, String> {
        let parse = |cell| figure(cell, self.decimal).ok_or_else(|| self.refusal(column, "a number"));
        self.text(column).map(parse).transpose()
    }

    pub fn refusal(self, column: Option<usize>, expected: &str) -> String {
        let cell: String =
            text::hide_secrets(self.text(column).unwrap_or_default()).chars().take(40).collect();
        format!("column {}: {cell:?} is not {expected}", self.name(column))
    }
}

/// A cell's number, with the unit that the cell itself gives.
#[derive(Clone, Copy)]
pub(super) struct Figure {
    pub value: f64,
    /// For a time, the milliseconds in its unit.
    ms: Option<f64>,
    /// For a rate, the seconds in its unit of time.
    per_s: Option<f64>,
}

/// As in `9.5`, `20%`, `~110 ± 4`, `48k tok/min` or `1.2 s (p95 3 s)`.
pub(super) fn figure(cell: &str, decimal: Decimal) -> Option<Figure> {
    let cell = cell.trim_start_matches(['~', '≈']).split(" (").next()?;
    let number = |text: &str| {
        let Number { value, per_s, .. } = Number::parse(text.split('±').next()?, decimal)?;
        Some(Figure { value, ms: None, per_s })
    };
    let share = || number(cell.strip_suffix('%')?).map(|it| Figure { value: it.value / 100.0, ..it });
    let time = |(unit, ms): (&str, f64)| Some(Figure { ms: Some(ms), ..number(cell.strip_suffix(unit)?)? });
    number(cell).or_else(share).or_else(|| TIME_UNITS.into_iter().find_map(time))
}

/// The rows that could not be read. The first few are named.
#[derive(Default)]
pub struct Skipped {
    named: Vec<String>,
    more: usize,
}

impl Skipped {
    pub fn add(&mut self, place: &str, problem: &str) {
        match self.named.len() < MAX_ROW_WARNINGS {
            true => self.named.push(format!("{place}, {problem}. The row was skipped.")),
            false => self.more += 1,
        }
    }

    pub fn warnings(mut self) -> Vec<String> {
        self.named.extend((self.more > 0).then(|| format!("has {} more rows that were skipped.", self.more)));
        self.named
    }
}
