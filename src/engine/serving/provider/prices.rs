//! Setting a provider's prices: by a factor, and from the models of imported usage.

use super::Provider;
use crate::engine::{
    demand::usage::{ModelUse, Price},
    stats::ratio,
};

/// The highest price that a scenario allows for a million tokens.
const MOST_PER_MILLION: f64 = 1e4;

/// Those of its tokens and of its units.
pub fn scale_prices(provider: &mut Provider, factor: f64) {
    let given = [
        &mut provider.cached_input_per_million,
        &mut provider.cache_write_per_million,
        &mut provider.hour_cache_write_per_million,
    ];
    let prices = given
        .into_iter()
        .flatten()
        .chain([&mut provider.input_per_million, &mut provider.output_per_million]);
    let units = provider.provisioned.iter_mut().flat_map(|terms| {
        let output = terms.output.iter_mut().flat_map(|output| &mut output.per_unit_month);
        output.chain(&mut terms.per_unit_month)
    });
    prices.chain(units).for_each(|price| *price *= factor);
}

/// Takes from imported usage how much of it is cache writes and batch work, where it has any.
pub fn take_shares_of(provider: &mut Provider, models: &[ModelUse]) {
    let (all, batch) = ModelUse::totals(models);
    let [plain, _, usual, hour, _] = all.by_kind();
    if usual + hour > 0.0 {
        (provider.cache_write_share, provider.hour_write_share) =
            ((usual + hour) / (plain + usual + hour), hour / (usual + hour));
    }
    // Under prices by model, `take_prices_of` has weighed the batch work at each model's own price.
    if batch.load().tokens() > 0.0 && !provider.prices_by_model {
        provider.batch_share =
            ratio(batch.cost(provider.prices_by_kind()), all.cost(provider.prices_by_kind())).min(1.0);
    }
}

/// Fills in the prices that a provider leaves out, so that these models together cost what each does at its own.
///
/// Each is the models' mean, weighted by their tokens of that kind. A price that the provider states holds for all.
pub fn take_prices_of(provider: &mut Provider, priced: &[(&ModelUse, Price)]) {
    let stated = stated_prices(provider);
    let each: Vec<Priced> =
        priced.iter().filter_map(|(model, price)| Priced::new(model, price, stated)).collect();
    let mean = |kind: usize, weight: &dyn Fn(&ModelUse) -> f64| {
        let all: f64 = each.iter().map(|it| weight(it.model)).sum();
        let weighted = each.iter().map(|it| weight(it.model) / all * it.by_kind[kind]);
        (all > 0.0).then(|| weighted.sum::<f64>().min(MOST_PER_MILLION))
    };
    // A kind that the usage has none of still needs a price, for a lever may bring some.
    let [input, read, write, hour, output] = std::array::from_fn(|kind| {
        stated[kind]
            .or_else(|| mean(kind, &|model| model.all.by_kind()[kind]))
            .or_else(|| mean(kind, &|model| model.tokens() + model.all.requests))
    });
    provider.input_per_million = input.unwrap_or(0.0);
    provider.cached_input_per_million = read;
    provider.cache_write_per_million = write;
    provider.hour_cache_write_per_million = hour;
    provider.output_per_million = output.unwrap_or(0.0);

    // A dear model that runs in batches may be a hundredth of the tokens and most of the bill.
    let sum = |of: fn(&Priced) -> f64| each.iter().map(of).sum::<f64>();
    let batch = sum(|it| it.batch_cost());
    if batch > 0.0 {
        provider.batch_share = ratio(batch, sum(|it| it.model.all.cost(it.by_kind))).min(1.0);
        if provider.batch_discount == 0.0 {
            provider.batch_discount = (sum(|it| it.batch_cost() * it.batch_discount) / batch).min(1.0);
        }
    }
}

/// In the order of `Tokens::by_kind`. An input or output price of 0 is one that was left out.
fn stated_prices(provider: &Provider) -> [Option<f64>; 5] {
    let if_given = |price: f64| (price > 0.0).then_some(price);
    [
        if_given(provider.input_per_million),
        provider.cached_input_per_million,
        provider.cache_write_per_million,
        provider.hour_cache_write_per_million,
        if_given(provider.output_per_million),
    ]
}

/// A model with the prices that apply to it.
struct Priced<'a> {
    model: &'a ModelUse,
    by_kind: [f64; 5],
    batch_discount: f64,
}

impl<'a> Priced<'a> {
    fn new(model: &'a ModelUse, price: &Price, stated: [Option<f64>; 5]) -> Option<Self> {
        let own = price.by_kind()?;
        let by_kind = std::array::from_fn(|kind| stated[kind].unwrap_or(own[kind]));
        Some(Self { model, by_kind, batch_discount: price.batch_discount.unwrap_or(0.0) })
    }

    /// Before the discount.
    fn batch_cost(&self) -> f64 {
        self.model.batch.map_or(0.0, |batch| batch.cost(self.by_kind))
    }
}
