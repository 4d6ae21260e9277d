//! What is set beside the plan: rules of thumb, self-hosting, regret, sensitivity and the backtest.

use loadline::{
    engine::{
        study::{
            backtest::{Backtest, backtest},
            evaluator::Outcome,
            regret::regrets,
            rules::{Rule, rules_of_thumb},
            runner::{InTurn, finish},
            sensitivity::{Input, sensitivities},
            sourcing::{Sourcing, Way, sourcing},
        },
        verdict::Verdict,
    },
    explain::business,
};

use crate::{API, BY_PERCENTILES, NO_GPUS, common::assert_close, estimate, hourly, simulated, studied};

fn sourced(need: &[f64], keys: &str) -> Sourcing {
    let (evaluator, plan) = studied(&hourly(need, keys));
    finish(sourcing(&evaluator, &plan, &InTurn))
}

#[test]
fn gpus_never_break_even_with_a_cheaper_api() {
    let found = sourced(&[2.0, 5.0, 9.0], "providers.0.output_per_million=1");
    assert!(business::sourcing(&found).starts_with("All API"), "{}", business::sourcing(&found));
    assert_eq!(found.break_even_tokens_per_month, None);
}

#[test]
fn break_even_is_where_the_api_costs_as_much_as_staff_and_gpus() {
    // A replica's work costs $7.20 an hour on the API and $2.60 reserved, so 100 of them save $335,800 a month.
    // Held under the Urgent level of 85%, each saves $7.20 less $3.06, and it takes 111.
    let found = sourced(&[10.0; 24], &format!("{API} fleet.staff_cost_per_month=335800"));
    let replicas = found.break_even_tokens_per_month.unwrap() / (720.0 * 1500.0 * 730.0);
    assert!((100.0..112.0).contains(&replicas), "{replicas}");
    assert_eq!(found.options[0].0, Way::AllApi);
    assert_close(found.options[0].1.cost.per_month, 52_560.0, 0.005);
}

#[test]
fn limits_that_cannot_carry_the_load_are_named() {
    let found = sourced(&[10.0; 24], &format!("{API} providers.0.requests_per_minute=30"));
    assert_close(found.options[0].1.shares.unserved, 0.75, 0.01);
    assert!(business::api_limits_warning(&found).is_some() && found.options[0].1.verdict == Verdict::Misses);
}

#[test]
fn no_study_gives_a_verdict_that_the_fleets_own_simulation_contradicts() {
    let need: Vec<f64> = (0..72).map(|hour| [2.0, 2.0, 9.0, 14.0, 6.0, 3.0][hour / 4 % 6]).collect();
    let workload = hourly(&need, "demand.burst.preset=chat");
    let (evaluator, plan) = studied(&workload);
    let roi = finish(loadline::engine::study::roi::roi(&evaluator, &plan, &InTurn));
    let mut all: Vec<_> = roi.curve.iter().map(|level| level.outcome).collect();
    all.extend(finish(sourcing(&evaluator, &plan, &InTurn)).options.into_iter().map(|(_, outcome)| outcome));
    all.extend(finish(rules_of_thumb(&evaluator, &plan, &InTurn)).into_iter().map(|(_, outcome)| outcome));
    let judged: Vec<_> =
        all.iter().filter_map(|outcome| Some((outcome, outcome.verdict.meets_target()?))).collect();
    assert!(judged.iter().any(|(_, meets)| *meets) && judged.iter().any(|(_, meets)| !meets));
    for (outcome, meets) in judged {
        let (cost, missed) = simulated(&workload, &outcome.design, 7);
        assert_eq!(missed <= 0.01, meets, "{missed} for {outcome:?}");
        assert_close(outcome.cost.per_month, cost, 0.1);
    }
}

#[test]
fn rules_of_thumb_keep_their_own_arithmetic() {
    let (evaluator, plan) = studied(&hourly(&[2.0, 4.0, 6.0, 28.0], BY_PERCENTILES));
    let found = finish(rules_of_thumb(&evaluator, &plan, &InTurn));
    let gpus = |rule: Rule| found.iter().find(|found| found.0 == rule).unwrap().1.design.fleet.max_gpus;
    let rules = [
        Rule::Mean,
        Rule::MeanWithSafety,
        Rule::ThreeTimesMean,
        Rule::FiveTimesMean,
        Rule::ThreeTimesPeak,
        Rule::EveryMargin,
    ];
    assert_eq!(rules.map(gpus), [10, 13, 36, 65, 84, 305]);
}

