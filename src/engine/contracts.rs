//! Reserved GPUs: those that are signed for, and the terms on which more can be had. Months count from 1.

use super::{
    demand::day::{DAY_S, HOUR_S, MONTH_S},
    scenario::{
        Settings,
        contracts::{Held, LIST_OFFER, Offer, Order},
    },
};

pub const MONTH_HOURS: f64 = MONTH_S / HOUR_S;
pub const MONTH_DAYS: f64 = MONTH_S / DAY_S;

/// An offer for the plan's hardware, with what it leaves out filled in.
#[derive(Debug, Clone, PartialEq)]
pub struct Quote {
    pub name: String,
    pub months: u32,
    pub per_gpu_hour: f64,
    pub prepaid_share: f64,
    /// An order is a multiple of `step_gpus` and at least `least_gpus`, which is such a multiple itself.
    pub step_gpus: u64,
    pub least_gpus: u64,
    pub lead_days: f64,
}

impl Quote {
    fn new(settings: &Settings, name: String, offer: &Offer) -> Self {
        let (fleet, replica) = (&settings.fleet, u64::from(settings.deployment.gpus()));
        let node = u64::from(offer.gpus_per_node.or(fleet.gpus_per_node).unwrap_or(1));
        let step_gpus = if replica.is_multiple_of(node) { replica } else { node };
        Self {
            name,
            months: offer.months.unwrap_or(fleet.term_months),
            per_gpu_hour: offer
                .per_gpu_hour
                .unwrap_or(fleet.on_demand_per_gpu_hour * (1.0 - fleet.reserved_discount)),
            prepaid_share: offer.prepaid_share,
            step_gpus,
            least_gpus: offer.min_gpus.max(1).next_multiple_of(step_gpus),
            lead_days: offer.lead_time_days.unwrap_or(settings.runway.lead_time_days),
        }
    }

    /// The list price less the discount.
    fn at_list_price(settings: &Settings) -> Self {
        Self::new(settings, LIST_OFFER.to_owned(), &Offer::default())
    }

    /// The smallest order that holds so many.
    pub fn size_for(&self, gpus: u64) -> u64 {
        gpus.max(self.least_gpus).next_multiple_of(self.step_gpus)
    }

