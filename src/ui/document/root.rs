//! The document's parts, and the edits that keep the workload on screen and the whole scenario in step.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use loadline::{
    engine::{
        demand::usage::ModelUse,
        design::Design,
        param::ParamError,
        scenario::{Scenario, Settings},
        serving::hardware::Deployment,
        workload::customers::unapplied_limit,
    },
    explain::{self, borrowed::has_sample_hardware},
    worker::jobs::import::Survey,
};

use super::{
    aside::Aside,
    basis::Basis,
    benchmark::Benchmark,
    usage::{UsageImport, survey_of},
    workloads::Workloads,
};

#[derive(Clone)]
pub struct Document {
    /// The same through every edit, and new for each that is opened.
    pub id: u32,
    /// As the user left it: what the search chooses is open. Of several workloads, it is the one on screen.
    pub scenario: Arc<Scenario>,
    /// `None` where `scenario` is the whole.
    pub workloads: Option<Workloads>,
    /// The plans that it was opened with. Each stands for as long as the inputs are those that it was made for.
    pub carried: Vec<Basis>,
    /// What Reset returns the whole to.
    pub origin: Arc<Settings>,
    pub aside: Aside,
    /// The files behind the scenario's usage. A link or a scenario file comes without.
    pub usage: Option<Arc<UsageImport>>,
    pub benchmark: Option<Arc<Benchmark>>,
    pub review: Option<Review>,
    /// The sample or the example that it began as, whose values are nobody's own.
    pub example: Option<Arc<Settings>>,
    /// Whether the user picked the sample's hardware from the presets, which makes it their own.
    pub chose_sample_hardware: bool,
}

/// New usage under a plan that was made for other demand.
#[derive(Clone)]
pub struct Review {
    pub then: Basis,
    /// Once the new plan is saved, it is what the next usage is set against.
    pub is_concluded: bool,
}

impl Document {
    pub fn new(scenario: Scenario) -> Self {
        Self::carrying(Basis::of(Arc::new(scenario)))
    }

    pub fn carrying(plan: Basis) -> Self {
        static LAST_ID: AtomicU32 = AtomicU32::new(0);
        let Scenario { settings, profile } = &*plan.scenario;
        let open = Arc::new(Scenario { settings: settings.reopened(), profile: profile.clone() });
        let workloads = Workloads::of(&plan.scenario, None);
        let mut carried = match &workloads {
            Some(workloads) => {
                workloads.split.units.iter().map(|unit| Basis::of(unit.scenario.clone())).collect()
            }
            None => vec![plan.clone()],
        };
        carried.retain(|plan| !plan.scenario.settings.searched.is_empty() || plan.outcome.is_some());
        let mut document = Self {
            id: LAST_ID.fetch_add(1, Ordering::Relaxed),
            origin: Arc::new(open.settings.clone()),
            scenario: open.clone(),
            workloads,
            carried,
            aside: Aside::default(),
            usage: None,
            benchmark: None,
            review: None,
            example: None,
            chose_sample_hardware: false,
        };
        document.set_whole(open);
        document
    }

    /// The scenario with all of its workloads, which is what is stored and shared.
    pub fn whole(&self) -> &Arc<Scenario> {
        self.workloads.as_ref().map_or(&self.scenario, |workloads| &workloads.split.whole)
    }

    pub(super) fn set_whole(&mut self, whole: Arc<Scenario>) {
        let is_same = |it: &Workloads| {
            it.split.whole.shares_usage_with(&whole) && it.split.whole.settings == whole.settings
        };
        if !self.workloads.as_ref().is_some_and(is_same) {
            self.workloads = Workloads::of(&whole, self.workloads.as_ref());
        }
        self.scenario = self.workloads.as_ref().map_or(whole, |workloads| workloads.unit().scenario.clone());
    }

    pub(super) fn edit_whole(&mut self, change: impl FnOnce(&mut Scenario)) {
        let mut whole = Scenario::clone(self.whole());
        change(&mut whole);
        self.set_whole(Arc::new(whole));
    }

    /// Whether the page has a list of workloads to show.
    pub fn is_several(&self) -> bool {
        self.workloads.as_ref().is_some_and(|workloads| workloads.split.is_several())
    }

    pub fn models(&self) -> &[ModelUse] {
        self.whole().profile.as_ref().map_or(&[], |profile| &profile.models)
    }

