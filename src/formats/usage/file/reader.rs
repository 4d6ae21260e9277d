//! Takes a file's rows one by one.

use super::{
    billing::Billing,
    buckets::BucketRows,
    cells::{BadCell, CellReader, Counts, Stated},
    labels::RowLabels,
    proof::{Proof, Proven},
    requests::RequestRows,
    sharing::SharingRows,
};
use crate::{
    engine::{
        demand::usage::{
            Ledger,
            store::{BucketFile, Counters, Days, Gives, Store},
        },
        words,
    },
    formats::{
        text::{
            hide_secrets, is_blank,
            time::{Instant, TimeReader},
        },
        usage::{
            field::Field,
            mapping::{Mapping, Role, RowsAre, Subtotals, Values},
            problem::Problem,
            report::{FileReport, Reason, Skip},
            rows::{Kind, Row, is_total},
            schema::{Roles, Schema},
            spelling::{fits, has_word, squash},
            vendors::{Filter, GATEWAYS},
            vocabulary::meaning_in,
        },
    },
};

const MAX_DAYS: usize = 20_000;
const MAX_COUNTER_SAMPLES: usize = 20_000_000;

/// The user's mapping, and what earlier readings of the file have added to it: a sample may mislead.
#[derive(Debug, Clone)]
pub struct Lessons {
    pub mapping: Mapping,
    pub proven: Option<Proven>,
}

/// A file that has been read. Its requests are in the store's log.
pub struct Finished {
    pub schema: Schema,
    pub report: FileReport,
    pub days: Days,
    pub buckets: BucketFile,
    pub counters: Counters,
    pub gives: Gives,
    pub ledger: Ledger,
}

pub struct FileReader {
    schema: Schema,
    pub report: FileReport,
    days: Days,
    counters: Counters,
    gives: Gives,
    time: TimeReader,
    cells: CellReader,
    proof: Proof,
    labels: RowLabels,
    requests: RequestRows,
    sharing: SharingRows,
    buckets: BucketRows,
    billing: Billing,
    bound: Bound,
    /// The last row's running totals.
    running: [f64; 3],
    blanks: Skip,
    repeated_hours: u64,
}

/// What is looked up once for the columns that have been met.
#[derive(Default)]
struct Bound {
    known: usize,
    filters: Vec<(usize, Filter)>,
    /// The columns that speak of usage, and those that may tell of a failure.
    usage: Vec<usize>,
    outcomes: Vec<usize>,
    /// For each column of running totals: its figure, itself and its name's digest.
    counters: Vec<(usize, usize, u32)>,
}

impl FileReader {
    pub fn new(schema: Schema, report: FileReport, proven: Option<Proven>, store: &Store) -> Self {
        let (days, gives, labels, requests, buckets, bound, running, blanks, repeated_hours) =
            Default::default();
        let mut reader = Self {
            counters: store.counters.next_file(),
            time: TimeReader::new(schema.time.clone()),
            cells: CellReader::new(&schema),
            proof: Proof::new(&schema, proven),
            billing: Billing::default(),
            sharing: SharingRows::default(),
            schema,
            report,
            days,
            gives,
            labels,
            requests,
            buckets,
            bound,
            running,
            blanks,
            repeated_hours,
        };
        reader.bind(&reader.schema.sample.columns.clone());
        reader
    }

