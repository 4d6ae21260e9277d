//! The models that a document's usage names: giving each a workload, and the user's own prices for them.

use std::sync::Arc;

use loadline::{
    engine::{
        demand::usage::Price,
        param::ParamError,
        scenario::Scenario,
        split::{pricing::cost_of, proposal},
    },
    explain,
};

use super::root::Document;

/// Says so where the usage has several models and the plan has them all on one deployment.
pub fn served_as_one(document: &Document) -> Option<String> {
    let Scenario { settings, profile } = &**document.whole();
    let is_as_one = settings.workloads.is_empty() && proposal::has_several(document.models());
    profile.as_deref().filter(|_| is_as_one).map(explain::workloads::not_split)
}

/// Whether its workloads are those that were proposed for its usage, unchanged.
fn is_as_proposed(document: &Document) -> bool {
    let settings = &document.whole().settings;
    !settings.workloads.is_empty()
        && settings.workloads == proposal::workloads(settings, document.models(), &[])
}

/// Gives each model a workload, in place of any that there are.
pub fn split_by_model(document: &mut Document) -> Result<(), ParamError> {
    let workloads = proposal::workloads(&document.whole().settings, document.models(), &[]);
    document.edit_settings(|settings| settings.workloads.clone_from(&workloads))?;
    Arc::make_mut(&mut document.origin).workloads = workloads;
    document.show_workload(0);
    Ok(())
}

/// After other usage was taken: splits it, where that overrules nothing that the user chose `before`.
pub fn propose(document: &mut Document, before: &Document, is_new: bool) -> Result<(), ParamError> {
    let has_several = proposal::has_several(document.models());
    match is_as_proposed(before) {
        true if !has_several && document.models().iter().all(|model| model.listed.is_none()) => {
            document.edit_settings(|settings| settings.workloads.clear())
        }
        true => split_by_model(document),
        false
            if has_several
                && (is_new || !proposal::has_several(before.models()))
                && proposal::is_open(&document.whole().settings) =>
        {
            split_by_model(document)
        }
        false => Ok(()),
    }
}

/// Changes the user's own prices for a model. One that thereby gets its first price joins the plan.
pub fn edit_price(
    document: &mut Document,
    model: &str,
    change: impl FnOnce(&mut Price),
) -> Result<(), ParamError> {
    let has_price = |it: &Document| {
        it.models()
            .iter()
            .any(|used| used.name == model && cost_of(used, &it.whole().settings.prices).is_some())
    };
    let (had_price, was_proposed) = (has_price(document), is_as_proposed(document));
    document.edit_settings(|settings| {
        let blank = Price { model: model.to_owned(), ..Price::default() };
        let mut price = settings.prices.iter().rfind(|price| price.model == model).unwrap_or(&blank).clone();
        change(&mut price);
        price.source.clear();
        settings.prices.retain(|price| price.model != model);
        settings.prices.extend((price != blank).then_some(price));
    })?;
    match !had_price && has_price(document) {
        true if was_proposed => split_by_model(document),
        true if is_left_out(document, model) => add_model(document, model, true),
        _ => Ok(()),
    }
}

/// Gives a model a workload of its own: on an API at its price, or else on GPUs.
pub fn add_model(document: &mut Document, model: &str, is_bought: bool) -> Result<(), ParamError> {
    document.edit_settings(|settings| {
        let entry = proposal::of_models(model, &[model]);
        settings.workloads.push(if is_bought { proposal::by_the_token(entry, settings) } else { entry });
    })
}

/// Whether it lists workloads, and none of them takes this model.
pub fn is_left_out(document: &Document, model: &str) -> bool {
    let takes = |filter: &[String]| filter.is_empty() || filter.iter().any(|name| name == model);
    let filters = &document.survey().filters;
    !filters.is_empty() && !filters.iter().any(|usage| takes(&usage.models))
}

/// The prices of models that the list does not have stay.
pub fn back_to_list_prices(document: &mut Document) -> Result<(), ParamError> {
    let listed: Vec<String> = document
        .models()
        .iter()
        .filter(|model| model.listed.is_some())
        .map(|model| model.name.clone())
        .collect();
    document.edit_settings(|settings| settings.prices.retain(|price| !listed.contains(&price.model)))
}
