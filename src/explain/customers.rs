//! Margins by plan and by customer, in sentences and tables.

use super::{
    text::{Rows, table},
    typed::{typed_money, typed_percent},
};
use crate::engine::{
    scenario::{
        Scenario, Settings,
        pricing::{PricePlan, plan_named},
    },
    stats::ratio,
    study::customers::{BreakEven, CustomerMargin, Margins, PlanMargin, Suggestion, Sums},
    words::{compact, count, money, number, percent, plural, times},
    workload::customers::unapplied_limit,
};

const DASH: &str = "–";
const MOST_NAMES: usize = 5;

pub fn plan_name(margins: &Margins, plan: usize) -> String {
    let row = &margins.plans[plan];
    called(&row.name, row.terms.is_some().then_some(plan))
}

/// A plan's name, or a stand-in if it has none. `place` is its index in `business.plans`, if it is there.
pub(super) fn called(name: &str, place: Option<usize>) -> String {
    match (name, place) {
        ("", Some(place)) => format!("Plan {}", place + 1),
        ("", None) => "No plan".to_owned(),
        _ => name.to_owned(),
    }
}

pub fn customer_name(margins: &Margins, customer: &CustomerMargin) -> String {
    match (margins.name(customer), ratio(customer.sums.customers, margins.multiple)) {
        ("", 0.0) => "Usage with no customer".to_owned(),
        ("", ..1.5) => "One customer".to_owned(),
        ("", _) => format!("Each of {}", plural(customer.sums.customers, "customer")),
        (name, _) => name.to_owned(),
    }
}

/// `Base $200 with 50M tokens, then $3 a million`.
pub fn terms(plan: &PricePlan) -> String {
    let (price, overage) = (typed_money(plan.price_per_month), typed_money(plan.overage_per_million));
    let bill = match plan {
        _ if plan.is_free() => "Free".to_owned(),
        PricePlan { overage_per_million: 0.0, .. } => format!("Flat {price}"),
        PricePlan { included_tokens: 0.0, .. } => format!("Base {price} and {overage} a million tokens"),
        _ => format!("Base {price} with {} tokens, then {overage} a million", compact(plan.included_tokens)),
    };
    let limit = plan.tokens_per_minute.map(|limit| format!("; up to {} tokens a minute", compact(limit)));
    bill + &limit.unwrap_or_default() + if plan.priority { "; served first" } else { "" }
}

/// The margin of all customers together.
pub fn finding(margins: &Margins) -> String {
    let total = margins.total;
    let (customers, cost) = (plural(total.customers, "customer"), money(total.cost));
    match total.margin_share() {
        None => format!(
            "Serving {customers} costs {cost} a month. No plan has a price yet, so there is no margin."
        ),
        Some(share) => format!(
            "Revenue from {customers} is {} a month, and serving them costs {cost}: a {} of {}, or {}.",
            money(total.revenue),
            if share < 0.0 { "loss" } else { "margin" },
            money(total.margin().abs()),
            percent(share.abs()),
        ),
    }
}

/// Whether the prices survive the heaviest customers.
pub fn losses(margins: &Margins) -> String {
    let (paying, lost) = (margins.of(|it| it.revenue > 0.0), margins.of(Sums::is_at_loss));
    let free = margins.of(|it| it.revenue == 0.0);
    let of_paying = match lost.customers {
        _ if paying.customers == 0.0 => return String::new(),
        0.0 => "Every paying customer covers their cost.".to_owned(),
        customers => format!(
            "{} of {} {} served at a loss, of {} a month in all. They use {} of the tokens and bring {} of the revenue.",
            count(customers),
            plural(paying.customers, "paying customer"),
            if customers.round() == 1.0 { "is" } else { "are" },
            money(-lost.margin()),
            percent(ratio(lost.tokens, margins.total.tokens)),
            percent(ratio(lost.revenue, margins.total.revenue)),
        ),
    };
    match free.cost {
        0.0 => of_paying,
        cost if free.customers == 0.0 => {
            format!("{of_paying} Usage that names no customer costs {}.", money(cost))
        }
        cost => format!(
            "{of_paying} Serving {} with no revenue costs {}.",
            plural(free.customers, "customer"),
            money(cost)
        ),
    }
}

