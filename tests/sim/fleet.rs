//! The burst pool, faults, and the busiest stretch with its budget.

use loadline::{
    engine::{
        sim::{Cause, Faults, Report, Simulation, report::Bucket},
        study::trial::{Budget, Period, Trial},
    },
    explain::simulation::warnings,
};

use crate::{
    common::assert_close,
    setup::{HOUR_S, bill, demand_of, finished, first_hours, hours, run, steady, system, trial, workload},
};

/// A replica serves 10 requests a second.
const POOL: &str = "deployment.max_batch=10 fleet.reserved_replicas=1 fleet.max_burst_replicas=20";

pub fn at(report: &Report, hour: f64) -> &Bucket {
    &report.series.buckets[((hour * HOUR_S - report.from_s) / report.series.step_s) as usize]
}

/// Three hours at one request a second, times `level` of the hour.
pub fn shaped(assignments: &str, level: impl Fn(f64) -> f64) -> Report {
    let mut system = first_hours(&steady(1.0, &format!("{POOL} {assignments}")), 3.0);
    let step_h = f64::from(system.demand.timeline.step_s) / HOUR_S;
    for (step, load) in demand_of(&mut system).streams[0].loads.iter_mut().enumerate() {
        *load = *load * level(step as f64 * step_h);
    }
    Simulation::new(system).finish()
}

#[test]
fn a_prewarmed_replica_is_billed_from_its_order_to_its_stop() {
    let schedule =
        "autoscaler.prewarm.0.replicas=3 autoscaler.prewarm.0.from_hour=1 autoscaler.prewarm.0.to_hour=2";
    let settings = steady(1.0, &format!("{POOL} {schedule} fleet.provisioning_minutes=15"));
    let report = run(&settings, 3.0);
    let replicas =
        |hour| [at(&report, hour).billed_burst_replicas, at(&report, hour).burst_replicas].map(f64::round);
    assert_eq!([0.7, 0.8, 1.0, 2.01].map(replicas), [[0.0, 0.0], [3.0, 0.0], [3.0, 3.0], [0.0, 0.0]]);
    assert_close(bill(&settings, &report).burst, 3.0 * 1.25 * 4.0, 1e-3);
    assert_close(bill(&settings, &report).reserved, 3.0 * 4.0 * 0.65, 1e-9);
}

#[test]
fn a_schedule_may_cross_midnight_and_skip_the_weekend() {
    let schedule = "autoscaler.prewarm.0.from_hour=22 autoscaler.prewarm.0.to_hour=1 autoscaler.prewarm.0.weekdays_only=true";
    let report = run(&steady(0.01, &format!("{POOL} {schedule} fleet.provisioning_minutes=0")), 7.0 * 24.0);
    assert_close(report.burst_replica_hours, 5.0 * 3.0, 1e-3);
}

#[test]
fn burst_replicas_come_late_stay_a_while_and_drain() {
    let step_up = |hour: f64| if (1.0..2.0).contains(&hour) { 60.0 } else { 1.0 };
    let report =
        shaped("autoscaler.metric=demand autoscaler.scale_down_minutes=20 providers.0.name=API", step_up);
    assert_eq!(at(&report, 1.15).burst_replicas, 0.0);
    // 6 replicas' load at 80% use takes 7.5, of which one is reserved.
    for hour in [1.5, 2.3] {
        assert!((6.9..=8.1).contains(&at(&report, hour).burst_replicas), "{:?}", at(&report, hour));
    }
    assert_eq!((at(&report, 2.5).billed_burst_replicas, report.requests.failed), (0.0, 0));
}

#[test]
fn looking_ahead_keeps_up_with_a_ramp() {
    let ramp = |hour: f64| 5.0 + 55.0 * hour;
    let missed = |look_ahead| {
        shaped(&format!("fleet.provisioning_minutes=20 autoscaler.metric=demand autoscaler.look_ahead={look_ahead} autoscaler.target_use=0.9 providers.0.name=API"), ramp).tiers[2].completed
    };
    assert!(missed(true) * 3 < missed(false) * 2, "{} against {}", missed(true), missed(false));
}

