//! The usage as it would have been under each plan's rate limit.

use std::sync::Arc;

use super::{
    Bucket, Buckets, Dimension, Labels, Limited, Reduced, Request, Rows, Subscriptions, Usage, name_key,
};
use crate::engine::{demand::day::HOUR_S, stats::ratio};

/// Tokens a minute for each customer, by the [`name_key`] of their plan. The empty key is for those who have none.
pub type RateLimits = Vec<(String, f64)>;

pub fn limit_of(limits: &RateLimits, plan: &str) -> Option<f64> {
    limits.iter().find(|(key, _)| *key == name_key(plan)).map(|(_, limit)| *limit)
}

/// One customer's way through the period.
#[derive(Clone, Copy)]
struct Meter {
    tokens_per_s: f64,
    /// A token bucket that holds a minute's worth, and when it was last looked at.
    tokens: f64,
    filled_s: f64,
    asked: f64,
    refused: f64,
    /// The hours with a refusal, and the end of the last.
    hours: f64,
    counted_until_s: f64,
}

/// Without what is over the limits. `None` if no customer has one.
pub fn within_limits(usage: &Usage, limits: &RateLimits) -> Option<Usage> {
    let Subscriptions { plans, customers, .. } = &usage.subscriptions;
    let by_plan: Vec<Option<f64>> = plans.iter().map(|plan| limit_of(limits, plan)).collect();
    by_plan.iter().find(|limit| limit.is_some())?;
    let mut meters: Vec<Option<Meter>> = (customers.iter())
        .map(|customer| by_plan[customer.plan].filter(|_| customer.name != Labels::NONE).map(Meter::new))
        .collect();
    let mut prefixes = usage.prefixes.clone();
    let rows = match &usage.rows {
        Rows::Requests(requests) => {
            let passes = |request: &Request| {
                let meter = &mut meters[usage.labels.index(request.label, Dimension::Tenant)];
                meter.as_mut().is_none_or(|meter| meter.admits(request))
            };
            let passed: Vec<bool> = requests.iter().map(passes).collect();
            if let Some(prefixes) = prefixes.as_mut().map(Arc::make_mut) {
                prefixes.reaches = those_that(&passed, &prefixes.reaches);
            }
            Rows::Requests(Arc::new(those_that(&passed, requests)))
        }
        Rows::Buckets(buckets) => Rows::Buckets(capped(usage, buckets, &mut meters)),
        Rows::Reduced(reduced) => {
            let labelled = capped(usage, &reduced.labelled, &mut meters);
            let fine = thinned(&reduced.fine, &reduced.labelled, &labelled);
            Rows::Reduced(Reduced { fine, labelled, sizes: reduced.sizes.clone(), ..*reduced })
        }
    };
    let limited = |(plan, limit): (usize, &Option<f64>)| {
        let (mut found, mut asked) = (Limited { tokens_per_minute: (*limit)?, ..Limited::default() }, 0.0);
        let own = customers.iter().zip(&meters).filter(|(customer, _)| customer.plan == plan);
        for meter in own.filter_map(|(_, meter)| meter.as_ref()) {
            found.customers += f64::from(meter.refused > 0.0);
            found.hours += meter.hours;
            found.refused_share += meter.refused;
            asked += meter.asked;
        }
        Some(Limited { refused_share: ratio(found.refused_share, asked), ..found })
    };
    let limited = by_plan.iter().enumerate().map(limited).collect();
    let subscriptions = Subscriptions { limited, ..usage.subscriptions.clone() };
    Some(Usage {
        rows,
        prefixes,
        subscriptions,
        source: usage.source.clone(),
        labels: usage.labels.clone(),
        ledger: usage.ledger.clone(),
        list_prices: usage.list_prices.clone(),
        ..*usage
    })
}

/// Totals hide what happens inside a bucket, so a customer loses only what is over the whole bucket's allowance.
fn capped(usage: &Usage, buckets: &Buckets, meters: &mut [Option<Meter>]) -> Buckets {
    let (mut capped, step_s) = (buckets.clone(), f64::from(buckets.step_s));
    let tenant = |row: &Bucket| usage.labels.index(row.label, Dimension::Tenant);
    let mut tokens = vec![0.0; meters.len()];
    for rows in capped.rows.chunk_by_mut(|a, b| a.start_s == b.start_s) {
        rows.iter().for_each(|row| tokens[tenant(row)] += row.load.tokens());
        for row in rows.iter_mut() {
            let (all, own) = (tokens[tenant(row)], row.load.tokens());
            let Some(meter) = &mut meters[tenant(row)] else { continue };
            meter.asked += own;
            if all > meter.tokens_per_s * step_s {
                row.load = row.load * (meter.tokens_per_s * step_s / all);
                meter.refuse(own - row.load.tokens(), row.start_s as f64, step_s);
            }
        }
        rows.iter().for_each(|row| tokens[tenant(row)] = 0.0);
    }
    capped
}

fn those_that<T: Copy>(passed: &[bool], items: &[T]) -> Vec<T> {
    items.iter().zip(passed).filter_map(|(item, passed)| passed.then_some(*item)).collect()
}

/// Short buckets that know no tenants, each cut as the long bucket around it was.
fn thinned(fine: &Buckets, before: &Buckets, after: &Buckets) -> Buckets {
    let mut thinned = fine.clone();
    let mut rest = thinned.rows.as_mut_slice();
    let is_together = |a: &Bucket, b: &Bucket| a.start_s == b.start_s;
    for (asked, served) in before.rows.chunk_by(is_together).zip(after.rows.chunk_by(is_together)) {
        let tokens = |rows: &[Bucket]| rows.iter().map(|row| row.load.tokens()).sum::<f64>();
        let kept = 1.0 - ratio(tokens(asked) - tokens(served), tokens(asked));
        let end = rest.partition_point(|row| row.start_s < asked[0].start_s + i64::from(before.step_s));
        let (within, later) = rest.split_at_mut(end);
        within.iter_mut().for_each(|row| row.load = row.load * kept);
        rest = later;
    }
    thinned
}

impl Meter {
    fn new(tokens_per_minute: f64) -> Self {
        Self {
            tokens_per_s: tokens_per_minute / 60.0,
            tokens: 0.0,
            filled_s: f64::NEG_INFINITY,
            asked: 0.0,
            refused: 0.0,
            hours: 0.0,
            counted_until_s: f64::NEG_INFINITY,
        }
    }

    /// A request larger than the bucket passes when that is full, and leaves a debt.
    fn admits(&mut self, request: &Request) -> bool {
        let (tokens, full) = (request.load().tokens(), 60.0 * self.tokens_per_s);
        self.tokens = (self.tokens + (request.time_s - self.filled_s) * self.tokens_per_s).min(full);
        self.filled_s = request.time_s;
        self.asked += tokens;
        let fits = self.tokens >= tokens.min(full) * (1.0 - 1e-9);
        match fits {
            true => self.tokens -= tokens,
            false => self.refuse(tokens, request.time_s, 0.0),
        }
        fits
    }

    fn refuse(&mut self, tokens: f64, time_s: f64, bucket_s: f64) {
        self.refused += tokens;
        if time_s >= self.counted_until_s {
            let length_s = bucket_s.max(HOUR_S);
            self.hours += length_s / HOUR_S;
            self.counted_until_s =
                time_s - if bucket_s < HOUR_S { time_s.rem_euclid(HOUR_S) } else { 0.0 } + length_s;
        }
    }
}
