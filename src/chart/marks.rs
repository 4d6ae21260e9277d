//! The shapes that stand for a chart's data.

use super::{
    Align, Chart, Form, Frame, Ink, Paint, Point, Rect, Scene, Series, Shape, envelope, frame,
    labels::Labels, series::Extent, shape::POINT_SHAPES, text::text_width,
};
use crate::engine::stats::ratio;

const WIDEST_BAR_PX: f64 = 64.0;

pub fn series(chart: &Chart, extents: &[Vec<Extent>], scene: &mut Scene, labels: &mut Labels) {
    let frame = scene.frame;
    for (index, (series, extents)) in chart.series.iter().zip(extents).enumerate() {
        match series.form {
            Form::Line | Form::Area => {
                let shown = frame::visible(extents, &frame.x);
                for run in runs(series, shown) {
                    scene.data.extend(curve(series, &run, &frame));
                }
            }
            Form::Bars => bars(series, extents, lane(chart, index), scene, labels),
            Form::Points => points(series, extents, chart.rank_in_form(index), scene, labels),
        }
    }
}

/// Unbroken stretches. A stepped one gets a last point where its last step ends.
fn runs(series: &Series, extents: &[Extent]) -> Vec<Vec<Extent>> {
    let mut runs = Vec::new();
    let mut passed = 0;
    for run in extents.split(|at| !(at.x.is_finite() && at.top.is_finite() && at.floor.is_finite())) {
        passed += run.len() + 1;
        let Some(last) = run.last() else { continue };
        let end_x = extents.get(passed - 1).map(|gap| gap.x).or(series.end_x());
        let end = end_x.filter(|x| series.stepped && x.is_finite()).map(|x| Extent { x, ..*last });
        runs.push(run.iter().copied().chain(end).collect());
    }
    runs
}

fn curve(series: &Series, run: &[Extent], frame: &Frame) -> Vec<Shape> {
    let trace = |value: fn(&Extent) -> f64, thin: &dyn Fn(&[Point]) -> Vec<Point>| {
        let kept = thin(&run.iter().map(|at| (frame.x.px(at.x), value(at))).collect::<Vec<_>>());
        let mut kept: Vec<Point> = kept.into_iter().map(|(x_px, y)| (x_px, frame.y.px(y))).collect();
        let is_dense = kept.len() as f64 * 2.0 >= frame.x.length_px();
        // A thinned area is drawn as columns of whole pixels. They look like its steep slopes, and paint three times as fast.
        let travel_px: f64 = kept.windows(2).map(|pair| (pair[1].1 - pair[0].1).abs()).sum();
        let in_columns = is_dense && series.form == Form::Area && travel_px > 3.0 * frame.x.length_px();
        if in_columns {
            kept.iter_mut().for_each(|at| *at = (at.0.floor(), at.1.round()));
        }
        let kept = if in_columns || series.stepped && !is_dense { steps(&kept) } else { kept };
        without_repeats(kept.into_iter().map(|at| frame.oriented(at)))
    };
    let paint = series.ink.at(1.0);
    if let [only] = run {
        return vec![Shape::Disc { centre: frame.point(only.x, only.top), radius: 2.0, paint }];
    }
    if series.form == Form::Line {
        let points = trace(|at| at.top, &envelope::lows_and_highs);
        let width = if points.len() as f64 * 3.0 > frame.x.length_px() { 1.0 } else { 1.75 };
        return vec![Shape::Path { points, paint, width, dashed: series.dashed }];
    }
    // In a stack the floor is the top of the series below, and must be thinned as that was.
    let mut points = trace(|at| at.top, &|points| envelope::edge(points, true));
    points.extend(trace(|at| at.floor, &|points| envelope::edge(points, series.stacked)).into_iter().rev());
    vec![Shape::Polygon { points, paint: series.ink.at(if series.floors.is_empty() { 0.9 } else { 0.16 }) }]
}

fn steps(points: &[Point]) -> Vec<Point> {
    let corners = points.windows(2).flat_map(|pair| [(pair[1].0, pair[0].1), pair[1]]);
    points.first().copied().into_iter().chain(corners).collect()
}

/// Drops the inner points of level stretches, which cost the painter time and show nothing.
fn without_repeats(points: impl Iterator<Item = Point>) -> Vec<Point> {
    let mut kept: Vec<Point> = Vec::new();
    for point in points {
        match &mut kept[..] {
            [.., before, last] if before.1 == point.1 && last.1 == point.1 => *last = point,
            _ => kept.push(point),
        }
    }
    kept
}