#[test]
fn regret_is_the_price_of_idle_or_missing_commitment() {
    // 800 replicas' load at 80% use takes 1,000.
    let keys = "fleet.reserved_replicas=1000 fleet.max_burst_replicas=0 autoscaler.scale_down_minutes=0 autoscaler.metric=demand";
    let (evaluator, plan) = studied(&hourly(&[800.0; 4], keys));
    let own =
        finish(regrets(&evaluator, &plan, &InTurn)).into_iter().find(|regret| regret.percentile.is_none());
    // Idle GPUs cost $2.60 an hour, and those that could have been reserved $1.40 too much.
    let expected = [500.0 * 2.6, 250.0 * 2.6, 0.0, 500.0 * 1.4, 1_000.0 * 1.4];
    for (found, per_hour) in own.unwrap().regret_per_year.into_iter().zip(expected) {
        assert!((found / 8760.0 - per_hour).abs() < 0.02 * 2_600.0, "{} for {per_hour}", found / 8760.0);
    }
}

#[test]
fn cost_follows_demand_and_price_in_proportion_and_throughput_inversely() {
    let keys = "fleet.reserved_percentile=50 fleet.max_burst_replicas=0 fleet.safety_factor=1.2";
    let (evaluator, plan) = studied(&hourly(&[600.0; 4], keys));
    let ranked = finish(sensitivities(&evaluator, &plan, &InTurn));
    assert_eq!(ranked[0].input, Input::Throughput);
    assert_close(ranked[0].change_per_year.0, 0.25 * plan.cost.per_year, 1e-9);
    for input in [Input::Demand, Input::GpuPrice] {
        let found = ranked.iter().find(|found| found.input == input).unwrap();
        assert_close(found.change_per_year.1, 0.2 * plan.cost.per_year, 1e-9);
    }
}

#[test]
fn a_backtest_never_sees_the_last_third() {
    let tested = |need: &[f64]| {
        let (evaluator, plan) =
            studied(&hourly(need, &format!("{BY_PERCENTILES} overload.policy=fail deployment.max_batch=5")));
        finish(backtest(&evaluator, &plan, &InTurn))
    };
    let found = tested(&[[40.0; 16].as_slice(), &[80.0; 8]].concat()).unwrap();
    assert_eq!((found.expected.design.fleet.max_gpus, found.hindsight.design.fleet.max_gpus), (40, 80));
    assert_eq!(found.actual.verdict, Verdict::Misses);
    assert_close(found.actual.missed_share, 0.5, 0.02);
    assert_eq!(tested(&[1.0; 5]), None);
}

#[test]
fn every_cost_that_a_study_makes_has_the_years_growth() {
    let keys = format!("{NO_GPUS} {API} runway.growth_per_month=0.1");
    let (evaluator, plan) = studied(&hourly(&[2.0; 12], &keys));
    let Backtest { expected, actual, hindsight, .. } = finish(backtest(&evaluator, &plan, &InTurn)).unwrap();
    let doubled = Outcome::estimate(&evaluator.flow.scaled(2.0), &plan.design);
    // Twelve months that each cost a tenth more than the one before.
    let months = (libm::pow(1.1, 12.0) - 1.0) / 0.1;
    for outcome in [plan, expected, actual, hindsight, doubled] {
        assert_close(outcome.cost.per_year / outcome.cost.per_month, months, 1e-3);
    }
}

#[test]
fn work_that_a_lever_sends_to_the_batch_api_gets_the_discount_once() {
    let cost = |keys: &str| estimate(&hourly(&[2.0; 4], &format!("{NO_GPUS} {API} {keys}"))).cost;
    let in_batches = "providers.0.batch_share=0.8 providers.0.batch_discount=0.5";
    let diverted = cost(&format!("{in_batches} levers.batch_api.interactive_share=0.5")).diverted_per_month;
    assert_close(diverted, 0.5 * 0.5 * cost("").per_month, 0.005);
}
