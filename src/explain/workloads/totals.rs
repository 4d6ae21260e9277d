//! What all workloads come to.

use super::caveats::names;
use crate::{
    engine::{
        bill::Cost,
        split::{Account, Unit, coverage::Coverage},
        stats::ratio,
        study::{
            evaluator::Outcome,
            totals::{Planned, Totals},
        },
        verdict::Verdict,
        words::{count, money, percent, plural},
    },
    explain::{answer, budget},
};

pub const HEADINGS: [&str; 6] = ["Workload", "Plan", "Month 1", "Of the bill", "A year", "Speed target"];

/// `Chat`, or `Shared (Chat and Search)`.
pub fn title(unit: &Unit) -> String {
    match unit.is_pool() {
        true => format!("{} ({})", unit.name, names(unit.members.iter().map(|member| member.name.as_str()))),
        false => unit.name.clone(),
    }
}

/// `For 3 workloads, reserve 24 GPUs, burst to 72, pay for 3% by the token: $172k a month.`
pub fn headline(all: &[Planned], coverage: &Coverage) -> String {
    let totals = Totals::of(all);
    let (fleet, shares) = (totals.fleet, totals.shares);
    let mut kinds = all
        .iter()
        .filter(|it| it.answer.outcome.design.fleet.max_gpus > 0)
        .map(|it| it.workload.settings().deployment.gpu());
    let kind = kinds.next().filter(|first| kinds.all(|kind| kind == *first)).unwrap_or("GPU");
    let mut parts = vec![match (fleet.reserved_gpus, fleet.max_burst_replicas) {
        (0, 0) => "run no GPUs".to_owned(),
        (0, _) => format!("rent up to {} on demand", plural(fleet.max_gpus as f64, kind)),
        (reserved, 0) => format!("reserve {}", plural(reserved as f64, kind)),
        (reserved, _) => {
            format!("reserve {}, burst to {}", plural(reserved as f64, kind), count(fleet.max_gpus as f64))
        }
    }];
    let with_units = names(
        all.iter()
            .filter(|it| !it.answer.outcome.design.fleet.provisioned.is_none())
            .map(|it| it.unit.name.as_str()),
    );
    parts.extend((!with_units.is_empty()).then(|| format!("buy provisioned throughput for {with_units}")));
    let by_token = shares.api - shares.provisioned;
    parts.extend(
        (by_token >= answer::LEAST_SHARE).then(|| format!("pay for {} by the token", percent(by_token))),
    );
    parts.extend(
        (shares.unserved >= answer::LEAST_SHARE)
            .then(|| format!("leave {} unserved", percent(shares.unserved))),
    );
    let stuck = all.iter().filter(|it| it.answer.obstacle.is_some()).map(|it| it.unit.name.as_str());
    let caveat = Some(names(stuck))
        .filter(|names| !names.is_empty())
        .map(|names| format!("No plan passes for {names}, and this comes closest. "));
    let workloads = plural(all.iter().map(|it| it.unit.members.len()).sum::<usize>() as f64, "workload");
    format!(
        "{}For {workloads}, {}: {}.{}",
        caveat.unwrap_or_default(),
        parts.join(", "),
        answer::monthly(&totals.cost),
        unpriced(coverage)
    )
}

/// What follows a headline whose cost lacks some of the usage. Empty if it lacks none.
pub fn unpriced(coverage: &Coverage) -> String {
    match (coverage.unpriced.len(), coverage.untaken.iter().map(|stray| stray.share_of_all).sum::<f64>()) {
        (0, 0.0) => String::new(),
        (0, share) => format!(" That leaves out {} of the usage.", percent(share)),
        (models, _) => format!(" That leaves out {} with no price.", plural(models as f64, "model")),
    }
}

/// What stands under the headline once all plans are final.
pub fn standing(all: &[Planned]) -> &'static str {
    match all.iter().any(|it| budget::changes_after_month_one(&it.answer.budget)) {
        true => "Every workload is settled, later months by the flow model",
        false => "Every workload is settled",
    }
}

pub fn verdict(all: &[Planned]) -> String {
    let with = |verdict: Verdict| {
        let those = all.iter().filter(|it| it.answer.outcome.verdict == verdict);
        let named: Vec<String> = those
            .map(|it| format!("{} ({} slow)", it.unit.name, percent(it.answer.outcome.judged_share)))
            .collect();
        (!named.is_empty()).then(|| {
            format!("{}: {}.", answer::verdict_label(verdict), names(named.iter().map(String::as_str)))
        })
    };
    let failing: Vec<String> = [Verdict::Misses, Verdict::Close].into_iter().filter_map(with).collect();
    match failing.is_empty() {
        true => format!(
            "Every workload meets its target: {} of all requests are slow or fail.",
            percent(Totals::of(all).missed_share)
        ),
        false => failing.join(" "),
    }
}

