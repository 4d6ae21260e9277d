//! The full estimate: customers, features, and the shape of their days and weeks.

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{Customers, Feature};
use crate::engine::{
    demand::{
        Assumption, Demand, Load, Share, Stream, Timeline,
        day::{DAY_S, DayShape, MONTH_S},
        sizes::growing_sizes,
    },
    param::{Param, section},
    stats::ratio,
};

/// As many as an import follows by name.
const NAMED_CUSTOMERS: u32 = 8;
/// The scenario's seed varies arrivals only, so that runs with other seeds face the same demand.
const VARIATION_SEED: u64 = 1;

section! {
    pub struct Estimate {
        /// Who uses the product.
        customers: Customers = Customers::default() => Param::table("Customers", Customers::TABLE);
        /// What they do with it.
        features: Vec<Feature> = vec![Feature::default()] => Param::list("Features and agents", Feature::TABLE, 16);
        /// When they do it.
        day: DayShape = DayShape::default() => Param::table("Shape of the day", DayShape::TABLE);
        /// A Saturday's or Sunday's volume over a weekday's.
        weekend_level: f64 = 1.0 => Param::share("Weekend volume", 0.0, 10.0).slider(0.0, 1.5);
        /// A Monday's volume over another weekday's.
        monday_level: f64 = 1.0 => Param::share("Monday volume", 0.0, 10.0).slider(0.5, 2.0);
        /// How far one day strays from the usual, as a standard deviation.
        daily_variation: f64 = 0.0 => Param::share("Day-to-day variation", 0.0, 1.0).slider(0.0, 0.5);
        /// How far one hour strays from the shape of the day, as a standard deviation.
        hourly_variation: f64 = 0.0 => Param::share("Hour-to-hour variation", 0.0, 1.0).slider(0.0, 0.5);
        /// Volume starts as typed and grows by this much a month.
        growth_per_month: f64 = 0.0 => Param::share("Growth in the period", -0.9, 2.0).slider(0.0, 0.5);
        /// Standard deviation of request sizes over their mean. At 0 all have the size typed.
        size_variation: f64 = 0.0 => Param::number("Spread of sizes", "", 0.0, 3.0).slider(0.0, 2.0);
        /// How many days to generate, from a Monday.
        days: u32 = 28 => Param::whole("Period", "days", 1.0, 366.0).slider(7.0, 90.0);
    }
}

impl Estimate {
    /// The load of a usual weekday at the start.
    pub fn weekday(&self) -> Load {
        self.features.iter().map(|feature| self.weekday_of(feature)).sum()
    }

    pub fn weekday_of(&self, feature: &Feature) -> Load {
        feature.action() * (feature.actions_per_day * self.customers.equivalent_count())
    }

    pub(in crate::engine::demand) fn demand(&self) -> Demand {
        let hours = self.hourly_volumes();
        let named = 0..self.customers.count.min(NAMED_CUSTOMERS);
        let tenant_shares: Vec<Share> =
            named.clone().map(|rank| Share::Constant(self.customers.share_at_rank(rank))).collect();
        let stream = |feature: &Feature| {
            let weekday = self.weekday_of(feature);
            Stream {
                class: feature.class,
                tenant_shares: tenant_shares.clone(),
                sizes: growing_sizes(self.size_variation, feature.spread_of_turns()),
                sharing: feature.sharing(),
                chain: feature.chain(),
                ..Stream::new(&feature.name, hours.iter().map(|volume| weekday * *volume).collect())
            }
        };
        Demand {
            tenants: named.map(|rank| format!("Customer {}", rank + 1)).collect(),
            assumptions: self.assumptions(),
            ..Demand::new(Timeline::days(self.days), self.features.iter().map(stream).collect())
        }
    }

    fn assumptions(&self) -> Vec<Assumption> {
        let basis =
            Assumption::Estimate { customers: self.customers.count, days: self.days, day: self.day.clone() };
        let contradictions = self.features.iter().filter_map(Feature::contradiction);
        [basis].into_iter().chain(self.customers.contradiction()).chain(contradictions).collect()
    }

    /// Each hour's volume, where a usual weekday at the start has 1.
    fn hourly_volumes(&self) -> Vec<f64> {
        let shape = self.day.hourly_shares();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(VARIATION_SEED);
        let mut hours = Vec::with_capacity(self.days as usize * 24);
        let mut usual_total = 0.0;
        for day in 0..self.days {
            let usual = self.usual_volume(day);
            let volume = usual * factor(&mut random, self.daily_variation);
            let mut shares = shape.map(|share| share * factor(&mut random, self.hourly_variation));
            self.restore_business_share(&mut shares, &shape);
            hours.extend(shares.map(|share| share * volume));
            usual_total += usual;
        }
        rescale(&mut hours, usual_total);
        hours
    }

    fn usual_volume(&self, day: u32) -> f64 {
        let level = match day % 7 {
            0 => self.monday_level,
            5 | 6 => self.weekend_level,
            _ => 1.0,
        };
        level * libm::pow(1.0 + self.growth_per_month, f64::from(day) * DAY_S / MONTH_S)
    }

    /// Variation moves load between hours, but never into or out of business hours.
    fn restore_business_share(&self, shares: &mut [f64; 24], shape: &[f64; 24]) {
        let (start, open) = (self.day.start_hour as usize, self.day.business_hours as usize);
        let business_share: f64 = shape.iter().cycle().skip(start).take(open).sum();
        shares.rotate_left(start);
        let (business, night) = shares.split_at_mut(open);
        rescale(business, business_share);
        rescale(night, (1.0 - business_share).max(0.0));
        shares.rotate_right(start);
    }
}

/// A roughly lognormal factor. Four uniforms stand in for the normal, which also bounds it at 3.5 deviations.
fn factor(random: &mut Xoshiro256PlusPlus, variation: f64) -> f64 {
    let sum: f64 = (0..4).map(|_| random.random::<f64>()).sum();
    libm::exp(variation * (sum - 2.0) * 3.0_f64.sqrt())
}

fn rescale(values: &mut [f64], total: f64) {
    let factor = ratio(total, values.iter().sum());
    values.iter_mut().for_each(|value| *value *= factor);
}
