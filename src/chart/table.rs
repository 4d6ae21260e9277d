//! A chart's data as rows of text, for people and for spreadsheets.

use super::{Chart, Scale, Series};
use crate::{engine::stats::sort_by, explain::Rows};

/// A header, then up to `limit` rows as the tooltip writes them; and how many rows there are.
pub fn readable_rows(chart: &Chart, zoom: Option<(f64, f64)>, limit: usize) -> (Rows, usize) {
    if let Some(heat) = &chart.heat {
        return (heat_rows(chart, &heat.rows, |value| heat.unit.write(value)), heat.rows.len());
    }
    let mut lines = aligned_points(chart);
    lines.retain(|(x, _)| zoom.is_none_or(|(from, to)| (from..=to).contains(x)));
    let header =
        [chart.x.label.clone()].into_iter().chain(chart.series.iter().map(|series| chart.name_of(series)));
    let row = |(x, indices): &Aligned| {
        let cells = (chart.series.iter().zip(indices))
            .map(|(series, index)| index.map(|index| chart.value_text(series, index)).unwrap_or_default());
        [chart.x.write(*x)].into_iter().chain(cells).collect()
    };
    ([header.collect()].into_iter().chain(lines.iter().take(limit).map(row)).collect(), lines.len())
}

/// A header and every row, with numbers in full. A range takes two columns.
pub fn exact_rows(chart: &Chart) -> Rows {
    if let Some(heat) = &chart.heat {
        return heat_rows(chart, &heat.rows, exact);
    }
    let mut header = vec![chart.x.label.clone()];
    for series in &chart.series {
        let name = match series.name.as_str() {
            name if name.is_empty() || name == chart.y.label => chart.y.label.clone(),
            name if chart.y.label.is_empty() => name.to_owned(),
            name => format!("{name} ({})", chart.y.label),
        };
        header.extend((!series.floors.is_empty()).then(|| format!("{name}, from")));
        header.push(name);
    }
    let row = |(x, indices): Aligned| {
        let is_number = matches!(chart.x.scale, Scale::Linear | Scale::Log);
        let mut cells = vec![if is_number { exact(x) } else { chart.x.write(x) }];
        for (series, index) in chart.series.iter().zip(indices) {
            let floor = index.and_then(|index| series.floors.get(index).copied());
            cells.extend((!series.floors.is_empty()).then(|| floor.map(exact).unwrap_or_default()));
            cells.push(index.map(|index| exact(series.points[index].1)).unwrap_or_default());
        }
        cells
    };
    [header].into_iter().chain(aligned_points(chart).into_iter().map(row)).collect()
}

/// Every x that holds data, in rising order.
pub(super) fn xs(chart: &Chart) -> Vec<f64> {
    match &chart.x.scale {
        Scale::Category(names) => (0..names.len()).map(|index| index as f64).collect(),
        _ => aligned_points(chart).into_iter().map(|(x, _)| x).collect(),
    }
}

/// Series side by side on their x values. A series with two points at one x takes two lines.
fn aligned_points(chart: &Chart) -> Vec<Aligned> {
    let of_series = |(column, series): (usize, &Series)| -> Vec<_> {
        let valid = series.points.iter().enumerate().filter(|(_, at)| at.0.is_finite() && at.1.is_finite());
        valid.map(|(index, at)| (at.0, column, index)).collect()
    };
    let mut cells: Vec<_> = chart.series.iter().enumerate().flat_map(of_series).collect();
    sort_by(&mut cells, |a, b| a.0.total_cmp(&b.0));
    let mut lines: Vec<Aligned> = Vec::new();
    for (x, column, index) in cells {
        if lines.last().is_none_or(|(last_x, indices)| *last_x != x || indices[column].is_some()) {
            lines.push((x, vec![None; chart.series.len()]));
        }
        if let Some((_, indices)) = lines.last_mut() {
            indices[column] = Some(index);
        }
    }
    lines
}

fn heat_rows(chart: &Chart, rows: &[Vec<f64>], write: impl Fn(f64) -> String) -> Rows {
    let header = [chart.y.label.clone()].into_iter().chain(xs(chart).into_iter().map(|x| chart.x.write(x)));
    let row = |(y, values): (f64, &Vec<f64>)| {
        [chart.y.write(y)].into_iter().chain(values.iter().map(|value| write(*value))).collect()
    };
    [header.collect()].into_iter().chain((0..).map(f64::from).zip(rows).map(row)).collect()
}

/// An x, and for each series the index of its point there.
type Aligned = (f64, Vec<Option<usize>>);

fn exact(value: f64) -> String {
    if value.is_finite() { value.to_string() } else { String::new() }
}
