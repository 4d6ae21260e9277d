//! Settings as a document of keys, which is how files, links, sliders and `--set` reach them.

use serde_json::Value;

use super::{
    Settings, contracts,
    entry::Entry,
    keys::{drop_rivals, put, states},
    pricing,
    root::MAX_WORKLOADS,
    sample::fill_from_sample,
    settings::MOST_LEVEL,
    upgrade::{fill_in_old_defaults, upgrade},
    workloads::check_workloads,
};
use crate::engine::{
    param::{self, Kind, ParamError},
    words,
};

impl Settings {
    /// Validates a document. What it leaves out is neutral, but for demand and hardware, which are
    /// then the sample's.
    pub fn from_document(document: Value) -> Result<Self, ParamError> {
        Self::filled(document)?.checked()
    }

    fn filled(document: Value) -> Result<Self, ParamError> {
        let mut settings = Self::as_written(document)?;
        fill_from_sample(&mut settings);
        Ok(settings)
    }

    /// Refuses keys that are each valid, and do not go together or lack another.
    pub fn checked(self) -> Result<Self, ParamError> {
        contracts::check(&self.held, &self.offers, &self.budget.orders, &self.deployment)?;
        check_workloads(&self)?;
        if let Some(spot) = &self.fleet.spot {
            let missing = |key: &str| {
                ParamError::new(key, "it is missing. Give your own figure, since they differ widely")
            };
            spot.per_gpu_hour.ok_or_else(|| missing("fleet.spot.per_gpu_hour"))?;
            spot.interruptions_per_hour.ok_or_else(|| missing("fleet.spot.interruptions_per_hour"))?;
        }
        let Some(month) = self.runway.month_past_limit(self.budget.months) else { return Ok(self) };
        let problem = format!(
            "by month {month} demand would be over {} times today's, the most that is planned for. Lower the growth, or budget for fewer months (budget.months)",
            words::count(MOST_LEVEL),
        );
        Err(ParamError::new("runway.growth_per_month", problem))
    }

    pub(super) fn as_written(mut document: Value) -> Result<Self, ParamError> {
        let workloads = Entry::take_all(&mut document, Self::TABLE, MAX_WORKLOADS)?;
        param::validate(Self::TABLE, &mut document)?;
        fill_in_old_defaults(&mut document);
        let mut settings: Self = serde_json::from_value(document)
            .map_err(|error| ParamError::new("scenario", error.to_string()))?;
        settings.workloads = workloads;
        settings.check_rivals()?;
        pricing::check(&settings.business.plans)?;
        upgrade(&mut settings);
        Ok(settings)
    }

    /// Two answers to one question are refused, since either choice between them would be a silent one.
    fn check_rivals(&self) -> Result<(), ParamError> {
        let Self { demand, deployment, .. } = self;
        if demand.quick.is_some() && demand.estimate.is_some() {
            return Err(ParamError::new("demand.quick", "demand.estimate is given too. Keep one of them"));
        }
        let sources = [deployment.step_ms.is_some(), deployment.flat.is_some(), deployment.specs.is_some()];
        if sources.into_iter().filter(|given| *given).count() > 1 {
            return Err(ParamError::new(
                "deployment",
                "it has more than one of step_ms, flat and specs. Keep one",
            ));
        }
        Ok(())
    }

    /// Every key; those that are left out are null.
    pub fn to_document(&self) -> Value {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// A copy with one dotted key changed. Null leaves the key out, or removes a list's item.
    /// Tables on the way are made with their defaults, as is the item just past a list's end.
    pub fn with(&self, key: &str, value: Value) -> Result<Self, ParamError> {
        self.edited(key, value)?.checked()
    }

    fn edited(&self, key: &str, value: Value) -> Result<Self, ParamError> {
        let mut document = self.to_document();
        // A fixed schedule belongs to the fleet that it was made for.
        if !value.is_null() || key.starts_with("fleet.") {
            drop_rivals(&mut document, key);
        }
        if let Some((index, own_key)) = of_workload(key) {
            let providers = document["providers"].clone();
            if let Some(entry) = document["workloads"].get_mut(index) {
                if own_key.starts_with("providers.") && !states(entry, "providers") {
                    entry["providers"] = providers;
                }
                if !value.is_null() || own_key.starts_with("fleet.") {
                    drop_rivals(entry, own_key);
                }
            } else if own_key.starts_with("providers.") {
                let problem = "there is no such workload yet. Give its name first";
                return Err(ParamError::new(key, problem));
            }
        }
        put(&mut document, key, value).map_err(|problem| ParamError::new(key, problem))?;
        let mut changed = Self::filled(document)?;
        if key.starts_with("deployment.step_ms") && changed.deployment.step_ms != self.deployment.step_ms {
            changed.deployment.benchmark.iter_mut().for_each(|benchmark| benchmark.edited = true);
        }
        Ok(changed)
    }

    /// Applies `KEY=VALUE` as typed on a command line. An empty value leaves the key out. A contract takes
    /// several, so call [`Self::checked`] after the last.
    pub fn with_assignment(&self, assignment: &str) -> Result<Self, ParamError> {
        let Some((key, text)) = assignment.split_once('=') else {
            return Err(ParamError::new(assignment, "a value is missing. Write KEY=VALUE"));
        };
        let key = key.trim().replace('[', ".").replace(']', "");
        let param = Self::TABLE.find(&key).or_else(|| Self::TABLE.find(of_workload(&key)?.1));
        let is_text = param.is_some_and(|param| matches!(param.kind, Kind::Text));
        let value = match text.trim().parse::<toml::Value>() {
            _ if text.trim().is_empty() => Value::Null,
            Ok(toml::Value::Float(number)) if !number.is_finite() => text.trim().into(),
            Ok(parsed) if !is_text || parsed.is_str() => serde_json::to_value(parsed).unwrap_or_default(),
            _ => text.trim().into(),
        };
        self.edited(&key, value)
    }
}

/// The workload and the key within it that `workloads.1.fleet.spare_replicas` names.
fn of_workload(key: &str) -> Option<(usize, &str)> {
    let (index, rest) = key.strip_prefix("workloads.")?.split_once('.')?;
    Some((index.parse().ok()?, rest))
}