/// The paying customer who loses most. `ranked` runs from the best to the worst.
pub fn worst(margins: &Margins, ranked: &[&CustomerMargin]) -> String {
    let Some(worst) = ranked.iter().rfind(|it| it.sums.is_at_loss()) else { return String::new() };
    let name = Some(margins.name(worst)).filter(|name| !name.is_empty()).map(|name| format!(", {name},"));
    let (each, plan) = (worst.sums.each(), plan_name(margins, worst.plan));
    format!(
        "The worst{} pays {} on {plan} and costs {}.",
        name.unwrap_or_default(),
        money(each.revenue),
        money(each.cost)
    )
}

/// How the cost is shared out, with the amounts.
pub fn rule(margins: &Margins) -> String {
    let shares = margins.shares;
    let parts = [
        (shares.by_tokens, "API cost goes by each customer's own tokens"),
        (shares.by_replica_time, "GPU cost goes by the replica time that each customer uses"),
        (shares.by_peak, "the capacity held for the peak goes to those who cause the peak"),
    ];
    let parts: Vec<String> = parts
        .iter()
        .filter(|(cost, _)| *cost > 0.0)
        .map(|(cost, by)| format!("{by} ({})", money(*cost)))
        .collect();
    match parts.split_last() {
        None => "The plan costs nothing.".to_owned(),
        Some((only, [])) => format!("{only}."),
        Some((last, first)) => format!(
            "{}, and {last}. Together that is the plan's {} a month.",
            first.join(", "),
            money(margins.total.cost)
        ),
    }
}

/// What the figures take for granted.
pub fn assumptions(settings: &Settings, margins: &Margins) -> Vec<String> {
    let plans = &settings.business.plans;
    let listed: f64 = margins.plans.iter().map(|plan| plan.listed).sum();
    let responding = plans.iter().filter(|plan| plan.elasticity > 0.0).map(|plan| {
        let (price, customers) =
            (typed_money(plan.price_today_per_month.unwrap_or_default()), times(plan.response()));
        format!(
            "{} has {customers} the customers that it has at {price}, by your elasticity of {}.",
            plan.name,
            number(plan.elasticity)
        )
    });
    let given: f64 = plans.iter().filter_map(|plan| plan.share).sum();
    let all = [
        margins.is_estimate.then(|| "No file names the customers, so their number on each plan and the spread of their usage are estimates. Open usage with a tenant column for the real ones.".to_owned()),
        (margins.is_estimate && given > 1.0 + 1e-9).then(|| format!("The plans' shares add up to {}, so they are scaled to 100%.", percent(given))),
        margins.is_grouped().then(|| "A link holds customers in groups. Each plan's margin is kept, and the figures for single customers are approximate until the usage is opened again.".to_owned()),
        (margins.multiple != 1.0).then(|| format!("Demand is scaled {}, which is taken as that many times the customers, each like one of today's.", times(margins.multiple))),
        (!(settings.usage.models.is_empty() && settings.usage.features.is_empty() || margins.is_estimate))
            .then(|| "A filter leaves some usage out of the cost, though customers are billed for all of it.".to_owned()),
        (listed > 0.0).then(|| format!("The customer list gives the revenue of {}, which no plan's price changes.", plural(listed, "customer"))),
        (margins.shares.by_replica_time > 0.0).then(|| "Reserved GPUs are paid for in any case, so a customer who leaves saves their cost only once the fleet shrinks.".to_owned()),
        plans.iter().all(|plan| plan.elasticity == 0.0).then(|| "Customers are taken to stay, and to use the same, whatever the price.".to_owned()),
        (settings.business.arr > 0.0 && margins.total.revenue > 0.0).then(|| format!(
            "Churn is weighed against the {} of yearly revenue that is typed, and not against the plans'.",
            money(settings.business.arr),
        )),
    ];
    all.into_iter().flatten().chain(responding).collect()
}