    pub fn show_workload(&mut self, place: usize) {
        let Some(workloads) = self.workloads.as_mut().filter(|it| place < it.split.units.len()) else {
            return;
        };
        workloads.asides.insert(workloads.unit().name.clone(), std::mem::take(&mut self.aside));
        workloads.shown = place;
        self.aside = workloads.asides.remove(&workloads.split.units[place].name).unwrap_or_default();
        self.scenario = workloads.unit().scenario.clone();
    }

    /// What Reset returns the inputs on screen to.
    pub fn shown_origin(&self) -> Settings {
        match &self.workloads {
            None => Settings::clone(&self.origin),
            Some(workloads) => {
                workloads.under(&self.origin).as_ref().unwrap_or(workloads).unit().scenario.settings.clone()
            }
        }
    }

    /// Changes the whole scenario's settings. Nothing changes if they are then not valid.
    pub fn edit_settings(&mut self, change: impl FnOnce(&mut Settings)) -> Result<(), ParamError> {
        let mut settings = self.whole().settings.clone();
        change(&mut settings);
        self.take_checked(Scenario {
            settings: Settings::from_document(settings.to_document())?,
            profile: self.whole().profile.clone(),
        })
    }

    /// Writes what was changed on screen back to the whole. It follows every change.
    pub fn write_back(&mut self) -> Result<(), ParamError> {
        match &self.workloads {
            Some(workloads) if workloads.unit().scenario.settings == self.scenario.settings => Ok(()),
            Some(workloads) => {
                self.take_checked(workloads.split.edited(&[(workloads.shown, &self.scenario.settings)])?)
            }
            None => {
                self.set_whole(self.scenario.clone());
                Ok(())
            }
        }
    }

    /// Refuses workloads whose totals only the usage's rows could give, where those are not at hand.
    fn take_checked(&mut self, whole: Scenario) -> Result<(), ParamError> {
        let lacking = |document: &Self| document.workloads.as_ref().map_or(0, |it| it.split.untotalled.len());
        let mut changed = self.clone();
        changed.set_whole(Arc::new(whole));
        match changed.lack().filter(|_| lacking(&changed) > lacking(self)) {
            Some(problem) => return Err(ParamError::new("workloads", problem.trim_end_matches('.'))),
            None => *self = changed,
        }
        Ok(())
    }

    /// Why nothing can be planned until the usage files are opened again.
    pub fn lack(&self) -> Option<String> {
        let has_rows = self.usage.as_ref().is_some_and(|import| import.rows.is_some());
        explain::workloads::untotalled(&self.workloads.as_ref().filter(|_| !has_rows)?.split)
    }

    /// The totals of the usage that the whole scenario asks for.
    pub fn survey(&self) -> Arc<Survey> {
        self.workloads
            .as_ref()
            .map_or_else(|| Arc::new(survey_of(&self.scenario.settings)), |it| it.survey.clone())
    }

    pub fn example(scenario: Scenario) -> Self {
        Self { example: Some(Arc::new(scenario.settings.clone())), ..Self::new(scenario) }
    }

    pub fn scenario_mut(&mut self) -> &mut Scenario {
        Arc::make_mut(&mut self.scenario)
    }

    pub fn basis(&self) -> Basis {
        self.basis_with(&self.scenario)
    }

    /// The basis of another scenario on this document's files: one with a slider held, or another workload's.
    pub fn basis_with(&self, scenario: &Arc<Scenario>) -> Basis {
        let is_log = scenario.profile.as_ref().is_some_and(|profile| profile.from_log);
        let rows = self.usage.as_ref().filter(|_| is_log).and_then(|import| import.rows.clone());
        let carried = self.carried.iter().find_map(|plan| plan.carried_to(scenario));
        carried.unwrap_or(Basis { rows, ..Basis::of(scenario.clone()) })
    }

    /// Its scenario with the fleet left to the search. Of the rules, those that the user gave stay.
    pub fn recommending(&self) -> Arc<Scenario> {
        let settings = self.aside.without_chosen_rules(&self.scenario.settings).with_open_pools();
        Arc::new(Scenario { settings, profile: self.scenario.profile.clone() })
    }

    pub fn take_recommendation(&mut self) {
        self.scenario = self.recommending();
        self.aside.forget_chosen_rules();
    }

    /// Leaves to the search only the units of provisioned throughput, or else the GPUs too.
    pub fn weigh_only_units(&mut self, is_only: bool) {
        self.take_recommendation();
        let fleet = &mut self.scenario_mut().settings.fleet;
        (fleet.reserved_replicas, fleet.max_burst_replicas) = (is_only.then_some(0), is_only.then_some(0));
    }

