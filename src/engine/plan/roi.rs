//! Churn against infrastructure: whether standing capacity pays for itself in revenue kept.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{
    FleetSize, Outcome, Plan, Settings,
    fleet::whole_replicas,
    settings::Business,
    tiers::{Grid, PriceList},
};
use crate::engine::{stats::ratio, words};

/// The curve runs to this multiple of peak need, a little past the rule of thumb's 3.
const MOST_HEADROOM: f64 = 3.5;
/// A smaller difference comes from the far tail of the burst model, and is not a finding.
const LEAST_CHURN: f64 = 1e-6;

/// One amount of standing capacity.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct HeadroomLevel {
    /// Reserved capacity over peak need. For a plan with no GPUs, the providers' limits over it.
    pub headroom: f64,
    pub cost_per_year: f64,
    pub missed_share: f64,
    pub margin_lost_per_year: f64,
    #[serde(skip)]
    pub fleet: FleetSize,
}

impl HeadroomLevel {
    pub fn total_per_year(&self) -> f64 {
        self.cost_per_year + self.margin_lost_per_year
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Roi {
    #[serde(skip)]
    pub curve: Vec<HeadroomLevel>,
    pub planned: HeadroomLevel,
    /// The level that costs least in infrastructure, which the plan is measured against.
    pub baseline: HeadroomLevel,
    /// The level with the least sum of cost and margin lost.
    pub best: HeadroomLevel,
    /// A share of ARR a year.
    pub churn_avoided: f64,
    pub margin_kept_per_year: f64,
    pub extra_cost_per_year: f64,
    pub net_per_year: f64,
    /// `None` if no churn is avoided, so that no revenue would do.
    pub break_even_arr: Option<f64>,
    /// The churn that must be avoided at this revenue. `None` if there is no margin to keep.
    pub break_even_churn: Option<f64>,
    /// The net return added up to the end of each year of the horizon.
    pub cumulative_net: Vec<f64>,
    pub cost_share_of_revenue: Option<f64>,
    pub cost_per_customer_per_month: Option<f64>,
}

impl Business {
    /// The share of ARR a year that leaves because of slow service.
    pub fn churn_from(&self, missed_share: f64) -> f64 {
        self.base_churn * self.slow_service_share * (missed_share / self.fully_felt_missed_share).min(1.0)
    }

    pub fn margin_lost(&self, missed_share: f64) -> f64 {
        self.arr * self.gross_margin * self.churn_from(missed_share)
    }

    /// Customers kept in one year are still there in the next, less the ordinary churn.
    fn cumulative_net(&self, kept_per_year: f64, cost_per_year: f64) -> Vec<f64> {
        let year = |(kept, net): &mut (f64, f64), _| {
            *kept = *kept * (1.0 - self.base_churn) + kept_per_year;
            *net += *kept - cost_per_year;
            Some(*net)
        };
        (0..self.horizon_years).scan((0.0, 0.0), year).collect()
    }
}

impl Roi {
    /// The net return of the same headroom at another revenue and churn avoided.
    pub fn net_at(&self, business: &Business, arr: f64, churn_avoided: f64) -> f64 {
        arr * business.gross_margin * churn_avoided - self.extra_cost_per_year
    }

    /// The first year, from 1, by whose end the headroom has paid for itself.
    pub fn payback_year(&self) -> Option<usize> {
        self.cumulative_net.iter().position(|net| *net >= 0.0).map(|index| index + 1)
    }

    pub fn verdict(&self, business: &Business) -> String {
        let (kept, spent) = (words::money(self.margin_kept_per_year), words::money(self.extra_cost_per_year));
        let net = words::money(self.net_per_year);
        let break_even = match self.break_even_arr {
            Some(arr) => format!("It breaks even at {} of yearly revenue.", words::money(arr)),
            None => "It keeps no margin, so no revenue would make it pay.".to_owned(),
        };
        let is_typed = business.churn_avoided.is_some() && business.headroom_cost_per_month.is_some();
        let caveat = if is_typed {
            " Such figures are often quoted as a positive return, and are not one."
        } else {
            ""
        };
        match self.extra_cost_per_year {
            0.0 if self.churn_avoided <= 0.0 => {
                "The plan buys no headroom: no other level costs less, so there is no return to weigh."
                    .to_owned()
            }
            _ if business.arr == 0.0 => {
                format!("Headroom costs {spent} a year. {break_even} Enter your revenue to see the return.")
            }
            _ if self.net_per_year >= 0.0 => {
                format!(
                    "Headroom pays: it keeps {kept} of margin a year for {spent}, a net {net}. {break_even}"
                )
            }
            _ => format!(
                "Headroom does not pay: it keeps {kept} of margin a year for {spent}, a net {net}. {break_even}{caveat}"
            ),
        }
    }
}

impl Plan {
    pub fn roi(&self) -> Roi {
        let business = &self.settings.business;
        let (planned, curve) =
            if self.fleet.max_gpus == 0 { self.provider_levels() } else { self.reserved_levels() };
        let least = |figure: fn(&HeadroomLevel) -> f64| {
            curve.iter().fold(planned, |least, next| {
                if figure(next) < figure(&least) * (1.0 - 1e-9) { *next } else { least }
            })
        };
        let (baseline, best) = (least(|level| level.cost_per_year), least(HeadroomLevel::total_per_year));
        let by_curve = business.churn_from(baseline.missed_share) - business.churn_from(planned.missed_share);
        let churn_avoided =
            business.churn_avoided.unwrap_or(if by_curve.abs() < LEAST_CHURN { 0.0 } else { by_curve });
        let extra_cost_per_year = business
            .headroom_cost_per_month
            .map_or(planned.cost_per_year - baseline.cost_per_year, |cost| 12.0 * cost);
        let margin_kept_per_year = business.arr * business.gross_margin * churn_avoided;
        let over =
            |part: f64, whole: f64| Some(part / whole).filter(|quotient| whole > 0.0 && quotient.is_finite());
        Roi {
            planned,
            baseline,
            best,
            churn_avoided,
            margin_kept_per_year,
            extra_cost_per_year,
            net_per_year: margin_kept_per_year - extra_cost_per_year,
            break_even_arr: over(extra_cost_per_year, business.gross_margin * churn_avoided),
            break_even_churn: over(extra_cost_per_year, business.gross_margin * business.arr),
            cumulative_net: business.cumulative_net(margin_kept_per_year, extra_cost_per_year),
            cost_share_of_revenue: over(self.cost.per_year, business.arr),
            cost_per_customer_per_month: self.customers().and_then(|count| over(self.cost.per_month, count)),
            curve,
        }
    }

    /// The settings that hold a level of the curve.
    pub(super) fn settings_at(&self, level: &HeadroomLevel) -> Settings {
        let mut settings = level.fleet.applied_to(&self.settings);
        if let Some(ceiling) = self.ceiling().filter(|ceiling| self.fleet.max_gpus == 0 && ceiling.peak > 0.0)
        {
            scale_limits(&mut settings, level.headroom * ceiling.peak);
        }
        settings
    }

    fn customers(&self) -> Option<f64> {
        self.settings.business.customers.map(f64::from).or(self.estimated_customers)
    }

    /// Reserved replicas from none to past three times the peak, with the burst cap as planned.
    fn reserved_levels(&self) -> (HeadroomLevel, Vec<HeadroomLevel>) {
        let peak = self.ranked_need.max();
        let level = |outcome: Outcome| {
            self.headroom_level(ratio(outcome.fleet.reserved_replicas.into(), peak), &outcome)
        };
        let [busy, thrice, most] = [1.5, 3.0, MOST_HEADROOM].map(|headroom| whole_replicas(peak * headroom));
        let grid = Grid::default().span(0, busy, 15).with([thrice, most, self.fleet.committed_replicas]);
        let mut prices = PriceList::new(&self.tiers);
        let at = |committed| {
            level(prices.outcome(FleetSize::new(&self.settings, committed, self.fleet.max_burst_replicas)))
        };
        (level(self.outcome()), trace(grid, at))
    }

    /// Every provider's limits from none to past three times the peak, in hundredths of it.
    fn provider_levels(&self) -> (HeadroomLevel, Vec<HeadroomLevel>) {
        let peak_use = self.ceiling().map_or(0.0, |ceiling| ceiling.peak);
        let planned = self.headroom_level(ratio(1.0, peak_use), &self.outcome());
        if peak_use == 0.0 || self.settings.providers.is_empty() {
            return (planned, Vec::new());
        }
        let at = |hundredths: u32| {
            let headroom = f64::from(hundredths) / 100.0;
            let tiers = self.tiers.with_settings(|settings| scale_limits(settings, headroom * peak_use));
            self.headroom_level(headroom, &tiers.outcome(self.fleet))
        };
        let hundredths = (0..=150).step_by(10).chain([200, 300, (100.0 * MOST_HEADROOM) as u32]);
        (planned, hundredths.map(at).collect())
    }

    fn headroom_level(&self, headroom: f64, outcome: &Outcome) -> HeadroomLevel {
        HeadroomLevel {
            headroom,
            cost_per_year: outcome.cost.per_year,
            missed_share: outcome.missed_share,
            margin_lost_per_year: self.settings.business.margin_lost(outcome.missed_share),
            fleet: outcome.fleet,
        }
    }
}

/// The levels on a grid that is made finer around the least cost and the least sum.
fn trace(mut grid: Grid, mut at: impl FnMut(u32) -> HeadroomLevel) -> Vec<HeadroomLevel> {
    loop {
        let levels: BTreeMap<u32, HeadroomLevel> = grid.counts().map(|count| (count, at(count))).collect();
        let least = |figure: fn(&HeadroomLevel) -> f64| {
            levels.iter().min_by(|a, b| figure(a.1).total_cmp(&figure(b.1))).map(|(count, _)| *count)
        };
        if !grid.refine(
            [least(|level| level.cost_per_year), least(HeadroomLevel::total_per_year)].into_iter().flatten(),
        ) {
            return levels.into_values().collect();
        }
    }
}

fn scale_limits(settings: &mut Settings, factor: f64) {
    settings.providers.iter_mut().for_each(|provider| *provider = provider.with_limits_times(factor));
}
