//! The prefix cache in words: what it is taken to do, and what routing by prefix saves.

use crate::engine::{
    demand::usage::{Prefixes, Reach, Request, Rows, Usage, UsageSettings},
    design::Design,
    serving::settings::ReplicaBy,
    stats::ratio,
    study::{
        cache::{AtPeak, CacheStudy, Size},
        evaluator::Outcome,
    },
    words::{compact, count, money, percent, plural},
    workload::Workload,
};

const TO_GIVE_MEMORY: &str =
    "Enter yours as deployment.kv_tokens: vLLM prints it at start-up as \"GPU KV cache size\".";
pub const HOW_TO_ROUTE: &str = "Routing by prefix takes a router that knows the caches, such as llm-d's or SGLang's. \
    A Kubernetes Service chooses at random, which hits as often as routing by load.";
pub const HOW_TO_SIMULATE: &str = "It is simulated where the demand says what prompts share: in a session or hash_ids \
    column of a log, or by an estimate's system prompt and turns.";

/// The rule for choosing a replica, where it is not the usual one.
pub fn rule(design: &Design) -> Option<String> {
    let how = match design.replica_by {
        _ if design.fleet.max_replicas() < 2 => return None,
        ReplicaBy::LeastLoaded => return None,
        ReplicaBy::Random => "a replica chosen at random",
        ReplicaBy::RoundRobin => "the next replica in turn",
        ReplicaBy::Prefix => {
            "the replica that has most of its prompt cached, unless that is far busier than the rest"
        }
    };
    Some(format!("Send each request to {how}."))
}

/// `Routing by prefix`.
pub fn routing(replica_by: ReplicaBy) -> &'static str {
    match replica_by {
        ReplicaBy::LeastLoaded => "Routing by load",
        ReplicaBy::Random => "Routing at random",
        ReplicaBy::RoundRobin => "Routing in turn",
        ReplicaBy::Prefix => "Routing by prefix",
    }
}

pub fn assumptions(workload: &Workload) -> Vec<String> {
    let (settings, total) = (workload.settings(), workload.demand.total());
    let (given, sharing) = (ratio(total.cached_input_tokens, total.input_tokens), workload.demand.sharing());
    let sentence = match (&sharing, settings.deployment.prefix_cache) {
        _ if settings.weighs_only_units() || sharing.is_none() && given == 0.0 => return Vec::new(),
        (_, false) => "The prefix cache is off, so GPUs read every prompt in full.".to_owned(),
        (Some(sharing), true) => format!(
            "{} of prompt tokens were sent before. Whether GPUs read them again depends on each replica's prefix cache, which is simulated.",
            percent(sharing.reusable_share())
        ),
        (None, true) if workload.scenario.profile.is_some() && settings.levers.prompt_cache.is_none() => {
            format!(
                "The usage has {} of its prompt tokens cached. That was measured on another cache, and your GPUs are taken to hit as often. With a session or hash_ids column their own cache is simulated.",
                percent(given)
            )
        }
        (None, true) => format!(
            "{} of prompt tokens are taken to be cached, as was typed, whatever the cache's size and the routing.",
            percent(given)
        ),
    };
    let at_providers = (sharing.is_some() && !settings.providers.is_empty()).then(|| match given {
        0.0 => "An API is paid for every prompt token in full, since the demand gives no cached share. If its own cache will hit, turn on the prompt cache lever.".to_owned(),
        _ => format!("At an API, {} of prompt tokens are cached, as the demand gives it.", percent(given)),
    });
    let deployment = &settings.deployment;
    let is_in_use = |tokens: &u64| deployment.kv_tokens.is_none() && *tokens == deployment.model().kv_tokens;
    let memory = deployment.estimated_kv_tokens().filter(is_in_use).map(|tokens| {
        format!(
            "A replica's KV memory is estimated from specifications at {} tokens. {TO_GIVE_MEMORY}",
            compact(tokens as f64)
        )
    });
    [sentence].into_iter().chain(memory).chain(at_providers).collect()
}

