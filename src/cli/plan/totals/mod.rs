//! What `loadline plan` says of all workloads together.

mod json;
mod shared;
mod text;

use loadline::{
    engine::study::{
        customers::{Margins, margins as margins_of_one},
        totals::{Planned, margins_of},
    },
    explain::workloads,
};
use serde_json::json;

use self::shared::{Shared, assumptions};
use super::customers;
use crate::{json::with, opened::Opened, output::Output, usage::models};

/// Each customer pays once, and costs what they do in every workload that was asked for.
pub fn margins(opened: &Opened, all: &[Planned]) -> Option<Margins> {
    match all {
        [only] if !only.unit.is_pool() => margins_of_one(only.workload, &only.answer.outcome),
        _ => margins_of(&opened.split.whole, all),
    }
}

/// Completes the output, which has the largest workload's details unless it is the text for several.
pub fn add(
    output: &mut Output,
    opened: &Opened,
    all: &[Planned],
    margins: Option<&Margins>,
    check: bool,
    as_json: bool,
) {
    let shared = if opened.is_several() { Shared::of(all) } else { Shared::default() };
    let left_out = if opened.chosen.len() == opened.split.units.len() {
        workloads::unpriced(&opened.coverage)
    } else {
        String::new()
    };
    if as_json {
        let fields = match opened.is_several() {
            true => json::totals(opened, all, &shared, check),
            false => {
                json!({ "answer": format!("{}{left_out}", output.json["answer"].as_str().unwrap_or_default()) })
            }
        };
        output.json = with(std::mem::take(&mut output.json), fields);
        output.json["pricing"] =
            margins.map(|margins| customers::pricing(&opened.split.whole.settings, margins)).into();
        output.json["customers"] = customers::each(margins);
        output.json["assumptions"] = assumptions(opened, all).into();
        output.json["workloads"] = all
            .iter()
            .enumerate()
            .flat_map(|(index, it)| json::members(it, shared.hosting.get(index)))
            .collect();
        return;
    }
    let whole = &opened.split.whole;
    if opened.is_several() {
        output.text = text::text(opened, all, &shared, margins, check);
    } else {
        output.text = output.text.replacen('\n', &format!("{left_out}\n"), 1);
    }
    output.text += &whole
        .profile
        .as_ref()
        .map(|profile| models::text(&profile.models, &whole.settings.prices))
        .unwrap_or_default();
}
