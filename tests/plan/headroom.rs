//! Alerts, episodes and the runway.

use loadline::{
    engine::{
        design::Design,
        study::{
            growth::Growth,
            headroom::{self, Alert, Resource, Severity},
            limits::{Traffic, limits},
            runway::runway,
        },
        workload::Workload,
    },
    explain,
};

use crate::{API, NO_GPUS, common::assert_close, hourly, settled};

fn on_ten_gpus(need: &[f64], keys: &str) -> Workload {
    hourly(need, &format!("fleet.reserved_replicas=4 fleet.max_burst_replicas=6 {keys}"))
}

fn ceiling(workload: &Workload) -> Option<Resource> {
    headroom::ceiling(workload, Design::fixed(workload).unwrap().fleet)
}

fn resources(workload: &Workload) -> Vec<Resource> {
    let answer = settled(workload);
    headroom::resources(workload, answer.outcome.design.fleet, &answer.overflow)
}

fn alerts(workload: &Workload) -> Vec<Alert> {
    headroom::alerts(workload, &resources(workload))
}

#[test]
fn alerts_are_raised_at_fifty_seventy_and_eighty_five_percent() {
    let severity = |need: f64| alerts(&on_ten_gpus(&[need; 24], "")).first().map(|alert| alert.severity);
    let (watch, order, urgent) = (Some(Severity::Watch), Some(Severity::Order), Some(Severity::Urgent));
    assert_eq!([4.9, 5.0, 6.9, 7.0, 8.4, 8.5].map(severity), [None, watch, watch, order, order, urgent]);
    assert_eq!(alerts(&on_ten_gpus(&[4.9; 24], "alerts.urgent_level=0.4"))[0].severity, Severity::Urgent);
}

#[test]
fn today_is_the_p95_window_of_the_last_fortnight() {
    // 16 of the last 336 hours are the 4.8% above P95.
    let need = [[9.9; 100].as_slice(), &[3.0; 320], &[9.0; 16]].concat();
    let ceiling = ceiling(&on_ten_gpus(&need, "")).unwrap();
    assert_close(ceiling.today, 0.3, 1e-9);
    assert_close(ceiling.peak, 0.99, 1e-9);
}

#[test]
fn the_ceiling_holds_the_providers_limits_and_the_gateway() {
    let keys = format!(
        "{API} providers.0.requests_per_minute=120 router.use_threshold=1 autoscaler.scale_down_minutes=600"
    );
    let workload = on_ten_gpus(&[15.0; 24], &keys);
    let found = resources(&workload);
    let names: Vec<String> =
        found.iter().map(|found| explain::headroom::name(workload.settings(), found.kind)).collect();
    assert_eq!(names, ["Whole plan", "GPUs", "API: requests a minute"]);
    assert_close(found[0].today, 0.75, 1e-9);
    assert_close(found[1].today, 1.5, 1e-9);
    // The limit is ten replicas' work, and the GPUs leave it five.
    assert_close(found[2].today, 0.5, 0.03);
    assert_close(
        ceiling(&on_ten_gpus(&[12.0; 4], &format!("{API} gateway.requests_per_s=3"))).unwrap().today,
        0.8,
        1e-9,
    );
    assert_eq!(ceiling(&on_ten_gpus(&[12.0; 4], API)), None);
}

#[test]
fn an_episode_must_last_the_minimum_duration_at_its_level() {
    let workload = on_ten_gpus(&[1.0, 9.0, 1.0, 6.0, 7.5, 9.5, 6.0, 1.0], "alerts.min_duration_minutes=120");
    let episodes = headroom::episodes(&workload, &ceiling(&workload).unwrap());
    let found: Vec<_> = episodes
        .iter()
        .map(|episode| (episode.from_s / 3600.0, episode.to_s / 3600.0, episode.severity))
        .collect();
    assert_eq!(found, [(3.0, 7.0, Severity::Order)]);
}

fn growth(need: impl Fn(f64) -> f64, weeks: u32) -> Growth {
    runway(&on_ten_gpus(&(0..weeks * 168).map(|hour| need(hour.into())).collect::<Vec<_>>(), ""), None).growth
}

#[test]
fn growth_is_fitted_through_the_shape_of_the_week() {
    let weekday = |hour: f64| if hour % 168.0 < 120.0 { 1.0 } else { 0.2 };
    let [low, fitted, high] = growth(|hour| weekday(hour) * libm::pow(1.1, hour / 730.0), 8).rates().unwrap();
    [low, fitted, high].into_iter().for_each(|rate| assert_close(rate, 0.1, 1e-6));
}

#[test]
fn no_trend_is_claimed_from_three_weeks_or_from_noise() {
    assert_eq!(growth(|hour| 1.0 + hour, 3), Growth::TooLittleHistory);
    assert!(matches!(
        growth(|hour| [1.0, 1.4, 0.9, 1.3, 1.1][(hour / 168.0) as usize], 5),
        Growth::Unclear { .. }
    ));
    assert!(matches!(growth(|_| 1.0, 6), Growth::Unclear { .. }));
}

#[test]
fn doubling_each_month_from_a_quarter_runs_out_in_two() {
    let workload = on_ten_gpus(&[2.5; 24], "runway.growth_per_month=1 runway.lead_time_days=20");
    let runway = runway(&workload, ceiling(&workload).as_ref());
    let month_days = 730.0 / 24.0;
    assert_close(runway.crossings[0].in_days.unwrap(), month_days, 1e-9);
    assert_close(runway.runs_out().unwrap().order_in_days.unwrap(), 2.0 * month_days - 20.0, 1e-9);
}

#[test]
fn full_gpus_call_for_no_urgent_order_while_an_api_stands_behind_them() {
    let action =
        |keys: &str| explain::headroom::action(&alerts(&on_ten_gpus(&[9.0; 24], keys)).pop().unwrap());
    assert_eq!(action(""), explain::headroom::action_at(Severity::Urgent));
    assert!(
        action(&format!("{API} providers.0.requests_per_minute=1200"))
            .starts_with("The API takes what is over")
    );
}

#[test]
fn a_tier_runs_out_on_one_date_in_the_limits_and_in_the_runway() {
    // Two replicas' load, on a limit of eight replicas' work, and behind eight more.
    for (fleet, months) in [(NO_GPUS, 2.0), ("fleet.reserved_replicas=8 fleet.max_burst_replicas=0", 3.0)] {
        let keys = format!(
            "{fleet} {API} providers.0.requests_per_minute=96 runway.growth_per_month=1 demand.burst.preset=code"
        );
        let workload = hourly(&[2.0; 24], &keys);
        let limits = limits(&workload, &settled(&workload), Traffic::Planned { provider: 0 });
        let by_runway = runway(&workload, ceiling(&workload).as_ref()).runs_out().unwrap().in_days;
        assert_close(by_runway.unwrap(), months * 730.0 / 24.0, 1e-9);
        assert_eq!(limits.days_until_outgrown(&workload, &limits.fit), by_runway);
    }
}
