//! The quarterly review: how new usage differs from the demand that a plan was made for.

use super::{
    Change, Headline, changes,
    headlines::{Measure, further_headlines, headlines},
    inputs::describe_demand,
};
use crate::engine::demand::usage::is_same_usage;
use crate::{
    engine::{
        demand::{Load, day::DAY_S},
        scenario::Scenario,
        stats::{Ranked, ratio},
        study::evaluator::Outcome,
        words,
        workload::Workload,
    },
    explain::answer::{headline, verdict_label},
};

#[derive(Debug, Clone, PartialEq)]
pub struct Drift {
    pub then: String,
    pub now: String,
    /// What moved, what the old fleet now costs and misses, and what a new plan would be.
    pub findings: [String; 3],
    pub demand: Vec<Change>,
    pub plan: Vec<Change>,
}

impl Drift {
    /// Whether `now` holds other usage than that which `then` was made from.
    pub fn exists(then: &Scenario, now: &Scenario) -> bool {
        !then.profile.as_deref().zip(now.profile.as_deref()).is_some_and(|(old, new)| is_same_usage(old, new))
    }

    /// From the plan then, the plan now, and the outcome of the old design on the new workload.
    pub fn between(
        (old, then): (&Workload, &Outcome),
        (new, now): (&Workload, &Outcome),
        kept: &Outcome,
    ) -> Self {
        let findings = [
            format!(
                "Tokens a day {}, and the need of a busy window {}.",
                movement(daily_load(old).tokens(), daily_load(new).tokens()),
                movement(busy_gpus(old), busy_gpus(new)),
            ),
            format!(
                "The fleet planned then ({} reserved, {} with burst) would now cost {} a month against {}. {}: {} of \
                 requests would be slow or fail, against {}.",
                words::count(then.design.fleet.reserved_gpus as f64),
                words::count(then.design.fleet.max_gpus as f64),
                words::money(kept.cost.per_month),
                words::money(then.cost.per_month),
                verdict_label(kept.verdict),
                words::percent(kept.missed_share),
                words::percent(then.missed_share),
            ),
            format!("The plan for the new usage: {}", headline(new, now)),
        ];
        Self {
            then: describe_demand(&old.scenario),
            now: describe_demand(&new.scenario),
            findings,
            demand: changes(&demand_figures(old), &demand_figures(new)),
            plan: changes(&plan_figures(old, then), &plan_figures(new, now)),
        }
    }
}

fn daily_load(workload: &Workload) -> Load {
    workload.windows.rate() * DAY_S
}

fn busy_gpus(workload: &Workload) -> f64 {
    workload.need.ranked.percentile(95.0) * f64::from(workload.settings().deployment.gpus())
}

fn plan_figures(workload: &Workload, outcome: &Outcome) -> Vec<Headline> {
    [headlines(workload, outcome), further_headlines(workload, outcome)].concat()
}

fn demand_figures(workload: &Workload) -> Vec<Headline> {
    let (day, minutes) = (daily_load(workload), f64::from(workload.windows.timeline.step_s) / 60.0);
    let tokens = Ranked::new(workload.windows.counted_loads().map(|load| load.tokens() / minutes));
    let on_gpus = workload.need.cache.as_ref().map(|_| workload.need.mix.cached_share());
    let cached_share = on_gpus.unwrap_or(ratio(day.cached_input_tokens, day.input_tokens));
    vec![
        Headline::new("Requests a day", Measure::Amount, day.requests),
        Headline::new("Tokens a day", Measure::Amount, day.tokens()),
        Headline::new("Prompt tokens a request", Measure::Amount, ratio(day.input_tokens, day.requests)),
        Headline::new("Answer tokens a request", Measure::Amount, ratio(day.output_tokens, day.requests)),
        Headline::new("Prompts cached", Measure::Share, cached_share),
        Headline::new("Tokens a minute at P95", Measure::Amount, tokens.percentile(95.0)),
        Headline::new("Peak over mean", Measure::Times, workload.windows.peak_over_mean()),
    ]
}

fn movement(before: f64, after: f64) -> String {
    match ratio(after, before) {
        _ if before == 0.0 && after > 0.0 => "rose from nothing".to_owned(),
        factor if before == 0.0 || (factor - 1.0).abs() < 0.005 => "stayed level".to_owned(),
        factor @ ..1.0 => format!("fell by {}", words::percent(1.0 - factor)),
        factor @ ..3.0 => format!("rose by {}", words::percent(factor - 1.0)),
        factor => format!("rose to {}", words::times(factor)),
    }
}
