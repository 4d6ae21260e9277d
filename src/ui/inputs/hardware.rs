//! Where the hardware comes from: a preset, opened results, specifications or a flat rate.

use loadline::{
    engine::serving::hardware::{
        Deployment, Specs,
        presets::{CATALOGUE, DEPLOYMENTS},
        settings::FlatRate,
    },
    explain,
};

use super::tables::Inputs;
use crate::prelude::*;

const OWN: &str = "own";
const SAMPLE: &str = "sample";
const OPENED: &str = "opened";
const SPECS: &str = "specs";
const FLAT: &str = "flat";

pub fn controls() -> AnyView {
    let deployment = Memo::new(move |_| app().committed.read().settings.deployment.clone());
    let opened = Memo::new(move |_| {
        Some(app().document.read().benchmark.as_ref()?.outcome.as_ref().ok()?.deployment.clone())
    });
    // Under real usage the sample's hardware has an entry of its own, so that picking the same preset is a change.
    let chosen = Memo::new(move |_| {
        let scenario = app().committed.get();
        match scenario.profile.is_some() && app().document.read().borrows_hardware(&scenario.settings) {
            true => SAMPLE.to_owned(),
            false => chosen(&deployment.read(), opened.read().as_ref()),
        }
    });
    let options = move || {
        let own = match chosen.get() {
            word if word == OWN => Some((word, deployment.read().label())),
            word if word == SAMPLE => Some((word, format!("The sample's: {}", deployment.read().label()))),
            _ => None,
        };
        let opened =
            opened.read().as_ref().map(|fit| (OPENED.to_owned(), format!("Your benchmark: {}", fit.label())));
        let presets =
            DEPLOYMENTS.iter().enumerate().map(|(index, preset)| (index.to_string(), preset.label()));
        let others = [(SPECS, "Estimate from specifications"), (FLAT, "Flat tokens a second")];
        let others = others.map(|(word, text)| (word.to_owned(), text.to_owned()));
        own.into_iter().chain(opened).chain(presets).chain(others).collect()
    };
    let pick = move |word: String| {
        let hardware = match word.as_str() {
            OPENED => opened.get_untracked(),
            SPECS => Some(Deployment {
                specs: Some(specs_like(&deployment.read_untracked())),
                ..Deployment::default()
            }),
            FLAT => Some(Deployment { flat: Some(FlatRate::default()), ..Deployment::default() }),
            index => index.parse().ok().and_then(|index: usize| DEPLOYMENTS.get(index)).cloned(),
        };
        hardware.iter().for_each(switch_to);
    };
    let source = move || deployment.read().measured().map(|benchmark| benchmark.source.clone());
    view! {
        <div class="source">
            <Select label="Deployment" options value=move || chosen.get() on_pick=pick />
            <Show when=move || *chosen.read() == SPECS>{specs_choices(deployment)}</Show>
            <p class="hint"><Badge text=move || deployment.read().provenance().label() /> " " {source}</p>
            <p class="hint">"Drop or paste your own load-test results anywhere on the page."</p>
        </div>
    }
    .into_any()
}

pub fn details() -> AnyView {
    view! { <Inputs table="deployment" /> }.into_any()
}

pub fn switch_to(hardware: &Deployment) {
    app().change(|document| document.take_hardware(hardware));
}

fn chosen(deployment: &Deployment, opened: Option<&Deployment>) -> String {
    let is_same =
        |other: &Deployment| (other.step_ms, &other.benchmark) == (deployment.step_ms, &deployment.benchmark);
    match DEPLOYMENTS.iter().position(is_same) {
        _ if deployment.specs.is_some() => SPECS.to_owned(),
        _ if deployment.flat.is_some() => FLAT.to_owned(),
        _ if opened.is_some_and(is_same) => OPENED.to_owned(),
        Some(index) => index.to_string(),
        None => OWN.to_owned(),
    }
}

/// The same GPU and model where the catalogue has them, and its first otherwise.
fn specs_like(deployment: &Deployment) -> Specs {
    Specs::default()
        .with_gpu(CATALOGUE.gpu(deployment.gpu()).unwrap_or(&CATALOGUE.gpus[0]))
        .with_model(CATALOGUE.model(deployment.model_name()).unwrap_or(&CATALOGUE.models[0]))
}

fn specs_choices(deployment: Memo<Deployment>) -> AnyView {
    let specs = Memo::new(move |_| deployment.read().specs.clone().unwrap_or_default());
    let options = |names: Vec<&String>| {
        let known = names.into_iter().map(|name| (name.clone(), name.clone()));
        known.chain([(String::new(), "Other: type it in under Capacity, Hardware".to_owned())]).collect()
    };
    let store = |specs: Specs| app().edit(|scenario| scenario.settings.deployment.specs = Some(specs));
    let pick_gpu = move |name: String| {
        let specs = Specs { gpu: String::new(), ..specs.get_untracked() };
        store(CATALOGUE.gpu(&name).into_iter().fold(specs, Specs::with_gpu));
    };
    let pick_model = move |name: String| {
        let specs = Specs { model: String::new(), ..specs.get_untracked() };
        store(CATALOGUE.model(&name).into_iter().fold(specs, Specs::with_model));
    };
    let gpu = move || CATALOGUE.gpu(&specs.read().gpu).map(|gpu| gpu.name.clone()).unwrap_or_default();
    let model =
        move || CATALOGUE.model(&specs.read().model).map(|model| model.name.clone()).unwrap_or_default();
    let memory = move || match explain::hardware::misfit(&deployment.read()) {
        Some(misfit) => view! { <p class="hint bad">{misfit}</p> }.into_any(),
        None => {
            let (gpus, kv_tokens) = (deployment.read().gpus(), deployment.read().model().kv_tokens);
            let gpus = words::plural(gpus.into(), "GPU");
            view! { <p class="hint">{format!("A replica of {gpus} holds the weights and {} tokens of KV memory.", words::compact(kv_tokens as f64))}</p> }.into_any()
        }
    };
    view! {
        <Select label="GPU" options=move || options(CATALOGUE.gpus.iter().map(|gpu| &gpu.name).collect()) value=gpu on_pick=pick_gpu />
        <Select label="Model" options=move || options(CATALOGUE.models.iter().map(|model| &model.name).collect()) value=model on_pick=pick_model />
        {memory}
    }
    .into_any()
}