    /// JSON records may bring a field for the first time at any line.
    #[cold]
    fn bind(&mut self, columns: &[String]) {
        let (schema, bound) = (&mut self.schema, &mut self.bound);
        let (layout, mut is_changed) = (schema.sample.layout, bound.known == 0);
        for (column, name) in columns.iter().enumerate().skip(bound.known) {
            let (field, squashed) = (meaning_in(layout, name).map(|meaning| meaning.field), squash(name));
            is_changed |= field.is_some() || Billing::may_use(name);
            let filters = layout
                .iter()
                .flat_map(|layout| layout.filters)
                .chain(GATEWAYS)
                .filter(|filter| fits(&squashed, filter.0));
            bound.filters.extend(filters.map(|filter| (column, *filter)));
            let is_chosen = || {
                Role::COUNTS.iter().any(|role| {
                    schema.mapping.columns(*role).is_some_and(|it| it.iter().any(|it| squash(it) == squashed))
                })
            };
            bound.usage.extend(
                (field.is_some_and(Field::is_count) || squashed.ends_with("usage") || is_chosen())
                    .then_some(column),
            );
            bound.outcomes.extend(has_word(name, "status level error exception").then_some(column));
        }
        bound.known = columns.len();
        if !is_changed {
            return;
        }
        schema.roles = Roles {
            time: schema.roles.time.clone(),
            ..Roles::find(columns, &schema.sample, &schema.mapping)
        };
        if let Some(apart) = self.proof.apart_in_series() {
            schema.roles.recipes[0]
                .parts
                .iter_mut()
                .enumerate()
                .for_each(|(index, part)| part.is_apart = apart >> index & 1 == 1);
        }
        bound.counters.clear();
        for figure in (0..4).filter(|figure| schema.values[*figure] == Values::Counter) {
            let named = |column: usize| (figure, column, crc32fast::hash(columns[column].as_bytes()));
            bound.counters.extend(schema.roles.columns(Role::COUNTS[figure]).into_iter().map(named));
        }
        self.labels =
            RowLabels::new(columns, schema.roles.labels, &schema.dimensions, !bound.counters.is_empty());
        self.gives.labels = self.labels.keys();
        self.billing.bind(columns, schema);
    }

    #[inline(always)]
    pub fn take(&mut self, row: &Row, store: &mut Store) -> Result<(), Problem> {
        if row.kind == Kind::Filler {
            return Ok(());
        }
        self.report.rows_read += 1;
        if row.columns.len() > self.bound.known {
            self.bind(row.columns);
        }
        if let Kind::Skipped(reason) = row.kind {
            return self.skip(row, reason);
        }
        let is_log = self.schema.rows == RowsAre::Requests;
        let id = if is_log { self.requests.identify(row, self.schema.roles.ids) } else { None };
        if let Some((_, filter)) =
            self.bound.filters.iter().find(|(column, filter)| filter.1(&row.text(*column)))
        {
            return self.skip(row, filter.2);
        }
        let Some(instant) = row.time(&self.schema.roles.time, &mut self.time) else {
            return self.skip_timeless(row);
        };
        let counts = match self.counts(row) {
            Ok(Some(counts)) => counts,
            Ok(None) => return self.skip(row, Reason::Overlap),
            Err(cell) => return self.skip_cell(row, Reason::BadNumber, cell),
        };
        if counts[1] < 0.0
            && counts[3] < 0.0
            && counts[0] < 0.0
            && let Some(reason) = self.other_record(row)
        {
            return self.skip(row, reason);
        }
        let Some(label) = self.labels.read(row, &mut store.labels)? else {
            return self.skip(row, Reason::Totals);
        };
        self.repeated_hours += u64::from(instant.repeat_s > 0.0);
        if !is_log {
            return self.take_bucket(row, instant, counts, label);
        }
        match self.requests.request(instant.time_s, counts, label) {
            Ok(request) if self.requests.keep(row, &self.schema, id, (request, instant), store) => {}
            Ok(_) => {
                // Only a stream's last chunk has its counts.
                if self.requests.calls.has_filled {
                    self.billing.note(row, label, counts);
                }
                (1..4).for_each(|index| self.gives.figures[index] |= counts[index] >= 0.0);
                return self.skip(row, Reason::Overlap);
            }
            Err((index, problem)) => {
                let column = self.schema.roles.columns(Role::COUNTS[index + 1]).first().copied().unwrap_or(0);
                return self.skip_cell(row, Reason::BadNumber, BadCell { column, problem });
            }
        }
        if self.schema.roles.blocks.or(self.schema.roles.session).is_some() {
            self.sharing.link(row, &self.schema.roles, &mut store.log);
        }
        if counts[1] < 0.0 || counts[3] < 0.0 {
            self.note_blank(row, counts, store);
        }
        self.billing.note(row, label, counts);
        self.note(row, instant, [1.0, counts[1], counts[2], counts[3]]);
        Ok(())
    }

