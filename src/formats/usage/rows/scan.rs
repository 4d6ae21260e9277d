//! Flattens one JSON object into cells named by their paths, such as `usage.prompt_tokens`.
//!
//! It skips prompts without decoding or copying them, which `serde_json` cannot do for keys that are
//! not known in advance. It lets pass what hand edits and Python leave: stray commas and `NaN`.

use std::{borrow::Cow, hash::BuildHasher};

use foldhash::{HashMap, fast::FixedState};
use memchr::memchr2;

use crate::formats::{
    text::{Cell, lossy},
    usage::schema::{Field, meaning},
};

pub const MAX_DEPTH: usize = 128;
/// Deeper objects are skipped.
const FLAT_DEPTH: usize = 6;
/// Keys that are data, such as ids, make ever more columns. Past this many only known names are added.
const MAX_COLUMNS: usize = 2_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// The bytes ended first.
    Short,
    Syntax(usize),
    TooDeep,
}

#[derive(Default)]
pub struct Columns {
    pub names: Vec<String>,
    pub fields: Vec<Option<Field>>,
    by_hash: HashMap<u64, Option<usize>>,
}

impl Columns {
    #[inline]
    pub fn find(&mut self, parent: Option<usize>, key: &[u8]) -> Option<usize> {
        let hash = FixedState::with_seed(1).hash_one((parent, key));
        self.by_hash.get(&hash).copied().unwrap_or_else(|| self.add(hash, parent, key))
    }

    fn add(&mut self, hash: u64, parent: Option<usize>, key: &[u8]) -> Option<usize> {
        let key = unescape(key.get(..300).unwrap_or(key));
        let name = parent.map_or_else(|| key.to_string(), |parent| format!("{}.{key}", self.names[parent]));
        let field = meaning(&name).map(|meaning| meaning.field);
        let is_wanted = field.is_some() || key.contains("usage") || key.ends_with("details");
        let column = (self.names.len() < MAX_COLUMNS * if is_wanted { 2 } else { 1 }).then(|| {
            self.names.push(name);
            self.fields.push(field);
            self.names.len() - 1
        });
        if self.by_hash.len() < 100 * MAX_COLUMNS {
            self.by_hash.insert(hash, column);
        }
        column
    }
}

#[derive(Debug, Clone, Copy)]
pub struct List {
    pub column: usize,
    /// Where its `[` stands, and inside how many objects.
    pub at: usize,
    pub depth: usize,
    /// The first byte of its first item, or `]`.
    pub first: u8,
}

#[derive(Default)]
pub struct Record {
    /// Each plain value's column and place. Nulls are left out.
    pub values: Vec<(usize, Cell)>,
    pub lists: Vec<List>,
}

impl Record {
    /// Reads the object at the start of `bytes`, as members of the column `parent`, and returns its length.
    pub fn scan(
        &mut self,
        bytes: &[u8],
        parent: Option<usize>,
        columns: &mut Columns,
    ) -> Result<usize, Fault> {
        self.values.clear();
        self.lists.clear();
        self.object(bytes, 0, parent, 1, columns)
    }

    fn object(
        &mut self,
        bytes: &[u8],
        open: usize,
        parent: Option<usize>,
        depth: usize,
        columns: &mut Columns,
    ) -> Result<usize, Fault> {
        let mut at = open + 1;
        loop {
            let (key_at, byte) = token(bytes, at)?;
            match byte {
                b'}' => return Ok(key_at + 1),
                b'"' => {}
                _ => return Err(Fault::Syntax(key_at)),
            }
            let key_end = string_end(bytes, key_at)?;
            let (colon, b':') = token(bytes, key_end)? else { return Err(Fault::Syntax(key_end)) };
            let column = columns.find(parent, &bytes[key_at + 1..key_end - 1]);
            let (from, byte) = token(bytes, colon + 1)?;
            at = match (byte, column) {
                (b'{', Some(_)) if depth < FLAT_DEPTH => {
                    self.object(bytes, from, column, depth + 1, columns)?
                }
                (b'[', Some(column)) => {
                    self.lists.push(List { column, at: from, depth, first: token(bytes, from + 1)?.1 });
                    close(bytes, from + 1, 1)?
                }
                (b'{' | b'[', _) => close(bytes, from + 1, 1)?,
                _ => self.plain(bytes, from, column)?,
            };
        }
    }

    #[inline]
    fn plain(&mut self, bytes: &[u8], from: usize, column: Option<usize>) -> Result<usize, Fault> {
        let end = plain_end(bytes, from)?;
        let quote = usize::from(bytes[from] == b'"');
        if let Some(column) = column.filter(|_| bytes[from] != b'n') {
            self.values.push((column, ((from + quote) as u32, (end - quote) as u32)));
        }
        Ok(end)
    }
}

pub fn is_spacing(byte: u8) -> bool {
    byte <= b' ' || byte == b','
}

/// The next byte that is neither space nor comma, and its place.
#[inline]
fn token(bytes: &[u8], mut at: usize) -> Result<(usize, u8), Fault> {
    loop {
        match *bytes.get(at).ok_or(Fault::Short)? {
            byte if is_spacing(byte) => at += 1,
            byte => return Ok((at, byte)),
        }
    }
}

/// The place after a string, number or keyword.
#[inline]
pub fn plain_end(bytes: &[u8], from: usize) -> Result<usize, Fault> {
    if bytes[from] == b'"' {
        return string_end(bytes, from);
    }
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'+');
    match bytes[from..].iter().position(|byte| !is_part(byte)) {
        Some(0) => Err(Fault::Syntax(from)),
        Some(length) => Ok(from + length),
        None => Err(Fault::Short),
    }
}

#[inline]
fn string_end(bytes: &[u8], open: usize) -> Result<usize, Fault> {
    let mut at = open + 1;
    loop {
        at += bytes.get(at..).and_then(|rest| memchr2(b'"', b'\\', rest)).ok_or(Fault::Short)?;
        if bytes[at] == b'"' {
            return Ok(at + 1);
        }
        at += 2;
    }
}

/// The place after `depth` brackets have been closed.
pub fn close(bytes: &[u8], mut at: usize, mut depth: usize) -> Result<usize, Fault> {
    while depth > 0 {
        match *bytes.get(at).ok_or(Fault::Short)? {
            b'"' => at = string_end(bytes, at)? - 1,
            b'{' | b'[' if depth >= MAX_DEPTH => return Err(Fault::TooDeep),
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
    Ok(at)
}

/// The trimmed text of a string's inside.
pub fn unescape(raw: &[u8]) -> Cow<'_, str> {
    let text = lossy(raw.trim_ascii());
    if text.contains('\\') {
        serde_json::from_str::<String>(&format!("\"{text}\"")).map_or(text, Cow::Owned)
    } else {
        text
    }
}
