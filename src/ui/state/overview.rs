//! The plans of all of a document's workloads. That of the one on screen comes from `settling`, and the others follow it.

use std::{collections::BTreeMap, sync::Arc};

use leptos::prelude::*;
use loadline::{
    engine::{
        split::{Split, Unit, coverage::Coverage},
        study::{
            customers::Margins,
            totals::{Planned, margins_of},
        },
    },
    explain::{borrowed::Borrowed, workloads},
    worker::jobs::plan::{Sketch, Subject},
};

use super::{
    app::app,
    findings,
    lasting::lasting,
    plan::Plan,
    settling::{Standing, settling},
    task::Task,
};
use crate::document::{Document, models};

pub struct Overview {
    pub split: Arc<Split>,
    pub coverage: Arc<Coverage>,
    /// One for each unit.
    pub plans: Vec<Arc<Plan>>,
    /// Whether all are settled, and for the inputs on screen.
    pub is_confirmed: bool,
}

impl Overview {
    pub fn planned(&self) -> Vec<Planned<'_>> {
        self.split
            .units
            .iter()
            .zip(&self.plans)
            .map(|(unit, plan)| Planned { unit, workload: &plan.workload, answer: &plan.answer })
            .collect()
    }

    /// Each customer pays once, and costs what they do in every workload.
    pub fn margins(&self) -> Option<Margins> {
        margins_of(&self.split.whole, &self.planned())
    }

    pub fn headline(&self) -> String {
        workloads::headline(&self.planned(), &self.coverage)
    }

    /// Each plan's sentences, once each. One that is not true of all plans begins with its workloads' names.
    pub fn gathered(&self, of: impl Fn(&Plan) -> Vec<String>) -> Vec<String> {
        workloads::gathered(&self.planned(), &self.plans.iter().map(|plan| of(plan)).collect::<Vec<_>>())
    }
}

#[derive(Clone, Copy)]
pub struct Overviews {
    pub task: Task,
    pub is_several: Memo<bool>,
    /// `None` unless the document has several workloads, and each has a plan, though perhaps from before an edit.
    pub shown: Memo<Option<Arc<Overview>>>,
    /// Whether every figure of the document is final, be it of one workload or of several.
    pub is_confirmed: Memo<bool>,
    /// The last plan of each unit, by its name.
    last: RwSignal<BTreeMap<String, Arc<Plan>>>,
}

pub fn overview() -> Overviews {
    lasting()
}

impl Default for Overviews {
    fn default() -> Self {
        let last = RwSignal::new(BTreeMap::<String, Arc<Plan>>::new());
        let is_several = Memo::new(|_| app().document.read().is_several());
        let overview = move |_: Option<&Option<Arc<Overview>>>| {
            let document = is_several.get().then(|| app().document.get()).filter(|it| it.is_totalled())?;
            let workloads = document.workloads.as_ref()?;
            let plan = |unit: &Unit| {
                last.read().get(&unit.name).filter(|plan| plan.is_for(&document, &unit.scenario)).cloned()
            };
            let plans: Vec<Arc<Plan>> = workloads.split.units.iter().map(plan).collect::<Option<_>>()?;
            let is_final = |(unit, plan): (&Unit, &Arc<Plan>)| {
                plan.answer.is_settled && plan.basis.is_same(&document.basis_with(&unit.scenario))
            };
            let is_confirmed = settling().standing.get() == Standing::Confirmed
                && workloads.split.units.iter().zip(&plans).all(is_final);
            Some(Arc::new(Overview {
                split: workloads.split.clone(),
                coverage: workloads.coverage.clone(),
                plans,
                is_confirmed,
            }))
        };
        let shown = Memo::new_with_compare(overview, |old, new| {
            match (old.and_then(Option::as_ref), new.and_then(Option::as_ref)) {
                (Some(old), Some(new)) => {
                    let identity = |it: &Overview| {
                        (
                            Arc::as_ptr(&it.split),
                            it.is_confirmed,
                            it.plans.iter().map(Arc::as_ptr).collect::<Vec<_>>(),
                        )
                    };
                    identity(old) != identity(new)
                }
                (old, new) => old.is_some() != new.is_some(),
            }
        });
        let is_confirmed = Memo::new(move |_| match is_several.get() {
            true => shown.get().is_some_and(|overview| overview.is_confirmed),
            false => settling().standing.get() == Standing::Confirmed,
        });
        Self { task: Task::default(), is_several, shown, is_confirmed, last }
    }
}

