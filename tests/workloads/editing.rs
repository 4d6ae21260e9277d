//! What a workload copies from the top level, and changes that are written back to it.

use std::sync::Arc;

use loadline::engine::{
    scenario::{Scenario, Settings},
    split::Split,
};
use proptest::prelude::*;

use crate::{
    common::{seeded, settings, with},
    random::Random,
};

const TWO: &str = "fleet = { reserved_replicas = 4, on_demand_per_gpu_hour = 3 }\nproviders = [{ name = 'Top', output_per_million = 2 }]\n\
                   [[workloads]]\nname = 'A'\nfleet.reserved_replicas = 1\ndeployment.flat.output_tokens_per_s = 50\n[[workloads]]\nname = 'B'";

fn split(settings: Settings) -> Split {
    Split::of(Arc::new(Scenario { settings, profile: None }))
}

fn own(split: &Split, unit: usize) -> &Settings {
    &split.units[unit].scenario.settings
}

fn edited(before: &Split, unit: usize, keys: &str) -> Split {
    split(before.edited(&[(unit, &with(own(before, unit), keys))]).unwrap().settings)
}

#[test]
fn a_workload_copies_key_by_key_what_it_leaves_out() {
    let both = split(with(&settings(TWO), "workloads.1.providers.0.input_per_million=7"));
    let (a, b) = (own(&both, 0), own(&both, 1));
    assert_eq!(
        (a.fleet.reserved_replicas, a.fleet.on_demand_per_gpu_hour, b.fleet.reserved_replicas),
        (Some(1), 3.0, Some(4))
    );
    assert_eq!(a.deployment, settings("deployment.flat.output_tokens_per_s = 50").deployment);
    assert_eq!(
        [a, b].map(|it| (it.providers[0].input_per_million, it.providers[0].output_per_million)),
        [(0.0, 2.0), (7.0, 2.0)]
    );
}

#[test]
fn demand_changes_for_all_and_a_fleet_for_one() {
    let both = edited(&split(settings(TWO)), 0, "demand.scale=3 fleet.reserved_replicas=");
    assert_eq!(
        [0, 1].map(|unit| (own(&both, unit).demand.scale, own(&both, unit).fleet.reserved_replicas)),
        [(3.0, None), (3.0, Some(4))]
    );
}

#[test]
fn a_quote_holds_for_every_workload_on_that_kind_of_gpu() {
    let prices = |both: &Split| {
        [0, 1].map(|unit| (own(both, unit).offers.len(), own(both, unit).fleet.on_demand_per_gpu_hour))
    };
    let quote = "offers.0.per_gpu_hour=2 fleet.on_demand_per_gpu_hour=5";
    let alike = split(settings("[[workloads]]\nname = 'A'\n[[workloads]]\nname = 'B'"));
    assert_eq!(prices(&edited(&alike, 0, quote)), [(1, 5.0), (1, 5.0)]);
    // Two benchmarks seldom name their GPU alike.
    let on = |one: &str, other: &str| {
        let entry = |name: &str, gpu: &str| {
            format!("[[workloads]]\nname = '{name}'\ndeployment.specs.gpu = '{gpu}'\n")
        };
        split(settings(&(entry("A", one) + &entry("B", other)))).shares_gpu_prices()
    };
    assert_eq!(
        [on("H100", "NVIDIA H100-80GB"), on("A100 40GB", "A100 80GB"), on("L4", "L40S")],
        [true, false, false]
    );
    // A is on other hardware than B.
    assert_eq!(prices(&edited(&split(settings(TWO)), 0, quote)), [(1, 5.0), (0, 3.0)]);
    // A contract is for so many GPUs, and must not count twice.
    let holding =
        own(&alike, 0).with("held", serde_json::json!([{ "gpus": 8, "per_gpu_hour": 2, "months_left": 6 }]));
    let holding = split(alike.edited(&[(0, &holding.unwrap())]).unwrap().settings);
    assert_eq!([0, 1].map(|unit| own(&holding, unit).held.len()), [1, 0]);
}

#[test]
fn a_limit_changes_for_the_whole_account_and_its_shares_are_never_stored() {
    let shared = split(with(&settings(TWO), "providers.0.account=org providers.0.requests_per_minute=1000"));
    let raised = edited(&shared, 0, "providers.0.requests_per_minute=5000");
    assert_eq!([0, 1].map(|unit| own(&raised, unit).providers[0].requests_per_minute), [Some(5_000.0); 2]);
    assert!(own(&raised, 0).providers[0].limit_share < 1.0);
    assert_eq!(raised.whole.settings.workloads[0].own()["providers"][0]["limit_share"], 1.0);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_workload_reads_back_as_it_was_edited(seed: u64) {
        let (mut both, mut random) = (split(settings(TWO)), Random::new(seed));
        for _ in 0..8 {
            let (unit, (key, kind)) = (random.below(2), random.pick(&crate::random::keys()));
            let value = if random.below(5) == 0 { serde_json::Value::Null } else { random.value(kind) };
            let is_whole = ["workloads", "prices", "version"].iter().any(|table| key.starts_with(table)) || key.ends_with("account");
            let Some(wanted) = own(&both, unit).with(&key, value).ok().filter(|_| !is_whole) else { continue };
            let Ok(whole) = both.edited(&[(unit, &wanted)]) else { continue };
            let other = own(&both, 1 - unit).clone();
            let is_price = ["fleet.on_demand", "fleet.reserved_discount", "fleet.term", "fleet.spot"].iter().any(|price| key.starts_with(price));
            let is_shared = is_price && both.shares_gpu_prices();
            both = split(whole.settings);
            prop_assert_eq!(own(&both, unit), &wanted, "{}", key);
            prop_assert_eq!(&own(&both, 1 - unit).deployment, &other.deployment);
            prop_assert!(is_shared || own(&both, 1 - unit).fleet == other.fleet, "{}", key);
        }
    }
}
