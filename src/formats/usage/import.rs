//! Reads files a slice at a time, so that its caller can show progress and stop.

use std::{
    cell::Cell,
    collections::VecDeque,
    io::{self, Cursor, Read},
    rc::Rc,
};

use super::{
    collected::Collected,
    customer_list,
    file::{FileReader, Lessons},
    mapping::{Mapping, Options, Preview},
    problem::{Problem, UsageError},
    report::{FileReport, Report, file_names},
    rows::{self, Reshape, Rows},
    sample::Sample,
    schema::{self, Schema},
};
use crate::{
    engine::demand::usage::{Usage, UsageSettings},
    explain,
    formats::text::{self, Content, Counted, Sheet, TextError},
};

const SLICE_ROWS: usize = 1_024;
const SLICE_BYTES: u64 = 1 << 20;

pub struct Input {
    pub name: String,
    /// In bytes, for progress.
    pub size: u64,
    /// Called once for a sample and once for the rows, and again if the sample misled.
    pub open: Box<dyn Fn() -> io::Result<Box<dyn Read>>>,
    pub mapping: Mapping,
}

impl Input {
    pub fn from_bytes(name: &str, bytes: impl Into<std::rc::Rc<[u8]>>) -> Self {
        let bytes = bytes.into();
        let size = bytes.len() as u64;
        Self {
            name: name.to_owned(),
            size,
            open: Box::new(move || Ok(Box::new(Cursor::new(bytes.clone())))),
            mapping: Mapping::default(),
        }
    }
}

pub struct Imported {
    pub usage: Usage,
    pub report: Report,
}

impl Imported {
    /// What may be wrong with the totals, and with these settings for them.
    pub fn warnings(&self, settings: &UsageSettings) -> Vec<String> {
        [self.report.warnings(), explain::usage::of_settings(&self.usage, settings)].concat()
    }
}

/// Reads files to their end.
pub fn read(inputs: Vec<Input>, options: Options) -> Result<Imported, UsageError> {
    let mut import = Import::new(inputs, options);
    while import.advance()? {}
    import.finish()
}

/// A file, or one sheet of a workbook.
struct InputPart {
    file: usize,
    name: String,
    sheet: Option<Rc<[u8]>>,
    lessons: Lessons,
}

struct Open {
    part: InputPart,
    rows: Box<dyn Rows>,
    reader: FileReader,
}

pub struct Import {
    inputs: Vec<Input>,
    waiting: VecDeque<InputPart>,
    open: Option<Box<Open>>,
    collected: Collected,
    /// The name and text of the last list of customers among the files.
    list: Option<(String, String)>,
    /// The file being read, and how many of its bytes have been.
    position: (usize, Rc<Cell<u64>>),
}

impl Import {
    pub fn new(inputs: Vec<Input>, options: Options) -> Self {
        let part = |(file, input): (usize, &Input)| InputPart {
            file,
            name: input.name.clone(),
            sheet: None,
            lessons: Lessons { mapping: input.mapping.clone(), proven: None },
        };
        let waiting = inputs.iter().enumerate().map(part).collect();
        Self {
            inputs,
            waiting,
            open: None,
            collected: Collected::new(options),
            list: None,
            position: (0, Rc::default()),
        }
    }

    /// The share of all bytes that has been read.
    pub fn progress(&self) -> f64 {
        let bytes = |inputs: &[Input]| inputs.iter().map(|input| input.size).sum::<u64>();
        ((bytes(&self.inputs[..self.position.0]) + self.position.1.get()) as f64
            / bytes(&self.inputs).max(1) as f64)
            .min(1.0)
    }

    /// Reads about 1 MB more; false when there is nothing left.
    pub fn advance(&mut self) -> Result<bool, UsageError> {
        if let Some(mut open) = self.open.take() {
            match self.read_slice(&mut open) {
                Ok(true) => self.open = Some(open),
                Ok(false) => self.end(*open)?,
                Err(problem) => {
                    return Err(problem.of_file(&open.part.name, Some(open.reader.report.preview)));
                }
            }
        } else if let Some(part) = self.waiting.pop_front() {
            self.begin(part)?;
        }
        Ok(self.open.is_some() || !self.waiting.is_empty())
    }

