//! The plan on screen: a quick figure after every change, and then the confirmed one.

use std::sync::Arc;

use gloo::timers::future::TimeoutFuture;
use leptos::prelude::*;
use loadline::{
    engine::study::answer::Answer,
    worker::jobs::plan::{Sketch, Subject},
};

use super::{app::app, findings, lasting::lasting, plan::Plan, task::Task};
use crate::document::{Basis, Document};

/// A slider that is held, or a field that is being typed in, starts the full search once it has been still this long.
const STILL_MS: u32 = 250;

/// Whether the last plan is for the inputs on screen, and how final it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// There is none yet for this document and this usage.
    Absent,
    /// An input has changed since.
    Behind,
    /// The quick figure.
    Provisional,
    Confirmed,
}

#[derive(Clone, Copy)]
pub struct Settling {
    pub task: Task,
    pub standing: Memo<Standing>,
    /// See `standing` for whether it is that of the inputs on screen.
    pub last: RwSignal<Option<Arc<Plan>>>,
    /// `None` while the usage is totalled anew.
    wanted: Memo<Option<Basis>>,
    /// What the task is working on, and whether it is still on the quick figure.
    pursued: StoredValue<Option<(Basis, bool)>>,
}

pub fn settling() -> Settling {
    lasting()
}

impl Default for Settling {
    fn default() -> Self {
        let last = RwSignal::new(None::<Arc<Plan>>);
        let basis = |_: Option<&Option<Basis>>| {
            let document = app().document.read();
            let scenario = app().scenario.read();
            (document.is_totalled() && !document.awaits_limits(&scenario))
                .then(|| document.basis_with(&scenario))
        };
        let wanted = Memo::new_with_compare(basis, |_, _| true);
        let standing =
            Memo::new(move |_| match last.get().filter(|plan| plan.is_of(&app().document.read())) {
                None => Standing::Absent,
                Some(plan) if !wanted.get().is_some_and(|wanted| wanted.is_same(&plan.basis)) => {
                    Standing::Behind
                }
                Some(plan) if plan.answer.is_settled => Standing::Confirmed,
                Some(_) => Standing::Provisional,
            });
        Self { task: Task::default(), standing, last, wanted, pursued: StoredValue::default() }
    }
}

impl Settling {
    /// Runs once, before the page is first drawn.
    pub fn follow_inputs(self) {
        self.follow();
        Effect::watch(move || self.wanted.with(|_| ()), move |_, _, _| self.follow(), false);
    }

    /// The last plan, unless it belongs to another document or to other usage.
    pub fn shown(self) -> Option<Arc<Plan>> {
        self.last.get().filter(|_| self.standing.get() != Standing::Absent)
    }

    pub fn confirmed(self) -> Option<Arc<Plan>> {
        self.last.get().filter(|_| self.standing.get() == Standing::Confirmed)
    }

    /// The sentence that stands for a document in the list of saved scenarios.
    pub fn summary_of(self, document: &Document) -> String {
        let plan = self.last.get_untracked().filter(|plan| plan.basis.is_same(&document.basis()));
        let plan = plan.filter(|plan| plan.answer.is_settled);
        plan.map_or_else(|| "Its plan was still being worked out.".to_owned(), |plan| plan.headline())
    }

    /// Works towards the plan for the inputs on screen. Work on other inputs is cancelled.
    pub fn follow(self) {
        let Some(wanted) = self.wanted.get_untracked() else { return self.task.cancel() };
        if let Some(answer) = findings::known_answer(&wanted) {
            self.task.succeed();
            return self.show(wanted, answer);
        }
        // A quick figure is left to finish. If each move of a slider cancelled it, none would show during a drag.
        let goes_on = self.pursued.get_value().is_some_and(|(basis, is_quick)| {
            basis.is_same(&wanted) || (is_quick && app().is_adjusting.get_untracked())
        });
        if !(goes_on && untrack(|| self.task.is_running())) {
            self.pursued.set_value(Some((wanted.clone(), true)));
            self.task.start(self.settle(wanted));
        }
    }

    async fn settle(self, mut basis: Basis) -> Result<(), String> {
        while basis.outcome.is_none() {
            let hint = untrack(|| self.shown()).map(|plan| plan.answer.hint);
            let subject = Subject::new(&basis.scenario, false);
            let answer = crate::workers::run(&Sketch { subject, hint }, &[], |_| ()).await?;
            self.show(basis.clone(), Arc::new(answer));
            match self.wanted.get_untracked().filter(|wanted| !wanted.is_same(&basis)) {
                Some(newer) => basis = newer,
                None => break,
            }
            self.pursued.set_value(Some((basis.clone(), true)));
        }
        self.pursued.set_value(Some((basis.clone(), false)));
        if app().is_adjusting.get_untracked() {
            TimeoutFuture::new(STILL_MS).await;
        }
        let answer = findings::answer(&basis, self.task).await?;
        self.show(basis, answer);
        Ok(())
    }

    fn show(self, basis: Basis, answer: Arc<Answer>) {
        // The name or the business figures may have changed meanwhile.
        let basis = self.wanted.get_untracked().filter(|wanted| wanted.is_same(&basis)).unwrap_or(basis);
        let document = app().document.get_untracked();
        let is_shown = self.last.get_untracked().is_some_and(|last| {
            last.is_of(&document)
                && Arc::ptr_eq(&last.answer, &answer)
                && last.basis.scenario.settings == basis.scenario.settings
        });
        if !is_shown {
            self.last.set(Some(Arc::new(Plan::new(&document, basis, answer))));
        }
    }
}
