//! Gives each column its role: by its name, and where that leaves a doubt, by the table's own figures.
//!
//! The proof is Little's law. Throughput times latency must come to the requests that were in flight.

use super::{
    names::{self, Guess},
    role::{
        Mapping,
        Role::{self, *},
    },
    runs::{self, Roles},
    sheet::{Row, Sheet},
};
use crate::{
    engine::{fit::Point, stats::Ranked, words::number},
    formats::{benchmark::server, text::name::squash},
};

/// No server decodes a token this quickly, so such a figure is in seconds.
const SHORTEST_TPOT_MS: f64 = 0.5;
/// A sweep's shortest TTFT is under the first of these in seconds, and over the second in milliseconds.
const TTFT_S_OR_MS: (f64, f64) = (4.0, 10.0);
/// The part of its load that a run keeps in flight. It has a start and an end, so it falls a little short.
const USUAL_FILL: std::ops::Range<f64> = 0.7..1.2;
/// Runs that all lie outside this cannot have been read right.
const POSSIBLE_FILL: std::ops::Range<f64> = 0.6..1.35;

pub(super) struct Reading<'a> {
    sheet: &'a Sheet,
    pub roles: Roles,
    /// `None` where the name says nothing, or the user or the documented name has settled the column.
    guesses: Vec<Option<Guess>>,
    /// The columns that the user has spoken of. Their word is never doubted.
    pub given: Vec<usize>,
}

impl<'a> Reading<'a> {
    pub fn by_names(sheet: &'a Sheet, mapping: &Mapping) -> Self {
        let mut reading = Self {
            sheet,
            roles: Roles(vec![Unused; sheet.header.len()]),
            guesses: vec![None; sheet.header.len()],
            given: Vec::new(),
        };
        let mut claims: Vec<(usize, usize, Role, Option<Guess>)> = Vec::new();
        for (column, name) in sheet.header.iter().enumerate() {
            let given = mapping.iter().rfind(|(own, _)| own.trim().to_lowercase() == name.to_lowercase());
            let documented = Role::OPTIONS.iter().find(|(word, _)| squash(word) == squash(name));
            // SGLang's `concurrency` is a measurement, and yields to its `max_concurrency`.
            let documented =
                documented.and_then(|(word, _)| Role::named(word)).filter(|role| *role != Concurrency);
            let is_filled = sheet.rows().any(|row| row.text(Some(column)).is_some());
            reading.given.extend(given.map(|_| column));
            claims.extend(match (given, documented, names::guess(name)) {
                (Some((_, role)), ..) => Some((0, column, *role, None)),
                (_, Some(role), _) => Some((1, column, role, None)),
                (.., guess) => {
                    guess.filter(|_| is_filled).map(|guess| (2 + guess.rank, column, guess.role, Some(guess)))
                }
            });
        }
        claims.sort_by_key(|(rank, column, ..)| (*rank, *column));
        for (_, column, role, guess) in claims {
            if !reading.roles.has(role) {
                (reading.roles.0[column], reading.guesses[column]) = (role, guess);
            }
        }
        reading
    }

    /// Settles what the names left open, or says what is in doubt.
    pub fn prove(&mut self) -> Result<(), String> {
        self.settle_request_rate();
        let doubts = [
            self.settle_times(),
            self.settle_throughput(),
            self.check_load(),
            self.check_rows_are_runs(),
            self.check_rivals(),
        ];
        if !self.roles.0.iter().any(|role| role.is_result()) {
            return Err("no column is known as a throughput, a TTFT or a TPOT".to_owned());
        }
        doubts.into_iter().collect()
    }

