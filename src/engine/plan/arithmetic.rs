//! Headline numbers worked out step by step, with the user's own figures.

use super::{Plan, Roi};
use crate::engine::words::{count, money, number, percent, plural};

impl Plan {
    /// From one replica's capacity to the GPUs at a percentile.
    pub fn sizing_arithmetic(&self, percentile: f64) -> Vec<String> {
        let (fleet, point, mix) = (&self.settings.fleet, self.need().point, self.need().mix);
        let (need, gpus) = (self.ranked_need.percentile(percentile), self.settings.deployment.gpus());
        let replicas = f64::from(fleet.replicas_at(&self.ranked_need, percentile));
        vec![
            format!(
                "On the mean request, {} tokens in and {} out, one replica serves {} requests a minute. It is held there by {}.",
                count(mix.input_tokens),
                count(mix.output_tokens),
                number(point.requests_per_s * 60.0),
                point.bound_by.label(),
            ),
            format!(
                "Each window's requests over what a replica serves of that window's own mix is its need. P{} of {} is {} replicas.",
                number(percentile),
                plural(self.ranked_need.values().len() as f64, "window"),
                number(need),
            ),
            format!(
                "{} × safety factor {} = {}, rounded up to {}.",
                number(need),
                number(fleet.safety_factor),
                number(need * fleet.safety_factor),
                count(replicas)
            ),
            format!(
                "{} × {} = {}.",
                plural(replicas, "replica"),
                plural(gpus.into(), "GPU"),
                plural(replicas * f64::from(gpus), "GPU")
            ),
        ]
    }

    pub fn reserved_arithmetic(&self) -> Vec<String> {
        let fleet = &self.settings.fleet;
        let mut steps = match fleet.reserved_replicas {
            Some(replicas) => vec![format!("The count is fixed at {}.", plural(replicas.into(), "replica"))],
            None if fleet.reserved_percentile == 0.0 => vec!["Percentile 0 reserves nothing.".to_owned()],
            None => self.sizing_arithmetic(fleet.reserved_percentile),
        };
        if fleet.spare_replicas > 0 || fleet.gpus_per_node.is_some() {
            steps.push(format!(
                "With {} and whole nodes of {}, that is {}.",
                plural(fleet.spare_replicas.into(), "spare replica"),
                fleet.gpus_per_node.unwrap_or(1),
                plural(self.fleet.reserved_gpus as f64, "GPU"),
            ));
        }
        steps
    }

    pub fn burst_arithmetic(&self) -> Vec<String> {
        let fleet = &self.settings.fleet;
        let mut steps = match fleet.max_burst_replicas {
            None if fleet.burst_percentile > 0.0 => self.sizing_arithmetic(fleet.burst_percentile),
            _ => Vec::new(),
        };
        steps.push(format!(
            "{} reserved and up to {} on demand make {}.",
            plural(self.fleet.reserved_replicas.into(), "replica"),
            count(self.fleet.max_burst_replicas.into()),
            plural(self.fleet.max_gpus as f64, "GPU"),
        ));
        steps
    }

    pub fn cost_arithmetic(&self) -> Vec<String> {
        let (fleet, cost) = (&self.settings.fleet, &self.cost);
        let price = money(fleet.on_demand_per_gpu_hour);
        let gpus = plural(self.fleet.reserved_gpus as f64, "GPU");
        let parts = [
            (
                cost.reserved_per_month,
                format!("Reserved: {gpus} × 730 hours × {price}, less {}", percent(fleet.reserved_discount)),
            ),
            (
                cost.burst_per_month,
                format!(
                    "Burst: {} GPU-hours, start-up included, × {price}",
                    count(cost.burst_gpu_hours_per_month)
                ),
            ),
            (
                cost.api_per_month,
                format!("API: the {} of requests above the GPUs, at its prices", percent(self.shares.api)),
            ),
            (cost.diverted_per_month, "Work that levers send to a batch API or a smaller model".to_owned()),
            (cost.staff_per_month, "Staff".to_owned()),
        ];
        let lines = parts
            .into_iter()
            .filter(|(amount, _)| *amount > 0.0)
            .map(|(amount, how)| format!("{how} = {}.", money(amount)));
        lines
            .chain([format!(
                "Together {} a month, and × 12 = {} a year.",
                money(cost.per_month),
                money(cost.per_year)
            )])
            .collect()
    }

    pub fn roi_arithmetic(&self, roi: &Roi) -> Vec<String> {
        let business = &self.settings.business;
        let churn = match business.churn_avoided {
            Some(_) => {
                format!("Churn avoided is {} of revenue a year, as typed.", percent(roi.churn_avoided))
            }
            None => format!(
                "The level that costs least misses {} of requests, and this plan {}. On the assumed curve that avoids {} of churn a year.",
                percent(roi.baseline.missed_share),
                percent(roi.planned.missed_share),
                percent(roi.churn_avoided),
            ),
        };
        let (kept, extra) = (money(roi.margin_kept_per_year), money(roi.extra_cost_per_year));
        let cost = match business.headroom_cost_per_month {
            Some(cost) => format!("Extra cost: {} a month, as typed, × 12 = {extra}.", money(cost)),
            None => format!(
                "Extra cost: {} − {} = {extra}.",
                money(roi.planned.cost_per_year),
                money(roi.baseline.cost_per_year)
            ),
        };
        vec![
            churn,
            format!(
                "Margin kept: {} × {} margin × {} = {kept}.",
                money(business.arr),
                percent(business.gross_margin),
                percent(roi.churn_avoided)
            ),
            cost,
            format!("Net: {kept} − {extra} = {} a year.", money(roi.net_per_year)),
        ]
    }
}