    /// `None` for a row that only repeats a running total.
    #[inline(always)]
    fn counts(&mut self, row: &Row) -> Result<Option<Counts>, BadCell> {
        let (schema, roles) = (&self.schema, &self.schema.roles);
        let requests = self.cells.sum(row, &roles.requests)?;
        let recipe = self.cells.read(row, &roles.recipes)?;
        let Stated { mains: [input, output], total, .. } = self.cells.stated;
        if total > 0.0
            && total < input.max(output)
            && schema.sample.facts.separator.is_some()
            && row.is_short()
        {
            let problem = "is less than its parts in a row that lacks cells, so they are shifted";
            return Err(BadCell { column: recipe.total[0], problem });
        }
        let mut tokens = self.proof.settle(row, schema, recipe, &self.cells.stated, self.cells.slack);
        self.billing.writes =
            if roles.running.as_ref() == Some(recipe) { [0.0; 2] } else { self.cells.writes(row, recipe)? };
        if let Some(running) = &roles.running {
            self.cells.read(row, std::slice::from_ref(running))?;
            let now = self.cells.stated.figures(running, running.parts(|part| part.is_apart));
            if now[0] >= 0.0 {
                let before = std::mem::replace(&mut self.running, now);
                if now == before && now[0] > 0.0 {
                    return Ok(None);
                } else if (tokens[0] < 0.0 || recipe == running) && now[0] >= before[0] {
                    tokens = std::array::from_fn(|it| {
                        if now[it] < 0.0 { now[it] } else { (now[it] - before[it].max(0.0)).max(0.0) }
                    });
                }
            }
        }
        Ok(Some([requests, tokens[0], tokens[1], tokens[2]]))
    }

    #[inline]
    fn note(&mut self, row: &Row, instant: Instant, counts: Counts) {
        (0..4).for_each(|index| self.gives.figures[index] |= counts[index] >= 0.0);
        self.days.add(instant.time_s, row.line);
    }

    fn has_failed(&self, row: &Row) -> bool {
        self.bound.outcomes.iter().filter(|column| !row.raw(**column).is_empty()).any(|column| {
            let text = row.text(*column);
            let is_error = has_word(&row.columns[*column], "error exception")
                && !is_blank(&text)
                && !fits(&squash(&text), "false|0");
            is_error
                || text.parse().is_ok_and(|code: f64| code >= 400.0)
                || fits(&squash(&text), "*error|error*|fail*")
        })
    }

    /// Why a row without counts is not usage. A call that has none still has a place for them, or an error.
    fn other_record(&self, row: &Row) -> Option<Reason> {
        let Schema { sample, roles, .. } = &self.schema;
        let has_place = || self.bound.usage.iter().any(|column| row.mentions(*column));
        if sample.facts.series.is_some() {
            return (!has_place()).then_some(Reason::OtherMeasure);
        }
        let has_events = sample.layout.map_or(sample.facts.separator.is_none(), |layout| layout.has_events);
        if !has_events || self.schema.rows != RowsAre::Requests || roles.recipes[0].input.is_empty() {
            return None;
        }
        let names_model = roles.labels[0].map(|model| !row.raw(model).is_empty());
        let is_call =
            names_model != Some(false) && has_place() || names_model == Some(true) && self.has_failed(row);
        (!is_call).then_some(if sample.layout.is_some() { Reason::NotCall } else { Reason::NoUsage })
    }

