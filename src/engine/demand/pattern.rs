//! When demand comes and from whom, as far as its windows show.

use super::{
    Demand, Load, Windows,
    day::{DAY_S, HOUR_S},
    estimate::Estimate,
    usage::{Customers, Dimension, Group, Member, WindowStats, windows_from},
};
use crate::engine::stats::{Percentiles, Ranked, ratio, sort_by};

impl Windows {
    fn counted_steps(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.loads.len()).filter(|step| self.counted[*step])
    }

    /// The first of the windows that count with the most of a figure.
    pub fn busiest(&self, figure: fn(&Load) -> f64) -> Option<usize> {
        self.counted_steps().rev().max_by(|a, b| figure(&self.loads[*a]).total_cmp(&figure(&self.loads[*b])))
    }

    /// The mean load of a second.
    pub fn rate(&self) -> Load {
        let seconds = self.counted_steps().count() as f64 * f64::from(self.timeline.step_s);
        self.counted_loads().sum::<Load>() * ratio(1.0, seconds)
    }

    /// Mean tokens a second in each local hour of the week, from Monday; `None` for an hour never seen.
    pub fn week(&self) -> [Option<f64>; 168] {
        let (timeline, mut hours) = (&self.timeline, [(0.0, 0.0); 168]);
        for step in self.counted_steps() {
            let rate = self.loads[step].tokens() / f64::from(timeline.step_s);
            let (mut time_s, end_s) = (timeline.time_s(step), timeline.time_s(step + 1));
            while time_s < end_s {
                let local_s = timeline.clock.second_of_week(time_s);
                let length_s = (HOUR_S - local_s % HOUR_S).min(end_s - time_s);
                let (tokens, seconds) = &mut hours[(local_s / HOUR_S) as usize % 168];
                *tokens += rate * length_s;
                *seconds += length_s;
                time_s += length_s;
            }
        }
        hours.map(|(tokens, seconds)| (seconds > 0.0).then(|| tokens / seconds))
    }

    /// Percentiles at these windows and at the usual longer ones.
    pub fn stats(&self) -> Vec<WindowStats> {
        let lengths_s = windows_from(self.timeline.step_s, self.timeline.span_s());
        lengths_s.into_iter().filter_map(|window_s| self.stats_at(window_s)).collect()
    }

    /// A longer window counts if all of its parts do.
    fn stats_at(&self, window_s: u32) -> Option<WindowStats> {
        let (timeline, parts) = (self.timeline.with_step(window_s), window_s / self.timeline.step_s);
        let mut sums = vec![(Load::default(), 0); timeline.len];
        for step in self.counted_steps() {
            let (load, count) = &mut sums[timeline.step_at(self.timeline.time_s(step))];
            (*load, *count) = (*load + self.loads[step], *count + 1);
        }
        let (loads, counted) = sums.into_iter().map(|(load, count)| (load, count == parts)).unzip();
        let longer = Self { timeline, loads, counted };
        let of = |figure: fn(Load) -> f64| Ranked::new(longer.counted_loads().map(figure)).summary();
        Some(WindowStats {
            window_s,
            peak_s: longer.timeline.time_s(longer.busiest(Load::tokens)?),
            windows: longer.counted_steps().count(),
            requests: of(|load| load.requests),
            input_tokens: of(|load| load.input_tokens),
            output_tokens: of(|load| load.output_tokens),
            mean: longer.rate() * f64::from(window_s),
            peak_over_mean: longer.peak_over_mean(),
        })
    }
}

/// Each stream's and each named tenant's share of one step's tokens, beside its share of all.
pub fn groups_at(demand: &Demand, peak: usize) -> [Group; 2] {
    let (all, at_peak) =
        (demand.total().tokens(), demand.streams.iter().map(|it| it.loads[peak].tokens()).sum());
    let member = |name: &String, own_at_peak: f64, own: f64| Member {
        name: name.clone(),
        share_of_peak: ratio(own_at_peak, at_peak),
        share_of_all: ratio(own, all),
    };
    let features =
        demand.streams.iter().map(|it| member(&it.name, it.loads[peak].tokens(), it.total().tokens()));
    let tenants = demand.tenants.iter().enumerate().map(|(tenant, name)| {
        let streams = demand.streams.iter().filter_map(|it| Some((&it.loads, it.tenant_shares.get(tenant)?)));
        let tokens =
            |step: usize| streams.clone().map(|(loads, share)| loads[step].tokens() * share.at(step)).sum();
        member(name, tokens(peak), (0..demand.timeline.len).map(tokens).sum())
    });
    [group(Dimension::Feature, features.collect()), group(Dimension::Tenant, tenants.collect())]
}

fn group(dimension: Dimension, mut members: Vec<Member>) -> Group {
    let names: Vec<String> = members.iter().map(|member| member.name.clone()).collect();
    members.retain(|member| member.share_of_peak > 0.0);
    sort_by(&mut members, |a, b| b.share_of_peak.total_cmp(&a.share_of_peak));
    Group { dimension, count: names.len(), names, at_peak: members }
}

impl Estimate {
    /// Its customers as imported ones are described, before any scale.
    pub fn customer_spread(&self) -> Customers {
        let demand = self.demand();
        Customers {
            count: self.customers.count as usize,
            share: Percentiles::from_fn(|percentile| self.customers.share_at_percentile(percentile)),
            top_tenth_share: self.customers.usage_of_top(0.1),
            per_day: ratio(demand.total().tokens() * DAY_S, demand.known_s()),
        }
    }
}
