//! Use, alerts and dates in words.

use std::cell::Cell;

use super::typed::typed_percent;
use crate::engine::{
    demand::{
        Clock,
        day::{DAY_S, MONTH_S},
    },
    scenario::Settings,
    study::{
        growth::{FEWEST_WEEKS, Growth},
        headroom::{Alert, Episode, Kind, Resource, Severity},
        runway::Runway,
    },
    words,
    workload::Workload,
};

/// Follows a date that is before today.
pub const PAST: &str = ", which has passed";
/// From this multiple on, a use is written as one, and not as a percentage.
const LEAST_MULTIPLE: f64 = 3.0;
/// The engine reports no use above this.
const MOST_MULTIPLE: f64 = 1e3;

thread_local! {
    static TODAY_S: Cell<f64> = const { Cell::new(f64::NEG_INFINITY) };
}

/// Gives the sentences today's date, so that they can date orders and say that a date has passed. Until it is called
/// they count in days from now, and so read the same on any day.
pub fn set_today(unix_s: f64) {
    TODAY_S.set(unix_s);
}

pub(super) fn today_s() -> Option<f64> {
    Some(TODAY_S.get()).filter(|today_s| today_s.is_finite())
}

/// Rounded down, so that it never reads as an alert level which it has not reached: 69.98% is not 70%.
pub fn percent_used(used: f64) -> String {
    match used {
        MOST_MULTIPLE.. => format!("over {}", words::times(MOST_MULTIPLE)),
        LEAST_MULTIPLE.. => words::times(used),
        0.01.. => typed_percent((used * 1e3 + 1e-6).floor() / 1e3),
        _ => words::percent(used),
    }
}

/// `64% of capacity used`.
pub fn capacity_used(used: f64) -> String {
    match used {
        MOST_MULTIPLE.. => "Next to no capacity".to_owned(),
        LEAST_MULTIPLE.. => format!("Demand is {} capacity", words::times(used)),
        _ => format!("{} of capacity used", percent_used(used)),
    }
}

/// `Growing 4% a month`.
pub fn trend(per_month: f64) -> String {
    match per_month {
        0.0 => "Not growing".to_owned(),
        ..0.0 => format!("Shrinking {} a month", words::percent(-per_month)),
        _ => format!("Growing {} a month", words::percent(per_month)),
    }
}

/// How long an episode was at its own level: one of seven hours may have been Urgent for only one of them.
pub fn time_at_level(workload: &Workload, resource: &Resource, episode: &Episode) -> String {
    let (timeline, alerts) = (&workload.windows.timeline, &workload.settings().alerts);
    let within = resource
        .uses
        .iter()
        .enumerate()
        .filter(|(window, _)| (episode.from_s..episode.to_s).contains(&timeline.time_s(*window)));
    let windows = within.filter(|(_, used)| Severity::of(**used, alerts) >= Some(episode.severity)).count();
    words::duration(windows as f64 * workload.window_s())
}

pub fn name(settings: &Settings, resource: Kind) -> String {
    match resource {
        Kind::Ceiling => "Whole plan".to_owned(),
        Kind::Gpus => "GPUs".to_owned(),
        Kind::KvMemory => "KV memory".to_owned(),
        Kind::Provider { index, limit } => {
            format!(
                "{}: {}",
                settings.providers.get(index).map_or("API", |provider| &provider.name),
                limit.label()
            )
        }
        Kind::Gateway => "Gateway".to_owned(),
    }
}

pub fn action_at(severity: Severity) -> &'static str {
    match severity {
        Severity::Watch => "Look for a 30% gain from caching or shaping.",
        Severity::Order => "Plan and order more capacity.",
        Severity::Urgent => "Shape traffic now and expedite the order.",
    }
}

pub fn action(alert: &Alert) -> &'static str {
    if alert.is_backed {
        "The API takes what is over. Order GPUs if they would cost less."
    } else {
        action_at(alert.severity)
    }
}

/// Today's use of the ceiling, its action, and the rule of holding three times the peak.
pub fn summary(ceiling: Option<&Resource>) -> String {
    let Some(ceiling) = ceiling else {
        return "The plan has no ceiling, since a provider has no limits. Enter its limits to see the headroom.".into();
    };
    if ceiling.peak == 0.0 {
        return "Nothing is in use.".to_owned();
    }
    let (today, action) = (ceiling.today, ceiling.severity.map_or("No alert is due.", action_at));
    match today {
        MOST_MULTIPLE.. => format!("The plan can serve next to none of the demand. {action}"),
        LEAST_MULTIPLE.. => {
            format!("Busy windows ask for {} all that the plan can serve. {action}", words::times(today))
        }
        _ => format!(
            "Busy windows use {} of all that the plan can serve. {action} The ceiling is {} the busiest window of all, where a common rule of thumb asks for 3×.",
            percent_used(today),
            words::times(1.0 / ceiling.peak),
        ),
    }
}

pub fn growth(growth: Growth) -> String {
    let range = |low: f64, high: f64| format!("{} to {}", words::percent(low), words::percent(high));
    let ask = "Type the growth that you expect to get dates.";
    match growth {
        Growth::Typed { per_month } => {
            format!("Growth is {} a month, as typed.", typed_percent(per_month))
        }
        Growth::Fitted { per_month, low, high, weeks } => {
            format!(
                "Growth is {} a month ({}), fitted to {weeks} weeks.",
                words::percent(per_month),
                range(low, high)
            )
        }
        Growth::Unclear { low, high, weeks } => {
            format!(
                "{weeks} weeks show no clear trend: anything from {} a month fits. {ask}",
                range(low, high)
            )
        }
        Growth::TooLittleHistory => format!("A trend needs {FEWEST_WEEKS} whole weeks of demand. {ask}"),
    }
}

/// When the ceiling is reached and when to order, in a sentence.
pub fn order(workload: &Workload, runway: &Runway) -> String {
    let Some(crossing) = runway.runs_out() else {
        return "With no ceiling, capacity does not run out.".to_owned();
    };
    let when = |days: f64| by_day(workload, days);
    match (crossing.in_days, crossing.order_in_days) {
        (Some(0.0), _) => "Busy windows are over the ceiling already. Order now.".to_owned(),
        (Some(days), Some(order_days)) => format!(
            "With no further order the ceiling is reached {}, and requests slow down before that. With a lead time of {}, order {} at the latest.",
            when(days),
            words::plural(workload.settings().runway.lead_time_days, "day"),
            when(order_days),
        ),
        _ if runway.growth.rates().is_some() => {
            "At this growth, capacity lasts more than five years.".to_owned()
        }
        _ => "With no trend, there is no date on which capacity runs out.".to_owned(),
    }
}

/// `by 2027-06-01`, or `in 40 days`.
pub(super) fn by_day(workload: &Workload, days: f64) -> String {
    match day_after_demand(workload, days) {
        date if date.starts_with(char::is_numeric) => format!("by {date}"),
        words => words,
    }
}

/// A date on a calendar; a trace or an estimate has none, and gets `in 40 days`.
pub fn day_after_demand(workload: &Workload, days: f64) -> String {
    match &workload.windows.timeline.clock {
        _ if days < 0.5 => "now".to_owned(),
        Clock::Relative if days > 120.0 => {
            format!("in {}", words::plural(days * DAY_S / MONTH_S, "month"))
        }
        Clock::Relative => format!("in {}", words::plural(days, "day")),
        clock => {
            let time_s = workload.demand.covered_s.1 + days * DAY_S;
            clock.date(time_s) + if time_s + DAY_S < TODAY_S.get() { PAST } else { "" }
        }
    }
}
