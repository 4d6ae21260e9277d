//! More headroom beside the cheaper ways to protect paying customers.

use super::customers::called;
use crate::engine::{
    scenario::settings::Business,
    stats::ratio,
    study::{
        remedies::{Remedied, Remedy},
        roi::{HeadroomLevel, Roi},
    },
    words::{compact, money, percent, plural, times},
};

/// A smaller part of the cost is within what the flow model can tell apart.
const LEAST_GAIN: f64 = 0.005;

pub fn name(remedy: Remedy) -> &'static str {
    match remedy {
        Remedy::Priority => "Paying customers first",
        Remedy::Limit { .. } => "A limit on free plans",
    }
}

/// Of the levels of headroom above the plan's that miss less, the one with the least cost plus margin lost.
fn more_headroom(roi: &Roi) -> Option<&HeadroomLevel> {
    let helps = |level: &&HeadroomLevel| {
        level.headroom > roi.planned.headroom && level.harm.churn < roi.planned.harm.churn
    };
    roi.curve.iter().filter(helps).min_by(|a, b| a.total_per_year().total_cmp(&b.total_per_year()))
}

fn options<'a>(roi: &'a Roi, remedies: &'a [Remedied]) -> Vec<(String, &'a HeadroomLevel)> {
    let more = more_headroom(roi).map(|level| match level.outcome.design.fleet.reserved_gpus {
        0 => (format!("Limits of {} the peak", times(level.headroom)), level),
        gpus => (format!("More headroom: {} reserved", plural(gpus as f64, "GPU")), level),
    });
    let cheaper = remedies.iter().map(|it| match it.remedy {
        Remedy::Priority => (name(it.remedy).to_owned(), &it.level),
        Remedy::Limit { tokens_per_minute } => {
            let (limit, refused) = (compact(tokens_per_minute), percent(it.refused_share));
            (
                format!(
                    "{} of {limit} tokens a minute, which refuses {refused} of all tokens",
                    name(it.remedy)
                ),
                &it.level,
            )
        }
    });
    more.into_iter().chain(cheaper).collect()
}

/// Empty where there is no cheaper remedy to weigh.
pub fn finding(roi: &Roi, remedies: &[Remedied]) -> String {
    let (all, planned) = (options(roi, remedies), &roi.planned);
    let best = all.iter().min_by(|a, b| a.1.total_per_year().total_cmp(&b.1.total_per_year()));
    let lost = format!(
        "Weighted by revenue, {} of requests are slow, which on the assumed curve loses {} of margin a year.",
        percent(planned.harm.missed_share),
        money(planned.margin_lost_per_year.round()),
    );
    match best.map(|(name, level)| (name, planned.total_per_year() - level.total_per_year())) {
        _ if remedies.is_empty() => String::new(),
        Some((name, gain)) if gain > LEAST_GAIN * planned.cost_per_year() => {
            format!("{lost} The remedy that gains most, {} a year: {name}.", money(gain))
        }
        _ => format!("{lost} No remedy gains enough to matter."),
    }
}

/// A header, the plan, and a row for each remedy.
pub fn rows(business: &Business, roi: &Roi, remedies: &[Remedied]) -> Vec<Vec<String>> {
    let planned = &roi.planned;
    let row = |(name, level): (String, &HeadroomLevel)| {
        let extra = level.cost_per_year() - planned.cost_per_year();
        let [gain, break_even] = match extra {
            _ if std::ptr::eq(level, planned) => ["–", "–"].map(str::to_owned),
            _ => [
                money((planned.total_per_year() - level.total_per_year()).round() + 0.0),
                if extra > 0.0 {
                    percent(ratio(extra, roi.arr * business.gross_margin))
                } else {
                    "0%".to_owned()
                },
            ],
        };
        vec![
            name,
            money(level.cost_per_year()),
            percent(level.harm.missed_share),
            money(level.margin_lost_per_year.round()),
            gain,
            break_even,
        ]
    };
    let header =
        ["Remedy", "Cost a year", "Slow, by revenue", "Margin lost", "Net gain", "Churn to break even"];
    let all = [("This plan".to_owned(), planned)].into_iter().chain(options(roi, remedies));
    [header.map(str::to_owned).into()].into_iter().chain(all.map(row)).collect()
}

/// A header, and a row for each plan.
pub fn plan_rows(business: &Business, roi: &Roi) -> Vec<Vec<String>> {
    let rows = roi.plans.iter().map(|plan| {
        let arr = roi.arr * plan.revenue_share;
        let name = called(&plan.name, plan.place);
        let lost = (arr * business.gross_margin * plan.churn).round();
        vec![name, money(arr), percent(plan.missed_share), percent(plan.churn), money(lost)]
    });
    let header = ["Plan", "Revenue a year", "Slow requests", "Churn from that", "Margin lost"];
    [header.map(str::to_owned).into()].into_iter().chain(rows).collect()
}
