//! Pools of GPUs, and accounts at a provider.

use std::sync::Arc;

use loadline::{
    engine::{split::Split, workload::Workload},
    formats::scenario_file,
};

use crate::{APART, Folder, HARDWARE, assert_warns, common::assert_close, day_and_night, number};

fn pooled(list: &str) -> String {
    list.replace("[[workloads]]", "[[workloads]]\npool = 'Shared'")
}

#[test]
fn on_one_pool_opposite_peaks_need_fewer_gpus_than_apart() {
    let top = format!("{HARDWARE}fleet.max_burst_replicas = 0\n");
    let folder = Folder::with(&[
        ("usage.csv", &day_and_night(3_600)),
        ("apart.toml", &format!("{top}{APART}")),
        ("pool.toml", &format!("{top}{}", pooled(APART))),
        ("one.toml", &top),
    ]);
    let [apart, pool, one] =
        ["apart", "pool", "one"].map(|name| folder.json(&format!("plan {name}.toml --usage usage.csv")));
    // Each peak keeps 5 replicas busy, and together they never need more than 5.5.
    assert!(number(&apart, "/fleet/max_gpus") > 10.0);
    assert!(number(&pool, "/fleet/max_gpus") < 0.7 * number(&apart, "/fleet/max_gpus"));
    assert_eq!([&pool["fleet"], &pool["cost"]], [&one["fleet"], &one["cost"]]);
    assert_close(number(&pool, "/workloads/0/cost/per_month"), number(&pool, "/cost/per_month") / 2.0, 1e-9);
    let alone: f64 =
        ["0", "1"].iter().map(|index| number(&pool, &format!("/pools/0/apart/{index}/cost/per_month"))).sum();
    assert_close(number(&pool, "/pools/0/saving_per_month"), alone - number(&pool, "/cost/per_month"), 1e-9);
}

#[test]
fn a_pool_adds_up_demands_that_are_scaled_apart_or_estimated_under_the_strictest_target() {
    let more = "demand.scale = 3\ntarget.ttft_ms = 900\n[[workloads]]\nname = 'New'\n\
                demand.quick = { requests = 50, per = 'hour', input_tokens = 1000, output_tokens = 500 }";
    let scenario = format!(
        "{HARDWARE}fleet = {{ reserved_replicas = 9, max_burst_replicas = 0 }}\n{}",
        pooled(&format!("{APART}{more}"))
    );
    let folder = Folder::with(&[("usage.csv", &day_and_night(100)), ("plan.toml", &scenario)]);
    folder.json("link plan.toml --usage usage.csv --save saved.toml");
    let split = Split::of(Arc::new(scenario_file::parse("saved.toml", &folder.read("saved.toml")).unwrap()));
    let [pool] = &split.units[..] else { panic!("one pool") };
    let requests: Vec<f64> =
        Workload::new(&pool.scenario, None).windows.loads.iter().map(|load| load.requests).collect();
    assert_close(requests[0], 100.0 + 3.0 * 10.0 + 50.0, 1e-9);
    assert_close(requests[47], 10.0 + 3.0 * 100.0 + 50.0, 1e-9);
    assert_eq!((requests.len(), pool.scenario.settings.target.ttft_ms), (48, 900.0));
}

/// Each model asks for 600 requests a minute in its busy half of the day.
fn on_one_account(usage: &str, list: &str) -> serde_json::Value {
    let scenario = format!(
        "{HARDWARE}fleet = {{ reserved_replicas = 0, max_burst_replicas = 0 }}\n\
         providers = [{{ account = 'org', output_per_million = 1, requests_per_minute = 1000, max_retries = 0 }}]\n{list}"
    );
    Folder::with(&[("usage.csv", usage), ("plan.toml", &scenario)]).json("plan plan.toml --usage usage.csv")
}

