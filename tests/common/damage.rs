//! Damaged copies of good files, for fuzzing. `FUZZ_CASES` sets their number, for a longer run.

use proptest::{prelude::*, sample::Index};

const SPLINTERS: [&str; 26] = [
    "0",
    "-1",
    "1e308",
    "1e-320",
    "99999999999",
    "NaN",
    "Infinity",
    "-",
    "\"",
    "\\",
    ",",
    ";",
    "|",
    ":",
    "\n",
    "é",
    "±",
    "\u{1b}[",
    "=====",
    "{\"",
    "}",
    "]",
    "[",
    "0000",
    "9999-",
    "/",
];

pub fn cases() -> u32 {
    std::env::var("FUZZ_CASES").ok().and_then(|cases| cases.parse().ok()).unwrap_or(4_000)
}

pub fn damaged(files: Vec<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let splinter = prop_oneof![
        4 => prop::sample::select(&SPLINTERS[..]).prop_map(|text| text.as_bytes().to_vec()),
        1 => prop::collection::vec(any::<u8>(), 0..4),
    ];
    let edits = prop::collection::vec(
        (any::<Index>(), prop_oneof![9 => 0..6_usize, 1 => 0..600_usize], splinter),
        1..5,
    );
    (prop::sample::select(files), edits).prop_map(|(mut bytes, edits)| {
        for (at, removed, inserted) in edits {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..(at + removed).min(bytes.len()), inserted);
        }
        bytes
    })
}
