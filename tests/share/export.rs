use loadline::formats::export;
use proptest::prelude::*;

use crate::common::seeded;

fn cells(file: &str, separator: u8) -> Vec<String> {
    let bytes = file.trim_start_matches('\u{feff}').as_bytes();
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(bytes);
    reader.records().flat_map(|row| row.unwrap().iter().map(str::to_owned).collect::<Vec<_>>()).collect()
}

#[test]
fn formulas_become_text_and_numbers_stay_numbers() {
    let file = export::csv([["=1+1", "@SUM(A1)", "-2+3", "-inf", "-1.5e3", "a, \"b\"", "<img src=x>"]]);
    assert_eq!(file, "'=1+1,'@SUM(A1),'-2+3,'-inf,-1.5e3,\"a, \"\"b\"\"\",<img src=x>\r\n");
}

#[test]
fn text_beyond_ascii_is_marked_as_utf8() {
    assert_eq!(export::csv([["Müller"]]), "\u{feff}Müller\r\n");
}

#[test]
fn a_file_name_keeps_only_words() {
    assert_eq!(export::file_name("../Q3: plan?", "toml"), "q3-plan.toml");
    assert_eq!(export::file_name("", "csv"), "loadline.csv");
}

proptest! {
    #![proptest_config(seeded(2_000))]

    #[test]
    fn no_cell_is_a_formula_under_any_separator(row in prop::collection::vec("[=+@a ,;\t\r\n\"-]{0,6}", 1..4)) {
        let file = export::csv([&row]);
        for cell in cells(&file, b',').into_iter().chain(cells(&file, b';')).chain(cells(&file, b'\t')) {
            prop_assert!(!cell.trim_start().starts_with(['=', '+', '-', '@']), "{cell:?} in {file:?}");
        }
    }
}
