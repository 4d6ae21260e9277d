//! One worker and its jobs. A worker that is stale, crashes or falls silent is replaced.

use std::rc::Rc;

use futures::channel::oneshot;
use gloo::events::EventListener;
use js_sys::{Array, Date, Object};
use loadline::worker::{
    Place,
    message::{self, BUILD_ID, JobId, Reply, Request},
};
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, Worker, WorkerOptions, WorkerType};

use super::with_slot;

/// A browser says nothing when it kills a worker, so silence is the only sign. An idle worker
/// answers at once; a busy one may be in a step that cannot pause.
const IDLE_PATIENCE_S: u32 = 5;
const BUSY_PATIENCE_S: u32 = 30;

const NOT_LOADED: &str = "The part of Loadline that reads files and simulates could not be loaded, or is from \
    another version. Reload the page; if that does not help, copy all of dist/ to the server again.";

// Jobs show by name in the browser's profiler, and the benchmarks read their times there.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn now_ms() -> f64;
    #[wasm_bindgen(js_namespace = performance, catch)]
    fn measure(name: &str, options: &Object) -> Result<(), JsValue>;
}

type Caller = (oneshot::Sender<Result<Array, String>>, Rc<dyn Fn(f64)>);

pub struct Pending {
    id: JobId,
    name: &'static str,
    request: Array,
    place: Place,
    /// None once cancelled, and for the job that restores the usage.
    caller: Option<Caller>,
    restores: bool,
    sent: bool,
    sent_ms: f64,
    retried: bool,
}

impl Pending {
    pub fn new(id: JobId, name: &'static str, request: Array, place: Place, caller: Option<Caller>) -> Self {
        Self {
            id,
            name,
            sent_ms: 0.0,
            request,
            place,
            restores: caller.is_none(),
            caller,
            sent: false,
            retried: false,
        }
    }

    fn answer(self, result: Result<Array, String>) {
        if let Some((sender, _)) = self.caller {
            _ = sender.send(result);
        }
    }
}

struct Thread {
    worker: Worker,
    ready: bool,
    _listeners: [EventListener; 2],
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

#[derive(Default)]
pub struct Slot {
    index: usize,
    thread: Option<Thread>,
    pending: Vec<Pending>,
    /// The job that loaded the usage which the worker holds.
    loaded_by: Option<(JobId, Array)>,
    /// Seconds left until the worker is given up.
    patience_s: u32,
    bypass_cache: bool,
}

impl Slot {
    pub fn new(index: usize) -> Self {
        Self { index, ..Self::default() }
    }

    /// Cancelled jobs end within a slice, and do not count.
    pub fn load(&self) -> usize {
        self.pending.iter().filter(|job| job.caller.is_some() || job.restores).count()
    }

    pub fn add(&mut self, job: Pending) {
        if self.pending.is_empty() {
            self.patience_s = IDLE_PATIENCE_S;
        }
        self.pending.push(job);
        self.flush();
    }

    pub fn cancel(&mut self, id: JobId) {
        self.pending.retain(|job| job.id != id || job.sent || job.restores);
        let running = self.pending.iter_mut().find(|job| job.id == id && !job.restores);
        if let (Some(job), Some(thread)) = (running, &self.thread) {
            job.caller = None;
            _ = thread.worker.post_message(&Array::of1(&message::encode(&Request::Cancel { id })));
        }
    }

    /// Called once a second.
    pub fn watch(&mut self) {
        if self.thread.as_ref().is_some_and(|thread| thread.ready) && !self.pending.is_empty() {
            self.patience_s = self.patience_s.saturating_sub(1);
            if self.patience_s == 0 {
                self.replace("it stopped answering");
            }
        }
    }

    /// Sends what waits. Messages to a worker that is still loading would be lost.
    fn flush(&mut self) {
        match &self.thread {
            None if !self.pending.is_empty() => self.start(),
            Some(Thread { worker, ready: true, .. }) => {
                for job in &mut self.pending {
                    if !std::mem::replace(&mut job.sent, true) {
                        job.sent_ms = now_ms();
                        _ = worker.post_message(&job.request);
                    }
                    if job.restores {
                        break;
                    }
                }
            }
            _ => {}
        }
    }

    fn start(&mut self) {
        let fresh = if self.bypass_cache { format!("&fresh={}", Date::now()) } else { String::new() };
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let Ok(worker) = Worker::new_with_options(&format!("worker.js?build={BUILD_ID}{fresh}"), &options)
        else {
            return self.pending.drain(..).for_each(|job| job.answer(Err(NOT_LOADED.to_owned())));
        };
        if let Some((id, request)) = self.loaded_by.clone() {
            self.pending.insert(0, Pending::new(id, "restore", request, Place::LoadsUsage, None));
        }
        let index = self.index;
        let on_message = EventListener::new(&worker, "message", move |event| {
            with_slot(index, |slot| slot.receive(event.unchecked_ref::<MessageEvent>().data()));
        });
        let on_error = EventListener::new(&worker, "error", move |_| {
            with_slot(index, |slot| slot.replace("it failed, perhaps for lack of memory"));
        });
        self.thread = Some(Thread { worker, ready: false, _listeners: [on_message, on_error] });
    }

    fn receive(&mut self, data: JsValue) {
        self.patience_s = BUSY_PATIENCE_S;
        if let Some(thread) = self.thread.as_mut().filter(|thread| !thread.ready) {
            thread.ready = data.as_string().is_some_and(|build| build == BUILD_ID);
            return if thread.ready { self.flush() } else { self.replace("it is from another version") };
        }
        let reply: Array = data.unchecked_into();
        match message::decode(&reply, 0) {
            Ok(Reply::Progress { id, done }) => {
                let caller = self.pending.iter().find(|job| job.id == id).and_then(|job| job.caller.as_ref());
                caller.into_iter().for_each(|(_, progress)| progress(done));
            }
            Ok(Reply::Finished { id }) => self.finish(id, Ok(reply)),
            Ok(Reply::Failed { id, why }) => self.finish(id, Err(why)),
            Ok(Reply::Crashed { why }) | Err(why) => self.replace(&why),
        }
    }

    fn finish(&mut self, id: JobId, result: Result<Array, String>) {
        let Some(position) = self.pending.iter().position(|job| job.id == id) else { return };
        let job = self.pending.remove(position);
        if job.place == Place::LoadsUsage && result.is_ok() {
            if job.caller.is_none() && !job.restores {
                // It ended before it heard that it was cancelled, and the worker now holds the wrong usage.
                return self.restart();
            }
            self.loaded_by = Some((id, job.request.clone()));
        }
        if result.is_ok() {
            _ = measure(
                job.name,
                &Object::from_entries(&Array::of1(&Array::of2(&"start".into(), &job.sent_ms.into())))
                    .unwrap_or_default(),
            );
        }
        job.answer(result);
        self.flush();
    }

    /// Each job gets one more try in a new worker.
    fn replace(&mut self, cause: &str) {
        let had_loaded = self.thread.as_ref().is_some_and(|thread| thread.ready);
        self.bypass_cache |= !had_loaded;
        let why = if had_loaded {
            format!("A background job stopped twice: {cause}. The plan on screen is unchanged.")
        } else {
            NOT_LOADED.to_owned()
        };
        for job in self.pending.extract_if(.., |job| std::mem::replace(&mut job.retried, true)) {
            job.answer(Err(why.clone()));
        }
        self.restart();
    }

    fn restart(&mut self) {
        self.thread = None;
        self.pending.retain(|job| job.caller.is_some());
        self.pending.iter_mut().for_each(|job| job.sent = false);
        self.flush();
    }
}
