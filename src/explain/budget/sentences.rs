//! What to sign and when, what it comes to, and what could go wrong.

use jiff::civil::DateTime;

use crate::{
    engine::{
        contracts::{Contract, MONTH_DAYS, Market},
        demand::{Clock, day::DAY_S},
        scenario::{
            Settings,
            contracts::{Held, LIST_OFFER},
            settings::MOST_LEVEL,
        },
        study::{
            budget::{Budget, Month, Outlook, Placed},
            growth::{Growth, Projection},
            other_hardware::OtherHardware,
        },
        verdict::Verdict,
        words::{self, count, money, percent, plural},
        workload::Workload,
    },
    explain::{
        headroom, provisioned,
        typed::{typed_money, typed_percent},
    },
};

const MONTH_NAMES: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// `Sign 24 H100s for a year now, and 16 more by 1 Jun 2027.`
pub fn signing(settings: &Settings, budget: &Budget) -> String {
    let has_units = budget.months().iter().any(|month| !month.design.fleet.provisioned.is_none());
    match provisioned::signing(settings, budget) {
        Some(units) if budget.orders().is_empty() => units,
        Some(units) => format!("{} {units}", signing_gpus(settings, budget)),
        None if has_units && budget.orders().is_empty() => {
            "Sign nothing more: what you hold is enough.".to_owned()
        }
        None => signing_gpus(settings, budget),
    }
}

fn signing_gpus(settings: &Settings, budget: &Budget) -> String {
    let gpus = |gpus: u64| plural(gpus as f64, settings.deployment.gpu());
    let (now, later): (Vec<&Placed>, Vec<&Placed>) =
        budget.orders().iter().partition(|order| order.order_in_days < 0.5);
    let described = |order: &&Placed| {
        format!("{} for {}{}", gpus(order.contract.gpus), term(order.contract.months), on_offer(order))
    };
    let first = now.iter().map(described).collect::<Vec<_>>().join(" and ");
    let Some(next) = later.iter().min_by(|a, b| a.order_in_days.total_cmp(&b.order_in_days)) else {
        return match (now.is_empty(), settings.held.is_empty()) {
            (true, true) => "There is nothing to sign: all of this is paid for as it is used.".to_owned(),
            (true, false) => {
                "Sign nothing more: what you hold is enough, with the rest paid for as it is used.".to_owned()
            }
            (false, _) => format!("Sign {first} now."),
        };
    };
    let (more, when) = (later.iter().map(|order| order.contract.gpus).sum(), by_when(next.order_in_days));
    let spread = match later.len() {
        1 => when,
        orders => format!("in {orders} orders, the first {when}"),
    };
    match now.is_empty() {
        true => format!("Sign nothing now, and {} {spread}.", gpus(more)),
        false => format!("Sign {first} now, and {} more {spread}.", count(more as f64)),
    }
}

pub(super) fn term(months: u32) -> String {
    match months {
        1 => "a month".to_owned(),
        12 => "a year".to_owned(),
        _ if months.is_multiple_of(12) => plural((months / 12).into(), "year"),
        _ => plural(months.into(), "month"),
    }
}

fn on_offer(order: &Placed) -> String {
    if order.offer == LIST_OFFER { String::new() } else { format!(" ({})", order.offer) }
}

/// The day so many days from today as `2027-06-01`, if today is known.
pub fn order_date(days: f64) -> Option<String> {
    day_after(days).map(|day| day.date().to_string())
}

fn day_after(days: f64) -> Option<DateTime> {
    Clock::utc().local(headroom::today_s()? + days.max(0.0).floor() * DAY_S)
}

pub(super) fn by_when(days: f64) -> String {
    match day_after(days) {
        _ if days < 0.5 => "now".to_owned(),
        Some(day) => format!("by {} {} {}", day.day(), MONTH_NAMES[day.month() as usize - 1], day.year()),
        None => format!("within {}", plural(days.floor(), "day")),
    }
}

/// What month 1 is bound to, and for how long.
pub fn commitment(settings: &Settings, budget: &Budget) -> String {
    let units = |month: &Month| provisioned::commitment(settings, month.design.fleet.provisioned);
    let Some(first) =
        budget.months().first().filter(|month| month.reserved_gpus > 0 || !units(month).is_empty())
    else {
        return "None in month 1. All of its cost follows the use.".to_owned();
    };
    let gpus = |gpus: u64| plural(gpus as f64, settings.deployment.gpu());
    let ordered = budget.orders().iter().filter(|order| order.contract.first_month == 1).map(|order| {
        let (contract, term) = (order.contract, plural(order.contract.months.into(), "month"));
        let prepaid = match contract.prepaid_share * contract.total() {
            0.0 => String::new(),
            prepaid => format!(", of which {} at the start", money(prepaid)),
        };
        format!(
            "{} at {} a month for {term}: {} in all{prepaid}, used or not.",
            gpus(contract.gpus),
            money(contract.per_month()),
            money(contract.total())
        )
    });
    let held = || settings.held.iter().map(Contract::held);
    let holding = (!settings.held.is_empty()).then(|| {
        format!(
            "You hold {} at {} a month.",
            gpus(held().map(|it| it.gpus).sum()),
            money(held().map(|it| it.per_month()).sum())
        )
    });
    let rest = Some(first.bill.total() - first.bill.reserved - first.bill.provisioned - first.bill.staff)
        .filter(|rest| *rest >= 0.5);
    let rest = rest.map(|rest| format!("Another {} a month follows the use.", money(rest)));
    holding.into_iter().chain(ordered).chain(units(first)).chain(rest).collect::<Vec<_>>().join(" ")
}

