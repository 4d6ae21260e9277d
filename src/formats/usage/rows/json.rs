//! Rows of JSON and JSON Lines: finds the records, however APIs and people have wrapped them.

use memchr::{memchr, memchr_iter, memchr2, memmem};

use super::{
    lists::Keys,
    row::{Builder, Facts, Kind, Row, Rows},
    series::Samples,
};
use crate::formats::{
    text::{
        Buffer, Cell, MAX_RECORD_BYTES, TextError,
        json::{self, Columns, Fault, List, MAX_DEPTH, Record},
    },
    usage::{field::Field, problem::Problem, report::Reason},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Framing {
    /// A record a line, so that a broken one can be skipped.
    Lines,
    Documents,
}

/// Whether the text is JSON, after any comments or code fence.
pub fn sniff(buffer: &mut Buffer) -> Result<Option<Framing>, TextError> {
    let lines = buffer.peek(256 << 10)?.split(|byte| matches!(byte, b'\n' | b'\r')).map(<[u8]>::trim_ascii);
    let is_note =
        |line: &[u8]| line.is_empty() || [&b"//"[..], b"#", b"```"].iter().any(|mark| line.starts_with(mark));
    let lines: Vec<&[u8]> = lines.filter(|line| !is_note(line)).take(3).collect();
    // CloudWatch and container runtimes put a time before each record.
    let is_record = |line: &[u8]| {
        let open = memmem::find(line, b"{\"").filter(|open| !line[..*open].contains(&b'"'));
        open.is_some_and(|open| open < 100 && json::close(line, open + 1, 1) == Ok(line.len()))
    };
    Ok(match lines.as_slice() {
        [first, ..] if is_record(first) => Some(Framing::Lines),
        [first, second, third]
            if is_record(second) && is_record(third) && first[0] != b'[' && !first.ends_with(b"[") =>
        {
            Some(Framing::Lines)
        }
        [[b'{', ..], ..] => Some(Framing::Documents),
        [[b'[', rest @ ..], ..]
            if matches!(rest.trim_ascii_start().first(), None | Some(b'{' | b'[' | b']')) =>
        {
            Some(Framing::Documents)
        }
        _ => None,
    })
}

/// A list that is being walked.
#[derive(Default)]
struct Frame {
    /// The values of the object that holds it: a bucket's time goes to each of its results.
    inherited: Option<Builder>,
    /// Where the holder's further lists begin in the stream, last first.
    further: Vec<u64>,
    tail: Tail,
}

/// What follows a frame's last list.
#[derive(Default)]
enum Tail {
    #[default]
    Nothing,
    Until(u64),
    /// The holder was too long to scan, and this many objects are still open.
    Open(usize),
}

enum Found {
    Record,
    Built,
    Other(Kind),
}

pub struct JsonRows {
    buffer: Buffer,
    framing: Framing,
    keys: Keys,
    record: Record,
    frames: Vec<Frame>,
    samples: Samples,
    built: Builder,
    cells: Vec<Cell>,
    /// The length of the record that the last row lay in.
    lent: usize,
    line: u64,
    section: u32,
    facts: Facts,
}

impl JsonRows {
    pub fn new(buffer: Buffer, framing: Framing) -> Self {
        let (keys, record, frames, samples, built, cells, facts) = Default::default();
        Self {
            buffer,
            framing,
            keys,
            record,
            frames,
            samples,
            built,
            cells,
            lent: 0,
            line: 1,
            section: 0,
            facts,
        }
    }

    fn consume(&mut self, count: usize) {
        self.line += memchr_iter(b'\n', &self.buffer.rest()[..count]).count() as u64;
        self.buffer.consume(count);
    }

    fn find(&mut self) -> Result<Option<Found>, Problem> {
        let spacing = self.buffer.peek(64)?.iter().take_while(|byte| json::is_spacing(**byte)).count();
        self.consume(spacing);
        let filler = Found::Other(Kind::Filler);
        Ok(Some(match (self.buffer.peek(2)?, self.frames.is_empty()) {
            ([], true) => return Ok(None),
            ([], false) => return Err(self.broken(Fault::Short)),
            ([byte, ..], _) if json::is_spacing(*byte) => filler,
            ([b'{', ..], _) => self.object()?,
            ([b'[', next], true) if self.framing == Framing::Lines && !b"{[] ".contains(next) => {
                self.other_text()?
            }
            ([b'[', ..], _) => self.enter(0, Frame::default()).map(|()| filler)?,
            ([b']', ..], false) => self.leave().map(|()| filler)?,
            (_, true) | (b"//", false) => self.other_text()?,
            (_, false) => {
                let length = self
                    .scanned(|_, bytes| json::plain_end(bytes, 0))?
                    .map_err(|fault| self.broken(fault))?;
                self.consume(length);
                Found::Other(Kind::Skipped(Reason::NotData))
            }
        }))
    }

    /// Runs a scan, reading on while it comes up short and the limit allows.
    fn scanned<T>(
        &mut self,
        scan: impl Fn((&mut Record, &mut Columns), &[u8]) -> Result<T, Fault>,
    ) -> Result<Result<T, Fault>, Problem> {
        let by_line = self.framing == Framing::Lines && self.frames.is_empty();
        loop {
            let rest = self.buffer.rest();
            let rest = &rest[..rest.len().min(MAX_RECORD_BYTES)];
            let line_end = if by_line { memchr(b'\n', rest) } else { None };
            let result = scan(
                (&mut self.record, &mut self.keys.columns),
                &rest[..line_end.map_or(rest.len(), |end| end + 1)],
            );
            let is_final = line_end.is_some() || self.buffer.at_end() || rest.len() == MAX_RECORD_BYTES;
            if is_final || !matches!(result, Err(Fault::Short)) {
                return Ok(result);
            }
            self.buffer.grow()?;
        }
    }

    /// Passes text that is not JSON, up to a record or the end of the line.
    fn other_text(&mut self) -> Result<Found, Problem> {
        let head = self.buffer.peek(4096)?;
        let line_end = memchr2(b'\n', b'\r', head).unwrap_or(head.len());
        let record =
            memmem::find(&head[..line_end], b"{\"").filter(|at| *at < 100 && !head[..*at].contains(&b'"'));
        let is_note = matches!(head, [b'/' | b'#' | b'`' | 0xef, ..]);
        match record.filter(|_| !is_note || head[0] == 0xef) {
            Some(at) => self.consume(at),
            None => self.skip_line()?,
        }
        Ok(Found::Other(if is_note || record.is_some() {
            Kind::Filler
        } else {
            Kind::Skipped(Reason::Malformed)
        }))
    }

    fn skip_line(&mut self) -> Result<(), Problem> {
        let end = self.scanned(|_, bytes| memchr2(b'\n', b'\r', bytes).ok_or(Fault::Short))?;
        self.consume(end.unwrap_or(self.buffer.rest().len().min(MAX_RECORD_BYTES)).max(1));
        Ok(())
    }

    fn object(&mut self) -> Result<Found, Problem> {
        let fault = match self.scanned(|(record, columns), bytes| record.scan(bytes, None, columns))? {
            Ok(length) => return self.whole_object(length),
            Err(fault) => fault,
        };
        let rest = self.buffer.rest();
        let by_line = self.framing == Framing::Lines && self.frames.is_empty();
        let is_cut = by_line && memchr(b'\n', &rest[..rest.len().min(MAX_RECORD_BYTES)]).is_some();
        if fault == Fault::Short && rest.len() >= MAX_RECORD_BYTES && !is_cut {
            let list = self
                .record
                .lists
                .last()
                .copied()
                .filter(|list| list.first == b'{' && (!by_line || self.keys.is_envelope(list)));
            let list = list.ok_or(TextError::LongRecord(self.line))?;
            self.enter(list.at, Frame { tail: Tail::Open(list.depth), ..Frame::default() })?;
            Ok(Found::Other(Kind::Filler))
        } else if by_line && fault != Fault::TooDeep {
            self.skip_line().map(|()| Found::Other(Kind::Skipped(Reason::Malformed)))
        } else {
            Err(self.broken(fault))
        }
    }

    fn whole_object(&mut self, length: usize) -> Result<Found, Problem> {
        let is_nested = self.frames.last().is_some_and(|frame| frame.inherited.is_some());
        let has = (is_nested || !self.record.lists.is_empty()).then(|| self.keys.has(&self.record));
        let has_time = has.is_some_and(|has| has.time);
        if let Some(has) = has.filter(|_| !self.record.lists.is_empty()) {
            let bytes = &self.buffer.rest()[..length];
            if !(has.time && has.counts) && self.samples.read(bytes, &self.record, &mut self.keys.columns)? {
                self.lent = length;
                return Ok(Found::Other(Kind::Filler));
            }
            if let [first, further @ ..] = self.keys.record_lists(bytes, &self.record, has).as_slice() {
                return self.enter_holder(first.at, further, length, has_time);
            }
        }
        self.lent = length;
        self.keys.take_blocks_as_value(&self.buffer.rest()[..length], &mut self.record);
        if let Some(inherited) =
            self.frames.last().and_then(|frame| frame.inherited.as_ref()).filter(|_| !has_time)
        {
            self.built = self.with_values(inherited.clone());
            return Ok(Found::Built);
        }
        self.cells.clear();
        self.cells.resize(self.keys.columns.names.len(), (0, 0));
        self.record.values.iter().for_each(|(column, cell)| self.cells[*column] = *cell);
        Ok(Found::Record)
    }

    fn with_values(&self, mut row: Builder) -> Builder {
        for &(column, (from, to)) in self.record.values.iter().filter(|(_, (from, to))| from < to) {
            row.set(column, &json::unescape(&self.buffer.rest()[from as usize..to as usize]));
        }
        row
    }

    fn enter_holder(
        &mut self,
        at: usize,
        further: &[List],
        length: usize,
        has_time: bool,
    ) -> Result<Found, Problem> {
        // A holder's id and counts are not those of its items.
        self.record.values.retain(|(column, _)| {
            !self.keys.field(*column).is_some_and(|field| field == Field::Id || field.is_count())
        });
        let values = self.with_values(Builder::default());
        if !has_time {
            self.facts.pages.note(&values.row(0, 0, &self.keys.columns.names));
        }
        self.section += 1;
        let start = self.buffer.consumed();
        let further = further.iter().rev().map(|list| start + list.at as u64).collect();
        let frame = Frame {
            inherited: has_time.then_some(values),
            further,
            tail: Tail::Until(start + length as u64),
        };
        self.enter(at, frame).map(|()| Found::Other(Kind::Filler))
    }

    fn enter(&mut self, bracket: usize, frame: Frame) -> Result<(), Problem> {
        if self.frames.len() >= MAX_DEPTH {
            return Err(self.broken(Fault::TooDeep));
        }
        self.consume(bracket + 1);
        self.frames.push(frame);
        Ok(())
    }

    fn leave(&mut self) -> Result<(), Problem> {
        let position = self.buffer.consumed();
        let ahead = |offset: u64| offset.saturating_sub(position) as usize;
        let length = match self.frames.last_mut().and_then(|frame| frame.further.pop()) {
            Some(list) => ahead(list) + 1,
            None => match self.frames.pop().unwrap_or_default().tail {
                Tail::Nothing => 1,
                Tail::Until(end) => ahead(end).max(1),
                Tail::Open(depth) => self
                    .scanned(|_, bytes| json::close(bytes, 1, depth))?
                    .map_err(|fault| self.broken(fault))?,
            },
        };
        self.consume(length);
        Ok(())
    }

    fn broken(&self, fault: Fault) -> Problem {
        Problem::Refused(match fault {
            Fault::Short => format!(
                "is JSON that ends early, in or after the record at line {}. Download it again.",
                self.line
            ),
            Fault::TooDeep => format!(
                "nests JSON more than {MAX_DEPTH} deep at line {}. Export flatter records.",
                self.line
            ),
            Fault::Syntax(at) => {
                let line = self.line + memchr_iter(b'\n', &self.buffer.rest()[..at]).count() as u64;
                format!("is not valid JSON at line {line}. Mend that line, or export the file again.")
            }
        })
    }
}

impl Rows for JsonRows {
    fn next(&mut self) -> Result<Option<Row<'_>>, Problem> {
        let found = if self.samples.next(&mut self.built) {
            Found::Built
        } else {
            let lent = std::mem::take(&mut self.lent);
            self.consume(lent);
            let Some(found) = self.find()? else { return Ok(None) };
            found
        };
        let (line, section, columns) = (self.line, self.section, self.keys.columns.names.as_slice());
        Ok(Some(match found {
            Found::Other(kind) => Row::without_cells(kind, line, columns),
            Found::Built => self.built.row(line, section, columns),
            Found::Record => {
                let (bytes, cells) = (&self.buffer.rest()[..self.lent], self.cells.as_slice());
                Row { kind: Kind::Data, line, section, columns, bytes, cells, has_json_escapes: true }
            }
        }))
    }

    fn facts(&self) -> Facts {
        Facts { consumed: self.buffer.consumed(), series: self.samples.monitor, ..self.facts }
    }
}
