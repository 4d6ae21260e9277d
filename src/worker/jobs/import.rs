//! Reading usage files, and the questions that only their rows can answer.

use std::cell::RefCell;

use crate::engine::demand::usage::{RequestLog, Usage, UsageSettings};

/// What a worker keeps from one job to the next.
#[derive(Default)]
pub struct Held {
    usage: RefCell<Option<Usage>>,
}

impl Held {
    pub fn log(&self, settings: &UsageSettings) -> Option<RequestLog> {
        self.usage.borrow().as_ref()?.log(settings)
    }
}
