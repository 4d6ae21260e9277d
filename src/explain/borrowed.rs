//! Whose numbers a plan rests on: the values that move it most, and are still a default's, the sample's or an
//! example's.

use super::{answer::is_mostly_idle, compare, provisioned};
use crate::engine::{
    contracts::Contract,
    demand::{Load, Profile},
    scenario::{Scenario, Settings},
    serving::hardware::Capacity,
    stats::{ratio, sort_by},
    study::{evaluator::Outcome, sensitivity::SWING},
    words::{money, percent},
    workload::Workload,
};

const MOST_LISTED: usize = 5;
/// A value whose swing moves less than this part of the cost is not listed.
const LEAST_EFFECT: f64 = 0.005;
const UNIT_PRICE: &str = "providers.0.provisioned.per_unit_month";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum What {
    Demand,
    Hardware,
    /// The plan has no API, though the user never ruled one out.
    Api,
    Key(&'static str),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Default,
    Sample,
    Example,
    Preset,
}

impl Origin {
    pub fn label(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Sample => "the sample's",
            Self::Example => "the example's",
            Self::Preset => "the preset's",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Borrowed {
    pub what: What,
    pub origin: Origin,
    /// `On-demand price, $4/GPU-hour`.
    pub name: String,
    /// How much rests on it, in a sentence.
    pub effect: String,
}

impl Borrowed {
    pub fn sentence(&self) -> String {
        let origin = if self.origin == Origin::Default { "a default" } else { self.origin.label() };
        format!("{} is {origin}. {}", self.name, self.effect)
    }
}

pub fn has_sample_hardware(settings: &Settings) -> bool {
    has_hardware_of(settings, &Scenario::sample().settings)
}

fn has_hardware_of(settings: &Settings, other: &Settings) -> bool {
    settings.deployment.with_hardware_of(&other.deployment) == settings.deployment
}

/// Demand and hardware, on which all else rests, and then single values by how far they move the cost. `example` is
/// the one that the scenario began as.
pub fn borrowed(workload: &Workload, outcome: &Outcome, example: Option<&Settings>) -> Vec<Borrowed> {
    let (scenario, settings, sample) = (&workload.scenario, workload.settings(), Scenario::sample().settings);
    let lenders =
        || [(Origin::Sample, &sample)].into_iter().chain(example.map(|example| (Origin::Example, example)));
    let lender = |is_same: &dyn Fn(&Settings) -> bool| {
        lenders().find(|(_, other)| is_same(other)).map(|(origin, _)| origin)
    };
    let has_estimate_of = |other: &Settings| {
        (&settings.demand.quick, &settings.demand.estimate) == (&other.demand.quick, &other.demand.estimate)
    };
    let demand = lender(&has_estimate_of).filter(|_| scenario.profile.is_none()).map(|origin| Borrowed {
        what: What::Demand,
        origin,
        name: "The demand".to_owned(),
        effect: "It is made up, and every figure rests on it.".to_owned(),
    });
    let has_gpus = outcome.design.fleet.max_gpus > 0;
    let hardware =
        lender(&|other| has_hardware_of(settings, other)).filter(|_| has_gpus).map(|origin| Borrowed {
            what: What::Hardware,
            origin,
            name: "The hardware".to_owned(),
            effect: format!("It is {}.", settings.deployment.label()),
        });
    let api = (settings.providers.is_empty() && scenario.profile.is_some()).then(|| Borrowed {
        what: What::Api,
        origin: Origin::Default,
        name: "Having no API".to_owned(),
        effect: "An API could take the peaks or all of the traffic, perhaps for less.".to_owned(),
    });
    let (api_first, api_later) = if is_mostly_idle(workload, outcome) { (api, None) } else { (None, api) };
    let inputs = compare::inputs(scenario);
    let value = |(key, effect): (&'static str, String)| {
        let input = inputs.iter().find(|input| input.key == key)?;
        let has_value_of = |other: &Settings| {
            let others = compare::inputs(&Scenario { settings: other.clone(), profile: None });
            others.iter().any(|other| other.key == key && other.shown == input.shown)
        };
        let origin = match key {
            _ if input.is_default => Origin::Default,
            UNIT_PRICE if provisioned::has_preset_price(&settings.providers[0]) => Origin::Preset,
            _ => lender(&has_value_of)?,
        };
        // Its label continues those of the two inputs above it in the side panel.
        let label = if key == "target.percentile" { "The share of requests on target" } else { input.label };
        Some(Borrowed { what: What::Key(key), origin, name: format!("{label}, {},", input.shown), effect })
    };
    let values = effects(workload, outcome).into_iter().filter_map(value);
    let all = [api_first, demand, hardware].into_iter().flatten().chain(values);
    let mut listed: Vec<Borrowed> = all.take(MOST_LISTED - usize::from(api_later.is_some())).collect();
    listed.extend(api_later);
    listed
}

/// Keys, each with a sentence on how much rests on it, the weightiest first.
///
/// No search is run for this. A price moves its own part of the bill, and a stricter target the replicas needed. Keys
/// whose effect cannot be told that way, such as the provisioning delay, come last and get no amount.
fn effects(workload: &Workload, outcome: &Outcome) -> Vec<(&'static str, String)> {
    let (settings, cost) = (workload.settings(), &outcome.cost);
    let (gpus, discount) = (cost.reserved_per_month + cost.burst_per_month, settings.fleet.reserved_discount);
    let stricter =
        Capacity::new(&settings.deployment, settings.target.tpot_ms * (1.0 - SWING)).at(workload.need.mix);
    let more_replicas = ratio(workload.need.point.requests_per_s, stricter.requests_per_s) - 1.0;
    let total = workload.demand.total();
    let answers = Load { output_tokens: total.output_tokens, ..Load::default() };
    let for_answers =
        settings.providers.first().map_or(0.0, |api| ratio(api.cost(&answers), api.cost(&total)));
    let profile = workload.scenario.profile.as_deref();
    // One replica does not get cheaper with less to do.
    let sized = if outcome.design.fleet.max_replicas() > 1 { gpus } else { 0.0 };
    let if_assumed = |is_given: fn(&Profile) -> bool, cost: f64| {
        if profile.is_none_or(is_given) { 0.0 } else { SWING * cost }
    };
    let (mix, (prompt_s, answer_s)) = (workload.need.mix, workload.need.token_seconds);
    let on_answers =
        ratio(answer_s * mix.output_tokens, prompt_s * mix.input_tokens + answer_s * mix.output_tokens);
    let answers_cost = on_answers * sized + for_answers * cost.api_per_month;
    let held: f64 = settings.held.iter().map(|held| Contract::held(held).per_month()).sum();
    let at_list_price = if settings.offers.is_empty() { cost.reserved_per_month - held } else { 0.0 };
    let on_demand = if settings.fleet.spot.is_none() { cost.burst_per_month } else { 0.0 };
    let mut effects = vec![
        (
            "demand.assumed.input_tokens",
            if_assumed(|it| it.has_input, sized + cost.api_per_month - answers_cost),
        ),
        ("demand.assumed.output_tokens", if_assumed(|it| it.has_output, answers_cost)),
        ("fleet.on_demand_per_gpu_hour", SWING * (at_list_price + on_demand)),
        ("fleet.reserved_discount", SWING * ratio(at_list_price * discount, 1.0 - discount)),
        ("target.tpot_ms", more_replicas * sized),
        ("providers.0.input_per_million", SWING * cost.api_per_month * (1.0 - for_answers)),
        ("providers.0.output_per_million", SWING * cost.api_per_month * for_answers),
    ];
    effects.retain(|(key, _)| !key.starts_with("providers.") || settings.first_by_token() == Some(0));
    effects.push((UNIT_PRICE, SWING * cost.provisioned_per_month));
    effects.retain(|(_, per_month)| *per_month > LEAST_EFFECT * cost.per_month);
    sort_by(&mut effects, |a, b| b.1.total_cmp(&a.1));
    let moves = |per_month: f64| format!("±{} is about {} a month.", percent(SWING), money(per_month));
    let day = profile.is_some_and(Profile::needs_day_shape).then(|| {
        ("demand.assumed.day.business_share", "The usage has no hours, so this sets the peak.".to_owned())
    });
    let delay = outcome.design.scales().then(|| {
        (
            "fleet.provisioning_minutes",
            format!("The GPUs for {} of requests come this late.", percent(outcome.shares.burst)),
        )
    });
    let promise = workload
        .has_demand()
        .then(|| ("target.percentile", "The speed target has to hold for this many.".to_owned()));
    day.into_iter()
        .chain(effects.into_iter().map(|(key, per_month)| (key, moves(per_month))))
        .chain(delay)
        .chain(promise)
        .collect()
}
