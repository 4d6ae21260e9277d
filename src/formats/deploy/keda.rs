//! The autoscaler as a KEDA ScaledObject, for one Deployment that holds the reserved and the burst replicas.

use serde_json::{Value, json};

use super::{
    file::{File, rounded, served_name, shared_reserved},
    promql,
};
use crate::engine::{
    demand::{Clock, day::HOUR_S},
    design::Design,
    scenario::Settings,
    serving::{
        autoscaler::{TokenMetric, Tokens},
        hardware::Capacity,
        settings::{Autoscaler, Metric, Prewarm, StepLimit},
    },
    stats::ceil_whole,
    words,
    workload::Workload,
};

pub const NAME: &str = "keda.yaml";
/// The settings of Kubernetes' controller, which no ScaledObject changes.
const SYNC_PERIOD_S: f64 = 15.0;
const USUAL_TOLERANCE: f64 = 0.1;
const DAY_MINUTES: i64 = 24 * 60;

pub fn file(workload: &Workload, design: &Design) -> Option<File> {
    if !design.scales() {
        return None;
    }
    let (settings, rules) = (workload.settings(), &workload.settings().autoscaler);
    let (name, reserved) = (served_name(settings), shared_reserved(settings, design));
    let most = reserved + design.fleet.max_burst_replicas;
    let least = reserved.max(rules.min_replicas).clamp(1, most);
    let zone = match &workload.demand.timeline.clock {
        Clock::Calendar { zone, .. } if zone == "UTC" || zone.contains('/') => Some(zone.as_str()),
        _ => None,
    };
    let scheduled = rules.prewarm.iter().map(|prewarm| {
        cron(
            prewarm,
            settings.fleet.provisioning_s(),
            zone.unwrap_or("UTC"),
            (reserved + prewarm.replicas).clamp(1, most),
        )
    });
    let triggers: Vec<Value> = [prometheus(workload, design)].into_iter().chain(scheduled).collect();
    let hold_s = (design.scaling.scale_down_minutes.min(Autoscaler::LONGEST_HOLD_MINUTES) * 60.0).round();
    let at_once = StepLimit { replicas: most, share: 0.0, period_s: SYNC_PERIOD_S };
    let [up, down] = rules.step_limits().map(|limit| limit.unwrap_or(at_once));
    let behavior = json!({ "scaleUp": way(rules, up, 0), "scaleDown": way(rules, down, hold_s as u32) });
    let document = json!({
        "apiVersion": "keda.sh/v1alpha1",
        "kind": "ScaledObject",
        "metadata": { "name": name, "annotations": { "loadline/plan": settings.name } },
        "spec": {
            "scaleTargetRef": { "name": name },
            "minReplicaCount": least,
            "maxReplicaCount": most,
            "pollingInterval": rules.interval_s.round() as u32,
            "advanced": { "horizontalPodAutoscalerConfig": { "behavior": behavior } },
            "triggers": triggers,
        },
    });
    let summary = format!(
        "KEDA scales the Deployment {name} from {least} to {most} replicas, to keep use at {}.",
        words::percent(design.scaling.target_use)
    );
    Some(File::yaml(NAME, summary, &document, notes(settings, design, zone.is_some())))
}

/// The HPA wants the query's value over the threshold, rounded up.
fn prometheus(workload: &Workload, design: &Design) -> Value {
    let (settings, rules, mix) = (workload.settings(), &workload.settings().autoscaler, workload.need.mix);
    let metric = TokenMetric::new(rules, &Capacity::new(&settings.deployment, settings.target.tpot_ms), mix);
    let window_s = rules.polls_averaged(rules.interval_s) as f64 * rules.interval_s;
    let mut query = promql::weighted_tokens_per_s(&metric, window_s);
    let per_waiting = metric.weigh(Tokens::of(&mix)) * rules.catch_up_per_s();
    if per_waiting > 0.0 {
        query += &format!(" + {} * (sum(vllm:num_requests_waiting) or vector(0))", rounded(per_waiting));
    }
    json!({
        "type": "prometheus",
        "metricType": "AverageValue",
        "metadata": {
            "serverAddress": "http://prometheus:9090",
            "query": query,
            "threshold": rounded(metric.replica_tokens_per_s * design.scaling.target_use).to_string(),
        },
    })
}

