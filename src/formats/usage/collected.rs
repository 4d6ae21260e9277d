//! What the files of an import have given so far, and the usage that they make together.

use std::sync::Arc;

use super::{
    file::Finished,
    mapping::{Options, RowsAre, Subtotals, Values},
    problem::Problem,
    report::{FileReport, Reason, Report, Skip, file_names},
    rows::Pages,
    vendors::Monitor,
};
use crate::engine::{
    demand::usage::{
        Buckets, Figures, Ledger, Rows, Usage,
        store::{
            Counters, Gives, LabelTable, Log, Part, Step, Store, Stray, as_buckets, merge, relabel, subtotals,
        },
    },
    words,
};

const MAX_SPAN_S: f64 = 20.0 * 365.25 * 86_400.0;
const MAX_BUCKETS: usize = 8_000_000;

pub struct Collected {
    pub store: Store,
    pub report: Report,
    options: Options,
    parts: Vec<Part>,
    ledger: Ledger,
    counters_give: Option<Gives>,
    counts_subtotals: bool,
    relative: Option<bool>,
    /// The figures that each file gives.
    figures: Vec<[bool; 4]>,
    /// The pages of all files, with `has_more` from the file that reaches furthest, and how far that is.
    pages: (Pages, f64),
}

impl Collected {
    pub fn new(options: Options) -> Self {
        let (report, parts, figures) = Default::default();
        let log = Log::new(options.max_requests, options.add_overlaps);
        Self {
            store: Store { labels: LabelTable::default(), log, counters: Counters::default() },
            counts_subtotals: false,
            ledger: Ledger::default(),
            report,
            options,
            parts,
            counters_give: None,
            relative: None,
            figures,
            pages: (Pages::default(), f64::MIN),
        }
    }

    pub fn end_file(&mut self, file: Finished, pages: Pages) -> Result<(), Problem> {
        let Finished { schema, mut report, days, mut buckets, counters, gives, ledger } = file;
        self.ledger.absorb(&ledger);
        self.counts_subtotals = schema.mapping.subtotals == Some(Subtotals::Count);
        if report.rows_read == report.rows_skipped() {
            let first = report.skipped.iter().max_by_key(|skip| skip.rows).map(|skip| skip.first_text());
            return Err(first.map_or(Problem::NoRows, |first| {
                Problem::Mapping(format!("has no row that can be used; for example {first}."))
            }));
        }
        if *self.relative.get_or_insert(schema.time.relative) != schema.time.relative {
            return Err(Problem::Mapping("cannot be merged with the files before it: one has dates, and the other counts from the start of a trace.".to_owned()));
        }
        let (bulk_s, strays) = days.strays();
        let strays = as_skip(strays);
        let mut end_s = bulk_s.end;
        self.report.has_strays |= strays.rows > 0;
        let period_s = Some(&bulk_s).filter(|_| strays.rows > 0 && !self.options.keep_strays);
        report.skipped.extend(period_s.map(|_| strays));
        if schema.rows == RowsAre::Requests {
            let overlap = self.store.log.end_file(gives.clone(), period_s, &self.store.labels);
            self.note_overlap(&mut report, overlap.shares_time, overlap.repeats);
        } else {
            let only = |wanted: bool| Gives {
                figures: std::array::from_fn(|index| {
                    gives.figures[index] && (schema.values[index] == Values::Counter) == wanted
                }),
                labels: gives.labels.clone(),
            };
            if only(true).figures.contains(&true) {
                self.store.counters.absorb(
                    counters,
                    period_s,
                    if self.options.add_overlaps { self.figures.len() as u32 } else { 0 },
                );
                self.counters_give = Some(only(true).with(self.counters_give.as_ref()));
            }
            period_s.inspect(|period_s| buckets.keep(period_s));
            let per_s = schema
                .values
                .map(|values| if values == Values::PerRequest { schema.values[0] } else { values }.per_s());
            let mut gridded = buckets.finish(
                schema.mapping.bucket.map(|span| span.seconds().into()),
                per_s,
                schema.stamps_end,
            );
            let is_monitor = schema.sample.facts.series.is_some_and(|monitor| monitor != Monitor::LongTable);
            let (rows, warning) = self.drop_subtotals(&mut gridded.buckets, &gives, is_monitor);
            if let Some(warning) = warning {
                report.skip(Reason::Totals).rows += rows.min(report.rows_read - report.rows_skipped() - 1);
                report.remarks.warnings.push(warning);
            }
            if !gridded.buckets.rows.is_empty() {
                end_s = gridded.covered_s.1;
                report.remarks.warnings.extend(step_warning(gridded.step, gridded.buckets.step_s));
                self.parts.push(Part {
                    file: Some(self.figures.len()),
                    gives: only(false),
                    buckets: gridded.buckets,
                    covered_s: gridded.covered_s,
                });
            }
        }
        if self.parts.iter().map(|part| part.buckets.rows.len()).sum::<usize>() > MAX_BUCKETS {
            return Err(Problem::Refused(
                "brings the files to more than 8 million buckets. Export longer buckets, or fewer labels."
                    .to_owned(),
            ));
        }
        self.note_pages(pages, end_s);
        self.figures.push(gives.figures);
        self.report.files.push(report);
        Ok(())
    }

