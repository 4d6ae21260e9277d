//! Churn against infrastructure.

use crate::{API, common::assert_close, plan};

#[test]
fn five_points_of_churn_on_five_million_do_not_pay_for_fifty_thousand_a_month() {
    let plan = plan(
        &[1.0; 4],
        &["business.arr=5e6", "business.churn_avoided=0.05", "business.headroom_cost_per_month=5e4"],
    );
    let roi = plan.roi();
    assert_close(roi.margin_kept_per_year, 250e3, 1e-12);
    assert_close(roi.net_per_year, -350e3, 1e-12);
    assert_close(roi.break_even_arr.unwrap(), 12e6, 1e-12);
    assert_close(roi.break_even_churn.unwrap(), 0.12, 1e-12);
    // Year two keeps 250k + 225k and year three 250k + 427.5k, at 600k each.
    assert_close(roi.cumulative_net[2], -397.5e3, 1e-12);
    assert_eq!(roi.payback_year(), None);
    assert!(roi.verdict(&plan.settings.business).starts_with("Headroom does not pay"));
}

#[test]
fn the_return_is_against_the_level_that_costs_least() {
    let fleet = [
        "fleet.reserved_replicas=10",
        "fleet.max_burst_replicas=10",
        "fleet.provisioning_minutes=30",
        "business.arr=1e8",
    ];
    let roi = plan(&[2.0, 2.0, 2.0, 10.0], &fleet).roi();
    // With 2 reserved, 8 more start half an hour late: 4 of 16 replica-hours miss, and 12 are billed.
    assert_eq!(roi.baseline.fleet.reserved_replicas, 2);
    assert_close(roi.baseline.missed_share, 0.25, 1e-9);
    assert_close(roi.extra_cost_per_year, (10.0 * 2.6 - (2.0 * 2.6 + 12.0 * 4.0 / 4.0)) * 8760.0, 1e-9);
    assert_close(roi.margin_kept_per_year, 1e8 * 0.1 * 0.2, 1e-9);
    assert_eq!(roi.best.fleet.reserved_replicas, 10);
    assert!(roi.curve[0].headroom == 0.0 && roi.curve.last().unwrap().headroom > 3.0);
}

#[test]
fn with_no_gpus_the_axis_is_the_providers_limit() {
    let api_only = [
        "fleet.reserved_percentile=0",
        "fleet.burst_percentile=0",
        API,
        "providers.0.requests_per_minute=240",
    ];
    let roi = plan(&[10.0; 4], &api_only).roi();
    assert_close(roi.planned.headroom, 2.0, 1e-9);
    assert_close(roi.curve.iter().find(|level| level.headroom == 0.5).unwrap().missed_share, 0.5, 1e-9);
}
