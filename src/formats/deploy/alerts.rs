//! Prometheus rules that are quiet while a fleet runs as planned, and fire when it does worse.
//!
//! Annotations are templates, so the rules hold numbers and fixed text only.

use serde_json::{Value, json};

use super::{
    file::{File, rounded},
    promql,
};
use crate::{
    engine::{
        scenario::settings::Alerts,
        serving::settings::Target,
        study::{
            evaluator::Outcome,
            headroom::Severity,
            strain::{AVERAGED_S, Strain, strain, use_metric},
        },
        verdict::Verdict,
        words,
        workload::Workload,
    },
    explain::headroom::action_at,
};

pub const NAME: &str = "alerts.yml";
const USE_METRIC: &str = "loadline:gpu_use:ratio";
/// vLLM claims nearly all GPU memory at start, so only the cache's own gauge says anything.
const KV_METRIC: &str = "avg(vllm:kv_cache_usage_perc)";
/// Other bursts and chance take a fleet a little past the highest level that was planned.
const MARGIN: f64 = 1.1;
/// This many slow requests in a window can be chance, however few came.
const FEW_REQUESTS: u32 = 5;

/// The upper edges of vLLM's buckets, in seconds, from the source of 0.36.
const QUEUE_EDGES: &[f64] = &[
    0.3, 0.5, 0.8, 1.0, 1.5, 2.0, 2.5, 5.0, 10.0, 15.0, 20.0, 30.0, 40.0, 50.0, 60.0, 120.0, 240.0, 480.0,
    960.0, 1920.0, 7680.0,
];
const TTFT_EDGES: &[f64] = &[
    0.001, 0.005, 0.01, 0.02, 0.04, 0.06, 0.08, 0.1, 0.25, 0.5, 0.75, 1.0, 2.5, 5.0, 7.5, 10.0, 20.0, 40.0,
    80.0, 160.0, 640.0, 2560.0,
];
const TPOT_EDGES: &[f64] = &[
    0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.75, 1.0, 2.5, 5.0, 7.5, 10.0, 20.0, 40.0, 80.0,
];

pub fn file(workload: &Workload, plan: &Outcome) -> Option<File> {
    let replicas = plan.design.fleet.max_replicas();
    if replicas == 0 || !workload.has_demand() {
        return None;
    }
    let (settings, metric) = (workload.settings(), use_metric(workload));
    let tokens = promql::weighted_tokens_per_s(&metric, AVERAGED_S);
    let full = rounded(metric.replica_tokens_per_s);
    let mut rules = Rules {
        alerts: &settings.alerts,
        list: vec![json!({ "record": USE_METRIC, "expr": format!("({tokens}) / ({full} * {replicas})") })],
        notes: vec![promql::SEVERAL_DEPLOYMENTS.to_owned()],
    };
    let planned = match plan.verdict {
        Verdict::Misses => {
            rules.notes.push("The plan misses its target, so expect these alerts to fire.".to_owned());
            Strain::default()
        }
        _ => strain(workload, &plan.design),
    };
    rules.add_levels("Gpu", "GPU use", USE_METRIC, planned.gpu_use);
    rules.add_levels("KvMemory", "KV memory use", KV_METRIC, planned.kv_share);

    rules.add_latencies(&settings.target, &planned);
    rules.notes.extend(
        (!settings.providers.is_empty())
            .then(|| "vLLM's metrics do not show what providers serve or refuse.".to_owned()),
    );
    let summary = "Prometheus alerts on GPU use, KV memory and latency.".to_owned();
    let document = json!({ "groups": [{ "name": "loadline", "rules": rules.list }] });
    Some(File::yaml(NAME, summary, &document, rules.notes))
}

/// Whether more than `share` of the requests, and more than a few, were slower than a bucket's edge.
fn beyond(histogram: &str, edge_s: f64, share: f64) -> String {
    // Exporters write a whole number as 1 or as 1.0.
    let edge = if edge_s.fract() == 0.0 {
        format!("le=~\"{edge_s}|{edge_s}[.]0\"")
    } else {
        format!("le=\"{edge_s}\"")
    };
    let within = |edge: &str| format!("sum(increase(vllm:{histogram}_bucket{{{edge}}}[{AVERAGED_S}s]))");
    let (all, in_time) = (within("le=\"+Inf\""), within(&edge));
    format!("{all} - {in_time} > clamp_min({share} * {all}, {FEW_REQUESTS})")
}

