//! Levers and what they save, in words.

use crate::engine::{
    demand::lever::{Stagger, StaggerMethod},
    design::Design,
    scenario::Settings,
    study::levers::{Change, Effect, Hindrance, Lever, RankedLever, Ranking, pulled},
    words::{self, percent},
    workload::Workload,
};

/// The finding in a sentence or two.
pub fn summary(ranking: &Ranking) -> String {
    let on = ranking.levers.iter().filter(|ranked| ranked.is_on).count();
    let together = match on {
        0 => "No lever is on.".to_owned(),
        1 => format!("The lever that is on {}.", saving(&ranking.together, "s")),
        _ => format!("Together, the {on} levers that are on {}.", saving(&ranking.together, "")),
    };
    match ranking.levers.iter().find(|ranked| !ranked.is_on && ranked.effect.saved_per_month >= 0.5) {
        Some(best) => {
            format!(
                "{together} The best one to try is \"{}\", which {}.",
                best.lever.label(),
                saving(&best.effect, "s")
            )
        }
        None => format!("{together} No further lever saves money at its usual setting."),
    }
}

pub const HEADINGS: [&str; 5] =
    ["Saved a month", "GPUs saved", "Peak over mean", "Missing the target", "Delay added"];

/// Its figures in words, under [`HEADINGS`]. What does not change is a dash.
pub fn cells(effect: &Effect) -> [String; 5] {
    let dash = || "–".to_owned();
    let amount = |value: f64, write: fn(f64) -> String| if value.abs() < 0.5 { dash() } else { write(value) };
    let change = |Change { before, after }, write: fn(f64) -> String| {
        let (before, after) = (write(before), write(after));
        if before == after { dash() } else { format!("{before} → {after}") }
    };
    let delayed = (effect.mean_delay_s >= 1.0).then(|| match words::duration(effect.mean_delay_s) {
        delay if effect.delayed_share == 1.0 => format!("{delay} on average"),
        delay => format!("{delay} for {}", words::percent(effect.delayed_share)),
    });
    let refused =
        (effect.refused_share > 1e-9).then(|| format!("{} refused", words::percent(effect.refused_share)));
    let held_back: Vec<String> = delayed.into_iter().chain(refused).collect();
    [
        amount(effect.saved_per_month.round(), words::money),
        amount(effect.gpus_saved, words::count),
        change(effect.peak_over_mean, words::times),
        change(effect.missed_share, words::percent),
        if held_back.is_empty() { dash() } else { held_back.join(", ") },
    ]
}

/// `saves $12k a month and 6 GPUs`. `ending` is the verb's: "s" for one lever, and none for several.
fn saving(effect: &Effect, ending: &str) -> String {
    let verb = if effect.saved_per_month <= -0.5 { "cost" } else { "save" };
    let money = format!("{verb}{ending} {} a month", words::money(effect.saved_per_month.abs().round()));
    let gpus = words::plural(effect.gpus_saved.abs(), "GPU");
    match effect.gpus_saved {
        0.0 => money,
        ..0.0 => format!("{money} with {gpus} more"),
        _ => format!("{money} with {gpus} fewer"),
    }
}

/// A lever's setting, or why it cannot act. `design` is the plan's.
pub fn note(workload: &Workload, design: &Design, ranked: &RankedLever) -> String {
    let settings = workload.settings();
    match ranked.hindrance {
        Some(found) => hindrance(found).to_owned(),
        None if ranked.is_on => setting(ranked.lever, settings, settings).unwrap_or_default(),
        None => setting(ranked.lever, settings, &pulled(ranked.lever, workload, design)).unwrap_or_default(),
    }
}

pub fn hindrance(hindrance: Hindrance) -> &'static str {
    match hindrance {
        Hindrance::NoTenants => "The demand names no tenants",
        Hindrance::NoBatchWork => "The demand has no batch work",
        Hindrance::NoJobs => "Needs batch work, or a share of the rest that is jobs",
        Hindrance::NoPrices => "Needs its prices, or an API provider to take them from",
        Hindrance::NoLimits => "The plan has no API limit to raise",
        Hindrance::NoProvider => "The plan has no API provider to copy",
        Hindrance::TooManyProviders => "The plan has as many providers as it can hold",
        Hindrance::NoGpus => "The plan has no GPUs to add to",
    }
}

