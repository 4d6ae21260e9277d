//! Who causes the peak, and how customers differ.

use crate::{
    chart::{Axis, Chart, Ink, Series, Unit},
    engine::{
        demand::usage::{Customers, Dimension, Member},
        stats::ratio,
        words,
    },
};

/// `when` names the busiest window.
pub fn peak(dimension: Dimension, members: &[Member], when: &str) -> Chart {
    let caption = members.first().map_or_else(
        || "There is no demand.".to_owned(),
        |first| {
            let (of_peak, of_all) = (words::percent(first.share_of_peak), words::percent(first.share_of_all));
            format!("{} makes {of_peak} of {when}, and {of_all} of the whole period.", first.name)
        },
    );
    let names = Axis::categories("", members.iter().map(|member| &member.name));
    Chart::new(
        format!("Who causes the peak, by {}", dimension.noun()),
        names,
        Axis::linear("Share", Unit::Share),
    )
    .caption(caption)
    .with(Series::bars("At the peak", Ink::Input, members.iter().map(|member| member.share_of_peak)))
    .with(Series::bars("Over the whole period", Ink::Muted, members.iter().map(|member| member.share_of_all)))
    .horizontal()
}

pub fn describe_customers(customers: &Customers) -> String {
    format!(
        "The largest tenth of {} make {} of the usage. The P90 customer uses as much as 90% of them, or more.",
        words::plural(customers.count as f64, "customer"),
        words::percent(customers.top_tenth_share)
    )
}

/// A header, and a row for each percentile. `noun` is what they are weighed in.
pub fn customer_rows(customers: &Customers, noun: &str) -> Vec<Vec<String>> {
    let share = customers.share;
    let row = |(name, own): (&str, f64)| {
        vec![
            name.to_owned(),
            words::compact(own * customers.per_day),
            words::percent(own),
            words::times(ratio(own, share.p50)),
        ]
    };
    let rows = [
        ("P50", share.p50),
        ("P90", share.p90),
        ("P95", share.p95),
        ("P99", share.p99),
        ("Largest", share.max),
    ];
    let header = ["Customer", &format!("{noun} a day"), "Share of all", "Over the median"].map(str::to_owned);
    [header.to_vec()].into_iter().chain(rows.map(row)).collect()
}
