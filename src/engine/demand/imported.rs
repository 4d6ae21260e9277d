//! Demand from imported usage, with what the files do not say assumed in plain view.

use super::{
    Assumption, Demand, Load, Profile, Share, Stream, regrid::Within, settings::Assumed,
    sizes::lognormal_sizes,
};
use crate::engine::{param::Span, stats::ratio};

impl Profile {
    /// Whether its totals are too coarse to show the hours of a day.
    pub fn needs_day_shape(&self) -> bool {
        self.timeline.step_s > Span::HOUR.seconds()
    }

    /// Whether requests, prompt tokens or answer tokens have to be assumed.
    pub fn needs_request_size(&self) -> bool {
        !(self.has_requests && self.has_input && self.has_output)
    }

    /// Whether it lacks the sizes of single requests.
    pub fn needs_size_spread(&self) -> bool {
        self.sizes.is_empty() || !self.has_input || !self.has_output
    }

    /// The demand in the files' own steps.
    pub(super) fn demand(&self, assumed: &Assumed) -> Demand {
        let stream = Stream {
            tenant_shares: self.tenants.iter().map(|tenant| Share::ByStep(tenant.shares.clone())).collect(),
            sizes: if self.needs_size_spread() {
                lognormal_sizes(assumed.size_variation)
            } else {
                self.sizes.clone()
            },
            sharing: self.sharing.clone(),
            logged: self.from_log.then(|| self.loads.clone()),
            ..Stream::new(
                "Imported usage",
                self.loads.iter().map(|load| self.complete(*load, assumed)).collect(),
            )
        };
        let in_seconds =
            |&(from, to): &(usize, usize)| (self.timeline.time_s(from), self.timeline.time_s(to));
        Demand {
            covered_s: self.covered_s,
            missing_s: self.missing.iter().map(in_seconds).collect(),
            tenants: self.tenants.iter().map(|tenant| tenant.name.clone()).collect(),
            assumptions: self.size_assumption(assumed).into_iter().collect(),
            ..Demand::new(self.timeline.clone(), vec![stream])
        }
    }

    /// A step's load with the figures that the files lack filled in.
    pub fn complete(&self, mut load: Load, assumed: &Assumed) -> Load {
        // A bucket may hold the tokens of a request that was counted in the bucket before.
        if !self.has_requests || load.requests == 0.0 {
            let input = if self.has_input { assumed.input_tokens } else { 0.0 };
            let output = if self.has_output { assumed.output_tokens } else { 0.0 };
            load.requests = ratio(load.tokens(), input + output);
        }
        if !self.has_input {
            load.input_tokens = load.requests * assumed.input_tokens;
        }
        if !self.has_output {
            load.output_tokens = load.requests * assumed.output_tokens;
        }
        load
    }

    fn size_assumption(&self, assumed: &Assumed) -> Option<Assumption> {
        let (&Self { has_requests, has_input, has_output, .. }, &Assumed { input_tokens, output_tokens, .. }) =
            (self, assumed);
        self.needs_request_size().then_some(Assumption::RequestSize {
            has_requests,
            has_input,
            has_output,
            input_tokens,
            output_tokens,
        })
    }

    /// Moves its `demand` to steps of `step_s`, and says what that takes for granted.
    pub(super) fn refine(&self, mut demand: Demand, assumed: &Assumed, step_s: u32) -> Demand {
        let bucket_s = self.timeline.step_s;
        if step_s >= bucket_s {
            return demand.with_step(step_s, Within::Even);
        }
        if !self.needs_day_shape() {
            // A log's own requests are replayed, whatever the steps of its totals.
            if !self.from_log {
                demand.assumptions.push(Assumption::EvenBuckets { bucket_s });
            }
            return demand.with_step(step_s, Within::Even);
        }
        demand.assumptions.push(Assumption::DayShape { bucket_s, day: assumed.day.clone() });
        demand
            .with_step(Span::HOUR.seconds(), Within::Day(&assumed.day.hourly_shares()))
            .with_step(step_s, Within::Ramp)
    }
}
