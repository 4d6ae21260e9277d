//! How a day's volume is spread over its hours.

use crate::engine::param::{Param, section};

pub const HOUR_S: f64 = 3_600.0;
pub const DAY_S: f64 = 86_400.0;
pub const WEEK_S: f64 = 7.0 * DAY_S;
/// A twelfth of a 365-day year.
pub const MONTH_S: f64 = 730.0 * HOUR_S;

section! {
    pub struct DayShape {
        /// The part of a day's volume that comes in business hours. 70 to 80% is usual.
        business_share: f64 = 0.75 => Param::share("Share in business hours", 0.0, 1.0).main();
        /// How long business hours last. With 24 there is no night.
        business_hours: u32 = 9 => Param::whole("Business hours", "hours", 1.0, 24.0).main();
        /// The hour of the day at which they begin.
        start_hour: u32 = 9 => Param::whole("Business starts at", "o'clock", 0.0, 23.0);
        /// The busiest business hour over their mean. At 1 they are all alike; above it the night dips too.
        midday_peak: f64 = 1.0 => Param::number("Midday peak", "×", 1.0, 4.0).slider(1.0, 2.0);
    }
}

impl DayShape {
    /// Each hour's share of the day, from midnight.
    pub fn hourly_shares(&self) -> [f64; 24] {
        let open = self.business_hours as usize;
        let closed = 24 - open;
        let business_share = if closed == 0 { 1.0 } else { self.business_share };
        let business = bell(&from_middle(open), self.midday_peak);
        let from_edge: Vec<f64> = (0..closed).map(|hour| hour.min(closed - 1 - hour) as f64).collect();
        let night = bell(&from_edge, self.midday_peak);

        let mut shares = [0.0; 24];
        for (hour, share) in shares.iter_mut().enumerate() {
            *share = business.get(hour).map_or_else(
                || night[hour - open] * (1.0 - business_share),
                |weight| weight * business_share,
            );
        }
        shares.rotate_right(self.start_hour as usize);
        shares
    }

    /// The busiest hour over the day's mean.
    pub fn peak_over_mean(&self) -> f64 {
        24.0 * self.hourly_shares().into_iter().fold(0.0, f64::max)
    }
}

/// Each hour's share of a day whose two busiest hours, from 14:00, are `peak_over_mean` times the mean.
///
/// Two hours are more than a twentieth of the day, so sizing at P95 meets the whole peak.
pub(super) fn peaked_day(peak_over_mean: f64) -> Vec<f64> {
    let mut shares = bell(&from_middle(24), peak_over_mean);
    shares.rotate_right(3);
    shares
}

/// How many places each of `count` items lies from the middle one or two.
fn from_middle(count: usize) -> Vec<f64> {
    (0..count).map(|index| (index as f64 - (count - 1) as f64 / 2.0).abs().floor()).collect()
}

/// Shares that fall off with distance as a bell curve, just narrow enough that the largest is
/// `peak_over_mean` times their mean.
fn bell(distances: &[f64], peak_over_mean: f64) -> Vec<f64> {
    let heights = |decay: f64| distances.iter().map(move |distance| libm::pow(decay, distance * distance));
    let wanted_sum = distances.len() as f64 / peak_over_mean;
    let (mut narrow, mut wide) = (0.0, 1.0);
    if peak_over_mean > 1.0 {
        for _ in 0..48 {
            let middle = (narrow + wide) / 2.0;
            if heights(middle).sum::<f64>() < wanted_sum { narrow = middle } else { wide = middle }
        }
    }
    let sum: f64 = heights(wide).sum();
    heights(wide).map(|height| height / sum).collect()
}
