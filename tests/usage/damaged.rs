//! Fuzzing: whatever is read, nothing panics, every row is accounted for and every figure is a number.

use loadline::{
    engine::demand::usage::UsageSettings,
    formats::usage::{self, Input, Options},
};
use proptest::prelude::*;

use crate::{
    common::{
        damage::{cases, damaged},
        seeded,
    },
    fixture,
    sources::{LOGS, TOTALS},
    summary,
};

fn damaged_files() -> impl Strategy<Value = Vec<u8>> {
    damaged(LOGS.map(|log| log.0).into_iter().chain(TOTALS.map(|file| file.0)).map(fixture).collect())
}

proptest! {
    #![proptest_config(seeded(cases()))]

    #[test]
    fn damaged_files_are_read_or_refused(files in prop::collection::vec(damaged_files(), 1..3)) {
        let inputs = files.into_iter().map(|bytes| Input::from_bytes("file", bytes)).collect();
        match usage::read(inputs, Options::default()) {
            Ok(imported) => {
                prop_assert!(imported.report.rows_skipped() < imported.report.rows_read());
                let (found, profile) = (summary(&imported), imported.usage.profile(&UsageSettings::default(), None));
                prop_assert!(found.totals().iter().flat_map(|(_, total)| total).all(|it| it.is_finite() && *it >= 0.0));
                let tokens: f64 = profile.loads.iter().map(|load| load.tokens()).sum();
                prop_assert!((tokens - found.total.tokens()).abs() <= 1e-9 * tokens);
            }
            Err(error) => prop_assert!(error.message.starts_with("file") && error.message.ends_with('.'), "{error}"),
        }
    }
}