    fn note_blank(&mut self, row: &Row, counts: Counts, store: &Store) {
        let recipe = &self.schema.roles.recipes[0];
        let lacks =
            [counts[1] < 0.0 && !recipe.input.is_empty(), counts[3] < 0.0 && !recipe.output.is_empty()];
        if lacks.contains(&true)
            && counts[1].max(counts[3]) < 0.0
            && !store.log.is_reduced()
            && !self.has_failed(row)
        {
            self.requests.mark_sizeless(row.line, store);
        } else if lacks.contains(&true) {
            self.requests.failed += u64::from(counts[1].max(counts[3]) < 0.0);
            self.blanks.add(row.line, String::new);
        }
    }

    fn take_bucket(
        &mut self,
        row: &Row,
        instant: Instant,
        counts: Counts,
        label: u32,
    ) -> Result<(), Problem> {
        let Schema { values, roles, sample, mapping, .. } = &self.schema;
        let is_table = sample.facts.series.is_none() && self.bound.counters.is_empty();
        if self.buckets.is_repeat(row, counts) {
            return self.skip(row, Reason::Overlap);
        }
        if is_table
            && mapping.subtotals != Some(Subtotals::Count)
            && self.buckets.is_total(Some((instant.time_s, label)), counts)
        {
            return self.skip(row, Reason::Totals);
        }
        if is_table && *values == [Values::Counts; 4] {
            let (recipe, [input, output]) = (&roles.recipes[0], self.cells.stated.mains);
            let lacks = [input < 0.0 && !recipe.input.is_empty(), output < 0.0 && !recipe.output.is_empty()];
            // A row without any tokens is filled from its requests, or is an API's way to say idle.
            let is_open =
                input.max(output) >= 0.0 || roles.requests.is_empty() && sample.facts.separator.is_some();
            if lacks.contains(&true) && is_open {
                self.blanks.add(row.line, String::new);
            }
            if !roles.requests.is_empty() {
                self.buckets.note_blanks(row.line, instant, label, counts);
            }
        }
        // Each column is a series of its own, since each restarts on its own.
        for &(figure, column, name) in &self.bound.counters {
            if let Ok(value @ 0.0..) = self.cells.sum(row, &[column]) {
                let gain = [1.0, self.proof.gains()[0], 1.0, self.proof.gains()[1]][figure];
                self.counters.add((figure, label, name), instant.time_s, value * gain);
            }
        }
        if self.bound.counters.is_empty()
            || (0..4).any(|index| counts[index] >= 0.0 && values[index] != Values::Counter)
        {
            let amounts = std::array::from_fn(|index| match values[index] {
                Values::Counter => 0.0,
                Values::PerRequest if counts[0] >= 0.0 => counts[index].max(0.0) * counts[0],
                _ => counts[index].max(0.0),
            });
            let end_s =
                roles.end.and_then(|column| row.time(&[column], &mut self.time)).map(|end| end.time_s);
            self.buckets.add(instant, end_s, label, amounts);
        }
        self.billing.note(row, label, counts);
        self.note(row, instant, counts);
        Ok(())
    }

    #[cold]
    fn skip(&mut self, row: &Row, reason: Reason) -> Result<(), Problem> {
        self.report.skip(reason).add(row.line, String::new);
        Ok(())
    }

    #[cold]
    fn skip_timeless(&mut self, row: &Row) -> Result<(), Problem> {
        let roles = &self.schema.roles;
        let (column, requests) = (roles.time[0], self.cells.sum(row, &roles.requests));
        if let (Ok(requests), Ok(recipe)) = (requests, self.cells.read(row, &roles.recipes)) {
            let [input, cached, output] =
                self.cells.stated.figures(recipe, recipe.parts(|part| part.is_apart));
            let reason = self.other_record(row).filter(|_| requests.max(input).max(output) < 0.0);
            if let Some(reason) = reason
                .or(self.buckets.is_total(None, [requests, input, cached, output]).then_some(Reason::Totals))
            {
                return self.skip(row, reason);
            }
        }
        if (0..row.columns.len()).any(|column| is_total(&row.text(column))) {
            return self.skip(row, Reason::Totals);
        }
        let problem =
            if is_blank(&row.text(column)) { "is blank, where a time should be" } else { "is not a time" };
        self.skip_cell(row, Reason::BadTime, BadCell { column, problem })
    }

