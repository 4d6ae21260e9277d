//! What an offer's figures rest on, and what stands in the way of weighing it.

use super::order::{count, noun};
use crate::engine::{
    design::Purchase,
    scenario::Settings,
    serving::provider::{
        Provider, Provisioned,
        presets::PRESETS,
        products::PRODUCTS,
        provisioned::{UnitHold, UnitLimiterKind},
    },
    words,
};

pub fn warnings(settings: &Settings, purchase: Purchase) -> Vec<String> {
    let mut warnings = Vec::new();
    for (index, provider, terms) in settings.provisioned() {
        let (name, unit, units) = (&provider.name, noun(terms), purchase.of(index));
        let is_unpriced_hold =
            !terms.held_units().is_none() && terms.held.as_ref().is_some_and(|held| held.per_month.is_none());
        match terms.is_priced() {
            false if terms.new_units(units).is_none() && !is_unpriced_hold => warnings.push(format!(
                "The price of {name}'s {unit}s is not known, so none are recommended. Enter your quote."
            )),
            false => warnings.push(format!(
                "The price of {name}'s {unit}s is not known, so the cost leaves it out. Enter your quote."
            )),
            true if terms.price_of([1.0; 2]) == 0.0 => warnings.push(format!(
                "{name}'s {unit}s are priced at $0, so any number costs nothing. Enter their price."
            )),
            true => {}
        }
        let order = terms.order_for(units.counts().map(f64::from));
        if order != units && !terms.new_units(units).is_none() {
            warnings.push(format!(
                "{name} does not sell {}. The next order that it takes is {}.",
                count(terms, units),
                count(terms, order)
            ));
        }
        warnings.extend(other_model(provider, terms));
        let mut before = settings.providers[..index].iter();
        if let Some(first) = before.find(|other| other.sells_tokens() && other.limits().next().is_none()) {
            warnings.push(format!(
                "Nothing reaches {name}'s {unit}s, since {} is tried first and has no limits. List {name} before it.",
                first.name
            ));
        }
        if !provider.sells_tokens() && provider.limits().next().is_some() {
            warnings.push(format!(
                "{name}'s limits apply to what it serves by the token, and it has no token prices. Enter them, or remove the limits."
            ));
        }
    }
    warnings
}

/// Units of one model weighed against the token prices of another would show a saving that is not there.
fn other_model(provider: &Provider, terms: &Provisioned) -> Option<String> {
    // An entry such as "Another model" stands for many.
    let (_, model) = PRODUCTS.origin_of(terms).filter(|(_, model)| !model.name.contains(' '))?;
    let is_named_for_model =
        provider.prices_by_model || PRESETS.prices.iter().any(|it| it.name == provider.name);
    let plain = |name: &str| name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let (of_units, of_tokens) = (plain(&model.name), plain(&provider.name));
    (is_named_for_model && !of_units.contains(&of_tokens) && !of_tokens.contains(&of_units)).then(|| {
        format!(
            "The {}s are those of {}, and the token prices those of {}. Make them one model's, or the saving is not real.",
            noun(terms),
            model.name,
            provider.name
        )
    })
}

/// Whether its units are priced as its preset has them, for any term, and so not by a quote.
pub fn has_preset_price(provider: &Provider) -> bool {
    let Some(terms) = provider.provisioned.as_ref().filter(|it| it.per_unit_month.is_some()) else {
        return false;
    };
    PRODUCTS.origin_of(terms).is_some_and(|(product, model)| {
        let mut listed = product.terms.iter().filter_map(|term| product.offer(model, *term, provider));
        listed.any(|it| it.per_unit_month == terms.per_unit_month)
    })
}

pub fn assumptions(settings: &Settings) -> Vec<String> {
    let mut assumptions = Vec::new();
    for (_, provider, terms) in settings.provisioned() {
        let (name, unit) = (&provider.name, noun(terms));
        if terms.window_s.is_none() {
            let length = words::duration(Provisioned::ASSUMED_WINDOW_S);
            assumptions.push(match terms.limiter {
                UnitLimiterKind::LeakyBucket => format!(
                    "The depth of {name}'s bucket is not published. It is assumed to hold {length} of what its {unit}s serve."
                ),
                UnitLimiterKind::FixedWindow => format!(
                    "The window over which {name}'s {unit}s are counted is not published. It is assumed to be {length}."
                ),
            });
        }
        if let Some((product, model)) = PRODUCTS.origin_of(terms) {
            assumptions.extend(product.assumes.iter().cloned());
            if has_preset_price(provider) {
                assumptions.push(format!(
                    "The price of a {unit} is the preset's, of {}, and no quote.",
                    PRODUCTS.date
                ));
            }
            if model.weighs_by_price {
                assumptions.push(format!(
                    "Tokens weigh on {name}'s {unit}s as its prices did when the preset was picked."
                ));
            }
        }
        let holds = terms.holds_max_tokens.is_some_and(|hold| hold == UnitHold::Settled);
        if holds && provider.max_tokens.is_none() {
            assumptions.push(format!(
                "{name}'s {unit}s hold each request's max_tokens until it ends. Yours is not given, so it is taken to be the answer's length. A much larger one makes more spill."
            ));
        }
        if !provider.sells_tokens() && settings.first_by_token().is_none() {
            assumptions
                .push(format!("No provider has token prices, so what {name}'s {unit}s refuse gets a 429."));
        }
    }
    assumptions
}

/// For each offer that came from a preset.
pub fn sources(settings: &Settings) -> Vec<String> {
    let source = |(_, provider, terms): (usize, &Provider, &Provisioned)| {
        let (product, _) = PRODUCTS.origin_of(terms)?;
        let from = format!("{}: from the preset {} ({}).", provider.name, terms.product, product.source);
        Some([from].into_iter().chain(product.notes.iter().cloned()).collect::<Vec<_>>().join(" "))
    };
    settings.provisioned().filter_map(source).collect()
}
