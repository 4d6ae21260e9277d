//! GPUs at each percentile, and from mean load to the final count.

use loadline::{
    chart::sizing,
    engine::study::sizing::{Rating, Sizing, sizing},
    explain::{arithmetic, sizing as words_for},
};

use crate::prelude::*;

pub fn view(plan: Live<Plan>) -> AnyView {
    let table = Memo::new(move |_| sizing(&plan.read().workload));
    let chart = move |draw: fn(&_, &_) -> _| move || plan.with(|plan| draw(&plan.workload, plan.outcome()));
    view! {
        <Stats figures=move || figures(&plan.read(), &table.read()) />
        <ChartCard half=true chart=chart(sizing::duration) />
        <ChartCard half=true chart=chart(sizing::steps) />
        {super::cache::cards(plan)}
        <Card title="GPUs at each percentile" caption=move || caption(&plan.read(), &table.read())>
            <Table label="GPUs at each percentile" data=move || table.with(|table| TableData::new(words_for::header(table), words_for::rows(table))) />
        </Card>
        <ChartCard chart=chart(sizing::timeline) />
    }
    .into_any()
}

fn figures(plan: &Plan, sizing: &Sizing) -> Vec<Figure> {
    let (deployment, fleet, mix) = (&plan.settings().deployment, plan.fleet(), plan.workload.need.mix);
    let gpus = |count: u64| words::plural(count as f64, deployment.gpu());
    let spikes = match sizing.p99_over_p50 {
        Some(times) => format!("P99 is {} the median", words::times(times)),
        None => "The median window is idle".to_owned(),
    };
    vec![
        Figure::new("Reserved", gpus(fleet.reserved_gpus))
            .note(format!("{}, always on", words::plural(fleet.reserved_replicas.into(), "replica")))
            .arithmetic(arithmetic::reserved(&plan.workload, &plan.answer)),
        Figure::new("With burst", gpus(fleet.max_gpus))
            .note(match fleet.max_burst_replicas {
                0 => "None on demand".to_owned(),
                more => format!("Up to {} more on demand", words::plural(more.into(), "replica")),
            })
            .arithmetic(arithmetic::burst(&plan.workload, &plan.answer)),
        Figure::new(
            "One replica serves",
            format!("{} a minute", words::number(plan.workload.need.point.requests_per_s * 60.0)),
        )
        .note(format!(
            "Requests of {} tokens in, {} out",
            words::count(mix.input_tokens),
            words::count(mix.output_tokens)
        ))
        .basis(deployment.provenance().label()),
        Figure::new("Peak over mean", words::times(sizing.peak_over_mean))
            .note(format!("{spikes}: {}", sizing.rating.label()))
            .tone(if sizing.rating == Rating::Severe { Tone::Warn } else { Tone::Plain })
            .arithmetic([
                "The busiest window's tokens, input and output together, over the mean window's.",
                "P99 over P50 up to 3 is smooth, and 10 or more is severe.",
            ]),
    ]
}

fn caption(plan: &Plan, sizing: &Sizing) -> String {
    format!(
        "Over {} of {}. P95 is the load that 95% of them stay under. A replica is one copy of the model, here on {}{}.",
        words::plural(sizing.windows as f64, "window"),
        words::duration(sizing.window_seconds.into()),
        words::plural(plan.settings().deployment.gpus().into(), "GPU"),
        match plan.settings().fleet.safety_factor {
            1.0 => String::new(),
            factor => format!("; its count includes a safety factor of {factor}"),
        },
    )
}
