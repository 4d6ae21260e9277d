//! An answer together with the inputs that it is the answer to.

use std::sync::Arc;

use loadline::{
    engine::{
        design::{Design, FleetSize},
        scenario::{Scenario, Settings},
        split::Unit,
        study::{answer::Answer, evaluator::Outcome},
        workload::Workload,
    },
    explain::{
        self,
        borrowed::{Borrowed, Origin, What, borrowed},
    },
    worker::{Job, jobs::plan::Subject},
};

use super::{findings, task::Task};
use crate::document::{Basis, Document};

pub struct Plan {
    pub basis: Basis,
    /// With what the search chose left open, and without the single requests, which stay in their worker.
    pub workload: Workload,
    pub answer: Arc<Answer>,
    document_id: u32,
}

impl Plan {
    pub fn new(document: &Document, basis: Basis, answer: Arc<Answer>) -> Self {
        let Scenario { settings, profile } = &*basis.scenario;
        let open = Scenario { settings: settings.reopened(), profile: profile.clone() };
        Self { workload: Workload::new(&open, None), basis, answer, document_id: document.id }
    }

    /// Settles a plan that belongs to a document, and is not the one on screen.
    pub async fn settled(document: &Document, basis: Basis, task: Task) -> Result<Self, String> {
        let answer = findings::answer(&basis, task).await?;
        Ok(Self::new(document, basis, answer))
    }

    /// Whether it was made for this document and this usage, though perhaps before an edit.
    pub fn is_of(&self, document: &Document) -> bool {
        self.is_for(document, &document.scenario)
    }

    /// The same for any of the document's workloads.
    pub fn is_for(&self, document: &Document, scenario: &Scenario) -> bool {
        self.document_id == document.id && self.basis.scenario.shares_usage_with(scenario)
    }

    pub fn settings(&self) -> &Settings {
        self.workload.settings()
    }

    pub fn outcome(&self) -> &Outcome {
        &self.answer.outcome
    }

    pub fn design(&self) -> Design {
        self.outcome().design
    }

    pub fn fleet(&self) -> FleetSize {
        self.design().fleet
    }

    /// Whether it pays by the token for a model that its GPUs would not run. GPUs are then no like-for-like alternative.
    pub fn buys_another_model(&self) -> bool {
        let settings = self.settings();
        settings.rules_out_gpus()
            && !settings.weighs_only_units()
            && explain::workloads::other_model(&self.workload.scenario).is_some()
    }

    pub fn headline(&self) -> String {
        explain::answer::sentence(&self.workload, &self.answer)
    }

    pub fn verdict(&self) -> String {
        explain::answer::verdict(self.settings(), self.outcome())
    }

    pub fn assumptions(&self) -> Vec<String> {
        explain::caveats::assumptions_given(&self.workload, self.basis.rows.is_some())
    }

    /// The values that move it most, and are not the user's own.
    pub fn borrowed(&self, document: &Document) -> Vec<Borrowed> {
        let mut all = borrowed(&self.workload, self.outcome(), document.example.as_deref());
        all.retain(|it| {
            !(document.chose_sample_hardware && (it.what, it.origin) == (What::Hardware, Origin::Sample))
        });
        all
    }

    /// What to know before trusting it.
    pub fn warnings(&self, document: &Document) -> Vec<String> {
        let (usage, has_gpus) = (&self.workload.scenario.profile, self.fleet().max_gpus > 0);
        let is_borrowed = usage.is_some() && has_gpus && document.borrows_hardware(self.settings());
        let hardware = is_borrowed.then(|| explain::caveats::unconfirmed_hardware(self.settings()));
        let later = if self.answer.is_settled {
            explain::budget::warnings(self.settings(), &self.answer.budget)
        } else {
            Vec::new()
        };
        hardware
            .into_iter()
            .chain(explain::caveats::warnings(&self.workload, self.outcome()))
            .chain(later)
            .collect()
    }

    /// Runs a study of it, or gives what that found before. `detail` is whatever else the study depends on.
    pub async fn study<J: Job<Output: Send + Sync + 'static>>(
        &self,
        detail: &str,
        task: Task,
        job: impl FnOnce(Subject, Answer) -> J,
    ) -> Result<Arc<J::Output>, String> {
        findings::ask(&self.basis, detail, task, |subject| job(subject, Answer::clone(&self.answer))).await
    }

    /// What a study found, if it has been run on these inputs.
    pub fn known<J: Job<Output: Send + Sync + 'static>>(&self, detail: &str) -> Option<Arc<J::Output>> {
        findings::known::<J>(&self.basis, detail)
    }
}

/// A document's basis as it is stored and shared: once its plan is settled, with that plan noted in it.
pub fn noted(document: &Document) -> Basis {
    if let Some(split) = document.workloads.as_ref().map(|workloads| &workloads.split) {
        let noted = |unit: &Unit| {
            let basis = document.basis_with(&unit.scenario);
            let answer = findings::known_answer(&basis).filter(|answer| answer.obstacle.is_none());
            answer.map_or_else(
                || basis.scenario.settings.clone(),
                |answer| answer.noted_in(&unit.scenario).settings,
            )
        };
        let all: Vec<Settings> = split.units.iter().map(noted).collect();
        return Basis::of(
            split.edited(&all.iter().enumerate().collect::<Vec<_>>()).map_or(split.whole.clone(), Arc::new),
        );
    }
    let basis = document.basis();
    match findings::known_answer(&basis).filter(|answer| answer.obstacle.is_none()) {
        Some(answer) => Basis {
            outcome: Some(answer.outcome),
            ..Basis::of(Arc::new(answer.noted_in(&document.scenario)))
        },
        None => basis,
    }
}
