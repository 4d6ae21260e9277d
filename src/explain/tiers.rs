//! The vendor's tier that a plan needs, by its rates and by its monthly spend cap.

use crate::engine::{
    serving::provider::Limit,
    study::limits::{Limits, TierFit},
    words,
};

pub fn needed(limits: &Limits) -> String {
    let (name, present) = (&limits.fit.provider.name, &limits.fit.provider.tier);
    match (limits.fit.passes(), limits.smallest_passing_tier()) {
        (true, _) => format!("{name}: {present} is enough.{}", binding(&limits.fit, "The busiest time uses")),
        (false, Some(tier)) if tier.provider.tier != *present => format!(
            "{name} needs {} to refuse nothing.{}",
            tier.provider.tier,
            binding(&limits.fit, &format!("On {present} it asks for"))
        ),
        (false, _) => format!(
            "{name} needs higher limits than {present} has to refuse nothing, so ask the vendor.{}",
            binding(&limits.fit, "It asks for")
        ),
    }
}

fn binding(fit: &TierFit, opening: &str) -> String {
    let Some((limit, _)) = fit.binding().filter(|(_, used)| *used > 0.0) else { return String::new() };
    let amounts = [fit.need(limit), fit.provider.limit(limit).unwrap_or(0.0)];
    match limit {
        Limit::SpendPerMonth => {
            let [need, cap] = amounts.map(words::money);
            format!(" A month's spend is {need}, against a cap of {cap}.")
        }
        _ => {
            let [need, most] = amounts.map(words::compact);
            format!(" {opening} {need} {}, against {most}.", limit.label())
        }
    }
}
