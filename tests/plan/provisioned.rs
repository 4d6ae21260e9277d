//! Provisioned throughput in the flow model, the search and the plan's output, against sums on paper and the simulator.

use loadline::{
    engine::{
        design::Design,
        flow::Flow,
        param::Kind,
        serving::provider::provisioned::{HeldUnits, Provisioned, UnitKind},
        study::{
            alternatives::{Alternative, alternatives},
            evaluator::{Evaluator, Outcome},
            headroom::ceiling,
            hosting::hosting,
            provisioned::provisioned,
            runner::{InTurn, finish},
        },
        workload::Workload,
    },
    explain::{answer, caveats, provisioned::findings},
    formats::link,
};
use proptest::prelude::*;

use crate::{
    API, NO_GPUS,
    common::{assert_close, loadline_json, seeded, with},
    estimate, hourly, settled, simulated, studied,
};

/// Ten units serve what one replica does, which is 12 requests of 1,500 tokens a minute. A full unit's tokens cost
/// $525.60 a month at [`API`].
const UNIT: &str = "@tokens_per_minute_per_unit=1800";
pub const FULL_UNIT: f64 = 525.6;

/// `@` stands for the first provider's table of provisioned throughput.
pub fn offered(need: &[f64], keys: &str) -> Workload {
    hourly(need, &format!("{UNIT} {keys}").replace('@', "providers.0.provisioned."))
}

fn changed(workload: &Workload, keys: &str) -> Workload {
    workload.with_settings(with(workload.settings(), &keys.replace('@', "providers.0.provisioned.")))
}

fn units(outcome: &Outcome) -> u32 {
    outcome.design.fleet.provisioned.of(0).units
}

#[test]
fn what_the_units_refuse_spills_over_at_the_token_prices() {
    let own = format!("{NO_GPUS} {API} @units=200 @per_unit_month=300 @term_months=12");
    let next =
        format!("{NO_GPUS} providers.1.output_per_million=20 @units=200 @per_unit_month=300 @term_months=12");
    for (keys, limiter) in [(&own, "leaky_bucket"), (&next, "leaky_bucket"), (&own, "fixed_window")] {
        let workload = offered(&[10.0, 10.0, 50.0, 50.0], &format!("{keys} @limiter={limiter}"));
        let found = estimate(&workload);
        // Of 120 replica-hours, 60 are over the units' 20.
        let expected = 200.0 * 300.0 + 60.0 * 7.2 * 730.0 / 4.0;
        let (cost, missed) = simulated(&workload, &found.design, 1);
        assert_close(found.cost.per_month, expected, 0.01);
        assert_close(cost, expected, 0.015);
        assert_close(found.shares.provisioned, 0.5, 0.01);
        assert_eq!((found.missed_share, missed), (0.0, 0.0));
        assert_eq!((found.cost.provisioned_per_month, found.cost.commitment), (60_000.0, 720_000.0));
    }
}

#[test]
fn a_request_that_is_larger_than_a_window_never_fits() {
    // Ten units hold 1,200 tokens in 4 s, and the mean request has 1,500.
    for variation in [0.0, 0.5] {
        let keys = format!(
            "{NO_GPUS} {API} @units=10 @limiter=fixed_window @window_s=4 demand.assumed.size_variation={variation}"
        );
        let workload = offered(&[2.0; 6], &keys);
        let found = estimate(&workload);
        assert_close(found.cost.per_month, simulated(&workload, &found.design, 1).0, 0.1);
        assert_eq!(found.shares.provisioned == 0.0, variation == 0.0);
    }
}

#[test]
fn no_term_at_an_end_of_its_range_gives_a_figure_that_is_not_finite() {
    let base =
        format!("{NO_GPUS} {API} @per_unit_month=300 providers.0.max_tokens=900 @holds_max_tokens=settled");
    let tables = [("", Provisioned::TABLE), ("output.", UnitKind::TABLE), ("held.", HeldUnits::TABLE)];
    for (table, param) in
        tables.into_iter().flat_map(|(path, table)| table.params.iter().map(move |param| (path, param)))
    {
        let Kind::Number(range) = param.kind else { continue };
        for (value, limiter) in [(range.min, "leaky_bucket"), (range.max, "fixed_window")] {
            let split = if table == "output." { "@output.per_unit_month=100" } else { "" };
            let keys = format!(
                "{base} {split} @limiter={limiter} @{table}{}={value} runway.steps.0.adds=0.5",
                param.name
            );
            let workload = offered(&[0.0, 1.0], &keys);
            let (found, evaluator) = (settled(&workload), Evaluator::new(Flow::new(&workload)));
            let offer = finish(provisioned(&evaluator, &found.outcome, &InTurn)).remove(0);
            let words = (answer::next_step(&workload, &found), findings(&workload, &found.outcome, &offer));
            let text = format!("{:?}", (&found.outcome, &found.budget, offer, words));
            assert!(!text.contains("NaN") && !text.contains("inf"), "{keys}: {text}");
        }
    }
}

