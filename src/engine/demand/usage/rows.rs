//! What is kept of a file's rows.

use std::sync::Arc;

use super::RequestSize;
use crate::engine::demand::{Burstiness, Load};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Request {
    pub time_s: f64,
    /// Includes the cached part.
    pub input_tokens: u32,
    pub cached_input_tokens: u32,
    pub output_tokens: u32,
    pub label: u32,
}

impl Request {
    #[inline]
    pub fn load(&self) -> Load {
        Load {
            requests: 1.0,
            input_tokens: self.input_tokens.into(),
            cached_input_tokens: self.cached_input_tokens.into(),
            output_tokens: self.output_tokens.into(),
        }
    }

    pub fn size(&self) -> RequestSize {
        RequestSize { input_tokens: self.input_tokens, output_tokens: self.output_tokens }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bucket {
    pub start_s: i64,
    pub label: u32,
    pub load: Load,
}

/// Buckets of one length on one grid, in order of time and then of label.
#[derive(Debug, Clone, PartialEq)]
pub struct Buckets {
    pub step_s: u32,
    pub rows: Vec<Bucket>,
}

impl Buckets {
    /// How far the grid lies after whole multiples of the step.
    pub fn phase_s(&self) -> i64 {
        self.rows.first().map_or(0, |row| row.start_s.rem_euclid(self.step_s.into()))
    }

    pub fn range_s(&self) -> (f64, f64) {
        let start_s = |row: Option<&Bucket>| row.map_or(0.0, |row| row.start_s as f64);
        (start_s(self.rows.first()), start_s(self.rows.last()) + f64::from(self.step_s))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Rows {
    /// In time order.
    Requests(Arc<Vec<Request>>),
    Buckets(Buckets),
    /// A log that was too long to keep.
    Reduced(Reduced),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Reduced {
    /// All labels together, in the shortest buckets that fit.
    pub fine: Buckets,
    pub labelled: Buckets,
    pub sizes: Vec<RequestSize>,
    pub burstiness: Option<Burstiness>,
}
