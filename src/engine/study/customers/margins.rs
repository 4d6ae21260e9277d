//! A month's revenue, cost and margin, by customer and by plan.

use std::sync::Arc;

use super::cost::{CostShares, costs};
use crate::engine::{
    demand::{
        day::MONTH_S,
        usage::{Limited, Roster},
    },
    scenario::{Scenario, pricing::PricePlan},
    stats::ratio,
    study::evaluator::Outcome,
    workload::{Workload, customers::CustomerBase},
};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Sums {
    pub customers: f64,
    pub tokens: f64,
    pub revenue: f64,
    pub cost: f64,
}

/// One of the roster's accounts, with all the customers that it stands for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CustomerMargin {
    /// An index into [`Margins::plans`].
    pub plan: usize,
    pub sums: Sums,
    /// Whether its revenue is the customer list's.
    pub is_listed: bool,
    account: usize,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct PlanMargin {
    /// Empty for the customers with no plan, and for a plan with no name.
    pub name: String,
    /// `None` for those customers, and for a plan that only the files name.
    pub terms: Option<PricePlan>,
    pub sums: Sums,
    /// Those who pay something, and less than they cost.
    pub at_loss: Sums,
    /// How many use more than is included, where that costs them, and how many pay what the customer list says.
    pub paying_overage: f64,
    pub listed: f64,
    /// With its hours as a month's.
    pub limited: Option<Limited>,
}

/// The tokens a month at which a customer's bill just covers their cost.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum BreakEven {
    /// The bill covers any usage.
    Never,
    /// Any usage is served at a loss.
    Always,
    Above(f64),
    /// Overage makes up for the loss at the second.
    Between(f64, f64),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Margins {
    /// The scenario's plans in their order, and then any other that someone is on.
    pub plans: Vec<PlanMargin>,
    /// By plan, and then from the largest down.
    pub customers: Vec<CustomerMargin>,
    pub total: Sums,
    pub shares: CostShares,
    pub is_estimate: bool,
    /// See [`CustomerBase::multiple`].
    pub multiple: f64,
    roster: Arc<Roster>,
}

impl Sums {
    pub fn margin(&self) -> f64 {
        self.revenue - self.cost
    }

    /// `None` with no revenue.
    pub fn margin_share(&self) -> Option<f64> {
        Some(self.margin() / self.revenue).filter(|share| share.is_finite())
    }

    /// Those of one customer. Rows that name no customer stay whole.
    pub fn each(&self) -> Self {
        let each = |amount: f64| if self.customers > 0.0 { amount / self.customers } else { amount };
        Self { customers: 1.0, tokens: each(self.tokens), revenue: each(self.revenue), cost: each(self.cost) }
    }

    /// The last bits of a sum are no loss.
    pub fn is_at_loss(&self) -> bool {
        self.revenue > 0.0 && self.cost > self.revenue * (1.0 + 1e-9)
    }

    pub fn add(&mut self, other: Self) {
        self.customers += other.customers;
        self.tokens += other.tokens;
        self.revenue += other.revenue;
        self.cost += other.cost;
    }
}

impl Margins {
    /// Empty for a group, and for a customer whom a link or an estimate does not name.
    pub fn name(&self, customer: &CustomerMargin) -> &str {
        &self.roster.accounts[customer.account].name
    }

    /// Whether some of the usage's customers are known only as groups or without a name, as in a link.
    pub fn is_grouped(&self) -> bool {
        !self.is_estimate && self.roster.accounts.iter().any(|account| account.name.is_empty())
    }

    /// From the customer with the best margin to the one with the worst.
    pub fn ranked(&self) -> Vec<&CustomerMargin> {
        let mut keyed: Vec<(f64, &CustomerMargin)> =
            self.customers.iter().map(|it| (it.sums.each().margin(), it)).collect();
        keyed.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.account.cmp(&b.1.account)));
        keyed.into_iter().map(|(_, customer)| customer).collect()
    }

    /// The sums of the customers who meet a condition.
    pub fn of(&self, holds: impl Fn(&Sums) -> bool) -> Sums {
        let mut all = Sums::default();
        self.customers.iter().filter(|it| holds(&it.sums)).for_each(|it| all.add(it.sums));
        all
    }

    /// What a token costs on a plan, or on all where it has no usage.
    pub fn cost_per_token(&self, plan: &PlanMargin) -> f64 {
        let sums = if plan.sums.tokens > 0.0 { plan.sums } else { self.total };
        ratio(sums.cost, sums.tokens)
    }

    /// For a customer whose tokens cost what the plan's do on average. `None` for a plan with no terms.
    pub fn break_even(&self, plan: &PlanMargin) -> Option<BreakEven> {
        let PricePlan { price_per_month: price, included_tokens: included, .. } = *plan.terms.as_ref()?;
        let (cost, overage) = (self.cost_per_token(plan), plan.terms.as_ref()?.overage_per_million / 1e6);
        // Past the included tokens, the bill meets the cost where price + overage × (tokens − included) = cost × tokens.
        let crossing = (price - overage * included) / (cost - overage);
        Some(match price >= cost * included {
            true if overage >= cost => BreakEven::Never,
            true if crossing > 0.0 => BreakEven::Above(crossing),
            false if overage > cost => BreakEven::Between(price / cost, crossing),
            false if price > 0.0 => BreakEven::Above(price / cost),
            _ => BreakEven::Always,
        })
    }
}