#[test]
fn the_units_are_the_quantile_of_need_at_which_one_breaks_even() {
    // Need is at least 10 replicas all of the time, 20 for three quarters, 30 for half and 40 for a quarter.
    let workload = offered(&[10.0, 20.0, 30.0, 40.0], &format!("{NO_GPUS} {API} @unit_step=5 @min_units=15"));
    for (break_even, expected) in [(0.4, 300), (0.62, 200), (0.88, 100), (1.05, 0)] {
        let answer = settled(&changed(&workload, &format!("@per_unit_month={}", break_even * FULL_UNIT)));
        assert!(answer.is_recommended && answer.passes());
        assert!(units(&answer.outcome).abs_diff(expected) <= 5, "{break_even}: {}", units(&answer.outcome));
    }
}

#[test]
fn a_minimum_that_the_demand_cannot_fill_is_not_bought() {
    let keys = format!("{NO_GPUS} {API} @per_unit_month={}", 0.5 * FULL_UNIT);
    let bought =
        |least: u32| units(&settled(&offered(&[2.0; 3], &format!("{keys} @min_units={least}"))).outcome);
    assert_eq!([30, 50].map(bought), [30, 0]);
}

#[test]
fn units_that_never_pay_are_bought_where_the_limits_would_refuse() {
    // The limit carries 15 replicas' worth, and busy hours need 30.
    let keys = format!(
        "{NO_GPUS} {API} providers.0.requests_per_minute=180 providers.0.max_retries=0 overload.policy=fail @per_unit_month=600"
    );
    let workload = offered(&[10.0, 30.0, 30.0, 10.0], &keys);
    let (evaluator, plan) = studied(&workload);
    // The ceiling has to stay under 85%: 30 / 0.85 - 15 = 20.3 replicas' worth.
    assert_eq!(units(&plan), 203);
    assert_close(ceiling(&workload, plan.design.fleet).unwrap().today, 30.0 / 35.3, 1e-9);
    let offer = finish(provisioned(&evaluator, &plan, &InTurn)).remove(0);
    assert_eq!(offer.units_at_peak.units, 300);
    assert_close(offer.break_even_use.unwrap(), 600.0 / FULL_UNIT, 1e-9);
    assert_close(offer.usage.used, (10.0 + 20.3) / 2.0 / 20.3, 0.01);
    // Without them 15 replicas' worth is refused for half of the time.
    assert_close(offer.refusals_avoided, 7.5 * 720.0 * 730.0, 0.02);
    let unlimited = offer.if_unlimited.unwrap();
    assert_eq!(units(&unlimited), 0);
    assert_close(unlimited.cost.per_month, 200.0 * FULL_UNIT, 1e-6);
    let others = finish(alternatives(&evaluator, &plan, &InTurn));
    let of =
        |wanted: Alternative| others.iter().find(|(other, _)| *other == wanted).map(|(_, outcome)| *outcome);
    assert_eq!(
        (of(Alternative::NoUnits), of(Alternative::ByVendorsFormula)),
        (Some(offer.without), Some(offer.at_peak))
    );
    assert!(others.iter().all(|(_, outcome)| outcome.design.fleet.max_gpus == 0));
}

#[test]
fn with_no_spillover_the_units_carry_the_peak() {
    let workload = offered(&[5.0, 20.0, 10.0], &format!("{NO_GPUS} @per_unit_month=100 @unit_step=10"));
    let answer = settled(&workload);
    assert!(answer.passes());
    assert_eq!((units(&answer.outcome), answer.outcome.cost.per_month), (240, 24_000.0));
    assert!(simulated(&workload, &answer.outcome.design, 7).1 <= 0.01);
}