    /// Returns how many buckets were left out, and says so if any were.
    fn drop_subtotals(
        &self,
        buckets: &mut Buckets,
        gives: &Gives,
        is_monitor: bool,
    ) -> (u64, Option<String>) {
        let before = buckets.rows.len();
        if !self.counts_subtotals && !gives.labels.is_empty() {
            let labels = subtotals(&buckets.rows, &self.store.labels, &gives.labels, is_monitor);
            buckets.rows.retain(|row| !labels.contains(&row.label));
        }
        let dropped = (before - buckets.rows.len()) as u64;
        let warning = format!(
            "Subtotals are left out: {} the sum of others of the same time. If that is chance, choose to count subtotals.",
            words::plural(dropped as f64, "bucket") + if dropped == 1 { " is" } else { " are" }
        );
        (dropped, (dropped > 0).then_some(warning))
    }

    fn note_overlap(&mut self, report: &mut FileReport, shares_time: bool, repeats: u64) {
        self.report.has_overlaps |= repeats > 0 || shares_time && self.options.add_overlaps;
        if repeats > 0 {
            report.skip(Reason::Overlap).rows += repeats;
            let requests = words::plural(repeats as f64, "request");
            report.remarks.warnings.push(format!("It repeats {requests} from another file, counted once. If the files are separate sources, choose to add overlaps."));
        } else if shares_time {
            report.remarks.notes.push(
                "It covers some of the same time as another file, and its requests are added.".to_owned(),
            );
        }
    }

    fn note_pages(&mut self, pages: Pages, end_s: f64) {
        let (all, furthest_s) = &mut self.pages;
        if end_s > *furthest_s || end_s == *furthest_s && !pages.has_more {
            (all.has_more, *furthest_s) = (pages.has_more, end_s);
        }
        (all.numbered, all.total) = (all.numbered + pages.numbered, all.total.max(pages.total));
        all.is_capped |= pages.is_capped;
    }

    pub fn finish(mut self) -> Result<(Usage, Report), Problem> {
        self.take_counters()?;
        self.remark();
        let log = std::mem::replace(&mut self.store.log, Log::new(0, false));
        let mut used = vec![self.parts.is_empty(); self.store.labels.count()];
        let mut prefixes = None;
        let (labels, rows, covered_s, gives) = match log.gives.clone() {
            Some(gives) if self.parts.is_empty() => {
                let (labels, renumbered) = self.store.labels.finish(&used);
                self.ledger = self.ledger.renumbered(&used, &renumbered);
                let (rows, covered_s, shared) = log.finish(&renumbered);
                prefixes = shared.map(Arc::new);
                self.note_reduction(&rows);
                (labels, rows, covered_s, gives)
            }
            gives => {
                if let Some(gives) = gives {
                    let lost = "A log is merged with totals, so what its prompts share is not read. Open it alone for that.";
                    self.report.remarks.warnings.extend(log.has_links().then(|| lost.to_owned()));
                    let (rows, covered_s, _) = log.finish(&(0..used.len() as u32).collect::<Vec<_>>());
                    self.parts.push(Part { file: None, gives, buckets: as_buckets(rows), covered_s });
                }
                let part = self.merge_parts()?;
                part.buckets.rows.iter().for_each(|row| used[row.label as usize] = true);
                let (labels, renumbered) = self.store.labels.finish(&used);
                self.ledger = self.ledger.renumbered(&used, &renumbered);
                (labels, Rows::Buckets(relabel(part.buckets, &renumbered)), part.covered_s, part.gives)
            }
        };
        if covered_s.1 - covered_s.0 > MAX_SPAN_S {
            return Err(Problem::Mapping(
                "spans more than 20 years. Check the time column and its unit, and leave stray dates out."
                    .to_owned(),
            ));
        }
        let [requests, input, cached, output] = gives.figures;
        if !(requests || input || output) {
            return Err(Problem::Mapping("has no value for tokens or requests in any row. Check the columns and the period of the export.".to_owned()));
        }
        let source = file_names(&self.report.files.iter().map(|file| file.name.as_str()).collect::<Vec<_>>());
        let has = Figures { requests, input, cached, output };
        Ok((
            Usage {
                source,
                relative: self.relative == Some(true),
                has,
                labels,
                rows,
                prefixes,
                covered_s,
                subscriptions: Default::default(),
                ledger: self.ledger,
                list_prices: Vec::new(),
            },
            self.report,
        ))
    }

