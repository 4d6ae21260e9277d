//! Provisioned throughput: what the plan's units do, beside paying by the token and beside the vendor's own formula.

use serde::{Deserialize, Serialize};

use super::{
    confirm::judge,
    evaluator::{Evaluator, Outcome},
    runner::Runner,
    search::{Space, cheapest_by_flow},
};
use crate::engine::{
    demand::{Load, day::MONTH_S},
    design::Design,
    flow::Flow,
    serving::provider::{Provider, Provisioned, Throughput, Units, presets::without_limits, units_for},
    stats::{ratio, sort_by},
    workload::Workload,
};

/// The units are also tried at these multiples of the demand.
pub const LOWER_DEMAND: [f64; 2] = [0.75, 0.5];
/// And with a window or a depth that is this part of the one in the scenario.
const SHORTER_WINDOW: f64 = 1.0 / 6.0;
/// The curve has about so many orders, up to this multiple of the formula's or the plan's.
const CURVE_POINTS: u32 = 12;
const CURVE_REACH: f64 = 1.25;
/// A smaller change in the share that misses is no finding.
const LEAST_SHARE: f64 = 1e-4;

/// One provider's offer. Money and requests are for a month.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    /// Its place in the list.
    pub provider: usize,
    /// The plan's.
    pub units: Units,
    /// By the vendor's formula on the busiest window, before and after rounding up to an order.
    pub needed_at_peak: [f64; 2],
    pub units_at_peak: Units,
    /// The mean use at which a unit costs what its tokens would. Over 1 it never does. `None` without both prices.
    pub break_even_use: Option<f64>,
    /// Of the plan's units, or of the smallest order if it has none.
    pub usage: UnitUse,
    /// The plan with no new units, and with the formula's.
    pub without: Outcome,
    pub at_peak: Outcome,
    /// Requests that would be refused or late without the new units, and are not with them.
    pub refusals_avoided: f64,
    /// What the plan's units save at each of [`LOWER_DEMAND`].
    pub saved_if_lower: [Option<f64>; 2],
    /// The plan with a shorter window: its length, and what it adds to the cost and to the share that misses.
    pub if_shorter: Option<Shorter>,
    /// Where the units avoid refusals: the plan's GPUs with the best order, were there no limits on tokens.
    pub if_unlimited: Option<Outcome>,
    /// The plan with other orders, smallest first.
    pub curve: Vec<Outcome>,
}

/// What some units do.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct UnitUse {
    pub units: Units,
    /// Of all that they could serve. Two kinds count by their prices.
    pub used: f64,
    /// Of all requests.
    pub served_share: f64,
    pub cost: f64,
    /// What their tokens would cost by the token. `None` if no provider sells those.
    pub worth: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shorter {
    pub window_s: f64,
    pub extra_cost: f64,
    pub extra_missed_share: f64,
}

impl UnitUse {
    /// Against the same tokens at pay-as-you-go prices.
    pub fn saved(&self) -> Option<f64> {
        self.worth.map(|worth| worth - self.cost)
    }

    fn of(flow: &Flow, design: &Design, index: usize, terms: &Provisioned) -> Self {
        let (used, units) = (flow.evaluate(design), design.fleet.provisioned.of(index));
        let served = used.unit_loads.get(index).copied().unwrap_or_default();
        let month = served * ratio(MONTH_S, used.known_s);
        let (kept_full, counts) =
            (units_for(&flow.settings().providers[index], &month, MONTH_S), units.counts().map(f64::from));
        let share = match terms.price_of(counts) {
            price if price > 0.0 && terms.is_priced() => terms.price_of(kept_full) / price,
            _ => ratio(kept_full[0], counts[0]),
        };
        Self {
            units,
            used: share.min(1.0),
            served_share: ratio(served.requests, used.overall().judged).min(1.0),
            cost: terms.per_month(units),
            worth: pay_as_you_go(flow.workload(), index).map(|provider| provider.cost(&month)),
        }
    }
}

