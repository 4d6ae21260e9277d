//! How usage is spread over customers.
//!
//! Each spread has a closed form for the share that its top customers use, so the number of
//! customers costs nothing.

use crate::engine::{
    demand::Assumption,
    param::{Param, choice, section},
    stats::{nearest_rank, normal_cdf, normal_quantile},
};

section! {
    pub struct Customers {
        /// Customers, tenants or members of staff who use the product.
        count: u32 = 500 => Param::whole("Customers", "", 1.0, 1e9).log_slider(1.0, 1e6).main();
        /// A power law shares the same total out unevenly. A heavy group adds to the total.
        spread: Spread = Spread::Even => Param::choice("Usage across customers", Spread::OPTIONS).main();
        /// The size of the top or heavy group.
        top_share: f64 = 0.2 => Param::share("Top customers", 0.001, 0.999).slider(0.01, 0.5).main();
        /// For a power law, what the top customers use. The top 10 to 20% often use 60 to 80%.
        top_usage: f64 = 0.8 => Param::share("Their share of usage", 0.001, 0.999).slider(0.1, 0.99).main();
        /// For a heavy group, how much more one of them uses than anyone else.
        heavy_multiple: f64 = 5.0 => Param::number("Their usage", "× the rest", 1.0, 1e4).log_slider(1.0, 100.0).main();
    }
}

choice! {
    pub enum Spread {
        Even = ("even", "All alike"),
        PowerLaw = ("power_law", "Power law"),
        HeavyGroup = ("heavy_group", "A heavy group"),
    }
}

impl Customers {
    /// As many ordinary customers as would use the same.
    pub fn equivalent_count(&self) -> f64 {
        let extra = if self.spread == Spread::HeavyGroup { self.heavy_multiple - 1.0 } else { 0.0 };
        f64::from(self.count) * (1.0 + self.top_share * extra)
    }

    /// The share of all usage that comes from the heaviest `share` of customers.
    pub fn usage_of_top(&self, share: f64) -> f64 {
        if share <= 0.0 || share >= 1.0 {
            return share.clamp(0.0, 1.0);
        }
        match self.spread {
            Spread::Even => share,
            // A lognormal, not a Pareto: at 20/80 a Pareto gives one of 10,000 customers 28% of all usage.
            Spread::PowerLaw => {
                let sigma = normal_quantile(self.top_usage) - normal_quantile(self.top_share);
                normal_cdf(normal_quantile(share) + sigma.max(0.0))
            }
            Spread::HeavyGroup => {
                let extra = self.heavy_multiple - 1.0;
                (share + share.min(self.top_share) * extra) / (1.0 + self.top_share * extra)
            }
        }
    }

    /// One customer's share of all usage. Rank 0 is the largest.
    pub fn share_at_rank(&self, rank: u32) -> f64 {
        let top = |customers: u32| self.usage_of_top(f64::from(customers) / f64::from(self.count));
        top(rank + 1) - top(rank)
    }

    pub fn share_at_percentile(&self, percentile: f64) -> f64 {
        self.share_at_rank(self.count - nearest_rank(percentile, self.count as usize) as u32)
    }

    pub(super) fn contradiction(&self) -> Option<Assumption> {
        (self.spread == Spread::PowerLaw && self.top_usage < self.top_share)
            .then_some(Assumption::CustomersAlike)
    }
}
