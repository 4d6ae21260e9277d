//! Requests in order of arrival, made as they are needed: a log replayed, or draws from a rate.

mod lanes;
mod replay;
mod sampler;
mod synthetic;

use self::{replay::Replay, synthetic::Synthetic};
use super::{Request, System};

#[derive(Debug)]
pub(super) struct Arrivals {
    synthetic: Synthetic,
    replay: Option<Replay>,
    next_s: f64,
}

impl Arrivals {
    pub fn new(system: &System) -> Self {
        let replay = Replay::new(system);
        let synthetic = Synthetic::new(system, replay.as_ref().map(Replay::stream));
        let next_s = replay.as_ref().map_or(f64::INFINITY, Replay::next_s).min(synthetic.next_s());
        Self { synthetic, replay, next_s }
    }

    /// Infinite when there are no more.
    #[inline(always)]
    pub fn next_s(&self) -> f64 {
        self.next_s
    }

    /// The request that arrives at [`Self::next_s`].
    #[inline(always)]
    pub fn first(&self) -> &Request {
        match &self.replay {
            Some(replay) if replay.next_s() == self.next_s => replay.first(),
            _ => self.synthetic.first(),
        }
    }

    #[inline(always)]
    pub fn move_on(&mut self, system: &System) {
        let Some(replay) = &mut self.replay else {
            self.synthetic.move_on(system);
            return self.next_s = self.synthetic.next_s();
        };
        if replay.next_s() == self.next_s {
            replay.move_on(system)
        } else {
            self.synthetic.move_on(system)
        }
        self.next_s = replay.next_s().min(self.synthetic.next_s());
    }

    /// The call that follows `call` in its task.
    pub fn next_call(&mut self, call: &Request, finished_s: f64) -> Request {
        self.synthetic.next_call(call, finished_s)
    }

    pub fn is_replayed(&self) -> bool {
        self.replay.is_some()
    }
}
