//! One piece of background work at a time: it has progress, can be cancelled, and marks the page busy.

use std::sync::atomic::{AtomicU32, Ordering};

use futures::future::{AbortHandle, abortable};
use leptos::prelude::*;
use loadline::worker::Job;
use web_sys::File;

use super::{
    lasting::lasting,
    messages::{EDITS, Messages, Reporter},
};
use crate::workers;

/// A bar that is repainted more often takes time from the work, on a machine with few cores.
const REPAINT_MS: f64 = 250.0;

#[derive(Clone, Copy)]
pub struct Task {
    reporter: Reporter,
    /// From 0 to 1 while it runs.
    progress: RwSignal<Option<f64>>,
    reported_ms: StoredValue<f64>,
    running: Memo<bool>,
    handle: StoredValue<Option<AbortHandle>>,
}

/// The task is cancelled when the view that made it goes.
impl Default for Task {
    fn default() -> Self {
        static LAST_REPORTER: AtomicU32 = AtomicU32::new(EDITS + 1);
        let progress = RwSignal::new(None);
        let task = Self {
            reporter: LAST_REPORTER.fetch_add(1, Ordering::Relaxed),
            progress,
            reported_ms: StoredValue::new(0.0),
            running: Memo::new(move |_| progress.read().is_some()),
            handle: StoredValue::new(None),
        };
        on_cleanup(move || task.cancel());
        task
    }
}

impl Task {
    /// Cancels what this task was doing. An error stays in view until the task next succeeds.
    pub fn start(self, work: impl Future<Output = Result<(), String>> + 'static) {
        self.start_boxed(Box::pin(work));
    }

    fn start_boxed(self, work: futures::future::LocalBoxFuture<'static, Result<(), String>>) {
        self.cancel();
        let (work, handle) = abortable(work);
        self.handle.set_value(Some(handle.clone()));
        self.progress.set(Some(0.0));
        while_busy(async move {
            if let (Ok(outcome), false) = (work.await, handle.is_aborted()) {
                self.handle.try_set_value(None);
                self.progress.try_set(None);
                lasting::<Messages>().report(self.reporter, outcome);
            }
        });
    }

    pub fn cancel(self) {
        if let Some(handle) = self.handle.try_update_value(Option::take).flatten() {
            handle.abort();
            self.progress.try_set(None);
        }
    }

    /// Ends the work as needless, and with it the error of an earlier try.
    pub fn succeed(self) {
        self.cancel();
        lasting::<Messages>().report(self.reporter, Ok(()));
    }

    pub fn progress(self) -> Option<f64> {
        self.progress.get()
    }

    pub fn is_running(self) -> bool {
        self.running.get()
    }

    pub fn report(self, done: f64) {
        let now_ms = js_sys::Date::now();
        if self.reported_ms.try_get_value().is_some_and(|last_ms| (now_ms - last_ms).abs() >= REPAINT_MS) {
            self.reported_ms.set_value(now_ms);
            self.progress.update(|progress| *progress = progress.map(|_| done));
        }
    }

    /// Runs a job in a worker and takes its progress as this task's.
    pub async fn run<J: Job>(self, job: &J, files: &[File]) -> Result<J::Output, String> {
        workers::run(job, files, move |done| self.report(done)).await
    }
}

/// Runs work that nothing cancels. The page is busy until it ends.
pub fn while_busy(work: impl Future<Output = ()> + 'static) {
    #[derive(Clone, Copy, Default)]
    struct Running(StoredValue<i32>);
    let count = |change: i32| {
        let Running(running) = lasting();
        *running.write_value() += change;
        _ = gloo::utils::body().toggle_attribute_with_force("data-busy", running.get_value() > 0);
    };
    count(1);
    leptos::task::spawn_local(async move {
        work.await;
        // What the work changed may start more, and the page must not look idle in between.
        gloo::timers::future::TimeoutFuture::new(0).await;
        count(-1);
    });
}
