//! A scenario that is ready to plan, and running a command on each of its workloads.

use loadline::{
    engine::{
        demand::usage::Usage,
        design::Design,
        scenario::{Scenario, Settings},
        split::{Split, Unit, coverage::Coverage},
        workload::Workload,
    },
    explain::workloads,
};
use serde_json::json;

use crate::{
    json::{sum, with},
    output::{Output, Result},
};

pub struct Opened {
    pub split: Split,
    pub coverage: Coverage,
    /// The units that were asked for, each with its place among all.
    pub chosen: Vec<(usize, Workload)>,
    pub warnings: Vec<String>,
    /// The usage files' rows, before any plan's rate limit.
    pub rows: Option<Usage>,
}

impl Opened {
    /// Whether the output is of several workloads, which may be one pool.
    pub fn is_several(&self) -> bool {
        self.chosen.len() > 1 || self.unit(0).is_pool()
    }

    /// Of the chosen ones, by its place among them.
    pub fn unit(&self, index: usize) -> &Unit {
        &self.split.units[self.chosen[index].0]
    }

    pub fn may_run_gpus(&self) -> bool {
        self.chosen
            .iter()
            .any(|(_, workload)| Design::fixed(workload).is_none_or(|design| design.fleet.max_gpus > 0))
    }

    /// The whole scenario, with each chosen unit's changed by `change`, which is given its place among them.
    pub fn with(&self, change: impl Fn(usize, &Scenario) -> Scenario) -> Result<Scenario> {
        let changed: Vec<Settings> =
            (0..self.chosen.len()).map(|index| change(index, &self.unit(index).scenario).settings).collect();
        Ok(self
            .split
            .edited(&self.chosen.iter().map(|(place, _)| *place).zip(&changed).collect::<Vec<_>>())?)
    }

    /// Warnings about one of the chosen, which say so where there are several.
    pub fn about(&self, index: usize, warnings: Vec<String>) -> Vec<String> {
        let name = &self.unit(index).name;
        warnings
            .into_iter()
            .map(|text| if self.chosen.len() > 1 { format!("{name}: {text}") } else { text })
            .collect()
    }

    /// Runs a command on each. The JSON has every result under `workloads`, and at its top level that of the one with
    /// most tokens, in which the fields that are `summed` are totals.
    pub fn each(&self, summed: &[&str], mut run: impl FnMut(&Workload) -> Result<Output>) -> Result<Output> {
        let mut whole = Output { warnings: self.warnings.clone(), ..Output::default() };
        let mut results = Vec::new();
        for (index, (_, workload)) in self.chosen.iter().enumerate() {
            let output = run(workload)?;
            whole.warnings.extend(self.about(index, output.warnings));
            whole.check_failed |= output.check_failed;
            if self.chosen.len() == 1 {
                return Ok(Output { text: output.text, json: output.json, ..whole });
            }
            whole.text +=
                &format!("== {} ==\n{}\n\n", workloads::title(self.unit(index)), output.text.trim_end());
            results.push(with(json!({ "name": self.unit(index).name }), output.json));
        }
        let tokens = |index: &usize| self.chosen[*index].1.tokens_per_month();
        whole.json =
            results[(0..results.len()).max_by(|a, b| tokens(a).total_cmp(&tokens(b))).unwrap_or(0)].clone();
        whole.json["detail_of"] =
            whole.json.as_object_mut().and_then(|fields| fields.shift_remove("name")).into();
        for field in summed {
            whole.json[field] = results.iter().map(|result| result[field].clone()).reduce(sum).into();
        }
        whole.json["workloads"] = results.into();
        Ok(whole)
    }
}
