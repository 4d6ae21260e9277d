//! A surge: demand climbs to a multiple of normal, holds, and falls back.

use super::{Baseline, Surge};
use crate::engine::demand::{Assumption, Demand, pulse::ramp_area};

impl Surge {
    pub(super) fn apply(&self, demand: &mut Demand, baseline: &Baseline) {
        let start_s = self.start_s(demand, baseline);
        let timeline = &demand.timeline;
        let area = |step: usize| self.area_s(timeline.time_s(step) - start_s);
        let steps = timeline.step_at(start_s)..=timeline.step_at(start_s + self.length_s());
        for stream in &mut demand.streams {
            for step in steps.clone() {
                let height = ((area(step + 1) - area(step)) / f64::from(timeline.step_s)).clamp(0.0, 1.0);
                let factor = |multiple: f64| 1.0 + (multiple - 1.0) * height;
                let load = &mut stream.loads[step];
                *load = load.with_prompts_scaled(factor(self.prompt_multiple)) * factor(self.multiple);
            }
        }
        let is_in_period = start_s < demand.covered_s.1 && start_s + self.length_s() >= demand.covered_s.0;
        demand.assumptions.push(match is_in_period {
            true => Assumption::Surge { start_s, multiple: self.multiple, hold_s: self.hold_minutes * 60.0 },
            false => Assumption::OutsidePeriod { overlay: "Surge" },
        });
    }

    fn start_s(&self, demand: &Demand, baseline: &Baseline) -> f64 {
        let (busiest_day, busiest_hour) = demand.day_and_hour(baseline.busiest_s);
        let hour = self.hour.unwrap_or(busiest_hour - self.rise_minutes / 60.0);
        demand.instant_s(self.day.unwrap_or(busiest_day), hour)
    }

    fn fall_s(&self) -> f64 {
        self.fall_minutes.unwrap_or(self.rise_minutes) * 60.0
    }

    fn length_s(&self) -> f64 {
        (self.rise_minutes + self.hold_minutes) * 60.0 + self.fall_s()
    }

    /// The area under its outline, which is 1 at the top, up to `time_s` after it starts.
    fn area_s(&self, time_s: f64) -> f64 {
        let top_ends_s = (self.rise_minutes + self.hold_minutes) * 60.0;
        ramp_area(time_s, self.rise_minutes * 60.0) - ramp_area(time_s - top_ends_s, self.fall_s())
    }
}
