//! From resources used to money.

use serde::{Deserialize, Serialize};

use super::{
    contracts::{Contract, contracts, cost_in, orders_for},
    demand::day::{HOUR_S, MONTH_S},
    design::FleetSize,
    evaluation::Evaluation,
    scenario::Settings,
    stats::ratio,
    workload::Workload,
};

/// What some stretch of time costs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Bill {
    pub reserved: f64,
    pub burst: f64,
    /// Units of provisioned throughput, and then what is paid by the token.
    pub provisioned: f64,
    pub api: f64,
    /// Work that levers send to a batch API or a smaller model.
    pub diverted: f64,
    pub staff: f64,
}

impl Bill {
    /// For the time that was evaluated.
    pub fn of(settings: &Settings, fleet: FleetSize, used: &Evaluation) -> Self {
        Self::under(&first_contracts(settings, fleet), settings, fleet, used)
    }

    fn under(contracts: &[Contract], settings: &Settings, fleet: FleetSize, used: &Evaluation) -> Self {
        let prices = &settings.fleet;
        let per_gpu_s = prices.burst_per_gpu_hour() / HOUR_S;
        let providers = settings.providers.iter().zip(&used.provider_loads);
        Self {
            reserved: cost_in(contracts, 1) * (used.span_s / MONTH_S),
            burst: used.burst_replica_s * f64::from(settings.deployment.gpus()) * per_gpu_s,
            provisioned: fleet.provisioned.per_month(settings) * used.span_s / MONTH_S,
            api: providers.fold(0.0, |sum, (provider, load)| sum + provider.cost(load).max(0.0)),
            diverted: used.diverted_cost,
            staff: if fleet.max_gpus > 0 { prices.staff_cost_per_month * used.span_s / MONTH_S } else { 0.0 },
        }
    }

    pub fn total(&self) -> f64 {
        self.reserved + self.burst + self.provisioned + self.api + self.diverted + self.staff
    }
}

impl std::iter::Sum for Bill {
    fn sum<I: Iterator<Item = Self>>(bills: I) -> Self {
        bills.fold(Self::default(), |sum, own| Self {
            reserved: sum.reserved + own.reserved,
            burst: sum.burst + own.burst,
            provisioned: sum.provisioned + own.provisioned,
            api: sum.api + own.api,
            diverted: sum.diverted + own.diverted,
            staff: sum.staff + own.staff,
        })
    }
}

/// What is held and ordered, so that month 1 has this fleet. Those that are held come first.
pub fn first_contracts(settings: &Settings, fleet: FleetSize) -> Vec<Contract> {
    let mut all = contracts(settings, &orders_for(settings, fleet.reserved_gpus));
    all.retain(|contract| contract.first_month == 1);
    all
}

/// A month of 730 hours like the time that was evaluated.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    pub per_month: f64,
    /// The next twelve months, with growth. For the plan that is its budget. Any other design is taken to grow as the
    /// plan does: see [`Workload::year_in_months`].
    pub per_year: f64,
    pub reserved_per_month: f64,
    pub burst_per_month: f64,
    pub provisioned_per_month: f64,
    pub api_per_month: f64,
    pub diverted_per_month: f64,
    pub staff_per_month: f64,
    pub burst_gpu_hours_per_month: f64,
    /// What is ordered for month 1, over its whole term.
    pub commitment: f64,
}

impl Cost {
    pub fn of(workload: &Workload, fleet: FleetSize, used: &Evaluation) -> Self {
        let (settings, mut month) = (workload.settings(), Evaluation::default());
        month.add(used, ratio(MONTH_S, used.known_s));
        month.span_s = MONTH_S;
        // Replicas that run on into a gap in the data would otherwise make a month of more than 730 hours.
        month.burst_replica_s =
            month.burst_replica_s.clamp(0.0, f64::from(fleet.max_burst_replicas) * MONTH_S);
        let contracts = first_contracts(settings, fleet);
        let bill = Bill::under(&contracts, settings, fleet, &month);
        Self {
            per_month: bill.total(),
            per_year: workload.year_in_months * bill.total(),
            reserved_per_month: bill.reserved,
            burst_per_month: bill.burst,
            provisioned_per_month: bill.provisioned,
            api_per_month: bill.api,
            diverted_per_month: bill.diverted,
            staff_per_month: bill.staff,
            burst_gpu_hours_per_month: month.burst_replica_s / HOUR_S * f64::from(settings.deployment.gpus()),
            commitment: contracts[settings.held.len()..]
                .iter()
                .fold(fleet.provisioned.commitment(settings), |sum, it| sum + it.total()),
        }
    }

    /// The sum of costs, each times its weight.
    pub fn weighted_sum(costs: &[(Self, f64)]) -> Self {
        let sum =
            |of: fn(&Self) -> f64| costs.iter().fold(0.0, |sum, (cost, weight)| sum + of(cost) * weight);
        Self {
            per_month: sum(|it| it.per_month),
            per_year: sum(|it| it.per_year),
            reserved_per_month: sum(|it| it.reserved_per_month),
            burst_per_month: sum(|it| it.burst_per_month),
            provisioned_per_month: sum(|it| it.provisioned_per_month),
            api_per_month: sum(|it| it.api_per_month),
            diverted_per_month: sum(|it| it.diverted_per_month),
            staff_per_month: sum(|it| it.staff_per_month),
            burst_gpu_hours_per_month: sum(|it| it.burst_gpu_hours_per_month),
            commitment: sum(|it| it.commitment),
        }
    }

    /// With a year of so many times its month.
    pub fn in_year_of(self, months: f64) -> Self {
        Self { per_year: months * self.per_month, ..self }
    }

    /// The year as a multiple of the month, which is 12 with no growth.
    pub fn year_in_months(&self) -> f64 {
        if self.per_month > 0.0 { self.per_year / self.per_month } else { 12.0 }
    }

    pub fn month(&self) -> Bill {
        Bill {
            reserved: self.reserved_per_month,
            burst: self.burst_per_month,
            provisioned: self.provisioned_per_month,
            api: self.api_per_month,
            diverted: self.diverted_per_month,
            staff: self.staff_per_month,
        }
    }
}
