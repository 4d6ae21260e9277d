//! The budget: growth, contracts, offers and the schedule.

use loadline::engine::{
    scenario::Settings,
    study::{
        budget::{Budget, Signing, outlook},
        growth::Projection,
        other_hardware::other_hardware,
        runner::{InTurn, finish},
    },
    verdict::Verdict,
};
use serde_json::{Value, json};

use crate::{
    API, NO_GPUS,
    common::{self, assert_close, loadline, loadline_json},
    hourly, settled,
};

/// A day that needs 4 replicas, and 10 for its six busiest hours.
fn day() -> Vec<f64> {
    (0..24).map(|hour| if (10..16).contains(&hour) { 10.0 } else { 4.0 }).collect()
}

fn budget(keys: &str) -> Budget {
    settled(&hourly(&day(), keys)).budget
}

fn offer(index: usize, name: &str, months: u32, price: f64) -> String {
    format!("offers.{index}.name={name} offers.{index}.months={months} offers.{index}.per_gpu_hour={price}")
}

/// Month, offer and GPUs.
fn orders(budget: &Budget) -> Vec<(u32, &str, u64)> {
    budget.orders().iter().map(|it| (it.contract.first_month, it.offer.as_str(), it.contract.gpus)).collect()
}

const HELD: &str = "held.0.gpus=30 held.0.per_gpu_hour=3 held.0.months_left=4";

#[test]
fn flat_demand_and_one_offer_is_the_plan_twelve_times() {
    let plain = settled(&hourly(&day(), API));
    let quoted = settled(&hourly(&day(), &format!("{API} {}", offer(0, "Year", 12, 2.6))));
    for answer in [&plain, &quoted] {
        assert_eq!(answer.outcome.design, plain.outcome.design);
        assert_eq!(answer.budget.orders().len(), 1);
        assert_eq!(answer.budget.orders()[0].contract.gpus, plain.outcome.design.fleet.reserved_gpus);
        assert_close(answer.outcome.cost.per_year, 12.0 * plain.outcome.cost.per_month, 1e-12);
        assert_eq!(answer.budget.owed_after(), 0.0);
    }
}

#[test]
fn on_an_api_the_months_follow_the_growth_and_the_steps() {
    let keys = "runway.growth_per_month=0.1 runway.steps.0.month=5 runway.steps.0.adds=0.5 budget.months=6";
    let answer = settled(&hourly(&[2.0; 24], &format!("{API} {NO_GPUS} {keys}")));
    let on_paper = |month: i32| {
        2.0 * 7.2 * 730.0 * libm::pow(1.1, f64::from(month - 1)) * if month >= 5 { 1.5 } else { 1.0 }
    };
    assert_eq!(answer.budget.months().len(), 6);
    for (month, found) in (1..).zip(answer.budget.months()) {
        assert_close(found.bill.total(), on_paper(month), 0.01);
    }
    assert_close(answer.budget.total(), (1..=6).map(on_paper).sum(), 0.01);
    assert_close(answer.outcome.cost.per_year, (1..=12).map(on_paper).sum(), 0.01);
}

#[test]
fn growth_that_is_in_the_demand_already_does_not_count_again() {
    let ahead = "runway.growth_per_month=0.1 overlays.growth.per_month=0.1 overlays.growth.months=6";
    let future = Projection::expected(&hourly(&day(), ahead));
    assert_close(future.level(7), 1.0, 1e-9);
    assert_close(future.level(9), 1.21, 1e-9);
    let arrival = "overlays.new_customer.share_of_demand=1 overlays.new_customer.day=22";
    assert_eq!(Projection::expected(&hourly(&[3.0; 6 * 168], arrival)).level(12), 1.0);
}

#[test]
fn held_gpus_are_paid_for_unused_and_their_end_is_a_decision() {
    let answer = settled(&hourly(&day(), HELD));
    let (alone, months) = (settled(&hourly(&day(), "")).outcome, answer.budget.months());
    assert_close(answer.outcome.cost.per_month, 30.0 * 3.0 * 730.0, 1e-12);
    assert!(
        months[..4].iter().all(|month| month.reserved_gpus == 30 && month.bill.total() == 30.0 * 3.0 * 730.0)
    );
    assert_eq!((answer.outcome.cost.commitment, orders(&answer.budget)[0].0), (0.0, 5));
    assert_close(months[4].bill.total(), alone.cost.per_month, 0.05);
    assert_eq!(months[4].verdict, Verdict::Meets);
}