/// One for each provider that has the table.
pub async fn provisioned(evaluator: &Evaluator, plan: &Outcome, runner: &impl Runner) -> Vec<Offer> {
    let mut offers = Vec::new();
    for (index, provider, terms) in evaluator.settings().provisioned() {
        let (workload, units) = (evaluator.workload(), plan.design.fleet.provisioned.of(index));
        let with = |units: Units| plan.design.with_units(plan.design.fleet.provisioned.with(index, units));
        let judged = async |units: Units| match with(units) == plan.design {
            true => *plan,
            false => judge(evaluator, &with(units), runner).await,
        };
        let at_peak = units_at_peak(workload, provider);
        let (without, by_formula) = (judged(terms.held_units()).await, judged(at_peak).await);
        let mut curve = vec![*plan, without, by_formula];
        for order in orders(terms, units.max(at_peak)) {
            runner.pause().await;
            curve.push(evaluator.outcome(&with(order)));
        }
        sort_by(&mut curve, |a, b| a.design.fleet.provisioned.cmp(&b.design.fleet.provisioned));
        curve.dedup_by_key(|outcome| outcome.design);
        let weighed = if units.is_none() { terms.order_for([1.0; 2]) } else { units };
        let fewer_missed =
            Some(without.missed_share - plan.missed_share).filter(|share| *share > LEAST_SHARE);
        offers.push(Offer {
            provider: index,
            units,
            needed_at_peak: needed_at_peak(workload, provider),
            units_at_peak: at_peak,
            break_even_use: break_even_use(workload, index, terms),
            usage: UnitUse::of(&evaluator.flow, &with(weighed), index, terms),
            without,
            at_peak: by_formula,
            refusals_avoided: fewer_missed.unwrap_or(0.0) * month_of(workload).requests,
            saved_if_lower: LOWER_DEMAND.map(|factor| {
                let usage = || UnitUse::of(&evaluator.flow.scaled(factor), &plan.design, index, terms);
                (!units.is_none()).then(usage)?.saved()
            }),
            if_shorter: if_shorter(&evaluator.flow, &plan.design, index),
            if_unlimited: match fewer_missed {
                Some(_) => if_unlimited(&evaluator.flow, &plan.design, runner).await,
                None => None,
            },
            curve,
        });
    }
    offers
}

/// The vendor's own formula on the mean of the busiest window, as if all of the traffic went to this provider.
pub fn units_at_peak(workload: &Workload, provider: &Provider) -> Units {
    provider
        .provisioned
        .as_ref()
        .map_or_else(Units::default, |terms| terms.order_for(needed_at_peak(workload, provider)))
}

/// That, before it is rounded up to an order.
pub fn needed_at_peak(workload: &Workload, provider: &Provider) -> [f64; 2] {
    let needs = workload.windows.counted_loads().map(|load| units_for(provider, &load, workload.window_s()));
    needs.fold([0.0; 2], |most, need| [most[0].max(need[0]), most[1].max(need[1])])
}

/// The provider whose prices the units of the one at `index` are held against: itself, or where they spill to, or
/// else any that sells tokens.
pub fn pay_as_you_go(workload: &Workload, index: usize) -> Option<&Provider> {
    let (before, rest) = workload.settings().providers.split_at(index);
    rest.iter().chain(before).find(|provider| provider.sells_tokens())
}

/// The price of the units that the demand would keep full, were it perfectly even, over its price by the token.
/// `terms` may be those of the provider at `index` with another price.
pub fn break_even_use(workload: &Workload, index: usize, terms: &Provisioned) -> Option<f64> {
    let month = month_of(workload);
    let by_token = pay_as_you_go(workload, index)?.cost(&month);
    let on_units = terms.price_of(units_for(&workload.settings().providers[index], &month, MONTH_S));
    Some(on_units / by_token).filter(|share| terms.is_priced() && share.is_finite())
}

fn month_of(workload: &Workload) -> Load {
    workload.demand.total() * ratio(MONTH_S, workload.demand.known_s())
}

/// Evenly spread up to a little past `most`, with none smaller than what is held.
fn orders(terms: &Provisioned, most: Units) -> Vec<Units> {
    let at = |step: u32| {
        let part = CURVE_REACH * f64::from(step) / f64::from(CURVE_POINTS);
        terms.order_for(most.counts().map(|count| f64::from(count) * part))
    };
    let mut orders: Vec<Units> =
        (1..=CURVE_POINTS).map(at).filter(|order| *order > terms.held_units()).collect();
    orders.dedup();
    orders
}

fn if_shorter(flow: &Flow, design: &Design, index: usize) -> Option<Shorter> {
    let own = Throughput::new(&flow.settings().providers[index], design.fleet.provisioned.of(index), 1.0)?;
    let window_s = Some((own.window_s * SHORTER_WINDOW).round().max(1.0)).filter(|it| *it < own.window_s)?;
    let shorter = flow.with_terms(|settings| {
        if let Some(terms) = &mut settings.providers[index].provisioned {
            (terms.window_s, terms.windows) = (Some(window_s), Vec::new());
        }
    });
    let [before, after] = [flow, &shorter].map(|flow| Outcome::estimate(flow, design));
    Some(Shorter {
        window_s,
        extra_cost: after.cost.per_month - before.cost.per_month,
        extra_missed_share: after.missed_share - before.missed_share,
    })
}

async fn if_unlimited(flow: &Flow, design: &Design, runner: &impl Runner) -> Option<Outcome> {
    flow.settings().first_by_token()?;
    let unlimited = flow.with_terms(|settings| {
        let open = settings.with_open_pools().providers;
        *settings = design.applied_to(settings);
        settings.providers = open.iter().map(without_limits).collect();
    });
    let best = cheapest_by_flow(&unlimited, Space::new(unlimited.workload()), None, runner).await;
    Some(Outcome::estimate(&unlimited, &best))
}
