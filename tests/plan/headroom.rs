//! Alerts, episodes and the runway.

use loadline::engine::plan::{Growth, Plan, Severity};

use crate::{API, common::assert_close, plan};

fn on_ten_gpus(need: &[f64], more: &[&str]) -> Plan {
    plan(need, &[&["fleet.reserved_replicas=4", "fleet.max_burst_replicas=6"], more].concat())
}

#[test]
fn alerts_are_raised_at_fifty_seventy_and_eighty_five_percent() {
    let severity = |need: f64| on_ten_gpus(&[need; 24], &[]).alerts().first().map(|alert| alert.severity);
    let (watch, order, urgent) = (Some(Severity::Watch), Some(Severity::Order), Some(Severity::Urgent));
    assert_eq!([4.9, 5.0, 6.9, 7.0, 8.4, 8.5].map(severity), [None, watch, watch, order, order, urgent]);
    assert_eq!(on_ten_gpus(&[4.9; 24], &["alerts.urgent_level=0.4"]).alerts()[0].severity, Severity::Urgent);
}

#[test]
fn today_is_the_p95_window_of_the_last_fortnight() {
    // 16 of the last 336 hours are the 4.8% above P95.
    let need = [[9.9; 100].as_slice(), &[3.0; 320], &[9.0; 16]].concat();
    let ceiling = on_ten_gpus(&need, &[]).ceiling().unwrap();
    assert_close(ceiling.today, 0.3, 1e-9);
    assert_close(ceiling.peak, 0.99, 1e-9);
}

#[test]
fn the_ceiling_holds_the_providers_limits_and_the_gateway() {
    let limited = [API, "providers.0.requests_per_minute=120"];
    let today = |plan: Plan| {
        plan.resources()
            .into_iter()
            .map(|resource| (resource.name, (resource.today * 1e3).round()))
            .collect::<Vec<_>>()
    };
    let named =
        |uses: &[(&str, f64)]| uses.iter().map(|(name, used)| (name.to_string(), *used)).collect::<Vec<_>>();
    assert_eq!(
        today(on_ten_gpus(&[12.0; 4], &limited)),
        named(&[("Whole plan", 600.0), ("GPUs", 1200.0), ("API: requests a minute", 200.0)])
    );
    assert_close(
        on_ten_gpus(&[12.0; 4], &[API, "gateway.requests_per_s=3"]).ceiling().unwrap().today,
        0.8,
        1e-9,
    );
    assert_eq!(on_ten_gpus(&[12.0; 4], &[API]).ceiling(), None);
}

#[test]
fn an_episode_must_last_the_minimum_duration_at_its_level() {
    let plan = on_ten_gpus(&[1.0, 9.0, 1.0, 6.0, 7.5, 9.5, 6.0, 1.0], &["alerts.min_duration_minutes=120"]);
    let episodes = plan.episodes(&plan.ceiling().unwrap());
    let found: Vec<_> = episodes
        .iter()
        .map(|episode| (episode.from_s / 3600.0, episode.to_s / 3600.0, episode.severity))
        .collect();
    assert_eq!(found, [(3.0, 7.0, Severity::Order)]);
}

fn growth(need: impl Fn(f64) -> f64, weeks: u32) -> Growth {
    on_ten_gpus(&(0..weeks * 168).map(|hour| need(hour.into())).collect::<Vec<_>>(), &[]).runway(None).growth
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
    let plan = on_ten_gpus(&[2.5; 24], &["runway.growth_per_month=1", "runway.lead_time_days=20"]);
    let runway = plan.runway(plan.ceiling().as_ref());
    let month_days = 730.0 / 24.0;
    assert_close(runway.crossings[0].in_days.unwrap(), month_days, 1e-9);
    assert_close(runway.runs_out().unwrap().order_in_days.unwrap(), 2.0 * month_days - 20.0, 1e-9);
}

#[test]
fn full_gpus_call_for_no_urgent_order_while_an_api_stands_behind_them() {
    let action = |more: &[&str]| on_ten_gpus(&[9.0; 24], more).alerts().pop().unwrap().action;
    assert_eq!(action(&[]), Severity::Urgent.action());
    assert!(action(&[API, "providers.0.requests_per_minute=1200"]).starts_with("The API takes what is over"));
}
