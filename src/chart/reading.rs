//! What a chart says at the cursor.

use super::{Chart, Form, Frame, Ink, Series, table::xs};

/// How near the cursor a lone point must be to be read.
const REACH_PX: f64 = 12.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Reading {
    /// The x of the nearest data, where the crosshair goes.
    pub x: f64,
    pub heading: String,
    /// Each series' ink, name and value.
    pub rows: Vec<(Ink, String, String)>,
}

/// `y` picks the row of a heat map.
pub fn reading(chart: &Chart, frame: &Frame, x: f64, y: f64) -> Option<Reading> {
    if let Some(heat) = &chart.heat {
        let value = *heat.rows.get(y.round() as usize)?.get(x.round() as usize)?;
        let heading = format!("{}, {}", chart.y.write(y), chart.x.write(x));
        return Some(Reading {
            x: x.round(),
            heading,
            rows: vec![(heat.ink, heat.name.clone(), heat.unit.write(value))],
        });
    }
    let away_px = |series: &Series, index: usize| (frame.x.px(series.points[index].0) - frame.x.px(x)).abs();
    let mut found: Vec<_> =
        chart.series.iter().filter_map(|series| Some((series, index_at(series, x)?))).collect();
    let is_near = |&(series, index): &(&Series, usize)| {
        series.form != Form::Points || away_px(series, index) <= REACH_PX
    };
    if found.iter().any(is_near) {
        found.retain(is_near);
    }
    let (nearest, index) = *found.iter().min_by(|a, b| away_px(a.0, a.1).total_cmp(&away_px(b.0, b.1)))?;
    let rows = (found.iter())
        .filter(|(series, index)| series.points[*index].1.is_finite())
        .map(|&(series, index)| (series.ink, chart.name_of(series), chart.value_text(series, index)))
        .collect();
    let x = nearest.points[index].0;
    Some(Reading { x, heading: heading(chart, x), rows })
}

/// The next x that holds data, `count` steps on from `x`, for reading by keyboard.
pub fn step_from(chart: &Chart, x: f64, count: isize) -> f64 {
    let xs = xs(chart);
    let here = xs.partition_point(|at| *at < x);
    xs.get(here.saturating_add_signed(count)).or(xs.last()).copied().unwrap_or(x)
}

fn heading(chart: &Chart, x: f64) -> String {
    if chart.x.is_category() || chart.can_zoom() {
        chart.x.write(x)
    } else {
        format!("{}: {}", chart.x.label, chart.x.write(x))
    }
}

/// The step that holds `x`, or the nearest point. A line says nothing beyond its ends.
fn index_at(series: &Series, x: f64) -> Option<usize> {
    let points = &series.points;
    if matches!(series.form, Form::Line | Form::Area) && points.len() > 1 {
        let slack = (series.end_x()? - points[0].0) * 0.01;
        if x < points[0].0 - slack || x > series.end_x()? + slack {
            return None;
        }
    }
    if series.stepped {
        return points.partition_point(|at| at.0 <= x).checked_sub(1);
    }
    (0..points.len()).min_by(|a, b| (points[*a].0 - x).abs().total_cmp(&(points[*b].0 - x).abs()))
}
