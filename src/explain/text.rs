//! Small tools for building sentences and tables.

/// A table of text. The first row is the header.
pub type Rows = Vec<Vec<String>>;

pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> Rows {
    [header.map(str::to_owned)].into_iter().chain(rows).map(Vec::from).collect()
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
