//! Work that leaves the plan's tiers and is paid for by the token.

use super::{
    BatchApi, SmallerModel,
    movable::{by_class, take},
};
use crate::engine::demand::{Assumption, Demand, Hold, Load, SideStream, Stream, day::HOUR_S};

/// What the first provider would charge for a load, with no batch discount.
pub type ListPrice<'a> = &'a dyn Fn(&Load) -> f64;

/// Batch prices, where vendors list them, are half.
const BATCH_PRICE_SHARE: f64 = 0.5;
/// Claude Haiku 4.5 against Opus 5, or gpt-6.2-sol against gpt-6-astra.
const SMALLER_PRICE_SHARE: f64 = 0.2;

impl BatchApi {
    pub(super) fn apply(&self, demand: &mut Demand, list_price: Option<ListPrice>) {
        let service = Service {
            name: "batch API",
            input_per_million: self.input_per_million,
            output_per_million: self.output_per_million,
            list_price,
            share_of_list: BATCH_PRICE_SHARE,
        };
        let requests = service.divert(demand, by_class(self.batch_share, self.interactive_share));
        demand.held_back.batch_api = Hold::delay(requests, requests * self.turnaround_hours * HOUR_S);
    }
}

impl SmallerModel {
    pub(super) fn apply(&self, demand: &mut Demand, list_price: Option<ListPrice>) {
        let service = Service {
            name: "smaller model",
            input_per_million: self.input_per_million,
            output_per_million: self.output_per_million,
            list_price,
            share_of_list: SMALLER_PRICE_SHARE,
        };
        service.divert(demand, |_| self.share);
    }
}

struct Service<'a> {
    name: &'static str,
    input_per_million: Option<f64>,
    output_per_million: Option<f64>,
    list_price: Option<ListPrice<'a>>,
    share_of_list: f64,
}

impl Service<'_> {
    /// Returns the number of requests that it took.
    fn divert(&self, demand: &mut Demand, share_of: impl Fn(&Stream) -> f64) -> f64 {
        let name = self.name;
        if self.cost(&Load::default()).is_none() {
            demand.assumptions.push(Assumption::Unpriced { service: name });
            return 0.0;
        }
        let taken = take(demand, name, share_of);
        let costs = taken.loads.iter().filter_map(|load| self.cost(load)).collect();
        demand.side_streams.push(SideStream { name, costs });
        let is_typed = self.input_per_million.and(self.output_per_million).is_some();
        demand.assumptions.push(Assumption::Diverted {
            service: name,
            share_of_list: (!is_typed).then_some(self.share_of_list),
        });
        taken.total().requests
    }

    fn cost(&self, load: &Load) -> Option<f64> {
        let part = |typed: Option<f64>, part: Load| {
            let from_list = || self.list_price.map(|price| price(&part) * self.share_of_list);
            typed.map(|per_million| per_million * part.tokens() / 1e6).or_else(from_list)
        };
        let input = part(self.input_per_million, Load { output_tokens: 0.0, ..*load })?;
        Some(input + part(self.output_per_million, load.with_prompts_scaled(0.0))?)
    }
}