/// The total, how the months run, and what is owed afterwards.
pub fn summary(budget: &Budget) -> String {
    let [first, .., last] = budget.months() else {
        return format!("The one month costs {}.{}", money(budget.total()), owed(budget));
    };
    let run = match (money(first.bill.total()), money(last.bill.total())) {
        (each, _) if budget.months().iter().all(|month| money(month.bill.total()) == each) => {
            format!("{each} each")
        }
        (from, to) => format!("from {from} to {to}"),
    };
    let growth = match budget.growth_per_month {
        0.0 => String::new(),
        rate => format!(", with demand {}", headroom::trend(rate).to_lowercase()),
    };
    format!("{} months cost {}, {run}{growth}.{}", last.month, money(budget.total()), owed(budget))
}

fn owed(budget: &Budget) -> String {
    match budget.owed_after() {
        0.0 => String::new(),
        owed => format!(" The orders cost another {} after month {}.", money(owed), budget.months().len()),
    }
}

/// For each contract that is held and ends within the budget, what follows it.
pub fn endings(settings: &Settings, budget: &Budget) -> Vec<String> {
    let ending = |held: &Held| {
        let contract = Contract::held(held);
        let after = budget.months().get(contract.months as usize)?;
        let name = if held.name.trim().is_empty() { "The contract" } else { held.name.trim() };
        let next: Vec<&Placed> =
            budget.orders().iter().filter(|order| order.contract.first_month == after.month).collect();
        let decision = match next.iter().map(|order| order.order_in_days).reduce(f64::min) {
            Some(days) => {
                let gpus: u64 = next.iter().map(|order| order.contract.gpus).sum();
                format!("Order {} {} to follow it.", count(gpus as f64), by_when(days))
            }
            None => "Let it go: no order starts then.".to_owned(),
        };
        Some(format!(
            "{name} for {} ends after month {}. {decision}",
            plural(contract.gpus as f64, settings.deployment.gpu()),
            contract.months
        ))
    };
    settings.held.iter().filter_map(ending).collect()
}

/// The quotes that lost, so that a reader sees that they were weighed. Those for other hardware are compared apart.
pub fn unused_offers(settings: &Settings, budget: &Budget) -> Option<String> {
    let quotes = Market::new(settings).quotes;
    let is_used = |name: &str| name == LIST_OFFER || budget.orders().iter().any(|order| order.offer == name);
    let unused: Vec<String> = quotes
        .iter()
        .filter(|quote| !is_used(&quote.name))
        .map(|quote| {
            format!(
                "{} ({} at {} a GPU-hour)",
                quote.name,
                term(quote.months),
                typed_money(quote.per_gpu_hour)
            )
        })
        .collect();
    (!unused.is_empty()).then(|| format!("No order uses {}.", unused.join(" or ")))
}

/// `month 4`, `months 2 to 5 and 9`.
pub(super) fn month_list(months: &[u32]) -> String {
    let run = |run: &[u32]| match run {
        [first, .., last] => format!("{first} to {last}"),
        _ => run.iter().map(u32::to_string).collect(),
    };
    let runs: Vec<String> = months.chunk_by(|a, b| a + 1 == *b).map(run).collect();
    format!("month{} {}", if months.len() == 1 { "" } else { "s" }, runs.join(" and "))
}

