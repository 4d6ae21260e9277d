//! A table of customers with their plan, their revenue or both, as a billing system exports it.

use foldhash::{HashMap, HashSet};

use super::{
    field::Field,
    file::label_name,
    mapping::{Mapping, Role},
    problem::Problem,
    report::Remarks,
    rows::is_total,
    spelling::{has_word, is_among, squash},
    vocabulary::field,
};
use crate::{
    engine::{
        contracts::MONTH_DAYS,
        demand::usage::{Dimension, Labels, MAX_PLANS, Subscriber, Usage, assign_plans, name_key},
        words,
    },
    formats::text::{Decimal, Number, Table, is_blank},
};

/// Enough of a file to tell a list from usage.
pub const HEAD_BYTES: u64 = 16 << 10;
pub const MAX_BYTES: u64 = 64 << 20;
const MOST_TITLE_ROWS: usize = 12;
const MAX_REVENUE: f64 = 1e12;
const CUSTOMER_NAMES: &str = "name company companyname accountname accountid email customeremail id";
const PLAN_NAMES: &str = "tier subscription product productname package";
/// The earliest wins. Beside an MRR, a "revenue" may be that of a customer's whole life.
const REVENUE_WORDS: &str = "mrr revenue arr acv price amount fee";
const PERIOD_NAMES: &str =
    "interval billinginterval planinterval billingperiod billingcycle billingfrequency";
/// The months that an amount is for, by a word in its column's name or in its row's period.
const PERIODS: [(&str, f64); 4] = [
    ("mrr month monthly mo", 1.0),
    ("arr acv annual annually yearly year yr", 12.0),
    ("quarter quarterly", 3.0),
    ("week weekly", 7.0 / MONTH_DAYS),
];

struct Columns {
    /// The header's place among the rows.
    row: usize,
    /// Each that may hold the names that the usage has.
    customers: Vec<usize>,
    plan: Option<usize>,
    revenue: Option<usize>,
    /// How often the amount is billed.
    period: Option<usize>,
}

impl Columns {
    fn find(table: &Table) -> Option<Self> {
        table.rows.iter().take(MOST_TITLE_ROWS).enumerate().find_map(|(row, (_, names))| {
            let all = |holds: &dyn Fn(&str) -> bool| {
                (0..names.len()).filter(|it| holds(&names[*it])).collect::<Vec<_>>()
            };
            let of_kind = |wanted: Field, others: &str| {
                [all(&|name| field(name) == Some(wanted)), all(&|name| is_among(&squash(name), others))]
                    .concat()
            };
            let customers = of_kind(Field::Tenant, CUSTOMER_NAMES);
            let plan = of_kind(Field::Plan, PLAN_NAMES).first().copied();
            let revenue =
                REVENUE_WORDS.split(' ').find_map(|word| all(&|name| has_word(name, word)).first().copied());
            (!customers.is_empty() && plan.or(revenue).is_some()).then_some(Self {
                row,
                customers,
                plan,
                revenue,
                period: all(&|name| is_among(&squash(name), PERIOD_NAMES)).first().copied(),
            })
        })
    }
}

/// Whether text that begins so is a list, and not usage with a tenant and a plan in each row.
pub fn recognises(head: &[u8], mapping: &Mapping) -> bool {
    let head = String::from_utf8_lossy(&head[..head.len().min(HEAD_BYTES as usize)]);
    let table = Table::parse(&head).ok().filter(|_| !head.trim_start().starts_with(['{', '[']));
    let Some((columns, table)) = table.and_then(|table| Some((Columns::find(&table)?, table))) else {
        return false;
    };
    let (header, rows) = (&table.rows[columns.row].1, &table.rows[columns.row + 1..]);
    let is_mapped = |name: &String| {
        Role::COUNTS.into_iter().any(|role| mapping.columns(role).is_some_and(|it| it.contains(name)))
    };
    let has_times = header.iter().any(|name| field(name) == Some(Field::Time));
    let has_counts = header.iter().any(|name| field(name).is_some_and(Field::is_count) || is_mapped(name));
    let distinct = HashSet::from_iter(rows.iter().map(|(_, cells)| cells.get(columns.customers[0]))).len();
    // A bill's rows have a customer and an amount too, and go by date.
    let is_log = has_times && (mapping.rows.is_some() || columns.plan.is_none() && header.len() > 3);
    !(has_counts || is_log || header.len() > 2 && distinct * 2 <= rows.len() && rows.len() > 4)
}

/// Gives the usage's tenants their plans, by the list's text where there is one, and says what came of it.
pub(super) fn subscribe(
    usage: &mut Usage,
    list: Option<(&str, &str)>,
    remarks: &mut Remarks,
) -> Result<(), Problem> {
    let tenants = &usage.labels.names[Dimension::Tenant as usize];
    let listed = match list {
        Some(_) if !usage.labels.has(Dimension::Tenant) => {
            return Err(refusal(
                "lists customers, but the usage names none. Choose its tenant column first.",
            ));
        }
        Some((_, text)) => read(text, tenants)?,
        None => Vec::new(),
    };
    let (rows, named) = (tenants.len(), tenants.iter().filter(|name| *name != Labels::NONE).count());
    let changed = assign_plans(usage, &listed);
    let Some((file, _)) = list else {
        let customers = words::plural(changed as f64, "customer");
        remarks.notes.extend(
            (changed > 0).then(|| {
                format!("The plan changes for {customers}. The latest counts for the whole period.")
            }),
        );
        return Ok(());
    };
    let idle = usage.subscriptions.customers.len() - rows;
    if idle == listed.len() {
        return Err(refusal(
            "names no customer that the usage has. Give each the name or id that the usage's tenant column has.",
        ));
    }
    let unlisted = named.saturating_sub(listed.len() - idle);
    let remark = format!(
        "{file} lists {}, of whom {} used nothing. It leaves out {} of the usage.",
        words::plural(listed.len() as f64, "customer"),
        words::count(idle as f64),
        words::plural(unlisted as f64, "tenant"),
    );
    match usage.subscriptions.customers.get(rows).filter(|_| unlisted > 0) {
        Some(first) => remarks.warnings.push(format!(
            "{remark} Check whether the usage has another spelling of such names as \"{}\".",
            first.name
        )),
        None => remarks.notes.push(remark),
    }
    Ok(())
}

