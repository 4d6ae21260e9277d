//! A chart as a file: its data as CSV, or a picture with its title, caption and legend.

use leptos::{html, prelude::*};
use loadline::{
    chart::{Align, Chart, Ink, Shape, exact_rows, key, scene},
    formats::export,
};
use wasm_bindgen::{JsCast, prelude::Closure};
use web_sys::{Blob, HtmlCanvasElement};

use super::paint::{Painter, Palette};
use crate::browser;

const WIDTH_PX: f64 = 900.0;
const MARGIN_PX: f64 = 20.0;
const TITLE_PX: f64 = 26.0;
const PIXEL_RATIO: f64 = 2.0;

pub fn csv(chart: &Chart) {
    browser::download(&export::file_name(&chart.title, "csv"), "text/csv", &export::csv(exact_rows(chart)));
}

pub fn png(chart: &Chart, zoom: Option<(f64, f64)>, on_screen: NodeRef<html::Canvas>) {
    let (Some(on_screen), Ok(canvas)) = (on_screen.get_untracked(), document().create_element("canvas"))
    else {
        return;
    };
    let (palette, canvas) = (Palette::of(&on_screen), canvas.unchecked_into::<HtmlCanvasElement>());
    let (key, key_px) = key(chart, WIDTH_PX);
    let size = (WIDTH_PX + 2.0 * MARGIN_PX, TITLE_PX + key_px + chart.height_px() + 2.0 * MARGIN_PX);
    let Some(mut painter) = Painter::new(&canvas, size, PIXEL_RATIO, &palette) else { return };

    painter.move_by((MARGIN_PX, MARGIN_PX));
    let font_px = std::mem::replace(&mut painter.font_px, 16.0);
    painter.shape(&Shape::Text {
        at: (0.0, 8.0),
        text: chart.title.clone(),
        align: Align::Left,
        ink: Ink::Strong,
    });
    painter.font_px = font_px;
    painter.move_by((0.0, TITLE_PX));
    key.iter().for_each(|shape| painter.shape(shape));
    painter.move_by((0.0, key_px));
    painter.scene(&scene(chart, WIDTH_PX, zoom.filter(|_| chart.can_zoom())));

    let name = export::file_name(&chart.title, "png");
    let save = Closure::once_into_js(move |blob: Option<Blob>| {
        blob.iter().for_each(|blob| browser::download_blob(&name, blob))
    });
    _ = canvas.to_blob(save.unchecked_ref());
}
