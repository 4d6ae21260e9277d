//! What came of opening benchmark files, and questions about what they lack.

use loadline::{
    engine::fit::{Answers, Lack, Point},
    explain,
};

use super::{
    field::{GPUS, between, number_field},
    imports::Imports,
};
use crate::{document::Runs, prelude::*};

const ALL: &str = "all";
const MAX_PROBLEMS: usize = 4;

pub fn report() -> AnyView {
    let imports = lasting::<Imports>();
    let is_shown = Memo::new(move |_| !imports.is_closed.get() && imports.is_in_use());
    view! { <Show when=move || is_shown.get()>{card(imports)}</Show> }.into_any()
}

fn card(imports: Imports) -> AnyView {
    let see_runs = move |_| {
        Topic::Hardware.show();
        request_animation_frame(|| {
            document().get_element_by_id("runs").iter().for_each(|runs| runs.scroll_into_view())
        });
    };
    let add_earlier = move || {
        let earlier = imports.runs.read().earlier.as_ref()?.describe();
        Some(
            view! { <button on:click=move |_| imports.change(Runs::add_earlier)>{format!("Add the earlier {earlier}")}</button> },
        )
    };
    let brief = Brief::until(move || imports.benchmark.track());
    // The report stays open while it has a question for the user.
    let is_asking = Memo::new(move |_| imports.fit().is_none_or(|fit| fit.assumes_one_gpu));
    let opened = Memo::new(move |_| imports.runs.read().all.clone());
    Effect::new(move || {
        opened.track();
        if is_asking.get() && imports.has_read() {
            Brief::reveal(".benchmark-report");
        }
    });
    let actions = move || {
        view! {
            {brief.button()}
            {add_earlier}
            <button on:click=see_runs>"See the runs"</button>
            <button class="icon close gist" aria-label="Close the benchmark report" on:click=move |_| imports.is_closed.set(true)></button>
        }
    };
    view! {
        <div data-testid="benchmark-report" class="benchmark-report" class:brief=move || brief.get() hidden=move || brief.is_away_from(Topic::Hardware)>
            <Card title="Benchmark" caption=move || summary(imports) actions=actions>
                {questions(imports)}
                {move || problems(imports)}
            </Card>
        </div>
    }
    .into_any()
}

pub fn summary(imports: Imports) -> String {
    let Some(benchmark) = imports.benchmark.get() else { return String::new() };
    let runs = benchmark.runs.picked.describe();
    match &benchmark.outcome {
        Ok(fit) => {
            let errors = fit.errors.map(explain::fit::errors).unwrap_or_default();
            format!("{}, fitted to {runs}. {errors}", fit.deployment.label())
        }
        Err(error) => format!("Read {runs}. {error}. The plan keeps the hardware that it had."),
    }
}

fn problems(imports: Imports) -> Option<AnyView> {
    let fit = imports.fit();
    let one_gpu = fit.as_ref().filter(|fit| fit.assumes_one_gpu).map(|_| {
        "The results do not say how many GPUs served them, so 1 is assumed. Enter the number above."
            .to_owned()
    });
    let runs = imports.runs.read();
    let deployments = runs.all.setups_in_use().len();
    let several = (deployments > 1).then(|| match runs.setup {
        Some(_) => format!("The runs are of {deployments} deployments. Only the one picked above is fitted."),
        None => format!(
            "{deployments} different deployments are fitted as one, so the fit is true of none of them."
        ),
    });
    let of_fit = fit.into_iter().flat_map(|fit| explain::fit::warnings(&fit));
    let mut all: Vec<String> = several
        .into_iter()
        .chain(one_gpu)
        .chain(of_fit)
        .chain(explain::fit::problems(&runs.picked))
        .collect();
    if all.len() > MAX_PROBLEMS + 1 {
        let more = all.split_off(MAX_PROBLEMS).len();
        all.push(format!("{more} more are listed with the runs."));
    }
    let items = |all: Vec<String>| all.into_iter().map(|problem| view! { <li>{problem}</li> }).collect_view();
    (!all.is_empty()).then(|| view! { <Notice tone=Tone::Warn><ul>{items(all)}</ul></Notice> }.into_any())
}

/// A field for each thing that the files leave open.
pub fn questions(imports: Imports) -> AnyView {
    let any_run = move |holds: fn(&Point) -> bool| {
        Memo::new(move |_| imports.runs.read().picked.points.iter().any(holds))
    };
    let setup =
        Memo::new(move |_| imports.runs.read().picked.setups().into_iter().next().unwrap_or_default());
    let ask = move |label: &'static str,
                    is_asked: Memo<bool>,
                    least: f64,
                    answer: fn(&mut Answers) -> &mut Option<f64>| {
        let value = move || *answer(&mut imports.runs.read().answers.clone());
        let store = move |value| imports.answer(|answers| *answer(answers) = value);
        move || {
            is_asked.get().then(|| view! { <label>{label}{number_field(label.to_owned(), between(least, 1e7), value, store)}</label> })
        }
    };
    let gpus = move || imports.runs.read().answers.gpus.or(setup.read().gpus).map(f64::from);
    let store_gpus = move |gpus: Option<f64>| {
        imports.answer(|answers| answers.gpus = gpus.map(|gpus| gpus.round() as u32))
    };
    let gpu = move || imports.runs.read().answers.gpu.clone().unwrap_or_else(|| setup.read().gpu.clone());
    let store_gpu = move |event| {
        imports.answer(|answers| answers.gpu = Some(event_target_value(&event).trim().to_owned()))
    };
    let lacks_load = any_run(|run| {
        let with_lengths =
            Answers { input_tokens: Some(1.0), output_tokens: Some(1.0), ..Answers::default() };
        with_lengths.fill(run).lack() == Some(Lack::Load)
    });
    view! {
        <div class="questions">
            {deployment_choice(imports)}
            <label>"GPUs that served it"{number_field("GPUs that served it".to_owned(), GPUS, gpus, store_gpus)}</label>
            <label>"Kind of GPU"<input type="text" maxlength="80" prop:value=gpu on:change=store_gpu /></label>
            {ask("Mean input tokens", any_run(|run| run.known_input_tokens().is_none()), 0.0, |answers| &mut answers.input_tokens)}
            {ask("Mean output tokens", any_run(|run| run.known_output_tokens().is_none()), 0.0, |answers| &mut answers.output_tokens)}
            {ask("Concurrency", lacks_load, 1.0, |answers| &mut answers.concurrency)}
        </div>
    }
    .into_any()
}

fn deployment_choice(imports: Imports) -> AnyView {
    let options = Memo::new(move |_| {
        let (setups, places) = imports.runs.read().all.grouped();
        let runs = |index: usize| {
            words::plural(places.iter().filter(|place| **place == index).count() as f64, "run")
        };
        let mut each: Vec<_> = setups
            .iter()
            .enumerate()
            .map(|(index, setup)| (index.to_string(), format!("{} ({})", setup.label(&setups), runs(index))))
            .collect();
        sort_by(&mut each, |a, b| a.1.cmp(&b.1));
        each.into_iter().chain([(ALL.to_owned(), "All of them as one".to_owned())]).collect::<Vec<_>>()
    });
    let value = move || imports.runs.read().setup.map_or(ALL.to_owned(), |setup| setup.to_string());
    let label = move || format!("Which of the {} deployments", options.read().len() - 1);
    view! {
        <Show when={move || options.read().len() > 2}>
            <Select label options=move || options.get() value on_pick=move |word: String| imports.change(|runs| runs.pick(word.parse().ok())) />
        </Show>
    }
    .into_any()
}
