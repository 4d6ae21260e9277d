//! Reading usage files.

#[path = "../common/mod.rs"]
mod common;
mod corpus;
mod damaged;
mod dialects;
mod limits;
mod merging;
mod metrics;
mod once;
mod proof;
mod saved;
mod secrets;
mod sharing;
mod sources;
mod times;

use loadline::{
    engine::demand::usage::{Summary, UsageSettings},
    formats::usage::{self, Imported, Input, Mapping, Options},
};

/// 2026-03-16 10:00 UTC, where the fixtures begin.
const START_S: f64 = 1_773_655_200.0;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(common::project_file("tests/fixtures/usage").join(name)).unwrap()
}

/// CSV with a time before the given names and cells, in rows that are `step_s` apart.
fn table(names: &str, step_s: u32, rows: &[&str]) -> String {
    let row = |(cells, index): (&&str, u32)| format!("{},{cells}\n", START_S + f64::from(index * step_s));
    format!("timestamp,{names}\n{}", rows.iter().zip(0..).map(row).collect::<String>())
}

fn lines(records: impl IntoIterator<Item = serde_json::Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

fn read_all(files: &[impl AsRef<[u8]>], options: Options) -> Imported {
    let input = |(index, bytes): (usize, &_)| {
        Input::from_bytes(&format!("file {index}"), AsRef::<[u8]>::as_ref(bytes))
    };
    usage::read(files.iter().enumerate().map(input).collect(), options).unwrap()
}

fn read(bytes: impl AsRef<[u8]>) -> Imported {
    read_all(&[bytes], Options::default())
}

fn read_as(mapping: Mapping, bytes: impl AsRef<[u8]>) -> Imported {
    let input = Input { mapping, ..Input::from_bytes("file", bytes.as_ref()) };
    usage::read(vec![input], Options::default()).unwrap()
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    let result = usage::read(vec![Input::from_bytes("file", bytes.as_ref())], Options::default());
    result.err().expect("the file is refused").message
}

fn summary(imported: &Imported) -> Summary {
    Summary::of(&imported.usage, &UsageSettings::default(), None)
}

/// Requests, input, cached input and output.
fn totals(imported: &Imported) -> [Option<f64>; 4] {
    summary(imported).totals().map(|(_, total)| total.map(f64::round))
}

#[track_caller]
fn assert_warns(imported: &Imported, words: &str) {
    let warnings = imported.report.warnings();
    assert!(warnings.iter().any(|warning| warning.contains(words)), "no \"{words}\" in {warnings:?}");
}
