//! What the last import read, skipped and assumed, and its questions.

use loadline::{
    engine::demand::usage::{Gaps, Summary},
    formats::usage::{FileReport, Options},
};

use super::Imports;
use crate::prelude::*;

/// More remarks of a kind than this are folded.
const IN_VIEW: usize = 3;

pub fn report(imports: Imports) -> AnyView {
    let is_shown = Memo::new(move |_| imports.is_reported.get() && imports.surveyed.read().is_some());
    view! { <Show when=move || is_shown.get()>{card(imports)}</Show> }.into_any()
}

fn card(imports: Imports) -> AnyView {
    let summary = Memo::new(move |_| imports.surveyed.get().map(|surveyed| surveyed.summary.clone()));
    let caption = move || {
        let period =
            summary.read().as_ref().map(|it| format!("From {}, as {}.", it.period(), it.resolution()));
        format!("{}. {}", imports.report.read().rows_text(), period.unwrap_or_default())
    };
    let add_earlier = move || {
        let names = imports.earlier_names()?;
        Some(
            view! { <button title=names on:click=move |_| imports.add_earlier()>"Add the earlier usage"</button> },
        )
    };
    let brief = Brief::until(move || imports.report.track());
    let actions = move || {
        view! {
            {brief.button()}
            {add_earlier}
            <button on:click=move |_| imports.ask()>"Columns"</button>
            <button hidden=|| app().view.get() == View::Demand on:click=|_| app().view.set(View::Demand)>"See the demand"</button>
            <button class="icon close gist" aria-label="Close the import report" on:click=move |_| imports.is_reported.set(false)></button>
        }
    };
    let warnings = Memo::new(move |_| warnings(imports));
    let assumptions = Memo::new(move |_| {
        [app().plan.read().demand.assumptions.clone(), imports.report.read().notes()].concat()
    });
    view! {
        <div data-testid="import-report" class="import-report" class:brief=move || brief.get()>
            <Card title="Usage" caption actions>
                {move || summary.read().as_ref().map(totals)}
                {move || remarks(Tone::Warn, "warning", warnings.get())}
                {move || remarks(Tone::Plain, "assumption", assumptions.get())}
                {questions(imports, summary)}
                <details class="fold">
                    <summary>"Columns and skipped rows"</summary>
                    <ul>{move || imports.report.read().files.iter().map(file).collect_view()}</ul>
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

fn warnings(imports: Imports) -> Vec<String> {
    let mut all = imports.report.read().warnings();
    if let Some(surveyed) = imports.surveyed.get() {
        let percentile = app().committed.read().settings.fleet.highest_percentile();
        all.extend(surveyed.warnings.iter().cloned());
        all.extend(surveyed.summary.warnings("say so below", percentile));
    }
    all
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
fn questions(imports: Imports, summary: Memo<Option<Summary>>) -> AnyView {
    let ask = move |label: &'static str, answers: [&'static str; 2], flag: fn(&mut Options) -> &mut bool| {
        let options = move || {
            [false, true]
                .iter()
                .zip(answers)
                .map(|(is_on, text)| (is_on.to_string(), text.to_owned()))
                .collect()
        };
        // Reading may be cancelled or fail, and the list must then go back.
        let value = move || {
            if imports.reading.is_running() {
                String::new()
            } else {
                flag(&mut imports.options()).to_string()
            }
        };
        let on_pick = move |word: String| {
            let mut options = imports.options();
            *flag(&mut options) = word == "true";
            imports.set_options(options);
        };
        view! { <Select label options value on_pick /> }.into_any()
    };
    let gaps = Memo::new(move |_| summary.read().as_ref()?.describe_gaps());
    let gap_options =
        || Gaps::OPTIONS.iter().map(|(word, text)| (word.to_string(), text.to_string())).collect();
    view! {
        <div class="row answers">
            <Show when=move || imports.report.read().has_overlaps>
                {ask("Files that overlap are", ["The same usage: count it once", "Separate sources: add them up"], |it| &mut it.add_overlaps)}
            </Show>
            <Show when=move || imports.report.read().has_strays>
                {ask("Dates far from the rest are", ["Mistakes: leave them out", "Right: keep them"], |it| &mut it.keep_strays)}
            </Show>
            <Show when=move || gaps.read().is_some()>
                <Select
                    label="Gaps are"
                    options=gap_options
                    value=|| app().value("usage.gaps").as_str().unwrap_or_default().to_owned()
                    on_pick=|word| app().set("usage.gaps", word)
                />
                <span class="hint" hidden=move || summary.read().as_ref().is_some_and(Summary::has_long_idle_gaps)>{gaps}</span>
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