    #[cold]
    fn skip_cell(&mut self, row: &Row, reason: Reason, cell: BadCell) -> Result<(), Problem> {
        self.report.skip(reason).add(row.line, || {
            let text: String =
                hide_secrets(&row.text(cell.column)).chars().filter(|c| !c.is_control()).take(40).collect();
            format!("column {}: \"{text}\" {}", row.name(cell.column), cell.problem)
        });
        Ok(())
    }

    /// Called between slices of rows. False if reading on is of no use.
    pub fn pause(&mut self, store: &mut Store) -> Result<bool, Problem> {
        if self.days.count() > MAX_DAYS {
            let problem = "has times on more than 20,000 different days. Check the time column and its unit.";
            return Err(Problem::Mapping(problem.to_owned()));
        }
        if self.counters.samples() > MAX_COUNTER_SAMPLES {
            let problem = "has more than 20 million samples of counters. Export with a longer step.";
            return Err(Problem::Refused(problem.to_owned()));
        }
        if self.requests.calls.is_full() {
            self.requests.calls.settle(&mut store.log);
        }
        Ok(!self.requests.is_weighted || self.schema.mapping.rows.is_some())
    }

    /// Adds what the rows have proved wrong; true if the file must then be read again.
    pub fn learn(&mut self, lessons: &mut Lessons) -> bool {
        let (mapping, order) = (&mut lessons.mapping, self.time.evidence.best(self.time.form.order));
        if self.requests.is_weighted && mapping.rows.is_none() {
            mapping.rows = Some(RowsAre::Buckets);
        } else if mapping.date_order.is_none() && order != self.time.form.order {
            mapping.date_order = Some(order);
        } else if let Some(proven) = self.proof.lesson(&self.schema) {
            lessons.proven = Some(proven);
        } else {
            return false;
        }
        true
    }

    pub fn finish(mut self, store: &mut Store, order_was_chosen: bool) -> Result<Finished, Problem> {
        let (schema, report) = (&self.schema, &mut self.report);
        self.proof.conclude(schema, &mut report.remarks)?;
        self.buckets.end(report);
        self.blanks.absorb(self.requests.end(store, report));
        self.cells.remark(&self.blanks, &mut report.remarks);
        self.sharing.remark(&mut report.remarks);
        report.preview.found.date_order = self.time.evidence.matters().then_some(self.time.form.order);
        match report.preview.found.date_order.map(|order| order.label().to_lowercase()) {
            Some(order) if self.time.evidence.is_proof() || order_was_chosen => report.remarks.notes.push(format!("Dates are read {order}.")),
            Some(order) => report.remarks.warnings.push(format!(
                "Dates like 03/04 could be day first or month first, and are read as {order}. If that is wrong, set the date order."
            )),
            None => {}
        }
        if let Some((cap, advice)) =
            schema.sample.layout.and_then(|layout| layout.row_cap).filter(|cap| cap.0 == report.rows_read)
        {
            report.remarks.warnings.push(format!(
                "It has exactly {} rows, where such an export stops, so usage may be missing. {advice}",
                words::count(cap as f64)
            ));
        }
        if self.repeated_hours > 0 {
            report.remarks.notes.push(format!(
                "The hour that came twice when clocks went back has {}, shared evenly between both.",
                words::plural(self.repeated_hours as f64, "row")
            ));
        }
        let Self { schema, report, days, counters, gives, .. } = self;
        Ok(Finished {
            schema,
            report,
            days,
            buckets: self.buckets.file,
            counters,
            gives,
            ledger: self.billing.ledger,
        })
    }
}
