//! Several files as one usage.

use std::ops::Range;

use loadline::formats::usage::Options;

use crate::{
    START_S, assert_warns, fixture, read, read_all,
    sources::{LOGS, TOTALS},
    summary, totals,
};

fn hours(columns: &str, cells: &str, hours: Range<u32>) -> String {
    let rows = hours.map(|hour| format!("{},{cells}\n", START_S + f64::from(hour) * 3_600.0));
    format!("bucket_start,{columns}\n{}", rows.collect::<String>())
}

/// Request `n` comes after `1.5 n` seconds and has `n` tokens in.
pub fn requests(numbers: Range<u32>) -> String {
    let rows = numbers.map(|n| format!("{},{n},1\n", START_S + f64::from(n) * 1.5));
    format!("timestamp,input_tokens,output_tokens\n{}", rows.collect::<String>())
}

#[test]
fn any_file_opened_twice_counts_once() {
    for name in LOGS.map(|log| log.0).into_iter().chain(TOTALS.map(|file| file.0)) {
        let twice = read_all(&[fixture(name), fixture(name)], Options::default());
        assert_eq!(totals(&twice), totals(&read(fixture(name))), "{name}");
    }
}

#[test]
fn overlapping_exports_count_once_unless_they_are_separate_sources() {
    let buckets = [0..30, 20..50].map(|range| hours("requests", "10", range));
    for (files, once, added) in [(buckets, 500.0, 600.0), ([0..300, 200..500].map(requests), 500.0, 600.0)] {
        let imported = read_all(&files, Options::default());
        assert_eq!(totals(&imported)[0], Some(once));
        assert_warns(&imported, "add overlaps");
        assert_eq!(
            totals(&read_all(&files, Options { add_overlaps: true, ..Options::default() }))[0],
            Some(added)
        );
    }
}

#[test]
fn input_and_output_saved_apart_make_one_usage() {
    let files = [hours("input_tokens", "900", 0..24), hours("output_tokens", "40", 0..24)];
    let imported = read_all(&files, Options::default());
    assert_eq!(totals(&imported), [None, Some(21_600.0), None, Some(960.0)]);
    assert_eq!((summary(&imported).span_s(), imported.report.warnings()), (86_400.0, Vec::new()));
}

#[test]
fn a_month_that_lacks_a_figure_is_pointed_out() {
    let files = [hours("requests,output_tokens", "1,40", 0..24), hours("requests", "1", 24..48)];
    assert_warns(&read_all(&files, Options::default()), "no output tokens");
}
