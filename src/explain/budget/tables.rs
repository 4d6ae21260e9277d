//! The budget's tables. The first row of each is its header.

use super::sentences::{by_when, month_list, order_date, term};
use crate::{
    engine::{
        scenario::Settings,
        serving::provider::Units,
        stats::sort_by,
        study::{
            answer::Answer,
            budget::{Budget, Case, Month, Outlook, Placed, Signing, UnitOrder, Way},
            other_hardware::OtherHardware,
        },
        words::{self, count, money, percent},
    },
    explain::{
        text::{Rows, capitalised, table},
        typed::typed_money,
        verdict::verdict_word,
    },
};

pub fn order_rows(budget: &Budget) -> Rows {
    let row = |Placed { offer, contract, order_in_days }: &Placed| {
        let when = by_when(*order_in_days);
        [
            capitalised(&when),
            offer.clone(),
            count(contract.gpus as f64),
            words::plural(contract.months.into(), "month"),
            format!("{} to {}", contract.first_month, contract.last_month()),
            typed_money((contract.per_gpu_hour * 1e4).round() / 1e4),
            money(contract.total()),
        ]
    };
    let has_gpus = !budget.orders().is_empty();
    let of_units = |order: &UnitOrder| {
        let when = by_when(budget.days_to(order.first_month));
        [
            capitalised(&when),
            order.offer.clone(),
            units(order.units),
            words::plural(order.months.into(), "month"),
            format!("{} to {}", order.first_month, order.last_month()),
            if has_gpus { "–".to_owned() } else { money(order.per_month) },
            money(order.total()),
        ]
    };
    let [what, price] = match (budget.unit_orders().next(), has_gpus) {
        (None, _) => ["GPUs", "A GPU-hour"],
        (Some(_), true) => ["GPUs or units", "A GPU-hour"],
        (Some(_), false) => ["Units", "A month"],
    };
    let of_gpus = budget.orders().iter().map(|order| (order.contract.first_month, row(order)));
    let mut all: Vec<_> =
        of_gpus.chain(budget.unit_orders().map(|order| (order.first_month, of_units(order)))).collect();
    sort_by(&mut all, |a, b| a.0.cmp(&b.0));
    table(
        ["Order", "Offer", what, "Term", "Serves in months", price, "In all"],
        all.into_iter().map(|(_, row)| row),
    )
}

/// `110`, or `100 + 10` where output is bought apart.
fn units(units: Units) -> String {
    let output = (units.output_units > 0).then(|| format!(" + {}", count(units.output_units.into())));
    count(units.units.into()) + &output.unwrap_or_default()
}

fn has_units(budget: &Budget) -> bool {
    budget
        .months()
        .iter()
        .any(|month| month.bill.provisioned > 0.0 || !month.design.fleet.provisioned.is_none())
}

/// A column more before the one at `place`, if any month has provisioned throughput.
fn with_units(
    mut rows: Rows,
    budget: &Budget,
    place: usize,
    heading: &str,
    cell: impl Fn(&Month) -> String,
) -> Rows {
    if has_units(budget) {
        let cells = [heading.to_owned()].into_iter().chain(budget.months().iter().map(cell));
        rows.iter_mut().zip(cells).for_each(|(row, cell)| row.insert(place, cell));
    }
    rows
}

pub fn month_rows(budget: &Budget) -> Rows {
    let row = |month: &Month| {
        [
            month.month.to_string(),
            words::times(month.level),
            count(month.reserved_gpus as f64),
            count(month.design.fleet.max_gpus.max(month.reserved_gpus) as f64),
            money(month.bill.total()),
            percent(month.missed_share),
            verdict_word(month.verdict).to_owned(),
        ]
    };
    let rows = table(
        ["Month", "Demand", "Reserved GPUs", "With burst", "Cost", "Requests slow", "Speed target"],
        budget.months().iter().map(row),
    );
    let mut rows = with_units(rows, budget, 4, "Units", |month| {
        let bought = Vec::from(month.design.fleet.provisioned).into_iter().filter(|it| !it.is_none());
        Some(bought.map(units).collect::<Vec<_>>().join(", "))
            .filter(|it| !it.is_empty())
            .unwrap_or("0".to_owned())
    });
    let has_no_gpus = |month: &Month| month.reserved_gpus + month.design.fleet.max_gpus == 0;
    if has_units(budget) && budget.months().iter().all(has_no_gpus) {
        rows.iter_mut().for_each(|row| _ = row.drain(2..4));
    }
    rows
}

