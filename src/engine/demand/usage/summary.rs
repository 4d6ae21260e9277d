//! What only the rows can tell: exact totals, gaps, who causes the peak, and how customers differ.

use serde::{Deserialize, Serialize};

use super::{
    Dimension, Figures, Gaps, Rows, Usage, UsageSettings, WindowStats, default_window, log,
    tenants::ranked_tenants,
};
use crate::engine::{
    demand::{Clock, Load, day::DAY_S},
    param::Span,
    stats::{Percentiles, Ranked, ratio},
};

const LISTED_AT_PEAK: usize = 8;

/// The files as they are: not scaled, and with nothing assumed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// Of what the filters keep.
    pub total: Load,
    pub has: Figures,
    pub clock: Clock,
    pub covered_s: (f64, f64),
    /// `None` for single requests.
    pub bucket_s: Option<u32>,
    /// The step that the times of single requests were rounded to.
    pub grid_s: Option<f64>,
    pub gaps: Option<GapSummary>,
    /// At the chosen window.
    pub stats: WindowStats,
    /// For each dimension that has names.
    pub groups: Vec<Group>,
    pub customers: Option<Customers>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct GapSummary {
    pub count: usize,
    pub total_s: f64,
    pub longest_s: (f64, f64),
    pub are: Gaps,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub dimension: Dimension,
    /// How many names there are, and all of them from the largest down, whatever the filters.
    pub count: usize,
    pub names: Vec<String>,
    /// The largest in the busiest window.
    pub at_peak: Vec<Member>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    pub share_of_peak: f64,
    pub share_of_all: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Customers {
    pub count: usize,
    /// One customer's share of all tokens.
    pub share: Percentiles<f64>,
    pub top_tenth_share: f64,
    /// What all of them use on a mean day: tokens, or requests if there are none.
    pub per_day: f64,
}

impl Summary {
    /// `window` is the sizing window, if the user chose one.
    pub fn of(usage: &Usage, settings: &UsageSettings, window: Option<Span>) -> Self {
        let window = window.unwrap_or_else(|| default_window(usage.span_s(), usage.bucket_s(settings)));
        let kept = usage.labels.kept(settings);
        let kept = kept.as_deref();
        let mut total = Load::default();
        usage.visit(kept, false, |_, _, load| total += load);
        let stats = WindowStats::of(usage, settings, window.seconds());
        let gaps = usage.gaps();
        let longest_s = gaps.iter().copied().rev().max_by(|a, b| (a.1 - a.0).total_cmp(&(b.1 - b.0)));
        let total_s = gaps.iter().map(|(from_s, to_s)| to_s - from_s).sum();
        let named = Dimension::ALL.into_iter().filter(|dimension| usage.labels.has(*dimension));
        Self {
            total,
            has: usage.has,
            clock: usage.clock(settings),
            covered_s: usage.covered_s,
            bucket_s: usage.bucket_s(settings),
            grid_s: if let Rows::Requests(requests) = &usage.rows {
                log::time_grid_s(requests)
            } else {
                None
            },
            gaps: longest_s.map(|longest_s| GapSummary {
                count: gaps.len(),
                total_s,
                longest_s,
                are: settings.gaps,
            }),
            groups: named.map(|dimension| group(usage, kept, dimension, &stats)).collect(),
            customers: customers(usage, kept),
            stats,
        }
    }

    pub fn span_s(&self) -> f64 {
        self.covered_s.1 - self.covered_s.0
    }

    /// Each total with its name; `None` for a figure that the files lack.
    pub fn totals(&self) -> [(&'static str, Option<f64>); 4] {
        [
            ("Requests", self.has.requests.then_some(self.total.requests)),
            ("Input tokens", self.has.input.then_some(self.total.input_tokens)),
            ("Of which cached", self.has.cached.then_some(self.total.cached_input_tokens)),
            ("Output tokens", self.has.output.then_some(self.total.output_tokens)),
        ]
    }

    /// Whether gaps count as idle and are long enough to lower the percentiles if they were not.
    pub fn has_long_idle_gaps(&self) -> bool {
        self.gaps.as_ref().is_some_and(|gaps| gaps.are == Gaps::Idle && gaps.total_s > 0.05 * self.span_s())
    }
}

fn group(usage: &Usage, kept: Option<&[bool]>, dimension: Dimension, stats: &WindowStats) -> Group {
    let names = &usage.labels.names[dimension as usize];
    let (mut all, mut peak, mut unfiltered) =
        (vec![0.0; names.len()], vec![0.0; names.len()], vec![0.0; names.len()]);
    // A reduced log knows its labels only by buckets that may be longer than the window.
    let bucket_s = f64::from(usage.buckets(true).map_or(0, |buckets| buckets.step_s));
    let peak_s = stats.peak_s - (bucket_s - 1.0).max(0.0)..stats.peak_s + f64::from(stats.window_s);
    usage.visit(None, true, |time_s, label, load| {
        let (index, weight) = (usage.labels.index(label, dimension), usage.weight(&load));
        unfiltered[index] += weight;
        if kept.is_none_or(|kept| kept[label as usize]) {
            all[index] += weight;
            peak[index] += if peak_s.contains(&time_s) { weight } else { 0.0 };
        }
    });
    let largest = |weights: &[f64]| {
        let mut order: Vec<usize> = (0..weights.len()).filter(|index| weights[*index] > 0.0).collect();
        order.sort_by(|a, b| weights[*b].total_cmp(&weights[*a]));
        order
    };
    let (all_sum, peak_sum, order) = (all.iter().sum(), peak.iter().sum(), largest(&unfiltered));
    let member = |index: usize| Member {
        name: names[index].clone(),
        share_of_peak: ratio(peak[index], peak_sum),
        share_of_all: ratio(all[index], all_sum),
    };
    Group {
        dimension,
        count: order.len(),
        names: order.iter().map(|index| names[*index].clone()).collect(),
        at_peak: largest(&peak).into_iter().take(LISTED_AT_PEAK).map(member).collect(),
    }
}

fn customers(usage: &Usage, kept: Option<&[bool]>) -> Option<Customers> {
    let weights: Vec<f64> = ranked_tenants(usage, kept).into_iter().map(|(_, weight)| weight).collect();
    let all: f64 = weights.iter().sum();
    (weights.len() > 1).then(|| Customers {
        count: weights.len(),
        share: Ranked::new(weights.iter().map(|weight| weight / all)).summary(),
        top_tenth_share: weights[..weights.len().div_ceil(10)].iter().sum::<f64>() / all,
        per_day: ratio(all * DAY_S, usage.span_s()),
    })
}
