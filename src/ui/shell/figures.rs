//! The four figures beside the answer: cost, target, worst alert, and when capacity runs out.

use loadline::engine::{
    plan::{Plan, Resource, Severity},
    sim::Report,
};

use crate::prelude::*;

pub fn figures() -> impl IntoView {
    // Kept apart from the cost and the target, which also follow the simulation.
    let estimated = Memo::new(|_| {
        let plan = app().plan.read();
        let ceiling = plan.ceiling();
        [alert(&plan, ceiling.as_ref()), runs_out(&plan, ceiling.as_ref())]
    });
    let all = move || {
        let ([alert, runs_out], plan) = (estimated.get(), app().plan.read());
        vec![cost(&plan), target(&plan), alert, runs_out]
    };
    view! { <Stats figures=all /> }
}

fn cost(plan: &Plan) -> Figure {
    let simulated = app().simulation.fresh();
    let report = simulated.as_ref().map(|simulated| &simulated.report);
    let note = report.and_then(Report::cost_gap_in_brief);
    Figure::new("Cost a year", words::money(plan.cost.per_year))
        .note(
            note.unwrap_or_else(|| {
                format!("{} a million tokens", words::money(plan.cost_per_million_tokens()))
            }),
        )
        .arithmetic(plan.cost_arithmetic().into_iter().chain(report.and_then(Report::describe_cost_gap)))
}

/// The simulation decides. Until it has run on these inputs, the estimate speaks.
fn target(plan: &Plan) -> Figure {
    let target = &plan.settings.target;
    let verdict = |met| {
        let (value, tone) = if met { ("Met", Tone::Good) } else { ("Missed", Tone::Bad) };
        Figure::new("Speed target", value).tone(tone)
    };
    let mut steps = vec![
        format!(
            "The target: {} of requests get the first token of their answer within {}, and each next within {} on average.",
            words::percent(target.percentile / 100.0),
            words::duration(target.ttft_ms / 1e3),
            words::duration(target.tpot_ms / 1e3),
        ),
        format!(
            "The estimate, over the whole period, expects {} to miss it.",
            words::percent(plan.missed_share)
        ),
    ];
    let is_pending =
        |report: &Report| app().simulation.task.is_running() && plan.may_meet_target_despite(report);
    let Some(result) = app().simulation.fresh().filter(|result| !is_pending(&result.report)) else {
        let note = if app().simulation.task.is_running() {
            "Estimate; simulating…"
        } else {
            "Estimate; not simulated"
        };
        return verdict(plan.meets_target()).note(note).arithmetic(steps);
    };
    let report = &result.report;
    let period = if report.is_whole_period { "whole period" } else { "busiest stretch" };
    steps.push(format!(
        "The simulation ran {} over the {period}, {} from {}, and {} missed it.",
        words::plural(report.requests.offered as f64, "request"),
        words::duration(report.to_s - report.from_s),
        report.clock.instant(report.from_s),
        words::percent(report.missed_share),
    ));
    steps.extend(result.describe_overall());
    if result.meets_target() && !report.meets_target {
        return verdict(true).tone(Tone::Warn).note("Overall; not at the peak").arithmetic(steps);
    }
    let agree = report.meets_target == plan.meets_target();
    steps.extend((!agree).then(|| "The two disagree, and the simulation decides.".to_owned()));
    let note = match (agree, report.is_whole_period) {
        (false, _) => "The estimate disagrees",
        (true, true) => "Simulated throughout",
        (true, false) => "Simulated at the peak",
    };
    verdict(report.meets_target).note(note).arithmetic(steps)
}

fn alert(plan: &Plan, ceiling: Option<&Resource>) -> Figure {
    let figure = |value: &str| Figure::new("Headroom alert", value);
    let Some(ceiling) = ceiling else {
        return figure("None").note("An API has no limit").arithmetic([plan.headroom_summary(None)]);
    };
    let tone = match ceiling.severity {
        None => Tone::Good,
        Some(Severity::Watch | Severity::Order) => Tone::Warn,
        Some(Severity::Urgent) => Tone::Bad,
    };
    let levels = Severity::ALL
        .map(|it| format!("{} at {}", it.label(), words::percent(plan.settings.alerts.level(it))));
    figure(ceiling.severity.map_or("None", Severity::label))
        .tone(tone)
        .note(format!("{} of capacity used", words::percent(ceiling.today)))
        .arithmetic([
            "Capacity is all that the plan can serve: reserved GPUs, the burst cap and the providers' limits.".to_owned(),
            "Today's use is that of a busy window: the 95th percentile of the last 14 days.".to_owned(),
            format!("The alerts are {}.", levels.join(", ")),
            plan.headroom_summary(Some(ceiling)),
        ])
}

fn runs_out(plan: &Plan, ceiling: Option<&Resource>) -> Figure {
    let figure = |value: &str| Figure::new("Capacity runs out", value);
    let runway = plan.runway(ceiling);
    let (Some(crossing), Some(ceiling)) = (runway.runs_out(), ceiling) else {
        return figure("No limit").note("Enter the API's limits");
    };
    let today = format!("Busy windows use {} of capacity today.", words::percent(ceiling.today));
    let steps = [today, runway.growth.describe(), plan.describe_order(&runway)];
    let growth =
        runway.growth.rates().map(|[_, rate, _]| format!("Growing {} a month", words::percent(rate)));
    let Some(days) = crossing.in_days else {
        let (value, note) =
            growth.map_or(("Unknown", "No trend to go by".to_owned()), |note| ("After 5 years", note));
        return figure(value).note(note).arithmetic(steps);
    };
    let date = plan.day_after_demand(days);
    let is_late = crossing.order_in_days.is_some_and(|days| days <= 0.0);
    figure(&(date[..1].to_uppercase() + &date[1..]))
        .tone(if days == 0.0 {
            Tone::Bad
        } else if is_late {
            Tone::Warn
        } else {
            Tone::Plain
        })
        .note(growth.unwrap_or("Demand is over it".to_owned()))
        .arithmetic(steps)
}
