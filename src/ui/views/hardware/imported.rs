//! The benchmark files that were opened last, the user's answers and edits, and their fit.

use loadline::{
    engine::fit::{Answers, Fit, FitError, Point, Results},
    worker::jobs::fit::{FitHardware, ReadBenchmarks},
};

use super::choice::switch_to;
use crate::prelude::*;

#[derive(Clone, Copy, Default)]
pub struct Imported {
    pub task: Task,
    /// Of every deployment in the files.
    pub all: RwSignal<Results>,
    /// Which of their setups is fitted; `None` for all as one.
    pub setup: RwSignal<Option<usize>>,
    /// Its runs, as the user edited them.
    pub picked: RwSignal<Results>,
    /// The runs that the last files replaced.
    pub earlier: RwSignal<Option<Results>>,
    pub answers: RwSignal<Answers>,
    pub outcome: RwSignal<Option<Result<Fit, FitError>>>,
    pub is_reported: RwSignal<bool>,
}

impl Imported {
    pub fn open(self, files: Vec<web_sys::File>) {
        self.task.start(async move {
            let results = self.task.run(&ReadBenchmarks, &files).await?;
            self.earlier.set(self.outcome.read_untracked().is_some().then(|| self.picked.get_untracked()));
            self.answers.set(Answers::default());
            let setup = results.best_measured();
            self.all.set(results);
            self.take_runs_of(Some(setup));
            self.is_reported.set(true);
            self.run_fit().await
        });
    }

    pub fn fit(self) -> Option<Fit> {
        self.outcome.get()?.ok()
    }

    /// Whether the runs are those behind the hardware on screen, or still wait for answers.
    pub fn is_in_use(self) -> bool {
        match &*self.outcome.read() {
            Some(Ok(fit)) => fit.deployment.step_ms == app().committed.read().settings.deployment.step_ms,
            outcome => outcome.is_some(),
        }
    }

    pub fn pick(self, setup: Option<usize>) {
        self.take_runs_of(setup);
        self.fit_again();
    }

    pub fn add_earlier(self) {
        let Some(mut results) = self.earlier.try_update(Option::take).flatten() else { return };
        results.extend(self.picked.get_untracked());
        self.all.set(results);
        self.pick(None);
    }

    pub fn answer(self, change: impl FnOnce(&mut Answers)) {
        self.answers.update(change);
        self.fit_again();
    }

    pub fn edit(self, run: usize, change: impl FnOnce(&mut Point)) {
        self.picked.update(|results| results.points.get_mut(run).map_or((), change));
        self.fit_again();
    }

    pub fn fit_again(self) {
        self.task.start(self.run_fit());
    }

    fn take_runs_of(self, setup: Option<usize>) {
        self.setup.set(setup);
        let all = self.all.read_untracked();
        self.picked.set(setup.map_or_else(|| all.merged(), |setup| all.only(setup)));
    }

    async fn run_fit(self) -> Result<(), String> {
        let job = FitHardware {
            results: self.picked.get_untracked(),
            answers: self.answers.get_untracked(),
            base: app().committed.read_untracked().settings.deployment.clone(),
        };
        let outcome = self.task.run(&job, &[]).await?;
        match &outcome {
            Ok(fit) => switch_to(&fit.deployment),
            Err(_) => self.is_reported.set(true),
        }
        self.outcome.set(Some(outcome));
        Ok(())
    }
}
