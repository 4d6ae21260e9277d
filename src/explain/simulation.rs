//! A simulation in words.

use crate::engine::{
    scenario::Settings,
    serving::provider::Provider,
    sim::{Cause, Report},
    stats::ratio,
    study::{
        headroom::{Resource, Severity},
        simulate::SeedRange,
    },
    verdict::Verdict,
    words,
};

/// The word that JSON output uses.
pub fn cause_key(cause: Cause) -> &'static str {
    words_for(cause).0
}

/// For the middle of a sentence, with the provider and the limit named.
pub fn cause(providers: &[Provider], cause: Cause) -> String {
    match cause {
        Cause::ProviderLimit { provider, limit } => {
            let name = providers.get(usize::from(provider)).map_or("", |provider| &provider.name);
            format!("a provider limit ({name}, {})", limit.label())
        }
        _ => words_for(cause).1.to_owned(),
    }
}

/// What to try.
pub fn advice(cause: Cause) -> &'static str {
    words_for(cause).2
}

fn words_for(cause: Cause) -> (&'static str, &'static str, &'static str) {
    match cause {
        Cause::GpuCompute => (
            "gpu_compute",
            "GPU compute",
            "Add replicas, move on to the next tier sooner, or relax the target.",
        ),
        Cause::KvMemory => ("kv_memory", "KV memory", "Add replicas or memory, or shorten prompts."),
        Cause::ProvisioningLag => (
            "provisioning_lag",
            "provisioning lag",
            "Burst GPUs came after the load did: reserve more, pre-warm them, or add an API for the gap.",
        ),
        Cause::Gateway => ("gateway", "the gateway", "Raise its capacity; more GPUs will not help."),
        Cause::ProviderLimit { .. } => {
            ("provider_limit", "a provider limit", "Ask for a higher limit, or add a provider or GPUs.")
        }
        Cause::ProviderOutage => {
            ("provider_outage", "the provider's outage", "Add a second provider or region.")
        }
        Cause::ProviderSpeed => (
            "provider_speed",
            "the provider's own latency",
            "Its assumed speed misses the target even with no queue.",
        ),
        Cause::Quota => ("quota", "tenant quotas", "Raise the quota if these requests matter."),
        Cause::LostReplica => {
            ("lost_replica", "the lost replica", "Requests that were on it have to be sent again.")
        }
        Cause::Interruption => (
            "interruption",
            "spot interruptions",
            "Requests that outlast the notice begin again: reserve more, or burst on demand.",
        ),
        Cause::TooLarge => (
            "too_large",
            "request size",
            "These requests fit no replica's KV memory and no provider's limit.",
        ),
        Cause::NoCapacity => ("no_capacity", "having no GPUs and no provider", "Add one or the other."),
    }
}

/// The bottleneck in a sentence or two.
pub fn bottleneck(settings: &Settings, report: &Report) -> String {
    bottleneck_in_plan(settings, report, report.meets_target)
}

/// A plan that meets the target needs no advice, whatever one stretch of it shows.
pub fn bottleneck_in_plan(settings: &Settings, report: &Report, meets_target: bool) -> String {
    let Some(&(first, misses)) = report.causes.first() else {
        return "No request missed the target.".to_owned();
    };
    let (label, share) = (
        cause(&settings.providers, first),
        words::percent(ratio(misses as f64, report.requests.missed as f64)),
    );
    if meets_target {
        format!("The nearest bottleneck is {label}, behind {share} of the misses.")
    } else {
        format!("The bottleneck is {label}, behind {share} of the misses. {}", advice(first))
    }
}

/// This one run's result in a sentence.
pub fn result(report: &Report) -> String {
    if report.requests.offered == 0 {
        return "No requests arrived in this period.".to_owned();
    }
    let (kept, asked) =
        (words::percent(1.0 - report.missed_share), words::percent(report.target.percentile / 100.0));
    let failed = words::percent(ratio(report.requests.failed as f64, report.requests.offered as f64));
    match (report.meets_target, report.overloaded) {
        (true, _) => format!("Target met: {kept} of requests are fast enough, and it asks for {asked}."),
        (_, true) if report.requests.failed > 0 => {
            format!("Overloaded: {failed} of requests fail, and {kept} are fast enough.")
        }
        (_, true) => {
            format!("Overloaded: the queue is still long at the end, and {kept} of requests are fast enough.")
        }
        _ => {
            match report.classes.iter().find(|class| !class.meets_target).filter(|_| report.classes.len() > 1)
            {
                Some(class) => {
                    let kept = words::percent(1.0 - class.requests.missed_share());
                    format!(
                        "Target missed: {kept} of {} requests are fast enough, and it asks for {asked}.",
                        class.name.to_lowercase()
                    )
                }
                None => {
                    format!("Target missed: {kept} of requests are fast enough, and it asks for {asked}.")
                }
            }
        }
    }
}

