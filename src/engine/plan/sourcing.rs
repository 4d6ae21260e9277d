//! Self-host or not: the same demand on the API alone, on GPUs alone and on the planned mix.

use serde::Serialize;

use super::{
    FleetSize, Outcome, Plan, Tiers,
    tiers::{Grid, PriceList},
};
use crate::engine::{
    demand::day::{HOUR_S, MONTH_S},
    stats::ratio,
    words,
};

const ALL_API: &str = "All API";
/// Break-even is looked for from this part of the demand to as many times it.
const SCALE_REACH: f64 = 1e4;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Source {
    pub name: &'static str,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub per_million_tokens: f64,
    pub meets_target: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Sourcing {
    /// All API is there only if the scenario has a provider.
    pub options: Vec<Source>,
    /// Tokens a month above which GPUs alone cost less than the API alone. `None`: they never do, or there is no API.
    pub break_even_tokens_per_month: Option<f64>,
    pub tokens_per_month: f64,
    /// Says so if the providers' limits cannot carry the whole load.
    pub quota_warning: Option<String>,
}

impl Sourcing {
    pub fn verdict(&self) -> String {
        let passing = self.options.iter().filter(|option| option.meets_target);
        match passing.min_by(|a, b| a.outcome.cost.per_year.total_cmp(&b.outcome.cost.per_year)) {
            _ if self.tokens_per_month == 0.0 => "There is no demand to serve.".to_owned(),
            Some(best) => format!(
                "{} is the cheapest of these that meets the target: {} a year, or {} a million tokens.",
                best.name,
                words::money(best.outcome.cost.per_year),
                words::money(best.per_million_tokens),
            ),
            None => "None of these meets the target.".to_owned(),
        }
    }

    pub fn describe_break_even(&self) -> String {
        let yours = words::compact(self.tokens_per_month);
        match self.break_even_tokens_per_month {
            _ if self.tokens_per_month == 0.0 => "There is no demand to serve.".to_owned(),
            _ if self.options.iter().all(|option| option.name != ALL_API) => {
                "Add a provider and its prices under Tiers and prices to compare with an API.".to_owned()
            }
            Some(tokens) => format!(
                "GPUs cost less than the API above {} tokens a month. You use {yours}.",
                words::compact(tokens)
            ),
            None => format!(
                "At these prices the API costs less than GPUs at any volume. You use {yours} tokens a month."
            ),
        }
    }
}

impl Plan {
    pub fn sourcing(&self) -> Sourcing {
        let tokens_per_month = self.tiers.tokens_per_month();
        let source = |name, outcome: Outcome| Source {
            name,
            outcome,
            per_million_tokens: ratio(outcome.cost.per_month * 1e6, tokens_per_month),
            meets_target: self.tiers.passes(&outcome),
        };
        let own = self.tiers.with_settings(|settings| settings.providers.clear());
        let rented = own.with_settings(|settings| settings.fleet.spare_replicas = 0);
        let api = self.api_alone();
        let options = [
            api.map(|api| source(ALL_API, api)),
            Some(source(
                "All on demand",
                rented.least_that_passes(|count| FleetSize::new(&rented.settings, 0, count)),
            )),
            Some(source(
                "All reserved",
                own.least_that_passes(|count| FleetSize::new(&own.settings, count, 0)),
            )),
            Some(source("Mixed, as planned", self.outcome())),
        ];
        let quota_warning = api.filter(|api| api.shares.unserved > 0.0).map(|api| {
            format!(
                "The API's limits cannot carry this load: they would refuse {} of requests. Its cost here assumes that the quota is raised.",
                words::percent(api.shares.unserved)
            )
        });
        Sourcing {
            options: options.into_iter().flatten().collect(),
            break_even_tokens_per_month: self.break_even_scale().map(|scale| scale * tokens_per_month),
            tokens_per_month,
            quota_warning,
        }
    }

    /// What the first provider would charge for everything in a month, whatever its limits.
    pub fn api_cost_per_month(&self) -> Option<f64> {
        Some(self.tiers.per_month(self.settings.providers.first()?.cost(&self.windows.counted_loads().sum())))
    }

    /// That charge, if the plan has GPUs and costs more than twice as much.
    pub fn far_cheaper_api_cost(&self) -> Option<f64> {
        self.api_cost_per_month()
            .filter(|cost| self.fleet.max_gpus > 0 && *cost > 0.0 && 2.0 * cost < self.cost.per_month)
    }

    /// A month on GPUs alone at `scale` times the demand: the discount's percentile reserved or nothing,
    /// whichever costs less, and the rest on demand with no delay.
    pub fn gpu_cost_per_month(&self, scale: f64) -> f64 {
        const SAMPLES: u32 = 100;
        let (fleet, need) = (&self.settings.fleet, &self.ranked_need);
        let wanted = |percentile: f64| fleet.replicas_for(need.percentile(percentile) * scale);
        let gpus_with = |committed: u32| {
            let size = FleetSize::new(&self.settings, committed, 0);
            let above = |sample: u32| {
                wanted((f64::from(sample) + 0.5) * 100.0 / f64::from(SAMPLES))
                    .saturating_sub(size.reserved_replicas)
            };
            let burst = (0..SAMPLES).map(|sample| f64::from(above(sample))).sum::<f64>() / f64::from(SAMPLES);
            size.reserved_gpus as f64 * (1.0 - fleet.reserved_discount)
                + burst * f64::from(self.settings.deployment.gpus())
        };
        let gpus = gpus_with(wanted(100.0 * fleet.reserved_discount)).min(gpus_with(0));
        gpus * fleet.on_demand_per_gpu_hour * MONTH_S / HOUR_S + fleet.staff_cost_per_month
    }

    /// No GPUs. Load that the limits would refuse is priced as if the first provider took it.
    fn api_alone(&self) -> Option<Outcome> {
        let tiers = self.tiers.with_settings(|settings| settings.fleet.spare_replicas = 0);
        let mut outcome = tiers.outcome(FleetSize::new(&tiers.settings, 0, 0));
        let list_cost = self.api_cost_per_month()?;
        if outcome.shares.unserved > 0.0 {
            outcome.cost = outcome.cost.with_api(list_cost);
        }
        Some(outcome)
    }

    /// The scale of demand above which GPUs stay cheaper, to within 1%.
    fn break_even_scale(&self) -> Option<f64> {
        let api = self.api_cost_per_month().filter(|cost| *cost > 0.0)?;
        // Past the most replicas that are counted, GPUs would seem to stop costing more.
        let most = SCALE_REACH.min(1e5 / self.ranked_need.max());
        let gpus_win = |scale: &f64| self.gpu_cost_per_month(*scale) <= api * scale;
        let falling =
            |from: f64, step: f64| std::iter::successors(Some(from), move |scale| Some(scale / step));
        let last_win = |from, step| {
            falling(from, step).take_while(|scale| scale * SCALE_REACH >= 1.0 && gpus_win(scale)).last()
        };
        last_win(last_win(most, 1.2)?, 1.01)
    }
}

impl Tiers {
    /// Of fleets that grow with one count, the cheapest that meets the target, or else the closest.
    fn least_that_passes(&self, fleet: impl Fn(u32) -> FleetSize) -> Outcome {
        let (mut prices, mut grid) =
            (PriceList::new(self), Grid::default().span(0, self.ample_replicas(), 2));
        loop {
            let least = grid.counts().find(|count| self.passes(&prices.outcome(fleet(*count))));
            match least {
                Some(count) if grid.refine([count]) => {}
                _ => {
                    return prices.outcome(fleet(
                        least.unwrap_or_else(|| self.settings.fleet.replicas_for(self.peak_need())),
                    ));
                }
            }
        }
    }
}
