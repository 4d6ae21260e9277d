//! A chart on the page: a canvas for its data, and HTML for all that is read or pointed at.

mod cursor;
mod export;
mod paint;
mod plot;

pub use cursor::ChartLink;
use leptos::prelude::*;
use loadline::{
    chart::{Chart, LegendEntry, readable_rows},
    engine::words,
};

use crate::{
    browser::unique_id,
    widgets::{Table, TableData, memo_while_seen},
};

const MOST_TABLE_ROWS: usize = 200;

/// Make it once and let `chart` read signals: it then repaints without being rebuilt.
#[component]
pub fn ChartCard(
    chart: impl Fn() -> Chart + Send + Sync + 'static,
    /// Charts with one link share their cursor and zoom.
    #[prop(optional)]
    link: Option<ChartLink>,
    /// Controls beside the title.
    #[prop(optional, into)]
    actions: Option<ViewFnOnce>,
    /// Takes half of the row where there is room.
    #[prop(optional)]
    half: bool,
    /// Goes under the chart.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    card(Box::new(chart), link.unwrap_or_default(), actions, half, children)
}

fn card(
    chart: Box<dyn Fn() -> Chart + Send + Sync>,
    link: ChartLink,
    actions: Option<ViewFnOnce>,
    half: bool,
    children: Option<Children>,
) -> AnyView {
    let (chart, element) = memo_while_seen(chart);
    let show_table = RwSignal::new(false);
    let caption_id = unique_id();
    let canvas = NodeRef::new();
    let title = Memo::new(move |_| chart.read().title.clone());
    let legend = Memo::new(move |_| chart.read().legend());
    let is_zoomed = move || link.zoom.read().is_some() && chart.read().can_zoom();
    view! {
        <div role="figure" aria-label=title node_ref=element class="card chart" class:half=half>
            <div class="card-head">
                <h3>{title}</h3>
                <div class="row">
                    {actions.map(ViewFnOnce::run)}
                    <button hidden=move || !is_zoomed() on:click=move |_| link.zoom.set(None)>"Show all"</button>
                    <div class="chart-tools" role="group" aria-label=move || format!("Data of {}", title.get())>
                        <button
                            class="quiet"
                            aria-pressed=move || show_table.get().to_string()
                            on:click=move |_| show_table.update(|shown| *shown = !*shown)
                        >
                            "Table"
                        </button>
                        <button class="quiet" on:click=move |_| export::csv(&chart.read_untracked())>"CSV"</button>
                        <button
                            class="quiet"
                            on:click=move |_| export::png(&chart.read_untracked(), link.zoom.get_untracked(), canvas)
                        >
                            "PNG"
                        </button>
                    </div>
                </div>
            </div>
            <p class="caption" id=caption_id.clone()>{move || chart.read().caption.clone()}</p>
            {plot::plot(chart, link, canvas, caption_id)}
            <ul class="legend">{move || legend.get().into_iter().map(legend_entry).collect_view()}</ul>
            {move || show_table.get().then(|| table(chart, link))}
            {children.map(|children| children())}
        </div>
    }
    .into_any()
}

fn legend_entry(entry: LegendEntry) -> impl IntoView {
    view! { <li><span class=format!("swatch {} ink-{}", entry.swatch, entry.ink.name())></span>{entry.name}</li> }
}

fn table(chart: Memo<Chart>, link: ChartLink) -> AnyView {
    let rows =
        Memo::new(move |_| chart.with(|chart| readable_rows(chart, link.zoom_of(chart), MOST_TABLE_ROWS)));
    let data = move || {
        let mut rows = rows.get().0.into_iter();
        TableData::new(rows.next().unwrap_or_default(), rows)
    };
    let rest = move || {
        let total = rows.read().1;
        (total > MOST_TABLE_ROWS).then(|| {
            format!("The first {MOST_TABLE_ROWS} of {} rows. The CSV has all.", words::count(total as f64))
        })
    };
    view! {
        <Table label=move || chart.read().title.clone() data />
        <p class="hint">{rest}</p>
    }
    .into_any()
}
