//! Usage with its rows. It stays in the worker or the command line; the page gets a [`super::Profile`].

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Buckets, Dimension, Gaps, Labels, Ledger, Prefixes, Price, Rows, Subscriptions, UsageSettings, gaps, zone,
};
use crate::engine::{
    demand::{Clock, Load, Timeline},
    param::Span,
};

/// An hour, or less if the period would hold under 24 of them; never shorter than a bucket.
pub fn default_window(span_s: f64, bucket_s: Option<u32>) -> Span {
    let fits = |window_s: &u32| span_s >= 24.0 * f64::from(*window_s);
    let window_s = [3_600, 600, 300, 60, 10].into_iter().find(fits).unwrap_or(1);
    Span::from_seconds(window_s.next_multiple_of(bucket_s.unwrap_or(1).max(1)))
}

/// Which figures the files give.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Figures {
    pub requests: bool,
    pub input: bool,
    pub cached: bool,
    pub output: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Usage {
    /// The files' names.
    pub source: String,
    /// Whether times count from the start of a trace and not from 1970.
    pub relative: bool,
    pub has: Figures,
    pub labels: Labels,
    pub rows: Rows,
    /// What single requests share, if the files say.
    pub prefixes: Option<Arc<Prefixes>>,
    /// See [`super::Profile::covered_s`].
    pub covered_s: (f64, f64),
    pub subscriptions: Subscriptions,
    pub ledger: Ledger,
    /// For each model's name, once they have been looked up.
    pub list_prices: Vec<Option<Price>>,
}

impl Usage {
    pub fn span_s(&self) -> f64 {
        self.covered_s.1 - self.covered_s.0
    }

    /// The length of the buckets that stand behind these settings; `None` for single requests.
    pub fn bucket_s(&self, settings: &UsageSettings) -> Option<u32> {
        self.buckets(self.labels.kept(settings).is_some()).map(|buckets| buckets.step_s)
    }

    /// An unknown zone gives UTC, which the user is told.
    pub fn clock(&self, settings: &UsageSettings) -> Clock {
        match self.relative {
            true => Clock::Relative,
            false => zone::clock(&settings.zone, self.covered_s).unwrap_or_else(Clock::utc),
        }
    }

    /// From and to when there are no rows, whatever the filters.
    pub fn gaps(&self) -> Vec<(f64, f64)> {
        match &self.rows {
            Rows::Requests(requests) => gaps::between_requests(requests),
            Rows::Buckets(buckets) => gaps::between_buckets(buckets, 0.0),
            Rows::Reduced(reduced) => gaps::between_buckets(&reduced.fine, 3_600.0),
        }
    }

    /// Drops each filter that was made for other files and names nothing in these, and returns their dimensions.
    pub fn drop_unmatched_filters(&self, settings: &mut UsageSettings) -> Vec<Dimension> {
        let mut dropped = Vec::new();
        for (dimension, filter) in Dimension::ALL.into_iter().zip([
            &mut settings.models,
            &mut settings.tenants,
            &mut settings.features,
        ]) {
            if !filter.is_empty()
                && !filter.iter().any(|name| self.labels.names[dimension as usize].contains(name))
            {
                filter.clear();
                dropped.push(dimension);
            }
        }
        dropped
    }

    pub(super) fn buckets(&self, labelled: bool) -> Option<&Buckets> {
        match &self.rows {
            Rows::Requests(_) => None,
            Rows::Buckets(buckets) => Some(buckets),
            Rows::Reduced(reduced) => Some(if labelled { &reduced.labelled } else { &reduced.fine }),
        }
    }

    /// Gives each kept row's time, label and load, in time order. The label means nothing unless asked for.
    #[inline]
    pub(super) fn visit(&self, kept: Option<&[bool]>, labelled: bool, mut visit: impl FnMut(f64, u32, Load)) {
        let keeps = |label: u32| kept.is_none_or(|kept| kept[label as usize]);
        if let Some(buckets) = self.buckets(labelled || kept.is_some()) {
            let rows = buckets.rows.iter().filter(|row| keeps(row.label));
            rows.for_each(|row| visit(row.start_s as f64, row.label, row.load));
        } else if let Rows::Requests(requests) = &self.rows {
            requests
                .iter()
                .filter(|row| keeps(row.label))
                .for_each(|row| visit(row.time_s, row.label, row.load()));
        }
    }

    /// What a row weighs: its tokens, or its requests if the files have no tokens.
    pub(super) fn weight(&self, load: &Load) -> f64 {
        if self.has.input || self.has.output { load.tokens() } else { load.requests }
    }

    /// Steps over the whole period, aligned to the clock or to the buckets' own grid.
    pub(super) fn timeline(&self, settings: &UsageSettings, step_s: u32) -> Timeline {
        let (phase_s, step) = (self.buckets(false).map_or(0, Buckets::phase_s), i64::from(step_s));
        let (from_s, to_s) = match self.buckets(false).map(Buckets::range_s) {
            Some((from_s, to_s)) => (from_s, to_s - 1.0),
            None => self.covered_s,
        };
        let slot = |time_s: f64| (time_s.floor() as i64 - phase_s).div_euclid(step);
        let len = (slot(to_s) - slot(from_s) + 1) as usize;
        Timeline { clock: self.clock(settings), start_s: slot(from_s) * step + phase_s, step_s, len }
    }

    /// The ranges of steps that a gap touches, if gaps are missing data.
    pub(super) fn missing_steps(&self, settings: &UsageSettings, timeline: &Timeline) -> Vec<(usize, usize)> {
        let mut ranges: Vec<(usize, usize)> = Vec::new();
        for (from_s, to_s) in if settings.gaps == Gaps::Missing { self.gaps() } else { Vec::new() } {
            let (from, to) = (timeline.step_at(from_s), timeline.step_at(to_s - 1e-3) + 1);
            match ranges.last_mut() {
                Some(last) if last.1 >= from => last.1 = to,
                _ => ranges.push((from, to)),
            }
        }
        ranges
    }

    pub fn read_prefixes(&self, settings: &UsageSettings) -> Option<&Arc<Prefixes>> {
        self.prefixes.as_ref().filter(|_| settings.read_sharing && self.has.input)
    }

    /// Notes each model's list price. `find` is given the seller, if there is one, and the model's name.
    pub fn look_up_prices(&mut self, find: impl Fn(Option<&str>, &str) -> Option<Price>) {
        let names = &self.labels.names[Dimension::Model as usize];
        self.list_prices = names.iter().map(|name| find(self.ledger.seller, name)).collect();
    }
}
