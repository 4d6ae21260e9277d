//! The cursor and the zoom that charts can share, and the keys that move them.

use leptos::prelude::*;
use loadline::chart::{Chart, Frame, step_from};

/// A narrower range than this shows nothing more.
const SHORTEST_ZOOM_S: f64 = 5.0;

#[derive(Clone, Copy, Default)]
pub struct ChartLink {
    /// The x under the pointer, in any of the charts.
    pub cursor: RwSignal<Option<f64>>,
    /// The range of time that is shown.
    pub zoom: RwSignal<Option<(f64, f64)>>,
}

impl ChartLink {
    pub(super) fn zoom_of(self, chart: &Chart) -> Option<(f64, f64)> {
        self.zoom.get().filter(|_| chart.can_zoom())
    }

    pub(super) fn zoom_between(self, a: f64, b: f64) {
        if (a - b).abs() >= SHORTEST_ZOOM_S {
            self.zoom.set(Some((a.min(b), a.max(b))));
        }
    }

    /// Says whether the key meant anything.
    pub(super) fn press(self, key: &str, chart: &Chart, frame: &Frame) -> bool {
        let cursor = self.cursor.get_untracked();
        let (from, to) = (frame.x.from, frame.x.to);
        let step = |count| cursor.map_or_else(|| step_from(chart, from, 0), |x| step_from(chart, x, count));
        let x = match (key, chart.horizontal) {
            ("ArrowRight", _) | ("ArrowDown", true) => step(1),
            ("ArrowLeft", _) | ("ArrowUp", true) => step(-1),
            ("PageDown", _) => step(24),
            ("PageUp", _) => step(-24),
            ("Home", _) => step_from(chart, f64::NEG_INFINITY, 0),
            ("End", _) => step_from(chart, f64::INFINITY, 0),
            ("+" | "=" | "-", _) if chart.can_zoom() => {
                let (centre, factor) =
                    (cursor.unwrap_or((from + to) / 2.0), if key == "-" { 2.0 } else { 0.5 });
                self.zoom_between(centre - (centre - from) * factor, centre + (to - centre) * factor);
                return true;
            }
            ("Escape", _) if self.zoom.get_untracked().is_some() => {
                self.zoom.set(None);
                return true;
            }
            _ => return false,
        };
        self.cursor.set(Some(x));
        if !frame.x.holds(x) && self.zoom.get_untracked().is_some() {
            self.zoom_between(x - (to - from) / 2.0, x + (to - from) / 2.0);
        }
        true
    }
}
