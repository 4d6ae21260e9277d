//! A plan's headline figures, and how each differs in another plan.

use crate::engine::{
    stats::ratio,
    study::{customers::margins, evaluator::Outcome, headroom::ceiling, runway::runway},
    words,
    workload::Workload,
};
use crate::explain::headroom::percent_used;

pub const MONTHLY_COST: &str = "Cost a month";

#[derive(Debug, Clone, PartialEq)]
pub struct Headline {
    pub label: &'static str,
    /// `None` where the plan has no such figure; `shown` then says why.
    pub value: Option<f64>,
    pub shown: String,
    measure: Measure,
}

/// How a figure is written, and which way is the good one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Measure {
    Gpus,
    Units,
    Amount,
    Times,
    Cost,
    Income,
    Share,
    /// A share that should be low.
    Risk,
    /// A share of a limit, which should be low too.
    Use,
    DaysLeft,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub label: &'static str,
    pub before: String,
    pub after: String,
    /// `+$12k (+7%)`; empty if the figure is the same to a hundredth of a percent.
    pub difference: String,
    /// `None` for no change, and for one that is neither good nor bad in itself.
    pub is_better: Option<bool>,
}

impl Measure {
    fn write(self, value: f64) -> String {
        match self {
            Self::Gpus | Self::Units => words::count(value),
            Self::Amount => words::compact(value),
            Self::Times => words::times(value),
            Self::Cost | Self::Income => words::money(value),
            Self::Share | Self::Risk => words::percent(value),
            Self::Use => percent_used(value),
            Self::DaysLeft => words::plural(value, "day"),
        }
    }

    fn write_difference(self, before: f64, after: f64) -> String {
        let (sign, size) = (if after < before { "−" } else { "+" }, (after - before).abs());
        match self {
            Self::Share | Self::Risk | Self::Use => {
                format!("{sign}{}", words::percent(size).replace('%', " points"))
            }
            Self::DaysLeft => format!("{sign}{}", self.write(size)),
            _ if before <= 0.0 => format!("{sign}{}", self.write(size)),
            _ => format!("{sign}{} ({sign}{})", self.write(size), words::percent(ratio(size, before))),
        }
    }
}

impl Headline {
    pub(super) fn new(label: &'static str, measure: Measure, value: f64) -> Self {
        Self { label, value: Some(value), shown: measure.write(value), measure }
    }

    pub(in crate::explain) fn counts_gpus(&self) -> bool {
        self.measure == Measure::Gpus
    }

    fn or_else(label: &'static str, measure: Measure, value: Option<f64>, absent: &str) -> Self {
        value.map_or(Self { label, value, shown: absent.to_owned(), measure }, |value| {
            Self::new(label, measure, value)
        })
    }

    fn change_to(&self, after: &Self) -> Change {
        let values = self.value.zip(after.value);
        let moved = values.filter(|(before, after)| match self.measure {
            Measure::Share | Measure::Risk | Measure::Use => (after - before).abs() >= 1e-4,
            _ => (after - before).abs() > 1e-4 * before.abs(),
        });
        let is_better = moved.and_then(|(before, after)| match self.measure {
            Measure::Cost | Measure::Risk | Measure::Use => Some(after < before),
            Measure::DaysLeft | Measure::Income => Some(after > before),
            _ => None,
        });
        Change {
            label: self.label,
            before: self.shown.clone(),
            after: after.shown.clone(),
            difference: moved
                .map(|(before, after)| self.measure.write_difference(before, after))
                .unwrap_or_default(),
            is_better,
        }
    }
}

pub fn headlines(workload: &Workload, outcome: &Outcome) -> Vec<Headline> {
    let fleet = outcome.design.fleet;
    let ceiling = ceiling(workload, fleet);
    let days_left = runway(workload, ceiling.as_ref()).runs_out().and_then(|crossing| crossing.in_days);
    let no_date = if ceiling.is_some() { "no date" } else { "no ceiling" };
    let (settings, mut all) = (workload.settings(), Vec::new());
    if !settings.weighs_only_units() {
        all.extend([
            Headline::new("Reserved GPUs", Measure::Gpus, fleet.reserved_gpus as f64),
            Headline::new("GPUs with burst", Measure::Gpus, fleet.max_gpus as f64),
            Headline::new("Sent to the API", Measure::Share, outcome.shares.api),
        ]);
    }
    if settings.provisioned().next().is_some() {
        let units = settings.provisioned().flat_map(|(index, ..)| fleet.provisioned.of(index).counts());
        all.extend([
            Headline::new("Provisioned units", Measure::Units, units.map(f64::from).sum()),
            Headline::new("Served on units", Measure::Share, outcome.shares.provisioned),
        ]);
    }
    all.extend([
        Headline::new(MONTHLY_COST, Measure::Cost, outcome.cost.per_month),
        Headline::new("Missing the target", Measure::Risk, outcome.missed_share),
        Headline::or_else("Use of the ceiling", Measure::Use, ceiling.map(|used| used.today), "no ceiling"),
        Headline::or_else("Ceiling reached in", Measure::DaysLeft, days_left.map(f64::round), no_date),
    ]);
    all
}

/// The figures that a side-by-side table has room for beyond [`headlines`].
pub fn further_headlines(workload: &Workload, outcome: &Outcome) -> Vec<Headline> {
    let mut all = cost_headlines(workload, outcome);
    let has_plans = !workload.settings().business.plans.is_empty();
    if let Some(total) = has_plans.then(|| margins(workload, outcome)).flatten().map(|it| it.total) {
        all.push(Headline::new("Revenue a month", Measure::Income, total.revenue));
        all.push(Headline::new("Margin a month", Measure::Income, total.margin()));
    }
    all
}

/// [`further_headlines`] for one workload of several. It has no margin of its own, since customers pay for all.
pub fn cost_headlines(workload: &Workload, outcome: &Outcome) -> Vec<Headline> {
    vec![
        Headline::new("Cost a year", Measure::Cost, outcome.cost.per_year),
        Headline::new("Commitment in all", Measure::Cost, outcome.cost.commitment),
        Headline::new("Cost a million tokens", Measure::Cost, outcome.cost_per_million_tokens(workload)),
    ]
}

/// The figures that both lists have, in the order of the first.
pub fn changes(before: &[Headline], after: &[Headline]) -> Vec<Change> {
    let change =
        |old: &Headline| after.iter().find(|new| new.label == old.label).map(|new| old.change_to(new));
    before.iter().filter_map(change).collect()
}
