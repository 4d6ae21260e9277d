//! The autoscaler against Kubernetes' algorithm, sums on paper and a real fleet.

#[path = "../../benches/accuracy/autoscaling.rs"]
mod real_runs;

use loadline::engine::{
    design::Design,
    flow::Flow,
    serving::autoscaler::{Scaler, Scaling},
    sim::Report,
};
use proptest::prelude::*;

use crate::{
    common::{assert_close, corpus, seeded, settings, with},
    fleet::{at, shaped},
    setup::{HOUR_S, run, steady, workload},
};

const BY_TOKENS: &str = "autoscaler.metric=tokens autoscaler.look_ahead=false";

/// Replicas, percent and period.
type Policy = (u32, u32, u32);

/// The horizontal autoscaler as its documentation describes it, on a poll every 15 s and with all of its history.
fn kubernetes(
    needs: &[f64],
    target: f64,
    (least, most): (u32, u32),
    hold_s: u32,
    [up, down]: [Policy; 2],
) -> Vec<u32> {
    let (mut counts, mut recommended) = (vec![least], vec![least]);
    for need in needs {
        let now = counts[counts.len() - 1];
        let ratio = need / target / f64::from(now);
        let wanted = if (ratio - 1.0).abs() <= 0.1 { now } else { (need / target).ceil() as u32 };
        recommended.push(wanted);
        let highest = recommended.iter().rev().take(hold_s.div_ceil(15).max(1) as usize).max().unwrap();
        let then = |period_s: u32| counts[counts.len().saturating_sub(period_s.div_ceil(15) as usize)];
        let ceiling = (then(up.2) + up.0).max((then(up.2) * (100 + up.1)).div_ceil(100)).max(now);
        let floor = then(down.2).saturating_sub(down.0).min(then(down.2) * (100 - down.1) / 100).min(now);
        counts.push(now.clamp(wanted, *highest).clamp(floor, ceiling).clamp(least, most));
    }
    counts.split_off(1)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn it_counts_as_kubernetes_does(
        levels in prop::collection::vec((0.0..40.0, 1..30_usize), 1..20),
        (target, reserved, least, hold_s) in (0.3..1.0, 0..4_u32, 4..7_u32, 0..600_u32),
        steps in prop::option::of([(0..5_u32, 0..100_u32, 1..400_u32), (0..5_u32, 0..100_u32, 1..400_u32)]),
    ) {
        let needs: Vec<f64> = levels.into_iter().flat_map(|(need, polls)| vec![need; polls]).collect();
        let limits = steps.iter().flatten().zip(["up", "down"]).map(|((replicas, percent, period_s), way)| {
            format!("step_{way} = {{ replicas = {replicas}, share = {}, period_s = {period_s} }}\n", f64::from(*percent) / 100.0)
        });
        let rules = settings(&format!("[autoscaler]\nmetric = 'tokens'\nmin_replicas = {least}\n{}", limits.collect::<String>())).autoscaler;
        let scaling = Scaling { target_use: target, scale_down_minutes: (f64::from(hold_s) - 1e-6).max(0.0) / 60.0 };
        let mut scaler = Scaler::new(&rules, scaling, 50 - reserved);
        let mut size = scaler.begin(0.0, 0.0, reserved, 0);
        let poll = |(need, poll): (&f64, u32)| {
            size = scaler.poll(15.0 * f64::from(poll), (*need, 0.0), reserved, size, 0);
            reserved + size
        };
        let found: Vec<u32> = needs.iter().zip(1..).map(poll).collect();
        prop_assert_eq!(found, kubernetes(&needs, target, (least, 50), hold_s, steps.unwrap_or([(4, 100, 15), (0, 100, 15)])));
    }
}

fn burst(report: &Report, hour: f64) -> f64 {
    at(report, hour).billed_burst_replicas.round()
}

/// The mean burst replicas of two hours at 100 requests a second, each of 100 prompt and 100 answer tokens, by both evaluators.
fn steady_replicas(keys: &str) -> [f64; 2] {
    let pool = "deployment.max_batch=50 fleet.reserved_replicas=0 fleet.max_burst_replicas=40 fleet.provisioning_minutes=0 \
                autoscaler.tolerance=0";
    let settings = with(&steady(100.0, pool), &format!("{BY_TOKENS} {keys}"));
    let workload = workload(&settings);
    let flow = Flow::new(&workload).evaluate_between(&Design::fixed(&workload).unwrap(), 0.0, 2.0 * HOUR_S);
    [run(&settings, 2.0).burst_replica_hours / 2.0, flow.burst_replica_s / (2.0 * HOUR_S)]
}

#[test]
fn the_metric_is_weighted_tokens_less_those_that_were_cached() {
    let metric = "autoscaler.output_weight=0.5 autoscaler.replica_tokens_per_s=2000 autoscaler.target_use=1";
    // 100 × (100 + 50) / 2,000 is 7.5 replicas, and with 80 tokens cached 3.5.
    steady_replicas(metric).into_iter().for_each(|replicas| assert_close(replicas, 8.0, 0.02));
    let cached = format!("{metric} levers.prompt_cache.cached_share=0.8");
    steady_replicas(&cached).into_iter().for_each(|replicas| assert_close(replicas, 4.0, 0.02));
}

#[test]
fn the_least_count_holds_however_low_the_load() {
    steady_replicas("autoscaler.min_replicas=9")
        .into_iter()
        .for_each(|replicas| assert_close(replicas, 9.0, 1e-6));
    let idle = |keys: &str| {
        burst(
            &shaped(&format!("{BY_TOKENS} fleet.reserved_replicas=0 {keys}"), |hour| f64::from(hour < 1.0)),
            2.0,
        )
    };
    assert_eq!([idle(""), idle("autoscaler.metric=demand")], [1.0, 0.0]);
}

#[test]
fn tokens_do_not_show_what_goes_to_a_provider() {
    let counts = |keys: &str| {
        let keys = format!(
            "{BY_TOKENS} providers.0.name=API router.use_threshold=1 autoscaler.target_use=0.55 autoscaler.tolerance=0 {keys}"
        );
        let report = shaped(&keys, |hour| if hour < 1.0 { 1.0 } else { 200.0 });
        [1.1, 1.27, 1.46, 1.65].map(|hour| 1.0 + burst(&report, hour))
    };
    // Full replicas ask for 1 / 0.55 times their number, and each order takes ten minutes to show.
    assert_eq!(counts(""), [2.0, 4.0, 8.0, 15.0]);
    assert_eq!(counts("autoscaler.metric=demand"), [21.0; 4]);
}

#[test]
fn a_queue_shows_what_full_replicas_cannot() {
    let count = |keys: &str| {
        burst(&shaped(&format!("{BY_TOKENS} {keys}"), |hour| if hour < 1.0 { 1.0 } else { 100.0 }), 1.15)
    };
    // One full replica at 70% asks for two. Nine minutes of 90 requests a second too many ask for 16 / 0.7 more.
    assert_eq!([count("autoscaler.catch_up_s=0"), count("")], [1.0, 20.0]);
}

#[test]
fn it_predicts_a_real_fleet_under_keda() {
    let Some(file) = corpus("fleets/autoscaling.csv") else { return };
    let (billed, attainment) = real_runs::print(&file);
    assert!(billed <= 0.1 && attainment <= 0.1, "{billed} and {attainment}");
}
