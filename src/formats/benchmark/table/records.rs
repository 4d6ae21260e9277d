//! A tool's CSV, read as the JSON records that it repeats.

use serde_json::Value;

use super::{
    layout, names,
    sheet::{Row, Skipped, figure},
};
use crate::{
    engine::fit::{Point, Results},
    formats::{
        benchmark::reader::Read,
        text::{Table, name::squash},
    },
};

/// Reads each row under a header that has the column `key`. Its fields are named in snake case.
pub fn read_records(text: &str, key: &str, point: impl Fn(&Value) -> Option<Point>) -> Read {
    let Table { rows, decimal } = layout::rows(text)?;
    let value = |cell: &String| -> Value {
        figure(cell, decimal).map_or_else(|| cell.as_str().into(), |figure| figure.value.into())
    };
    let (mut header, mut points, mut skipped) = (Vec::new(), Vec::new(), Skipped::default());
    for (line, cells) in &rows {
        let (row, origin) = (Row { header: &header, cells, decimal }, format!("line {line}"));
        if cells.iter().any(|cell| squash(cell) == squash(key)) {
            header = cells.iter().map(|name| names::words(name).join("_")).collect();
        } else if !header.is_empty() && row.is_data() {
            let record = header.iter().cloned().zip(cells.iter().map(value)).collect();
            match row
                .check_width()
                .and_then(|()| point(&record).ok_or_else(|| "a needed figure is missing".to_owned()))
            {
                Ok(point) => points.push(Point { origin, ..point }),
                Err(problem) => skipped.add(&origin, &problem),
            }
        }
    }
    Ok(Results { points, warnings: skipped.warnings(), ..Results::default() })
}
