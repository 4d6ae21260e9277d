//! A chart laid out as shapes in CSS pixels, ready for any painter.

use super::{Chart, Frame, Ink, Rect, guides, marks, series};

pub type Point = (f64, f64);

pub const FONT_PX: f64 = 11.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Paint {
    pub ink: Ink,
    pub opacity: f64,
}

impl Ink {
    pub fn at(self, opacity: f64) -> Paint {
        Paint { ink: self, opacity }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Align {
    Left,
    Centre,
    Right,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    Path {
        points: Vec<Point>,
        paint: Paint,
        width: f64,
        dashed: bool,
    },
    Polygon {
        points: Vec<Point>,
        paint: Paint,
    },
    Rect {
        rect: Rect,
        paint: Paint,
    },
    Disc {
        centre: Point,
        radius: f64,
        paint: Paint,
    },
    /// `at` is halfway up the text.
    Text {
        at: Point,
        text: String,
        align: Align,
        ink: Ink,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Scene {
    pub frame: Frame,
    /// Axes and grid.
    pub back: Vec<Shape>,
    /// To be clipped to the plot.
    pub data: Vec<Shape>,
    /// Points, markers and labels.
    pub front: Vec<Shape>,
}

impl Chart {
    /// Lays the chart out at a width, showing only the range `zoom` of x if one is given.
    pub fn scene(&self, width_px: f64, zoom: Option<(f64, f64)>) -> Scene {
        let extents = series::stack(&self.series);
        let frame = Frame::new(self, &extents, width_px, zoom);
        let mut scene =
            Scene { frame, back: guides::axes(self, &frame), data: Vec::new(), front: Vec::new() };
        let mut labels = Labels::new(frame.plot);
        marks::heat(self, &mut scene);
        guides::shades(self, &mut scene);
        guides::markers(self, &mut scene, &mut labels);
        marks::series(self, &extents, &mut scene, &mut labels);
        scene.front.extend(labels.shapes);
        scene
    }
}

/// Close enough for the page's typefaces, and the same in every browser.
pub(super) fn text_width(text: &str) -> f64 {
    let ems = |letter: char| match letter {
        ' ' | '.' | ',' | ':' | 'i' | 'l' | 'j' | 't' | 'f' | 'r' | 'I' | '(' | ')' => 0.34,
        'm' | 'w' | 'M' | 'W' | '%' | '\u{2e80}'.. => 0.95,
        _ => 0.63,
    };
    text.chars().map(ems).sum::<f64>() * FONT_PX
}

/// Cuts text to a width, with an ellipsis.
pub(super) fn shortened(text: &str, width_px: f64) -> String {
    if text_width(text) <= width_px {
        return text.to_owned();
    }
    let fitting = text.char_indices().map(|(end, _)| &text[..end]);
    format!("{}…", fitting.take_while(|start| text_width(start) + 8.0 <= width_px).last().unwrap_or(""))
}

/// Labels inside the plot, each put in the first of its places that is still free.
pub(super) struct Labels {
    plot: Rect,
    taken: Vec<Rect>,
    shapes: Vec<Shape>,
}

impl Labels {
    fn new(plot: Rect) -> Self {
        Self { plot, taken: Vec::new(), shapes: Vec::new() }
    }

    /// A label with no free place is left out; the tooltip and the table still have it.
    pub fn place(&mut self, text: &str, places: impl IntoIterator<Item = (Point, Align)>) {
        let width = text_width(text) + 6.0;
        let bounds = |((x, y), align): (Point, Align)| {
            let left = match align {
                Align::Left => x,
                Align::Centre => (x - width / 2.0).min(self.plot.right + 10.0 - width).max(self.plot.left),
                Align::Right => x - width,
            };
            Rect { left, top: y - 7.0, right: left + width, bottom: y + 7.0 }
        };
        let is_free = |rect: &Rect| {
            let inside = rect.left >= self.plot.left && rect.right <= self.plot.right + 10.0;
            let level = rect.top >= self.plot.top - 8.0 && rect.bottom <= self.plot.bottom + 1.0;
            inside && level && !self.taken.iter().any(|other| other.overlaps(rect))
        };
        let Some(rect) = places.into_iter().map(bounds).find(is_free).filter(|_| !text.is_empty()) else {
            return;
        };
        let at = (rect.left + width / 2.0, rect.top + 7.5);
        self.taken.push(rect);
        self.shapes.push(Shape::Rect { rect, paint: Ink::Surface.at(0.85) });
        self.shapes.push(Shape::Text { at, text: text.to_owned(), align: Align::Centre, ink: Ink::Strong });
    }

    pub fn place_around(&mut self, text: &str, (x, y): Point) {
        let above_and_below = [-14.0, 14.0, -29.0, 29.0].map(|rise| ((x, y + rise), Align::Centre));
        self.place(
            text,
            above_and_below.into_iter().chain([((x + 7.0, y), Align::Left), ((x - 7.0, y), Align::Right)]),
        );
    }
}
