//! The tables for the fleet, its prices, its alerts and the business around it.

use super::pricing::PricePlan;
use crate::engine::{
    demand::usage::MAX_PLANS,
    param::{Param, section},
    stats::{Ranked, ceil_whole},
};

section! {
    pub struct Fleet {
        /// Fixes the committed GPUs to cover demand up to this percentile of windows. 0 reserves none. Left out: recommended.
        reserved_percentile: Option<f64> = None => Param::number("Reserve up to", "percentile", 0.0, 100.0);
        /// Fixes on-demand GPUs to cover the rest up to this percentile. 0 rents none. Left out: recommended.
        burst_percentile: Option<f64> = None => Param::number("Burst up to", "percentile", 0.0, 100.0);
        /// List price of one GPU for an hour.
        on_demand_per_gpu_hour: f64 = 4.0 => Param::number("On-demand price", "$/GPU-hour", 0.0, 1e4).slider(0.0, 15.0).main();
        /// Off the list price for GPUs that you commit to. A year's commitment gets 20 to 40%.
        reserved_discount: f64 = 0.35 => Param::share("Reserved discount", 0.0, 1.0).slider(0.0, 0.8).main();
        /// In sizing by percentile, need is multiplied by this once, before rounding up. 1.2 to 1.3 is usual.
        safety_factor: f64 = 1.0 => Param::number("Safety factor", "×", 0.1, 100.0).slider(1.0, 3.0);
        /// A fixed number of reserved replicas, in place of the percentile or the recommendation.
        reserved_replicas: Option<u32> = None => Param::whole("Reserved replicas", "replicas", 0.0, 1e6).log_slider(1.0, 2000.0);
        /// A fixed cap on burst replicas on top of the reserved, in place of the percentile or the recommendation.
        max_burst_replicas: Option<u32> = None => Param::whole("Burst cap", "replicas", 0.0, 1e6).log_slider(1.0, 2000.0);
        /// From asking for a burst replica to its first request. It is billed from the asking.
        provisioning_minutes: f64 = 10.0 => Param::number("Provisioning delay", "min", 0.0, 1440.0).slider(0.0, 60.0);
        /// Reserved on top of the count above, in case one fails. They serve like the others.
        spare_replicas: u32 = 0 => Param::whole("Spare replicas", "replicas", 0.0, 1e6).slider(0.0, 20.0);
        /// Reserved GPUs come in whole machines of this many. Left out: any number can be reserved.
        gpus_per_node: Option<u32> = None => Param::whole("GPUs a node", "GPUs", 1.0, 1024.0).slider(1.0, 16.0);
        /// How long reserved GPUs must be paid for.
        term_months: u32 = 12 => Param::whole("Term of commitment", "months", 1.0, 120.0).slider(1.0, 36.0);
        /// What running any GPUs at all costs in people and tooling.
        staff_cost_per_month: f64 = 0.0 => Param::number("Staff cost", "$/month", 0.0, 1e9).slider(0.0, 100_000.0);
        /// Burst GPUs are spot instances, which cost less and can be taken back.
        spot: Option<Spot> = None => Param::table("Burst on spot GPUs", Spot::TABLE);
    }
}

section! {
    pub struct Spot {
        /// In place of the on-demand price. Required.
        per_gpu_hour: Option<f64> = None => Param::number("Spot price", "$/GPU-hour", 0.0, 1e4).slider(0.0, 15.0).main();
        /// How often a running replica is taken back. Reports range from 0.0001 to 0.7, so give your own. Required.
        interruptions_per_hour: Option<f64> = None => Param::number("Interruptions", "a replica-hour", 0.0, 10.0).log_slider(1e-4, 1.0).main();
        /// From the warning to the stop. AWS gives 120 s, and Google Cloud up to 30.
        notice_s: f64 = 30.0 => Param::number("Notice", "s", 0.0, 3600.0).slider(0.0, 300.0).main();
    }
}

impl Spot {
    pub fn interruptions_per_s(&self) -> f64 {
        self.interruptions_per_hour.unwrap_or(0.0) / 3_600.0
    }
}

/// The most replicas that a pool may have, as in the parameter table.
pub const MAX_REPLICAS: u32 = 1_000_000;

pub fn whole_replicas(replicas: f64) -> u32 {
    (ceil_whole(replicas) as u32).min(MAX_REPLICAS)
}

impl Fleet {
    /// The highest percentile of demand that matters to the fleet. A recommended one has to serve them all.
    pub fn highest_percentile(&self) -> f64 {
        self.reserved_percentile
            .zip(self.burst_percentile)
            .map_or(100.0, |(reserved, burst)| reserved.max(burst))
    }

    /// The percentiles that size a pool, which a count overrides: the reserved one, and the burst one.
    pub fn percentiles_in_use(&self) -> [Option<f64>; 2] {
        [
            self.reserved_percentile.filter(|_| self.reserved_replicas.is_none()),
            self.burst_percentile.filter(|_| self.max_burst_replicas.is_none()),
        ]
    }

    /// Whether each pool has a count or a percentile.
    pub fn fixes_both_pools(&self) -> bool {
        (self.reserved_replicas.is_some() || self.reserved_percentile.is_some())
            && (self.max_burst_replicas.is_some() || self.burst_percentile.is_some())
    }

    /// The safety factor, once, and then up to a whole replica.
    pub fn replicas_for(&self, need: f64) -> u32 {
        whole_replicas(need * self.safety_factor)
    }

    pub fn replicas_at(&self, need: &Ranked, percentile: f64) -> u32 {
        self.replicas_under(1.0, need, percentile)
    }

