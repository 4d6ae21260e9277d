//! The caption and the legend as shapes, for a picture that must stand without the page around it.

use super::{
    Align, Chart, Ink, LegendEntry, Point, Rect, Shape, marks, shape::POINT_SHAPES, text::text_width,
};

const LINE_PX: f64 = 17.0;

/// The shapes, and the height that they take.
pub fn key(chart: &Chart, width_px: f64) -> (Vec<Shape>, f64) {
    let text = |at, text| Shape::Text { at, text, align: Align::Left, ink: Ink::Strong };
    let mut shapes = Vec::new();
    let mut y = LINE_PX / 2.0;
    for line in wrap(&chart.caption, width_px) {
        shapes.push(text((0.0, y), line));
        y += LINE_PX;
    }
    let mut x = 0.0;
    y += 5.0;
    for entry in chart.legend() {
        let entry_px = text_width(&entry.name) + 34.0;
        if x + entry_px > width_px {
            (x, y) = (0.0, y + LINE_PX);
        }
        shapes.push(swatch(&entry, (x + 7.0, y)));
        shapes.push(text((x + 19.0, y), entry.name));
        x += entry_px;
    }
    (shapes, (y + LINE_PX).ceil())
}

fn wrap(text: &str, width_px: f64) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split(' ') {
        match lines.last_mut() {
            Some(line) if text_width(line) + text_width(word) < width_px => *line += &format!(" {word}"),
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

fn swatch(entry: &LegendEntry, (x, y): Point) -> Shape {
    let paint = entry.ink.at(if entry.swatch == "pale" { 0.25 } else { 1.0 });
    match (entry.swatch, POINT_SHAPES.iter().position(|name| *name == entry.swatch)) {
        (_, Some(rank)) => marks::point(rank, (x, y), paint),
        ("line" | "dashed", _) => Shape::Path {
            points: vec![(x - 7.0, y), (x + 7.0, y)],
            paint,
            width: 2.0,
            dashed: entry.swatch == "dashed",
        },
        _ => Shape::Rect { rect: Rect::between((x - 5.0, y - 5.0), (x + 5.0, y + 5.0)), paint },
    }
}