    /// Columns of medians that stand in for means.
    pub fn medians(&self) -> Vec<&'a str> {
        let is_median = |column: &usize| {
            self.roles.0[*column] != Unused && self.guesses[*column].is_some_and(|it| it.is_median)
        };
        (0..self.guesses.len()).filter(is_median).map(|column| self.name(column)).collect()
    }

    /// Columns that seem to hold a result which no other gives, and that were not understood.
    pub fn unread_results(&self) -> Vec<&'a str> {
        let is_unread = |column: &usize| {
            self.roles.0[*column] == Unused
                && !self.given.contains(column)
                && names::hinted(self.name(*column)).is_some_and(|role| !self.roles.has(role))
        };
        (0..self.guesses.len()).filter(is_unread).map(|column| self.name(column)).collect()
    }

    fn name(&self, column: usize) -> &'a str {
        &self.sheet.header[column]
    }

    fn guessed(&self, role: Role) -> Option<usize> {
        self.roles.column(role).filter(|column| self.guesses[*column].is_some())
    }

    fn open(&self, role: Role) -> Option<usize> {
        self.roles.column(role).filter(|column| self.guesses[*column].is_some_and(|guess| guess.is_open))
    }

    /// A column's least time, if its unit is milliseconds.
    fn least_ms(&self, column: usize) -> Option<f64> {
        self.sheet
            .rows()
            .filter_map(|row| row.ms(Some(column), 1.0).ok()?)
            .filter(|ms| *ms > 0.0)
            .reduce(f64::min)
    }

    fn settle_request_rate(&mut self) {
        if let Some(column) =
            self.open(RequestThroughput).filter(|_| !self.roles.0.iter().any(|role| role.is_load()))
        {
            self.roles.0[column] = RequestRate;
        }
    }

    fn settle_times(&mut self) -> Result<(), String> {
        let least = |reading: &Self, column: Option<usize>| {
            column.and_then(|column| Some((column, reading.least_ms(column)?)))
        };
        let mut doubt = Ok(());
        if let Some((column, tpot)) =
            least(self, self.roles.column(TpotMs)).filter(|(_, tpot)| *tpot < SHORTEST_TPOT_MS)
        {
            if self.open(TpotMs).is_some() {
                self.roles.0[column] = TpotS;
            } else if self.roles.0[column] == TpotMs
                && !self.given.contains(&column)
                && tpot < 0.2 * SHORTEST_TPOT_MS
            {
                doubt =
                    Err(format!("{:?} has a TPOT of {tpot} ms, which must be seconds", self.name(column)));
            }
        }
        match least(self, self.open(TtftMs)) {
            Some((column, ttft)) if ttft < TTFT_S_OR_MS.0 => self.roles.0[column] = TtftS,
            Some((column, ttft))
                if ttft < TTFT_S_OR_MS.1 || self.roles.0.contains(&TpotS) && self.open(TpotS).is_some() =>
            {
                doubt = Err(format!(
                    "{:?} has no unit, and {} may be seconds or ms",
                    self.name(column),
                    number(ttft)
                ));
            }
            _ => {}
        }
        // A whole request takes longer than its first token, and than a tenth of a second.
        let ttfts = runs::read(self.sheet, &self.roles).points.into_iter().filter_map(|run| run.mean_ttft_ms);
        let shortest_ms = ttfts.reduce(f64::min).unwrap_or(0.0).max(100.0);
        if let Some((column, _)) =
            least(self, self.open(LatencyMs)).filter(|(_, latency)| *latency < shortest_ms)
        {
            self.roles.0[column] = LatencyS;
        }
        doubt
    }

    fn settle_throughput(&mut self) -> Result<(), String> {
        let kinds = [Throughput, ThroughputPerGpu, TotalThroughput];
        let open: Vec<usize> = kinds.into_iter().filter_map(|role| self.open(role)).collect();
        let named = self.roles.clone();
        open.iter().for_each(|column| self.roles.0[*column] = Unused);
        if self.roles.has(Throughput) || self.roles.has(ThroughputPerGpu) {
            return self.check_throughput();
        }
        let Some(&first) = open.first() else { return self.check_throughput() };
        let readings = open.iter().flat_map(|column| kinds.map(|role| (*column, role)));
        let misfits = readings.filter_map(|(column, role)| {
            // Alone, so that another column's throughput proves nothing of this one.
            let mut roles = Roles(
                self.roles
                    .0
                    .iter()
                    .map(|role| if *role == RequestThroughput { Unused } else { *role })
                    .collect(),
            );
            roles.0[column] = role;
            let fill = usual_fill(&runs::read(self.sheet, &roles).points)
                .filter(|fill| USUAL_FILL.contains(fill))?;
            // Readings that fit alike, as for short prompts, are decided by the name.
            Some(((fill - 1.0).abs() - if role == named.0[column] { 0.1 } else { 0.0 }, column, role))
        });
        match misfits.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, column, role)) => self.roles.0[column] = role,
            None if self.roles.has(RequestThroughput) && self.roles.has(OutputTokens) => {}
            None if self.is_speed_per_user(first) => {}
            None => {
                self.roles.0[first] = named.0[first];
                return Err(format!(
                    "{:?} may count output or all tokens, for one user, one GPU or all, and the other figures do not settle it",
                    self.name(first)
                ));
            }
        }
        Ok(())
    }

    /// Whether a column only repeats TPOT, as tokens a second.
    fn is_speed_per_user(&self, column: usize) -> bool {
        let mut roles = self.roles.clone();
        roles.0[column] = Throughput;
        let repeats =
            |run: &Point| Some(USUAL_FILL.contains(&(run.output_tokens_per_s? * run.mean_tpot_ms? / 1e3)));
        runs::read(self.sheet, &roles).points.iter().all(|run| repeats(run) == Some(true))
    }

    fn check_throughput(&self) -> Result<(), String> {
        let Some(column) = self.guessed(Throughput).or(self.guessed(ThroughputPerGpu)) else { return Ok(()) };
        let points = runs::read(self.sheet, &self.roles).points;
        let fills: Vec<(&Point, f64)> = points.iter().filter_map(|run| Some((run, fill(run)?))).collect();
        match fills.first().filter(|_| {
            fills.iter().all(|(_, fill)| !POSSIBLE_FILL.contains(fill) && (*fill > 1.0 || points.len() > 1))
        }) {
            Some((run, fill)) => Err(format!(
                "{:?} is {} tokens/s at {}, but a load of {} with its lengths and times makes {}",
                self.name(column),
                number(run.output_tokens_per_s.unwrap_or_default()),
                run.origin,
                run.load_label(),
                number(run.output_tokens_per_s.unwrap_or_default() / fill)
            )),
            None => Ok(()),
        }
    }

    /// A comparison may have a column for each server, as in `vLLM output tok/s` and `SGLang output tok/s`.
    fn check_rivals(&self) -> Result<(), String> {
        let Some(own) = self.guessed(Throughput) else { return Ok(()) };
        let kind = |guess: Guess| (guess.role, guess.is_mean, guess.is_median, guess.is_open);
        let has_more = |a: usize, b: usize| {
            let others = names::words(self.name(b));
            names::words(self.name(a)).iter().any(|word| !others.contains(word))
        };
        let is_rival = |other: &usize| {
            let is_alike = |row: Row| match (row.number(Some(own)), row.number(Some(*other))) {
                (Ok(Some(a)), Ok(Some(b))) => a != b && a < 3.0 * b && b < 3.0 * a,
                _ => false,
            };
            self.roles.0[*other] == Unused
                && !self.given.contains(other)
                && names::guess(self.name(*other)).map(kind) == self.guesses[own].map(kind)
                && self.open(Throughput).is_none()
                && has_more(own, *other)
                && has_more(*other, own)
                && self.sheet.rows().all(is_alike)
        };
        match (0..self.guesses.len()).find(is_rival) {
            Some(other) => Err(format!(
                "both {:?} and {:?} may be the output throughput",
                self.name(own),
                self.name(other)
            )),
            None => Ok(()),
        }
    }

    /// A load that no column names could be inferred, but not while an unknown column may hold it.
    fn check_load(&self) -> Result<(), String> {
        let is_documented =
            self.roles.0.iter().zip(&self.guesses).any(|(role, guess)| role.is_result() && guess.is_none());
        let is_unknown = |column: &usize| {
            let name = self.name(*column);
            self.roles.0[*column] == Unused
                && !self.given.contains(column)
                && !(name.is_empty()
                    || names::guess(name).is_some()
                    || names::is_statistic(name)
                    || server::knows(name))
                && self.sheet.rows().all(|row| {
                    row.number(Some(*column)).is_ok_and(|cell| cell.is_some_and(|it| it.fract() == 0.0))
                })
        };
        match (0..self.guesses.len()).find(is_unknown) {
            Some(column) if !is_documented && !self.roles.0.iter().any(|role| role.is_load()) => {
                Err(format!(
                    "no column is known as a concurrency or a request rate, though {:?} may be one",
                    self.name(column)
                ))
            }
            _ => Ok(()),
        }
    }

    /// Many rows at one load, or several with none, are single requests unless their figures are called means.
    pub fn check_rows_are_runs(&self) -> Result<(), String> {
        let is_summary = |(role, guess): (&Role, &Option<Guess>)| {
            role.is_result() && guess.is_none_or(|it| it.is_mean || it.is_median)
        };
        let points = runs::read(self.sheet, &self.roles).points;
        let alike = |first: &Point| {
            points
                .iter()
                .filter(|run| {
                    (run.concurrency, run.request_rate, &run.setup)
                        == (first.concurrency, first.request_rate, &first.setup)
                })
                .count()
        };
        let many = if self.roles.0.iter().any(|role| role.is_load()) { 20 } else { 2 };
        match points.first().map(alike) {
            Some(rows) if rows >= many && !self.roles.0.iter().zip(&self.guesses).any(is_summary) => {
                Err(format!(
                    "{rows} rows have one load, so they may be single requests, which are read as a log with the columns \
                 arrival_s, ttft_ms and latency_ms"
                ))
            }
            _ => Ok(()),
        }
    }
}

/// A run's throughput over what its load makes of its lengths and times.
fn fill(run: &Point) -> Option<f64> {
    match run.request_rate {
        Some(rate) => Some(run.output_tokens_per_s? / (rate * run.output_tokens?)),
        None => Some(run.mean_in_flight().filter(|_| run.output_tokens.is_some())? / run.concurrency?),
    }
}

/// The fill of the runs that are not overloaded. Without lengths, it goes by the requests that were decoding.
fn usual_fill(points: &[Point]) -> Option<f64> {
    let decoding = |run: &Point| Some(run.output_tokens_per_s? * run.mean_tpot_ms? / 1e3 / run.concurrency?);
    // With one client, the speed of a user and of the server are the same.
    let has_many = points.iter().any(|run| run.concurrency != Some(1.0));
    let telling = points.iter().filter(|run| !has_many || run.concurrency != Some(1.0));
    let fills = Ranked::new(
        telling.filter_map(|run| fill(run).or_else(|| decoding(run))).filter(|fill| fill.is_finite()),
    );
    (!fills.values().is_empty()).then(|| fills.percentile(75.0))
}