    fn take_counters(&mut self) -> Result<(), Problem> {
        let Some(gives) = self.counters_give.take() else { return Ok(()) };
        let lone = || {
            Problem::Mapping("has one sample of each running total, and it takes two to see a rise. Export a range of time.".to_owned())
        };
        let mut rises = std::mem::take(&mut self.store.counters).finish().ok_or_else(lone)?;
        let (_, subtotals) = self.drop_subtotals(&mut rises.buckets, &gives, true);
        let remarks = &mut self.report.remarks;
        remarks.warnings.extend(subtotals);
        if rises.restarts > 0 {
            remarks.notes.push(format!(
                "Running totals had {}, each counted from zero.",
                words::plural(rises.restarts as f64, "restart")
            ));
        }
        if rises.dips > 0 {
            remarks.warnings.push(format!(
                "Running totals fell part of the way {}, as a sum over servers does when one restarts. Those steps count as zero: export each server's series, or sum(rate(…)).",
                words::plural(rises.dips as f64, "time")
            ));
        }
        self.parts.push(Part {
            file: None,
            gives,
            covered_s: rises.buckets.range_s(),
            buckets: rises.buckets,
        });
        Ok(())
    }

    fn merge_parts(&mut self) -> Result<Part, Problem> {
        let parts = std::mem::take(&mut self.parts);
        let shortest_s = parts.iter().map(|part| part.buckets.step_s).min();
        let (part, clashes) =
            merge(parts, self.options.add_overlaps, &self.store.labels).ok_or(Problem::NoRows)?;
        if shortest_s != Some(part.buckets.step_s) {
            let step = words::duration(part.buckets.step_s.into());
            self.report.remarks.warnings.push(format!("The files differ in resolution, so all are added up by {step}. Open the finer ones alone to see their peaks."));
        }
        for clash in clashes {
            self.report.has_overlaps = true;
            let shared = words::plural(clash.shared as f64, "bucket");
            let outcome = match (self.options.add_overlaps, clash.differing) {
                (true, _) => "and both are added.".to_owned(),
                (false, 0) => "which are equal and count once. If the files are separate sources, choose to add overlaps.".to_owned(),
                (false, differing) => format!("of which {} differ; only the larger of each counts. If the files are separate sources, choose to add overlaps.", words::count(differing as f64)),
            };
            match clash.file.map(|file| &mut self.report.files[file]) {
                Some(file) => {
                    file.remarks.warnings.push(format!("It shares {shared} with another file, {outcome}"));
                    if clash.rows_left_out > 0 {
                        file.skip(Reason::Overlap).rows +=
                            clash.rows_left_out.min(file.rows_read - file.rows_skipped());
                    }
                }
                None => self.report.remarks.warnings.push(format!("The files share {shared}, {outcome}")),
            }
        }
        Ok(part)
    }

    fn note_reduction(&mut self, rows: &Rows) {
        if let Rows::Reduced(reduced) = rows {
            self.report.remarks.warnings.push(format!(
                "The log has more than {} requests, so it is kept as exact totals for every {} and a sample of sizes. Simulations draw requests from those, and any sessions or blocks are not read.",
                words::count(self.options.max_requests as f64),
                words::stretch(reduced.fine.step_s.into()),
            ));
        }
    }

    fn remark(&mut self) {
        let (pages, _) = self.pages;
        if pages.has_more || pages.numbered < pages.total {
            let warning = "The export says that it has more pages than were opened, so usage is missing. Save every page and open them together.";
            self.report.remarks.warnings.push(warning.to_owned());
        }
        if pages.is_capped {
            let warning = "The export says that it stopped counting its pages, so there may be more than it states. Save pages until one comes back short.";
            self.report.remarks.warnings.push(warning.to_owned());
        }
        // Input and output saved apart are whole together. A month that lacks one of them is not.
        for (index, name) in [(0, "request counts"), (1, "input tokens"), (3, "output tokens")] {
            let with: Vec<&[bool; 4]> = self.figures.iter().filter(|figures| figures[index]).collect();
            for (file, figures) in
                self.report.files.iter_mut().zip(&self.figures).filter(|(_, figures)| !figures[index])
            {
                if with.iter().any(|other| [0, 1, 3].into_iter().any(|index| other[index] && figures[index]))
                {
                    file.remarks.warnings.push(format!(
                        "It has no {name}, which other files have, so their total is too low."
                    ));
                }
            }
        }
    }
}

fn as_skip(strays: Vec<Stray>) -> Skip {
    let mut skip = Skip::new(Reason::Stray);
    for Stray { first_line, rows, distance_days } in strays {
        skip.add(first_line, || {
            format!("its date is {} days from the rest", words::count(distance_days.into()))
        });
        skip.rows += rows - 1;
    }
    skip
}

fn step_warning(step: Step, step_s: u32) -> Option<String> {
    let length = words::duration(step_s.into());
    Some(match step {
        Step::Own => return None,
        Step::Monthly => "Its totals are monthly, and are spread evenly over each month's days.".to_owned(),
        Step::Assumed => format!(
            "It has one time only, whose bucket is taken to last {length}. If that is wrong, set the bucket length."
        ),
        Step::Lengthened => {
            format!("It has more than 3.6 million buckets, so they are added up by {length}.")
        }
    })
}
