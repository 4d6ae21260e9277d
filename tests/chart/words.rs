//! The words beside charts and figures: sums that can be checked, and figures that do not mislead.

use loadline::{
    engine::{
        scenario::{Scenario, Settings},
        serving::provider::products::PRODUCTS,
        study::{
            answer::{Simulate, settle},
            evaluator::Outcome,
            headroom::ceiling,
            runner::{InTurn, finish},
            runway::runway,
        },
        verdict::Verdict,
        workload::Workload,
    },
    explain::{alternatives, answer, arithmetic, borrowed, budget, headroom, provisioned},
};

/// So many requests an hour, each of which keeps a replica busy for a second.
fn workload(requests_per_hour: f64, keys: &str) -> Workload {
    let base = format!(
        "demand.quick.requests={requests_per_hour} demand.quick.per=hour demand.quick.input_tokens=1 \
         demand.quick.output_tokens=100 deployment.flat.output_tokens_per_s=100 demand.burst.preset=steady {keys}"
    );
    let assign = |settings: Settings, key| settings.with_assignment(key).unwrap();
    Workload::new(
        &Scenario {
            settings: base.split_whitespace().fold(Scenario::blank().settings, assign),
            profile: None,
        },
        None,
    )
}

fn outcome(workload: &Workload) -> Outcome {
    finish(settle(workload, Simulate::IfClose, &InTurn)).outcome
}

/// The numbers in a sentence, in order.
fn numbers(sentence: &str) -> Vec<f64> {
    let words = sentence.replace(',', "");
    words
        .split(' ')
        .filter_map(|word| word.trim_start_matches('$').trim_end_matches(['.', '%']).parse().ok())
        .collect()
}

#[test]
fn the_sum_from_need_to_replicas_comes_out_with_the_digits_shown() {
    for need in [10.4, 10.4001, 10.42, 7.999, 0.8004, 123.21] {
        let steps = arithmetic::sizing(&workload(need * 3_600.0, "fleet.safety_factor=1.25"), 95.0);
        let [shown, factor, product, replicas] = numbers(&steps[2])[..] else { panic!("{}", steps[2]) };
        assert!((shown * factor / product - 1.0).abs() < 5e-3, "{}", steps[2]);
        assert_eq!([product.ceil(), replicas], [(need * 1.25 - 1e-9).ceil(); 2], "{}", steps[2]);
    }
}

#[test]
fn the_cost_quotes_what_was_typed_and_gives_the_apis_figures() {
    let fleet = "fleet.reserved_replicas=9 fleet.max_burst_replicas=0 fleet.reserved_discount=0.125 fleet.on_demand_per_gpu_hour=2.456";
    let on_gpus = workload(3_600.0, fleet);
    assert_eq!(
        arithmetic::cost(&on_gpus, &outcome(&on_gpus))[0],
        "Reserved: 9 GPUs × 730 hours × $2.456, less 12.5% = $14.1k."
    );

    // 730,000 requests a month of 100 tokens, at $5 a million.
    let on_api = workload(
        1_000.0,
        "fleet.reserved_replicas=0 fleet.max_burst_replicas=0 providers.0.output_per_million=5",
    );
    let line = &arithmetic::cost(&on_api, &outcome(&on_api))[0];
    let [share, requests, price, cost] = numbers(line)[..] else { panic!("{line}") };
    assert!(
        share == 100.0 && requests == 730_000.0 && (price - 0.5).abs() < 0.01 && (cost - 365.0).abs() < 5.0,
        "{line}"
    );
}

#[test]
fn a_use_never_reads_as_a_level_that_it_has_not_reached() {
    assert_eq!(
        [0.6998, 0.7, 0.8499, 1.5, 12.0].map(headroom::percent_used),
        ["69.9%", "70%", "84.9%", "150%", "12×"]
    );
    assert_eq!(headroom::capacity_used(1e3), "Next to no capacity");
    assert_eq!([-0.0028, 0.04].map(headroom::trend), ["Shrinking 0.28% a month", "Growing 4% a month"]);
}

