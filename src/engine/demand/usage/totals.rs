//! What is made from usage's rows under its filters: the profile, and the log that a simulation replays.

use std::sync::Arc;

use super::{
    ModelUse, Part, Profile, Request, RequestLog, RequestSize, Rows, Usage, UsageSettings,
    accounts::roster,
    default_window, log,
    models::models_of,
    repeats, sizes,
    tenants::{ranked_tenants, tenant_by_label, tenant_series},
};
use crate::engine::{
    demand::{Burstiness, Load, sharing::Sharing},
    param::Span,
};

const STEPS_S: [u32; 9] = [1, 5, 10, 30, 60, 300, 600, 3_600, 86_400];
/// 138 days of minutes.
const MAX_PROFILE_STEPS: f64 = 200_000.0;
const SIZE_SAMPLE: usize = 50_000;

impl Usage {
    /// The requests that a simulation can replay, if the files gave them one by one.
    pub fn log(&self, settings: &UsageSettings) -> Option<RequestLog> {
        let Rows::Requests(requests) = &self.rows else { return None };
        let kept = self.labels.kept(settings);
        let picks = |kept: &[bool]| {
            (0..requests.len() as u32)
                .filter(|index| kept[requests[*index as usize].label as usize])
                .collect()
        };
        Some(RequestLog {
            requests: requests.clone(),
            picks: kept.as_deref().map(picks),
            tenant_by_label: tenant_by_label(self, &ranked_tenants(self, kept.as_deref())).into(),
            grid_s: log::time_grid_s(requests),
            prefixes: self.read_prefixes(settings).map(|it| (it.clone(), it.block_tokens(settings))),
        })
    }

    /// `window` is the sizing window, if the user chose one.
    pub fn profile(&self, settings: &UsageSettings, window: Option<Span>) -> Profile {
        let kept = self.labels.kept(settings);
        let kept = kept.as_deref();
        let timeline = self.timeline(settings, self.profile_step_s(kept.is_some(), window));
        let mut loads = vec![Load::default(); timeline.len];
        self.visit(kept, false, |time_s, _, load| loads[timeline.step_at(time_s)] += load);
        // Series that were sampled apart can disagree at the edge of a step.
        loads
            .iter_mut()
            .for_each(|load| load.cached_input_tokens = load.cached_input_tokens.min(load.input_tokens));
        let (sizes, burstiness) = self.texture(kept);
        let tenants = ranked_tenants(self, kept);
        let all: f64 = tenants.iter().map(|(_, weight)| weight).sum();
        let mut profile = Profile {
            source: self.source.clone(),
            loads,
            covered_s: self.covered_s,
            missing: self.missing_steps(settings, &timeline),
            has_requests: self.has.requests,
            has_input: self.has.input,
            has_output: self.has.output,
            from_log: matches!(self.rows, Rows::Requests(_)),
            rounded: false,
            sizes: sizes::representative(sizes),
            burstiness,
            sharing: self.sharing(settings, kept),
            tenants: tenant_series(self, kept, &tenants, &timeline),
            median_tenant_share: tenants.get(tenants.len() / 2).map(|(_, weight)| weight / all),
            customers: None,
            models: models_of(self, kept),
            parts: Vec::new(),
            timeline,
        };
        let window = window.unwrap_or_else(|| default_window(self.span_s(), self.bucket_s(settings)));
        let step_s = window.seconds().max(profile.timeline.step_s);
        profile.customers = roster(self, settings, step_s, profile.known_s()).map(Arc::new);
        profile
    }

    /// The totals that a workload asks for.
    pub fn part(&self, usage: &UsageSettings, window: Option<Span>) -> Part {
        Part { usage: usage.clone(), profile: self.profile(usage, window).into() }
    }

    /// A file's own buckets. For a log, the window, or an hour if that divides it, so that the day keeps its shape.
    fn profile_step_s(&self, filtered: bool, window: Option<Span>) -> u32 {
        let bucket_s = self.buckets(filtered).map(|buckets| buckets.step_s);
        let window_s = window.unwrap_or_else(|| default_window(self.span_s(), bucket_s)).seconds();
        let wanted_s = match (&self.rows, bucket_s) {
            (Rows::Buckets(_), Some(bucket_s)) => bucket_s,
            _ if window_s.is_multiple_of(3_600) => 3_600,
            _ => window_s,
        };
        let longer = STEPS_S.into_iter().filter(|step_s| *step_s > wanted_s);
        let steps =
            [wanted_s].into_iter().chain(longer).map(|step_s| step_s.next_multiple_of(bucket_s.unwrap_or(1)));
        steps
            .into_iter()
            .find(|step_s| self.span_s() <= MAX_PROFILE_STEPS * f64::from(*step_s))
            .unwrap_or(wanted_s)
    }

    fn sharing(&self, settings: &UsageSettings, kept: Option<&[bool]>) -> Option<Sharing> {
        let (Rows::Requests(requests), Some(prefixes)) = (&self.rows, self.read_prefixes(settings)) else {
            return None;
        };
        let rows =
            (0..requests.len()).filter(|row| kept.is_none_or(|kept| kept[requests[*row].label as usize]));
        repeats::measure(prefixes, requests, rows, prefixes.block_tokens(settings))
    }

    /// A sample of sizes and the bursts, which only a log shows.
    fn texture(&self, kept: Option<&[bool]>) -> (Vec<RequestSize>, Option<Burstiness>) {
        let (sizes, burstiness) = match &self.rows {
            Rows::Buckets(_) => (Vec::new(), None),
            Rows::Reduced(reduced) => (reduced.sizes.clone(), reduced.burstiness),
            Rows::Requests(requests) => {
                let rows = || requests.iter().filter(|row| kept.is_none_or(|kept| kept[row.label as usize]));
                let stride = rows().count() / SIZE_SAMPLE + 1;
                (
                    rows().step_by(stride).map(Request::size).collect(),
                    Burstiness::measure(rows().map(|row| row.time_s)),
                )
            }
        };
        (if self.has.input && self.has.output { sizes } else { Vec::new() }, burstiness)
    }

    /// Largest first. Empty where the rows name no model and say nothing of their bill.
    pub fn models(&self, settings: &UsageSettings) -> Vec<ModelUse> {
        models_of(self, self.labels.kept(settings).as_deref())
    }
}
