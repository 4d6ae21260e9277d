//! What a worker keeps from one job to the next.

use crate::engine::demand::usage::within_limits;
use std::{cell::RefCell, rc::Rc};

use crate::{
    engine::{
        demand::usage::{RateLimits, RequestLog, Usage},
        scenario::{Settings, pricing::rate_limits},
    },
    formats::usage::Preview,
};

#[derive(Default)]
pub struct Held {
    usage: RefCell<Option<Rc<Usage>>>,
    /// The usage under the rate limits that were last asked for.
    limited: RefCell<Option<(RateLimits, Rc<Usage>)>>,
    pub unread: RefCell<Option<Box<Preview>>>,
}

impl Held {
    pub fn hold(&self, usage: Usage) {
        self.usage.replace(Some(Rc::new(usage)));
        self.limited.take();
    }

    pub fn log(&self, settings: &Settings) -> Option<RequestLog> {
        self.within(&rate_limits(&settings.business.plans)).ok()?.log(&settings.usage)
    }

    pub fn usage(&self) -> Result<Rc<Usage>, String> {
        let gone = "The imported rows are no longer in memory. Open the usage file again.";
        self.usage.borrow().clone().ok_or_else(|| gone.to_owned())
    }

    pub fn within(&self, limits: &RateLimits) -> Result<Rc<Usage>, String> {
        let (all, mut limited) = (self.usage()?, self.limited.borrow_mut());
        limited.take_if(|(known, _)| known != limits);
        let cut = || (limits.clone(), within_limits(&all, limits).map_or(all.clone(), Rc::new));
        Ok(limited.get_or_insert_with(cut).1.clone())
    }
}