/// One run's result beside the plan's verdict, which it does not overrule.
pub fn one_run(report: &Report) -> String {
    let period =
        if report.is_whole_period { "one run of the whole period" } else { "the busiest stretch alone" };
    let failed = match report.requests.failed {
        0 => String::new(),
        failed => {
            format!(", and {} fail", words::percent(ratio(failed as f64, report.requests.offered as f64)))
        }
    };
    match report.requests.offered {
        0 => "No requests arrived in this period.".to_owned(),
        _ => format!(
            "Below is {period}, in which {} of requests are fast enough{failed}.",
            words::percent(1.0 - report.missed_share)
        ),
    }
}

/// What was simulated and what was assumed, in sentences.
pub fn notes(report: &Report) -> Vec<String> {
    let length = words::duration(report.to_s - report.from_s);
    let period = match report.is_whole_period {
        true => format!("the whole period of {length}"),
        false => format!("{length} from {}", report.clock.instant(report.from_s)),
    };
    let mut notes = vec![format!(
        "Simulated {} over {period}.",
        words::plural(report.requests.offered as f64, "request")
    )];
    notes.push(match report.burstiness {
        Some(burstiness) => {
            format!("Arrivals are synthetic, and assumed to {}.", super::assumed::bursts(&burstiness))
        }
        None => "Arrivals are replayed from the request log.".to_owned(),
    });
    if report.cached_share > 0.0 {
        notes.push(format!(
            "{} of prompt tokens were cached, and not read again.",
            words::percent(report.cached_share)
        ));
    }
    if report.interruptions > 0 {
        let times = words::plural(report.interruptions as f64, "time");
        notes.push(format!("A spot replica was taken back {times}. Requests still on one began again."));
    }
    if !report.is_whole_period {
        notes.push(
            "The target is for the whole period, so a part of it gives no verdict on the plan.".to_owned(),
        );
    }
    notes
}

pub fn warnings(settings: &Settings, report: &Report) -> Vec<String> {
    let thinned = (report.fraction < 1.0).then(|| {
        format!(
            "To stay within its request budget, the simulation ran {} of the traffic, the fleet and the limits. Charts and costs are scaled back up.",
            words::percent(report.fraction)
        )
    });
    let held = (report.requests.over_quota > 0).then(|| {
        let part = words::percent(ratio(report.requests.over_quota as f64, report.requests.offered as f64));
        format!("{part} of requests were held or refused by their tenant's quota, and do not count against the target.")
    });
    thinned
        .into_iter()
        .chain(held)
        .chain(quota_warning(settings, report.evaluation.refused_by_quota_share()))
        .collect()
}

pub fn quota_warning(settings: &Settings, refused_share: f64) -> Option<String> {
    let quota = settings.tenancy.quota_tokens_per_minute.filter(|_| refused_share > 1e-9)?;
    Some(format!(
        "The tenant quota of {} tokens a minute (tenancy.quota_tokens_per_minute) refuses {} of requests. The verdict leaves them out. Raise the quota if they matter.",
        words::count(quota),
        words::percent(refused_share),
    ))
}

pub fn seed_range(seeds: &SeedRange) -> String {
    let range = |(low, high): (f64, f64), write: fn(f64) -> String| match (write(low), write(high)) {
        (low, high) if low == high => low,
        (low, high) => format!("{low} to {high}"),
    };
    format!(
        "The target is met under {} of {} seeds: {} of requests miss it, the P99 first token takes {}, and a month like this costs {}.",
        seeds.seeds_meeting_target,
        seeds.seeds,
        range(seeds.missed_share, words::percent),
        range(seeds.ttft_p99_ms, |ms| words::duration(ms / 1e3)),
        range(seeds.cost_per_month, words::money),
    )
}

/// Some teams add capacity at a level of utilisation, and others only once users wait. This gives both rules' advice,
/// and why they differ.
pub fn use_against_wait(ceiling: Option<&Resource>, verdict: Verdict, report: &Report) -> String {
    let by_use = ceiling.and_then(|ceiling| ceiling.severity) >= Some(Severity::Order);
    let by_wait = verdict != Verdict::Meets;
    let advice = |adds: bool| if adds { "add capacity" } else { "hold" };
    let why = match (by_use, by_wait) {
        (true, false) => {
            "They differ because a pool with many places runs close to full before anyone waits. Use is the earlier warning: it leaves time to order."
        }
        (false, true) => {
            "They differ because use is a mean over windows, and counts burst GPUs as if they were up. Users wait in bursts, at the very peak, and while GPUs start."
        }
        _ => "They agree.",
    };
    format!(
        "By use: {}. By queue wait: {}, with 95% of the simulated requests waiting {} or less. {why}",
        advice(by_use),
        advice(by_wait),
        words::duration(report.wait_ms.p95 / 1e3),
    )
}
