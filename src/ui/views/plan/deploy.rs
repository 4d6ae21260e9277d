//! The plan as settings for the tools that run it.

use std::sync::Arc;

use loadline::{formats::deploy::File, worker::jobs::plan::WriteDeployFiles};

use crate::{browser::download, prelude::*};

type Files = Arc<Vec<File>>;

pub fn card() -> AnyView {
    view! {
        <Card title="Deploy it" caption="Settings for vLLM, KEDA and LiteLLM, and alert rules for Prometheus, with the values that were simulated.">
            <Fold summary="Export the settings">{files()}</Fold>
        </Card>
    }
    .into_any()
}

fn files() -> AnyView {
    let study = Study::new(|plan: Arc<Plan>, task| async move {
        plan.study("", task, |subject, answer| WriteDeployFiles { subject, outcome: answer.outcome }).await
    });
    studied(study, "Writing the files", move |found: Live<Found<Files>>| {
        let list = move || match &found.read().value[..] {
            [] => view! { <p>"The plan has no GPUs and no provider, so there is nothing to export."</p> }
                .into_any(),
            files => files.iter().map(|file| entry(file.clone(), study.is_current)).collect_view().into_any(),
        };
        view! { <div class="exports" data-testid="exports">{list}</div> }.into_any()
    })
}

fn entry(File { name, summary, text, notes }: File, is_current: Memo<bool>) -> AnyView {
    let (label, file) = (format!("Download {name}"), (name.clone(), text));
    let mime_type = if name.ends_with(".txt") { "text/plain" } else { "application/yaml" };
    view! {
        <section>
            <button aria-label=label disabled=move || !is_current.get() on:click=move |_| download(&file.0, mime_type, &file.1)>{name}</button>
            <div>
                <p>{summary}</p>
                <ul class="hint">{notes.into_iter().map(|note| view! { <li>{note}</li> }).collect_view()}</ul>
            </div>
        </section>
    }
    .into_any()
}
