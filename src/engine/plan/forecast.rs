//! If the forecast is wrong: what each commitment costs at other demand, and which inputs matter most.

use serde::Serialize;

use super::{FleetSize, Plan, Scenario, Settings, fleet::whole_replicas, tiers::PriceList};
use crate::engine::{stats::sort_by, words};

/// The multiples of the forecast that are tried.
pub const DEMAND_FACTORS: [f64; 5] = [0.5, 0.75, 1.0, 1.5, 2.0];
/// Each input is moved this far either way.
pub const SWING: f64 = 0.2;

/// One commitment, at each of [`DEMAND_FACTORS`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Regret {
    pub name: String,
    pub reserved_gpus: u64,
    pub cost_per_year: [f64; 5],
    /// Over the commitment that would have cost least, had the demand been known.
    pub regret_per_year: [f64; 5],
}

impl Regret {
    /// `24 GPUs (P50)`.
    pub fn label(&self) -> String {
        format!("{} ({})", words::plural(self.reserved_gpus as f64, "GPU"), self.name)
    }

    pub fn worst(&self) -> f64 {
        self.regret_per_year.into_iter().fold(0.0, f64::max)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Sensitivity {
    pub input: &'static str,
    /// The change in yearly cost with the input a fifth lower, and a fifth higher.
    pub change_per_year: (f64, f64),
}

impl Plan {
    /// The commitment is signed; the burst cap follows the demand, as it can be changed at any time.
    pub fn regrets(&self) -> Vec<Regret> {
        let (settings, fleet) = (&self.settings, &self.settings.fleet);
        let at = |percentile: f64| fleet.replicas_at(&self.ranked_need, percentile);
        let mut commitments = vec![("This plan".to_owned(), self.fleet.committed_replicas)];
        for percentile in [0.0, 30.0, 50.0, 70.0, 90.0] {
            if commitments.iter().all(|(_, committed)| *committed != at(percentile)) {
                let name = if at(percentile) == 0 { "None".to_owned() } else { format!("P{percentile}") };
                commitments.push((name, at(percentile)));
            }
        }
        sort_by(&mut commitments, |a, b| a.1.cmp(&b.1));
        let columns = DEMAND_FACTORS.map(|factor| {
            let tiers = self.tiers.scaled(factor);
            let mut prices = PriceList::new(&tiers);
            let total = whole_replicas(f64::from(self.fleet.max_replicas()) * factor);
            let mut cost =
                |committed: u32| prices.outcome(FleetSize::up_to(settings, committed, total)).cost.per_year;
            let costs: Vec<f64> = commitments.iter().map(|(_, committed)| cost(*committed)).collect();
            let hindsight =
                fleet.replicas_for(self.ranked_need.percentile(100.0 * fleet.reserved_discount) * factor);
            let least = [hindsight.min(total), (hindsight + 1).min(total)]
                .map(cost)
                .iter()
                .chain(&costs)
                .copied()
                .fold(f64::MAX, f64::min);
            (costs, least)
        });
        let regret = |(row, (name, committed)): (usize, (String, u32))| Regret {
            name,
            reserved_gpus: FleetSize::new(settings, committed, 0).reserved_gpus,
            cost_per_year: columns.each_ref().map(|(costs, _)| costs[row]),
            regret_per_year: columns.each_ref().map(|(costs, least)| costs[row] - least),
        };
        commitments.into_iter().enumerate().map(regret).collect()
    }
}

type Move = fn(&mut Settings, f64);

const INPUTS: [(&str, Move); 8] = [
    ("Demand", Settings::scale_demand),
    ("Prompt length", |settings, factor| settings.demand.prompt_scale *= factor),
    ("GPU throughput", |settings, factor| settings.deployment.speed *= factor),
    ("GPU price", |settings, factor| settings.fleet.on_demand_per_gpu_hour *= factor),
    ("Reserved discount", |settings, factor| {
        settings.fleet.reserved_discount = (settings.fleet.reserved_discount * factor).min(1.0);
    }),
    ("Safety factor", |settings, factor| settings.fleet.safety_factor *= factor),
    ("Time a token (target)", |settings, factor| settings.target.tpot_ms *= factor),
    ("API prices", |settings, factor| {
        for provider in &mut settings.providers {
            provider.input_per_million *= factor;
            provider.output_per_million *= factor;
            provider.cached_input_per_million = provider.cached_input_per_million.map(|price| price * factor);
        }
    }),
];

impl Scenario {
    /// Each input's effect on the yearly cost. Every item plans twice more, so the page takes them one at a time.
    pub fn sensitivities(&self, cost_per_year: f64) -> impl Iterator<Item = Sensitivity> {
        INPUTS.into_iter().map(move |(input, move_input)| {
            let change = |factor: f64| {
                let mut moved = self.clone();
                move_input(&mut moved.settings, factor);
                Plan::estimate(&moved).cost.per_year - cost_per_year
            };
            Sensitivity { input, change_per_year: (change(1.0 - SWING), change(1.0 + SWING)) }
        })
    }
}

impl Sensitivity {
    /// The largest effect first.
    pub fn rank(found: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let reach = |found: &Self| found.change_per_year.0.abs().max(found.change_per_year.1.abs());
        let mut ranked: Vec<Self> = found.into_iter().collect();
        sort_by(&mut ranked, |a, b| reach(b).total_cmp(&reach(a)));
        ranked
    }
}
