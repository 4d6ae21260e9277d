//! What a painter draws, in CSS pixels.

use super::{Ink, Paint, Point, Rect};

/// Series of points take these in turn.
pub const POINT_SHAPES: [&str; 3] = ["dot", "square", "diamond"];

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
