//! Warnings where the hardware model is not to be trusted: nothing was measured, or not this kind of traffic.

use crate::engine::{
    serving::hardware::{
        Benchmark, Bound, Capacity, Deployment, Mix, Specs, SpeedSource, StepCost, Unmeasured, unmeasured,
    },
    words::{count, plural},
};

/// For this traffic and TPOT target.
pub fn warnings(deployment: &Deployment, mix: Mix, tpot_ms: f64) -> Vec<String> {
    let mut warnings = Vec::from_iter(source_warning(deployment));
    let kv_tokens = deployment.model().kv_tokens as f64;
    if mix.input_tokens + mix.output_tokens > kv_tokens && misfit(deployment).is_none() {
        warnings.push(format!(
            "The mean request needs {} tokens of KV memory and a replica has {}, so such requests fail.",
            count(mix.input_tokens + mix.output_tokens),
            count(kv_tokens)
        ));
    }
    warnings.extend(
        gap(deployment, mix, tpot_ms)
            .map(|gap| format!("{gap} To measure it:\n{}", bench_command(deployment, mix, tpot_ms))),
    );
    warnings
}

fn source_warning(deployment: &Deployment) -> Option<String> {
    match deployment.source() {
        SpeedSource::Flat(flat) => flat.input_tokens_per_s.is_none().then(|| {
            "The flat rate has no input_tokens_per_s, so prompts are free and the plan is too small for long \
                 ones."
                .to_owned()
        }),
        SpeedSource::Specs(_) => misfit(deployment).or_else(|| {
            Some(
                "The hardware is an estimate from specifications. Run a load test before you commit."
                    .to_owned(),
            )
        }),
        SpeedSource::Steps(cost) if cost == StepCost::default() => {
            Some("Every term of deployment.step_ms is zero, so requests take no time.".to_owned())
        }
        SpeedSource::Steps(_) => {
            deployment.measured().and_then(|benchmark| other_gpu_count(deployment, benchmark))
        }
    }
}

fn other_gpu_count(deployment: &Deployment, benchmark: &Benchmark) -> Option<String> {
    (benchmark.gpus != deployment.gpus()).then(|| {
        format!(
            "The step cost was measured on {} and the plan counts {} a replica. That changes the price, not \
                 the speed.",
            plural(f64::from(benchmark.gpus), "GPU"),
            deployment.gpus()
        )
    })
}

/// Says so if the weights of an estimated deployment do not fit its GPUs.
pub fn misfit(deployment: &Deployment) -> Option<String> {
    let SpeedSource::Specs(specs) = deployment.source() else { return None };
    let gpus = f64::from(deployment.gpus());
    (specs.kv_tokens(gpus) < 1.0).then(|| weights_do_not_fit(specs, gpus))
}

/// Says how the traffic lies outside what the benchmark measured, if it does.
pub fn gap(deployment: &Deployment, mix: Mix, tpot_ms: f64) -> Option<String> {
    let gap = |gap| match gap {
        Unmeasured::Prompts { tokens, measured } => length_gap("prompts", tokens, measured),
        Unmeasured::Answers { tokens, measured } => length_gap("answers", tokens, measured),
        Unmeasured::Batch { batch, largest } => {
            format!("a batch of {} (measured: up to {largest})", count(batch))
        }
    };
    let gaps: Vec<String> = unmeasured(deployment, mix, tpot_ms).into_iter().map(gap).collect();
    (!gaps.is_empty())
        .then(|| format!("Your traffic is outside what the benchmark measured: {}.", gaps.join(", ")))
}

/// The load test that measures this traffic at the batch that the plan relies on.
///
/// The tool's own seed is fixed, so a second run would find its prompts in the prefix cache.
pub fn bench_command(deployment: &Deployment, mix: Mix, tpot_ms: f64) -> String {
    let batch = Capacity::new(deployment, tpot_ms).at(mix).batch.ceil();
    format!(
        "vllm bench serve --model MODEL --dataset-name random --random-input-len {:.0} --random-output-len {:.0} \
             --ignore-eos --max-concurrency {batch} --num-prompts {} --seed $(date +%s) --save-result",
        mix.input_tokens.max(1.0),
        mix.output_tokens.max(1.0),
        10.0 * batch
    )
}

fn weights_do_not_fit(specs: &Specs, gpus: f64) -> String {
    format!(
        "The weights do not fit: they take {} GB, and a replica of {} has {} GB to use. Take {} a replica or \
         fewer bits a weight.",
        count(specs.weights_gb()),
        plural(gpus, "GPU"),
        count(specs.usable_gb(gpus)),
        plural(f64::from(specs.fewest_gpus()), "GPU")
    )
}

fn length_gap(what: &str, tokens: f64, (shortest, longest): (f64, f64)) -> String {
    let measured = match longest > 1.1 * shortest {
        true => format!("{} to {}", count(shortest), count(longest)),
        false => count(longest),
    };
    format!("{what} of {} tokens (measured: {measured})", count(tokens))
}

/// What stops a replica from serving more.
pub fn bound(bound: Bound) -> &'static str {
    match bound {
        Bound::Tpot => "the TPOT target",
        Bound::Batch => "the batch limit",
        Bound::KvMemory => "KV memory",
        Bound::StepBudget => "the step budget",
        Bound::TargetOutOfReach => "a TPOT target that it cannot meet",
    }
}
