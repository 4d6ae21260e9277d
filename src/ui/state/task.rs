//! One piece of background work at a time: it has progress, can be cancelled, and marks the page busy.

use futures::future::{AbortHandle, abortable};
use leptos::prelude::*;
use loadline::worker::Job;
use web_sys::File;

use super::app;
use crate::workers;

/// A bar that is repainted more often takes time from the work, on a machine with few cores.
const REPAINT_MS: f64 = 250.0;

#[derive(Clone, Copy)]
pub struct Task {
    /// From 0 to 1 while it runs.
    progress: RwSignal<Option<f64>>,
    reported_ms: StoredValue<f64>,
    running: Memo<bool>,
    handle: StoredValue<Option<AbortHandle>>,
}

/// The task is cancelled when the view that made it goes.
impl Default for Task {
    fn default() -> Self {
        let progress = RwSignal::new(None);
        let task = Self {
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
    /// Cancels what this task was doing. An error is shown at the top of the page.
    pub fn start(self, work: impl Future<Output = Result<(), String>> + 'static) {
        self.cancel();
        let (work, handle) = abortable(work);
        self.handle.set_value(Some(handle.clone()));
        self.progress.set(Some(0.0));
        app().in_background(async move {
            let result = work.await.unwrap_or(Ok(()));
            if !handle.is_aborted() {
                self.progress.try_set(None);
            }
            result
        });
    }

    pub fn cancel(self) {
        if let Some(handle) = self.handle.try_update_value(Option::take).flatten() {
            handle.abort();
            self.progress.try_set(None);
        }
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
