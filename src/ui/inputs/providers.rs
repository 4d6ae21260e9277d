//! Pickers that copy a model's prices, a vendor's tier or an SDK's retries into one provider.

use loadline::engine::serving::provider::{
    Provider,
    presets::{PRESETS, with_prices_of, with_retries_of},
};

use crate::prelude::*;

/// Each preset's name, and the provider with that preset applied.
type Choices = fn(&Provider) -> Vec<(String, Provider)>;

/// At the top of one provider's inputs.
pub fn provider_controls(index: usize) -> AnyView {
    let provider = provider_at(index);
    let sources = move || {
        let limits = PRESETS.vendor_of(&provider.read()).map(|vendor| format!(" Limits: {}.", vendor.source));
        let (date, prices, retries) = (&PRESETS.date, &PRESETS.price_source, &PRESETS.retry_source);
        format!(
            "Collected on {date}; check them against your account. Prices: {prices}.{} Retries: {retries}.",
            limits.unwrap_or_default()
        )
    };
    view! {
        <div class="source">
            {picker("Prices of", index, provider, prices)}
            {picker("Limits of", index, provider, tiers)}
            {super::provisioned::pickers(index)}
            {picker("Retries as", index, provider, retries)}
            <Fold summary="Where the presets come from"><p class="hint">{sources}</p></Fold>
        </div>
    }
    .into_any()
}

/// The two that say which vendor's tiers apply, and at what spend.
pub fn vendor_pickers(index: usize) -> AnyView {
    let provider = provider_at(index);
    view! { {picker("Model", index, provider, prices)} {picker("Present tier", index, provider, tiers)} }
        .into_any()
}

/// A list of models, each of which adds a provider at its prices.
pub fn adder() -> AnyView {
    const OWN: &str = "Another: type in its prices";
    let options = || {
        let names = PRESETS.prices.iter().map(|price| price.name.as_str()).chain([OWN]);
        [(String::new(), "Choose a model".to_owned())]
            .into_iter()
            .chain(names.map(|name| (name.to_owned(), name.to_owned())))
            .collect()
    };
    let add = |picked: String| {
        let priced = prices(&Provider::default()).into_iter().find(|(name, _)| *name == picked);
        let provider = priced.map(|(_, provider)| provider).unwrap_or_default();
        app().edit(|scenario| scenario.settings.providers.push(provider));
    };
    view! { <Select label="Add an API" options value="" on_pick=add /> }.into_any()
}

/// For a plan with no provider.
pub fn first_provider() -> AnyView {
    let has_none = Memo::new(|_| app().scenario.read().settings.providers.is_empty());
    view! {
        <Show when=move || has_none.get()>
            <Card title="No API is in this plan" caption="One can take the peaks, or all of the traffic. Add the model that you use or could use, and the plan is made again with it.">
                <div>{adder()}</div>
            </Card>
        </Show>
    }
    .into_any()
}

fn provider_at(index: usize) -> Memo<Provider> {
    Memo::new(move |_| app().scenario.read().settings.providers.get(index).cloned().unwrap_or_default())
}

fn prices(provider: &Provider) -> Vec<(String, Provider)> {
    let priced = |price: &Provider| {
        (price.name.clone(), Provider { name: price.name.clone(), ..with_prices_of(provider, price) })
    };
    PRESETS.prices.iter().map(priced).collect()
}

fn tiers(provider: &Provider) -> Vec<(String, Provider)> {
    PRESETS
        .vendors
        .iter()
        .flat_map(|vendor| vendor.tiers_for(provider))
        .map(|tier| (tier.tier.clone(), tier))
        .collect()
}

fn retries(provider: &Provider) -> Vec<(String, Provider)> {
    PRESETS.retries.iter().map(|sdk| (sdk.name.clone(), with_retries_of(provider, sdk))).collect()
}

fn picker(label: &'static str, index: usize, provider: Memo<Provider>, choices: Choices) -> AnyView {
    let current = Memo::new(move |_| {
        let provider = provider.read();
        let is_current = |(_, applied): &(String, Provider)| {
            Provider { name: provider.name.clone(), ..applied.clone() } == *provider
        };
        choices(&provider).into_iter().find(is_current).map(|(name, _)| name).unwrap_or_default()
    });
    let options = move || {
        let own = current.read().is_empty().then(|| (String::new(), "Your own figures".to_owned()));
        own.into_iter()
            .chain(choices(&Provider::default()).into_iter().map(|(name, _)| (name.clone(), name)))
            .collect()
    };
    let apply = move |picked: String| {
        let Some((_, applied)) =
            choices(&provider.read_untracked()).into_iter().find(|(name, _)| *name == picked)
        else {
            return;
        };
        app().edit(|scenario| {
            scenario.settings.providers.get_mut(index).into_iter().for_each(|slot| *slot = applied.clone())
        });
    };
    view! { <Select label options value=move || current.get() on_pick=apply /> }.into_any()
}
