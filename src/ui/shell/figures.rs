//! The four figures beside the answer: cost, target, worst alert, and the next order or when capacity runs out.

use loadline::{
    engine::study::{
        headroom::{Resource, Severity, ceiling},
        runway::runway,
        totals::Totals,
    },
    explain::{arithmetic, budget, capitalised, headroom},
};

use crate::{prelude::*, state::Overview};

const COST: &str = "Cost a year";
const TARGET: &str = "Speed target";
const ALERT: &str = "Headroom alert";
const RUNS_OUT: &str = "Capacity runs out";

pub fn figures() -> impl IntoView {
    let all = || {
        let one = settling().shown().filter(|_| !overview().is_several.get());
        let figures = one.map(|plan| {
            let ceiling = ceiling(&plan.workload, plan.fleet());
            [cost(&plan), target(&plan), alert(&plan, ceiling.as_ref()), runs_out(&plan, ceiling.as_ref())]
        });
        let waiting = || [COST, TARGET, ALERT, RUNS_OUT].map(|label| Figure::new(label, "–"));
        Vec::from(figures.or_else(|| overview().shown.get().map(|all| of_all(&all))).unwrap_or_else(waiting))
    };
    view! { <Stats figures=all /> }
}

/// The total cost, and for each other figure that of the workload which fares worst.
fn of_all(overview: &Overview) -> [Figure; 4] {
    let (all, plans) = (overview.planned(), &overview.plans);
    let totals = Totals::of(&all);
    let ceilings: Vec<Option<Resource>> =
        plans.iter().map(|plan| ceiling(&plan.workload, plan.fleet())).collect();
    let worst = |badness: &dyn Fn(usize) -> f64| {
        (0..plans.len()).rev().max_by(|a, b| badness(*a).total_cmp(&badness(*b))).unwrap_or(0)
    };
    let of = |place: usize, is_named: bool, figure: Figure| match is_named {
        true => Figure { note: format!("{}: {}", all[place].unit.name, figure.note), ..figure },
        false => figure,
    };
    let slowest = worst(&|place| match plans[place].outcome() {
        _ if !plans[place].answer.is_settled => 3.0,
        outcome => outcome.judged_share + f64::from(u8::from(outcome.verdict == totals.verdict)),
    });
    let fullest = worst(&|place| ceilings[place].as_ref().map_or(-1.0, |ceiling| ceiling.today));
    let soonest = worst(&|place| urgency(&plans[place], ceilings[place].as_ref()));
    [
        Figure::new(COST, words::money(totals.cost.per_year))
            .note(cost_note(totals.budget.growth_per_month, totals.cost_per_million_tokens()))
            .arithmetic(explain::workloads::arithmetic(&all)),
        of(
            slowest,
            plans[slowest].outcome().judged_share > 0.0 && plans[slowest].answer.is_settled,
            target(&plans[slowest]),
        ),
        of(fullest, ceilings[fullest].is_some(), alert(&plans[fullest], ceilings[fullest].as_ref())),
        of(soonest, ceilings[soonest].is_some(), runs_out(&plans[soonest], ceilings[soonest].as_ref())),
    ]
}

/// Higher for the plan that needs attention sooner. Plans with no date come last, the fullest first.
fn urgency(plan: &Plan, ceiling: Option<&Resource>) -> f64 {
    let (found, runway) = (&plan.answer.budget, runway(&plan.workload, ceiling));
    let days = budget::first_miss(found, &runway)
        .map(|month| found.days_to(month) - plan.settings().runway.lead_time_days)
        .or(budget::next_order(found).map(|order| order.in_days))
        .or(runway.runs_out().and_then(|crossing| crossing.in_days));
    days.map_or(ceiling.map_or(f64::MIN, |ceiling| ceiling.today - 1e6), |days| -days)
}

fn cost(plan: &Plan) -> Figure {
    let outcome = plan.outcome();
    Figure::new(COST, words::money(outcome.cost.per_year))
        .note(cost_note(plan.answer.budget.growth_per_month, outcome.cost_per_million_tokens(&plan.workload)))
        .arithmetic(arithmetic::cost(&plan.workload, outcome))
}

fn cost_note(growth_per_month: f64, per_million_tokens: f64) -> String {
    match growth_per_month {
        0.0 => format!("{} a million tokens", words::money(per_million_tokens)),
        rate => headroom::trend(rate),
    }
}

