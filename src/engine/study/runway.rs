//! When growth brings the plan's ceiling to each alert level, and when to order.

use serde::Serialize;

use super::{
    growth::{Growth, Projection},
    headroom::{Resource, Severity},
};
use crate::engine::{contracts::MONTH_DAYS, workload::Workload};

/// No date is given further ahead than this.
const HORIZON_MONTHS: u32 = 60;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Runway {
    pub growth: Growth,
    /// The three alert levels, and last the ceiling itself. Empty if the plan has no ceiling.
    pub crossings: Vec<Crossing>,
}

/// Days count from the end of the demand. `None` is not within five years, or not known.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Crossing {
    pub level: f64,
    pub severity: Option<Severity>,
    pub in_days: Option<f64>,
    pub earliest_days: Option<f64>,
    pub latest_days: Option<f64>,
    /// The earliest crossing less the lead time. Below zero, the order is late already.
    pub order_in_days: Option<f64>,
}

impl Runway {
    /// When demand reaches the ceiling.
    pub fn runs_out(&self) -> Option<&Crossing> {
        self.crossings.last()
    }
}

pub fn runway(workload: &Workload, ceiling: Option<&Resource>) -> Runway {
    let (settings, growth) = (workload.settings(), Growth::of(workload));
    let Some(ceiling) = ceiling else { return Runway { growth, crossings: Vec::new() } };
    let levels = Severity::ALL.map(|severity| (severity.level(&settings.alerts), Some(severity)));
    let projections = growth.rates().unwrap_or_default().map(|rate| Projection::new(settings, rate));
    let crossing = |(level, severity): (f64, Option<Severity>)| {
        let days = |projection: &Projection| {
            projection.months_to(level / ceiling.today, HORIZON_MONTHS).map(|months| months * MONTH_DAYS)
        };
        let [latest_days, in_days, earliest_days] = projections.each_ref().map(days);
        let order_in_days = earliest_days.map(|days| days - settings.runway.lead_time_days);
        Crossing { level, severity, in_days, earliest_days, latest_days, order_in_days }
    };
    Runway { growth, crossings: levels.into_iter().chain([(1.0, None)]).map(crossing).collect() }
}