/// Later months that miss the target, and growth that passes the limit.
pub fn warnings(settings: &Settings, budget: &Budget) -> Vec<String> {
    let (market, mut warnings) = (Market::new(settings), Vec::new());
    let soonest = market
        .quotes
        .iter()
        .map(|quote| 1.0 + (-market.days_to_order(quote, 1) / MONTH_DAYS).ceil())
        .fold(f64::MAX, f64::min);
    let missed: Vec<&Month> =
        budget.months().iter().filter(|month| month.verdict == Verdict::Misses).collect();
    let is_all_as_first =
        missed.len() == budget.months().len() && missed.iter().all(|month| month.level == 1.0);
    if let Some(worst) =
        missed.iter().max_by(|a, b| a.missed_share.total_cmp(&b.missed_share)).filter(|_| !is_all_as_first)
    {
        let fleet = &settings.reopened().fleet;
        let has_open_units = settings.reopened().provisioned().any(|(_, _, terms)| terms.is_open());
        let why = match missed[0].month {
            _ if settings.weighs_only_units() && has_open_units => {
                "More units do not help. Check the gateway and the providers' speed.".to_owned()
            }
            _ if settings.weighs_only_units() => {
                "The units are fixed or have no price. Leave them to the search to have them follow the demand.".to_owned()
            }
            month if f64::from(month) < soonest => format!(
                "No offer can arrive before month {soonest}. Find a quicker one, allow burst GPUs, or add an API."
            ),
            _ if fleet.reserved_replicas.is_some() || fleet.reserved_percentile.is_some() => {
                "The fleet is fixed. Leave it to the search to have it follow the demand.".to_owned()
            }
            _ => "More reserved GPUs do not help. Check the gateway, the providers' limits and the hardware."
                .to_owned(),
        };
        warnings.push(format!(
            "The target is missed in {}. In month {}, {} of requests are slow or fail, where {} may. {why}",
            month_list(&missed.iter().map(|month| month.month).collect::<Vec<_>>()),
            worst.month,
            percent(worst.missed_share),
            typed_percent(settings.target.allowed_missed_share()),
        ));
    }
    let future = Projection::new(settings, budget.growth_per_month);
    if let Some(month) = (1..=settings.budget.months.max(12)).find(|month| future.level(*month) >= MOST_LEVEL)
    {
        warnings.push(format!(
            "At this growth, demand passes {} times today's in month {month}, the most that is planned for, and is held there. Type a growth that can last.",
            count(MOST_LEVEL),
        ));
    }
    warnings
}

pub fn assumptions(workload: &Workload) -> Vec<String> {
    let (settings, growth) = (workload.settings(), Growth::of(workload));
    let more_or_less = |per_month: f64| if per_month < 0.0 { "less" } else { "more" };
    let later = match growth {
        Growth::Typed { per_month: 0.0 } => "Later months have no growth.".to_owned(),
        Growth::Typed { per_month } => {
            format!(
                "Each later month has {} {}, as typed.",
                typed_percent(per_month.abs()),
                more_or_less(per_month)
            )
        }
        Growth::Fitted { per_month, weeks, .. } => {
            format!(
                "Each later month has {} {}, as fitted to {weeks} weeks.",
                percent(per_month.abs()),
                more_or_less(per_month)
            )
        }
        _ => "It shows no trend, so later months have no growth.".to_owned(),
    };
    let mut all = vec![format!(
        "Month 1 is 730 hours like the {} of demand. {later}",
        words::duration(workload.demand.known_s())
    )];
    all.extend(settings.runway.steps.iter().map(|step| {
        let name = if step.name.trim().is_empty() { "A step" } else { step.name.trim() };
        format!("{name} adds {} to the demand from month {}.", typed_percent(step.adds), step.month)
    }));
    let start_days = Market::new(settings).start_days;
    if start_days >= 0.5 && (growth.expected() != 0.0 || !settings.held.is_empty()) {
        all.push(format!("Month 1 begins in {}, when the first order could be ready. Growth and held contracts count from then.", plural(start_days, "day")));
    }
    all.extend(settings.fleet.spot.as_ref().map(|spot| {
        format!(
            "Spot GPUs can always be had, and are taken back one replica at a time, with {} of notice.",
            words::duration(spot.notice_s)
        )
    }));
    all
}

/// What a wrong forecast does to the schedule.
pub fn outlook(outlook: &Outlook) -> String {
    let [low, _, high] = &outlook.ways[0].cases;
    let [slower, _, faster] = outlook.growth.map(percent);
    let if_high = match high.extra {
        Some(extra) => format!("they cost {} more than the right ones", money(extra.max(0.0).round())),
        None => format!(
            "{} miss{} the target unless you order more",
            month_list(&high.months_missed),
            if high.months_missed.len() == 1 { "es" } else { "" }
        ),
    };
    format!(
        "At {slower} growth a month, these orders strand {} of GPUs. At {faster}, {if_high}.",
        money(low.stranded.round())
    )
}

/// Whether other hardware would cost less.
pub fn other_hardware(own: &Budget, others: &[OtherHardware]) -> String {
    let passing = others.iter().filter(|other| other.answer.passes());
    match passing.min_by(|a, b| a.total().total_cmp(&b.total())) {
        Some(best) if best.total() < own.total() => {
            format!(
                "{} costs {} less over the budget. Choose it as the hardware to plan on it.",
                best.deployment.label(),
                money(own.total() - best.total())
            )
        }
        Some(best) => format!(
            "The plan's own hardware costs least. The next is {}, at {} more.",
            best.deployment.label(),
            money(best.total() - own.total())
        ),
        None => "No other hardware on offer meets the target.".to_owned(),
    }
}
