//! The simulation that checks the plan on screen, and rounds of trials for searches and stress tests.

use std::{cell::Cell, rc::Rc, sync::Arc};

use futures::{StreamExt, TryStreamExt, stream};
use gloo::timers::future::TimeoutFuture;
use leptos::prelude::*;
use loadline::{
    engine::{
        plan::{
            Checked,
            trial::{Period, Trial},
        },
        scenario::Scenario,
        sim::Report,
        stats::sort_by,
        words,
    },
    worker::jobs::simulate::Simulate,
};

use super::{Task, app};
use crate::workers;

/// Inputs have settled when they have not changed for this long.
const SETTLE_MS: u32 = 250;

#[derive(Clone, PartialEq)]
pub struct Simulated {
    pub scenario: Arc<Scenario>,
    pub period: Period,
    /// Whether the imported requests themselves were replayed.
    pub replayed: bool,
    pub report: Report,
    /// The whole period, by a sample, where the busiest stretch misses the target and the whole may not.
    pub overall: Option<Checked>,
}

impl Simulated {
    pub fn meets_target(&self) -> bool {
        let allowed_share = 1.0 - self.report.target.percentile / 100.0;
        self.overall
            .as_ref()
            .map_or(self.report.meets_target, |overall| overall.simulated_missed_share <= allowed_share)
    }

    pub fn describe_overall(&self) -> Option<String> {
        let share = words::percent(self.overall.as_ref()?.simulated_missed_share);
        let verdict =
            if self.meets_target() { "so the target is met over the period" } else { "which misses it too" };
        Some(format!(
            "That is the busiest stretch alone. Of all the period's requests {share} are too slow, {verdict}."
        ))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Simulation {
    /// The last result, which may be for older inputs.
    pub result: RwSignal<Option<Arc<Simulated>>>,
    pub task: Task,
}

impl Simulation {
    pub(super) fn follow_inputs(self) {
        self.run_after(SETTLE_MS, Period::Busiest);
        let inputs = || (app().scenario.track(), app().can_replay.track());
        Effect::watch(inputs, move |_, _, _| self.run_after(SETTLE_MS, Period::Busiest), false);
    }

    /// The result, if it is for the inputs on screen.
    pub fn fresh(self) -> Option<Arc<Simulated>> {
        let is_fresh = |result: &Arc<Simulated>| {
            Arc::ptr_eq(&result.scenario, &app().scenario.read()) && result.replayed == app().can_replay.get()
        };
        self.result.get().filter(is_fresh)
    }

    pub fn run(self, period: Period) {
        self.run_after(0, period);
    }

    fn run_after(self, delay_ms: u32, period: Period) {
        self.task.start(async move {
            TimeoutFuture::new(delay_ms).await;
            let (scenario, replayed) = (app().scenario.get_untracked(), app().can_replay.get_untracked());
            let (plan, simulate) = (app().plan.get_untracked(), self.task.simulator());
            let trial = Trial::new(&scenario.settings, period);
            let job = Simulate { trial, profile: scenario.profile.clone(), replay: replayed };
            let report = self.task.run(&job, &[]).await?;
            let first = Arc::new(Simulated { scenario, period, replayed, report, overall: None });
            self.result.set(Some(first.clone()));
            if plan.may_meet_target_despite(&first.report) {
                let overall = Some(plan.check(plan.outcome(), &simulate).await);
                self.result.set(Some(Arc::new(Simulated { overall, ..Simulated::clone(&first) })));
            }
            Ok(())
        });
    }
}

impl Task {
    /// Runs rounds of trials on the demand that is on screen now, spread over the workers. If one
    /// fails, the error is shown and this task is cancelled.
    pub fn simulator(self) -> impl AsyncFn(Vec<Trial>) -> Vec<Report> {
        self.simulator_with(|_| ())
    }

    /// As [`Self::simulator`], reporting how much of each round is done.
    pub fn simulator_with(
        self,
        progress: impl Fn(f64) + Copy + 'static,
    ) -> impl AsyncFn(Vec<Trial>) -> Vec<Report> {
        let (profile, replay) =
            (app().scenario.read_untracked().profile.clone(), app().can_replay.get_untracked());
        async move |trials: Vec<Trial>| {
            let jobs = trials.into_iter().map(|trial| Simulate { trial, profile: profile.clone(), replay });
            match round(jobs.collect(), progress).await {
                Ok(reports) => reports,
                Err(error) => {
                    app().fail(error);
                    self.cancel();
                    std::future::pending().await
                }
            }
        }
    }
}

/// The reports are in the order of the jobs, whichever worker was first.
async fn round(jobs: Vec<Simulate>, progress: impl Fn(f64) + Copy + 'static) -> Result<Vec<Report>, String> {
    let parts: Rc<[Cell<f64>]> = jobs.iter().map(|_| Cell::new(0.0)).collect();
    let run = |(index, job): (usize, Simulate)| {
        let parts = parts.clone();
        let advance = move |done: f64| {
            parts[index].set(done);
            progress(parts.iter().map(Cell::get).sum::<f64>() / parts.len() as f64);
        };
        async move {
            let report = workers::run(&job, &[], advance.clone()).await?;
            advance(1.0);
            Ok::<_, String>((index, report))
        }
    };
    let running = stream::iter(jobs.into_iter().enumerate()).map(run).buffer_unordered(workers::size());
    let mut reports: Vec<_> = running.try_collect().await?;
    sort_by(&mut reports, |a, b| a.0.cmp(&b.0));
    Ok(reports.into_iter().map(|(_, report)| report).collect())
}
