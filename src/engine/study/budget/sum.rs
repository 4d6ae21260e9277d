//! The budgets of several workloads as one.

use super::{
    ledger::{Budget, Month, Placed},
    unit_orders::UnitOrder,
};
use crate::engine::{
    design::Design,
    stats::{ratio, sort_by},
    verdict::Verdict,
};

/// One workload's budget.
pub struct Part<'a> {
    pub name: &'a str,
    pub budget: &'a Budget,
    /// In month 1. It weighs the figures that are shares.
    pub requests_per_s: f64,
}

/// Over the months that all of them have. Each order's offer is named after its workload. The sum is only for showing,
/// since the rules of its months' designs are the first workload's.
pub fn sum(parts: &[Part]) -> Budget {
    if let [only] = parts {
        return only.budget.clone();
    }
    let (mut placed, mut unit_orders) = (Vec::new(), Vec::new());
    for Part { name, budget, .. } in parts {
        let named = |offer: &str| format!("{offer} ({name})");
        placed.extend(budget.placed.iter().map(|it| Placed { offer: named(&it.offer), ..it.clone() }));
        unit_orders
            .extend(budget.unit_orders.iter().map(|it| UnitOrder { offer: named(&it.offer), ..it.clone() }));
    }
    sort_by(&mut placed, |a, b| a.contract.first_month.cmp(&b.contract.first_month));
    sort_by(&mut unit_orders, |a, b| a.first_month.cmp(&b.first_month));
    let budgets = || parts.iter().map(|part| part.budget);
    let requests: f64 = parts.iter().map(|part| part.requests_per_s).sum();
    let months = budgets().map(|it| it.planned.len()).min().unwrap_or(0);
    Budget {
        planned: (0..months).map(|index| month(parts, index)).collect(),
        placed,
        unit_orders,
        shown_months: budgets().map(|it| it.shown_months).min().unwrap_or(0),
        calibration: None,
        growth_per_month: parts
            .iter()
            .map(|it| it.budget.growth_per_month * ratio(it.requests_per_s, requests))
            .sum(),
        start_days: budgets().map(|it| it.start_days).fold(0.0, f64::max),
    }
}

fn month(parts: &[Part], index: usize) -> Month {
    let each = || parts.iter().map(|part| &part.budget.planned[index]);
    let by_requests = |of: fn(&Month) -> f64| {
        each().zip(parts).map(|(month, part)| of(month) * part.requests_per_s).sum::<f64>()
    };
    let (first, level) =
        (parts[0].budget.planned[index], ratio(by_requests(|it| it.level), by_requests(|_| 1.0)));
    Month {
        month: first.month,
        level: if level > 0.0 { level } else { first.level },
        reserved_gpus: each().map(|month| month.reserved_gpus).sum(),
        design: Design { fleet: each().map(|month| month.design.fleet).sum(), ..first.design },
        bill: each().map(|month| month.bill).sum(),
        cash: each().fold(0.0, |sum, month| sum + month.cash),
        missed_share: ratio(by_requests(|it| it.level * it.missed_share), by_requests(|it| it.level)),
        verdict: Verdict::worst(each().map(|month| month.verdict)),
    }
}
