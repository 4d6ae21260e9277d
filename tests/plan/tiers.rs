//! Sizing, the split over tiers and its price, against arithmetic and a plain reference.

use loadline::engine::plan::{FleetSize, Plan, Rating};
use proptest::prelude::*;

use crate::{
    API, PER_REPLICA,
    common::{assert_close, seeded},
    plan,
};

#[test]
fn five_thousand_requests_an_hour_need_seven_gpus_that_are_nearly_full() {
    let plan = plan(&[5000.0 / PER_REPLICA; 24], &[]);
    assert_close(plan.need().point.requests_per_s * 60.0, 12.0, 1e-9);
    assert_eq!(plan.sizing().gpus.max, 7);
    assert!(plan.warnings().iter().any(|warning| warning.contains("99.2% load")), "{:?}", plan.warnings());
}

#[test]
fn percentiles_count_idle_hours_and_take_the_safety_factor_once() {
    let need: Vec<f64> = (0..100).map(|hour| f64::from((hour - 49).max(0))).collect();
    let sizing = plan(&need, &["fleet.safety_factor=1.25", "deployment.gpus_per_replica=1"]).sizing();
    // Ranks 50, 70, 90, 95, 99 and 100 hold 0, 20, 40, 45, 49 and 50.
    assert_eq!(sizing.gpus.labelled().map(|(_, gpus)| gpus), [0, 25, 50, 57, 62, 63]);
    assert_eq!((sizing.p99_over_p50, sizing.rating), (None, Rating::Severe));
    assert_close(sizing.peak_over_mean, 50.0 / 12.75, 1e-9);
}

#[test]
fn the_rating_turns_at_three_and_at_ten() {
    let rating = |peak: f64| plan(&[1.0, 1.0, 1.0, peak], &[]).sizing().rating;
    assert_eq!([3.0, 3.5, 10.0].map(rating), [Rating::Smooth, Rating::Spiky, Rating::Severe]);
}

#[test]
fn each_tier_is_priced_as_on_paper() {
    let fleet =
        ["fleet.reserved_replicas=2", "fleet.max_burst_replicas=3", "fleet.provisioning_minutes=15", API];
    let plan = plan(&[1.0, 3.5, 8.0, 1.5], &fleet);
    assert_close(plan.cost.reserved_per_month, 2.0 * 730.0 * 4.0 * 0.65, 1e-9);
    // 2 and 3 burst replicas for an hour each, and 3 starts of a quarter of an hour.
    assert_close(plan.cost.burst_per_month, 5.75 * 4.0 * 730.0 / 4.0, 1e-9);
    assert_close(plan.cost.api_per_month, 3.0 * 7.2 * 730.0 / 4.0, 1e-9);
    for (share, replica_hours) in
        [(plan.shares.reserved, 6.5), (plan.shares.burst, 4.5), (plan.shares.api, 3.0)]
    {
        assert_close(share, replica_hours / 14.0, 1e-9);
    }
}

#[test]
fn spares_whole_nodes_staff_and_term_are_all_paid_for() {
    let terms = [
        "deployment.gpus_per_replica=3",
        "fleet.reserved_replicas=2",
        "fleet.spare_replicas=1",
        "fleet.gpus_per_node=8",
        "fleet.staff_cost_per_month=1000",
        "fleet.term_months=36",
    ];
    let plan = plan(&[1.0; 4], &terms);
    assert_eq!((plan.fleet.reserved_gpus, plan.fleet.reserved_replicas), (16, 5));
    assert_close(plan.cost.per_month, 16.0 * 730.0 * 2.6 + 1000.0, 1e-9);
    assert_close(plan.cost.commitment, 16.0 * 730.0 * 2.6 * 36.0, 1e-9);
}

#[test]
fn the_steps_multiply_up_to_the_final_count() {
    let plan = plan(&[1.0, 2.0, 3.0, 10.0], &["fleet.safety_factor=1.25"]);
    let steps: Vec<(f64, f64)> = plan.sizing_steps().iter().map(|step| (step.factor, step.gpus)).collect();
    assert_eq!(steps.len(), 4);
    for (found, expected) in steps.into_iter().zip([(1.0, 4.0), (2.5, 10.0), (1.25, 12.5), (1.04, 13.0)]) {
        assert_close(found.0, expected.0, 1e-9);
        assert_close(found.1, expected.1, 1e-9);
    }
}

#[test]
fn a_spend_cap_refuses_what_comes_after_it() {
    let api_only =
        ["fleet.reserved_percentile=0", "fleet.burst_percentile=0", API, "providers.0.spend_per_month=1296"];
    // Thirty days ask for 720 × $7.20, which is four times the cap.
    let plan = plan(&[1.0; 720], &api_only);
    assert_close(plan.shares.unserved, 0.75, 1e-9);
    assert_close(plan.missed_share, 0.75, 1e-9);
    assert_close(plan.ceiling().unwrap().today, 4.0, 1e-9);
}

/// Cost and missed share window by window, with none of the engine's differences between levels.
fn reference(plan: &Plan, need: &[f64], fleet: FleetSize, api_replicas: f64) -> (f64, f64) {
    let (reserved, cap) = (f64::from(fleet.reserved_replicas), f64::from(fleet.max_replicas()));
    let (bursts, delay_h) = (plan.demand.burstiness, plan.settings.fleet.provisioning_minutes / 60.0);
    let unfollowed = (delay_h * 3600.0 / bursts.duration_s).min(1.0);
    let running = |hour: usize| (need[hour] * plan.settings.fleet.safety_factor).ceil().clamp(reserved, cap);
    let (mut cost, mut missed) = (0.0, 0.0);
    for (hour, &load) in need.iter().enumerate() {
        let before = running(hour.saturating_sub(1)).min(running(hour));
        cost += reserved * 2.6 + (running(hour) - reserved + (running(hour) - before) * delay_h) * 4.0;
        cost += (load - cap).clamp(0.0, api_replicas) * 7.2;
        let above = |replicas: f64| load * bursts.excess((replicas + api_replicas) / load);
        missed += (1.0 - unfollowed) * above(cap)
            + unfollowed * (delay_h * above(before) + (1.0 - delay_h) * above(running(hour)));
    }
    (cost * 730.0 / need.len() as f64, missed / need.iter().sum::<f64>())
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn any_fleet_equals_the_plain_reference(
        need in prop::collection::vec(0.01..30.0_f64, 2..60),
        (reserved, burst, api_replicas, minutes) in (0..20_u32, 0..20_u32, 0..6_u32, 0..30_u32),
    ) {
        let limit = format!("providers.0.requests_per_minute={}", api_replicas * 12);
        let delay = format!("fleet.provisioning_minutes={minutes}");
        let plan = plan(&need, &["demand.burst.preset=chat", "fleet.safety_factor=1.2", API, &limit, &delay]);
        let outcome = plan.tiers.outcome(FleetSize::new(&plan.settings, reserved, burst));
        let (cost, missed_share) = reference(&plan, &need, outcome.fleet, api_replicas.into());
        assert_close(outcome.cost.per_month, cost, 1e-9);
        prop_assert!((outcome.missed_share - missed_share).abs() < 1e-4, "{} against {missed_share}", outcome.missed_share);
        let shares = outcome.shares;
        assert_close(shares.reserved + shares.burst + shares.api + shares.unserved, 1.0, 1e-9);
    }
}
