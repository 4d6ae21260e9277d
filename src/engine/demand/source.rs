//! Where demand comes from, and the way from there to steps of any length.

use super::{
    Demand, DemandSettings, Profile, Timeline,
    estimate::{Estimate, Quick},
    overlay::Baseline,
    regrid::Within,
    usage,
};
use crate::engine::param::Span;

/// Windows finer than the data add no knowledge, so their number is held to what redraws quickly.
const MAX_ASSUMED_WINDOWS: f64 = 150_000.0;
const ROUND_WINDOWS_S: [u32; 10] = [1, 5, 10, 30, 60, 300, 600, 1_800, 3_600, 86_400];

#[derive(Debug, Clone, Copy)]
pub enum Source<'a> {
    Imported(&'a Profile),
    Quick(&'a Quick),
    Estimate(&'a Estimate),
    Nothing,
}

impl<'a> Source<'a> {
    pub fn of(settings: &'a DemandSettings, profile: Option<&'a Profile>) -> Self {
        match (profile, &settings.quick, &settings.estimate) {
            (Some(profile), ..) if profile.timeline.len > 0 => Self::Imported(profile),
            (None, Some(quick), _) => Self::Quick(quick),
            (None, None, Some(estimate)) => Self::Estimate(estimate),
            _ => Self::Nothing,
        }
    }

    /// The steps that it is given in.
    fn timeline(self) -> Timeline {
        match self {
            Self::Imported(profile) => profile.timeline.clone(),
            Self::Estimate(estimate) => Timeline::days(estimate.days),
            Self::Quick(_) | Self::Nothing => Timeline::days(Quick::DAYS),
        }
    }

    /// The sizing window: the one asked for, unless that would make too many.
    pub fn window(self, asked: Option<Span>) -> Span {
        let timeline = self.timeline();
        let wanted_s = asked.unwrap_or_else(|| self.default_window()).seconds();
        let fits = |window_s: &u32| {
            *window_s >= timeline.step_s || timeline.span_s() / f64::from(*window_s) <= MAX_ASSUMED_WINDOWS
        };
        let longer = ROUND_WINDOWS_S.into_iter().filter(|window_s| *window_s > wanted_s);
        Span::from_seconds([wanted_s].into_iter().chain(longer).find(fits).unwrap_or(timeline.step_s))
    }

    fn default_window(self) -> Span {
        match self {
            // Coarser totals are given a shape of the day, and so have hours too.
            Self::Imported(profile) if !profile.needs_day_shape() => usage::default_window(
                profile.covered_s.1 - profile.covered_s.0,
                Some(profile.timeline.step_s),
            ),
            _ => Span::HOUR,
        }
    }

    /// The demand in its own steps, scaled.
    pub fn demand(self, settings: &DemandSettings) -> Demand {
        let mut demand = match self {
            Self::Imported(profile) => profile.demand(&settings.assumed),
            Self::Quick(quick) => quick.demand(),
            Self::Estimate(estimate) => estimate.demand(),
            Self::Nothing => Demand::new(self.timeline(), Vec::new()),
        };
        for stream in &mut demand.streams {
            stream.change(|load| load.with_prompts_scaled(settings.prompt_scale) * settings.scale);
        }
        demand
    }

    /// What overlays measure its `demand` by. Daily totals have a busiest hour only once they have a shape.
    pub fn baseline(self, demand: &Demand, settings: &DemandSettings) -> Baseline {
        let median_share = match self {
            Self::Imported(profile) => profile.median_tenant_share,
            Self::Estimate(estimate) => Some(estimate.customers.share_at_percentile(50.0)),
            Self::Quick(_) | Self::Nothing => None,
        };
        let hour_s = Span::HOUR.seconds();
        if demand.timeline.step_s > hour_s {
            return Baseline::of(&self.refine(demand.clone(), settings, hour_s), median_share);
        }
        Baseline::of(demand, median_share)
    }

    /// Moves its `demand` to steps of `step_s`.
    pub fn refine(self, demand: Demand, settings: &DemandSettings, step_s: u32) -> Demand {
        match self {
            Self::Imported(profile) => profile.refine(demand, &settings.assumed, step_s),
            _ => demand.with_step(step_s, Within::Ramp),
        }
    }
}
