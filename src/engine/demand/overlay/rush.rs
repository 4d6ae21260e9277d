//! Work that all starts at one hour of the day: a feature cascade or a batch window.

use super::{Baseline, BatchWindow, Cascade, Days};
use crate::engine::demand::{Assumption, Class, Demand, Load, Stream, day::DAY_S, pulse::Delays};

const DEFAULT_REQUESTS_PER_CLICK: f64 = 400.0;
const DEFAULT_BATCH_SHARE_OF_DAY: f64 = 0.1;

impl Cascade {
    pub(super) fn apply(&self, demand: &mut Demand, baseline: &Baseline) {
        let clicks = self.clicks.unwrap_or(baseline.day.requests / DEFAULT_REQUESTS_PER_CLICK);
        let rush = Rush {
            name: "Feature cascade",
            class: Class::Interactive,
            load: baseline.request(self.input_tokens, self.output_tokens) * (clicks * self.calls_per_click),
            has_usual_prompts: self.input_tokens.is_none(),
            hour: self.hour.unwrap_or(demand.day_and_hour(baseline.busiest_s).1),
            days: self.days,
            length_s: self.minutes * 60.0,
            delays: Delays::None,
        };
        rush.add_to(demand);
    }
}

impl BatchWindow {
    pub(super) fn apply(&self, demand: &mut Demand, baseline: &Baseline, delays: Delays) {
        let requests = self.requests.unwrap_or(baseline.day.requests * DEFAULT_BATCH_SHARE_OF_DAY);
        let rush = Rush {
            name: "Batch window",
            class: Class::Batch,
            load: baseline.request(self.input_tokens, self.output_tokens) * requests,
            has_usual_prompts: self.input_tokens.is_none(),
            hour: self.hour,
            days: self.days,
            length_s: self.job_minutes * 60.0,
            delays,
        };
        rush.add_to(demand);
    }
}

impl Days {
    /// `weekday` is 0 on a Monday.
    fn include(self, weekday: u32) -> bool {
        match self {
            Self::Every => true,
            Self::Weekdays => weekday < 5,
            Self::Mondays => weekday == 0,
        }
    }
}

struct Rush {
    name: &'static str,
    class: Class,
    /// Of one day's rush.
    load: Load,
    /// Whether its prompts are like those of the rest of the demand, and so repeat as much.
    has_usual_prompts: bool,
    hour: f64,
    days: Days,
    length_s: f64,
    delays: Delays,
}

impl Rush {
    fn add_to(&self, demand: &mut Demand) {
        let mut shares = vec![0.0; demand.timeline.len];
        for due_s in self.due_times(demand) {
            self.lay(demand, due_s, &mut shares);
        }
        demand.assumptions.push(match shares.iter().any(|share| *share > 0.0) {
            true => Assumption::Rush {
                name: self.name,
                requests: self.load.requests,
                length_s: self.length_s,
                start_s: demand.instant_s(1, self.hour),
                days: self.days.label(),
            },
            false => Assumption::OutsidePeriod { overlay: self.name },
        });
        demand.streams.push(Stream {
            class: self.class,
            sizes: demand.streams.first().map(|stream| stream.sizes.clone()).unwrap_or_default(),
            sharing: demand.sharing().filter(|_| self.has_usual_prompts),
            staggered: self.delays != Delays::None,
            ..Stream::new(self.name, shares.into_iter().map(|share| self.load * share).collect())
        });
    }

    /// Begins before the period, since work that was due then may run into it.
    fn due_times(&self, demand: &Demand) -> impl Iterator<Item = f64> {
        let last_day = i64::from(demand.day_and_hour(demand.covered_s.1).0);
        let weekday = |time_s: f64| (demand.timeline.clock.second_of_week(time_s) / DAY_S) as u32;
        let times = (-2..=last_day).map(|day| demand.instant_s(day, self.hour));
        times.filter(move |time_s| self.days.include(weekday(*time_s)))
    }

    fn lay(&self, demand: &Demand, due_s: f64, shares: &mut [f64]) {
        let (timeline, (first_s, last_s)) = (&demand.timeline, demand.covered_s);
        let end_s = due_s + self.length_s + self.delays.longest_s();
        let last_step = timeline.step_at(end_s);
        for (step, share) in shares.iter_mut().enumerate().take(last_step + 1).skip(timeline.step_at(due_s)) {
            let from_s = timeline.time_s(step).max(first_s).max(due_s);
            let to_s = timeline.time_s(step + 1).min(last_s).min(end_s);
            if from_s < to_s {
                *share += self.delays.share_between(self.length_s, from_s - due_s, to_s - due_s);
            }
        }
    }
}
