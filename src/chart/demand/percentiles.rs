//! Percentiles at each length of window.

use crate::{
    chart::{Axis, Chart, Ink, Series, Unit},
    engine::{
        demand::usage::WindowStats,
        stats::{Percentiles, ratio},
        words,
    },
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Requests,
    Input,
    Output,
}

impl Measure {
    pub const ALL: [Self; 3] = [Self::Requests, Self::Input, Self::Output];

    pub fn label(self) -> &'static str {
        ["Requests", "Input tokens", "Output tokens"][self as usize]
    }

    /// Its percentiles and its mean.
    fn of(self, stats: &WindowStats) -> (Percentiles<f64>, f64) {
        match self {
            Self::Requests => (stats.requests, stats.mean.requests),
            Self::Input => (stats.input_tokens, stats.mean.input_tokens),
            Self::Output => (stats.output_tokens, stats.mean.output_tokens),
        }
    }
}

/// A header, and a row for each window.
pub fn percentile_rows(all: &[WindowStats], measure: Measure) -> Vec<Vec<String>> {
    let names = Percentiles::<f64>::default().labelled().map(|(name, _)| name);
    let header =
        ["Window", "Windows", "Mean"].into_iter().chain(names).chain(["Peak over mean"]).map(str::to_owned);
    let row = |stats: &WindowStats| {
        let (percentiles, mean) = measure.of(stats);
        let amounts = [mean].into_iter().chain(percentiles.labelled().map(|(_, value)| value));
        [words::duration(stats.window_s.into()), words::count(stats.windows as f64)]
            .into_iter()
            .chain(
                amounts.map(|value| if value < 1e6 { words::number(value) } else { words::compact(value) }),
            )
            .chain([words::times(ratio(percentiles.max, mean))])
            .collect()
    };
    [header.collect()].into_iter().chain(all.iter().map(row)).collect()
}

pub fn peak_over_mean(all: &[WindowStats]) -> Chart {
    let window = |stats: &WindowStats| words::stretch(stats.window_s.into());
    let times = |stats: &WindowStats| words::times(stats.peak_over_mean);
    let caption = match all {
        [] => "The windows are being totalled.".to_owned(),
        [only] => format!("The busiest {} is {} the mean.", window(only), times(only)),
        [first, .., last] => format!(
            "The busiest {} is {} the mean, and the busiest {} is {}. Long windows hide peaks.",
            window(first),
            times(first),
            window(last),
            times(last)
        ),
    };
    Chart::new(
        "Peak over mean, by window",
        Axis::categories("Window", all.iter().map(|stats| words::duration(stats.window_s.into()))),
        Axis::linear("Peak over mean", Unit::Times),
    )
    .caption(caption)
    .with(
        Series::bars("", Ink::Muted, all.iter().map(|stats| stats.peak_over_mean))
            .labelled(all.iter().map(times)),
    )
    .height(210.0)
}