/// A lever's setting in words. `pulled` has the lever on. One that buys something, such as more GPUs, is described by
/// the difference from `before`.
pub fn setting(lever: Lever, before: &Settings, pulled: &Settings) -> Option<String> {
    let levers = &pulled.levers;
    Some(match lever {
        Lever::ResponseCache => {
            format!("Answers {} of requests", percent(levers.response_cache.as_ref()?.hit_rate))
        }
        Lever::PromptCache => {
            format!("Serves {} of prompt tokens", percent(levers.prompt_cache.as_ref()?.cached_share))
        }
        Lever::Duplicates => {
            format!("Removes {} of requests", percent(1.0 - levers.duplicates.as_ref()?.share_left()))
        }
        Lever::MergedCalls => {
            let merged = levers.merged_calls.as_ref()?;
            format!(
                "Sends {} of calls {} at a time",
                percent(merged.share),
                words::number(merged.calls_per_request)
            )
        }
        Lever::ShorterPrompts => {
            format!("Cuts {} of each prompt", percent(levers.shorter_prompts.as_ref()?.cut))
        }
        Lever::Quota => {
            format!("{} tokens a minute a tenant", words::compact(pulled.tenancy.quota_tokens_per_minute?))
        }
        Lever::Priority => match pulled.tenancy.batch_wait_s {
            Some(wait_s) => format!("Batch work waits up to {}", words::duration(wait_s)),
            None => "Batch work goes last, with the same target".to_owned(),
        },
        Lever::Stagger => describe_stagger(levers.stagger.as_ref()?, pulled),
        Lever::OffPeak => {
            let off_peak = levers.off_peak.as_ref()?;
            format!(
                "Batch work and {} of the rest, within {} h",
                percent(off_peak.interactive_share),
                off_peak.within_hours
            )
        }
        Lever::BatchApi => {
            let api = levers.batch_api.as_ref()?;
            format!(
                "{} of batch work and {} of the rest",
                percent(api.batch_share),
                percent(api.interactive_share)
            )
        }
        Lever::SmallerModel => {
            format!("Takes {} of requests", percent(levers.smaller_model.as_ref()?.share))
        }
        Lever::ApiTier => {
            match (&before.providers[before.first_by_token()?], &pulled.providers[pulled.first_by_token()?]) {
                (old, new) if old.tier != new.tier => format!("Move to {}", new.tier),
                (old, _) => format!("Twice the limits of {}", old.name),
            }
        }
        Lever::AnotherProvider => {
            format!("The prices and limits of {} again", before.providers[before.first_by_token()?].name)
        }
        Lever::MoreGpus if pulled.fleet.safety_factor > before.fleet.safety_factor => {
            let (old, new) = (before.fleet.safety_factor, pulled.fleet.safety_factor);
            format!("A safety factor of {} in place of {}", words::number(new), words::number(old))
        }
        Lever::MoreGpus => {
            let replicas = pulled.fleet.spare_replicas - before.fleet.spare_replicas;
            format!("{} more, as spares", words::plural(f64::from(replicas), "replica"))
        }
    })
}

fn describe_stagger(stagger: &Stagger, settings: &Settings) -> String {
    let within = words::duration(stagger.within_minutes * 60.0);
    let method = match stagger.method {
        StaggerMethod::Jitter => format!("A random delay of up to {within}"),
        StaggerMethod::Cohort => {
            format!("{} within {within}", words::plural(f64::from(stagger.cohorts), "cohort"))
        }
        StaggerMethod::Load => return format!("Jobs are sent only under {} use", percent(stagger.under_use)),
    };
    let Some(window) = &settings.overlays.batch_window else { return method };
    let job_s = window.job_minutes * 60.0;
    let cut = percent(1.0 - stagger.delays().overlap(job_s));
    format!("{method}, which cuts the peak of {} jobs by {cut}", words::duration(job_s))
}