struct Rules<'a> {
    alerts: &'a Alerts,
    list: Vec<Value>,
    notes: Vec<String>,
}

impl Rules<'_> {
    fn duration_s(&self) -> f64 {
        self.alerts.min_duration_minutes * 60.0
    }

    fn add(
        &mut self,
        name: &str,
        (expression, for_s): (String, f64),
        severity: Severity,
        summary: &str,
        action: &str,
    ) {
        let label = ["info", "warning", "critical"][severity as usize];
        self.list.push(json!({
            "alert": format!("Loadline{name}"),
            "expr": expression,
            "for": format!("{for_s:.0}s"),
            "labels": { "severity": label },
            "annotations": { "summary": summary, "action": action },
        }));
    }

    /// Levels that the plan itself reaches are left out, but for Urgent, which moves above them if there is room.
    fn add_levels(&mut self, name: &str, noun: &str, metric: &str, planned: f64) {
        let (least, mut kept, mut is_changed) =
            ((planned * MARGIN * 100.0).ceil() / 100.0, Vec::new(), false);
        for severity in Severity::ALL {
            let (given, label) = (severity.level(self.alerts), severity.label());
            is_changed |= given < least;
            if given < least && (severity != Severity::Urgent || least >= 1.0) {
                continue;
            }
            let level = given.max(least);
            let summary = format!("{noun} is at {} or more.", words::percent(level));
            let condition = (format!("{metric} >= {level}"), self.duration_s());
            self.add(&format!("{name}{label}"), condition, severity, &summary, action_at(severity));
            kept.push(format!("{label} at {}", words::percent(level)));
        }
        if is_changed {
            let kept =
                if kept.is_empty() { "no alert".to_owned() } else { format!("only {}", kept.join(" and ")) };
            self.notes.push(format!(
                "{noun} can reach {} as planned, so it has {kept}.",
                words::percent(planned.min(1.0))
            ));
        }
    }

    /// The target is for the whole period, and misses come in bunches. So these fire on a stretch that is worse than
    /// the plan's worst, or longer than its longest.
    fn add_latencies(&mut self, target: &Target, planned: &Strain) {
        // About twice a share, and always under 1.
        let well_over = |share: f64| (share * (2.0 - share) * 1e3).round() / 1e3;
        let usual = well_over(target.allowed_missed_share());
        let worst = well_over(planned.missed_share.min(0.5)).max(usual);
        let mut tests = vec![("", worst, self.duration_s())];
        if worst > usual {
            tests.push(("Lasting", usual, 1.5 * planned.missing_s.max(self.duration_s()) + AVERAGED_S));
        }
        let (ttft_s, tpot_s) = (target.ttft_ms / 1e3, target.tpot_ms / 1e3);
        let latencies = [
            ("QueueWait", "request_queue_time_seconds", "in the queue", QUEUE_EDGES, ttft_s),
            ("FirstToken", "time_to_first_token_seconds", "to the first token", TTFT_EDGES, ttft_s),
            ("NextToken", "request_time_per_output_token_seconds", "a token", TPOT_EDGES, tpot_s),
        ];
        let mut limits = Vec::new();
        for (name, histogram, what, edges, target_s) in latencies {
            let Some(edge_s) = edges.iter().find(|edge_s| **edge_s >= target_s * (1.0 - 1e-9)) else {
                self.notes.push(format!(
                    "vLLM has no bucket for the target of {target_s} s {what}, so that has no alert."
                ));
                continue;
            };
            for &(ending, share, for_s) in &tests {
                let summary =
                    format!("Over {} of requests take more than {edge_s} s {what}.", words::percent(share));
                let (condition, action) = (
                    (beyond(histogram, *edge_s, share), for_s),
                    "Users are waiting. Add capacity or shed load.",
                );
                self.add(&format!("{name}{ending}"), condition, Severity::Urgent, &summary, action);
            }
            limits.push(format!("{edge_s} s {what}"));
        }
        if !limits.is_empty() {
            let when = tests.iter().map(|(_, share, for_s)| {
                format!("{} for {}", words::percent(*share), words::duration(*for_s))
            });
            self.notes.push(format!(
                "A request is slow beyond the first of vLLM's bucket edges that is not under the target: {}. Alerts fire when the slow share is over {}.",
                limits.join(", "),
                when.collect::<Vec<_>>().join(", or over ")
            ));
        }
    }
}
