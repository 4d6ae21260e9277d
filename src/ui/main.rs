//! The page: one document, what is derived from it, and the views that show both.

mod benchmark;
mod browser;
mod budget_file;
mod chart;
mod document;
mod inputs;
mod open;
mod prelude;
mod sharing;
mod shell;
mod state;
mod studies;
mod usage;
mod views;
mod warnings;
mod widgets;
mod workers;
mod workloads;

fn main() {
    std::panic::set_hook(Box::new(|panic| shell::show_crash(&panic.to_string())));
    loadline::explain::headroom::set_today(js_sys::Date::now() / 1e3);
    leptos::mount::mount_to_body(|| {
        state::app();
        state::settling().follow_inputs();
        state::overview().follow_inputs();
        usage::start();
        sharing::start();
        // The address may have brought another document, and no effect runs yet to notice that.
        state::settling().follow();
        open::listen();
        shell::page()
    });
    if let Some(notice) = gloo::utils::document().get_element_by_id("boot") {
        notice.remove();
    }
}