    pub fn finish(self) -> Result<Imported, UsageError> {
        let names: Vec<&str> = self.inputs.iter().map(|input| input.name.as_str()).collect();
        let preview = self.collected.report.files.first().map(|file| file.preview.clone());
        let list = self.list.as_ref().map(|(name, text)| (name.as_str(), text.as_str()));
        let of_list = |problem: Problem| problem.of_file(list.unwrap_or_default().0, None);
        if list.is_some() && preview.is_none() {
            let alone = "lists customers and holds no usage. Open it together with their usage.";
            return Err(of_list(Problem::Refused(alone.to_owned())));
        }
        let (mut usage, mut report) =
            self.collected.finish().map_err(|problem| problem.of_file(&file_names(&names), preview))?;
        customer_list::subscribe(&mut usage, list, &mut report.remarks).map_err(of_list)?;
        Ok(Imported { usage, report })
    }

    fn content(&self, part: &InputPart) -> Result<Content, TextError> {
        if let Some(csv) = &part.sheet {
            return Ok(Content::Text(Box::new(Cursor::new(csv.clone()))));
        }
        self.position.1.set(0);
        text::open(Box::new(Counted {
            reader: (self.inputs[part.file].open)()?,
            bytes: self.position.1.clone(),
        }))
    }

    fn rows(&self, part: &InputPart, reshape: Option<&Reshape>) -> Result<Box<dyn Rows>, Problem> {
        match self.content(part)? {
            Content::Text(text) => rows::open(text, reshape),
            Content::Workbook(_) => {
                Err(Problem::Refused("changed while it was being read. Open it again.".to_owned()))
            }
        }
    }

    fn begin(&mut self, part: InputPart) -> Result<(), UsageError> {
        self.position.0 = part.file;
        let refuse = |problem: Problem| problem.of_file(&part.name, None);
        let text = match self.content(&part).map_err(|error| refuse(error.into()))? {
            Content::Text(text) => text,
            Content::Workbook(bytes) => {
                return self.queue_sheets(&part, text::sheets(&bytes).map_err(|error| refuse(error.into()))?);
            }
        };
        let Some(text) = self.unless_list(&part, text).map_err(refuse)? else { return Ok(()) };
        let (schema, reshape) = match self.schema(&part, text) {
            Err(error) if error.has_no_rows && self.inputs.len() > 1 => {
                self.collected.report.remarks.warnings.push(error.message);
                return Ok(());
            }
            result => result?,
        };
        let report = FileReport {
            name: part.name.clone(),
            layout: schema.sample.layout.map(|layout| layout.name.to_owned()),
            columns: schema.describe(),
            remarks: schema.remarks.clone(),
            preview: Preview { file: part.file, name: part.name.clone(), ..schema.preview() },
            ..FileReport::default()
        };
        let rows = self.rows(&part, reshape.as_ref()).map_err(refuse)?;
        let reader = FileReader::new(schema, report, part.lessons.proven.clone(), &self.collected.store);
        self.open = Some(Box::new(Open { part, rows, reader }));
        Ok(())
    }

    /// Keeps a list of customers for the end, and gives any other text back whole.
    fn unless_list(
        &mut self,
        part: &InputPart,
        mut text: Box<dyn Read>,
    ) -> Result<Option<Box<dyn Read>>, Problem> {
        let mut head = Vec::new();
        // Reading on meets the same fault again, where what came before it is made use of.
        _ = text.by_ref().take(customer_list::HEAD_BYTES).read_to_end(&mut head);
        if !customer_list::recognises(&head, &part.lessons.mapping) {
            return Ok(Some(Box::new(Cursor::new(head).chain(text))));
        }
        if text.take(customer_list::MAX_BYTES).read_to_end(&mut head)? as u64 == customer_list::MAX_BYTES {
            return Err(Problem::Refused(
                "lists over 64 MB of customers. Keep only customer, plan and revenue.".to_owned(),
            ));
        }
        let list = (part.name.clone(), String::from_utf8_lossy(&head).into_owned());
        if let Some((earlier, _)) = self.list.replace(list) {
            let note = format!("{} takes the place of the earlier list of customers, {earlier}.", part.name);
            self.collected.report.remarks.warnings.push(note);
        }
        Ok(None)
    }

