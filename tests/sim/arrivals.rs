//! Replayed and synthetic arrivals, and the figures that are read off them.

use loadline::engine::{
    scenario::Settings,
    serving::hardware::ReplicaModel,
    sim::{Request, Row},
    stats::Ranked,
};
use proptest::prelude::*;

use crate::{
    common::{assert_close, seeded},
    replica::{models, traces},
    setup::{HOUR_S, first_hours, hours, replay, run_with_rows, steady, system, workload},
    stepwise::stepwise,
};

fn on(model: &ReplicaModel) -> Settings {
    let mut settings = steady(1.0, "demand.burst.spread_rounded_times=false overload.timeout_s=1e9");
    let deployment = &mut settings.deployment;
    (deployment.step_ms, deployment.max_batch) = (Some(model.step_ms), Some(model.max_batch));
    (deployment.step_token_budget, deployment.kv_tokens) =
        (Some(model.step_token_budget), Some(model.kv_tokens));
    settings
}

proptest! {
    #![proptest_config(seeded(200))]

    /// The router holds requests back until the replica has room, which must change no time.
    #[test]
    fn a_log_on_one_replica_equals_taking_every_step(model in models(), requests in traces()) {
        let (_, rows) = replay(&on(&model), &requests);
        prop_assert_eq!(rows.len(), requests.len());
        for ((row, request), expected) in rows.iter().zip(&requests).zip(stepwise(&model, &requests, &[])) {
            prop_assert_eq!((row.arrival_s, row.input_tokens, row.output_tokens), (request.arrival_s, request.input_tokens, request.output_tokens));
            let found = row.times_ms.unwrap();
            prop_assert!((found.0 - expected.0).abs() < 1e-6 && (found.1 - expected.1).abs() < 1e-6, "{found:?}, not {expected:?}");
        }
    }
}

const AMPLE: &str = "fleet.reserved_replicas=0 providers.0.name=API";

/// 600 requests in the first ten minutes, and 600 in ten minutes two hours later.
fn two_waves() -> Vec<Request> {
    let request = |index: u32| {
        Request::new(f64::from(index) * 0.9973 + f64::from(index / 600) * 6_600.0, 100 + index % 7 * 100, 50)
    };
    (0..1_200).map(request).collect()
}

#[test]
fn scaling_a_log_copies_or_drops_requests_and_keeps_its_shape() {
    let (_, rows) = replay(&steady(1.0, &format!("{AMPLE} demand.scale=10")), &two_waves());
    assert_eq!(rows.len(), 12_000);
    assert_eq!(rows.iter().filter(|row| row.arrival_s < 660.0).count(), 6_000);
    assert!(rows.iter().all(|row| !(660.0..7_198.0).contains(&row.arrival_s)));
    assert!(rows.windows(2).all(|pair| pair[0].arrival_s < pair[1].arrival_s));
    let mean_s = |times_s: Vec<f64>| times_s.iter().sum::<f64>() / times_s.len() as f64;
    let shift_s = mean_s(rows.iter().map(|row| row.arrival_s).collect())
        - mean_s(two_waves().iter().map(|each| each.arrival_s).collect());
    assert_close(shift_s, 0.9 * 30.0, 0.02);

    let (_, rows) = replay(&steady(1.0, &format!("{AMPLE} demand.scale=0.25")), &two_waves());
    assert_close(rows.len() as f64, 300.0, 0.17);
    assert!(rows.iter().all(|row| two_waves().iter().any(|request| request.arrival_s == row.arrival_s)));
}

#[test]
fn a_change_of_size_reaches_a_replay() {
    let (_, rows) = replay(&steady(1.0, &format!("{AMPLE} demand.prompt_scale=2")), &two_waves());
    assert!(
        rows.iter()
            .zip(two_waves())
            .all(|(row, request)| row.input_tokens == 2 * request.input_tokens && row.output_tokens == 50)
    );
}

#[test]
fn rounded_times_are_spread_over_their_step() {
    let requests: Vec<Request> =
        (0..2_000).map(|index| Request::new(f64::from(index / 20 * 5), 100, 10)).collect();
    let (_, rows) = replay(&steady(1.0, AMPLE), &requests);
    let shifts_s =
        Ranked::new(rows.iter().zip(&requests).map(|(row, request)| row.arrival_s - request.arrival_s));
    assert!(shifts_s.values()[0] > 0.0 && shifts_s.max() < 5.0);
    assert_close(shifts_s.mean(), 2.5, 0.05);
}

#[test]
fn bursts_keep_each_hours_total_and_its_mean_sizes() {
    let settings =
        steady(10.0, &format!("{AMPLE} demand.burst.preset=code demand.quick.input_tokens=100.25"));
    let (_, rows) = run_with_rows(first_hours(&settings, 4.0));
    for hour in rows.chunk_by(|a, b| (a.arrival_s / HOUR_S).floor() == (b.arrival_s / HOUR_S).floor()) {
        // Four standard deviations of a Poisson count.
        assert_close(hour.len() as f64, 36_000.0, 0.021);
        assert_close(
            hour.iter().map(|row| f64::from(row.input_tokens)).sum::<f64>() / hour.len() as f64,
            100.25,
            1e-4,
        );
    }
}

#[test]
fn means_are_exact_and_percentiles_within_their_bin() {
    let (report, rows) = run_with_rows(first_hours(&steady(0.9, ""), 6.0));
    let exact = Ranked::new(rows.iter().map(|row: &Row| row.times_ms.unwrap().0));
    let found = report.ttft_ms;
    assert_close(found.mean, exact.mean(), 1e-10);
    assert_close(found.max, exact.max(), 1e-12);
    for (value, percentile) in [(found.p50, 50.0), (found.p90, 90.0), (found.p95, 95.0), (found.p99, 99.0)] {
        assert_close(value, exact.percentile(percentile), 0.004);
    }
    let late = exact.values().iter().filter(|ttft_ms| **ttft_ms > 2_000.0).count();
    assert_eq!(report.requests.missed, late as u64);
}

#[test]
fn a_seed_decides_the_arrivals_whatever_serves_them() {
    let arrivals = |assignments: &str| -> Vec<f64> {
        let (_, rows) = run_with_rows(first_hours(&steady(2.0, assignments), 0.2));
        rows.iter().map(|row| row.arrival_s).collect()
    };
    assert_eq!(arrivals(""), arrivals("gateway.requests_per_s=3 providers.0.requests_per_minute=10"));
    assert_ne!(arrivals(""), arrivals("seed=2"));
}

#[test]
fn a_stretch_has_the_arrivals_that_the_whole_run_has_there() {
    let workload = workload(&steady(2.0, &format!("{AMPLE} demand.burst.preset=code")));
    let times_s = |period| -> Vec<f64> {
        let (_, rows) = run_with_rows(system(&workload, period));
        rows.iter().map(|row| (row.arrival_s * 1e3).round()).collect()
    };
    let (whole, part) = (times_s(hours(0.0, 30.0)), times_s(hours(26.5, 27.0)));
    let there: Vec<f64> = whole.into_iter().filter(|ms| (26.5 * 3.6e6..27.0 * 3.6e6).contains(ms)).collect();
    assert!(there.len() > 1_000);
    assert_eq!(part, there);
}