/// The quick figure gives no verdict, since the confirmed one might take it back.
fn target(plan: &Plan) -> Figure {
    let (outcome, target) = (plan.outcome(), &plan.settings().target);
    let allowed = words::percent(target.allowed_missed_share());
    if !plan.answer.is_settled {
        return Figure::new(TARGET, "Checking…").note(format!("{allowed} may be slow"));
    }
    let label =
        if budget::changes_after_month_one(&plan.answer.budget) { "Speed target, month 1" } else { TARGET };
    Figure::new(label, explain::answer::verdict_word(outcome.verdict))
        .tone(Tone::of(outcome.verdict))
        .note(format!("{} slow; {allowed} may be", words::percent(outcome.judged_share)))
        .arithmetic([
            explain::answer::target(target),
            explain::answer::verdict_with_later_months(plan.settings(), &plan.answer),
        ])
}

fn alert(plan: &Plan, ceiling: Option<&Resource>) -> Figure {
    let Some(ceiling) = ceiling else {
        return Figure::new(ALERT, "None")
            .note("No API limits are given")
            .arithmetic([headroom::summary(None)]);
    };
    let tone = match ceiling.severity {
        None => Tone::Good,
        Some(Severity::Watch | Severity::Order) => Tone::Warn,
        Some(Severity::Urgent) => Tone::Bad,
    };
    let alerts = &plan.settings().alerts;
    let levels =
        Severity::ALL.map(|it| format!("{} at {}", it.label(), explain::typed_percent(it.level(alerts))));
    Figure::new(ALERT, ceiling.severity.map_or("None", Severity::label))
        .tone(tone)
        .note(headroom::capacity_used(ceiling.today))
        .arithmetic([
            "Capacity is all that the plan can serve: reserved GPUs, the burst cap and the providers' limits.".to_owned(),
            "Today's use is that of a busy window: the 95th percentile of the last 14 days.".to_owned(),
            format!("The alerts are {}.", levels.join(", ")),
            headroom::summary(Some(ceiling)),
        ])
}

fn runs_out(plan: &Plan, ceiling: Option<&Resource>) -> Figure {
    let runway = runway(&plan.workload, ceiling);
    let found = &plan.answer.budget;
    let today = ceiling.map(|ceiling| {
        format!("In busy windows today, {}.", headroom::capacity_used(ceiling.today).to_lowercase())
    });
    let steps = today
        .into_iter()
        .chain([headroom::growth(runway.growth), budget::runway(&plan.workload, found, &runway)]);
    // The ceiling's date is later than any that is safe, so the budget's own dates go before it.
    if let Some(month) = budget::first_miss(found, &runway).filter(|_| plan.answer.is_settled) {
        return Figure::new(RUNS_OUT, format!("In month {month}"))
            .tone(Tone::Warn)
            .note("The target is missed")
            .arithmetic(steps);
    }
    if let Some(order) = budget::next_order(found) {
        let due = order.due();
        return Figure::new("Next order due", capitalised(due.trim_start_matches("by ")))
            .note(format!("To serve from month {}", order.month))
            .arithmetic(steps);
    }
    let Some(crossing) = runway.runs_out() else {
        return Figure::new(RUNS_OUT, "No limit").note("Enter the API's limits");
    };
    let trend = runway.growth.rates().map(|[_, rate, _]| headroom::trend(rate));
    let Some(days) = crossing.in_days else {
        let (value, note) =
            trend.map_or(("Unknown", "No trend to go by".to_owned()), |note| ("After 5 years", note));
        return Figure::new(RUNS_OUT, value).note(note).arithmetic(steps);
    };
    let date = headroom::day_after_demand(&plan.workload, days);
    let (date, is_past) =
        date.strip_suffix(headroom::PAST).map_or((date.as_str(), false), |date| (date, true));
    let tone = match crossing.order_in_days {
        _ if days == 0.0 => Tone::Bad,
        Some(order_days) if is_past || order_days <= 0.0 => Tone::Warn,
        _ => Tone::Plain,
    };
    let note = match days {
        0.0 => "Demand is over it".to_owned(),
        _ if is_past => "Past: open newer usage".to_owned(),
        _ => "It slows down before that".to_owned(),
    };
    Figure::new(RUNS_OUT, capitalised(date)).tone(tone).note(note).arithmetic(steps)
}
