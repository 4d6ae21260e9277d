//! The orders of provisioned throughput that give each month its units.

use serde::{Deserialize, Serialize};

use crate::engine::{
    design::Purchase,
    scenario::Settings,
    serving::provider::{
        Provisioned, Units,
        provisioned::{HeldUnits, LaterUnits},
    },
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct UnitOrder {
    /// Its place in the list, and its name.
    pub provider: usize,
    pub offer: String,
    pub first_month: u32,
    /// 0 for a month of units that are billed by the hour.
    pub months: u32,
    pub units: Units,
    pub per_month: f64,
}

impl UnitOrder {
    pub fn last_month(&self) -> u32 {
        self.first_month + self.months.max(1) - 1
    }

    pub fn runs_in(&self, month: u32) -> bool {
        (self.first_month..=self.last_month()).contains(&month)
    }

    /// What is signed for.
    pub fn total(&self) -> f64 {
        self.per_month * f64::from(self.months)
    }

    pub fn cost_after(&self, month: u32) -> f64 {
        self.per_month * f64::from(self.last_month().saturating_sub(month).min(self.months))
    }
}

/// Each month orders what it lacks, so an order that ends is renewed as far as it is still wanted.
pub fn orders_for(settings: &Settings, by_month: impl Iterator<Item = Purchase>) -> Vec<UnitOrder> {
    let mut orders = Vec::new();
    for (month, wanted) in (1..).zip(by_month) {
        for (provider, seller, terms) in settings.provisioned() {
            let running = running_in(terms, provider, &orders, month).counts();
            let units =
                terms.units_by(|place, _| wanted.of(provider).counts()[place].saturating_sub(running[place]));
            let (months, per_month) = (terms.term_months, terms.price_of(units.counts().map(f64::from)));
            orders.extend((!units.is_none()).then(|| UnitOrder {
                provider,
                offer: seller.name.clone(),
                first_month: month,
                months,
                units,
                per_month,
            }));
        }
    }
    orders
}

/// What is held and ordered of one provider.
fn running_in(terms: &Provisioned, provider: usize, orders: &[UnitOrder], month: u32) -> Units {
    let running = || orders.iter().filter(|order| order.provider == provider && order.runs_in(month));
    let held = terms.held_in(month).counts();
    terms.units_by(|place, _| {
        running().fold(held[place], |sum, order| sum.saturating_add(order.units.counts()[place]))
    })
}

fn cost_of(terms: &Provisioned, provider: usize, orders: &[UnitOrder], month: u32) -> f64 {
    let running = orders.iter().filter(|order| order.provider == provider && order.runs_in(month));
    running.fold(if terms.holds_in(month) { terms.held_per_month() } else { 0.0 }, |sum, order| {
        sum + order.per_month
    })
}

pub fn cost_in(settings: &Settings, orders: &[UnitOrder], month: u32) -> f64 {
    settings
        .provisioned()
        .fold(0.0, |sum, (provider, _, terms)| sum + cost_of(terms, provider, orders, month))
}

/// Writes what changes from month to month into settings that fix month 1's units.
pub fn fix_in(settings: &mut Settings, by_month: &[Purchase]) {
    for (provider, terms) in offers_mut(settings).filter(|(_, terms)| terms.is_priced()) {
        let changes =
            (2..).zip(by_month.windows(2)).filter(|(_, pair)| pair[0].of(provider) != pair[1].of(provider));
        let later = |(month, pair): (u32, &[Purchase])| {
            let Units { units, output_units } = pair[1].of(provider);
            LaterUnits { month, units, output_units }
        };
        terms.later = changes.map(later).collect();
    }
}

/// Makes all that runs in a month held, for settings in which that month is the first.
pub fn hold_in(settings: &mut Settings, orders: &[UnitOrder], month: u32) {
    for (provider, terms) in offers_mut(settings) {
        let Units { units, output_units } = running_in(terms, provider, orders, month);
        let per_month = Some(cost_of(terms, provider, orders, month));
        terms.held = Some(HeldUnits { units, output_units, per_month, months_left: None });
        terms.later.clear();
    }
}

fn offers_mut(settings: &mut Settings) -> impl Iterator<Item = (usize, &mut Provisioned)> {
    let providers = settings.providers.iter_mut().enumerate();
    providers.filter_map(|(index, provider)| Some((index, provider.provisioned.as_mut()?)))
}
