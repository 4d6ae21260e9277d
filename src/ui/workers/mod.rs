//! A small pool of workers, each started when it is first needed.

mod slot;

use std::{cell::RefCell, rc::Rc};

use futures::channel::oneshot;
use gloo::timers::callback::Interval;
use js_sys::Array;
use loadline::worker::{
    Job, Place,
    message::{self, JobId, Request},
};
use slot::{Pending, Slot};
use web_sys::File;

/// Each worker holds its own copy of the engine and its own memory.
const MOST_WORKERS: f64 = 6.0;
/// The worker that holds the imported usage.
const HOLDER: usize = 0;

struct Pool {
    slots: Vec<Slot>,
    last_id: JobId,
}

thread_local! {
    static POOL: RefCell<Pool> = {
        Interval::new(1_000, || POOL.with_borrow_mut(|pool| pool.slots.iter_mut().for_each(Slot::watch))).forget();
        RefCell::new(Pool { slots: (0..size()).map(Slot::new).collect(), last_id: 0 })
    };
}

pub fn size() -> usize {
    gloo::utils::window().navigator().hardware_concurrency().clamp(2.0, MOST_WORKERS) as usize
}

fn with_slot(index: usize, action: impl FnOnce(&mut Slot)) {
    POOL.with_borrow_mut(|pool| action(&mut pool.slots[index]));
}

/// Runs a job in a worker. Dropping the future cancels it. An error is a sentence for the user.
pub async fn run<J: Job>(
    job: &J,
    files: &[File],
    progress: impl Fn(f64) + 'static,
) -> Result<J::Output, String> {
    let reply = submit(J::NAME, job.place(), message::encode(job), files, Rc::new(progress)).await?;
    message::decode(&reply, 1)
}

async fn submit(
    name: &'static str,
    place: Place,
    job: wasm_bindgen::JsValue,
    files: &[File],
    progress: Rc<dyn Fn(f64)>,
) -> Result<Array, String> {
    let (sender, receiver) = oneshot::channel();
    let _ticket = POOL.with_borrow_mut(|pool| {
        pool.last_id += 1;
        let id = pool.last_id;
        let mut request = Array::of2(&message::encode(&Request::Run { id, name: name.to_owned() }), &job);
        request.extend(files);
        let least_busy = (0..pool.slots.len()).min_by_key(|index| pool.slots[*index].load());
        let slot = least_busy.filter(|_| place == Place::Anywhere).unwrap_or(HOLDER);
        pool.slots[slot].add(Pending::new(id, name, request, place, Some((sender, progress))));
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
        with_slot(self.slot, |slot| slot.cancel(self.id));
    }
}
