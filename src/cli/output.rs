//! What a command returns, and how that reaches the terminal.

use std::{
    fmt::Display,
    io::{self, Write},
    path::Path,
    process::ExitCode,
};

use serde_json::Value;

/// Bad input, in words for the user.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Default)]
pub struct Output {
    pub text: String,
    /// An object; `warnings` is added to it.
    pub json: Value,
    pub warnings: Vec<String>,
    pub check_failed: bool,
}

pub fn print(result: Result<Output>, as_json: bool) -> ExitCode {
    let mut output = match result {
        Ok(output) => output,
        Err(error) => {
            eprintln!("error: {error}");
            return ExitCode::from(1);
        }
    };
    for warning in &output.warnings {
        eprintln!("warning: {warning}");
    }
    if as_json {
        output.json["warnings"] = output.warnings.into();
        output.text = format!("{:#}", output.json);
    }
    match writeln!(io::stdout(), "{}", output.text.trim_end()) {
        // A reader such as `head` may close the pipe early.
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("error: cannot write the result: {error}");
            ExitCode::from(1)
        }
        _ => ExitCode::from(if output.check_failed { 3 } else { 0 }),
    }
}

/// Sentences, each on an indented line. Empty ones are left out.
pub fn lines(lines: impl IntoIterator<Item = String>) -> String {
    lines.into_iter().filter(|line| !line.is_empty()).map(|line| format!("  {line}\n")).collect()
}

/// Opening sentences, and then each section that has a body under its title.
pub fn document(opening: &[String], sections: impl IntoIterator<Item = (impl Display, String)>) -> String {
    let filled = sections.into_iter().filter(|(_, body)| !body.is_empty());
    let sections: String = filled.map(|(title, body)| format!("\n{title}\n{body}")).collect();
    format!("{}\n{sections}", opening.join("\n"))
}

/// Rows as aligned columns: the first to the left, the others to the right.
pub fn columns(rows: &[Vec<String>]) -> String {
    columns_with_text(rows, &[])
}

/// The same, with the columns at these places to the left too.
pub fn columns_with_text(rows: &[Vec<String>], text: &[usize]) -> String {
    let width =
        |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| match column {
            _ if column == 0 || text.contains(&column) => format!("  {cell:<width$}"),
            _ => format!("  {cell:>width$}"),
        });
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// How messages name a file.
pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