pub fn unlimited(workload: &Workload) -> Option<String> {
    let has_no_limit = workload.settings().deployment.model().kv_tokens == u64::MAX;
    (workload.need.cache.is_some() && has_no_limit).then(|| {
        format!("The replicas' KV memory is not known, so their prefix cache never forgets and the plan may be too small. {TO_GIVE_MEMORY}")
    })
}

/// What routing does to the hit rate and to the GPUs of the busiest window.
pub fn finding(workload: &Workload, study: &CacheStudy) -> String {
    let [by_prefix, by_load] = study.routings;
    let gpus = |count: u64| plural(count as f64, workload.settings().deployment.gpu());
    let opening = format!("Prompts repeat {} of their tokens.", percent(study.reusable_share));
    if by_prefix.gpus >= by_load.gpus {
        return format!(
            "{opening} On the fewest GPUs that keep up with the busiest window, {} are cached under routing by load. Routing by prefix takes as many GPUs.",
            percent(by_load.cached_share)
        );
    }
    format!(
        "{opening} Just to keep up with the busiest window takes {} under routing by prefix, and {} under routing by load.",
        gpus(by_prefix.gpus),
        count(by_load.gpus as f64),
    )
}

/// A table with its header.
pub fn rows(workload: &Workload, study: &CacheStudy) -> Vec<Vec<String>> {
    let gpus = format!("Fewest {}s", workload.settings().deployment.gpu());
    let row = |it: &AtPeak| {
        vec![routing(it.replica_by).to_owned(), count(it.gpus as f64), percent(it.cached_share)]
    };
    let header = vec!["Busiest window".to_owned(), gpus, "Cached on those".to_owned()];
    [header].into_iter().chain(study.routings.iter().map(row)).collect()
}

/// The cheapest of `others` that routes in another way than `plan` and meets the target, or else the first.
pub fn other_routing<'a>(plan: &Outcome, others: impl Iterator<Item = &'a Outcome>) -> Option<&'a Outcome> {
    let cost = |other: &&Outcome| if other.meets_target() { other.cost.per_month } else { f64::INFINITY };
    let rerouted =
        others.filter(|it| it.design.replica_by != plan.design.replica_by && it.design.fleet.max_gpus > 0);
    rerouted.min_by(|a, b| cost(a).total_cmp(&cost(b)))
}

/// What more memory would give, under the plan's routing.
pub fn by_size(study: &CacheStudy, replica_by: ReplicaBy) -> String {
    let replicas = plural(study.replicas.into(), "replica");
    let routed = format!("{} over the plan's {replicas}", routing(replica_by));
    let from = |tokens: u64| study.by_size.iter().find(|size| size.kv_tokens >= tokens);
    let [own, larger] = [1, 2].map(|times| from(study.kv_tokens?.saturating_mul(times)));
    let found = |size: &Size| size.cached_shares[usize::from(replica_by != ReplicaBy::Prefix)];
    match own.zip(larger) {
        Some((own, larger)) if found(larger) < found(own) + 0.005 => format!(
            "{routed} finds {} of prompt tokens in the busiest window with {} tokens of KV memory each. Twice the memory would add nothing.",
            percent(found(own)),
            compact(own.kv_tokens as f64),
        ),
        Some((own, larger)) => format!(
            "{routed} finds {} of prompt tokens in the busiest window with {} tokens of KV memory each, and would find {} with {}.",
            percent(found(own)),
            compact(own.kv_tokens as f64),
            percent(found(larger)),
            compact(larger.kv_tokens as f64),
        ),
        None => format!("{routed}, in the busiest window. The plan takes their KV memory to have no limit."),
    }
}