    /// Under `level` times the demand. Percentile 0 is no replicas at all, however busy the quietest window is.
    pub fn replicas_under(&self, level: f64, need: &Ranked, percentile: f64) -> u32 {
        if percentile > 0.0 { self.replicas_for(level * need.percentile(percentile)) } else { 0 }
    }

    pub fn burst_per_gpu_hour(&self) -> f64 {
        self.spot.as_ref().and_then(|spot| spot.per_gpu_hour).unwrap_or(self.on_demand_per_gpu_hour)
    }

    /// The spot terms, if they ever take a replica away.
    pub fn interruptions(&self) -> Option<&Spot> {
        self.spot.as_ref().filter(|spot| spot.interruptions_per_s() > 0.0)
    }

    pub fn provisioning_s(&self) -> f64 {
        self.provisioning_minutes * 60.0
    }
}

section! {
    pub struct Alerts {
        /// At this use, look for a gain from caching or shaping.
        watch_level: f64 = 0.5 => Param::share("Watch at", 0.01, 1.0);
        /// At this use, plan and order more capacity.
        order_level: f64 = 0.7 => Param::share("Order at", 0.01, 1.0);
        /// At this use, shape traffic now and expedite the order.
        urgent_level: f64 = 0.85 => Param::share("Urgent at", 0.01, 1.0);
        /// Use must stay above a level this long to count as an episode, or to fire an exported rule.
        min_duration_minutes: f64 = 15.0 => Param::number("For at least", "min", 0.0, 1e5).slider(0.0, 360.0);
    }
}

section! {
    pub struct RunwaySettings {
        /// How fast demand grows from here. Left out: fitted, given four weeks of history or more.
        growth_per_month: Option<f64> = None => Param::share("Growth a month", -0.9, 10.0).slider(0.0, 1.0);
        /// From ordering more capacity to having it.
        lead_time_days: f64 = 45.0 => Param::number("Lead time", "days", 0.0, 1000.0).slider(0.0, 180.0);
        /// Demand that comes at once, such as a launch or a large customer.
        steps: Vec<DemandStep> = Vec::new() => Param::list("Launches and large customers", DemandStep::TABLE, 24);
    }
}

section! {
    pub struct DemandStep {
        /// What happens.
        name: String = String::new() => Param::text("Name");
        /// The first month of the budget that has it.
        month: u32 = 2 => Param::whole("From month", "", 2.0, 36.0).main();
        /// On top of that month's demand, with which it then grows. Below zero it takes demand away.
        adds: f64 = 0.0 => Param::share("Adds", -0.9, 100.0).slider(-0.5, 2.0).main();
    }
}

/// No month is planned for more than this many times the demand as given.
pub const MOST_LEVEL: f64 = 10_000.0;

impl RunwaySettings {
    /// Demand so many months after the first, as a multiple of the first's.
    pub fn level_after(&self, growth_per_month: f64, months: f64) -> f64 {
        let begun = self.steps.iter().filter(|step| f64::from(step.month - 1) <= months);
        begun.fold(libm::pow(1.0 + growth_per_month, months), |level, step| level * (1.0 + step.adds))
    }

    /// The first of so many months in which the growth that was typed passes the limit.
    pub(super) fn month_past_limit(&self, months: u32) -> Option<u32> {
        let growth = self.growth_per_month.unwrap_or(0.0);
        (1..=months).find(|month| self.level_after(growth, f64::from(month - 1)) > MOST_LEVEL)
    }
}

section! {
    pub struct Business {
        /// Annual recurring revenue (ARR) that depends on this service. At 0 it follows from the plans.
        arr: f64 = 0.0 => Param::number("Yearly revenue", "$", 0.0, 1e13).log_slider(1e5, 1e10).main();
        /// The part of revenue that is kept; churn costs you only this.
        gross_margin: f64 = 1.0 => Param::share("Gross margin", 0.0, 1.0).main();
        /// The part of revenue that leaves in a year when service is as slow as it gets.
        base_churn: f64 = 0.1 => Param::share("Churn a year", 0.0, 1.0).slider(0.0, 0.5).main();
        /// The part of that churn that slow service causes. An assumption: 40% is often quoted, without a source.
        slow_service_share: f64 = 0.2 => Param::share("Caused by slow service", 0.0, 1.0);
        /// When this many requests miss the target, that part of the churn is fully felt.
        fully_felt_missed_share: f64 = 0.05 => Param::share("Fully felt at", 1e-4, 1.0).log_slider(0.001, 1.0);
        /// Your own figure for the share of ARR a year that headroom saves, in place of the churn curve.
        churn_avoided: Option<f64> = None => Param::share("Churn avoided", 0.0, 1.0).slider(0.0, 0.2);
        /// Your own figure for what headroom costs, in place of the plan's.
        headroom_cost_per_month: Option<f64> = None => Param::number("Headroom cost", "$/month", 0.0, 1e12).log_slider(1e3, 1e7);
        /// Payback is looked for over this long.
        horizon_years: u32 = 3 => Param::whole("Horizon", "years", 1.0, 20.0).slider(1.0, 10.0);
        /// How many there are, where no file names them. Left out: as in the full estimate, if there is one.
        customers: Option<u32> = None => Param::whole("Customers", "customers", 1.0, 1e9).log_slider(10.0, 1e6);
        /// Included tokens and overage prices are suggested that leave this part of revenue after the cost to serve.
        target_margin: f64 = 0.7 => Param::share("Margin to reach", 0.0, 0.99);
        /// A customer list's revenue is set aside, so that a change of price reaches those customers too.
        reprice_listed: bool = false => Param::flag("Price listed customers by plan");
        /// What customers pay, and what they may use.
        plans: Vec<PricePlan> = Vec::new() => Param::list("Plans", PricePlan::TABLE, MAX_PLANS).main();
    }
}