    pub fn contract(&self, first_month: u32, gpus: u64) -> Contract {
        let Self { months, per_gpu_hour, prepaid_share, .. } = *self;
        Contract { first_month, months, gpus, per_gpu_hour, prepaid_share }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Contract {
    pub first_month: u32,
    pub months: u32,
    pub gpus: u64,
    pub per_gpu_hour: f64,
    pub prepaid_share: f64,
}

impl Contract {
    pub fn held(held: &Held) -> Self {
        Self {
            first_month: 1,
            months: held.months_left.unwrap_or(0),
            gpus: held.gpus.unwrap_or(0),
            per_gpu_hour: held.per_gpu_hour.unwrap_or(0.0),
            prepaid_share: 0.0,
        }
    }

    pub fn last_month(&self) -> u32 {
        self.first_month + self.months - 1
    }

    pub fn runs_in(&self, month: u32) -> bool {
        (self.first_month..self.first_month + self.months).contains(&month)
    }

    pub fn per_month(&self) -> f64 {
        self.gpus as f64 * self.per_gpu_hour * MONTH_HOURS
    }

    pub fn total(&self) -> f64 {
        self.per_month() * f64::from(self.months)
    }

    pub fn cost_after(&self, month: u32) -> f64 {
        self.per_month() * f64::from(self.last_month().saturating_sub(month).min(self.months))
    }

    /// What leaves the bank in a month.
    pub fn cash_in(&self, month: u32) -> f64 {
        let prepaid = if month == self.first_month { self.prepaid_share * self.total() } else { 0.0 };
        if self.runs_in(month) { prepaid + (1.0 - self.prepaid_share) * self.per_month() } else { 0.0 }
    }
}

/// What a scenario can order.
#[derive(Debug, Clone)]
pub struct Market {
    /// At least one.
    pub quotes: Vec<Quote>,
    list: Quote,
    /// From now until month 1 begins: the shortest lead time of any offer. With GPUs under contract it is at most the
    /// usual lead time, since those serve without waiting for a slow offer.
    pub start_days: f64,
}

impl Market {
    pub fn new(settings: &Settings) -> Self {
        let own = settings
            .offers
            .iter()
            .enumerate()
            .filter(|(_, offer)| offer.other_hardware(&settings.deployment).is_none());
        let mut quotes: Vec<Quote> =
            own.map(|(index, offer)| Quote::new(settings, offer.title(index), offer)).collect();
        let list = Quote::at_list_price(settings);
        if quotes.is_empty() {
            quotes.push(list.clone());
        }
        let latest = match settings.held.is_empty() {
            _ if settings.weighs_only_units() => 0.0,
            true => f64::MAX,
            false => settings.runway.lead_time_days,
        };
        Self { start_days: quotes.iter().map(|quote| quote.lead_days).fold(latest, f64::min), quotes, list }
    }

    pub fn quote(&self, name: &str) -> &Quote {
        self.quotes.iter().find(|quote| quote.name == name).unwrap_or(&self.list)
    }

    pub fn contract(&self, order: &Order) -> Contract {
        self.quote(&order.offer).contract(order.month, order.gpus)
    }

    /// The days that are left before an order for this month must be placed. Below zero it cannot arrive.
    pub fn days_to_order(&self, quote: &Quote, month: u32) -> f64 {
        self.start_days + f64::from(month - 1) * MONTH_DAYS - quote.lead_days
    }

    /// The order that adds so many GPUs in month 1 at the least cost in that month. It is one that arrives in time,
    /// if any does.
    fn top_up(&self, gpus: u64) -> Order {
        let rank = |quote: &&Quote| {
            (
                self.days_to_order(quote, 1) < 0.0,
                quote.contract(1, quote.size_for(gpus)).per_month(),
                quote.months,
            )
        };
        let cheapest =
            self.quotes.iter().reduce(|best, next| if rank(&next) < rank(&best) { next } else { best });
        let quote = cheapest.unwrap_or(&self.list);
        Order { month: 1, offer: quote.name.clone(), gpus: quote.size_for(gpus) }
    }

    pub fn can_order_for_month_one(&self) -> bool {
        self.quotes.iter().any(|quote| self.days_to_order(quote, 1) >= 0.0)
    }
}

/// The contracts that are held, and then these orders.
pub fn contracts(settings: &Settings, orders: &[Order]) -> Vec<Contract> {
    let market = (!orders.is_empty()).then(|| Market::new(settings));
    let ordered = market.iter().flat_map(|market| orders.iter().map(|order| market.contract(order)));
    settings.held.iter().map(Contract::held).chain(ordered).collect()
}

pub fn gpus_in(contracts: &[Contract], month: u32) -> u64 {
    contracts.iter().filter(|contract| contract.runs_in(month)).map(|contract| contract.gpus).sum()
}

pub fn cost_in(contracts: &[Contract], month: u32) -> f64 {
    contracts
        .iter()
        .filter(|contract| contract.runs_in(month))
        .fold(0.0, |sum, contract| sum + contract.per_month())
}

/// The GPUs that the scenario has in month 1 without ordering more.
pub fn signed_gpus(settings: &Settings) -> u64 {
    let ordered = settings.budget.orders.iter().filter(|order| order.month == 1).map(|order| order.gpus);
    settings.held.iter().filter_map(|held| held.gpus).chain(ordered).sum()
}

/// The scenario's own orders, and one more if month 1 would have fewer than so many GPUs.
pub fn orders_for(settings: &Settings, gpus: u64) -> Vec<Order> {
    let lacking = Some(gpus.saturating_sub(signed_gpus(settings))).filter(|lacking| *lacking > 0);
    settings
        .budget
        .orders
        .iter()
        .cloned()
        .chain(lacking.map(|gpus| Market::new(settings).top_up(gpus)))
        .collect()
}

/// Whether a count of GPUs says all about their orders, as [`orders_for`] takes it to. Among several offers only the
/// budget can choose, since the cheapest depends on the months ahead.
pub fn orders_follow_from_fleet(settings: &Settings) -> bool {
    settings.offers.len() <= 1
}
