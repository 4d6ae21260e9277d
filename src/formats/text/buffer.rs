//! A window that slides over a stream.

use std::io::{self, Read};

const BLOCK_BYTES: usize = 256 << 10;

pub struct Buffer {
    reader: Box<dyn Read>,
    bytes: Vec<u8>,
    start: usize,
    end: usize,
    at_end: bool,
    consumed: u64,
}

impl Buffer {
    pub fn new(reader: Box<dyn Read>) -> Self {
        Self { reader, bytes: Vec::new(), start: 0, end: 0, at_end: false, consumed: 0 }
    }

    pub fn of(bytes: &[u8]) -> Self {
        Self { bytes: bytes.to_vec(), end: bytes.len(), at_end: true, ..Self::new(Box::new(io::empty())) }
    }

    /// What has been read and not consumed.
    #[inline]
    pub fn rest(&self) -> &[u8] {
        &self.bytes[self.start..self.end]
    }

    /// Whether [`Self::rest`] is all that is left of the stream.
    #[inline]
    pub fn at_end(&self) -> bool {
        self.at_end
    }

    #[inline]
    pub fn consume(&mut self, count: usize) {
        self.start += count;
        self.consumed += count as u64;
    }

    pub fn consumed(&self) -> u64 {
        self.consumed
    }

    /// Reads until `wanted` bytes are at hand or the stream ends, and returns at most that many, so
    /// that what callers see never depends on how the stream was sliced.
    pub fn peek(&mut self, wanted: usize) -> io::Result<&[u8]> {
        if self.end - self.start < wanted && !self.at_end {
            self.bytes.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
            self.bytes.resize(self.bytes.len().max(wanted + BLOCK_BYTES), 0);
            while self.end < wanted && !self.at_end {
                let count = self.reader.read(&mut self.bytes[self.end..])?;
                self.end += count;
                self.at_end = count == 0;
            }
        }
        Ok(&self.bytes[self.start..self.end.min(self.start + wanted)])
    }

    /// Reads on. Doubling keeps the rescans of one long record linear in its length.
    pub fn grow(&mut self) -> io::Result<()> {
        self.peek(2 * self.rest().len() + 1).map(|_| ())
    }
}
