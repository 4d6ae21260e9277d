//! Whether a run's figures agree with each other.

use super::{Arrivals, Point};
use crate::engine::words::{count, number, percent};

/// Means of ratios are not ratios of means, and a run has a start and an end, so this much is normal.
const TOLERANCE: f64 = 1.35;

impl Point {
    /// Everything that the user should know about this run, each to follow "`origin`: ".
    pub fn problems(&self) -> Vec<String> {
        let found = [
            self.failures(),
            self.latency_conflict(),
            self.throughput_conflict(),
            self.load_conflict(),
            self.inferred_load(),
        ];
        self.notes.iter().cloned().chain(found.into_iter().flatten()).collect()
    }

    fn failures(&self) -> Option<String> {
        let share = self.num_requests.map(|served| self.failed_requests / (served + self.failed_requests));
        let share = share.map_or(String::new(), |share| format!(" ({})", percent(share)));
        (self.failed_requests > 0.0).then(|| {
            format!(
                "{} of its requests failed{share}, and its figures cover only the others",
                count(self.failed_requests)
            )
        })
    }

    fn inferred_load(&self) -> Option<String> {
        let is_named = self.concurrency.is_some() || self.arrivals == Some(Arrivals::Burst);
        let is_paced = self.request_rate.is_some() && self.arrivals != Some(Arrivals::Closed);
        let clients = self.mean_in_flight().filter(|_| !is_named && !is_paced && !self.left_out)?.ceil();
        Some(format!(
            "it names no concurrency, so {} is taken from its throughput and latency",
            count(clients)
        ))
    }

    fn latency_conflict(&self) -> Option<String> {
        let (reported, summed) = (self.mean_latency_ms?, self.summed_latency_ms()?);
        differ(reported, summed).then(|| {
            format!(
                "its latency is {} ms, but its TTFT and TPOT add up to {} ms",
                number(reported),
                number(summed)
            )
        })
    }

    fn throughput_conflict(&self) -> Option<String> {
        let most = self.request_rate? * self.output_tokens?;
        let reported = self.output_tokens_per_s?;
        (reported > TOLERANCE * most).then(|| {
            format!(
                "its request rate asks for {} output tokens/s, but it reports {}. Check that input tokens are not counted",
                number(most),
                number(reported)
            )
        })
    }

    /// In a closed loop, concurrency is requests a second times latency.
    fn load_conflict(&self) -> Option<String> {
        let (concurrency, in_flight) = (self.concurrency?, self.mean_in_flight()?);
        let is_kept_full = self.request_rate.is_none()
            && self.arrivals.is_none_or(|arrivals| arrivals == Arrivals::Closed)
            && self.num_requests.is_none_or(|requests| requests >= 3.0 * concurrency);
        let advice = match in_flight > concurrency {
            true => "Check that throughput counts output tokens only",
            false if is_kept_full => "Check that throughput is for all GPUs, and that no requests timed out",
            false => return None,
        };
        differ(concurrency, in_flight).then(|| {
            format!(
                "its concurrency is {}, but its throughput and latency mean {} requests in flight. {advice}",
                count(concurrency),
                number(in_flight)
            )
        })
    }
}

fn differ(a: f64, b: f64) -> bool {
    a > TOLERANCE * b || b > TOLERANCE * a
}
