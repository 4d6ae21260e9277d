//! Provisioned throughput in the budget: orders with a term, month by month.

use loadline::{
    engine::{
        design::Design,
        study::{answer::Answer, budget::Budget},
        verdict::Verdict,
        workload::Workload,
    },
    formats::link,
};

use crate::{
    API, NO_GPUS,
    common::assert_close,
    estimate,
    provisioned::{FULL_UNIT, offered},
    settled,
};

/// Even demand that fills 200 units in month 1.
fn even(keys: &str) -> Workload {
    offered(&[20.0; 3], &format!("{NO_GPUS} {API} @unit_step=5 @per_unit_month={} {keys}", 0.6 * FULL_UNIT))
}

fn units(budget: &Budget) -> Vec<u32> {
    budget.months().iter().map(|month| month.design.fleet.provisioned.of(0).units).collect()
}

/// Each order's first month and units.
fn orders(budget: &Budget) -> Vec<(u32, u32)> {
    budget.unit_orders().map(|order| (order.first_month, order.units.units)).collect()
}

/// Every month's units are paid for by orders that run in it.
#[track_caller]
fn assert_adds_up(Answer { budget, outcome, .. }: &Answer, held: f64) {
    let in_months: f64 = budget.months().iter().map(|month| month.bill.provisioned).sum();
    let signed: f64 = budget.unit_orders().map(|order| order.total()).sum();
    assert_close(in_months + budget.owed_after(), signed + held, 1e-9);
    assert_close(outcome.cost.per_year, budget.total(), 1e-9);
}

#[test]
fn with_no_growth_an_order_is_renewed_when_its_term_ends() {
    let answer = settled(&even("@term_months=5"));
    assert_eq!(orders(&answer.budget), [(1, 200), (6, 200), (11, 200)]);
    assert_close(answer.budget.owed_after(), 3.0 * 200.0 * 0.6 * FULL_UNIT, 1e-9);
    assert_close(answer.outcome.cost.commitment, 5.0 * 200.0 * 0.6 * FULL_UNIT, 1e-9);
    assert_adds_up(&answer, 0.0);
}

#[test]
fn the_units_follow_growth_and_a_saved_plan_and_a_link_keep_them() {
    let workload = even("@term_months=12 runway.growth_per_month=0.1");
    let answer = settled(&workload);
    for (month, units) in answer.budget.months().iter().zip(units(&answer.budget)) {
        assert_close(units.into(), 200.0 * month.level, 0.04);
        assert_close(month.bill.total(), 200.0 * month.level * 0.6 * FULL_UNIT, 0.03);
    }
    assert_adds_up(&answer, 0.0);
    let linked = link::decode(&link::encode(&answer.noted_in(&workload.scenario))).unwrap();
    assert_eq!(linked.settings.reopened(), *workload.settings());
    for scenario in [linked, answer.fixed_in(&workload.scenario)] {
        assert_eq!(orders(&settled(&Workload::new(&scenario, None)).budget), orders(&answer.budget));
    }
    let last = &answer.budget.months()[11];
    let then = workload.with_settings(answer.budget.settings_in(last, workload.settings()));
    assert_eq!(Design::fixed(&then), Some(last.design));
    assert_close(estimate(&then).cost.provisioned_per_month, last.bill.provisioned, 1e-9);
}

#[test]
fn a_years_order_under_falling_demand_is_what_is_needed_for_long_enough() {
    // At 60% of the price, a unit pays if it is full for 7.2 of its 12 months. Month 8 fills 200 × 0.9⁷ = 96.
    let answer = settled(&even("@term_months=12 runway.growth_per_month=-0.1"));
    assert!(matches!(orders(&answer.budget)[..], [(1, 90..=105)]), "{:?}", orders(&answer.budget));
    assert_eq!(answer.outcome.design.fleet.provisioned.of(0).units, units(&answer.budget)[0]);
    let monthly = settled(&even("@term_months=1 runway.growth_per_month=-0.1"));
    assert_close(units(&monthly.budget)[7].into(), 96.0, 0.06);
    assert_eq!((units(&monthly.budget)[0], monthly.budget.owed_after()), (200, 0.0));
}

#[test]
fn units_that_are_held_are_replaced_only_if_new_ones_pay() {
    let held = "@term_months=12 @held.units=300 @held.per_month=100000 @held.months_left=4";
    let answer = settled(&even(held));
    assert!(matches!(orders(&answer.budget)[..], [(5, 195..=205)]), "{:?}", orders(&answer.budget));
    assert_adds_up(&answer, 400_000.0);
    let dear = settled(&even(&format!("{held} @per_unit_month=600"))).budget;
    assert_eq!(units(&dear), [300, 300, 300, 300, 0, 0, 0, 0, 0, 0, 0, 0]);
    assert_close(dear.total(), 400_000.0 + 8.0 * 200.0 * FULL_UNIT, 1e-3);
}

#[test]
fn units_that_never_pay_are_ordered_once_growth_reaches_the_limits() {
    // The limit is twice month 1's requests, and 85% of it is passed in month 7.
    let keys =
        "@term_months=12 @per_unit_month=600 providers.0.requests_per_minute=480 runway.growth_per_month=0.1";
    let budget = settled(&even(keys)).budget;
    assert!((6..=7).contains(&orders(&budget)[0].0), "{:?}", orders(&budget));
    assert!(budget.months().iter().all(|month| month.verdict == Verdict::Meets));
    assert_close(units(&budget)[11].into(), 200.0 * libm::pow(1.1, 11.0) / 0.85 - 400.0, 0.1);
    let fixed = settled(&even(&format!("{keys} @units=0"))).budget;
    assert_eq!(fixed.months()[11].verdict, Verdict::Misses);
}

#[test]
fn once_held_units_end_no_order_is_under_the_smallest() {
    // 200 units of 400 would be full, and so cost 120% of what their tokens do.
    let answer = settled(&even("@min_units=400 @held.units=400 @held.months_left=2"));
    assert_eq!(units(&answer.budget)[..2], [400, 400]);
    assert_eq!(orders(&answer.budget), []);
}