/// Where a series' bars stand within a category, such as the second of three places. Series share a place when they
/// are stacked, or when no category has a bar from both.
fn lane(chart: &Chart, index: usize) -> (usize, usize) {
    let beside = |series: &&Series| series.form == Form::Bars && !series.stacked;
    let bars_at = |category: usize| {
        let has_bar = |series: &&Series| series.points.get(category).is_some_and(|at| at.1.is_finite());
        chart.series.iter().filter(beside).filter(has_bar).count()
    };
    if chart.series[index].stacked
        || (0..chart.series[index].points.len()).all(|category| bars_at(category) <= 1)
    {
        return (0, 1);
    }
    (chart.series[..index].iter().filter(beside).count(), chart.series.iter().filter(beside).count())
}

fn bars(
    series: &Series,
    extents: &[Extent],
    (lane, lanes): (usize, usize),
    scene: &mut Scene,
    labels: &mut Labels,
) {
    let frame = scene.frame;
    let thickness = ((frame.x.px(1.0) - frame.x.px(0.0)) * 0.68 / lanes as f64).min(WIDEST_BAR_PX);
    for (index, at) in extents.iter().enumerate().filter(|(_, at)| at.top.is_finite() && at.floor.is_finite())
    {
        let start = frame.x.px(at.x) + (lane as f64 - lanes as f64 / 2.0) * thickness;
        let corner = |x_px: f64, y: f64| frame.oriented((x_px.round(), frame.y.px(y).round()));
        let mut rect =
            Rect::between(corner(start, at.floor), corner(start + (thickness - 1.0).max(1.0), at.top));
        if at.top != at.floor {
            rect.right = rect.right.max(rect.left + 1.0);
            rect.top = rect.top.min(rect.bottom - 1.0);
        }
        scene.data.push(Shape::Rect { rect, paint: series.ink.at(0.9) });
        let (middle_x, middle_y) = ((rect.left + rect.right) / 2.0, (rect.top + rect.bottom) / 2.0);
        let places = if frame.horizontal {
            [((rect.right + 2.0, middle_y), Align::Left), ((rect.right - 2.0, middle_y), Align::Right)]
        } else {
            [((middle_x, rect.top - 9.0), Align::Centre), ((middle_x, rect.top + 10.0), Align::Centre)]
        };
        labels.place(series.labels.get(index).map_or("", String::as_str), places);
    }
}

pub fn point(rank: usize, (x, y): Point, paint: Paint) -> Shape {
    match rank % POINT_SHAPES.len() {
        0 => Shape::Disc { centre: (x, y), radius: 3.75, paint },
        1 => Shape::Rect { rect: Rect::between((x - 3.5, y - 3.5), (x + 3.5, y + 3.5)), paint },
        _ => Shape::Polygon { points: vec![(x - 5.0, y), (x, y - 5.0), (x + 5.0, y), (x, y + 5.0)], paint },
    }
}

fn points(series: &Series, extents: &[Extent], rank: usize, scene: &mut Scene, labels: &mut Labels) {
    let frame = scene.frame;
    let paint = series.ink.at(0.9);
    for (index, at) in
        extents.iter().enumerate().filter(|(_, at)| frame.x.holds(at.x) && frame.y.holds(at.top))
    {
        let (x, y) = frame.point(at.x, at.top);
        scene.front.push(point(rank, (x, y), paint));
        labels.place_around(series.labels.get(index).map_or("", String::as_str), (x, y));
    }
}

pub fn heat(chart: &Chart, scene: &mut Scene) {
    let Some(heat) = &chart.heat else { return };
    let (frame, largest) = (scene.frame, heat.largest());
    let cell_px = frame.x.px(1.0) - frame.x.px(0.0);
    // Where the cells have room, they also say their values, and stay pale enough to be read.
    let written = cell_px >= text_width("-$999k") + 4.0;
    for (y, row) in (0..).map(f64::from).zip(&heat.rows) {
        for (x, &value) in (0..).map(f64::from).zip(row).filter(|(_, value)| value.is_finite()) {
            let (from, to) = (frame.point(x - 0.5, y - 0.5), frame.point(x + 0.5, y + 0.5));
            let rect =
                Rect::between((from.0.round() + 1.0, from.1.round() + 1.0), (to.0.round(), to.1.round()));
            let ink = if value < 0.0 { Ink::Bad } else { heat.ink };
            let opacity = 0.06 + ratio(value.abs(), largest) * if written { 0.5 } else { 0.94 };
            scene.data.push(Shape::Rect { rect, paint: ink.at(opacity) });
            let text = match value {
                _ if written => heat.unit.write(value),
                ..0.0 => "–".to_owned(),
                _ => continue,
            };
            scene.front.push(Shape::Text {
                at: frame.point(x, y),
                text,
                align: Align::Centre,
                ink: Ink::Strong,
            });
        }
    }
}
