//! Limits, tiers and providers as tables, and the text of a quota request.

use super::{title, use_text};
use crate::{
    chart::{Rows, table},
    engine::{
        serving::provider::Limit,
        study::limits::{Limits, TierFit},
        words,
        workload::Workload,
    },
    explain::headroom::day_after_demand,
};

fn amount(limit: Limit, value: f64) -> String {
    match limit {
        Limit::SpendPerMonth => words::money(value),
        _ => words::compact(value.ceil()),
    }
}

/// What to ask for, or nothing where the present limit already leaves enough room.
fn request(workload: &Workload, fit: &TierFit, limit: Limit) -> Option<f64> {
    let level = workload.settings().alerts.order_level;
    (fit.need(limit) > 0.0 && fit.peak_use(limit).is_none_or(|used| used > level))
        .then(|| fit.request(limit, level))
}

pub fn needs(workload: &Workload, fit: &TierFit) -> Rows {
    let row = |limit: Limit| {
        let or_dash = |text: Option<String>| text.unwrap_or("–".to_owned());
        [
            title(limit),
            amount(limit, fit.need(limit)),
            or_dash(fit.provider.limit(limit).map(|value| amount(limit, value))),
            or_dash(fit.peak_use(limit).map(use_text)),
            or_dash(request(workload, fit, limit).map(|value| amount(limit, value))),
        ]
    };
    table(["Limit", "Peak need", "You have", "Use", "Ask for"], Limit::ALL.map(row))
}

/// To paste into a provider's form. It names the limits that the provider has, or all if none is entered.
pub fn quota_request(workload: &Workload, fit: &TierFit) -> String {
    let has_limits = fit.binding().is_some();
    let line = |limit: Limit| {
        let (wanted, present) = (request(workload, fit, limit)?, fit.provider.limit(limit));
        let exact = |value: f64| {
            format!("{}{}", if limit == Limit::SpendPerMonth { "$" } else { "" }, words::count(value))
        };
        let now = present.map(|value| format!("now {}, ", exact(value))).unwrap_or_default();
        (present.is_some() || !has_limits).then(|| {
            format!("- {}: {} ({now}peak need {})", title(limit), exact(wanted), exact(fit.need(limit)))
        })
    };
    let lines: Vec<String> = Limit::ALL.into_iter().filter_map(line).collect();
    if lines.is_empty() {
        return "The present limits leave enough room, so there is nothing to ask for.".to_owned();
    }
    let mix = workload.need.mix;
    format!(
        "We ask for these limits:\n{}\nA typical request has {} input and {} output tokens. We expect to spend {} a month.",
        lines.join("\n"),
        words::count(mix.input_tokens),
        words::count(mix.output_tokens),
        words::money(fit.cost_per_month),
    )
}

fn binding(fit: &TierFit) -> [String; 3] {
    let verdict = if fit.passes() { "Passes" } else { "Too small" }.to_owned();
    match fit.binding() {
        Some((limit, used)) if used > 0.0 => [verdict, title(limit), use_text(used)],
        _ => [verdict, "–".to_owned(), "–".to_owned()],
    }
}

pub fn ladder(workload: &Workload, limits: &Limits) -> Rows {
    let row = |fit: &TierFit| {
        let [verdict, limit, used] = binding(fit);
        let outgrown = limits
            .days_until_outgrown(workload, fit)
            .map_or("–".to_owned(), |days| day_after_demand(workload, days));
        [fit.provider.tier.clone(), verdict, limit, used, outgrown]
    };
    table(["Tier", "Fit", "Binds first", "Peak use", "Plan runs out"], limits.ladder.iter().map(row))
}

pub fn offers(limits: &Limits) -> Rows {
    let row = |fit: &TierFit| {
        let [verdict, limit, used] = binding(fit);
        [
            fit.provider.name.clone(),
            fit.provider.tier.clone(),
            verdict,
            limit,
            used,
            words::money(fit.cost_per_month),
        ]
    };
    table(["Model", "Tier", "Fit", "Binds first", "Peak use", "Cost a month"], limits.offers.iter().map(row))
}
