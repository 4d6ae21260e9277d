//! What a link tells whoever has it.

use super::tenant_names;
use crate::{
    engine::{scenario::Scenario, words},
    explain::compare::describe_demand,
};

/// A line for each kind of thing in the link of `scenario`.
pub fn reveals(scenario: &Scenario, with_tenant_names: bool) -> Vec<String> {
    let settings = &scenario.settings;
    let mut lines =
        vec![format!("Every input: prices, discounts and the speed of {}.", settings.deployment.label())];
    if settings.business.arr > 0.0 {
        lines.push(format!(
            "Your yearly revenue ({}), margin and churn.",
            words::money(settings.business.arr)
        ));
    }
    if !settings.business.plans.is_empty() {
        lines.push("Your plans' names and prices, and so each plan's revenue and margin.".to_owned());
    }
    if let Some(roster) = scenario.profile.as_ref().and_then(|usage| usage.customers.as_ref()) {
        lines.push(match roster.accounts.iter().any(|account| !account.name.is_empty()) {
            true => "Your customers by name, each with their plan, usage and revenue.".to_owned(),
            false => format!(
                "Your customers' usage and revenue in {}, with no names.",
                words::plural(roster.accounts.len() as f64, "group")
            ),
        });
    }
    lines.push(match &scenario.profile {
        Some(usage) => format!(
            "Your requests and tokens for every {}, and the file's name: {}.",
            words::duration(usage.timeline.step_s.into()),
            describe_demand(scenario),
        ),
        None => "Your estimate of demand, with the names of its features.".to_owned(),
    });
    if scenario.profile.as_ref().is_some_and(|usage| usage.sharing.is_some()) {
        lines.push("How much your prompts repeat, as a summary with no session or block in it.".to_owned());
    }
    if let Some(models) =
        scenario.profile.as_ref().map(|usage| &usage.models).filter(|models| !models.is_empty())
    {
        let billed = if models.iter().any(|model| model.billed_cost.is_some()) {
            ", and what you were billed"
        } else {
            ""
        };
        lines.push(format!(
            "The names and tokens of {}{billed}.",
            words::plural(models.len() as f64, "model")
        ));
    }
    if !settings.workloads.is_empty() {
        let names: Vec<String> =
            (0..settings.workloads.len()).map(|index| settings.workload_name(index)).collect();
        lines.push(format!("The names and filters of your workloads: {}.", names.join(", ")));
    }
    let filters = [&settings.usage.models[..], &settings.usage.features].concat();
    if !filters.is_empty() {
        lines.push(format!("The models and features that you chose: {}.", filters.join(", ")));
    }
    let names = tenant_names(scenario);
    match (names.len(), with_tenant_names) {
        (0, _) => {}
        (_, true) => lines.push(format!("The shares and names of these tenants: {}.", names.join(", "))),
        (count, false) => {
            lines.push(format!(
                "The share of {}, by number and not by name.",
                words::plural(count as f64, "tenant")
            ));
        }
    }
    lines
}