#[test]
fn an_order_is_judged_over_its_whole_term() {
    let offers =
        format!("fleet.max_burst_replicas=0 {} {}", offer(0, "Month", 1, 3.0), offer(1, "Years", 36, 2.0));
    let lasting = budget(&format!("{offers} budget.months=3"));
    let [(1, "Years", gpus)] = orders(&lasting)[..] else { panic!("{:?}", orders(&lasting)) };
    assert_close(lasting.owed_after(), gpus as f64 * 2.0 * 730.0 * 33.0, 1e-12);
    // Of 10 GPUs, at most 10 × 0.85^24 are still needed after the two years in which the long term pays for itself.
    let fading = budget(&format!("{offers} budget.months=3 runway.growth_per_month=-0.15"));
    let long: u64 = orders(&fading).iter().filter(|order| order.1 == "Years").map(|order| order.2).sum();
    assert!(long <= 2, "{:?}", orders(&fading));
    assert!(fading.months().iter().all(|month| month.verdict == Verdict::Meets));
}

#[test]
fn orders_keep_to_their_terms_and_a_worse_offer_is_never_taken() {
    let terms = "offers.0.min_gpus=8 offers.0.gpus_per_node=4 offers.0.prepaid_share=0.25 offers.1.min_gpus=8 offers.1.gpus_per_node=4";
    let found = budget(&format!(
        "runway.growth_per_month=0.15 {} {} {terms}",
        offer(0, "Good", 12, 2.0),
        offer(1, "Worse", 12, 2.1)
    ));
    assert!(orders(&found).len() > 1);
    assert!(orders(&found).iter().all(|(_, offer, gpus)| *offer == "Good" && *gpus >= 8 && gpus % 4 == 0));
    for month in found.months() {
        let signed: u64 =
            orders(&found).iter().filter(|order| order.0 <= month.month).map(|order| order.2).sum();
        assert_eq!((month.reserved_gpus, month.design.fleet.reserved_gpus), (signed, signed));
        assert_close(month.bill.reserved, signed as f64 * 2.0 * 730.0, 1e-12);
    }
    // A quarter of twelve months is paid at the start, so the first month's bill is 2.75 months higher.
    let first = found.months()[0];
    assert_close(first.cash - first.bill.total(), 2.75 * first.bill.reserved, 1e-9);
}

#[test]
fn months_that_no_offer_can_reach_are_named() {
    let keys = "held.0.gpus=16 held.0.per_gpu_hour=2 held.0.months_left=24 fleet.max_burst_replicas=0 runway.growth_per_month=0.3 runway.lead_time_days=30";
    let workload =
        hourly(&day(), &format!("{keys} {} offers.0.lead_time_days=200", offer(0, "Slow", 12, 2.0)));
    let found = settled(&workload).budget;
    // 170 days after month 1 begins is in month 6, and month 3 needs 16.9 replicas.
    let missed: Vec<u32> =
        found.months().iter().filter(|it| it.verdict == Verdict::Misses).map(|it| it.month).collect();
    assert_eq!((orders(&found)[0].0, &missed[missed.len() - 4..]), (7, &[3, 4, 5, 6][..]));
    let warning = loadline::explain::budget::warnings(workload.settings(), &found).concat();
    assert!(warning.contains("to 6. In month 6") && warning.contains("before month 7"), "{warning}");
}

#[test]
fn the_schedule_beats_signing_everything_or_nothing() {
    let workload = hourly(&day(), "runway.growth_per_month=0.1");
    let answer = settled(&workload);
    let found = finish(outlook(&answer.evaluator(&workload), &answer.outcome, &answer.budget, &InTurn));
    let [own, everything, nothing] = &found.ways[..] else { panic!() };
    assert_eq!(
        (own.signing, everything.gpus_now),
        (Signing::AsScheduled, answer.budget.months()[11].reserved_gpus)
    );
    assert_close(own.cases[1].total.unwrap(), answer.budget.total(), 1e-9);
    for other in [everything, nothing] {
        assert!(other.cases[1].total.is_none_or(|total| total > answer.budget.total()));
    }
    assert!(everything.cases[0].stranded > own.cases[0].stranded && own.cases[0].stranded > 0.0);
    assert_eq!(nothing.cases[0].stranded, 0.0);
}

