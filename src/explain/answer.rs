//! The plan in words: what to sign, whether it is on target, and what to do next.

pub use super::verdict::verdict_word;
use super::{budget, headroom, provisioned, simulation, text::capitalised, typed::typed_percent};
use crate::engine::{
    bill::Cost,
    design::{Design, FleetSize},
    scenario::Settings,
    serving::{router::Routing, settings::Target},
    sim::Cause,
    study::{
        alternatives::Alternative,
        answer::{Answer, Obstacle},
        evaluator::Outcome,
        headroom::ceiling,
        simulate::SeedRange,
    },
    verdict::Verdict,
    words::{self, money, percent, plural},
    workload::Workload,
};

/// A smaller share of requests is not worth a place in the headline.
pub(super) const LEAST_SHARE: f64 = 5e-4;
/// A replica that is busy for less of the time is mostly idle.
const IDLE_USE: f64 = 0.05;

/// `Reserve 24 H100s, burst to 72, send 3% to the API: $172k a month.`
pub fn headline(workload: &Workload, outcome: &Outcome) -> String {
    let fleet = outcome.design.fleet;
    if !workload.has_demand() && fleet.max_gpus == 0 && fleet.provisioned.is_none() {
        return "There is no demand, so there is nothing to buy.".to_owned();
    }
    format!("{}: {}.", purchase(workload.settings(), outcome), monthly(&outcome.cost))
}

/// `$172k a month`, or `$172k in month 1` where the later months cost more or less.
pub(super) fn monthly(cost: &Cost) -> String {
    format!("{} {}", money(cost.per_month), if varies_by_month(cost) { "in month 1" } else { "a month" })
}

/// Whether twelve times month 1 would read as another figure than the year's cost.
pub(super) fn varies_by_month(cost: &Cost) -> bool {
    money(cost.per_year) != money(12.0 * cost.per_month)
}

/// The headline, which must not pass for a recommendation where no plan passes.
pub fn sentence(workload: &Workload, answer: &Answer) -> String {
    let caveat = if answer.obstacle.is_some() { "No plan passes, and this comes closest. " } else { "" };
    format!("{caveat}{}", headline(workload, &answer.outcome))
}

/// What a settled answer is, and what it rests on.
pub fn standing(answer: &Answer) -> &'static str {
    let is_confirmed = answer.is_recommended && answer.passes();
    match (is_confirmed, answer.outcome.is_simulated, budget::changes_after_month_one(&answer.budget)) {
        (true, _, true) => "Month 1 confirmed by simulation, later months by the flow model",
        (true, _, false) => "Recommended, and confirmed by simulation",
        (false, true, true) => "Month 1 simulated, later months by the flow model",
        (false, true, false) => "Simulated",
        (false, false, _) => "By the flow model",
    }
}

pub fn target(target: &Target) -> String {
    format!(
        "The target is that {} of requests get the first token of their answer within {}, and each next within {} on average.",
        typed_percent(target.percentile / 100.0),
        words::duration(target.ttft_ms / 1e3),
        words::duration(target.tpot_ms / 1e3),
    )
}

/// The headline without its price.
pub fn purchase(settings: &Settings, outcome: &Outcome) -> String {
    let (shares, mut parts) = (outcome.shares, vec![fleet(settings, outcome.design.fleet)]);
    match shares.api - shares.provisioned {
        ..LEAST_SHARE => {}
        share if settings.weighs_only_units() || !outcome.design.fleet.provisioned.is_none() => {
            parts.push(format!("pay for {} by the token", percent(share)))
        }
        share => parts.push(format!("send {} to the API", percent(share))),
    }
    if shares.unserved >= LEAST_SHARE {
        parts.push(format!("leave {} unserved", percent(shares.unserved)));
    }
    parts.join(", ")
}

/// `Reserve 24 H100s, burst to 72`, or `Buy 110 PTUs`.
pub fn fleet(settings: &Settings, fleet: FleetSize) -> String {
    match provisioned::bought(settings, fleet.provisioned) {
        Some(units)
            if fleet.max_gpus == 0 && (settings.weighs_only_units() || !fleet.provisioned.is_none()) =>
        {
            capitalised(&units)
        }
        Some(units) if !fleet.provisioned.is_none() => format!("{}, {units}", gpus(settings, fleet)),
        _ => gpus(settings, fleet),
    }
}

fn gpus(settings: &Settings, fleet: FleetSize) -> String {
    let gpus = |count: u64| plural(count as f64, settings.deployment.gpu());
    match (fleet.reserved_gpus, fleet.max_burst_replicas) {
        (0, 0) => "Run no GPUs".to_owned(),
        (0, _) => format!(
            "Reserve nothing, rent up to {} {}",
            gpus(fleet.max_gpus),
            if settings.fleet.spot.is_some() { "as spot" } else { "on demand" }
        ),
        (reserved, 0) => format!("Reserve {}", gpus(reserved)),
        (reserved, _) => {
            format!("Reserve {}, burst to {}", gpus(reserved), words::count(fleet.max_gpus as f64))
        }
    }
}

