//! Paints a scene through plotters' canvas backend, at the screen's own density.

use js_sys::Array;
use loadline::chart::{Align, FONT_PX, Ink, Paint, Point, Scene, Shape};
use plotters::{
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};
use plotters_canvas::CanvasBackend;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{CanvasRenderingContext2d, Element, HtmlCanvasElement};

/// Plotters takes whole coordinates. It is given this many to a pixel, and the canvas scales them
/// back, so that curves are smooth.
const UNITS_PER_PX: f64 = 8.0;

/// The style sheet's colours and typeface at one element.
#[derive(Clone, PartialEq)]
pub struct Palette {
    colours: Vec<(&'static str, RGBColor)>,
    pub font: String,
}

impl Palette {
    pub fn of(element: &Element) -> Self {
        let style = gloo::utils::window().get_computed_style(element).ok().flatten();
        let property = |name: &str| {
            style.as_ref().and_then(|style| style.get_property_value(name).ok()).unwrap_or_default()
        };
        let colour = |ink: Ink| {
            let hex = property(&format!("--{}", ink.name()));
            let [_, red, green, blue] =
                u32::from_str_radix(hex.trim().trim_start_matches('#'), 16).unwrap_or(0).to_be_bytes();
            (ink.name(), RGBColor(red, green, blue))
        };
        Self { colours: Ink::all().map(colour).collect(), font: property("font-family") }
    }

    pub fn colour(&self, ink: Ink) -> RGBColor {
        self.colours.iter().find(|(name, _)| *name == ink.name()).map_or(BLACK, |(_, colour)| *colour)
    }
}

pub fn paint(canvas: &HtmlCanvasElement, scene: &Scene, size: Point, pixel_ratio: f64, palette: &Palette) {
    if let Some(mut painter) = Painter::new(canvas, size, pixel_ratio, palette) {
        painter.scene(scene);
    }
}

pub struct Painter<'a> {
    backend: CanvasBackend,
    context: CanvasRenderingContext2d,
    palette: &'a Palette,
    pub font_px: f64,
}

impl<'a> Painter<'a> {
    /// Sizes the canvas and fills it with the surface's colour.
    pub fn new(
        canvas: &HtmlCanvasElement,
        size: Point,
        pixel_ratio: f64,
        palette: &'a Palette,
    ) -> Option<Self> {
        let (width, height) = ((size.0 * pixel_ratio).round() as u32, (size.1 * pixel_ratio).round() as u32);
        if (canvas.width(), canvas.height()) != (width, height) {
            canvas.set_width(width);
            canvas.set_height(height);
        }
        let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
        let scale = pixel_ratio / UNITS_PER_PX;
        context.set_transform(scale, 0.0, 0.0, scale, 0.0, 0.0).ok()?;
        context.set_line_join("bevel");
        let mut backend = CanvasBackend::with_canvas_object(canvas.clone())?;
        backend
            .draw_rect((0, 0), units((size.0 + 1.0, size.1 + 1.0)), &palette.colour(Ink::Surface), true)
            .ok()?;
        Some(Self { backend, context, palette, font_px: FONT_PX })
    }

    pub fn move_by(&self, (x, y): Point) {
        _ = self.context.translate(x * UNITS_PER_PX, y * UNITS_PER_PX);
    }

    pub fn scene(&mut self, scene: &Scene) {
        scene.back.iter().for_each(|shape| self.shape(shape));
        // A little beyond the top and the bottom, for the width of a line that runs along them.
        let [left, top, width, height] = {
            let plot = scene.frame.plot;
            [plot.left, plot.top - 1.0, plot.width(), plot.height() + 2.0].map(|px| px.round() * UNITS_PER_PX)
        };
        self.context.save();
        self.context.begin_path();
        self.context.rect(left, top, width, height);
        self.context.clip();
        scene.data.iter().for_each(|shape| self.shape(shape));
        self.context.restore();
        scene.front.iter().for_each(|shape| self.shape(shape));
    }

    /// A canvas that has lost its context draws nothing, and there is nothing to do about it.
    pub fn shape(&mut self, shape: &Shape) {
        let colour = |paint: &Paint| self.palette.colour(paint.ink).mix(paint.opacity);
        let length = |px: &f64| (px * UNITS_PER_PX) as u32;
        _ = match shape {
            Shape::Path { points, paint, width, dashed } => {
                let dashes = if *dashed { &[4.0, 3.0][..] } else { &[] };
                _ = self
                    .context
                    .set_line_dash(&dashes.iter().map(|px| JsValue::from(length(px))).collect::<Array>());
                self.backend
                    .draw_path(points.iter().copied().map(units), &colour(paint).stroke_width(length(width)))
            }
            Shape::Polygon { points, paint } => {
                self.backend.fill_polygon(points.iter().copied().map(units), &colour(paint))
            }
            Shape::Rect { rect, paint } => self.backend.draw_rect(
                units((rect.left, rect.top)),
                units((rect.right, rect.bottom)),
                &colour(paint),
                true,
            ),
            Shape::Disc { centre, radius, paint } => {
                self.backend.draw_circle(units(*centre), length(radius), &colour(paint), true)
            }
            Shape::Text { at, text, align, ink } => {
                let side = match align {
                    Align::Left => HPos::Left,
                    Align::Centre => HPos::Center,
                    Align::Right => HPos::Right,
                };
                let font = FontDesc::new(
                    FontFamily::Name(&self.palette.font),
                    self.font_px * UNITS_PER_PX,
                    FontStyle::Normal,
                );
                let style = font.color(&self.palette.colour(*ink)).pos(Pos::new(side, VPos::Center));
                self.backend.draw_text(text, &style, units(*at))
            }
        };
    }
}

fn units((x, y): Point) -> (i32, i32) {
    ((x * UNITS_PER_PX).round() as i32, (y * UNITS_PER_PX).round() as i32)
}
