//! Usage exports, read as a stream.