/// The routing and the scaling that the plan relies on, a sentence each.
pub fn rules(settings: &Settings, design: &Design) -> Vec<String> {
    let routing = match design.routing {
        Routing::Use { threshold } => {
            format!("Send a request on to the next tier once a tier is {} full.", percent(threshold))
        }
        Routing::Wait { max_wait_ms } => {
            format!(
                "Send a request on to the next tier once it would wait {}.",
                words::duration(max_wait_ms / 1e3)
            )
        }
    };
    let scaling = format!(
        "Scale burst GPUs to keep use at {}, and release them after {}.",
        percent(design.scaling.target_use),
        words::duration(design.scaling.scale_down_minutes * 60.0),
    );
    let of_gpus =
        design.routes(settings).then_some(routing).into_iter().chain(design.scales().then_some(scaling));
    super::cache::rule(design)
        .into_iter()
        .chain(of_gpus)
        .chain(provisioned::rule(settings, design.fleet.provisioned))
        .collect()
}

/// `Move on at 80% use; scale to 70%, release after 10 min`.
pub fn rules_in_brief(settings: &Settings, design: &Design) -> String {
    let routing = match design.routing {
        _ if !design.routes(settings) => None,
        Routing::Use { threshold } => Some(format!("Move on at {} use", percent(threshold))),
        Routing::Wait { max_wait_ms } => {
            Some(format!("Move on at a wait of {}", words::duration(max_wait_ms / 1e3)))
        }
    };
    let hold = words::duration(design.scaling.scale_down_minutes * 60.0);
    let scaling = design
        .scales()
        .then(|| format!("Scale to {}, release after {hold}", percent(design.scaling.target_use)));
    let replica_by = super::cache::rule(design).map(|_| super::cache::routing(design.replica_by).to_owned());
    replica_by.into_iter().chain(routing).chain(scaling).collect::<Vec<_>>().join(". ")
}

pub fn verdict_label(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Meets => "Meets the target",
        Verdict::Misses => "Misses the target",
        Verdict::Close => "Too close to call",
    }
}

/// The verdict with its figures and where they come from.
pub fn verdict(settings: &Settings, outcome: &Outcome) -> String {
    let (share, (low, high)) =
        (percent(outcome.missed_share), (percent(outcome.range.0), percent(outcome.range.1)));
    let worse = match percent(outcome.judged_share) {
        worse if worse != share => format!(" ({worse} in the class that fares worse)"),
        _ => String::new(),
    };
    let basis = match outcome.is_simulated {
        true if low == high => "That is in simulation.".to_owned(),
        true => format!("Simulated runs give {low} to {high}."),
        false => "That is by the flow model.".to_owned(),
    };
    format!(
        "{}: {share} of requests{worse} are slow or fail, where {} may. {basis}",
        verdict_label(outcome.verdict),
        typed_percent(settings.target.allowed_missed_share()),
    )
}

/// Month 1's verdict, and what is known of the later months where they differ from it.
pub fn verdict_with_later_months(settings: &Settings, answer: &Answer) -> String {
    let later = budget::later_months(&answer.budget).map(|later| format!(" {later}"));
    verdict(settings, &answer.outcome) + &later.unwrap_or_default()
}

/// Why no plan passes, and what would.
pub fn obstacle(workload: &Workload, answer: &Answer) -> Option<String> {
    let (settings, outcome) = (workload.settings(), &answer.outcome);
    Some(match answer.obstacle? {
        Obstacle::SlowHardware => format!("No plan meets the target. {}", too_slow(workload)),
        Obstacle::Gateway => {
            let peak = workload.windows.counted_loads().map(|load| load.requests).fold(0.0, f64::max)
                / workload.window_s();
            let burst = workload
                .demand
                .burstiness
                .busy_minute(workload.window_s(), settings.target.allowed_missed_share().max(1e-6));
            format!(
                "No plan passes, because of the gateway: it takes {} requests a second, and the busiest window brings {} before bursts. More GPUs will not help. Raise gateway.requests_per_s to about {}.",
                words::number(settings.gateway.requests_per_s.unwrap_or(0.0)),
                words::number(peak),
                words::number(peak * burst / settings.alerts.order_level),
            )
        }
        Obstacle::FixedPool => format!(
            "No plan meets the target with the pool that you fixed: at best {} of requests miss it. Reserve more, shorten the provisioning delay, add an API, or leave both pools to the search.",
            percent(outcome.judged_share),
        ),
        Obstacle::OtherMisses => {
            let why = match outcome.bottleneck {
                Some(Cause::GpuCompute | Cause::KvMemory) | None => {
                    "They are slow even on replicas with room, as long prompts are. Choose faster hardware or add an API".to_owned()
                }
                Some(cause) => format!("The bottleneck is {}. {}", simulation::cause(&settings.providers, cause), simulation::advice(cause).trim_end_matches('.')),
            };
            let reachable = ((1.0 - outcome.range.1) * 1e3).floor() / 1e3;
            let instead = if reachable >= 0.01 {
                format!(", or ask it of {} of requests", percent(reachable))
            } else {
                String::new()
            };
            format!(
                "No plan meets the target: at best {} of requests miss it. {why}{instead}.",
                percent(outcome.judged_share)
            )
        }
    })
}