pub fn break_even(margins: &Margins, plan: &PlanMargin) -> String {
    match margins.break_even(plan).filter(|_| !plan.terms.as_ref().is_some_and(PricePlan::is_free)) {
        None => DASH.to_owned(),
        Some(BreakEven::Never) => "never".to_owned(),
        Some(BreakEven::Always) => "always".to_owned(),
        Some(BreakEven::Above(tokens)) => format!("{} tokens", compact(tokens)),
        Some(BreakEven::Between(from, to)) => format!("{} to {} tokens", compact(from), compact(to)),
    }
}

pub fn plan_rows(margins: &Margins) -> Rows {
    let row = |name: String, terms: String, sums: Sums, at_loss: f64, break_even: String| {
        let share = sums.margin_share().map_or(DASH.to_owned(), percent);
        let at_loss = if sums.revenue > 0.0 { count(at_loss) } else { DASH.to_owned() };
        [
            name,
            terms,
            count(sums.customers),
            money(sums.revenue),
            money(sums.cost),
            money(sums.margin()),
            share,
            at_loss,
            break_even,
        ]
    };
    let plans = margins.plans.iter().enumerate().map(|(index, plan)| {
        let unpriced = if plan.name.is_empty() { DASH } else { "Not among your plans" };
        let terms = plan.terms.as_ref().map_or(unpriced.to_owned(), terms);
        row(plan_name(margins, index), terms, plan.sums, plan.at_loss.customers, break_even(margins, plan))
    });
    let at_loss = margins.plans.iter().map(|plan| plan.at_loss.customers).sum();
    let all = (margins.plans.len() > 1)
        .then(|| row("All".to_owned(), String::new(), margins.total, at_loss, String::new()));
    table(
        ["Plan", "Terms", "Customers", "Revenue", "Cost", "Margin", "Of revenue", "At a loss", "Loses from"],
        plans.chain(all),
    )
}

/// Each for one customer.
pub fn customer_rows<'a>(margins: &Margins, customers: impl Iterator<Item = &'a CustomerMargin>) -> Rows {
    let row = |customer: &CustomerMargin| {
        let each = customer.sums.each();
        let [revenue, cost, margin] = [each.revenue, each.cost, each.margin()].map(money);
        [
            customer_name(margins, customer),
            plan_name(margins, customer.plan),
            compact(each.tokens),
            revenue,
            cost,
            margin,
        ]
    };
    table(["Customer", "Plan", "Tokens a month", "Revenue", "Cost", "Margin"], customers.map(row))
}

/// Every customer with every digit, for a spreadsheet.
pub fn exact_rows(margins: &Margins) -> Rows {
    let row = |customer: &CustomerMargin| {
        let sums = customer.sums;
        let [count, tokens, revenue, cost, margin] =
            [sums.customers, sums.tokens, sums.revenue, sums.cost, sums.margin()].map(|it| it.to_string());
        [
            margins.name(customer).to_owned(),
            plan_name(margins, customer.plan),
            count,
            tokens,
            revenue,
            cost,
            margin,
        ]
    };
    table(
        ["name", "plan", "count", "tokens", "revenue", "cost", "margin"],
        margins.ranked().into_iter().rev().map(row),
    )
}

