//! A small pool of workers, each started when it is first needed.

mod opening;
mod rows;
mod slot;

use std::{cell::RefCell, rc::Rc};

use futures::channel::oneshot;
use gloo::timers::callback::Interval;
use js_sys::Array;
use loadline::worker::{
    Job, Place,
    message::{self, JobId},
};
pub use rows::Rows;
use slot::{Pending, Slot, next_id};
use web_sys::File;

/// Each worker holds its own copy of the engine and its own memory.
const MOST_WORKERS: f64 = 6.0;
/// The worker that holds the imported usage.
const HOLDER: usize = 0;

thread_local! {
    static POOL: RefCell<Vec<Slot>> = {
        Interval::new(1_000, || POOL.with_borrow_mut(|slots| slots.iter_mut().for_each(Slot::watch))).forget();
        RefCell::new((0..size()).map(|index| Slot::new(move |action| with_slot(index, action))).collect())
    };
}

fn size() -> usize {
    gloo::utils::window().navigator().hardware_concurrency().clamp(2.0, MOST_WORKERS) as usize
}

fn with_slot(index: usize, action: &dyn Fn(&mut Slot)) {
    POOL.with_borrow_mut(|slots| action(&mut slots[index]));
}

/// Runs a job in a worker. Dropping the future cancels it. An error is a sentence for the user.
pub async fn run<J: Job>(
    job: &J,
    files: &[File],
    progress: impl Fn(f64) + 'static,
) -> Result<J::Output, String> {
    let reply = submit(J::NAME, body(job, files), Place::Anywhere, None, Rc::new(progress)).await?;
    message::decode(&reply, 1)
}

/// As [`run`], for a job that may need these rows. If the worker no longer holds them, their files are read again.
pub async fn run_on<J: Job>(
    rows: Option<&Rows>,
    job: &J,
    progress: impl Fn(f64) + 'static,
) -> Result<J::Output, String> {
    let rows = rows.filter(|_| job.place() != Place::Anywhere).cloned();
    message::decode(&submit(J::NAME, body(job, &[]), job.place(), rows, Rc::new(progress)).await?, 1)
}

/// Runs a job that reads usage. Later jobs reach what it read, or what it failed on, by the rows.
pub async fn load<J: Job>(
    job: &J,
    files: &[File],
    progress: impl Fn(f64) + 'static,
) -> (Rows, Result<J::Output, String>) {
    let rows = Rows::new(next_id(), J::NAME, body(job, files));
    let reply = submit(J::NAME, rows.body(), job.place(), Some(rows.clone()), Rc::new(progress)).await;
    (rows, reply.and_then(|reply| message::decode(&reply, 1)))
}

fn body(job: &impl Job, files: &[File]) -> Array {
    let mut body = Array::of1(&message::encode(job));
    body.extend(files);
    body
}

async fn submit(
    name: &'static str,
    body: Array,
    place: Place,
    rows: Option<Rows>,
    progress: Rc<dyn Fn(f64)>,
) -> Result<Array, String> {
    if let Some(reply) = opening::take_reply(name, &body) {
        return Ok(reply);
    }
    let (sender, receiver) = oneshot::channel();
    let id = next_id();
    let _ticket = POOL.with_borrow_mut(|slots| {
        let least_busy = (0..slots.len())
            .min_by_key(|index| (slots[*index].load(), slots[*index].delay(), *index == HOLDER));
        let slot = least_busy.filter(|_| place == Place::Anywhere).unwrap_or(HOLDER);
        slots[slot].add(Pending::new(id, name, &body, place, rows, Some((sender, progress))));
        Ticket { slot, id }
    });
    receiver.await.unwrap_or_else(|_| Err("The job was dropped.".to_owned()))
}

/// Cancels its job when dropped, if that still runs.
struct Ticket {
    slot: usize,
    id: JobId,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        with_slot(self.slot, &|slot| slot.cancel(self.id));
    }
}
