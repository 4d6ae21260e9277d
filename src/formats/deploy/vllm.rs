//! The arguments of `vllm serve`, one option a line.

use super::file::{File, served_name};
use crate::engine::{
    design::Design,
    scenario::Settings,
    serving::hardware::{Specs, SpeedSource},
    words,
};

pub const NAME: &str = "vllm-args.txt";

pub fn file(settings: &Settings, design: &Design) -> Option<File> {
    if design.fleet.max_replicas() == 0 {
        return None;
    }
    let (deployment, model) = (&settings.deployment, settings.deployment.model());
    let specs = if let SpeedSource::Specs(specs) = deployment.source() { Some(specs) } else { None };
    // Each running request takes a token of the step's budget, and vLLM refuses a batch limit above it.
    let batch = model.max_batch.min(model.step_token_budget);
    let mut args = vec![format!("--served-model-name {}", served_name(settings))];
    // Each data-parallel rank has limits of its own.
    let ranks = if specs.is_some_and(|specs| specs.data_parallel_attention) { deployment.gpus() } else { 1 };
    match ranks {
        1 => args.push(format!("--tensor-parallel-size {}", deployment.gpus())),
        _ => args.extend([format!("--data-parallel-size {ranks}"), "--enable-expert-parallel".to_owned()]),
    }
    args.extend([
        format!("--max-num-seqs {}", batch.div_ceil(ranks)),
        format!("--max-num-batched-tokens {}", model.step_token_budget.div_ceil(ranks)),
        "--enable-chunked-prefill".to_owned(),
        format!("--{}enable-prefix-caching", if deployment.prefix_cache { "" } else { "no-" }),
    ]);
    args.extend(specs.filter(|specs| specs.kv_bits <= 8.0).map(|_| "--kv-cache-dtype fp8".to_owned()));

    let mut notes = vec![specs.map_or_else(
        || "Give the weights, their precision and every other option as in the benchmark.".to_owned(),
        precision,
    )];
    if model.kv_tokens < u64::MAX {
        notes.push(format!(
            "KV memory follows from the hardware. The plan needs {} tokens: check that against the size that vLLM logs at its start.",
            words::count(model.kv_tokens as f64)
        ));
    }
    if let Some(node) = settings.fleet.gpus_per_node.filter(|node| *node < deployment.gpus()) {
        notes.push(format!(
            "A replica spans {} nodes. Start vLLM on each, joined as in its guide to distributed serving. If the benchmark ran a pipeline across them, split the parallel sizes as it did.",
            deployment.gpus().div_ceil(node)
        ));
    }
    let own = settings.tenancy.batch_replicas.min(design.fleet.reserved_replicas);
    if own > 0 {
        let batch = settings.tenancy.batch_max_batch.map_or(batch, |own| own.min(model.step_token_budget));
        notes.push(format!(
            "Batch work has {} of its own. Run a second Deployment for it, with --max-num-seqs {}.",
            words::plural(own.into(), "replica"),
            batch.div_ceil(ranks)
        ));
    }
    let count = words::plural(design.fleet.max_replicas().into(), "replica");
    let summary = format!("vLLM's arguments, for {}{count}.", if design.scales() { "up to " } else { "" });
    Some(File { name: NAME.to_owned(), summary, text: args.join("\n") + "\n", notes })
}

fn precision(specs: &Specs) -> String {
    let drafts = match specs.draft_tokens {
        0 => String::new(),
        tokens => {
            format!(", and a --speculative-config that drafts {}", words::plural(tokens.into(), "token"))
        }
    };
    format!("Give weights of {} bits{drafts}.", specs.weight_bits)
}
