//! The flow model and the bill, against sums on paper, queueing theory and the simulator.

use loadline::engine::{study::headroom::ceiling, verdict::Verdict};
use proptest::prelude::*;

use crate::{
    API, NO_GPUS,
    common::{assert_close, erlang_b, seeded},
    estimate, hourly, simulated,
};

/// Five replicas that each serve one request at a time.
const FIVE_PLACES: &str = "deployment.max_batch=1 fleet.reserved_replicas=5 fleet.max_burst_replicas=0";

#[test]
fn a_full_pool_loses_or_passes_on_as_erlang_b_says() {
    let lost = estimate(&hourly(&[4.0; 24], &format!("{FIVE_PLACES} overload.policy=fail")));
    assert_close(lost.missed_share, erlang_b(5, 4.0), 0.03);
    let passed = estimate(&hourly(&[4.0; 24], &format!("{FIVE_PLACES} {API} router.use_threshold=1")));
    assert_close(passed.cost.api_per_month, 4.0 * erlang_b(5, 4.0) * 7.2 * 730.0, 0.03);
    assert_eq!(passed.missed_share, 0.0);
}

#[test]
fn each_tier_is_priced_as_on_paper() {
    let keys = "fleet.reserved_replicas=2000 fleet.max_burst_replicas=1000 fleet.provisioning_minutes=15 \
                autoscaler.metric=demand autoscaler.scale_down_minutes=6 router.use_threshold=1";
    let found = estimate(&hourly(&[1e3, 8e3, 8e3, 1e3], &format!("{keys} {API}")));
    assert_close(found.cost.reserved_per_month, 2e3 * 730.0 * 2.6, 1e-9);
    // The whole cap is billed from the rise to six minutes after the fall, and serves from a quarter of an hour in.
    assert_close(found.cost.burst_per_month, 1e3 * 2.1 * 4.0 * 730.0 / 4.0, 0.015);
    let (on_burst, on_api) = (1.75e3, 0.25 * 6e3 + 1.75 * 5e3);
    assert_close(found.cost.api_per_month, on_api * 7.2 * 730.0 / 4.0, 0.015);
    // Large pools share a table, in which the burst pool's third is rounded to the nearest 32nd.
    assert_close(found.shares.burst, on_burst / 18e3, 3.0 / 64.0);
    assert_close(found.shares.api, on_api / 18e3, 0.015);
}

#[test]
fn spares_whole_nodes_staff_and_term_are_all_paid_for() {
    let terms = "deployment.gpus_per_replica=3 fleet.reserved_replicas=2 fleet.max_burst_replicas=0 fleet.spare_replicas=1 \
                 fleet.gpus_per_node=8 fleet.staff_cost_per_month=1000 fleet.term_months=36";
    let found = estimate(&hourly(&[1.0; 4], terms));
    assert_eq!((found.design.fleet.reserved_gpus, found.design.fleet.reserved_replicas), (16, 5));
    assert_close(found.cost.per_month, 16.0 * 730.0 * 2.6 + 1000.0, 1e-9);
    assert_close(found.cost.commitment, 16.0 * 730.0 * 2.6 * 36.0, 1e-9);
}

#[test]
fn a_monthly_cap_refuses_the_same_share_however_short_the_usage() {
    for hours in [2, 100, 730, 1_500] {
        // A month asks for 730 × $72, which is four times the cap.
        let workload =
            hourly(&vec![10.0; hours], &format!("{NO_GPUS} {API} providers.0.spend_per_month=13140"));
        let found = estimate(&workload);
        assert_close(found.missed_share, 0.75, 0.01);
        assert_close(found.cost.per_month, 13_140.0, 0.01);
        assert_close(ceiling(&workload, found.design.fleet).unwrap().today, 4.0, 0.03);
    }
}

#[test]
fn a_daily_allowance_runs_out_in_the_day_and_comes_back() {
    // A day asks for 17,280 requests.
    let keys = format!("{NO_GPUS} {API} providers.0.requests_per_day=4320 overload.policy=fail");
    for hours in [3, 24, 72] {
        assert_close(estimate(&hourly(&vec![1.0; hours], &keys)).shares.api, 0.25, 0.01);
    }
}

#[test]
fn a_long_prompt_misses_on_an_idle_replica() {
    // A prompt of twice the mean takes the 2 s that are allowed. With a spread of 1, a lognormal size is over
    // twice its mean with chance 1 - Φ((ln 2 + σ²/2) / σ), where σ² = ln 2: that is 10.6%.
    let keys = "deployment.flat.input_tokens_per_s=1000 deployment.flat.output_tokens_per_s=1e5 \
                demand.assumed.size_variation=1 fleet.reserved_replicas=200 fleet.max_burst_replicas=0";
    let found = estimate(&hourly(&[1.0; 4], keys));
    assert_close(found.missed_share, 0.106, 0.15);
    assert_eq!(found.verdict, Verdict::Misses);
}

#[test]
fn the_autoscaler_still_reads_its_tokens_after_an_api_has_emptied_the_queue_in_a_lull() {
    let keys = format!(
        "demand.burst.preset=code fleet.reserved_replicas=1 fleet.max_burst_replicas=200 fleet.provisioning_minutes=3 \
         autoscaler.target_use=0.3 autoscaler.scale_down_minutes=20 deployment.max_batch=4 {API} \
         providers.0.requests_per_minute=60"
    );
    let workload = hourly(&[0.5, 12.0, 0.0, 6.0, 6.0, 6.0].repeat(4), &keys);
    let found = estimate(&workload);
    assert_close(found.cost.per_month, simulated(&workload, &found.design, 1).0, 0.1);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn it_follows_a_whole_simulation(
        need in prop::collection::vec(1.0..16.0_f64, 12..30),
        (reserved, burst, minutes) in (2..24_u32, 0..30_u32, 0..15_u32),
        (threshold, target_use, hold) in (0.5..1.0, 0.4..0.9, 1..30_u32),
        (bursts, limit) in (prop::sample::select(&["steady", "chat", "code"][..]), prop::option::of(20..400_u32)),
    ) {
        let api = limit.map_or(String::new(), |limit| format!("{API} providers.0.requests_per_minute={limit}"));
        let workload = hourly(&need, &format!(
            "demand.burst.preset={bursts} fleet.reserved_replicas={reserved} fleet.max_burst_replicas={burst} \
             fleet.provisioning_minutes={minutes} router.use_threshold={threshold} autoscaler.target_use={target_use} \
             autoscaler.scale_down_minutes={hold} {api}"
        ));
        let found = estimate(&workload);
        let (cost, missed) = simulated(&workload, &found.design, 1);
        assert_close(found.cost.per_month, cost, 0.1);
        prop_assert!(found.missed_share > 0.01 || missed <= 0.03, "{} against {missed}", found.missed_share);
    }
}
