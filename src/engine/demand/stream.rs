//! Demand as sizing and simulation see it, whether it began as a file or as an estimate.

use super::{
    Assumption, Burstiness, HeldBack, Load, RequestSize, Timeline,
    day::{DAY_S, HOUR_S},
    sharing::{Reuse, Sharing},
};
use crate::engine::{param::choice, stats::ratio};

/// Demand after scale, overlays and levers.
#[derive(Debug, Clone, PartialEq)]
pub struct Demand {
    pub timeline: Timeline,
    /// From and to when there is demand to speak of; see [`super::Profile::covered_s`].
    pub covered_s: (f64, f64),
    /// Stretches for which data is missing rather than idle.
    pub missing_s: Vec<(f64, f64)>,
    pub streams: Vec<Stream>,
    /// Work that levers take out of `streams` and pay for by the token.
    pub side_streams: Vec<SideStream>,
    /// The tenants that are followed by name. Everyone else has the next index.
    pub tenants: Vec<String>,
    pub burstiness: Burstiness,
    pub assumptions: Vec<Assumption>,
    /// The multipliers of a quick estimate. The loads already hold them.
    pub margins: Option<Margins>,
    pub held_back: HeldBack,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Margins {
    /// The busiest hours over the mean.
    pub peak_multiplier: f64,
    /// The mean over the volume that was typed.
    pub growth_factor: f64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SideStream {
    pub name: &'static str,
    /// Money spent in each step.
    pub costs: Vec<f64>,
}

impl Demand {
    /// Covers the whole timeline, with Poisson arrivals and no named tenants.
    pub fn new(timeline: Timeline, streams: Vec<Stream>) -> Self {
        Self {
            covered_s: (timeline.time_s(0), timeline.end_s()),
            timeline,
            missing_s: Vec::new(),
            streams,
            side_streams: Vec::new(),
            tenants: Vec::new(),
            burstiness: Burstiness { variation: 0.0, duration_s: 1.0 },
            assumptions: Vec::new(),
            margins: None,
            held_back: HeldBack::default(),
        }
    }

    /// Each step's load, all streams together.
    pub fn loads(&self) -> Vec<Load> {
        let mut totals = vec![Load::default(); self.timeline.len];
        for stream in &self.streams {
            totals.iter_mut().zip(&stream.loads).for_each(|(total, load)| *total += *load);
        }
        totals
    }

    /// The load of the whole period.
    pub fn total(&self) -> Load {
        self.streams.iter().map(Stream::total).sum()
    }

    /// What the prompts of all streams have in common, if any of them says.
    pub fn sharing(&self) -> Option<Sharing> {
        self.streams.iter().find(|stream| stream.sharing.is_some())?;
        let streams = self.streams.iter().map(|stream| (stream.sharing.as_ref(), stream.total()));
        Sharing::merged(&streams.collect::<Vec<_>>())
    }

    /// How long the data speaks for.
    pub fn known_s(&self) -> f64 {
        self.known_within_s(self.covered_s)
    }

    /// How much of the time between two instants of the period is not missing.
    pub fn known_within_s(&self, (from_s, to_s): (f64, f64)) -> f64 {
        let missing = self.missing_s.iter().map(|gap_s| (gap_s.1.min(to_s) - gap_s.0.max(from_s)).max(0.0));
        (to_s - from_s - missing.sum::<f64>()).max(0.0)
    }

    /// The part of a step that the data covers, and that its load therefore falls in.
    pub fn covered_of_step_s(&self, step: usize) -> f64 {
        self.timeline.share_within(step, self.covered_s) * f64::from(self.timeline.step_s)
    }

    /// Money spent on side streams between two instants.
    pub fn side_cost(&self, from_s: f64, to_s: f64) -> f64 {
        let timeline = &self.timeline;
        let of_side = |side: &SideStream| {
            let steps = side.costs.iter().enumerate().take(timeline.step_at(to_s) + 1);
            steps.skip(timeline.step_at(from_s)).fold(0.0, |sum, (step, cost)| {
                let within = timeline.share_within(step, (from_s, to_s));
                sum + cost * ratio(within, timeline.share_within(step, self.covered_s))
            })
        };
        self.side_streams.iter().fold(0.0, |sum, side| sum + of_side(side))
    }

    /// A named tenant's load in each step.
    pub fn tenant_loads(&self, tenant: usize) -> Vec<Load> {
        let mut totals = vec![Load::default(); self.timeline.len];
        for stream in &self.streams {
            let Some(share) = stream.tenant_shares.get(tenant) else { continue };
            for (step, (total, load)) in totals.iter_mut().zip(&stream.loads).enumerate() {
                *total += *load * share.at(step);
            }
        }
        totals
    }

    /// The instant of a local hour on a day of the period. The period begins on day 1.
    pub(super) fn instant_s(&self, day: impl Into<i64>, hour: f64) -> f64 {
        let (clock, start_s) = (&self.timeline.clock, self.covered_s.0);
        let midnight_s = start_s - clock.second_of_week(start_s) % DAY_S;
        let time_s = midnight_s + (day.into() - 1) as f64 * DAY_S + hour * HOUR_S;
        time_s + clock.offset_s(start_s) - clock.offset_s(time_s)
    }

    /// The day of the period and the local hour of an instant, as overlays name it.
    pub fn day_and_hour(&self, time_s: f64) -> (u32, f64) {
        let clock = &self.timeline.clock;
        let local_day = |time_s: f64| ((time_s + clock.offset_s(time_s)) / DAY_S).floor();
        let day = local_day(time_s) - local_day(self.covered_s.0) + 1.0;
        (day as u32, clock.second_of_week(time_s) % DAY_S / HOUR_S)
    }

    /// Whether the data speaks for all of each step.
    pub(super) fn whole_steps(&self) -> Vec<bool> {
        self.coverage().into_iter().map(|share| share > 1.0 - 1e-9).collect()
    }

    /// The share of each step that the data speaks for.
    pub(super) fn coverage(&self) -> Vec<f64> {
        let timeline = &self.timeline;
        let mut shares: Vec<f64> =
            (0..timeline.len).map(|step| timeline.share_within(step, self.covered_s)).collect();
        for &gap_s in &self.missing_s {
            let steps = shares.iter_mut().enumerate().take(timeline.step_at(gap_s.1) + 1);
            for (step, share) in steps.skip(timeline.step_at(gap_s.0)) {
                *share -= timeline.share_within(step, gap_s);
            }
        }
        shares
    }
}

/// Requests of one kind: a feature, an overlay or the imported usage.
#[derive(Debug, Clone, PartialEq)]
pub struct Stream {
    pub name: String,
    pub class: Class,
    /// One for each step. `requests` counts model calls, not tasks.
    pub loads: Vec<Load>,
    /// Each named tenant's share of the stream, in the order of [`Demand::tenants`]. Tenants past
    /// the end have none.
    pub tenant_shares: Vec<Share>,
    /// The spread of sizes, to be scaled to each step's mean. Empty: all have the mean size.
    pub sizes: Vec<RequestSize>,
    pub chain: Option<CallChain>,
    /// What its prompts have in common. On GPUs this takes the place of the loads' cached tokens.
    pub sharing: Option<Sharing>,
    /// For the stream that a request log can replay: each step's load in the log itself. The replay
    /// copies, drops and resizes requests by the ratio of `loads` to this, so every lever reaches it.
    pub logged: Option<Vec<Load>>,
    /// Whether its times already hold the stagger lever's delays.
    pub staggered: bool,
}

impl Stream {
    /// Interactive requests of each step's mean size, from no named tenant.
    pub fn new(name: &str, loads: Vec<Load>) -> Self {
        Self {
            name: name.to_owned(),
            class: Class::Interactive,
            loads,
            tenant_shares: Vec::new(),
            sizes: Vec::new(),
            chain: None,
            sharing: None,
            logged: None,
            staggered: false,
        }
    }

    pub(super) fn change(&mut self, change: impl Fn(Load) -> Load) {
        self.loads.iter_mut().for_each(|load| *load = change(*load));
    }

    /// Its sharing in tokens and seconds.
    pub fn reuse(&self) -> Option<Reuse> {
        let sharing = self.sharing.as_ref()?;
        let total = self.total();
        Some(Reuse::new(sharing, ratio(total.input_tokens, total.requests)))
    }

    pub fn total(&self) -> Load {
        self.loads.iter().copied().sum()
    }
}

choice! {
    pub enum Class {
        Interactive = ("interactive", "Interactive"),
        Batch = ("batch", "Batch"),
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Share {
    Constant(f64),
    ByStep(Vec<f32>),
}

impl Share {
    pub fn at(&self, step: usize) -> f64 {
        match self {
            Self::Constant(share) => *share,
            Self::ByStep(shares) => shares.get(step).map_or(0.0, |share| f64::from(*share)),
        }
    }
}

/// Tasks of several calls, each waiting for the last and for a tool.
#[derive(Debug, Clone, PartialEq)]
pub struct CallChain {
    /// Pairs of a number of calls and the share of tasks that make that many.
    pub calls: Vec<(u32, f64)>,
    pub tool_s: f64,
}