fn refusal(problem: impl Into<String>) -> Problem {
    Problem::Refused(problem.into())
}

/// Of several columns that name customers, the one with the most of `tenants` is read.
fn read(text: &str, tenants: &[String]) -> Result<Vec<Subscriber>, Problem> {
    let table = Table::parse(text)?;
    let columns = Columns::find(&table).ok_or_else(|| refusal("has no column of customers."))?;
    let header = &table.rows[columns.row].1;
    let is_aside = |cells: &[String]| {
        let is_note = cells.len() == 1 || cells[0].starts_with("# ");
        cells == header || is_total(&cells[0]) || is_note
    };
    let rows = || table.rows[columns.row + 1..].iter().filter(|(_, cells)| !is_aside(cells));
    let cell = |cells: &'_ [String], column: Option<usize>| -> String {
        column
            .and_then(|column| cells.get(column))
            .filter(|cell| !is_blank(cell))
            .cloned()
            .unwrap_or_default()
    };
    let name_in = |cells: &[String], column: usize| label_name(&header[column], &cell(cells, Some(column)));
    let known: HashSet<String> =
        tenants.iter().filter(|name| *name != Labels::NONE).map(|name| name_key(name)).collect();
    let matches = |column: &&usize| {
        rows().filter(|(_, cells)| known.contains(&name_key(&name_in(cells, **column)))).count()
    };
    let customer = columns.customers.iter().rev().max_by_key(matches).copied().unwrap_or_default();
    let amounts: Vec<String> =
        rows().map(|(_, cells)| without_currency(&cell(cells, columns.revenue))).collect();
    let decimal = Decimal::shown(amounts.iter().map(String::as_str), b';').unwrap_or(table.decimal);
    let revenue_name = columns.revenue.map_or("", |column| &header[column]);
    let (mut list, mut lines, mut plans) = (Vec::new(), HashMap::default(), HashSet::default());
    for ((line, cells), amount) in rows().zip(&amounts) {
        let refuse = |problem: String| Err(refusal(format!("line {line}: {problem}")));
        let (name, plan) = (name_in(cells, customer), columns.plan.map(|column| name_in(cells, column)));
        let (plan, written) =
            (plan.filter(|plan| plan != Labels::NONE).unwrap_or_default(), cell(cells, columns.revenue));
        let revenue = Number::parse(amount, decimal)
            .map(|number| number.value)
            .filter(|it| (0.0..=MAX_REVENUE).contains(it));
        let period = cell(cells, columns.period);
        let months = months_in(revenue_name).or_else(|| months_of(&period));
        if cells.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
            return refuse(
                "it has more cells than the header. Put a name or an amount with a comma in quotes."
                    .to_owned(),
            );
        } else if name == Labels::NONE {
            return refuse(format!(
                "column {} names no customer. Fill it in, or remove the row.",
                header[customer]
            ));
        } else if let Some(first) = lines.insert(name_key(&name), *line) {
            return refuse(format!(
                "\"{name}\" is listed twice, first on line {first}. Keep one row for each customer."
            ));
        } else if revenue.is_none() && !written.is_empty() {
            let written = label_name("", &written);
            return refuse(format!(
                "column {revenue_name}: \"{written}\" is not allowed. Give an amount of 0 or more, or none."
            ));
        } else if revenue.is_some() && months.is_none() {
            let period = label_name("", &period);
            return refuse(format!(
                "\"{period}\" is no billing period. Give month, quarter or year, or a column of MRR."
            ));
        } else if !plan.is_empty() && plans.insert(name_key(&plan)) && plans.len() > MAX_PLANS {
            return refuse(format!("\"{plan}\" is one plan too many. Merge them into at most {MAX_PLANS}."));
        }
        let revenue_per_month = revenue.zip(months).map(|(revenue, months)| revenue / months);
        list.push(Subscriber { name, plan, revenue_per_month });
    }
    if list.is_empty() { Err(refusal("lists no customers. Export it again.")) } else { Ok(list) }
}

fn months_in(name: &str) -> Option<f64> {
    PERIODS.into_iter().find(|(words, _)| has_word(name, words)).map(|(_, months)| months)
}

/// For a row's period, such as `year` or `3 months`. With none, an amount is a month's.
fn months_of(period: &str) -> Option<f64> {
    let unit = period.trim_start_matches(|mark: char| mark.is_ascii_digit());
    let count = period[..period.len() - unit.len()].parse().unwrap_or(1.0);
    let unit = if period.is_empty() { "month".to_owned() } else { squash(unit) };
    let known = PERIODS.into_iter().find(|(words, _)| is_among(unit.trim_end_matches('s'), words));
    known.map(|(_, months)| count * months).filter(|months| *months > 0.0)
}

fn without_currency(amount: &str) -> String {
    let bare = ["US$", "USD", "EUR", "GBP", "$", "€", "£"]
        .iter()
        .fold(amount.to_owned(), |text, sign| text.replace(sign, ""));
    bare.trim().to_owned()
}
