//! From a chart to its scene.

use super::{Chart, Frame, Scene, guides, labels::Labels, marks, series};

/// Lays the chart out at a width, showing only the range `zoom` of x if one is given.
pub fn scene(chart: &Chart, width_px: f64, zoom: Option<(f64, f64)>) -> Scene {
    let extents = series::stack(&chart.series);
    let frame = Frame::new(chart, &extents, width_px, zoom);
    let mut scene = Scene { frame, back: guides::axes(chart, &frame), data: Vec::new(), front: Vec::new() };
    let mut labels = Labels::new(frame.plot);
    marks::heat(chart, &mut scene);
    guides::shades(chart, &mut scene);
    guides::markers(chart, &mut scene, &mut labels);
    marks::series(chart, &extents, &mut scene, &mut labels);
    scene.front.extend(labels.shapes);
    scene
}
