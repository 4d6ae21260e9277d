//! Console text: blocks of `Label: value` lines among progress bars and log lines.

use crate::engine::fit::{Arrivals, Point};

/// Some lines of console text.
#[derive(Clone, Copy)]
pub(super) struct Block<'a> {
    pub lines: &'a [String],
    /// The line, from 1, that marks the block.
    pub line: usize,
}

/// The text's lines without colour codes, and with one space for each run of them.
pub(super) fn lines(text: &str) -> Vec<String> {
    let plain = |line: &str| {
        let mut parts = line.split('\u{1b}');
        let first = parts.next().unwrap_or_default();
        let rest = parts.map(|part| {
            part.split_once(|mark: char| mark.is_ascii_alphabetic()).map_or("", |(_, rest)| rest)
        });
        let line: String = std::iter::once(first).chain(rest).collect();
        line.split_whitespace().collect::<Vec<_>>().join(" ").replace(" :", ":")
    };
    text.lines().map(plain).collect()
}

/// For each line that holds `marker`: the lines since the last such line, and those up to the next.
pub(super) fn blocks<'a>(lines: &'a [String], marker: &str) -> Vec<(Block<'a>, Block<'a>)> {
    let marks: Vec<usize> =
        (0..lines.len()).filter(|index| lines[*index].to_ascii_lowercase().contains(marker)).collect();
    let around = |(place, &mark): (usize, &usize)| {
        let from = place.checked_sub(1).map_or(0, |last| marks[last] + 1);
        let to = marks.get(place + 1).copied().unwrap_or(lines.len());
        (
            Block { lines: &lines[from..mark], line: mark + 1 },
            Block { lines: &lines[mark..to], line: mark + 1 },
        )
    };
    marks.iter().enumerate().map(around).collect()
}

impl<'a> Block<'a> {
    /// The lines before the first that `ends`, and those from it on.
    pub fn split(self, ends: impl Fn(&str) -> bool) -> (Self, Self) {
        let (before, after) =
            self.lines.split_at(self.lines.iter().position(|line| ends(line)).unwrap_or(self.lines.len()));
        (Self { lines: before, ..self }, Self { lines: after, ..self })
    }

    /// What follows a lower-case label and its colon. Only a log prefix may come before it, so that
    /// `Peak output token throughput` is never taken for `Output token throughput`.
    pub fn text(self, label: &str) -> Option<&'a str> {
        let label = format!("{label}:");
        self.lines.iter().find_map(|line| {
            let lower = line.to_ascii_lowercase();
            let at = lower.find(&label)?;
            let prefix = lower[..at].trim_end();
            let is_whole =
                !prefix.ends_with(char::is_alphabetic) || prefix.ends_with("info") || prefix.ends_with('z');
            is_whole.then(|| line[at + label.len()..].trim())
        })
    }

    pub fn number(self, label: &str) -> Option<f64> {
        number(self.text(label)?.split(' ').next()?)
    }

    pub fn first_number(self, labels: &[&str]) -> Option<f64> {
        labels.iter().find_map(|label| self.number(label))
    }

    pub fn origin(self) -> String {
        format!("line {}", self.line)
    }
}

/// A finite number as programs print it, with commas only between thousands.
pub(super) fn number(text: &str) -> Option<f64> {
    let mut groups = text.split('.').next()?.split(',').skip(1);
    let digits = groups.all(|group| group.len() == 3).then(|| text.replace(',', ""))?;
    digits.parse().ok().filter(|number: &f64| number.is_finite())
}

/// A run whose text names no load was one burst, unless few of its requests were in flight at a time.
pub(super) fn burst_unless_shown_otherwise(point: Point) -> Point {
    let is_loaded = point.concurrency.is_some() || point.request_rate.is_some();
    let was_held_back =
        |requests: f64| point.mean_in_flight().is_some_and(|in_flight| in_flight < 0.25 * requests);
    match point.num_requests {
        Some(requests) if !is_loaded && !was_held_back(requests) => {
            Point { arrivals: Some(Arrivals::Burst), ..point }
        }
        _ => point,
    }
}