/// The step of the first workload that does not pass, or else what there is to sign.
pub fn next_step(all: &[Planned], coverage: &Coverage) -> String {
    if let Some(it) = all.iter().find(|it| it.answer.is_settled && !it.answer.passes()) {
        return format!("{}: {}", it.unit.name, answer::next_step(it.workload, it.answer));
    }
    let signed =
        all.iter().filter(|it| it.answer.outcome.cost.commitment > 0.0).map(|it| it.unit.name.as_str());
    match names(signed) {
        _ if all.iter().any(|it| !it.answer.is_settled) => {
            "Wait a moment while these plans are confirmed.".to_owned()
        }
        _ if !coverage.unpriced.is_empty() => {
            format!("Give the price of {}.", names(coverage.unpriced.iter().map(|it| it.model.as_str())))
        }
        none if none.is_empty() && !commitment(all).is_empty() => {
            "There is nothing to sign for month 1. The budget has the later orders.".to_owned()
        }
        none if none.is_empty() => {
            "There is nothing to sign: all of this is paid for as it is used.".to_owned()
        }
        signed => {
            format!("Sign month 1's orders for {signed}: {} in all.", money(Totals::of(all).cost.commitment))
        }
    }
}

/// A sentence for each workload that signs for something.
pub fn commitment(all: &[Planned]) -> Vec<String> {
    let signed = all.iter().filter(|it| it.answer.budget.has_orders());
    signed
        .map(|it| format!("{}: {}", it.unit.name, budget::signing(it.workload.settings(), &it.answer.budget)))
        .collect()
}

/// For the memo: what a workload runs on, signs and holds. `None` for one that is only paid by the token.
pub fn terms(planned: &Planned) -> Option<String> {
    let (settings, found) = (planned.workload.settings(), &planned.answer.budget);
    let has_gpus = planned.answer.outcome.design.fleet.max_gpus > 0;
    let hardware = has_gpus.then(|| format!(", on {}", settings.deployment.label()));
    let sentences = [budget::signing(settings, found), budget::commitment(settings, found)];
    (has_gpus || found.has_orders() || !settings.held.is_empty()).then(|| {
        let all = [Vec::from(sentences), budget::endings(settings, found)].concat();
        format!("{}{}: {}", planned.unit.name, hardware.unwrap_or_default(), all.join(" "))
    })
}

/// Under [`HEADINGS`]: one for each, and then their total.
pub fn rows(all: &[Planned]) -> Vec<[String; 6]> {
    let totals = Totals::of(all);
    let word = |verdict: Verdict, is_settled: bool| {
        if is_settled { answer::verdict_word(verdict) } else { "Checking…" }.to_owned()
    };
    let row = |it: &Planned| {
        let outcome = &it.answer.outcome;
        [
            title(it.unit),
            answer::purchase(it.workload.settings(), outcome),
            money(outcome.cost.per_month),
            percent(ratio(outcome.cost.per_month, totals.cost.per_month)),
            money(outcome.cost.per_year),
            word(outcome.verdict, it.answer.is_settled),
        ]
    };
    let verdict = word(totals.verdict, all.iter().all(|it| it.answer.is_settled));
    let total = [
        "Total".to_owned(),
        String::new(),
        money(totals.cost.per_month),
        String::new(),
        money(totals.cost.per_year),
        verdict,
    ];
    all.iter().map(row).chain([total]).collect()
}

pub fn arithmetic(all: &[Planned]) -> Vec<String> {
    let line = |name: &str, cost: &Cost| {
        format!("{name}: {}, and {} over twelve months.", answer::monthly(cost), money(cost.per_year))
    };
    let each = all.iter().map(|it| line(&it.unit.name, &it.answer.outcome.cost));
    each.chain([line("Together", &Totals::of(all).cost)]).collect()
}

/// What a pool saves against the plans that its workloads would have `apart`.
pub fn pool(unit: &Unit, together: &Outcome, apart: &[Outcome]) -> String {
    let (cost, reserved, most) = apart.iter().fold((0.0, 0, 0), |sum, it| {
        (sum.0 + it.cost.per_month, sum.1 + it.design.fleet.reserved_gpus, sum.2 + it.design.fleet.max_gpus)
    });
    let (fleet, saved) = (together.design.fleet, cost - together.cost.per_month);
    let effect = match saved {
        0.5.. => format!("saves {} a month ({})", money(saved), percent(ratio(saved, cost))),
        ..-0.5 => format!("costs {} a month more", money(-saved)),
        _ => "saves nothing".to_owned(),
    };
    format!(
        "The pool {} {effect}: it has {} reserved and {} at most, where its workloads apart would need {} and {}.",
        title(unit),
        plural(fleet.reserved_gpus as f64, "GPU"),
        count(fleet.max_gpus as f64),
        count(reserved as f64),
        count(most as f64),
    )
}

pub fn account(account: &Account) -> String {
    let shares: Vec<String> =
        account.shares.iter().map(|(name, share)| format!("{name} {}", percent(*share))).collect();
    format!(
        "The account {} is at {} of its limits in its busiest window, where its workloads' own peaks add up to {}. Each is planned with its share of them: {}.",
        account.name,
        percent(account.peak_use),
        percent(account.sum_of_peaks),
        shares.join(", "),
    )
}

/// All workloads' sentences, once each. One that holds for only some begins with their names: `Chat and Search: …`.
pub fn gathered(all: &[Planned], each: &[Vec<String>]) -> Vec<String> {
    let mut seen: Vec<&String> = Vec::new();
    for sentence in each.iter().flatten() {
        if !seen.contains(&sentence) {
            seen.push(sentence);
        }
    }
    let named = |sentence: &String| {
        let those: Vec<&str> = all
            .iter()
            .zip(each)
            .filter(|(_, own)| own.contains(sentence))
            .map(|(it, _)| it.unit.name.as_str())
            .collect();
        if those.len() == all.len() { sentence.clone() } else { format!("{}: {sentence}", names(those)) }
    };
    seen.into_iter().map(named).collect()
}
