//! The providers in order: what their limits let through in a tick, and what a refusal costs in time.

use super::{model::Model, units::UnitFlow};
use crate::engine::{
    demand::{Load, day::MONTH_S},
    design::Purchase,
    scenario::Settings,
    serving::provider::{
        Limit, Meter, Provider, Throughput, counting::lasting_charge, meters, settings::LimiterKind,
    },
    stats::lesser,
};

#[derive(Debug)]
pub struct Providers<'a> {
    apis: Vec<Api<'a>>,
    origin_s: f64,
    tick_s: f64,
    /// How many times the present stretch counts, which a monthly cap has to pay for.
    pub weight: f64,
}

#[derive(Debug)]
struct Api<'a> {
    provider: &'a Provider,
    meters: Vec<(Limit, Meter)>,
    units: Option<Box<UnitFlow>>,
    sells_tokens: bool,
    /// Whether what its units refuse goes on at once.
    spills: bool,
    /// The spread of the prompts.
    input_cv: f64,
    /// The delay that a request may have had and still get its first token in time here.
    slack_s: f64,
    offered: Load,
    served: Load,
}

/// In requests.
#[derive(Debug, Clone, Copy, Default)]
pub struct Taken {
    /// Of the requests that had been waiting, and of those that have just come.
    pub waiting: f64,
    pub new: f64,
    /// The new ones that are served within the target.
    pub in_time: f64,
    /// What the rest have spent on being refused.
    pub delay_s: f64,
}

impl<'a> Providers<'a> {
    /// A run over a part of the period, `part_s` long, has one monthly allowance for all of that.
    pub fn new(settings: &'a Settings, model: &Model, purchase: Purchase, part_s: Option<f64>) -> Self {
        let (covered_s, tick_s) = (model.demand.covered_s, model.grid.tick_s);
        let api = |(index, provider): (usize, &'a Provider)| {
            let mut meters = meters(provider, covered_s, covered_s.0);
            if let (Some(part_s), Some(cap), Some((_, meter))) =
                (part_s, provider.limit(Limit::SpendPerMonth), meters.last_mut())
            {
                *meter = Meter::token_bucket(cap * part_s / MONTH_S, f64::INFINITY);
            }
            let slack_ms = settings.target.ttft_ms - settings.gateway.delay_ms - provider.ttft_ms;
            let slack_s = if settings.is_timely(provider) { slack_ms * 1e-3 } else { f64::NEG_INFINITY };
            let throughput = Throughput::new(provider, purchase.of(index), 1.0);
            Api {
                provider,
                meters,
                units: throughput.map(|throughput| Box::new(UnitFlow::new(throughput, model))),
                sells_tokens: provider.sells_tokens(),
                spills: provider.sells_tokens()
                    || (purchase.spills_from(settings, index) && provider.client_queue_s.is_none()),
                input_cv: model.workload.need.mix.input_cv,
                slack_s,
                offered: Load::default(),
                served: Load::default(),
            }
        };
        Self {
            apis: settings.providers.iter().enumerate().map(api).collect(),
            origin_s: covered_s.0,
            tick_s,
            weight: 1.0,
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.apis.is_empty()
    }

    /// Offers requests like `request`. Those that have waited go first, as they do in the simulator's queue.
    #[inline]
    pub fn offer(&mut self, request: &Load, waiting: f64, new: f64, now_s: f64) -> Taken {
        let mut taken = Taken::default();
        for api in &mut self.apis {
            if api.units.is_some() {
                api.offer_to_units(request, (waiting, new), now_s, self.tick_s, &mut taken);
            }
            let (waiting, new) = (waiting - taken.waiting, new - taken.new);
            if waiting + new <= 0.0 {
                break;
            }
            if !api.sells_tokens {
                continue;
            }
            api.offered += *request * new;
            let (admitted, refusal) =
                api.admit(request, waiting + new, now_s - self.origin_s, self.tick_s, self.weight);
            let retry_after_s = refusal.map(|limit| api.retry_after_s(limit, self.tick_s / admitted));
            api.count(admitted, (waiting, new), retry_after_s, &mut taken);
        }
        taken
    }

    /// What each has served by the token since the last call.
    pub fn take_served(&mut self) -> Vec<Load> {
        self.apis.iter_mut().map(|api| std::mem::take(&mut api.served)).collect()
    }

    /// The same for their units. Empty if none has any.
    pub fn take_served_by_units(&mut self) -> Vec<Load> {
        let end = self.apis.iter().rposition(|api| api.units.is_some()).map_or(0, |last| last + 1);
        let take = |api: &mut Api| {
            api.units.as_mut().map_or_else(Load::default, |it| std::mem::take(&mut it.served))
        };
        self.apis[..end].iter_mut().map(take).collect()
    }

    /// What has reached each since the last call.
    pub fn take_offered(&mut self) -> impl Iterator<Item = Load> {
        self.apis.iter_mut().map(|api| std::mem::take(&mut api.offered))
    }

    pub fn allowances_used(&mut self, now_s: f64) -> Vec<Vec<f64>> {
        let of_api = |api: &mut Api| {
            let allowances = api.meters.iter_mut().filter(|(limit, _)| limit.is_allowance());
            allowances.map(|(_, meter)| meter.used_share(now_s - self.origin_s)).collect()
        };
        self.apis.iter_mut().map(of_api).collect()
    }
}

impl Api<'_> {
    /// `all` is the requests that were waiting and those that are new, with those that are already `taken`.
    #[inline(never)]
    fn offer_to_units(
        &mut self,
        request: &Load,
        all: (f64, f64),
        now_s: f64,
        tick_s: f64,
        taken: &mut Taken,
    ) {
        let (waiting, new) = (all.0 - taken.waiting, all.1 - taken.new);
        let Some(units) = self.units.as_mut().filter(|_| waiting + new > 0.0) else { return };
        let admitted = units.admit(request, self.provider.busy_s(request), waiting + new, now_s);
        let is_refused = !self.spills && admitted < waiting + new;
        let retry_after_s = is_refused.then(|| units.retry_after_s(tick_s / admitted));
        self.count(admitted, (waiting, new), retry_after_s, taken);
    }