    fn schema(&self, part: &InputPart, text: Box<dyn Read>) -> Result<(Schema, Option<Reshape>), UsageError> {
        let refuse = |problem: Problem| problem.of_file(&part.name, None);
        let mut sample =
            rows::open(text, None).and_then(|mut rows| Sample::take(&mut *rows)).map_err(refuse)?;
        let reshape = sample.reshape();
        if reshape.is_some() {
            sample = self
                .rows(part, reshape.as_ref())
                .and_then(|mut rows| Sample::take(&mut *rows))
                .map_err(refuse)?;
        }
        let (sample, mapping) = (Rc::new(sample), &part.lessons.mapping);
        let schema =
            Schema::find(&part.name, sample.clone(), mapping, self.inputs.len() == 1 && part.sheet.is_none())
                .map_err(|problem| {
                    let preview = Preview {
                        file: part.file,
                        name: part.name.clone(),
                        ..schema::preview(&sample, mapping)
                    };
                    problem.of_file(&part.name, Some(preview))
                })?;
        Ok((schema, reshape))
    }

    /// Of a workbook, the largest sheet that holds usage is read, and every sheet with the same columns.
    fn queue_sheets(&mut self, workbook: &InputPart, mut sheets: Vec<Sheet>) -> Result<(), UsageError> {
        sheets.sort_by_key(|sheet| std::cmp::Reverse(sheet.csv.len()));
        let is_alone = sheets.len() == 1;
        let (mut wanted, mut first_error, mut unread) = (None, None, Vec::new());
        for sheet in sheets {
            let name =
                if is_alone { workbook.name.clone() } else { format!("{} ({})", workbook.name, sheet.name) };
            let csv: Rc<[u8]> = sheet.csv.into();
            let part = InputPart {
                file: workbook.file,
                name,
                sheet: Some(csv.clone()),
                lessons: workbook.lessons.clone(),
            };
            let text = self.unless_list(&part, Box::new(Cursor::new(csv)));
            let Some(text) = text.map_err(|problem| problem.of_file(&part.name, None))? else { continue };
            match self.schema(&part, text).map(|(schema, _)| (schema.roles.has_counts(), schema.describe())) {
                Ok((has_counts, columns))
                    if (has_counts || is_alone) && *wanted.get_or_insert(columns.clone()) == columns =>
                {
                    self.waiting.push_front(part)
                }
                result => {
                    first_error = first_error.or(result.err());
                    unread.push(sheet.name);
                }
            }
        }
        if wanted.is_none() && (self.list.is_none() || first_error.is_some() && self.inputs.len() == 1) {
            return Err(first_error.unwrap_or_else(|| Problem::NoRows.of_file(&workbook.name, None)));
        }
        if !unread.is_empty() {
            self.collected.report.remarks.warnings.push(format!(
                "{}: Sheets with other columns were not read: {}.",
                workbook.name,
                unread.join(", ")
            ));
        }
        Ok(())
    }

    /// False when the file has ended or must be read again.
    fn read_slice(&mut self, open: &mut Open) -> Result<bool, Problem> {
        let until = open.rows.facts().consumed + SLICE_BYTES;
        while open.reader.pause(&mut self.collected.store)? {
            if open.rows.facts().consumed >= until {
                return Ok(true);
            }
            for _ in 0..SLICE_ROWS {
                let Some(row) = open.rows.next()? else { return Ok(false) };
                open.reader.take(&row, &mut self.collected.store)?;
            }
        }
        Ok(false)
    }

    fn end(&mut self, Open { mut part, rows, mut reader }: Open) -> Result<(), UsageError> {
        if reader.learn(&mut part.lessons) {
            self.collected.store.log.drop_file();
            self.waiting.push_front(part);
            return Ok(());
        }
        let (preview, order_was_chosen) =
            (reader.report.preview.clone(), self.inputs[part.file].mapping.date_order.is_some());
        let file = reader.finish(&mut self.collected.store, order_was_chosen);
        let ended = file.and_then(|file| self.collected.end_file(file, rows.facts().pages));
        ended.map_err(|problem| problem.of_file(&part.name, Some(preview)))
    }
}
