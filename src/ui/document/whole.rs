//! Between the workload on screen, which is a document's scenario, and the whole scenario that it is a part of.

use std::sync::Arc;

use loadline::{
    engine::{
        demand::usage::{ModelUse, Price},
        param::ParamError,
        scenario::{Scenario, Settings},
        split::{pricing::cost_of, proposal},
    },
    explain,
};

use super::root::Document;

impl Document {
    /// Whether the page has a list of workloads to show.
    pub fn is_several(&self) -> bool {
        self.workloads.as_ref().is_some_and(|workloads| workloads.split.is_several())
    }

    pub fn models(&self) -> &[ModelUse] {
        self.whole().profile.as_ref().map_or(&[], |profile| &profile.models)
    }

    /// Says so where the usage has several models and the plan has them all on one deployment.
    pub fn models_served_as_one(&self) -> Option<String> {
        let Scenario { settings, profile } = &**self.whole();
        let is_as_one = settings.workloads.is_empty() && proposal::has_several(self.models());
        profile.as_deref().filter(|_| is_as_one).map(explain::workloads::not_split)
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

    /// Whether its workloads are those that were proposed for its usage, unchanged.
    pub fn is_as_proposed(&self) -> bool {
        let settings = &self.whole().settings;
        !settings.workloads.is_empty()
            && settings.workloads == proposal::workloads(settings, self.models(), &[])
    }

    /// Gives each model a workload, in place of any that there are.
    pub fn split_by_model(&mut self) -> Result<(), ParamError> {
        let workloads = proposal::workloads(&self.whole().settings, self.models(), &[]);
        self.edit_settings(|settings| settings.workloads.clone_from(&workloads))?;
        Arc::make_mut(&mut self.origin).workloads = workloads;
        self.show_workload(0);
        Ok(())
    }

    /// After other usage was taken: splits it, where that overrules nothing that the user chose `before`.
    pub fn propose(&mut self, before: &Self, is_new: bool) -> Result<(), ParamError> {
        let has_several = proposal::has_several(self.models());
        match before.is_as_proposed() {
            true if !has_several && self.models().iter().all(|model| model.listed.is_none()) => {
                self.edit_settings(|settings| settings.workloads.clear())
            }
            true => self.split_by_model(),
            false
                if has_several
                    && (is_new || !proposal::has_several(before.models()))
                    && proposal::is_open(&self.whole().settings) =>
            {
                self.split_by_model()
            }
            false => Ok(()),
        }
    }

    /// Changes the user's own prices for a model. One that thereby gets its first price joins the plan.
    pub fn edit_price(&mut self, model: &str, change: impl FnOnce(&mut Price)) -> Result<(), ParamError> {
        let has_price = |it: &Self| {
            it.models()
                .iter()
                .any(|used| used.name == model && cost_of(used, &it.whole().settings.prices).is_some())
        };
        let (had_price, was_proposed) = (has_price(self), self.is_as_proposed());
        self.edit_settings(|settings| {
            let blank = Price { model: model.to_owned(), ..Price::default() };
            let mut price =
                settings.prices.iter().rfind(|price| price.model == model).unwrap_or(&blank).clone();
            change(&mut price);
            price.source.clear();
            settings.prices.retain(|price| price.model != model);
            settings.prices.extend((price != blank).then_some(price));
        })?;
        match !had_price && has_price(self) {
            true if was_proposed => self.split_by_model(),
            true if self.is_left_out(model) => self.add_model(model, true),
            _ => Ok(()),
        }
    }

    /// Gives a model a workload of its own: on an API at its price, or else on GPUs.
    pub fn add_model(&mut self, model: &str, is_bought: bool) -> Result<(), ParamError> {
        self.edit_settings(|settings| {
            let entry = proposal::of_models(model, &[model]);
            settings.workloads.push(if is_bought { proposal::by_the_token(entry, settings) } else { entry });
        })
    }

    /// Whether it lists workloads, and none of them takes this model.
    pub fn is_left_out(&self, model: &str) -> bool {
        let takes = |filter: &[String]| filter.is_empty() || filter.iter().any(|name| name == model);
        let filters = &self.survey().filters;
        !filters.is_empty() && !filters.iter().any(|usage| takes(&usage.models))
    }

    /// The prices of models that the list does not have stay.
    pub fn back_to_list_prices(&mut self) -> Result<(), ParamError> {
        let listed: Vec<String> = self
            .models()
            .iter()
            .filter(|model| model.listed.is_some())
            .map(|model| model.name.clone())
            .collect();
        self.edit_settings(|settings| settings.prices.retain(|price| !listed.contains(&price.model)))
    }
}