/// For hardware that misses the target with nothing else to do.
pub fn too_slow(workload: &Workload) -> String {
    let (target, (ttft_ms, tpot_ms)) = (&workload.settings().target, workload.need.fastest_ms);
    let time = |ms: f64| words::duration(ms / 1e3);
    format!(
        "No number of replicas meets the target: one that serves a mean request alone takes {} to the first token and {} for each next, where {} and {} are allowed. Allow more than that, or choose faster hardware.",
        time(ttft_ms),
        time(tpot_ms),
        time(target.ttft_ms),
        time(target.tpot_ms),
    )
}

/// The one thing to do now.
pub fn next_step(workload: &Workload, answer: &Answer) -> String {
    let (settings, outcome) = (workload.settings(), &answer.outcome);
    let fleet = outcome.design.fleet;
    match obstacle(workload, answer) {
        _ if !workload.has_demand() => "Open a usage file, or raise the demand scale.".to_owned(),
        Some(obstacle) => obstacle,
        None if !answer.is_settled => "Wait a moment while this plan is confirmed.".to_owned(),
        None if !outcome.meets_target() && answer.is_recommended => {
            "Do not sign this fleet yet: it was recommended earlier, and is not confirmed here. Search again, on the original usage if you have it.".to_owned()
        }
        None if !outcome.meets_target() => "Do not sign this fleet yet. Take the recommended plan, or add capacity.".to_owned(),
        None if answer.ceiling_is_urgent => "Busy windows use nearly all that this plan can serve. Add capacity now.".to_owned(),
        None if is_mostly_idle(workload, outcome) => format!(
            "Add an API before you sign: {} would be busy {} of the time, so paying by the token is likely to cost less.",
            plural(fleet.reserved_gpus as f64, settings.deployment.gpu()),
            percent(workload.need.ranked.mean()),
        ),
        None => {
            let first_miss = answer.budget.months().iter().find(|month| month.verdict == Verdict::Misses);
            let lasts = first_miss.map(|month| format!(" Month {} misses the target as things stand.", month.month));
            budget::signing(settings, &answer.budget) + &lasts.unwrap_or_default()
        }
    }
}

/// Whether the smallest fleet is far too large for the demand, and was not weighed against an API.
pub fn is_mostly_idle(workload: &Workload, outcome: &Outcome) -> bool {
    let is_smallest = outcome.design.fleet.reserved_replicas == 1;
    is_smallest && workload.settings().providers.is_empty() && workload.need.ranked.mean() < IDLE_USE
}

/// What `--check` found.
pub fn check(workload: &Workload, answer: &Answer) -> String {
    format!(
        "{}. {} {}",
        if answer.passes() { "Passed" } else { "Failed" },
        verdict(workload.settings(), &answer.outcome),
        headroom::summary(ceiling(workload, answer.outcome.design.fleet).as_ref()),
    )
}

/// A search's result in a few sentences.
pub fn recommendation(workload: &Workload, answer: &Answer) -> String {
    let (settings, outcome) = (workload.settings(), &answer.outcome);
    match obstacle(workload, answer) {
        _ if !workload.has_demand() => {
            "There is no demand, so the cheapest plan is to buy nothing.".to_owned()
        }
        Some(obstacle) => obstacle,
        None if outcome.cost.per_month == 0.0 => {
            "At these prices serving costs nothing, so no plan is cheaper than another. Enter the prices."
                .to_owned()
        }
        None => format!("{} {}", headline(workload, outcome), verdict(settings, outcome)),
    }
}

/// The result of a search by the flow model alone.
pub fn by_flow(workload: &Workload, best: &Outcome) -> String {
    match best.verdict {
        _ if !workload.has_demand() => {
            "There is no demand, so the cheapest plan is to buy nothing.".to_owned()
        }
        Verdict::Misses if !workload.need.can_meet_target => too_slow(workload),
        Verdict::Misses => {
            "The flow model finds no plan that meets the target. Leave the fleet open to see why.".to_owned()
        }
        _ => format!("{} That is by the flow model, and not yet simulated.", headline(workload, best)),
    }
}

/// The misses in the busiest stretch. The target is for the whole period, so these may be over it.
pub fn busiest(range: &SeedRange) -> String {
    format!(
        "In the busiest stretch alone {} of requests miss ({} to {} over {} seeds).",
        percent(range.mean_missed_share),
        percent(range.missed_share.0),
        percent(range.missed_share.1),
        range.seeds,
    )
}

pub fn alternative(alternative: Alternative) -> &'static str {
    match alternative {
        Alternative::MoreHeadroom => "More headroom",
        Alternative::NoCommitment => "No commitment",
        Alternative::NoBurst => "No burst GPUs",
        Alternative::ApiAlone => "The API alone",
        Alternative::ByPercentiles => "Reserve P50, burst to P95",
        Alternative::NoUnits => "No new units",
        Alternative::ByVendorsFormula => "The vendor's formula",
        Alternative::RoutedBy(replica_by) => super::cache::routing(replica_by),
    }
}