    /// Adds the requests that were admitted to `taken`. `retry_after_s` is there if the rest met a 429.
    #[inline(always)]
    fn count(
        &self,
        admitted: f64,
        (waiting, new): (f64, f64),
        retry_after_s: Option<f64>,
        taken: &mut Taken,
    ) {
        let of_waiting = lesser(admitted, waiting);
        let (of_new, slack_s) = (admitted - of_waiting, self.slack_s - taken.delay_s);
        (taken.waiting, taken.new) = (taken.waiting + of_waiting, taken.new + of_new);
        let (in_time_share, delay_s) = match retry_after_s {
            Some(retry_after_s) if new > 0.0 => self.after_refusals(retry_after_s, of_new / new, slack_s),
            _ => (1.0, 0.0),
        };
        taken.in_time += if slack_s >= 0.0 { of_new * in_time_share } else { 0.0 };
        taken.delay_s += delay_s;
    }

    /// Returns the requests that it takes, and the limit that refuses the rest.
    #[inline]
    fn admit(
        &mut self,
        request: &Load,
        wanted: f64,
        now_s: f64,
        tick_s: f64,
        weight: f64,
    ) -> (f64, Option<Limit>) {
        let (provider, input_cv) = (self.provider, self.input_cv);
        let charge = |limit: Limit| {
            lasting_charge(provider, limit, request, input_cv)
                * if limit == Limit::SpendPerMonth { weight } else { 1.0 }
        };
        let (mut admitted, mut refusal) = (wanted, None);
        let mut hold_to = |limit: Limit, room: f64, turns: f64| {
            let each = charge(limit);
            let fitting = if each > 0.0 { fitting(wanted, room / each, turns) } else { wanted };
            if fitting < admitted {
                (admitted, refusal) = (fitting, Some(limit));
            }
        };
        for (limit, meter) in &mut self.meters {
            let (room, turns) = meter.room_over(now_s, tick_s);
            hold_to(*limit, room, turns);
        }
        if let Some(places) = provider.places() {
            let turns = (tick_s / provider.busy_s(request)).max(1.0);
            hold_to(Limit::ConcurrentRequests, f64::from(places) * tick_s, turns);
        }
        for (limit, meter) in &mut self.meters {
            meter.charge_flow(charge(*limit) * admitted, now_s);
        }
        self.served += *request * admitted;
        (admitted, refusal)
    }

    /// What a 429 tells the client to wait. `gap_s` is the time between two requests that get in.
    #[cold]
    fn retry_after_s(&self, limit: Limit, gap_s: f64) -> f64 {
        match (limit, self.provider.limiter) {
            _ if limit.is_allowance() || limit == Limit::ConcurrentRequests => f64::INFINITY,
            (Limit::RequestsPerMinute, LimiterKind::FixedWindow) => {
                (0.5 * self.provider.request_interval_s).ceil()
            }
            (_, LimiterKind::FixedWindow) => 30.0,
            _ => gap_s.ceil().clamp(1.0, 60.0),
        }
    }

    /// Given the share of requests that get in at last: the share of those that are in time, and how long the rest
    /// have tried.
    #[cold]
    fn after_refusals(&self, retry_after_s: f64, admitted_share: f64, slack_s: f64) -> (f64, f64) {
        let (provider, refused) = (self.provider, (1.0 - admitted_share).max(0.0));
        // A limit that refuses few is full only now and then, so few others are held up.
        let most_late = (4.0 * refused).min(1.0);
        if let Some(patience_s) = provider.client_queue_s {
            return (if patience_s <= slack_s { 1.0 } else { 1.0 - most_late }, patience_s);
        }
        let (mut delay_s, mut calls_in_time) = (0.0, 1.0);
        for attempt in 0..provider.max_retries {
            delay_s += provider.wait_to_retry_s(attempt, retry_after_s, || 0.5);
            calls_in_time += f64::from(delay_s <= slack_s);
        }
        // Every call has the same chance, which the share that all of a request's calls fail gives.
        let out_of_time = libm::pow(refused, calls_in_time / f64::from(provider.max_retries + 1));
        let late = if admitted_share > 0.0 { (out_of_time - refused) / admitted_share } else { 0.0 };
        (1.0 - late.min(most_late), delay_s)
    }
}

/// The expected part of a Poisson count that fits in `room`, when that room comes in `turns` equal parts.
#[inline]
fn fitting(mean: f64, room: f64, turns: f64) -> f64 {
    let (spare, variance) = (room - mean, mean * turns);
    if spare * spare > 9.0 * variance {
        return if spare > 0.0 { mean } else { room.max(0.0) };
    }
    // The normal distribution's expected excess, by a curve that meets it at 0 and ends three deviations out.
    let (deviation, near) = (variance.sqrt(), 1.0 - spare.abs() / (3.0 * variance.sqrt()));
    (mean.min(room) - 0.4 * deviation * near * near * near * near).max(0.0)
}