/// The rules for scaling one way.
fn way(rules: &Autoscaler, limit: StepLimit, window_s: u32) -> Value {
    let steps = [("Pods", limit.replicas), ("Percent", ceil_whole(limit.share * 100.0) as u32)];
    let policy = |(kind, value)| json!({ "type": kind, "value": value, "periodSeconds": limit.period_s.round() as u32 });
    let policies: Vec<Value> = steps.into_iter().filter(|(_, value)| *value > 0).map(policy).collect();
    let mut way = match policies.is_empty() {
        true => json!({ "stabilizationWindowSeconds": window_s, "selectPolicy": "Disabled" }),
        false => {
            json!({ "stabilizationWindowSeconds": window_s, "selectPolicy": "Max", "policies": policies })
        }
    };
    if rules.tolerance != USUAL_TOLERANCE {
        way["tolerance"] = rounded(rules.tolerance).to_string().into();
    }
    way
}

/// It starts one provisioning delay early, which may be on the day before.
fn cron(prewarm: &Prewarm, provisioning_s: f64, zone: &str, replicas: u32) -> Value {
    let from_s = prewarm.from_hour * HOUR_S;
    let start = ((from_s - provisioning_s) / 60.0).floor() as i64;
    // KEDA refuses a start that equals its end.
    let end =
        (((from_s + prewarm.length_s()) / 60.0).ceil() as i64).clamp(start + 1, start + DAY_MINUTES - 1);
    let at = |minute: i64| {
        let (day, minute) = (minute.div_euclid(DAY_MINUTES), minute.rem_euclid(DAY_MINUTES));
        let weekdays = (1..=5).map(|weekday| (weekday + day).rem_euclid(7).to_string());
        let days =
            if prewarm.weekdays_only { weekdays.collect::<Vec<_>>().join(",") } else { "*".to_owned() };
        format!("{} {} * * {days}", minute % 60, minute / 60)
    };
    json!({
        "type": "cron",
        "metadata": { "timezone": zone, "start": at(start), "end": at(end), "desiredReplicas": replicas.to_string() },
    })
}

fn notes(settings: &Settings, design: &Design, has_zone: bool) -> Vec<String> {
    let rules = &settings.autoscaler;
    let always = [
        "Set serverAddress to your Prometheus.".to_owned(),
        promql::SEVERAL_DEPLOYMENTS.to_owned(),
        format!(
            "The plan takes a replica to be ready {} after its order, and to finish its requests before it stops. Give the pods a preStop hook and a grace period that cover your longest answer.",
            words::duration(settings.fleet.provisioning_s())
        ),
    ];
    let hold = words::duration(design.scaling.scale_down_minutes * 60.0);
    let differences = [
        (
            rules.metric == Metric::Demand,
            "Not as simulated: the plan scales by all demand, which vLLM does not see. This scales by tokens, and never to zero. Set autoscaler.metric to tokens to plan for that.".to_owned(),
        ),
        (rules.look_ahead, "Not as simulated: Kubernetes does not scale ahead of need. Turn autoscaler.look_ahead off to plan for that.".to_owned()),
        (
            design.scaling.scale_down_minutes > Autoscaler::LONGEST_HOLD_MINUTES,
            format!("Not as simulated: the plan scales down after {hold}, and Kubernetes waits an hour at most."),
        ),
        (
            rules.interval_s != SYNC_PERIOD_S,
            format!("Kubernetes looks every 15 s. For the plan's {} s, set its controller's --horizontal-pod-autoscaler-sync-period.", rules.interval_s),
        ),
        (rules.tolerance != USUAL_TOLERANCE, "The tolerance needs KEDA 2.18 and Kubernetes' feature HPAConfigurableTolerance.".to_owned()),
        (rules.window_s < 60.0, "Prometheus must scrape vLLM at least twice in the query's window.".to_owned()),
        (!rules.prewarm.is_empty(), "Not as simulated: the step limits, the tolerance and the stabilisation window also apply to the schedule.".to_owned()),
        (!rules.prewarm.is_empty() && !has_zone, "The schedule is in UTC, since the demand has no named time zone. Set yours.".to_owned()),
        (settings.fleet.spot.is_some(), "Use node affinity to put only the burst replicas on spot GPUs.".to_owned()),
    ];
    always
        .into_iter()
        .chain(differences.into_iter().filter_map(|(applies, note)| applies.then_some(note)))
        .collect()
}
