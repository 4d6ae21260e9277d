//! Sizing by percentile, and the rules of thumb.

use crate::engine::{
    study::{
        rules::Rule,
        sizing::{Reason, Sizing},
    },
    words,
};

/// `672 windows of 1 h. The peak is 3× the mean, and the load is spiky.`
pub fn shape(sizing: &Sizing) -> String {
    format!(
        "{} of {}. The peak is {} the mean, and the load is {}.",
        words::plural(sizing.windows as f64, "window"),
        words::duration(sizing.window_seconds.into()),
        words::times(sizing.peak_over_mean),
        sizing.rating.label(),
    )
}

/// The headings of [`rows`].
pub fn header(sizing: &Sizing) -> Vec<&'static str> {
    let range = sizing.gpus_range.map(|_| "Within the model's error");
    ["Percentile", "Requests/min", "Input tokens/min", "Output tokens/min", "Replicas", "GPUs"]
        .into_iter()
        .chain(range)
        .collect()
}

/// A row for each percentile, in words.
pub fn rows(sizing: &Sizing) -> Vec<Vec<String>> {
    let row = |(index, (label, gpus)): (usize, (&str, u64))| {
        let rates =
            [&sizing.requests_per_minute, &sizing.input_tokens_per_minute, &sizing.output_tokens_per_minute];
        let range = sizing.gpus_range.map(|range| range.labelled()[index].1);
        std::iter::once(label.to_owned())
            .chain(rates.map(|rate| words::compact(rate.labelled()[index].1)))
            .chain([sizing.replicas.labelled()[index].1.into(), gpus as f64].map(words::count))
            .chain(range.map(|(least, most)| match least == most {
                true => words::count(most as f64),
                false => format!("{} to {}", words::count(least as f64), words::count(most as f64)),
            }))
            .collect()
    };
    sizing.gpus.labelled().into_iter().enumerate().map(row).collect()
}

pub fn reason(reason: Reason) -> String {
    match reason {
        Reason::MeanLoad => "Mean load",
        Reason::GrowthBuffer => "Growth buffer",
        Reason::Window { percentile: 100.0 } => "Peak window",
        Reason::Window { percentile } => return format!("P{} window", words::number(percentile)),
        Reason::SafetyFactor => "Safety factor",
        Reason::WholeReplicas => "Whole replicas",
        Reason::SparesAndNodes => "Spares and nodes",
        Reason::FixedCounts => "Your fixed counts",
        Reason::Search => "Chosen by the search",
    }
    .to_owned()
}

pub fn rule(rule: Rule) -> &'static str {
    match rule {
        Rule::Mean => "Mean load, no margin",
        Rule::MeanWithSafety => "Mean load × 1.25 safety",
        Rule::OutputTokensOnly => "Output tokens only, at P95",
        Rule::DiscountToP95 => "Reserve the discount's percentile, burst to P95",
        Rule::P50ToP95 => "Reserve P50, burst to P95",
        Rule::P70ToP95 => "Reserve P70, burst to P95",
        Rule::P90 => "Reserve P90",
        Rule::P99 => "Reserve P99",
        Rule::Peak => "Reserve the peak",
        Rule::ThreeTimesMean => "Mean × 3 peak × 1.2 growth",
        Rule::FiveTimesMean => "Mean × 5 peak × 1.3 growth",
        Rule::ThreeTimesPeak => "Hold 3 × the peak",
        Rule::EveryMargin => "Every margin stacked: 30 × the mean",
    }
}
