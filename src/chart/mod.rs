//! Charts as plain data: what to show, where it falls on a canvas, and what it reads as in text.
//!
//! Nothing here knows of the browser. The page paints a [`Scene`] and puts the rest in HTML.

mod axis;
mod envelope;
mod frame;
mod geometry;
mod guides;
mod ink;
mod key;
mod labels;
mod layout;
mod marks;
mod model;
mod reading;
mod scene;
mod series;
mod shape;
mod table;
mod text;
mod ticks;

pub use axis::{Axis, Scale, Unit};
pub use frame::Frame;
pub use geometry::{Point, Rect};
pub use ink::{Ink, Paint};
pub use key::key;
pub use layout::scene;
pub use model::{Chart, LegendEntry, Marker, Shade};
pub use reading::{Reading, reading, step_from};
pub use scene::Scene;
pub use series::{Form, Series};
pub use shape::{Align, Shape};
pub use table::{exact_rows, readable_rows};
pub use text::FONT_PX;

pub use crate::explain::{Rows, table};

// The charts of each view.
pub mod cache;
pub mod cost;
pub mod demand;
pub mod hardware;
pub mod headroom;
pub mod limits;
pub mod provisioned;
pub mod queue;
pub mod sizing;
pub mod what_if;