#[test]
fn a_plan_within_the_allowance_that_was_rejected_says_why() {
    let workload = workload(3_600.0, "fleet.reserved_replicas=9 fleet.max_burst_replicas=0");
    let close = Outcome {
        judged_share: 0.0087,
        range: (0.005, 0.013),
        verdict: Verdict::Close,
        ..outcome(&workload)
    };
    assert_eq!(
        alternatives::reason(workload.settings(), &close),
        "0.5% to 1.3% slow from run to run, where 1% may be"
    );
}

#[test]
fn a_default_is_listed_with_its_effect_until_the_user_gives_their_own() {
    let listed = |keys: &str| {
        let workload =
            workload(3_600.0, &format!("fleet.reserved_replicas=10 fleet.max_burst_replicas=0 {keys}"));
        borrowed::borrowed(&workload, &outcome(&workload), None)
            .iter()
            .map(|it| it.sentence())
            .collect::<Vec<_>>()
    };
    // A fifth of 10 GPUs × 730 hours × $4, less 35%; and a fifth of the 35%.
    assert_eq!(
        listed("")[..2],
        [
            "On-demand price, $4/GPU-hour, is a default. ±20% is about $3.8k a month.",
            "Reserved discount, 35%, is a default. ±20% is about $2.04k a month.",
        ]
    );
    assert!(listed("fleet.on_demand_per_gpu_hour=3").iter().all(|sentence| !sentence.contains("price")));
}

#[test]
fn with_growth_the_headline_and_the_verdict_are_of_month_one() {
    let told = |growth: f64| {
        let keys = "fleet.reserved_replicas=0 fleet.max_burst_replicas=0 providers.0.output_per_million=5";
        let workload = workload(1_000.0, &format!("{keys} runway.growth_per_month={growth}"));
        let found = finish(settle(&workload, Simulate::IfClose, &InTurn));
        (answer::sentence(&workload, &found), answer::verdict_with_later_months(workload.settings(), &found))
    };
    let (level, growing) = (told(0.0), told(0.1));
    assert!(level.0.ends_with(" a month.") && !level.1.contains("month"), "{level:?}");
    assert_eq!(growing.0, level.0.replace(" a month.", " in month 1."));
    assert!(growing.1.ends_with("by the flow model, none of them misses the target."), "{growing:?}");
}

#[test]
fn the_date_to_order_goes_by_the_target_and_not_by_the_ceiling() {
    // Four replicas of one place each are 25% busy, which doubles in 7 months. They are full only in month 16.
    let keys = "fleet.reserved_replicas=4 fleet.max_burst_replicas=0 runway.growth_per_month=0.1 deployment.max_batch=1 \
                target.ttft_ms=300";
    let workload = workload(3_600.0, keys);
    let found = finish(settle(&workload, Simulate::IfClose, &InTurn));
    let runway = runway(&workload, ceiling(&workload, found.outcome.design.fleet).as_ref());
    let month = budget::first_miss(&found.budget, &runway).unwrap();
    // By Erlang's C, 2% of requests wait at 25% use, mostly briefly, and 17% at 50%.
    assert!((2..=8).contains(&month), "{month}");
    let sentence = budget::runway(&workload, &found.budget, &runway);
    assert!(
        sentence.starts_with(&format!(
            "The target is missed from month {month}, before the ceiling is reached in 15 months"
        )),
        "{sentence}"
    );
}

#[test]
fn units_of_one_model_are_not_weighed_against_the_prices_of_another_in_silence() {
    let warned = |tokens_of: &str| {
        let mut settings = Scenario::sample().settings;
        let product = PRODUCTS.named("Azure PTU, Global").unwrap();
        let model = product.models().find(|model| model.name == "gpt-5.2").unwrap();
        let provider = &mut settings.providers[0];
        (provider.name, provider.prices_by_model) = (tokens_of.to_owned(), true);
        provider.provisioned = product.offer(model, product.terms[0], provider);
        provisioned::warnings(&settings, Default::default()).concat().contains("one model's")
    };
    assert_eq!(["claude-opus-5", "gpt-5.2", "GPT-5.2-2025-12-11"].map(warned), [true, false, false]);
}
