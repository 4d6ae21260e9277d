//! The tables for the fleet, its prices and the business around it.

use crate::engine::param::{Param, section};

section! {
    pub struct Fleet {
        /// Committed GPUs cover demand up to this percentile of windows.
        reserved_percentile: f64 = 50.0 => Param::number("Reserve up to", "percentile", 0.0, 100.0).main();
        /// On-demand GPUs cover the rest up to this percentile.
        burst_percentile: f64 = 95.0 => Param::number("Burst up to", "percentile", 0.0, 100.0).main();
        /// List price of one GPU for an hour.
        on_demand_per_gpu_hour: f64 = 4.0 => Param::number("On-demand price", "$/GPU-hour", 0.0, 1e4).slider(0.0, 15.0).main();
        /// Off the list price for GPUs that you commit to.
        reserved_discount: f64 = 0.35 => Param::share("Reserved discount", 0.0, 1.0).slider(0.0, 0.8).main();
        /// Need is multiplied by this once, before rounding up. 1.2 to 1.3 is usual.
        safety_factor: f64 = 1.0 => Param::number("Safety factor", "×", 0.1, 100.0).slider(1.0, 3.0);
        /// A fixed number of reserved replicas, in place of the percentile.
        reserved_replicas: Option<u32> = None => Param::whole("Reserved replicas", "replicas", 0.0, 1e6).log_slider(1.0, 2000.0);
        /// A fixed cap on burst replicas on top of the reserved, in place of the percentile.
        max_burst_replicas: Option<u32> = None => Param::whole("Burst cap", "replicas", 0.0, 1e6).log_slider(1.0, 2000.0);
        /// From asking for a burst replica to its first request. It is billed from the asking.
        provisioning_minutes: f64 = 10.0 => Param::number("Provisioning delay", "min", 0.0, 1440.0).slider(0.0, 60.0);
    }
}

section! {
    pub struct Business {
        /// Annual recurring revenue (ARR) that depends on this service.
        arr: f64 = 0.0 => Param::number("Yearly revenue", "$", 0.0, 1e13).log_slider(1e5, 1e10).main();
        /// The part of revenue that is kept; churn costs you only this.
        gross_margin: f64 = 1.0 => Param::share("Gross margin", 0.0, 1.0).main();
        /// Your own figure for the share of ARR a year that headroom saves, in place of the churn curve.
        churn_avoided: Option<f64> = None => Param::share("Churn avoided", 0.0, 1.0).slider(0.0, 0.2);
        /// Your own figure for what headroom costs, in place of the plan's.
        headroom_cost_per_month: Option<f64> = None => Param::number("Headroom cost", "$/month", 0.0, 1e12).log_slider(1e3, 1e7);
    }
}
