//! The document's parts, and the changes that touch more than one of them.

use loadline::engine::demand::usage::is_same_usage;
use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use loadline::engine::{
    demand::{Profile, usage::limit_of},
    design::Design,
    param::{ParamError, Span},
    scenario::{Scenario, Settings, keys::value_at},
    serving::hardware::Deployment,
    words,
    workload::customers::unapplied_limit,
};
use loadline::{explain::borrowed::has_sample_hardware, worker::jobs::import::Survey};
use serde_json::Value;

use super::{
    aside::Aside,
    basis::Basis,
    benchmark::Benchmark,
    usage::{UsageImport, survey_of},
    workloads::Workloads,
};

/// What a plan adds to its usage for the future. The next quarter's usage already holds what came of it.
const FORECAST: [&str; 4] =
    ["demand.scale", "demand.prompt_scale", "overlays.growth", "overlays.new_customer"];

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

    fn edit_whole(&mut self, change: impl FnOnce(&mut Scenario)) {
        let mut whole = Scenario::clone(self.whole());
        change(&mut whole);
        self.set_whole(Arc::new(whole));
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

    /// Its basis, were its scenario this one.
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

    /// Takes back a filter, a window or a rate limit under which the rows could not be totalled.
    pub fn return_to_totals(&mut self) {
        let Some(survey) = self.usage.as_ref().map(|import| import.totals.survey.clone()) else { return };
        self.edit_whole(|Scenario { settings, .. }| {
            (settings.usage, settings.demand.window) = (survey.settings, survey.window);
            for plan in
                settings.business.plans.iter_mut().filter(|plan| plan.is_default || !plan.name.is_empty())
            {
                plan.tokens_per_minute = limit_of(&survey.limits, &plan.name);
            }
        });
    }

    /// Refuses settings that only the usage's rows could answer, where those are not at hand.
    pub fn check_rows_for(&self, key: &str, wanted: &Settings) -> Result<(), ParamError> {
        let (now, import) = (&self.scenario.settings, self.usage.as_ref());
        let Some(profile) =
            self.scenario.profile.as_ref().filter(|_| import.is_none_or(|it| it.rows.is_none()))
        else {
            return Ok(());
        };
        let unfiltered = import.and_then(|import| import.unfiltered.as_ref());
        let is_known = wanted.usage == now.usage
            || unfiltered.is_some_and(|(all, _)| all.survey.settings == wanted.usage);
        let changed = Scenario { settings: wanted.clone(), profile: Some(profile.clone()) };
        let is_known =
            is_known && (unapplied_limit(&changed).is_none() || unapplied_limit(&self.scenario).is_some());
        let step_s = profile.timeline.step_s;
        let is_finer = |window: Span| profile.from_log && !window.seconds().is_multiple_of(step_s);
        let lack = match wanted.demand.window.filter(|window| now.demand.window != Some(*window)) {
            _ if !is_known => "this plan holds the usage's totals, not its rows".to_owned(),
            Some(window) if is_finer(window) => {
                format!("this plan holds the usage only by {}", words::duration(step_s.into()))
            }
            _ => return Ok(()),
        };
        Err(ParamError::new(key, format!("{lack}, so nothing changed. Open {} again first", profile.source)))
    }

    /// Whether all but the scenario are the very same values.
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

    /// The sample's made-up API, revenue and the like are not for real usage. What the user changed stays.
    fn leave_sample(&mut self) {
        let (sample, blank) = (Scenario::sample().settings, Scenario::blank().settings);
        if self.example.take_if(|example| **example == sample).is_some() {
            self.edit_whole(|whole| whole.settings = carried_over(&whole.settings, &sample, &blank));
            self.origin = Arc::new(carried_over(&self.origin, &sample, &blank));
        }
    }

    pub fn take_usage(&mut self, import: UsageImport, profile: Arc<Profile>) {
        self.leave_sample();
        self.edit_whole(|whole| {
            (whole.settings.usage, whole.profile) = (import.totals.survey.settings.clone(), Some(profile))
        });
        self.usage = Some(Arc::new(import));
    }

    /// Sets the usage that was just taken against the plan as it was `before`, which had come to `then`.
    pub fn review_against(&mut self, before: &Self, then: Basis) {
        if self.workloads.is_some() || before.workloads.is_some() {
            // A review sets one plan against another, and workloads may have come and gone.
            self.review = None;
            return;
        }
        let Some(now) = self.scenario.profile.clone() else { return };
        let holds_it =
            |scenario: &Scenario| scenario.profile.as_ref().is_some_and(|old| is_same_usage(old, &now));
        if holds_it(&before.scenario) {
            return;
        }
        // A quota in tokens is of no use under other demand.
        self.aside.forget("tenancy.quota_tokens_per_minute");
        let follows = before.scenario.profile.as_ref().is_some_and(|old| now.covered_s.0 >= old.covered_s.1);
        match &before.review {
            // The files only take the place of others in a review that is under way.
            Some(review) if !review.is_concluded && !follows => {
                if holds_it(&review.then.scenario) {
                    self.take_back_review();
                }
            }
            _ if before.scenario.profile.is_none() && before.example.is_some() => {}
            _ => {
                self.review = Some(Review { then: Basis { rows: None, ..then }, is_concluded: false });
                if before.scenario.profile.is_some() {
                    self.take_forecast_of(&Settings::default());
                }
            }
        }
    }

    /// Usage that has come to include that of the review's plan is one plan's usage, not the next quarter's.
    pub fn end_review_of_part(&mut self) {
        let period = |scenario: &Scenario| scenario.profile.as_ref().map(|profile| profile.covered_s);
        let then = self.review.as_ref().and_then(|review| period(&review.then.scenario));
        if then.zip(period(&self.scenario)).is_some_and(|(then, now)| now.0 <= then.0 && then.1 <= now.1) {
            self.take_back_review();
        }
    }

    /// Ends a review as if it had not begun.
    fn take_back_review(&mut self) {
        if let Some(review) = self.review.take().filter(|review| !review.is_concluded) {
            self.take_forecast_of(&review.then.scenario.settings);
        }
    }

    /// Whether the plan under review had a forecast that this one has not.
    pub fn has_dropped_forecast(&self) -> bool {
        let forecast = |settings: &Settings| {
            let document = settings.to_document();
            FORECAST.map(|key| value_at(&document, key).cloned())
        };
        let none = forecast(&Settings::default());
        self.review.as_ref().is_some_and(|review| forecast(&review.then.scenario.settings) != none)
            && forecast(&self.scenario.settings) == none
    }

    pub fn take_forecast_of(&mut self, source: &Settings) {
        let source = source.to_document();
        for key in FORECAST {
            if let Ok(settings) =
                self.scenario.settings.with(key, value_at(&source, key).cloned().unwrap_or(Value::Null))
            {
                self.scenario_mut().settings = settings;
            }
        }
    }

    /// Goes back to the estimate. A scenario that never had one is given that of `home`.
    pub fn remove_usage(&mut self, home: &Settings) {
        (self.usage, self.review) = (None, None);
        let mut scenario = Scenario::clone(self.whole());
        // Workloads that were parts of the usage go with it.
        scenario.settings.workloads.retain(|entry| !entry.states("usage"));
        let demand = &mut scenario.settings.demand;
        if demand.quick.is_none() && demand.estimate.is_none() {
            demand.quick.clone_from(&home.demand.quick);
            demand.estimate.clone_from(&home.demand.estimate);
        }
        scenario.settings.usage = Default::default();
        scenario.profile = None;
        self.set_whole(Arc::new(scenario));
    }

    /// As it is once saved under a name: what Reset and the next review go back to.
    pub fn save_as(&mut self, name: &str) {
        self.edit_whole(|whole| name.clone_into(&mut whole.settings.name));
        self.origin = Arc::new(self.whole().settings.clone());
        self.review.iter_mut().for_each(|review| review.is_concluded = true);
    }
}

/// The settings `to`, with every change that was made to `from` on the way to `changed`. A list that was changed is
/// carried over whole.
fn carried_over(changed: &Settings, from: &Settings, to: &Settings) -> Settings {
    fn carry(changed: &mut Value, from: &Value, to: &Value) {
        match changed {
            _ if changed == from => changed.clone_from(to),
            Value::Object(entries) => {
                entries.iter_mut().for_each(|(name, value)| carry(value, &from[name], &to[name]))
            }
            _ => {}
        }
    }
    let mut document = changed.to_document();
    carry(&mut document, &from.to_document(), &to.to_document());
    Settings::from_document(document).unwrap_or_else(|_| changed.clone())
}
