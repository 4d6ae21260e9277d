//! A sweep table: read as runs, or put to the user.

use super::{
    layout,
    names::{self, Guess, Units},
    proof::Reading,
    role::{Column, Mapping, Role},
    runs,
    sheet::Sheet,
};
use crate::{engine::fit::Results, formats::benchmark::reader::Read};

const SAMPLE_CELLS: usize = 3;

/// Why a table was not read, to follow the file's name. With columns, the user can settle it.
pub struct Doubt {
    pub problem: String,
    pub columns: Vec<Column>,
    /// It has results of runs, unlike the settings and single requests that tools save beside theirs.
    pub holds_runs: bool,
}

impl From<String> for Doubt {
    fn from(problem: String) -> Self {
        Self { problem, columns: Vec::new(), holds_runs: false }
    }
}

/// Whether the start of a file shows a table of load tests.
pub fn has_runs(head: &str) -> bool {
    layout::sheets(head).unwrap_or_default().iter().any(is_of_runs)
}

/// Usage may have a latency or a TTFT too, but it counts requests over time and names no load.
fn is_of_runs(sheet: &Sheet) -> bool {
    let guesses: Vec<_> = sheet.header.iter().filter_map(|name| names::guess(name)).collect();
    let has = |holds: fn(Role) -> bool| guesses.iter().any(|guess| holds(guess.role));
    let is_speed = |role: Role| matches!(role.in_ms(), Role::TtftMs | Role::TpotMs | Role::Throughput);
    let has_named = |words: &[&str], holds: &dyn Fn(&str) -> bool| {
        sheet
            .header
            .iter()
            .any(|name| words.iter().any(|word| name.to_lowercase().contains(word)) && holds(name))
    };
    // `users` or `batch` may be counts of usage, and these may not.
    let names_load = has_named(&["conc", "request", "arrivals"], &|name| {
        names::guess(name).is_some_and(|it| it.role.is_load())
    });
    if has_named(&["percentile"], &|name| names::words(name).len() == 1) {
        false
    } else if sheet.header.iter().any(|name| names::is_time(name))
        || sheet.lines.first().is_some_and(|line| line.cells.iter().any(|cell| is_date(cell)))
    {
        // Usage is often counted by the minute, so beside times such a rate shows no load test.
        let is_by_minute = |name: &&String| Units::of(name).per_s.is_some();
        let mut guesses =
            sheet.header.iter().filter(|name| !is_by_minute(name)).filter_map(|name| names::guess(name));
        names_load && guesses.any(|guess| is_speed(guess.role))
    } else {
        let is_summary = |guess: &Guess| {
            guess.is_mean || guess.is_median || (guess.role == Role::Throughput && !guess.is_open)
        };
        names_load
            || (has(Role::is_load) && has(is_speed))
            || has_named(&["ttft"], &names::is_statistic)
            || guesses.iter().any(|guess| guess.role.is_result() && is_summary(guess))
    }
}

/// As in `2026-03-02` or `02.03.2026`, with or without a time.
fn is_date(cell: &str) -> bool {
    let day = cell.split([' ', 'T']).next().unwrap_or_default();
    let digits: Vec<_> =
        day.split(['-', '/', '.']).map(|part| part.parse::<u16>().map(|_| part.len()).ok()).collect();
    matches!(digits[..], [Some(4), Some(1..=2), Some(1..=2)] | [Some(1..=2), Some(1..=2), Some(4)])
}

pub fn read(text: &str, mapping: &Mapping) -> Result<Results, Doubt> {
    let sheets = layout::sheets(text)?;
    let (mut results, mut doubts) = (Results::default(), Vec::new());
    let has_known = sheets.iter().any(is_of_runs);
    for sheet in &sheets {
        let mut reading = Reading::by_names(sheet, mapping);
        let is_answered = !reading.given.is_empty();
        if has_known && !is_answered && !is_of_runs(sheet) {
            continue;
        }
        let unknown = || "its columns are not those of a load test that Loadline knows".to_owned();
        match reading.prove().and_then(|()| (has_known || is_answered).then_some(()).ok_or_else(unknown)) {
            Ok(()) => {
                let Results { points, warnings, .. } = runs::read(sheet, &reading.roles);
                results.points.extend(points);
                results.warnings.extend(warnings);
                let median =
                    |name| format!("has no mean for column {name}, so that median stands in for it.");
                results.warnings.extend(reading.medians().into_iter().map(median));
                let unread = |name| {
                    format!(
                        "has a column {name} that was not read. Name it as mean_ttft_ms or mean_tpot_ms, with its figures in ms."
                    )
                };
                results.warnings.extend(reading.unread_results().into_iter().map(unread));
            }
            Err(reason) => doubts.push((sheet, reading, reason)),
        }
    }
    if results.points.is_empty() && !doubts.is_empty() {
        let (sheet, reading, reason) = doubts.remove(0);
        let has_results = reading.roles.0.iter().any(|role| role.is_result());
        let holds_runs = is_of_runs(sheet) && has_results && reading.check_rows_are_runs().is_ok();
        let column = |(at, (name, role)): (usize, (&String, Role))| {
            let cells = sheet.rows().filter_map(|row| row.text(Some(at))).take(SAMPLE_CELLS);
            // A long cell may be a prompt or a key, and short ones are enough to tell a column.
            let shown =
                |cell: &str| if cell.chars().count() > 24 { "…".to_owned() } else { cell.to_owned() };
            Column { name: name.clone(), first_cells: cells.map(shown).collect(), role }
        };
        let columns =
            sheet.header.iter().zip(reading.roles.0).enumerate().map(column).filter(|it| !it.name.is_empty());
        return Err(Doubt {
            problem: format!("is a table in which {reason}."),
            columns: columns.collect(),
            holds_runs,
        });
    }
    let skipped = |(sheet, _, reason): (&Sheet, _, String)| {
        format!("has a table at {} in which {reason}. It was skipped.", sheet.lines[0].place)
    };
    results.warnings.extend(doubts.into_iter().map(skipped));
    Ok(results)
}

/// Answers are matched to rows by their order, so here a bad row is an error.
pub fn read_loads(text: &str) -> Read {
    let mut points = Vec::new();
    for sheet in layout::sheets(text)? {
        let roles = Reading::by_names(&sheet, &Mapping::new()).roles;
        for (row, line) in sheet
            .rows()
            .zip(&sheet.lines)
            .filter(|_| roles.has(Role::InputTokens) || roles.has(Role::Lengths))
        {
            let load = row.check_width().and_then(|()| runs::load(row, &roles));
            let mut load =
                load.map_err(|problem| format!("{}, {problem}. Mend or remove the row.", line.place))?;
            load.origin.clone_from(&line.place);
            points.push(load);
        }
    }
    match points.is_empty() {
        true => Err(
            "has no loads. Give the columns input_tokens, output_tokens, and concurrency or request_rate."
                .to_owned(),
        ),
        false => Ok(points.into_iter().collect()),
    }
}