#[test]
fn each_fault_does_what_it_says() {
    let run = |assignments: &str, faults| {
        let workload = workload(&steady(15.0, &format!("{POOL} {assignments}")));
        finished(Trial { faults, ..trial(&workload, hours(0.0, 3.0)) }.system(&workload))
    };
    let range_s = (HOUR_S, 2.0 * HOUR_S);

    let lost =
        run("fleet.reserved_replicas=4", Faults { lost_replicas: Some((1, range_s)), ..Faults::default() });
    assert_eq!([0.5, 1.5, 2.5].map(|hour| at(&lost, hour).reserved_replicas.round()), [4.0, 3.0, 4.0]);
    assert!((1..=10).contains(&lost.requests.failed) && lost.bottleneck() == Some(Cause::LostReplica));

    let none = run("", Faults { no_burst: Some((0.0, HOUR_S)), ..Faults::default() });
    assert!(at(&none, 0.9).billed_burst_replicas == 0.0 && at(&none, 1.5).burst_replicas >= 1.0);

    let api = "fleet.reserved_replicas=0 fleet.max_burst_replicas=0 providers.0.name=A providers.1.name=B";
    let outage = run(api, Faults { provider_outage: Some(range_s), ..Faults::default() });
    assert_close(outage.providers[1].load.requests, 15.0 * HOUR_S, 0.02);
}

#[test]
fn the_busiest_stretch_is_an_hour_to_a_day_around_the_peak() {
    let settings = steady(
        2.0,
        "deployment.max_batch=64 overlays.surge.day=3 overlays.surge.hour=9 overlays.surge.rise_minutes=0 overlays.surge.hold_minutes=60",
    );
    let workload = workload(&settings);
    let hours = |requests: u32| {
        let budget = Budget::of(requests.into());
        let stretch = Trial { budget, ..trial(&workload, Period::Busiest) }.system(&workload).stretch;
        [stretch.warm_up_from_s, stretch.from_s, stretch.to_s].map(|time_s| time_s / HOUR_S - 48.0)
    };
    assert_eq!(hours(1_000), [8.75, 9.0, 10.0]);
    // The surge's hour holds 36,000 requests and every other 7,200.
    assert_eq!(hours(53_000), [7.75, 8.0, 11.0]);
    assert_eq!(hours(5_000_000), [-2.75, -2.5, 21.5]);
}

#[test]
fn over_its_budget_a_trial_runs_an_equal_part_of_everything() {
    let system = "deployment.max_batch=10 fleet.reserved_replicas=40 fleet.max_burst_replicas=0 providers.0.output_per_million=1 \
                  providers.0.requests_per_minute=3000 providers.0.max_retries=0 overload.policy=fail";
    let settings = steady(500.0, system);
    let workload = workload(&settings);
    let whole = trial(&workload, hours(0.0, 0.5));
    let [full, part] =
        [whole, Trial { budget: Budget::of(230e3), ..whole }].map(|trial| finished(trial.system(&workload)));
    assert_eq!((full.fraction, part.fraction), (1.0, 0.25));
    assert!(
        warnings(&settings, &full).is_empty() && warnings(&settings, &part)[0].contains("25% of the traffic")
    );
    // A smaller pool loses a little more to chance.
    assert_close(part.missed_share, full.missed_share, 0.06);
    assert_close(bill(&settings, &part).api, bill(&settings, &full).api, 0.01);
    assert_eq!(bill(&settings, &part).reserved, bill(&settings, &full).reserved);
}

#[test]
fn a_stretch_late_in_the_month_finds_the_spend_cap_used() {
    // An hour costs $0.36, and a week gets 168 of the month's 730 hours of the cap, so that lasts 100 hours.
    let settings = steady(
        1.0,
        "fleet.reserved_replicas=0 providers.0.output_per_million=1 providers.0.spend_per_month=156.4",
    );
    let failed = |hour: f64| {
        let report = finished(system(&workload(&settings), hours(hour, hour + 1.0)));
        report.requests.failed as f64 / report.requests.offered as f64
    };
    assert_eq!((failed(10.0), failed(120.0)), (0.0, 1.0));
}
