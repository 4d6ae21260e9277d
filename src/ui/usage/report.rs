//! What the last import read, skipped and assumed, and its questions.

use loadline::explain::assumed;
use std::sync::Arc;

use loadline::{
    engine::demand::{
        Clock,
        usage::{Gaps, Summary},
    },
    explain,
    formats::usage::{FileReport, Options},
};

use super::imports::Imports;
use crate::{document::UsageImport, prelude::*};

/// More remarks of a kind than this are folded.
const IN_VIEW: usize = 3;

type Import = Memo<Arc<UsageImport>>;

pub fn report(imports: Imports) -> AnyView {
    let held = || app().document.read().usage.clone();
    let is_closed = move |import: &Arc<UsageImport>| {
        imports.closed.read().as_ref().is_some_and(|it| Arc::ptr_eq(it, &import.report))
    };
    let is_shown = Memo::new(move |_| held().is_some_and(|import| !is_closed(&import)));
    let card = move || {
        let first = is_shown.get().then(|| untrack(held)).flatten()?;
        let import = Memo::new_with_compare(
            move |_| held().unwrap_or(first.clone()),
            |old, new| old.map(Arc::as_ptr) != new.map(Arc::as_ptr),
        );
        Some(untrack(|| card(imports, import)))
    };
    card.into_any()
}

pub fn pointer(imports: Imports) -> AnyView {
    let count = Memo::new(move |_| {
        let is_open = |import: &Arc<UsageImport>| {
            !imports.closed.get().is_some_and(|it| Arc::ptr_eq(&it, &import.report))
        };
        let import = app().document.get().usage.clone().filter(is_open);
        import.map_or(0, |import| warnings(&import).len())
    });
    let text = move || format!("Reading the usage gave {}. ", words::plural(count.get() as f64, "warning"));
    view! {
        <Show when=move || count.get() != 0>
            <Notice tone=Tone::Warn>{text}<button class="link" on:click=|_| Brief::reveal(".import-report")>"See the report"</button></Notice>
        </Show>
    }
    .into_any()
}

fn card(imports: Imports, import: Import) -> AnyView {
    let report = Memo::new(move |_| import.read().report.clone());
    let summary = Memo::new(move |_| import.read().totals.summary.clone());
    let is_at_hand = Memo::new(move |_| import.read().files.is_at_hand());
    let caption = move || {
        let (import, summary) = (import.get(), summary.read());
        let filtered = if import.unfiltered.is_some() {
            " The totals are of the rows that the filter keeps."
        } else {
            ""
        };
        format!(
            "{}. From {}, as {}.{filtered}",
            import.report.rows_text(),
            explain::usage::period(&summary),
            explain::usage::resolution(&summary)
        )
    };
    let replaced = move || {
        let files = import.read().replaced.clone()?;
        let add = files.is_at_hand().then(|| view! { <button class="link" on:click=move |_| imports.add_replaced()>"Add the earlier usage"</button> });
        Some(view! { <p class="row">{format!("This took the place of {}.", files.names())}{add}</p> })
    };
    let brief = Brief::until(move || report.track());
    let actions = move || {
        view! {
            {brief.button()}
            <button hidden=move || !is_at_hand.get() on:click=move |_| imports.ask()>"Columns"</button>
            <button hidden=|| Topic::shown() == Topic::Usage on:click=|_| Topic::Usage.show()>"See the demand"</button>
            <button class="icon close gist" aria-label="Close the import report" on:click=move |_| imports.closed.set(Some(import.read_untracked().report.clone()))></button>
        }
    };
    let warnings = Memo::new(move |_| warnings(&import.read()));
    let assumptions = Memo::new(move |_| {
        [assumed::of_demand(&app().workload.read().demand), report.read().notes()].concat()
    });
    view! {
        <div data-testid="import-report" class="import-report" class:brief=move || brief.get() hidden=move || brief.is_away_from(Topic::Usage)>
            <Card title="Usage" caption actions>
                {move || totals(&summary.read())}
                {replaced}
                {move || remarks(Tone::Warn, "warning", warnings.get())}
                {move || remarks(Tone::Plain, "assumption", assumptions.get())}
                <Show when=move || is_at_hand.get()>{questions(imports, import, summary)}</Show>
                <details class="fold">
                    <summary>"Columns and skipped rows"</summary>
                    <ul>{move || report.read().files.iter().map(file).collect_view()}</ul>
                </details>
            </Card>
        </div>
    }
    .into_any()
}