/// `other` is the cheapest plan under the other routing.
pub fn saving(plan: &Outcome, other: &Outcome) -> String {
    let (name, cost) = (routing(other.design.replica_by), money(other.cost.per_month));
    let gap = other.cost.per_month - plan.cost.per_month;
    match (other.meets_target(), gap) {
        (false, _) if !plan.meets_target() => format!(
            "{name} does not meet the target either: {} of requests miss it at {cost} a month, against {} on the plan.",
            percent(other.judged_share),
            percent(plan.judged_share)
        ),
        (false, _) => format!(
            "{name} was not found to meet the target: at {cost} a month, {} of requests miss it.",
            percent(other.judged_share)
        ),
        (true, 0.5..) => format!("{name} would cost {cost} a month, which is {} more.", money(gap)),
        (true, ..-0.5) => format!("{name} would cost {cost} a month, which is {} less.", money(-gap)),
        (true, _) => format!("{name} would cost the same."),
    }
}

/// What makes a log's blocks or sessions doubtful.
pub fn of_usage(usage: &Usage, settings: &UsageSettings) -> Vec<String> {
    let (Rows::Requests(requests), Some(prefixes)) = (&usage.rows, usage.read_prefixes(settings)) else {
        return Vec::new();
    };
    let block_tokens = prefixes.block_tokens(settings);
    let shorter = (settings.block_tokens.is_none() && block_tokens != Prefixes::BLOCK_TOKENS).then(|| {
        format!("The rows list too many hash_ids for blocks of 512 tokens, so a block is taken to have {block_tokens}. If that is wrong, set usage.block_tokens.")
    });
    let misfits = prefixes.misfits(requests, block_tokens);
    let (rows, first) = misfits.fold((0.0, u32::MAX), |(rows, first), line| (rows + 1.0, first.min(line)));
    let misfits = (rows > 0.0).then(|| {
        format!(
            "The number of hash_ids does not fit the prompt's length in {}, first at line {first}, with blocks of {}. Only tokens that have an id are shared. If blocks have another length, set usage.block_tokens.",
            plural(rows, "row"),
            plural(block_tokens.into(), "token")
        )
    });
    [shorter, misfits, started_together(prefixes, requests), less_cached(usage, prefixes, requests)]
        .into_iter()
        .flatten()
        .collect()
}

/// Some traces count each session's times from its own start.
fn started_together(prefixes: &Prefixes, requests: &[Request]) -> Option<String> {
    let is_first =
        |(reach, _): &(&Reach, &Request)| matches!(reach, Reach::Session { reusable_tokens: 0, .. });
    let starts: Vec<f64> =
        prefixes.reaches.iter().zip(requests).filter(is_first).map(|(_, it)| it.time_s).collect();
    let at_once = starts.iter().filter(|time_s| **time_s == starts[0]).count();
    (at_once >= 20 && 2 * at_once > starts.len()).then(|| {
        format!(
            "{} start at the same instant, so times seem to count from each session's own start. That makes a false peak. Add each session's real start to its times.",
            plural(at_once as f64, "session")
        )
    })
}

/// A session's calls need not continue each other, and the log's own cached tokens show when they do not.
fn less_cached(usage: &Usage, prefixes: &Prefixes, requests: &[Request]) -> Option<String> {
    let (mut input, mut cached, mut reusable) = (0.0, 0.0, 0.0);
    for (reach, request) in prefixes.reaches.iter().zip(requests) {
        let Reach::Session { reusable_tokens, .. } = reach else { continue };
        input += f64::from(request.input_tokens);
        cached += f64::from(request.cached_input_tokens);
        reusable += f64::from(*reusable_tokens);
    }
    (usage.has.cached && cached > 0.0 && cached < 0.5 * reusable).then(|| {
        format!(
            "By its sessions the log repeats {} of its prompt tokens, but only {} were cached where it was served. If a session's calls do not send the earlier ones again, set usage.read_sharing to false.",
            percent(reusable / input),
            percent(cached / input)
        )
    })
}
