//! Tables with named columns, however a spreadsheet saved them.

use crate::formats::text::{self, Table};

const MAX_ROW_WARNINGS: usize = 5;

pub(super) fn parse(text: &str) -> Result<Table, String> {
    Table::parse(text).map_err(|error| error.to_string())
}

/// A name's letters and digits in lower case: `Mean TTFT (ms)` and `mean_ttft_ms` are one column.
pub(super) fn squeezed(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).map(|mark| mark.to_ascii_lowercase()).collect()
}

/// Whether a line, split at any separator, has a column of this name.
pub(super) fn has_column(line: &str, name: &str) -> bool {
    let name = squeezed(name);
    line.len() < 10_000
        && line.split([',', ';', '\t', '|']).chain(line.split(' ')).any(|cell| squeezed(cell) == name)
}

/// A row under its header.
pub(super) struct Row<'a> {
    pub line: u64,
    table: &'a Table,
    header: &'a [String],
    cells: &'a [String],
}

/// Reads each row under the first that `is_header`, and returns warnings for those that `read` refuses.
/// Titles, notes, repeated headers and totals are passed over.
pub(super) fn read_rows<T>(
    text: &str,
    is_header: fn(&str) -> bool,
    read: impl Fn(&Row) -> Result<T, String>,
) -> Result<(Vec<T>, Vec<String>), String> {
    let table = parse(text)?;
    let (mut header, mut items, mut warnings, mut skipped) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for (line, cells) in &table.rows {
        let has_numbers = cells.iter().any(|cell| table.number(cell).is_some());
        if !has_numbers && is_header(&cells.join(",")) {
            header = cells.iter().map(|cell| squeezed(cell)).collect();
        } else if !header.is_empty() && has_numbers && !is_aside(cells) {
            let row = Row { line: *line, table: &table, header: &header, cells };
            match row.check_width().and_then(|()| read(&row)) {
                Ok(item) => items.push(item),
                Err(_) if warnings.len() == MAX_ROW_WARNINGS => skipped += 1,
                Err(problem) => warnings.push(format!("line {line}, {problem}. The row was skipped.")),
            }
        }
    }
    if skipped > 0 {
        warnings.push(format!("has {skipped} more rows that were skipped."));
    }
    Ok((items, warnings))
}

fn is_aside(cells: &[String]) -> bool {
    cells.iter().find(|cell| !cell.is_empty()).is_some_and(|first| {
        let sums = ["total", "totals", "grandtotal", "subtotal", "sum", "average", "mean"];
        first.starts_with('#') || sums.contains(&squeezed(first).as_str())
    })
}

impl Row<'_> {
    /// A stray separator would shift every later figure into the wrong column.
    fn check_width(&self) -> Result<(), String> {
        match self.cells.iter().skip(self.header.len()).all(String::is_empty) {
            true => Ok(()),
            false => Err(format!("{} cells under a header of {}", self.cells.len(), self.header.len())),
        }
    }

    /// `None` if the column is absent or the cell is blank.
    pub fn text(&self, column: &str) -> Option<&str> {
        let name = squeezed(column);
        let cell = self.cells.get(self.header.iter().position(|known| *known == name)?)?;
        (!text::is_blank(cell)).then_some(cell.as_str())
    }

    pub fn number(&self, column: &str) -> Result<Option<f64>, String> {
        let Some(cell) = self.text(column) else { return Ok(None) };
        let unit = column.rsplit('_').next().filter(|unit| *unit == "ms").unwrap_or_default();
        let number = match cell.strip_suffix('%') {
            Some(points) => self.table.number(points.trim()).map(|points| points / 100.0),
            None => self.table.number(cell.trim_end_matches(unit).trim()),
        };
        number.map(Some).ok_or_else(|| self.refusal(column, "a number"))
    }

    pub fn refusal(&self, column: &str, expected: &str) -> String {
        let cell: String = self.text(column).unwrap_or_default().chars().take(40).collect();
        format!("column {column}: {cell:?} is not {expected}")
    }
}
