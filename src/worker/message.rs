//! What the page and a worker say to each other.
//!
//! A worker's first message is its build id as plain text, which every build can read. After that a
//! request is an array of its postcard bytes, the job's bytes and its files, and a reply is an array
//! of its bytes and the job's output.

use js_sys::{Array, Uint8Array};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use wasm_bindgen::{JsCast, JsValue};

/// Set by `scripts/build` from the sources, so that a page can tell a worker left in a cache.
pub const BUILD_ID: &str = match option_env!("LOADLINE_BUILD_ID") {
    Some(id) => id,
    None => "development",
};

pub type JobId = u32;
/// Names one reading of some usage files: the id of the job that first read them.
pub type RowsId = JobId;

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// The job sees the rows that it names, and no others.
    Run {
        id: JobId,
        name: String,
        rows: Option<RowsId>,
    },
    Cancel {
        id: JobId,
    },
    Forget {
        rows: RowsId,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    /// From 0 to 1. A job's first report is its receipt.
    Progress {
        id: JobId,
        done: f64,
    },
    Finished {
        id: JobId,
    },
    Failed {
        id: JobId,
        why: String,
    },
    /// The worker panicked and will answer no more.
    Crashed {
        why: String,
    },
}

/// Says which job of which build some bytes belong to.
pub fn stamp(name: &str) -> JsValue {
    format!("{BUILD_ID} {name}").into()
}

pub fn encode(value: &impl Serialize) -> JsValue {
    Uint8Array::from(postcard::to_stdvec(value).unwrap_or_default().as_slice()).into()
}

pub fn decode<T: DeserializeOwned>(message: &Array, index: u32) -> Result<T, String> {
    let bytes = message.get(index).dyn_ref().map(Uint8Array::to_vec).unwrap_or_default();
    postcard::from_bytes(&bytes)
        .map_err(|error| format!("A message between page and worker was unreadable: {error}."))
}
