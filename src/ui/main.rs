//! The page: one scenario signal, what is derived from it, and the views that show both.

mod browser;
mod chart;
mod estimate;
mod inputs;
mod open;
mod sharing;
mod shell;
mod state;
mod usage;
mod views;
mod widgets;
mod workers;

/// What nearly every part of the page uses.
mod prelude {
    pub use leptos::prelude::*;
    pub use loadline::engine::{stats::sort_by, words};

    pub use crate::{
        chart::{ChartCard, ChartLink},
        inputs::{Input, Inputs},
        state::{Task, app, lasting},
        views::View,
        widgets::*,
    };
}

fn main() {
    std::panic::set_hook(Box::new(|panic| shell::show_crash(&panic.to_string())));
    leptos::mount::mount_to_body(|| {
        state::start();
        usage::start();
        sharing::start();
        open::listen();
        shell::page()
    });
    if let Some(notice) = gloo::utils::document().get_element_by_id("boot") {
        notice.remove();
    }
}
