//! The headline figures of one replica, each with its arithmetic.

use loadline::engine::{
    serving::hardware::{Bound, Provenance},
    study::deployments::replica_cost_per_million_tokens,
    words::{count, money, number, percent, plural},
    workload::Workload,
};

use crate::prelude::*;

pub fn figures(workload: &Workload) -> Vec<Figure> {
    let (deployment, mix, point) = (&workload.settings().deployment, workload.need.mix, workload.need.point);
    let basis = deployment.provenance().label();
    let gpus = plural(deployment.gpus().into(), deployment.gpu());
    let capacity =
        Figure::new("One replica serves", format!("{} a minute", number(point.requests_per_s * 60.0)))
            .note(format!("{} requests a second, on {gpus}", number(point.requests_per_s)))
            .basis(basis)
            .arithmetic([
                format!(
                    "Your mean request has {} tokens in and {} out.",
                    count(mix.input_tokens),
                    count(mix.output_tokens)
                ),
                format!(
                    "{} at once ÷ {} s for each = {} requests a second",
                    number(point.batch),
                    number(point.service_s()),
                    number(point.requests_per_s)
                ),
            ]);
    let batch = Figure::new("Batch at the target", plural(point.batch, "request"))
        .note(format!("Set by {}", loadline::explain::hardware::bound(point.bound_by)))
        .tone(if point.bound_by == Bound::TargetOutOfReach { Tone::Bad } else { Tone::Plain })
        .basis(basis)
        .arithmetic([
            format!(
                "Each next token takes {} ms, against a target of {} ms.",
                number(point.tpot_ms),
                number(workload.settings().target.tpot_ms)
            ),
            format!("The first takes {} ms if there is no queue.", number(point.ttft_ms)),
            format!("The batch holds {} tokens in KV memory.", count(point.batch * mix.context_tokens())),
        ]);
    let cost = money(replica_cost_per_million_tokens(workload));
    let cost = Figure::new("A million tokens", &cost)
        .note("On demand and always busy")
        .basis(basis)
        .arithmetic([format!(
            "{gpus} × {} an hour ÷ ({} requests/s × {} tokens × 3,600 s) × 1,000,000 = {cost}",
            money(workload.settings().fleet.on_demand_per_gpu_hour),
            number(point.requests_per_s),
            count(mix.input_tokens + mix.output_tokens),
        )]);
    vec![capacity, batch, cost, error(workload)]
}

fn error(workload: &Workload) -> Figure {
    let deployment = &workload.settings().deployment;
    let was_checked = deployment.measured().is_some_and(|benchmark| benchmark.error.is_some());
    let error = deployment.error_for(workload.need.mix);
    let is_widened = error.zip(deployment.error()).is_some_and(|(error, measured)| error > measured + 0.005);
    let note = match deployment.provenance() {
        Provenance::Fitted if is_widened => "Widened, since your lengths were not measured",
        Provenance::Fitted if was_checked => "On 9 in 10 runs left out of the fit",
        Provenance::Fitted => "Usual for a fit to so few runs",
        Provenance::Estimated => "Usual for an estimate",
        Provenance::Typed => "Nothing was measured",
    };
    let value = error.map_or("Unknown".to_owned(), |error| format!("±{}", percent(error)));
    let is_close = error.is_some_and(|error| error <= 0.2);
    Figure::new("Error", value).note(note).tone(if is_close { Tone::Plain } else { Tone::Warn })
}
