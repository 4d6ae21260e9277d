//! The router as a LiteLLM configuration: a model group for each tier, each falling back on the next.

use serde_json::{Value, json};

use super::file::{File, rounded, served_name, shared_reserved};
use crate::engine::{
    design::Design,
    scenario::Settings,
    serving::{
        hardware::Capacity,
        provider::{Limit, Provider},
        router::useful_batch,
        settings::{OverloadPolicy, ReplicaBy},
    },
    words,
    workload::Workload,
};

pub const NAME: &str = "litellm.yaml";

pub fn file(workload: &Workload, design: &Design) -> Option<File> {
    let (settings, name) = (workload.settings(), served_name(workload.settings()));
    let replicas = shared_reserved(settings, design) + design.fleet.max_burst_replicas;
    let providers = provider_tiers(settings, design);
    let (has_providers, queues) = (!providers.is_empty(), settings.overload.policy != OverloadPolicy::Fail);
    let held =
        (replicas > 0 && (has_providers || !queues)).then(|| requests_held(workload, design, has_providers));
    let limit = held.map(|held| (held * f64::from(replicas)).ceil().max(1.0) as u64);
    let mut tiers = Vec::from_iter((replicas > 0).then(|| gpus(settings, design, name.clone(), limit)));
    tiers.extend(providers);
    if replicas > 0 && has_providers && queues {
        tiers.push(gpus(settings, design, format!("{name}-queue"), None));
    }
    // Clients ask for one name, whichever tier comes first.
    tiers.first_mut()?["model_name"] = name.clone().into();
    let later: Vec<&Value> = tiers[1..].iter().map(|tier| &tier["model_name"]).collect();
    let mut router = json!({
        "routing_strategy": if design.replica_by == ReplicaBy::LeastLoaded { "least-busy" } else { "simple-shuffle" },
        // A full tier passes a request on at once, and stays in use.
        "num_retries": 0,
        "disable_cooldowns": true,
    });
    if !later.is_empty() {
        (router["fallbacks"], router["max_fallbacks"]) = (json!([{ &name: later }]), later.len().into());
    }
    let summary = match limit {
        Some(limit) => format!(
            "LiteLLM serves {name} on the GPUs, up to {} at once.",
            words::plural(limit as f64, "request")
        ),
        None if replicas > 0 => format!("LiteLLM serves {name} on the GPUs."),
        None => format!("LiteLLM serves {name} through the providers, in order."),
    };
    let mut notes = if replicas > 0 { notes_on_gpus(settings, design, held) } else { Vec::new() };
    notes.extend(notes_on_rules(settings, has_providers));
    Some(File::yaml(NAME, summary, &json!({ "model_list": tiers, "router_settings": router }), notes))
}

/// By one replica, before a request moves on or, with no provider, fails.
fn requests_held(workload: &Workload, design: &Design, has_providers: bool) -> f64 {
    let (settings, need) = (workload.settings(), &workload.need);
    let largest = Capacity::new(&settings.deployment, settings.target.tpot_ms).largest_batch(need.mix);
    match has_providers {
        true => design.routing.requests_held(useful_batch(&need.point, largest), need.point.requests_per_s),
        false => largest,
    }
}

fn gpus(settings: &Settings, design: &Design, group: String, limit: Option<u64>) -> Value {
    let name = served_name(settings);
    let mut params = json!({
        "model": format!("hosted_vllm/{name}"),
        "api_base": format!("http://{name}:8000/v1"),
        "kubernetes_pod_discovery": design.replica_by != ReplicaBy::Random,
        "stream_timeout": settings.overload.timeout_s.max(1.0),
    });
    if let Some(limit) = limit {
        params["max_parallel_requests"] = limit.into();
    }
    json!({ "model_name": group, "litellm_params": params })
}