fn totals(summary: &Summary) -> AnyView {
    let total = |(name, total): (&'static str, Option<f64>)| {
        let text = total.map_or("Not in the files".to_owned(), words::count);
        view! { <div><dt>{name}</dt><dd class:hint=total.is_none()>{text}</dd></div> }
    };
    view! { <dl class="totals gist">{summary.totals().map(total)}</dl> }.into_any()
}

fn warnings(import: &UsageImport) -> Vec<String> {
    let percentile = app().committed.read().settings.fleet.highest_percentile();
    let totals = &import.totals;
    [
        import.report.warnings(),
        totals.warnings.clone(),
        explain::usage::warnings(&totals.summary, "say so below", percentile),
    ]
    .concat()
}

fn remarks(tone: Tone, noun: &str, mut all: Vec<String>) -> Option<AnyView> {
    let list = |all: Vec<String>| view! { <ul>{all.into_iter().map(|text| view! { <li>{text}</li> }).collect_view()}</ul> };
    let more = (all.len() > IN_VIEW + 1).then(|| {
        let more = all.split_off(IN_VIEW);
        let summary = words::plural(more.len() as f64, &format!("more {noun}"));
        view! { <details class="fold"><summary>{summary}</summary>{list(more)}</details> }
    });
    (!all.is_empty()).then(|| view! { <Notice tone>{list(all)}{more}</Notice> }.into_any())
}

/// What only the user can know.
fn questions(imports: Imports, import: Import, summary: Memo<Summary>) -> AnyView {
    // Reading may be cancelled or fail, and the lists must then go back.
    let files = move || {
        if imports.reading.is_running() { imports.pending.get() } else { import.read().files.clone() }
    };
    let ask = move |label: &'static str, answers: [&'static str; 2], flag: fn(&mut Options) -> &mut bool| {
        let options = move || {
            [false, true]
                .iter()
                .zip(answers)
                .map(|(is_on, text)| (is_on.to_string(), text.to_owned()))
                .collect()
        };
        let value = move || flag(&mut files().options).to_string();
        let on_pick = move |word: String| {
            let mut options = files().options;
            *flag(&mut options) = word == "true";
            imports.set_options(options);
        };
        view! { <Select label options value on_pick /> }.into_any()
    };
    let gaps = Memo::new(move |_| explain::usage::gaps(&summary.read()));
    let zone =
        move || files().mappings.first().and_then(|mapping| mapping.zone.clone()).unwrap_or("UTC".to_owned());
    let gap_options =
        || Gaps::OPTIONS.iter().map(|(word, text)| (word.to_string(), text.to_string())).collect();
    view! {
        <div class="row answers">
            <Show when=move || import.read().report.has_overlaps>
                {ask("Files that overlap are", ["The same usage: count it once", "Separate sources: add them up"], |it| &mut it.add_overlaps)}
            </Show>
            <Show when=move || import.read().report.has_strays>
                {ask("Dates far from the rest are", ["Mistakes: leave them out", "Right: keep them"], |it| &mut it.keep_strays)}
            </Show>
            <Show when=move || summary.read().clock != Clock::Relative>
                <Select
                    label="Times with no zone are in"
                    options=move || zones(&zone())
                    value=zone
                    on_pick=move |zone: String| imports.set_zone(Some(zone))
                />
            </Show>
            <Show when=move || gaps.read().is_some()>
                <Select
                    label="Gaps are"
                    options=gap_options
                    value=|| app().value("usage.gaps").as_str().unwrap_or_default().to_owned()
                    on_pick=|word| app().set("usage.gaps", word)
                />
                <span class="hint" hidden=move || summary.read().has_long_idle_gaps()>{gaps}</span>
            </Show>
        </div>
    }
    .into_any()
}

fn file(file: &FileReport) -> AnyView {
    let layout = file.layout.as_ref().map_or(String::new(), |layout| format!(" ({layout})"));
    let rows = words::plural(file.rows_read as f64, "row");
    let skipped = file.skipped.iter().map(|skip| view! { <div>"Skipped "{skip.describe()}"."</div> });
    view! { <li><b>{file.name.clone()}</b>{format!("{layout}, {rows}: {}.", file.columns)}{skipped.collect_view()}</li> }
        .into_any()
}
