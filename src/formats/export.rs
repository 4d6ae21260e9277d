//! Tables as CSV that a spreadsheet opens as data, never as formulas.

/// What makes a spreadsheet take a cell for a formula, with the full-width forms that some accept.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Rows of cells as a CSV file. Numbers stay numbers, and all other text passes through [`inert`].
pub fn csv(rows: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>) -> String {
    let mut file = String::new();
    for row in rows {
        let cells: Vec<String> = row.into_iter().map(|cell| quoted(inert(cell.as_ref()))).collect();
        file += &cells.join(",");
        file += "\r\n";
    }
    // Without a byte order mark Excel reads UTF-8 in the system's legacy encoding.
    if file.is_ascii() { file } else { format!("\u{feff}{file}") }
}

/// Puts an apostrophe before whatever a spreadsheet could run. That includes the text after a
/// semicolon, tab or line break, where a spreadsheet with another separator starts a new cell.
pub fn inert(text: &str) -> String {
    if text.parse::<f64>().is_ok_and(f64::is_finite) {
        return text.to_owned();
    }
    let guard = |part: &str| {
        let is_formula = part.trim_start_matches([' ', '"', '\0']).starts_with(FORMULA_STARTS);
        if is_formula { format!("'{part}") } else { part.to_owned() }
    };
    text.split_inclusive([';', '\t', '\r', '\n']).map(guard).collect()
}

fn quoted(cell: String) -> String {
    if cell.contains([',', '"', ';', '\t', '\r', '\n']) {
        format!("\"{}\"", cell.replace('"', "\"\""))
    } else {
        cell
    }
}

/// A name for a downloaded file that every file system takes: `q3-plan.csv` for "Q3: plan".
pub fn file_name(title: &str, extension: &str) -> String {
    let words: Vec<_> = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem: String = words.join("-").to_lowercase().chars().take(60).collect();
    format!("{}.{extension}", if stem.is_empty() { "loadline" } else { &stem })
}
