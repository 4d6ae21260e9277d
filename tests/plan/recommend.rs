//! The search, against theory and against simulating every fleet.

use loadline::{
    engine::{
        design::{Design, FleetSize},
        serving::router::Routing,
        study::{
            answer::Obstacle,
            headroom::{Severity, ceiling},
        },
    },
    explain,
};
use proptest::prelude::*;

use crate::{
    API,
    common::{assert_close, seeded},
    hourly, settled, simulated,
};

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn it_holds_on_other_seeds_and_no_fleet_that_clearly_does_is_much_cheaper(
        need in prop::collection::vec(0.5..5.0_f64, 6..12).no_shrink(),
        limit in prop::option::of(5..60).no_shrink(),
    ) {
        let api = limit.map_or(String::new(), |limit| format!("{API} providers.0.requests_per_minute={limit}"));
        let workload = hourly(&need, &format!("target.percentile=95 demand.burst.preset=chat {api}"));
        let (answer, settings) = (settled(&workload), workload.settings());
        let runs: Vec<(f64, f64)> = (11..51).map(|seed| simulated(&workload, &answer.outcome.design, seed)).collect();
        let cost = runs.iter().map(|run| run.0).sum::<f64>() / 40.0;
        // A verdict holds 19 times in 20.
        prop_assert!(answer.passes() && runs.iter().filter(|run| run.1 > 0.05).count() <= 2, "{runs:?}");
        assert_close(answer.outcome.cost.per_month, cost, 0.03);
        // A fleet whose worst seed comes within a tenth of the limit is too close to call, and no rival.
        let mean_cost = |design: Design| {
            let cost = |seed| Some(simulated(&workload, &design, seed)).filter(|run| run.1 <= 0.045).map(|run| run.0 / 150.0);
            (11..161).map(cost).sum::<Option<f64>>()
        };
        let fleets = (0..9).flat_map(|reserved| (0..7).map(move |burst| FleetSize::new(settings, reserved, burst)));
        let is_calm = |fleet: &FleetSize| ceiling(&workload, *fleet).is_none_or(|used| used.severity != Some(Severity::Urgent));
        for design in fleets.filter(is_calm).map(|fleet| Design::new(settings, fleet)) {
            let is_rival = simulated(&workload, &design, 1).0 < cost && mean_cost(design).is_some_and(|own| 1.03 * own < cost);
            prop_assert!(!is_rival, "{design:?} beats {:?}", answer.outcome);
        }
    }

    #[test]
    fn with_instant_provisioning_it_reserves_the_discounts_quantile(discount in 0.15..0.7_f64) {
        // Need is spread evenly from 100 to 300, and the autoscaler keeps a quarter more.
        let need: Vec<f64> = (0..21).map(|hour| 100.0 + 10.0 * f64::from(hour)).collect();
        let keys = "fleet.provisioning_minutes=0 autoscaler.target_use=0.8 autoscaler.scale_down_minutes=0";
        let cost = |reserved: f64| {
            let hour = |need: &f64| reserved * (1.0 - discount) + (1.25 * need - reserved).max(0.0);
            need.iter().map(hour).sum::<f64>()
        };
        let found = settled(&hourly(&need, &format!("{keys} fleet.reserved_discount={discount}"))).outcome.design.fleet;
        // The cost is flat around its least, so it is the cost that is compared.
        assert_close(cost(found.reserved_replicas.into()), cost(1.25 * (100.0 + 200.0 * discount)), 0.015);
    }
}

#[test]
fn a_cheap_api_means_no_gpus_at_all() {
    let found = settled(&hourly(&[2.0, 5.0, 9.0], "providers.0.output_per_million=1")).outcome;
    assert_eq!(found.design.fleet.max_gpus, 0);
    assert_close(found.cost.per_month, 16.0 / 3.0 * 0.36 * 730.0, 0.01);
}

#[test]
fn what_the_user_gave_stays() {
    let keys = "fleet.reserved_replicas=1 router.by=wait router.max_wait_ms=123 autoscaler.target_use=0.33 \
                autoscaler.look_ahead=false fleet.provisioning_minutes=1 deployment.max_batch=4";
    let workload = hourly(&[2.0, 3.0, 4.0, 5.0], keys);
    let answer = settled(&workload);
    let (design, saved) = (answer.outcome.design, answer.fixed_in(&workload.scenario).settings);
    assert!(
        answer.passes() && design.fleet.reserved_replicas == 1 && design.fleet.max_burst_replicas >= 5,
        "{:?}",
        answer.outcome
    );
    assert_eq!((design.routing, design.scaling.target_use), (Routing::Wait { max_wait_ms: 123.0 }, 0.33));
    assert!(!saved.autoscaler.look_ahead && saved.fleet.provisioning_minutes == 1.0);
}

#[test]
fn it_keeps_the_ceiling_under_the_urgent_level() {
    // So large and steady a pool would meet the target at 97% use. 85% takes 236 replicas.
    let answer = settled(&hourly(&[200.0; 4], "fleet.max_burst_replicas=0"));
    assert!(answer.passes());
    assert_eq!(answer.outcome.design.fleet.reserved_replicas, 236);
}

#[test]
fn when_nothing_can_pass_it_says_why_and_what_would() {
    for (keys, obstacle, advice) in [
        ("target.tpot_ms=1", Obstacle::SlowHardware, "faster hardware"),
        ("gateway.requests_per_s=0.1", Obstacle::Gateway, "Raise gateway.requests_per_s"),
        (
            "fleet.reserved_replicas=1 fleet.provisioning_minutes=60 autoscaler.target_use=0.8",
            Obstacle::FixedPool,
            "Reserve more",
        ),
    ] {
        let workload = hourly(&[0.1, 0.1, 8.0], keys);
        let answer = settled(&workload);
        assert_eq!((answer.passes(), answer.obstacle), (false, Some(obstacle)), "{keys}");
        assert!(explain::answer::next_step(&workload, &answer).contains(advice), "{keys}");
    }
}

#[test]
fn where_requests_are_slow_on_any_fleet_the_closest_plan_is_not_a_huge_one() {
    // A tenth of the prompts take over 2 s to read. At 2% use a request seldom meets another, so one replica is as good as many.
    let keys = "deployment.flat.input_tokens_per_s=1000 deployment.flat.output_tokens_per_s=1e5 demand.assumed.size_variation=1";
    let answer = settled(&hourly(&[0.1; 24], keys));
    assert_eq!(answer.obstacle, Some(Obstacle::OtherMisses));
    assert!(answer.outcome.design.fleet.max_replicas() <= 2, "{:?}", answer.outcome);
}