impl Overviews {
    /// Runs once, before the page is first drawn.
    pub fn follow_inputs(self) {
        Effect::new(move || {
            let is_current = matches!(settling().standing.get(), Standing::Provisional | Standing::Confirmed);
            let name = app()
                .document
                .with(|it| Some(it.workloads.as_ref().filter(|_| it.is_several())?.unit().name.clone()));
            if let Some((name, plan)) = name.zip(settling().last.get()).filter(|_| is_current) {
                self.keep(&name, plan);
            }
        });
        Effect::new(move || {
            app().document.track();
            untrack(|| self.follow());
        });
    }

    /// Works towards the plans of the workloads that are not on screen: first a quick figure for each.
    pub fn follow(self) {
        let document = app().document.get_untracked();
        let Some(workloads) =
            document.workloads.clone().filter(|_| document.is_several() && document.is_totalled())
        else {
            return self.task.succeed();
        };
        self.last.update_untracked(|last| last.retain(|name, _| workloads.split.find(name).is_some()));
        self.task.start(async move {
            let units =
                workloads.split.units.iter().enumerate().filter(|(place, _)| *place != workloads.shown);
            let others: Vec<&Unit> = units.map(|(_, unit)| unit).collect();
            for unit in &others {
                self.plan(&document, unit, false).await?;
            }
            for unit in &others {
                self.plan(&document, unit, true).await?;
            }
            Ok(())
        });
    }

    async fn plan(self, document: &Document, unit: &Unit, settles: bool) -> Result<(), String> {
        let basis = document.basis_with(&unit.scenario);
        let last = self
            .last
            .read_untracked()
            .get(&unit.name)
            .filter(|plan| plan.is_for(document, &unit.scenario))
            .cloned();
        if last
            .as_ref()
            .is_some_and(|plan| plan.basis.is_same(&basis) && (plan.answer.is_settled || !settles))
        {
            return Ok(());
        }
        let answer = match findings::known_answer(&basis) {
            Some(answer) => answer,
            None if settles => findings::answer(&basis, self.task).await?,
            None => {
                let subject = Subject::new(&basis.scenario, false);
                Arc::new(
                    crate::workers::run(
                        &Sketch { subject, hint: last.map(|plan| plan.answer.hint) },
                        &[],
                        |_| (),
                    )
                    .await?,
                )
            }
        };
        self.keep(&unit.name, Arc::new(Plan::new(document, basis, answer)));
        Ok(())
    }

    fn keep(self, name: &str, plan: Arc<Plan>) {
        self.last.maybe_update(|last| {
            last.insert(name.to_owned(), plan.clone()).is_none_or(|old| !Arc::ptr_eq(&old, &plan))
        });
    }

    pub fn confirmed(self) -> Option<Arc<Overview>> {
        self.shown.get().filter(|overview| overview.is_confirmed)
    }

    /// The answer in a sentence, for all workloads.
    pub fn headline(self) -> Option<String> {
        if self.is_several.get() {
            return Some(self.shown.get()?.headline());
        }
        let left_out = app().document.read().workloads.as_ref().map(|it| workloads::unpriced(&it.coverage));
        Some(settling().shown()?.headline() + &left_out.unwrap_or_default())
    }

    /// What to know before trusting the answer.
    pub fn warnings(self) -> Vec<String> {
        let own =
            app().document.read().workloads.as_ref().map(|it| workloads::warnings(&it.split, &it.coverage));
        [own.unwrap_or_default(), self.of_plans(|plan| plan.warnings(&app().document.read()))].concat()
    }

    pub fn assumptions(self) -> Vec<String> {
        let own = app().document.read().workloads.as_ref().map(|it| workloads::assumptions(&it.split));
        let as_one = Vec::from_iter(models::served_as_one(&app().document.read()));
        [as_one, self.of_plans(Plan::assumptions), own.unwrap_or_default()].concat()
    }

    /// The values that move the answer most and are not the user's own, a sentence each.
    pub fn borrowed(self) -> Vec<String> {
        self.of_plans(|plan| plan.borrowed(&app().document.read()).iter().map(Borrowed::sentence).collect())
    }

    fn of_plans(self, of: fn(&Plan) -> Vec<String>) -> Vec<String> {
        match self.is_several.get() {
            true => self.shown.get().map(|overview| overview.gathered(of)),
            false => settling().shown().map(|plan| of(&plan)),
        }
        .unwrap_or_default()
    }

    /// The sentence that stands for a document in the list of saved scenarios.
    pub fn summary_of(self, document: &Document) -> String {
        let is_of = |it: &Arc<Overview>| {
            document.workloads.as_ref().is_some_and(|own| Arc::ptr_eq(&own.split, &it.split))
        };
        match document.is_several() {
            true => untrack(|| self.confirmed())
                .filter(is_of)
                .map_or("Its plans were still being worked out.".to_owned(), |it| it.headline()),
            false => settling().summary_of(document),
        }
    }
}