#[test]
fn input_and_output_units_are_chosen_together() {
    // A replica's worth is 12,000 prompt and 6,000 answer tokens a minute, and costs $5,256 a month by the token.
    let keys = format!(
        "{NO_GPUS} {API} @tokens_per_minute_per_unit=1000 @per_unit_month=100 \
         @output.tokens_per_minute_per_unit=2000 @output.per_unit_month=700"
    );
    let plan = settled(&offered(&[10.0, 20.0, 30.0, 40.0], &keys)).outcome;
    let [input, output] = plan.design.fleet.provisioned.of(0).counts().map(f64::from);
    // At $3,300 it breaks even at 63%, so 20 replicas' worth pay.
    assert_close(input, 240.0, 0.05);
    assert_close(output, 60.0, 0.05);
    assert_close(plan.cost.per_month, 20.0 * 3_300.0 + 7.5 * 5_256.0, 0.015);
}

#[test]
fn the_cheapest_of_gpus_and_two_offers_is_found() {
    let second = "providers.1.output_per_million=20 providers.1.provisioned.tokens_per_minute_per_unit=1800";
    let workload = offered(
        &[10.0; 3],
        &format!("@per_unit_month=400 {second} providers.1.provisioned.per_unit_month=300"),
    );
    // A reserved GPU does the work of ten units, for $1,898 at this price and $18,980 at ten times it.
    let on_gpus = settled(&workload).outcome.design.fleet;
    assert!(on_gpus.provisioned.is_none() && on_gpus.reserved_gpus >= 10);
    let on_units = settled(&changed(&workload, "fleet.on_demand_per_gpu_hour=40")).outcome.design.fleet;
    assert_eq!((on_units.max_gpus, on_units.provisioned.of(0).units), (0, 0));
    assert!(on_units.provisioned.of(1).units.abs_diff(100) <= 3, "{on_units:?}");
}

#[test]
fn units_that_are_held_are_used_and_only_more_are_signed_for() {
    let keys = format!("{NO_GPUS} {API} @held.units=150 @held.per_month=90000 @unit_step=10 @term_months=3");
    let workload = offered(&[10.0, 20.0, 30.0, 40.0], &keys);
    let plan = |price: u32| settled(&changed(&workload, &format!("@per_unit_month={price}"))).outcome;
    let (dear, cheap) = (plan(600), plan(325));
    assert_eq!((units(&dear), dear.cost.provisioned_per_month, dear.cost.commitment), (150, 90_000.0, 0.0));
    assert_eq!((units(&cheap), cheap.cost.commitment), (200, 50.0 * 325.0 * 3.0));
}

#[test]
fn an_offer_with_no_price_is_asked_about_and_not_bought() {
    let workload = offered(&[10.0; 3], &format!("{NO_GPUS} {API}"));
    let plan = settled(&workload).outcome;
    assert_eq!(units(&plan), 0);
    assert!(caveats::warnings(&workload, &plan).iter().any(|warning| warning.contains("Enter your quote")));
    assert!(caveats::assumptions(&workload).iter().any(|text| text.contains("bucket is not published")));
}

#[test]
fn a_link_holds_the_units_that_were_chosen_and_opens_them_again() {
    let workload =
        offered(&[10.0; 3], &format!("{NO_GPUS} {API} @per_unit_month=300 @unit_name=PTU @term_months=12"));
    let found = settled(&workload);
    let linked = link::decode(&link::encode(&found.noted_in(&workload.scenario))).unwrap();
    assert_eq!(Design::fixed(&Workload::new(&linked, None)), Some(found.outcome.design));
    assert_eq!(linked.settings.reopened(), *workload.settings());
    let saved = Workload::new(&found.fixed_in(&workload.scenario), None);
    assert_eq!(Design::fixed(&saved), Some(found.outcome.design));
    let count = units(&found.outcome);
    assert!(answer::headline(&workload, &found.outcome).starts_with(&format!("Buy {count} PTUs")));
    assert!(
        answer::next_step(&workload, &found)
            .starts_with(&format!("Sign for {count} PTUs of API for 12 months"))
    );
}

#[test]
fn plan_gives_the_units_beside_the_vendors_formula() {
    let keys = [
        "demand.quick={ requests = 60000, per = 'hour', input_tokens = 200, output_tokens = 20 }",
        "demand.burst.preset=steady",
        "fleet={ reserved_replicas = 0, max_burst_replicas = 0 }",
        "providers=[{ name = 'Provisioned', output_weight = 8, provisioned = { tokens_per_minute_per_unit = 3400, \
         min_units = 15, unit_step = 5, per_unit_month = 221 } }, { input_per_million = 1.75, output_per_million = 14 }]",
    ];
    let json = loadline_json(["plan"].into_iter().chain(keys.iter().flat_map(|key| ["--set", key])));
    let offer = &json["provisioned"][0];
    assert_eq!((offer["name"].as_str(), offer["units_at_peak"].as_u64()), (Some("Provisioned"), Some(110)));
    // The 106th to the 110th would be 18% used.
    assert_eq!(offer["units"], 105);
    let by_token = (360_000.0 - 105.0 * 3_400.0) * 43_800.0 * 1.75e-6;
    assert_close(json["cost"]["per_month"].as_f64().unwrap(), 105.0 * 221.0 + by_token, 0.01);
    assert_close(offer["break_even_use"].as_f64().unwrap(), 221.0 / (3_400.0 * 43_800.0 * 1.75e-6), 1e-9);
}