#[test]
fn an_account_is_shared_in_time() {
    let opposite = day_and_night(36_000);
    let json = on_one_account(&opposite, APART);
    assert_eq!(json["meets_target"], true);
    assert_close(number(&json, "/accounts/0/peak_use"), 0.66, 1e-9);
    assert_close(number(&json, "/accounts/0/sum_of_peaks"), 1.2, 1e-9);
    assert_close(number(&json, "/ceiling_use"), 0.66, 1e-6);

    // With both busy at once, they lose what one stream of both would: about 200 of 1,200 in the busy half.
    let day: Vec<&str> = opposite.lines().filter(|line| !line.contains("night")).collect();
    let together = format!("{}\n{}", day.join("\n"), day[1..].join("\n").replace("day", "night"));
    let json = on_one_account(&together, APART);
    assert_eq!(json["meets_target"], false);
    assert_close(
        number(&json, "/shares/unserved"),
        number(&on_one_account(&together, ""), "/shares/unserved"),
        0.03,
    );
}

/// A request of [`day_and_night`] costs $0.002 here.
const API_ALONE: &str = "fleet = { reserved_replicas = 0, max_burst_replicas = 0 }
    providers = [{ input_per_million = 1, output_per_million = 2 }]\n";

#[test]
fn in_a_pool_of_workloads_that_are_scaled_apart_each_customer_costs_their_own() {
    let rows = day_and_night(100).replace(",day,", ",day,A,").replace(",night,", ",night,B,");
    let plans = "business.plans = [{ name = 'Pro', price_per_month = 1000, is_default = true }]\n";
    let scenario = format!("{HARDWARE}{API_ALONE}{plans}{}demand.scale = 3", pooled(APART));
    let folder =
        Folder::with(&[("usage.csv", &rows.replace("model", "model,tenant")), ("plan.toml", &scenario)]);
    let json = folder.json("plan plan.toml --usage usage.csv");
    assert_eq!([&json["customers"][0]["name"], &json["customers"][1]["name"]], ["B", "A"]);
    assert_close(number(&json, "/customers/0/cost"), 3.0 * 55.0 * 730.0 * 0.002, 0.005);
    assert_close(number(&json, "/customers/1/cost"), 55.0 * 730.0 * 0.002, 0.005);
    assert_close(number(&json, "/roi/arr"), 12.0 * 2_000.0, 1e-9);
}

#[test]
fn a_pool_of_estimates_keeps_its_customers_and_their_rate_limits() {
    let top = "business = { customers = 100, plans = [{ name = 'Pro', price_per_month = 10, tokens_per_minute = 50 }] }
        demand = { scale = 2, burst.preset = 'steady', quick = { requests = 1000, per = 'hour', input_tokens = 1000, output_tokens = 500 } }\n";
    let list = pooled("[[workloads]]\nname = 'a'\n[[workloads]]\nname = 'b'\n");
    let json = Folder::with(&[("plan.toml", &format!("{API_ALONE}{top}{list}"))]).json("plan plan.toml");
    // In each workload the customers are held to 100 × 50 × 60 tokens an hour, which is 200 requests.
    assert_close(number(&json, "/cost/per_month"), 2.0 * 200.0 * 730.0 * 0.002, 0.005);
    assert_close(number(&json, "/pricing/cost"), number(&json, "/cost/per_month"), 1e-9);
    assert_close(number(&json, "/pricing/revenue"), 1_000.0, 1e-9);
    assert_close(number(&json, "/roi/arr"), 12_000.0, 1e-9);
}

#[test]
fn units_that_are_held_once_and_copied_are_warned_of() {
    let held = API_ALONE.replace("= 2 }", "= 2, provisioned.held = { units = 1, per_month = 5 } }");
    let folder = Folder::with(&[
        ("usage.csv", &day_and_night(10)),
        ("plan.toml", &format!("{HARDWARE}{held}{APART}")),
    ]);
    let json = folder.json("simulate plan.toml --usage usage.csv");
    assert_warns(&json, "2 workloads each count the provisioned throughput that is held");
    assert_eq!(json["fleet"]["provisioned"], serde_json::json!([]));
}
