//! The four figures beside the answer: cost, target, worst alert, and when capacity runs out.

use loadline::engine::plan::{Plan, Resource, Severity};

use crate::prelude::*;

pub fn all() -> Vec<Figure> {
    let plan = app().plan.read();
    let ceiling = plan.ceiling();
    vec![cost(&plan), target(&plan), alert(&plan, ceiling.as_ref()), runs_out(&plan, ceiling.as_ref())]
}

fn cost(plan: &Plan) -> Figure {
    let (cost, fleet) = (plan.cost, &plan.settings.fleet);
    let price = words::money(fleet.on_demand_per_gpu_hour);
    let reserved = words::plural(plan.fleet.reserved_gpus as f64, "GPU");
    let parts = [
        (
            format!(
                "Reserved: {reserved} × 730 h × {price}, less {}",
                words::percent(fleet.reserved_discount)
            ),
            cost.reserved_per_month,
        ),
        (
            format!("Burst: {} GPU-hours × {price}", words::count(cost.burst_gpu_hours_per_month)),
            cost.burst_per_month,
        ),
        (
            format!("API: {} of requests at the providers' prices", words::percent(plan.shares.api)),
            cost.api_per_month,
        ),
        ("Work sent to a batch API or a smaller model".to_owned(), cost.diverted_per_month),
        ("Staff".to_owned(), cost.staff_per_month),
    ];
    let steps = parts.into_iter().filter(|(_, amount)| *amount > 0.0);
    let total = format!(
        "In all {} a month × 12 = {} a year.",
        words::money(cost.per_month),
        words::money(cost.per_year)
    );
    Figure::new("Cost a year", words::money(cost.per_year))
        .note(format!("{} a million tokens", words::money(plan.cost_per_million_tokens())))
        .arithmetic(
            steps.map(|(part, amount)| format!("{part} = {} a month.", words::money(amount))).chain([total]),
        )
}

fn target(plan: &Plan) -> Figure {
    let (value, tone) = if plan.meets_target() { ("Met", Tone::Good) } else { ("Missed", Tone::Bad) };
    Figure::new("Speed target", value).tone(tone)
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
        .note(format!("{} of capacity in use", words::percent(ceiling.today)))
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
    let steps = [today, runway.growth.describe()];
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
        .arithmetic(steps.into_iter().chain([format!("Use reaches 100%: {date}.")]))
}