    /// Makes a design the plan, until [`Self::take_recommendation`].
    pub fn choose(&mut self, design: &Design) {
        self.take_recommendation();
        let chosen = design.applied_to(&self.scenario.settings);
        self.aside.note_chosen_rules(&self.scenario.settings, &chosen);
        self.scenario_mut().settings = chosen;
    }

    /// Whether it holds anything that the menu of examples would not give again.
    pub fn is_work(&self) -> bool {
        self.whole().profile.is_some()
            || self.benchmark.is_some()
            || self.example.as_deref() != Some(&self.whole().settings)
    }

    /// What it is called: by its own name, by its usage, or both.
    pub fn title(&self) -> String {
        let Scenario { settings, profile } = &**self.whole();
        let is_sample = settings.name == Scenario::sample().settings.name;
        match (settings.name.as_str(), profile) {
            (name, Some(profile)) if name.is_empty() || is_sample => format!("Plan for {}", profile.source),
            (name, Some(profile)) => format!("{name}, on {}", profile.source),
            ("", None) => "Plan for your estimate".to_owned(),
            (name, None) => name.to_owned(),
        }
    }

    /// Whether the profile is the one that the settings ask for. It is not while its rows are totalled anew.
    pub fn is_totalled(&self) -> bool {
        let (wanted, has_parts) =
            (self.survey(), self.workloads.as_ref().is_none_or(|it| it.split.untotalled.is_empty()));
        has_parts
            && self.usage.as_ref().is_none_or(|import| match import.rows {
                Some(_) => import.totals.survey == *wanted,
                None => import.totals.survey.settings == wanted.settings,
            })
    }

    /// Whether a scenario has a rate limit that the rows at hand have yet to be totalled under.
    pub fn awaits_limits(&self, scenario: &Scenario) -> bool {
        self.usage.as_ref().is_some_and(|import| import.rows.is_some()) && unapplied_limit(scenario).is_some()
    }

    /// Whether the two differ at most in their scenario. Shared parts are compared by pointer.
    pub fn shares_parts_with(&self, other: &Self) -> bool {
        let parts = |it: &Self| {
            let review =
                it.review.as_ref().map(|review| (Arc::as_ptr(&review.then.scenario), review.is_concluded));
            let imports = (it.usage.as_ref().map(Arc::as_ptr), it.benchmark.as_ref().map(Arc::as_ptr));
            (
                it.id,
                Arc::as_ptr(&it.origin),
                imports,
                review,
                it.carried.len(),
                it.chose_sample_hardware,
                it.workloads.as_ref().map(|it| (Arc::as_ptr(&it.split), it.shown)),
            )
        };
        parts(self) == parts(other) && self.aside == other.aside
    }

    /// Switches a key on or off. `usual` gives the settings after that, if the other state was never set aside.
    pub fn switch(
        &mut self,
        key: &str,
        on: bool,
        usual: impl FnOnce(&Settings) -> Result<Settings, ParamError>,
    ) -> Result<(), ParamError> {
        self.scenario_mut().settings = self.aside.switch(&self.scenario.settings, key, on, usual)?;
        Ok(())
    }

    /// Reset then goes back to this hardware's figures, and not to those of the one before.
    pub fn take_hardware(&mut self, hardware: &Deployment) {
        let take = |settings: &mut Settings| settings.deployment = settings.deployment.with_preset(hardware);
        take(&mut self.scenario_mut().settings);
        self.chose_sample_hardware |= has_sample_hardware(&self.scenario.settings);
        let Some(workloads) = &self.workloads else { return take(Arc::make_mut(&mut self.origin)) };
        if let Some(origin) = workloads.under(&self.origin) {
            let mut settings = origin.unit().scenario.settings.clone();
            take(&mut settings);
            origin
                .split
                .edited(&[(origin.shown, &settings)])
                .into_iter()
                .for_each(|it| self.origin = Arc::new(it.settings));
        }
    }

    /// Whether these settings, of one of its workloads, have the sample's hardware only because none was given.
    pub fn borrows_hardware(&self, settings: &Settings) -> bool {
        !self.chose_sample_hardware && has_sample_hardware(settings)
    }

    /// As it is once saved under a name: what Reset and the next review go back to.
    pub fn save_as(&mut self, name: &str) {
        self.edit_whole(|whole| name.clone_into(&mut whole.settings.name));
        self.origin = Arc::new(self.whole().settings.clone());
        self.review.iter_mut().for_each(|review| review.is_concluded = true);
    }
}
