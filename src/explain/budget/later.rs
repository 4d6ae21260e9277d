//! The months after the first: whether they meet the target, and when the plan next needs an order.

use super::sentences::{by_when, month_list};
use crate::{
    engine::{
        contracts::MONTH_DAYS,
        study::{budget::Budget, runway::Runway},
        verdict::Verdict,
        workload::Workload,
    },
    explain::headroom,
};

/// The first order that is not for month 1.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct NextOrder {
    /// The month in which it starts to serve.
    pub month: u32,
    /// From now until it must be placed.
    pub in_days: f64,
}

impl NextOrder {
    /// `by 1 Jun 2027`.
    pub fn due(self) -> String {
        by_when(self.in_days)
    }
}

/// Whether a later month has other demand or another fleet, so that month 1's verdict does not speak for it.
pub fn changes_after_month_one(budget: &Budget) -> bool {
    budget.months().windows(2).any(|pair| (pair[0].level, pair[0].design) != (pair[1].level, pair[1].design))
}

/// What is known of the speed after month 1. `None` if every month is like the first.
pub fn later_months(budget: &Budget) -> Option<String> {
    let later = budget.months().get(1..).filter(|_| changes_after_month_one(budget))?;
    let missed: Vec<u32> =
        later.iter().filter(|it| it.verdict == Verdict::Misses).map(|it| it.month).collect();
    let finding = match missed.is_empty() {
        true => "none of them misses the target".to_owned(),
        false => format!("the target is missed in {}", month_list(&missed)),
    };
    Some(format!("That is month 1. Later months are not simulated: by the flow model, {finding}."))
}

pub fn next_order(budget: &Budget) -> Option<NextOrder> {
    let gpus = budget
        .orders()
        .iter()
        .map(|it| NextOrder { month: it.contract.first_month, in_days: it.order_in_days });
    let units = budget
        .unit_orders()
        .map(|it| NextOrder { month: it.first_month, in_days: budget.days_to(it.first_month) });
    gpus.chain(units).filter(|order| order.month > 1).min_by(|a, b| a.in_days.total_cmp(&b.in_days))
}

/// The first month that misses the target, if month 1 does not and the ceiling is not reached before it.
///
/// Requests queue well before a fleet is full, so under growth this usually comes months ahead of the ceiling.
pub fn first_miss(budget: &Budget, runway: &Runway) -> Option<u32> {
    let month = budget.months().iter().find(|month| month.verdict == Verdict::Misses)?.month;
    let ceiling_days = runway.runs_out().and_then(|crossing| crossing.in_days);
    (month > 1 && ceiling_days.is_none_or(|days| f64::from(month - 1) * MONTH_DAYS < days)).then_some(month)
}

/// When to order. The budget's own dates come first, since the ceiling's date is later than any that is safe.
pub fn runway(workload: &Workload, budget: &Budget, runway: &Runway) -> String {
    let ceiling =
        runway.runs_out().and_then(|crossing| crossing.in_days).map(|days| headroom::by_day(workload, days));
    match (first_miss(budget, runway), next_order(budget), ceiling) {
        (Some(month), _, ceiling) => format!(
            "The target is missed from month {month}{}. Order {} to have more capacity by then.",
            ceiling.map(|when| format!(", before the ceiling is reached {when}")).unwrap_or_default(),
            by_when(budget.days_to(month) - workload.settings().runway.lead_time_days),
        ),
        (None, Some(order), _) => {
            format!("The next order is due {}, for month {}.", order.due(), order.month)
        }
        (None, None, _) => headroom::order(workload, runway),
    }
}
