//! A browser's file as a plain reader, for files of any size.
//!
//! A read that finds nothing fetched waits for a slice. Between slices of work, [`ReadAhead`] keeps a
//! stream going, which the browser fills on another core.

use std::{
    cell::RefCell,
    collections::VecDeque,
    io::{self, Read},
    rc::{Rc, Weak},
};

use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, FileReaderSync};

/// Each slice is a round trip to the browser's file process, so they are long. The first is short,
/// since a file is opened once just for a sample.
const SLICE_BYTES: (f64, f64) = (2_097_152.0, 8_388_608.0);
const AHEAD_BYTES: usize = 2 << 20;

#[wasm_bindgen]
extern "C" {
    type Streamable;
    #[wasm_bindgen(method)]
    fn stream(this: &Streamable) -> JsValue;

    #[wasm_bindgen(js_name = ReadableStreamBYOBReader)]
    type StreamReader;
    #[wasm_bindgen(constructor, js_class = ReadableStreamBYOBReader, catch)]
    fn new(stream: &JsValue) -> Result<StreamReader, JsValue>;
    #[wasm_bindgen(method)]
    fn read(this: &StreamReader, into: &Uint8Array) -> Promise;
    #[wasm_bindgen(method)]
    fn cancel(this: &StreamReader);

    type Chunk;
    #[wasm_bindgen(method, getter)]
    fn value(this: &Chunk) -> Option<Uint8Array>;
}

struct Fetcher {
    file: File,
    /// How many bytes were fetched. A file may be larger than WebAssembly's `usize`.
    offset: f64,
    fetched: VecDeque<io::Cursor<Vec<u8>>>,
    /// It stands at `offset`.
    stream: Option<Stream>,
}

struct Stream {
    reader: StreamReader,
    buffer: Uint8Array,
}

/// Opens readers, and feeds the last that it opened.
#[derive(Clone, Default)]
pub struct ReadAhead(Rc<RefCell<Weak<RefCell<Fetcher>>>>);

impl ReadAhead {
    pub fn open(&self, file: File) -> impl Read + use<> {
        let fetcher =
            Rc::new(RefCell::new(Fetcher { file, offset: 0.0, fetched: VecDeque::new(), stream: None }));
        self.0.replace(Rc::downgrade(&fetcher));
        Reader(fetcher)
    }

    /// `None` if there is no stream to be had. Reads then go by slices, which also report any error.
    pub async fn fill(&self) -> Option<()> {
        let fetcher = self.0.borrow().upgrade()?;
        while fetcher.borrow().wants_more() {
            let mut stream = fetcher.borrow_mut().take_stream()?;
            let chunk = JsFuture::from(stream.reader.read(&stream.buffer)).await.ok()?;
            let bytes = chunk.unchecked_into::<Chunk>().value().filter(|bytes| bytes.length() > 0)?;
            stream.buffer = Uint8Array::new(&bytes.buffer());
            let mut fetcher = fetcher.borrow_mut();
            fetcher.push(&bytes);
            fetcher.stream = Some(stream);
        }
        Some(())
    }
}

impl Fetcher {
    fn wants_more(&self) -> bool {
        let unread = self.fetched.iter().map(|chunk| chunk.get_ref().len() - chunk.position() as usize);
        unread.sum::<usize>() < AHEAD_BYTES && self.offset < self.file.size()
    }

    fn slice(&self, bytes: f64) -> Result<Blob, JsValue> {
        self.file.slice_with_f64_and_f64(self.offset, self.file.size().min(self.offset + bytes))
    }

    fn take_stream(&mut self) -> Option<Stream> {
        self.stream.take().or_else(|| {
            let rest = self.slice(f64::INFINITY).ok()?.unchecked_into::<Streamable>();
            let reader = StreamReader::new(&rest.stream()).ok()?;
            Some(Stream { reader, buffer: Uint8Array::new_with_length(AHEAD_BYTES as u32) })
        })
    }

    fn push(&mut self, bytes: &Uint8Array) {
        self.offset += f64::from(bytes.length());
        self.fetched.push_back(io::Cursor::new(bytes.to_vec()));
    }

    fn fetch_slice(&mut self) -> Option<()> {
        self.stream = None;
        let slice = self.slice(if self.offset == 0.0 { SLICE_BYTES.0 } else { SLICE_BYTES.1 }).ok()?;
        let bytes = Uint8Array::new(&FileReaderSync::new().ok()?.read_as_array_buffer(&slice).ok()?.into());
        (f64::from(bytes.length()) == slice.size()).then(|| self.push(&bytes))
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.reader.cancel();
    }
}

struct Reader(Rc<RefCell<Fetcher>>);

impl Read for Reader {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let mut fetcher = self.0.borrow_mut();
        if fetcher.fetched.is_empty() && fetcher.offset < fetcher.file.size() {
            let changed = || io::Error::other("it has changed or moved since it was chosen. Open it again");
            fetcher.fetch_slice().ok_or_else(changed)?;
        }
        let Some(chunk) = fetcher.fetched.front_mut() else { return Ok(0) };
        let count = chunk.read(into)?;
        if chunk.position() == chunk.get_ref().len() as u64 {
            fetcher.fetched.pop_front();
        }
        Ok(count)
    }
}