/// A provider's units come before its tokens.
fn provider_tiers(settings: &Settings, design: &Design) -> Vec<Value> {
    let mut tiers = Vec::new();
    for (index, provider) in settings.providers.iter().enumerate() {
        let tier = |group: String| {
            let variable =
                |part: &str| format!("os.environ/{}_{part}", group.to_uppercase().replace('-', "_"));
            json!({
                "model_name": group,
                "litellm_params": { "model": variable("MODEL"), "api_key": variable("API_KEY") },
                // LiteLLM expands a value that begins with `os.environ/`, so the name does not come first.
                "model_info": { "description": format!("In the plan: {}", provider.name) },
            })
        };
        if !design.fleet.provisioned.of(index).is_none() {
            tiers.push(tier(format!("provider-{}-units", index + 1)));
        }
        if provider.sells_tokens() {
            let mut tier = tier(format!("provider-{}", index + 1));
            add_terms(&mut tier["litellm_params"], provider);
            tiers.push(tier);
        }
    }
    tiers
}

fn add_terms(params: &mut Value, provider: &Provider) {
    params["num_retries"] = provider.max_retries.into();
    let limits = [
        ("rpm", Limit::RequestsPerMinute),
        ("tpm", Limit::TokensPerMinute),
        ("max_parallel_requests", Limit::ConcurrentRequests),
    ];
    for (key, limit) in limits {
        if let Some(value) = provider.limit(limit) {
            params[key] = (value as u64).into();
        }
    }
    let prices = [
        ("input_cost_per_token", Some(provider.input_per_million)),
        ("output_cost_per_token", Some(provider.output_per_million)),
        ("cache_read_input_token_cost", provider.cached_input_per_million),
    ];
    for (key, per_million) in prices {
        if let Some(per_million) = per_million.filter(|price| *price > 0.0) {
            params[key] = rounded(per_million / 1e6).into();
        }
    }
}

fn notes_on_gpus(settings: &Settings, design: &Design, held: Option<f64>) -> Vec<String> {
    let name = served_name(settings);
    let mut notes = vec![match design.replica_by {
        ReplicaBy::Random => format!("The Service {name} picks a pod at random for each connection."),
        _ => format!(
            "Make the Service {name} headless, so that LiteLLM finds its pods and takes them in turn."
        ),
    }];
    notes.extend(match design.replica_by {
        _ if design.fleet.max_replicas() == 1 => None,
        ReplicaBy::LeastLoaded => Some("Not as simulated: the plan picks the least loaded replica. For that, list each pod as a deployment, or put a balancer before them."),
        ReplicaBy::Prefix => Some("Not as simulated: the plan routes by prefix. LiteLLM keeps only a session on its pod, and only if clients send its id. Otherwise put a prefix-aware router before the pods."),
        ReplicaBy::Random | ReplicaBy::RoundRobin => None,
    }.map(str::to_owned));
    if let Some(held) = held {
        notes.push(
            "max_parallel_requests counts in each LiteLLM process. Divide it by their number.".to_owned(),
        );
        notes.extend(design.scales().then(|| format!(
            "Not as simulated: the plan's limit is {} for each replica that is ready, and LiteLLM's is fixed at the largest fleet. Requests wait while replicas start. vLLM's --max-num-queued-reqs limits each replica, but then nothing can queue there.",
            words::plural(held.ceil(), "request")
        )));
    }
    notes
}

fn notes_on_rules(settings: &Settings, has_providers: bool) -> impl Iterator<Item = String> {
    let tenancy = &settings.tenancy;
    let has_tenancy = tenancy.priority
        || tenancy.fair_share
        || tenancy.batch_replicas > 0
        || tenancy.quota_tokens_per_minute.is_some();
    let notes = [
        (
            has_providers,
            "Set the environment variables that the file names to each provider's model and key.",
        ),
        (
            has_providers,
            "LiteLLM has its own waits between retries, and leaves the providers to enforce their limits.",
        ),
        (
            settings.providers.iter().any(|it| it.client_queue_s.is_some()),
            "Not as simulated: this holds no request back for a provider's limit.",
        ),
        (
            settings.overload.policy == OverloadPolicy::Degrade,
            "Not as simulated: LiteLLM cannot shorten answers when the GPUs are full, so requests queue.",
        ),
        (
            has_tenancy,
            "Not as simulated: this has none of the plan's quotas, priorities, fair shares or replicas for batch work.",
        ),
    ];
    notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.to_owned())
}
