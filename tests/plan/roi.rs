//! Churn against infrastructure.

use loadline::{
    engine::study::{
        roi::{Roi, roi},
        runner::{InTurn, finish},
    },
    explain::business,
};

use crate::{API, BY_PERCENTILES, NO_GPUS, common::assert_close, hourly, studied};

/// With its sentence.
fn found(need: &[f64], keys: &str) -> (Roi, String) {
    let (evaluator, plan) = studied(&hourly(need, keys));
    let roi = finish(roi(&evaluator, &plan, &InTurn));
    let sentence = business::roi(&evaluator.settings().business, &roi);
    (roi, sentence)
}

#[test]
fn five_points_of_churn_on_five_million_do_not_pay_for_fifty_thousand_a_month() {
    let typed = "business.arr=5e6 business.churn_avoided=0.05 business.headroom_cost_per_month=5e4";
    let (roi, sentence) = found(&[1.0; 4], &format!("{BY_PERCENTILES} {typed}"));
    assert_close(roi.margin_kept_per_year, 250e3, 1e-12);
    assert_close(roi.net_per_year, -350e3, 1e-12);
    assert_close(roi.break_even_arr.unwrap(), 12e6, 1e-12);
    assert_close(roi.break_even_churn.unwrap(), 0.12, 1e-12);
    // Year two keeps 250k + 225k and year three 250k + 427.5k, at 600k each.
    assert_close(roi.cumulative_net[2], -397.5e3, 1e-12);
    assert_eq!(roi.payback_year(), None);
    assert!(sentence.starts_with("Headroom does not pay"));
}

#[test]
fn the_return_is_against_the_level_that_costs_least() {
    let keys = "fleet.reserved_replicas=1250 fleet.max_burst_replicas=1 fleet.provisioning_minutes=5 \
                autoscaler.metric=demand business.arr=1e8 overload.timeout_s=1e5";
    let (roi, _) = found(&[200.0, 200.0, 200.0, 1_000.0], keys);
    // The quiet hours want 250 replicas at 80% use. The other 1,000 pay only from 65% of the time.
    assert_close(roi.baseline.outcome.design.fleet.reserved_replicas.into(), 250.0, 0.12);
    assert_close(roi.extra_cost_per_year, 1_000.0 * (2.6 - 4.0 / 4.0) * 8760.0, 0.03);
    // They come five minutes late, so far more requests miss than the 5% that are fully felt.
    assert_close(roi.margin_kept_per_year, 1e8 * 0.1 * 0.2, 1e-6);
    assert!(roi.curve[0].headroom == 0.0 && roi.curve.last().unwrap().headroom > 3.0);
}

#[test]
fn on_an_api_alone_headroom_is_the_limit_and_costs_nothing() {
    let keys =
        format!("{NO_GPUS} {API} providers.0.requests_per_minute=240 business.arr=1e7 overload.policy=fail");
    let (roi, _) = found(&[10.0; 24], &keys);
    assert_close(roi.planned.headroom, 2.0, 1e-9);
    let halved = roi.curve.iter().find(|level| level.headroom == 0.5).unwrap();
    assert_close(halved.outcome.shares.unserved, 0.5, 0.02);
    // The lower bill of a level that drops half of the requests is no saving.
    assert_eq!((roi.extra_cost_per_year, roi.net_per_year, roi.best), (0.0, 0.0, roi.planned));
}