#[test]
fn an_offer_for_other_hardware_is_planned_apart() {
    let fast = "offers.1.deployment.flat.output_tokens_per_s=400";
    let keys = format!(
        "fleet.max_burst_replicas=0 {} {} {fast}",
        offer(0, "Own", 12, 2.0),
        offer(1, "Fast", 12, 1.0)
    );
    let workload = hourly(&day(), &keys);
    assert!(orders(&settled(&workload).budget).iter().all(|order| order.1 == "Own"));
    let [other] = &finish(other_hardware(&workload, &InTurn))[..] else { panic!() };
    let as_own = budget(&format!(
        "fleet.max_burst_replicas=0 deployment.flat.output_tokens_per_s=400 {}",
        offer(0, "Fast", 12, 1.0)
    ));
    assert_eq!(other.total(), as_own.total());
}

#[test]
fn each_month_of_a_saved_plan_holds_in_simulation_on_another_seed() {
    let folder = tempfile::tempdir().unwrap();
    let [saved, csv] = ["plan.toml", "budget.csv"].map(|name| folder.path().join(name).display().to_string());
    let keys = format!(
        "demand.estimate.days=3 demand.scale=0.3 runway.growth_per_month=0.1 held.0.gpus=2 held.0.per_gpu_hour=3 held.0.months_left=4 {} {}",
        offer(0, "Year", 12, 2.2),
        offer(1, "Quarter", 3, 3.0)
    );
    let sets = keys.split_whitespace().flat_map(|key| ["--set", key]);
    let plan = loadline_json(["plan", "--save", &saved, "--budget", &csv].into_iter().chain(sets));
    let months = plan["budget"]["months"].as_array().unwrap();
    let cost = |month: &Value| month["cost"].as_f64().unwrap();
    assert_close(months.iter().map(cost).sum(), plan["budget"]["total"].as_f64().unwrap(), 1e-12);
    assert_eq!(
        (&plan["budget"]["total"], &months[0]["cost"]),
        (&plan["cost"]["per_year"], &plan["cost"]["per_month"])
    );
    for month in [1, 6, 12] {
        let run = loadline_json(["simulate", &saved, "--month", &month.to_string(), "--set", "seed=7"]);
        assert_eq!(run["meets_target"], true, "month {month}");
        assert_close(run["cost_per_month"]["total"].as_f64().unwrap(), cost(&months[month - 1]), 0.05);
    }
    let link = String::from_utf8(loadline(["link", &saved]).stdout).unwrap();
    assert_eq!(loadline_json(["plan", link.trim()])["budget"]["orders"], plan["budget"]["orders"]);
    let rows: Vec<_> = csv::Reader::from_path(&csv).unwrap().into_records().map(Result::unwrap).collect();
    assert_close(
        rows.iter().map(|row| row[9].parse::<f64>().unwrap()).sum(),
        months.iter().map(cost).sum(),
        1e-6,
    );
    assert_eq!(loadline(["simulate", &saved, "--month", "13"]).status.code(), Some(1));
}

#[test]
fn a_bad_contract_names_its_key() {
    let cases = [
        (json!({ "offers": [{ "months": -3, "per_gpu_hour": 2 }] }), "offers.0.months"),
        (json!({ "offers": [{ "months": 12 }] }), "offers.0.per_gpu_hour"),
        (json!({ "offers": [{ "per_gpu_hour": 2, "preset": "abacus" }] }), "offers.0.preset"),
        (
            json!({ "offers": [{ "name": "A", "per_gpu_hour": 2 }, { "name": "A", "per_gpu_hour": 3 }] }),
            "offers.1.name",
        ),
        (json!({ "held": [{ "gpus": 8, "months_left": 3 }] }), "held.0.per_gpu_hour"),
        (json!({ "budget": { "orders": [{ "offer": "Gone", "gpus": 8 }] } }), "budget.orders.0.offer"),
        (json!({ "fleet": { "spot": { "per_gpu_hour": 1 } } }), "fleet.spot.interruptions_per_hour"),
        (
            json!({ "runway": { "growth_per_month": 0.5 }, "budget": { "months": 36 } }),
            "runway.growth_per_month",
        ),
    ];
    for (document, key) in cases {
        assert_eq!(Settings::from_document(document).unwrap_err().key, key);
    }
    // 11^3 is the last power under 10,000.
    assert_eq!(common::settings("version = 1\nrunway.growth_per_month = 10").budget.months, 4);
}