#[test]
fn the_tier_that_is_needed_covers_the_spend_cap() {
    // A request a second is far within the smallest tier's rates, and costs $3,150 a month.
    let keys = [
        "demand.quick={ requests = 1, per = 'second', input_tokens = 100, output_tokens = 100 }",
        "fleet={ reserved_replicas = 0, max_burst_replicas = 0 }",
        "providers=[{ tier = 'Anthropic Start', input_per_million = 2, output_per_million = 10, \
         requests_per_minute = 1000, spend_per_month = 500 }]",
    ];
    let json = loadline_json(["plan"].into_iter().chain(keys.iter().flat_map(|key| ["--set", key])));
    let tier = &json["api_tiers"][0];
    assert_eq!([&tier["tier_needed"], &tier["binds_first"]], ["Anthropic Scale", "spend_per_month"]);
}

#[test]
fn the_larger_of_prompt_and_max_tokens_goes_by_each_request() {
    // Prompts lie on both sides of max_tokens, so the mean of the larger is well over both means.
    let keys = format!(
        "{NO_GPUS} {API} providers.0.holds_max_tokens=larger providers.0.max_tokens=1000 providers.0.max_retries=0 \
         providers.0.tokens_per_minute=1e6 providers.0.limiter=fixed_window demand.assumed.size_variation=1 overload.policy=fail"
    );
    let workload = hourly(&[100.0; 2], &keys);
    // For a lognormal with σ² = ln 2 that is 2 Φ(σ / 2) = 1.323 times either.
    assert_close(ceiling(&workload, estimate(&workload).design.fleet).unwrap().today, 1.2 * 1.323, 0.01);
    let (cost, _) = simulated(&workload, &estimate(&workload).design, 1);
    assert_close(estimate(&workload).cost.per_month, cost, 0.03);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn the_flow_model_follows_a_whole_simulation(
        need in prop::collection::vec(1.0..16.0_f64, 6..12),
        (count, reserved) in (10..160_u32, prop::sample::select(&[0, 0, 3_u32][..])),
        bursts in prop::sample::select(&["steady", "chat", "code"][..]),
        (limiter, window_s) in (prop::sample::select(&["leaky_bucket", "fixed_window"][..]), prop::sample::select(&[5, 20, 60, 120][..])),
        (max_tokens, limit) in (prop::option::of(1_000..4_000_u32), prop::option::of(20..200_u32)),
    ) {
        let holds = max_tokens.map_or(String::new(), |most| format!("providers.0.max_tokens={most} @holds_max_tokens=settled"));
        let limit = limit.map_or(String::new(), |limit| format!("providers.0.requests_per_minute={limit}"));
        let workload = offered(&need, &format!(
            "fleet.reserved_replicas={reserved} fleet.max_burst_replicas=0 providers.0.input_per_million=6.667 \
             providers.0.output_per_million=6.667 demand.burst.preset={bursts} @units={count} @per_unit_month=440 \
             @limiter={limiter} @window_s={window_s} {holds} {limit}"
        ));
        let found = Outcome::estimate(&Flow::new(&workload), &Design::fixed(&workload).unwrap());
        let (cost, missed) = simulated(&workload, &found.design, 1);
        assert_close(found.cost.per_month, cost, 0.1);
        prop_assert!(found.missed_share > 0.01 || missed <= 0.03, "{} against {missed}", found.missed_share);
    }
}

#[test]
fn on_its_api_alone_a_workload_buys_units_for_all_of_its_traffic() {
    let keys = format!("fleet.reserved_replicas=20 fleet.max_burst_replicas=0 {API} @per_unit_month=300");
    let (evaluator, plan) = studied(&offered(&[30.0; 4], &keys));
    let on_api = finish(hosting(&evaluator, &plan, &InTurn)).on_api.unwrap();
    // Even demand of 30 replicas fills 300 units. The plan's own, behind its GPUs, are about a third of that.
    assert_close(on_api.cost.per_month, 300.0 * 300.0, 0.03);
}
