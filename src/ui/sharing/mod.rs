//! Links, history, saved scenarios, comparison and the report.

mod baseline;
mod drift;
mod history;
mod notices;
mod records;
mod report;
mod saved;
mod share;
mod storage;

use std::sync::Arc;

use loadline::{
    engine::{demand::Profile, scenario::Scenario},
    formats::{export, link, scenario_file},
    worker::jobs::share::ReadScenario,
};
use web_sys::File;

use crate::{browser, prelude::*, workers};

/// Runs once, before the page is first drawn.
pub fn start() {
    history::start();
    drift::start();
    baseline::start();
}

pub async fn open_file(file: File) -> Result<(), String> {
    open(workers::run(&ReadScenario, &[file], |_| ()).await?);
    Ok(())
}

/// Opens a link that was pasted on the page.
pub fn open_link(text: &str) {
    records::open_link(text).map_or_else(|error| app().fail(error), open);
}

/// Opens a scenario that was made earlier, so that new usage is then set against it.
fn open(scenario: Scenario) {
    drift::expect_from(&scenario);
    app().load(scenario);
}

/// Shows the same files totalled anew. That completes the change that called for it, and is no drift.
pub fn amend_usage(profile: Arc<Profile>) {
    history::continue_step();
    app().edit(|scenario| {
        scenario.profile = Some(profile);
        drift::step_to(scenario);
    });
}

/// In the top bar.
pub fn toolbar() -> AnyView {
    view! { {saved::button()} {baseline::button()} {report::button()} {share::button()} }.into_any()
}

/// Above every view.
pub fn panel() -> AnyView {
    view! { {notices::last_work()} {notices::usage()} {drift::card()} {baseline::strip()} }.into_any()
}

/// What takes the place of the application's own frame.
pub fn report() -> AnyView {
    view! { {notices::unopened_link()} {report::page()} }.into_any()
}

/// The page's address without a link.
fn page_address() -> String {
    location().href().unwrap_or_default().split('#').next().unwrap_or_default().to_owned()
}

/// The whole address of a scenario, short enough to send, and whether that took rounding.
fn short_address(scenario: &Scenario) -> (String, bool) {
    let page = page_address();
    let link = link::encode_short(scenario, page.len());
    (page + &link.fragment, link.rounded)
}

fn download_scenario() {
    let scenario = app().scenario.get_untracked();
    let name = export::file_name(&scenario.settings.name, "toml");
    browser::download(&name, "application/toml", &scenario_file::write(&scenario));
}

/// The viewer's date, as `2026-05-01`.
fn today() -> String {
    let now = js_sys::Date::new_0();
    format!("{:04}-{:02}-{:02}", now.get_full_year(), now.get_month() + 1, now.get_date())
}
