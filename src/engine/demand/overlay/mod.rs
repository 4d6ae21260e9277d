//! Future events laid over the demand.

mod baseline;
mod rush;
mod settings;
mod surge;

pub use baseline::Baseline;
pub use settings::{BatchWindow, Cascade, Days, Growth, NewCustomer, Overlays, Surge};

use super::{Assumption, Demand, Share, Stream, day::HOUR_S, pulse::Delays};

/// The median of 100 customers with a lognormal spread of sigma 1.5: exp(-1.5² / 2) / 100.
const ASSUMED_MEDIAN_SHARE: f64 = 0.003_25;

impl Overlays {
    /// Lays those that are on over `demand`. Only here are a batch window's exact times known, so
    /// the stagger lever's `delays` for it are applied here too.
    pub fn apply(&self, demand: &mut Demand, mut baseline: Baseline, delays: Delays) {
        if let Some(growth) = &self.growth {
            growth.apply(demand);
            baseline.day = baseline.day * growth.factor();
        }
        if let Some(customer) = &self.new_customer {
            customer.apply(demand, &baseline);
        }
        if let Some(cascade) = &self.cascade {
            cascade.apply(demand, &baseline);
        }
        if let Some(window) = &self.batch_window {
            window.apply(demand, &baseline, delays);
        }
        for surge in self.surge.iter().chain(&self.stress) {
            surge.apply(demand, &baseline);
        }
    }

    /// Multiplies the overlays that are given in requests. The others follow the demand.
    pub fn scale(&mut self, factor: f64) {
        let clicks = self.cascade.as_mut().and_then(|cascade| cascade.clicks.as_mut());
        let requests = self.batch_window.as_mut().and_then(|window| window.requests.as_mut());
        clicks.into_iter().chain(requests).for_each(|count| *count *= factor);
    }
}

impl Growth {
    pub fn factor(&self) -> f64 {
        libm::pow(1.0 + self.per_month, self.months)
    }

    fn apply(&self, demand: &mut Demand) {
        let factor = self.factor();
        for stream in &mut demand.streams {
            stream.change(|load| load * factor);
        }
        demand.assumptions.push(Assumption::Growth {
            factor,
            months: self.months,
            per_month: self.per_month,
        });
    }
}

impl NewCustomer {
    /// It uses what everyone else uses, at the same hours.
    fn apply(&self, demand: &mut Demand, baseline: &Baseline) {
        let median_share = baseline.median_customer_share.unwrap_or(ASSUMED_MEDIAN_SHARE);
        let share = self.share_of_demand.unwrap_or(self.times_median * median_share);
        let from_s = demand.instant_s(self.day, self.hour);
        let stay_s = (from_s, self.hours.map_or(f64::INFINITY, |hours| from_s + hours * HOUR_S));

        let mut tenant_shares = vec![Share::Constant(0.0); demand.tenants.len()];
        tenant_shares.push(Share::Constant(1.0));
        let own = |stream: &Stream| {
            let steps = stream.loads.iter().enumerate();
            let loads =
                steps.map(|(step, load)| *load * (share * demand.timeline.share_within(step, stay_s)));
            Stream {
                class: stream.class,
                tenant_shares: tenant_shares.clone(),
                sizes: stream.sizes.clone(),
                chain: stream.chain.clone(),
                sharing: stream.sharing.clone(),
                ..Stream::new(&format!("{}: {}", self.name, stream.name), loads.collect())
            }
        };
        let streams: Vec<Stream> = demand.streams.iter().map(own).collect();
        demand.streams.extend(streams);
        demand.tenants.push(self.name.clone());

        let is_assumed = self.share_of_demand.is_none() && baseline.median_customer_share.is_none();
        demand.assumptions.push(match stay_s.0 < demand.covered_s.1 && stay_s.1 > demand.covered_s.0 {
            true => Assumption::NewCustomer {
                name: self.name.clone(),
                share,
                assumed_median: is_assumed.then_some(median_share),
            },
            false => Assumption::OutsidePeriod { overlay: "New customer" },
        });
    }
}
