//! The estimate's search, and what is set beside its answer.

use loadline::engine::plan::{FleetSize, Plan, Sensitivity};
use proptest::prelude::*;

use crate::{
    API,
    common::{assert_close, seeded},
    hourly, plan,
};

fn brute_force_cost(plan: &Plan) -> f64 {
    let most = plan.tiers.ample_replicas();
    let levels: Vec<_> = (0..=most).map(|replicas| plan.tiers.level(replicas)).collect();
    let fleets = (0..=most).flat_map(|reserved| (reserved..=most).map(move |total| (reserved, total)));
    let outcomes = fleets.map(|(reserved, total)| {
        let fleet = FleetSize::up_to(&plan.settings, reserved, total);
        plan.tiers.between(fleet, &levels[reserved as usize], &levels[total as usize])
    });
    outcomes
        .filter(|outcome| plan.tiers.passes(outcome))
        .map(|outcome| outcome.cost.per_month)
        .fold(f64::MAX, f64::min)
}

fn random_plan(peak: f64) -> impl Strategy<Value = Plan> {
    let need = prop::collection::vec(0.0..1.0_f64, 12..72);
    (need, 0.05..0.7, 0..20, 0.0..0.5, prop::option::of((2.0..40.0, 0.0..12.0 * peak))).prop_map(
        move |(need, discount, minutes, variation, api)| {
            let mut keys = vec![
                format!("fleet.reserved_discount={discount}"),
                format!("fleet.provisioning_minutes={minutes}"),
                format!("demand.burst.variation={variation}"),
            ];
            keys.extend(api.into_iter().flat_map(|(price, limit)| {
                [
                    format!("providers.0.output_per_million={price}"),
                    format!("providers.0.requests_per_minute={limit}"),
                ]
            }));
            let need: Vec<f64> = need.iter().map(|share| share * share * peak).collect();
            plan(&need, &keys.iter().map(String::as_str).collect::<Vec<_>>())
        },
    )
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn on_small_fleets_the_search_equals_brute_force(plan in random_plan(16.0)) {
        assert_close(plan.tiers.commitments().best.unwrap().cost.per_month, brute_force_cost(&plan), 1e-9);
    }

    #[test]
    fn on_large_fleets_it_comes_within_a_hundredth(plan in random_plan(120.0)) {
        assert_close(plan.tiers.commitments().best.unwrap().cost.per_month, brute_force_cost(&plan), 0.01);
    }

    #[test]
    fn with_instant_provisioning_the_best_commitment_is_the_discounts_quantile(
        mut need in prop::collection::vec(0.0..500.0_f64, 20..200),
        discount in 0.05..0.7_f64,
    ) {
        let plan = plan(&need, &["fleet.provisioning_minutes=0", &format!("fleet.reserved_discount={discount}")]);
        need.sort_by(f64::total_cmp);
        let quantile = need[(discount * need.len() as f64).ceil() as usize - 1].ceil();
        prop_assert_eq!(f64::from(plan.tiers.commitments().best.unwrap().fleet.reserved_replicas), quantile);
    }
}

#[test]
fn a_cheap_api_means_no_gpus_at_all() {
    let plan = plan(&[2.0, 5.0, 9.0], &["providers.0.output_per_million=1"]);
    assert_eq!(plan.tiers.commitments().best.unwrap().fleet.max_gpus, 0);
    let sourcing = plan.sourcing();
    assert!(sourcing.verdict().starts_with("All API"), "{}", sourcing.verdict());
    assert_eq!(sourcing.break_even_tokens_per_month, None);
}

#[test]
fn break_even_is_where_the_api_costs_as_much_as_staff_and_gpus() {
    // A replica's work costs $7.20 an hour on the API and $2.60 reserved, so 100 of them save $335,800 a month.
    let sourcing = plan(&[10.0; 24], &[API, "fleet.staff_cost_per_month=335800"]).sourcing();
    assert_close(sourcing.break_even_tokens_per_month.unwrap(), 100.0 * 720.0 * 1500.0 * 730.0, 0.02);
    let costs: Vec<f64> = sourcing.options.iter().map(|option| option.outcome.cost.per_month).collect();
    for (found, expected) in costs.into_iter().zip([52_560.0, 365_000.0, 354_780.0]) {
        assert_close(found, expected, 1e-9);
    }
}

#[test]
fn a_quota_that_cannot_carry_the_load_is_named() {
    let sourcing = plan(&[10.0; 24], &[API, "providers.0.requests_per_minute=30"]).sourcing();
    assert!(sourcing.quota_warning.unwrap().contains("75%"));
    assert!(!sourcing.options[0].meets_target);
}

#[test]
fn rules_of_thumb_keep_their_own_arithmetic() {
    let rules = plan(&[2.0, 4.0, 6.0, 28.0], &[]).rules_of_thumb();
    let gpus =
        |start: &str| rules.iter().find(|rule| rule.name.starts_with(start)).unwrap().outcome.fleet.max_gpus;
    let names = ["Mean load, no", "Mean load × 1.25", "Mean × 3", "Mean × 5", "Hold 3", "Every margin"];
    assert_eq!(names.map(gpus), [10, 13, 36, 65, 84, 305]);
}

#[test]
fn regret_is_the_price_of_idle_or_missing_commitment() {
    let regrets = plan(&[8.0; 24], &[]).regrets();
    let planned = regrets.iter().find(|regret| regret.name == "This plan").unwrap();
    // Idle GPUs cost $2.60 an hour, and those that could have been reserved $1.40 too much.
    let expected = [4.0 * 2.6, 2.0 * 2.6, 0.0, 4.0 * 1.4, 8.0 * 1.4];
    for (found, per_hour) in planned.regret_per_year.into_iter().zip(expected) {
        assert!((found - per_hour * 8760.0).abs() < 1e-6, "{found}");
    }
}

#[test]
fn cost_follows_demand_and_price_in_proportion_and_throughput_inversely() {
    let scenario = hourly(&[600.0; 4], &[]);
    let cost = Plan::estimate(&scenario).cost.per_year;
    let ranked = Sensitivity::rank(scenario.sensitivities(cost));
    assert_eq!(ranked[0].input, "GPU throughput");
    assert_close(ranked[0].change_per_year.0, 0.25 * cost, 1e-9);
    for input in ["Demand", "GPU price"] {
        assert_close(
            ranked.iter().find(|found| found.input == input).unwrap().change_per_year.1,
            0.2 * cost,
            1e-9,
        );
    }
}

#[test]
fn a_backtest_never_sees_the_last_third() {
    let backtest = plan(&[[4.0; 16].as_slice(), &[8.0; 8]].concat(), &[]).backtest().unwrap();
    assert_eq!(
        (backtest.expected.fleet.max_gpus, backtest.hindsight.fleet.max_gpus, backtest.held),
        (4, 8, false)
    );
    assert_close(backtest.actual.missed_share, 0.5, 1e-9);
    assert_eq!(plan(&[1.0; 5], &[]).backtest(), None);
}