/// For a spreadsheet: a row for each month, with plain numbers.
pub fn ledger_rows(budget: &Budget) -> Rows {
    let cents = |amount: f64| format!("{amount:.2}");
    let row = |month: &Month| {
        let starting = || budget.orders().iter().filter(|order| order.contract.first_month == month.month);
        let described = |order: &Placed| {
            format!(
                "{} on {} for {}, {}",
                order.contract.gpus,
                order.offer,
                term(order.contract.months),
                by_when(order.order_in_days)
            )
        };
        let still_owed = budget.orders().iter().filter(|order| order.contract.first_month <= month.month);
        let units_starting = || budget.unit_orders().filter(|order| order.first_month == month.month);
        let units_described = |order: &UnitOrder| {
            format!("{} units of {} for {}", units(order.units), order.offer, term(order.months))
        };
        let units_owed = budget.unit_orders().filter(|order| order.first_month <= month.month);
        let units_owed = units_owed.fold(0.0, |sum, order| sum + order.cost_after(month.month));
        let units_committed = units_starting().fold(0.0, |sum, order| sum + order.total());
        [
            month.month.to_string(),
            order_date(budget.days_to(month.month)).unwrap_or_default(),
            format!("{:.4}", month.level),
            month.reserved_gpus.to_string(),
            cents(month.bill.reserved),
            cents(month.bill.burst),
            cents(month.bill.api),
            cents(month.bill.diverted),
            cents(month.bill.staff),
            cents(month.bill.total()),
            cents(month.cash),
            cents(starting().fold(units_committed, |sum, order| sum + order.contract.total())),
            cents(still_owed.fold(units_owed, |sum, order| sum + order.contract.cost_after(month.month))),
            format!("{:.5}", month.missed_share),
            verdict_word(month.verdict).to_owned(),
            starting()
                .map(described)
                .chain(units_starting().map(units_described))
                .collect::<Vec<_>>()
                .join(" and "),
        ]
    };
    let header = [
        "Month",
        "Begins",
        "Demand against month 1",
        "Reserved GPUs",
        "Reserved cost",
        "Burst cost",
        "API cost",
        "Diverted cost",
        "Staff cost",
        "Total cost",
        "Cash out",
        "Newly committed",
        "Cost of orders still to come",
        "Missed share",
        "Speed target",
        "Orders that start",
    ];
    let rows = table(header, budget.months().iter().map(row));
    with_units(rows, budget, 6, "Provisioned cost", |month| cents(month.bill.provisioned))
}

/// The expected growth comes first, and within each growth the schedule.
pub fn outlook_rows(outlook: &Outlook) -> Rows {
    let amount = |amount: Option<f64>| amount.filter(|amount| *amount >= 0.5).map_or("–".to_owned(), money);
    let row = |(case, growth): (usize, &str), way: &Way| {
        let Case { total, extra, stranded, months_missed } = &way.cases[case];
        let signing = match way.signing {
            Signing::AsScheduled => "As scheduled".to_owned(),
            Signing::EverythingNow => format!("All {} now", count(way.gpus_now as f64)),
            Signing::Nothing => "Nothing".to_owned(),
        };
        [
            format!("{growth}: {}", percent(outlook.growth[case])),
            signing,
            total.map_or("–".to_owned(), money),
            amount(*extra),
            amount(Some(*stranded)),
            amount(Some(way.owed_after)),
            if months_missed.is_empty() {
                "Met".to_owned()
            } else {
                format!("Missed in {}", month_list(months_missed))
            },
        ]
    };
    let cases = [(1, "Expected"), (0, "Low"), (2, "High")].into_iter();
    let body = cases.flat_map(|case| outlook.ways.iter().map(move |way| row(case, way)));
    table(["Growth a month", "Sign", "The budget", "Extra", "Stranded", "Owed after", "Speed target"], body)
}

pub fn hardware_rows(settings: &Settings, own: &Answer, others: &[OtherHardware]) -> Rows {
    let row = |name: String, found: &Answer, total: f64| {
        [
            name,
            count(found.outcome.design.fleet.reserved_gpus as f64),
            money(total),
            money(found.budget.owed_after()),
            verdict_word(found.outcome.verdict).to_owned(),
        ]
    };
    let other = |other: &OtherHardware| {
        row(
            format!("{} ({})", other.deployment.label(), other.offers.join(", ")),
            &other.answer,
            other.total(),
        )
    };
    let first = row(format!("{} (this plan)", settings.deployment.label()), own, own.budget.total());
    table(
        ["Hardware", "Reserved GPUs at first", "The budget", "Owed after", "Speed target"],
        [first].into_iter().chain(others.iter().map(other)),
    )
}
