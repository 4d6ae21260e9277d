//! Each model's price, and its bill at that price beside what it was billed.

use crate::engine::{
    demand::usage::{ModelUse, Price},
    scenario::{MAX_PRICES, Scenario, Settings},
    serving::provider::prices::take_prices_of,
    stats::ratio,
};

/// The source of prices that were brought to what the usage was billed.
pub const FROM_BILL: &str = "your bill";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Own,
    Listed,
    /// One rate for every token, from the usage's cost column, for a model that the list does not have.
    Billed,
}

/// `None` for a model that must be asked about.
pub fn price_of(model: &ModelUse, own: &[Price]) -> Option<(Price, Origin)> {
    let listed = model.listed.clone().unwrap_or_default();
    let own =
        own.iter().rfind(|price| price.model == model.name).map(|price| (price.or(&listed), Origin::Own));
    // Gateways write 0 for a model that they have no price for.
    let rate = model
        .billed_cost
        .map(|cost| ratio(cost * 1e6, model.tokens() * model.billed_share).min(1e4))
        .filter(|rate| *rate > 0.0);
    let billed = Price {
        input_per_million: rate,
        output_per_million: rate,
        source: FROM_BILL.to_owned(),
        ..Price::default()
    };
    own.into_iter()
        .chain([(listed, Origin::Listed), (billed, Origin::Billed)])
        .find(|(price, _)| price.by_kind().is_some())
}

/// Over the whole period of the usage.
pub fn cost_of(model: &ModelUse, own: &[Price]) -> Option<f64> {
    model.cost_at(&price_of(model, own)?.0).filter(|_| model.tokens() > 0.0)
}

pub fn list_cost(model: &ModelUse) -> Option<f64> {
    model.cost_at(model.listed.as_ref()?).filter(|_| model.tokens() > 0.0)
}

/// What was billed, over what the same rows come to if all of the model's cost `cost`.
pub fn billed_over(model: &ModelUse, cost: f64) -> Option<f64> {
    let expected = cost * model.billed_share;
    model.billed_cost.filter(|_| expected > 0.0).map(|billed| billed / expected)
}

/// The scenario's own prices, with each model that has a bill at the rate that it was billed.
pub fn at_billed_rates(settings: &Settings, models: &[ModelUse]) -> Vec<Price> {
    // A column of nothing but zeros is no bill.
    let is_billed = models.iter().any(|model| model.billed_cost > Some(0.0));
    let billed = |model: &ModelUse| {
        let (price, _) = price_of(model, &settings.prices).filter(|(_, origin)| *origin != Origin::Billed)?;
        let factor = billed_over(model, model.cost_at(&price)?).filter(|_| is_billed)?;
        Some(Price { model: model.name.clone(), source: FROM_BILL.to_owned(), ..price.times(factor) })
    };
    let billed: Vec<Price> = models.iter().filter_map(billed).collect();
    let kept = settings.prices.iter().filter(|own| billed.iter().all(|price| price.model != own.model));
    kept.chain(&billed).take(MAX_PRICES).cloned().collect()
}

/// Prices the providers that go by model. A model without a price adds nothing, and `coverage` names it.
pub(super) fn apply(scenario: &mut Scenario, own: &[Price]) {
    let Some(profile) = &scenario.profile else { return };
    let none = || Price { input_per_million: Some(0.0), output_per_million: Some(0.0), ..Price::default() };
    for provider in scenario.settings.providers.iter_mut().filter(|provider| provider.prices_by_model) {
        let priced = profile
            .models
            .iter()
            .map(|model| (model, price_of(model, own).map_or_else(none, |(price, _)| price)));
        take_prices_of(provider, &priced.collect::<Vec<_>>());
    }
}
