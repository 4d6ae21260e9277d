//! What a chart's data is read against: axes, grid, shaded ranges and markers.

use super::{
    Align, Axis, Chart, Frame, Ink, Point, Rect, Scale, Scene, Shape,
    frame::{Ruler, VALUE_TICK_GAP_PX},
    labels::Labels,
    text::{shortened, text_width},
    ticks::ticks,
};

pub fn axes(chart: &Chart, frame: &Frame) -> Vec<Shape> {
    let (x, y) = ((&chart.x, &frame.x), (&chart.y, &frame.y));
    let (side, foot) = if chart.horizontal { (x, y) } else { (y, x) };
    let mut shapes = side_axis(side.0, side.1, frame.plot);
    shapes.extend(foot_axis(foot.0, foot.1, frame.plot, chart.horizontal));
    if chart.heat.is_none() {
        let zero = 0.0_f64.clamp(frame.y.from, frame.y.to);
        shapes.push(rule(frame.y_strip(zero, zero), Ink::Muted, 0.6));
    }
    shapes
}

fn text(at: Point, text: String, align: Align) -> Shape {
    Shape::Text { at, text, align, ink: Ink::Muted }
}

/// A line one pixel thick along a rectangle that has no width or no height.
fn rule(along: Rect, ink: Ink, opacity: f64) -> Shape {
    let (left, top) = (along.left.round(), along.top.round());
    let rect = Rect {
        left,
        top,
        right: along.right.round().max(left + 1.0),
        bottom: along.bottom.round().max(top + 1.0),
    };
    Shape::Rect { rect, paint: ink.at(opacity) }
}

fn side_axis(axis: &Axis, ruler: &Ruler, plot: Rect) -> Vec<Shape> {
    let mut shapes = vec![text((0.0, 8.0), shortened(&axis.label, plot.right), Align::Left)];
    let ticks = ticks(axis, ruler.from, ruler.to, (plot.height() / VALUE_TICK_GAP_PX).max(2.0));
    let every = (ticks.len() as f64 * 13.0 / plot.height()).ceil().max(1.0) as usize;
    for (value, label) in ticks.into_iter().step_by(every) {
        let y = ruler.px(value);
        shapes.push(text((plot.left - 7.0, y), shortened(&label, plot.left - 7.0), Align::Right));
        if !axis.is_category() {
            shapes.push(rule(Rect { top: y, bottom: y, ..plot }, Ink::Grid, 1.0));
        }
    }
    shapes
}

fn foot_axis(axis: &Axis, ruler: &Ruler, plot: Rect, with_grid: bool) -> Vec<Shape> {
    let gap_px = if matches!(axis.scale, Scale::Time(_)) { 84.0 } else { 70.0 };
    let ticks = ticks(axis, ruler.from, ruler.to, (plot.width() / gap_px).max(2.0));
    let mut shapes = vec![text(
        ((plot.left + plot.right) / 2.0, plot.bottom + 31.0),
        foot_label(axis, ruler),
        Align::Centre,
    )];
    let slot_px = plot.width() / ticks.len().max(1) as f64;
    let wraps = axis.is_category() && axis.label.is_empty() && slot_px >= 36.0;
    let widest_px = ticks.iter().map(|(_, label)| text_width(label)).fold(0.0, f64::max);
    let every = if axis.is_category() && !wraps { ((widest_px + 6.0) / slot_px).ceil() as usize } else { 1 };
    let mut free_from = 0.0;
    for (value, label) in ticks.into_iter().step_by(every) {
        let x = ruler.px(value);
        if with_grid {
            shapes.push(rule(Rect { left: x, right: x, ..plot }, Ink::Grid, 1.0));
        } else if !axis.is_category() {
            shapes.push(rule(Rect::between((x, plot.bottom), (x, plot.bottom + 4.0)), Ink::Muted, 0.6));
        }
        let lines = if wraps { two_lines(&label, slot_px - 4.0) } else { vec![label] };
        let half = lines.iter().map(|line| text_width(line)).fold(0.0, f64::max) / 2.0;
        let centre = x.min(plot.right + 12.0 - half);
        if wraps || centre - half >= free_from {
            free_from = centre + half + 6.0;
            let placed = |(line, y): (String, f64)| text((centre, plot.bottom + y), line, Align::Centre);
            shapes.extend(lines.into_iter().zip([14.0, 27.0]).map(placed));
        }
    }
    shapes
}

/// The axis's label. When the range lies within one day no tick names the date, so the label adds it.
fn foot_label(axis: &Axis, ruler: &Ruler) -> String {
    match &axis.scale {
        Scale::Time(clock) if !axis.label.is_empty() && ruler.to - ruler.from <= 86_400.0 => {
            format!("{}, from {}", axis.label, clock.date(ruler.from))
        }
        _ => axis.label.clone(),
    }
}

fn two_lines(label: &str, width_px: f64) -> Vec<String> {
    let breaks = label.match_indices(' ').map(|(at, _)| at);
    let last_fitting = breaks.take_while(|at| text_width(&label[..*at]) <= width_px).last();
    match last_fitting.filter(|_| text_width(label) > width_px) {
        Some(at) => vec![label[..at].to_owned(), shortened(&label[at + 1..], width_px)],
        None => vec![shortened(label, width_px)],
    }
}

pub fn shades(chart: &Chart, scene: &mut Scene) {
    let frame = scene.frame;
    for shade in chart.shades.iter().filter(|shade| shade.from <= shade.to) {
        let (ruler, strip) = if shade.along_x {
            (frame.x, frame.x_strip(shade.from, shade.to))
        } else {
            (frame.y, frame.y_strip(shade.from, shade.to))
        };
        if shade.to >= ruler.from && shade.from <= ruler.to {
            scene.data.push(rule(strip, shade.ink, 0.16));
        }
    }
}

pub fn markers(chart: &Chart, scene: &mut Scene, labels: &mut Labels) {
    let frame = scene.frame;
    for marker in &chart.markers {
        if marker.x.is_some_and(|x| !frame.x.holds(x)) || marker.y.is_some_and(|y| !frame.y.holds(y)) {
            continue;
        }
        let paint = marker.ink.at(1.0);
        let line = match (marker.x, marker.y) {
            (Some(x), Some(y)) => {
                let centre = frame.point(x, y);
                scene.front.push(Shape::Disc { centre, radius: 6.5, paint: Ink::Surface.at(1.0) });
                scene.front.push(Shape::Disc { centre, radius: 4.5, paint });
                labels.place_around(&marker.label, centre);
                continue;
            }
            (Some(x), None) => frame.x_strip(x, x),
            (None, Some(y)) => frame.y_strip(y, y),
            (None, None) => continue,
        };
        let crisp = |px: f64| px.round() + 0.5;
        let points = vec![(crisp(line.left), crisp(line.top)), (crisp(line.right), crisp(line.bottom))];
        scene.front.push(Shape::Path { points, paint, width: 1.0, dashed: true });
        labels.place(&marker.label, places_beside(line));
    }
}

/// Where a marker's label may go, best first: down an upright line from its top, or along a level one from its right end.
fn places_beside(line: Rect) -> impl Iterator<Item = (Point, Align)> {
    (0..12).map(f64::from).flat_map(move |attempt| {
        if line.width() == 0.0 {
            let y = line.top + 7.0 + attempt * 15.0;
            [((line.left + 2.0, y), Align::Left), ((line.left - 1.0, y), Align::Right)]
        } else {
            let x = line.right - attempt * 45.0;
            [((x, line.top - 8.0), Align::Right), ((x, line.top + 9.0), Align::Right)]
        }
    })
}