/// Whom each rate limit touches, and how often.
pub fn limits(margins: &Margins) -> Vec<String> {
    let sentence = |(index, plan): (usize, &PlanMargin)| {
        let limited = plan.limited?;
        let limit = format!(
            "{}'s limit of {} tokens a minute",
            plan_name(margins, index),
            compact(limited.tokens_per_minute)
        );
        Some(match limited.customers {
            0.0 => format!("{limit} touches nobody."),
            customers => format!(
                "{limit} touches {} of its {}, each in {} a month on average, and refuses {} of the plan's tokens.",
                count(customers),
                plural(plan.sums.customers, "customer"),
                plural((limited.hours / customers).max(1.0), "hour"),
                percent(limited.refused_share),
            ),
        })
    };
    margins.plans.iter().enumerate().filter_map(sentence).collect()
}

/// A first sentence, and one for each plan that would change.
pub fn suggestion(margins: &Margins, target: f64, suggestion: &Suggestion) -> Vec<String> {
    let target = typed_percent(target);
    let (changes, total) = match suggestion {
        _ if margins.total.revenue == 0.0 => return Vec::new(),
        Suggestion::Reached => return vec![format!("These terms reach a margin of {target}.")],
        Suggestion::OutOfReach => {
            return vec![format!(
                "No overage reaches a margin of {target}, since too little of the usage is billed by a plan with a price."
            )];
        }
        Suggestion::Change(changes, total) => (changes, total),
    };
    let reached =
        Some(percent(total.margin_share().unwrap_or_default())).filter(|reached| *reached != target);
    let first = format!(
        "To reach a margin of {target} at the same prices and usage, add {} a month in overage{}.",
        money(total.revenue - margins.total.revenue),
        reached.map(|reached| format!(", which gives {reached}")).unwrap_or_default(),
    );
    let each = changes.iter().map(|terms| {
        format!(
            "{}: include {} tokens and charge {} a million beyond. That is paid by {} of its {}, at {} a month on average. A flat price that brings as much is {}.",
            plan_name(margins, terms.plan),
            compact(terms.included_tokens),
            typed_money(terms.overage_per_million),
            count(terms.paying),
            plural(margins.plans[terms.plan].sums.customers, "customer"),
            money(ratio(terms.overage_per_month, terms.paying)),
            money(terms.flat_per_month),
        )
    });
    [first].into_iter().chain(each).collect()
}

/// Says which of the plans that files name are not among the scenario's. With no plans at all, none is looked for.
pub fn unknown_plans<'a>(plans: &[PricePlan], named: impl Iterator<Item = &'a str>) -> Option<String> {
    let list = |names: Vec<&str>| {
        let quoted: Vec<String> = names.iter().take(MOST_NAMES).map(|name| format!("\"{name}\"")).collect();
        quoted.join(", ") + if names.len() > MOST_NAMES { " and more" } else { "" }
    };
    let unknown: Vec<&str> =
        named.filter(|name| !name.is_empty() && plan_named(plans, name).is_none()).collect();
    (!unknown.is_empty() && !plans.is_empty()).then(|| {
        format!(
            "The files put customers on {}, and your plans are {}. Correct the name in the file, or add a plan of that name (business.plans).",
            list(unknown),
            list(plans.iter().map(|plan| plan.name.as_str()).collect()),
        )
    })
}

/// For a scenario whose usage was totalled under other limits than its plans now have.
pub fn stale_limit(scenario: &Scenario) -> Option<String> {
    let plan = Some(unapplied_limit(scenario)?).filter(|name| !name.is_empty()).unwrap_or("the default plan");
    Some(format!(
        "The rate limit of {plan} is not the one that this usage was totalled under. A limit acts on the usage's rows, so open {} again.",
        scenario.profile.as_ref()?.source,
    ))
}

pub fn warnings(scenario: &Scenario) -> Vec<String> {
    let roster = scenario.profile.as_ref().and_then(|profile| profile.customers.as_ref());
    let named = roster.into_iter().flat_map(|roster| &roster.plans).map(|plan| plan.name.as_str());
    unknown_plans(&scenario.settings.business.plans, named).into_iter().chain(stale_limit(scenario)).collect()
}
