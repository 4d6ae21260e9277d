//! How the plan's cost is shared out.

use loadline::engine::{
    scenario::Scenario,
    study::{
        answer::sketch,
        customers::{CostShares, margins, margins_of_all},
        runner::{InTurn, finish},
    },
    workload::Workload,
};
use proptest::prelude::*;

use crate::{
    API, GPUS, PER_REPLICA, THREE_PLANS,
    common::{assert_close, seeded, settings},
    crowd, hourly, of, on, outcome, priced,
    random::Random,
    rows, workload,
};

/// So many replicas' worth of requests in the hours of each day for which something holds.
fn when(holds: fn(usize) -> bool, replicas: f64) -> impl Fn(usize) -> f64 {
    move |hour| if holds(hour % 24) { replicas * PER_REPLICA } else { 0.0 }
}

#[test]
fn the_same_tokens_cost_less_at_night_than_at_the_peak() {
    let (night, day, crowd) =
        (when(|hour| hour < 12, 1.0), when(|hour| hour >= 12, 1.0), when(|hour| hour >= 12, 3.0));
    let csv = hourly(48, &[("Night", "", &night), ("Day", "", &day), ("Crowd", "", &crowd)]);
    let found = priced(&workload(&csv, &[GPUS, "fleet = { reserved_replicas = 4, max_burst_replicas = 0 }"]));
    // One replica is busy day and night, and half of it is the night's. The day's customers share the other 3.5.
    let replica = 2.6 * 730.0;
    assert_eq!(of(&found, "Night").tokens, of(&found, "Day").tokens);
    assert_close(of(&found, "Night").cost, 0.5 * replica, 1e-6);
    assert_close(of(&found, "Day").cost, 3.5 * replica / 4.0, 1e-6);
    assert_close(found.shares.by_peak, 1.5 * replica, 1e-6);

    let on_api = priced(&workload(&csv, &[API]));
    assert_close(of(&on_api, "Night").cost, of(&on_api, "Day").cost, 1e-9);
}

#[test]
fn one_customers_spike_is_theirs_to_pay_for() {
    let (steady, spike) = (when(|_| true, 2.0), when(|hour| hour == 9, 8.0));
    let csv = hourly(48, &[("Steady", "", &steady), ("Spike", "", &spike)]);
    let found =
        priced(&workload(&csv, &[GPUS, "fleet = { reserved_replicas = 10, max_burst_replicas = 0 }"]));
    // The eight replicas idle for 23 hours. The hour that needs them is four fifths the spike's.
    assert_close(of(&found, "Spike").cost, (8.0 / 24.0 + 0.8 * 8.0 * 23.0 / 24.0) * 2.6 * 730.0, 1e-6);
}

#[test]
fn gpus_go_by_replica_time_and_not_by_tokens() {
    let mut csv = "timestamp,tenant,requests,input_tokens,output_tokens\n".to_owned();
    for time in (0..24).map(|hour| 1_777_593_600 + 3_600 * hour) {
        csv += &format!("{time},Reader,100,900000,100000\n{time},Writer,100,700000,300000\n");
    }
    // On this hardware a prompt takes no time, and with a flat load the spare replicas are nobody's peak.
    let found = priced(&workload(&csv, &[GPUS, "fleet = { reserved_replicas = 5, max_burst_replicas = 0 }"]));
    assert_close(of(&found, "Writer").cost, 0.75 * 5.0 * 2.6 * 730.0, 1e-6);
}

#[test]
fn rows_with_no_tenant_cost_what_they_use_and_pay_nothing() {
    let csv = hourly(24, &[("A", "", &|_| 100.0), ("", "", &|_| 50.0)]);
    let found =
        priced(&workload(&csv, &[API, "business.plans = [{ price_per_month = 9, is_default = true }]"]));
    assert_eq!((found.total.customers, found.total.revenue, found.plans.len()), (1.0, 9.0, 2));
    assert_close(found.plans[1].sums.cost, 50.0 * 730.0 * 0.0035, 1e-6);
}

#[test]
fn scaled_demand_is_more_customers_like_these() {
    let csv = hourly(24, &[("A", "Pro", &|_| 100.0)]);
    let [one, three] =
        ["", "demand.scale = 3"].map(|scale| priced(&workload(&csv, &[API, THREE_PLANS, scale])).total);
    assert_eq!(three.customers, 3.0);
    assert_close(three.revenue, 3.0 * one.revenue, 1e-9);
    assert_close(three.each().cost, one.cost, 1e-6);
}

#[test]
fn with_burst_gpus_an_api_and_staff_the_costs_add_up() {
    let terms = "fleet = { reserved_replicas = 2, max_burst_replicas = 2, staff_cost_per_month = 900 }
        providers = [{ input_per_million = 1, output_per_million = 4 }]
        levers.smaller_model = {}\n";
    let workload = workload(&crowd(200), &[GPUS, terms, THREE_PLANS]);
    let cost = outcome(&workload).cost;
    assert!(cost.burst_per_month > 0.0 && cost.api_per_month > 0.0 && cost.diverted_per_month > 0.0);
    assert_close(priced(&workload).customers.iter().map(|it| it.sums.cost).sum(), cost.per_month, 1e-9);
}

#[test]
fn over_several_workloads_a_customer_pays_once_and_costs_what_each_serves() {
    let mut csv = "timestamp,tenant,plan,model,requests,input_tokens,output_tokens\n".to_owned();
    for time in (0..73).map(|hour| 1_777_593_600 + 3_600 * hour) {
        csv += &format!(
            "{time},A,Pro,large,9,9000,1000\n{time},A,Pro,small,7,4000,1000\n{time},B,Pro,small,30,28000,2000\n"
        );
    }
    let dear = API.replace("= 1,", "= 10,").replace("= 4 ", "= 40 ");
    let [large, small] = [(dear.as_str(), "large"), (API, "small")]
        .map(|(api, model)| workload(&csv, &[api, THREE_PLANS, &format!("usage.models = ['{model}']")]));
    let whole = workload(&csv, &[API, THREE_PLANS]).scenario;
    let found =
        margins_of_all(&whole, &[&large, &small].map(|it| (it, CostShares::of(it, &outcome(it))))).unwrap();
    // A uses 10.95M tokens a month, of which 2.95M are overage.
    assert_close(of(&found, "A").revenue, 22.95, 1e-9);
    assert_close(of(&found, "A").cost, 65.7 + 29.2 + 2.92 + 2.92, 1e-6);
    assert_close(of(&found, "B").cost, 20.44 + 5.84, 1e-6);
    assert_close(priced(&large).total.revenue, found.total.revenue, 1e-9);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn under_any_settings_the_costs_add_up_to_the_plans(seed: u64) {
        let mut drawn = Random::new(seed).settings(12).0;
        drawn.business.plans = settings(THREE_PLANS).business.plans;
        drawn.usage = Default::default();
        drawn.demand.estimate.iter_mut().for_each(|estimate| estimate.days = 2);
        drawn.business.customers = Some(700);
        let workload = match seed % 2 {
            0 => on(&rows(&crowd(40)), drawn),
            _ => Workload::new(&Scenario { settings: drawn, profile: None }, None),
        };
        let plan = finish(sketch(&workload, None, &InTurn)).outcome;
        let found = margins(&workload, &plan).unwrap();
        prop_assert!(found.customers.iter().all(|it| it.sums.cost >= 0.0 && it.sums.margin().is_finite()));
        // With demand scaled to nothing there is nobody to bear it.
        let borne = if found.total.customers > 0.0 { plan.cost.per_month } else { 0.0 };
        assert_close(found.total.cost, borne, 1e-6);
    }
}