/// `None` where nothing says who the customers are.
pub fn margins(workload: &Workload, outcome: &Outcome) -> Option<Margins> {
    margins_of_all(&workload.scenario, &[(workload, CostShares::of(workload, outcome))])
}

/// Each customer pays once, and costs what they do in every workload of a `whole` scenario.
pub fn margins_of_all(whole: &Scenario, planned: &[(&Workload, CostShares)]) -> Option<Margins> {
    let tokens = || planned.iter().map(|(workload, _)| (workload.tokens_per_month(), &workload.scenario));
    let base = match tokens().max_by(|a, b| a.0.total_cmp(&b.0)).filter(|_| whole.profile.is_none()) {
        // Each workload has an estimate of its own, and the largest stands for the customers of all.
        Some((most, scenario)) => {
            let mut base = CustomerBase::of(scenario)?;
            base.billed_times = ratio(tokens().map(|(tokens, _)| tokens).sum(), most).max(1.0);
            base
        }
        None => CustomerBase::of(whole)?,
    };
    let (costs, shares) = costs(&base, planned);
    let (mut plans, rows) = plan_rows(&whole.settings.business.plans, &base);
    let (mut customers, mut total) = (Vec::with_capacity(base.roster.accounts.len()), Sums::default());
    for (index, account) in base.roster.accounts.iter().enumerate() {
        let (weight, is_listed) = (base.weight(account), base.listed_revenue(account).is_some());
        let sums = Sums {
            customers: account.count * weight,
            tokens: base.billed_tokens(account) * weight,
            revenue: base.revenue(account),
            cost: costs[index],
        };
        let row = if account.count > 0.0 { rows[account.plan] } else { plans.len() - 1 };
        let plan = &mut plans[row];
        let is_over = plan.terms.as_ref().is_some_and(|terms| terms.overage(sums.each().tokens) > 0.0);
        plan.sums.add(sums);
        plan.at_loss.add(if sums.is_at_loss() { sums } else { Sums::default() });
        plan.listed += if is_listed { sums.customers } else { 0.0 };
        plan.paying_overage += if is_over && !is_listed { sums.customers } else { 0.0 };
        total.add(sums);
        customers.push(CustomerMargin { plan: row, sums, is_listed, account: index });
    }
    if customers.iter().all(|customer| customer.plan + 1 < plans.len()) {
        plans.pop();
    }
    let CustomerBase { roster, is_estimate, multiple, .. } = base;
    Some(Margins { plans, customers, total, shares, is_estimate, multiple, roster })
}

/// Rows with no sums yet, of which the last is for those with no plan, and the row of each of the roster's plans.
fn plan_rows(terms: &[PricePlan], base: &CustomerBase) -> (Vec<PlanMargin>, Vec<usize>) {
    let row = |name: &String, terms| PlanMargin { name: name.clone(), terms, ..PlanMargin::default() };
    let mut plans: Vec<PlanMargin> = terms.iter().map(|plan| row(&plan.name, Some(plan.clone()))).collect();
    let mut rows: Vec<Option<usize>> = (0..base.roster.plans.len()).map(|plan| base.place_of(plan)).collect();
    for (used, place) in base
        .roster
        .plans
        .iter()
        .zip(&mut rows)
        .filter(|(used, place)| place.is_none() && !used.name.is_empty())
    {
        *place = Some(plans.len());
        plans.push(row(&used.name, None));
    }
    let rows: Vec<usize> = rows.into_iter().map(|place| place.unwrap_or(plans.len())).collect();
    plans.push(PlanMargin::default());
    // A default plan has two parts, its own customers and those with no plan, whose shares are weighed by tokens.
    let mut asked = vec![0.0; plans.len()];
    for (index, (used, row)) in base.roster.plans.iter().zip(&rows).enumerate() {
        let Some(part) = used.limited else { continue };
        let served: f64 =
            base.roster.accounts.iter().filter(|it| it.plan == index).map(|it| it.billed().tokens()).sum();
        let times = base.multiple * plans[*row].terms.as_ref().map_or(1.0, PricePlan::response);
        let (own, sum) =
            (ratio(served, 1.0 - part.refused_share), plans[*row].limited.get_or_insert_default());
        sum.tokens_per_minute = part.tokens_per_minute;
        sum.customers += part.customers * times;
        sum.hours += part.hours * times * ratio(MONTH_S, base.roster.known_s);
        sum.refused_share =
            ratio(sum.refused_share * asked[*row] + part.refused_share * own, asked[*row] + own);
        asked[*row] += own;
    }
    (plans, rows)
}
