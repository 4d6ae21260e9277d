//! Prices by model and the bill check, against plain sums over the rows.

use std::{collections::BTreeMap, fs};

use loadline::formats::price_list::PriceList;
use serde_json::Value;

use crate::{
    Folder, assert_warns,
    common::{assert_close, corpus, project_file},
    names, number,
};

type Row = BTreeMap<String, String>;

fn rows(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn cell(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or(0.0)
}

fn models(json: &Value) -> &[Value] {
    json["models"].as_array().unwrap()
}

/// At Anthropic's published prices: writes cost 1.25 and 2 times the input, reads a tenth, and batch work half.
fn anthropic_cost(row: &Row) -> f64 {
    let input = if row["model_version"].contains("haiku") { 1.0 } else { 3.0 };
    let kinds = [("no_cache", 1.0), ("cache_write_5m", 1.25), ("cache_write_1h", 2.0), ("cache_read", 0.1)];
    let tokens: f64 =
        kinds.iter().map(|(kind, weight)| weight * cell(row, &format!("usage_input_tokens_{kind}"))).sum();
    (tokens + 5.0 * cell(row, "usage_output_tokens")) * input / 1e6
        * if row["usage_type"] == "batch" { 0.5 } else { 1.0 }
}

fn check_anthropic(text: &str) {
    let (folder, rows) = (Folder::with(&[("usage.csv", text)]), rows(text));
    let usage = folder.json("usage usage.csv");
    for model in models(&usage) {
        let own = rows.iter().filter(|row| model["name"] == row["model_version"]);
        assert_close(number(model, "/list_cost"), own.map(anthropic_cost).sum(), 1e-9);
        assert!(model["billed_cost"].is_null() && model["requests"].is_null());
    }
    let months = number(&usage, "/span_seconds") / (730.0 * 3_600.0);
    let plan = folder.json("plan --usage usage.csv --split model");
    assert_eq!(plan["fleet"]["max_gpus"], 0);
    // The flow model's arrivals keep each day's total only on average.
    assert_close(number(&plan, "/cost/per_month") * months, rows.iter().map(anthropic_cost).sum(), 0.005);
}

const CACHED: &str = "\
usage_date_utc,model_version,usage_type,usage_input_tokens_no_cache,usage_input_tokens_cache_write_5m,usage_input_tokens_cache_write_1h,usage_input_tokens_cache_read,usage_output_tokens
2026-05-01,claude-sonnet-4-6,standard,1000000,8000000,3000000,20000000,500000
2026-05-01,claude-haiku-4-5-20251001,standard,9000000,0,1000000,0,700000
2026-05-02,claude-sonnet-4-6,batch,4000000,1000000,0,0,2000000
2026-05-02,claude-haiku-4-5-20251001,standard,7000000,2000000,0,5000000,100000
2026-05-03,claude-sonnet-4-6,standard,500000,100000,0,900000,30000
";

#[test]
fn cache_writes_and_batch_work_have_their_own_prices() {
    check_anthropic(CACHED);
}

#[test]
fn a_typed_provider_prices_the_usages_cache_writes() {
    let scenario = "fleet = { reserved_replicas = 0, max_burst_replicas = 0 }\nproviders = [{ cache_write_per_million = 10, hour_cache_write_per_million = 100 }]";
    let plan = Folder::with(&[("usage.csv", CACHED), ("plan.toml", scenario)])
        .json("plan plan.toml --usage usage.csv");
    assert_close(number(&plan, "/cost/per_month") * 72.0 / 730.0, 11.1 * 10.0 + 4.0 * 100.0, 0.005);
}

#[test]
fn the_real_anthropic_exports_cost_what_their_rows_do() {
    for month in ["05", "06", "07"] {
        let Some(path) = corpus(&format!("usage/real/anthropic-console-2026-{month}.csv")) else { return };
        check_anthropic(&fs::read_to_string(path).unwrap());
    }
}

#[test]
fn the_real_openrouter_export_is_billed_what_its_column_says() {
    let Some(path) = corpus("usage/real/openrouter-cached.csv") else { return };
    let text = fs::read_to_string(path).unwrap();
    let (folder, rows) = (Folder::with(&[("usage.csv", &text), ("again.csv", &text)]), rows(&text));
    for command in ["usage usage.csv", "usage usage.csv again.csv"] {
        let usage = folder.json(command);
        assert_eq!(models(&usage).len(), 15);
        for model in models(&usage) {
            let sum = |column: &str| {
                rows.iter()
                    .filter(|row| model["name"] == row["model_permaslug"])
                    .map(|row| cell(row, column))
                    .sum::<f64>()
            };
            assert_close(number(model, "/billed_cost"), sum("cost_total"), 1e-9);
            let Some(input) = model["list_price"]["input_per_million"].as_f64() else { continue };
            let read = model["list_price"]["cached_input_per_million"].as_f64().unwrap_or(input);
            let output = number(model, "/list_price/output_per_million") * sum("tokens_completion");
            assert_close(
                number(model, "/list_cost") * 1e6,
                input * sum("tokens_prompt") + (read - input) * sum("tokens_cached") + output,
                1e-9,
            );
        }
    }
}

/// Two days of gpt-5.4, which lists at $2.50 and $15, and of a model that no list has. Each costs $4 a day at that price.
const BILLED: &str = "date;model;requests;input_tokens;output_tokens;Cost (USD)
2026-05-01;gpt-5.4;1000;1000000;100000;3,20
2026-05-01;gpt-5.4-house;100;100000;10000;
2026-05-02;gpt-5.4;1000;1000000;100000;$3,20
2026-05-02;gpt-5.4-house;101;100000;10000;
";

#[test]
fn the_plan_can_take_the_rate_that_was_billed() {
    let folder = Folder::with(&[("usage.csv", BILLED)]);
    let text = String::from_utf8(folder.run("usage usage.csv").stdout).unwrap();
    assert!(text.contains("You were billed $6.40. That is 20% under the $8.00 of list prices."), "{text}");
    for (option, a_day) in [("", 4.0), (" --billed-rates", 3.2)] {
        assert_close(
            number(&folder.json(&format!("plan --usage usage.csv{option}")), "/cost/per_month"),
            a_day * 730.0 / 24.0,
            0.005,
        );
    }
}

#[test]
fn an_unknown_model_is_asked_about_and_then_priced_or_hosted() {
    let folder = Folder::with(&[("usage.csv", BILLED)]);
    assert!(models(&folder.json("usage usage.csv"))[1]["list_cost"].is_null());
    let plan = folder.json("plan --usage usage.csv");
    assert_warns(&plan, "No price is known for gpt-5.4-house");
    assert!(plan["answer"].as_str().unwrap().contains("leaves out 1 model with no price"));

    let priced = folder.json("plan --usage usage.csv --set prices.0={model='gpt-5.4-house',input_per_million=10,output_per_million=100}");
    assert_close(number(&priced, "/workloads/1/cost/per_month"), 2.0 * 730.0 / 24.0, 0.005);
    assert_eq!(priced["workloads"][0]["models_differ"], true);
    assert!(
        number(&priced, "/workloads/0/on_gpus/cost/per_month")
            > number(&priced, "/workloads/0/on_api/cost/per_month")
    );
    assert!(
        number(&folder.json("plan --usage usage.csv --hosted gpt-5.4-house"), "/workloads/1/fleet/max_gpus")
            > 0.0
    );
}

#[test]
fn tiny_models_are_folded_and_keep_their_own_prices() {
    let row = |day: u32, index: u32| {
        format!(
            "2026-05-0{day},m{index},{},{},{}\n",
            1 + 4_000 / (index * index),
            4_000_000 / (index * index),
            9_000 + index
        )
    };
    let usage = format!(
        "date,model,requests,input_tokens,output_tokens\n{}",
        (1..=200).map(|index| row(1, index) + &row(2, index)).collect::<String>()
    );
    let price = |index: u32| {
        format!(
            "[[prices]]\nmodel = 'm{index}'\ninput_per_million = {index}\noutput_per_million = {}\n",
            index % 7
        )
    };
    let folder =
        Folder::with(&[("usage.csv", &usage), ("plan.toml", &(1..=200).map(price).collect::<String>())]);
    let plan = folder.json("plan plan.toml --usage usage.csv --split model");
    // The seventh costs $0.57 of $29 a day, which is just under 2%.
    assert_eq!(names(&plan), ["m1", "m2", "m3", "m4", "m5", "m6", "Other models"]);
    let a_day: u32 =
        (1..=200).map(|index| 4_000_000 / (index * index) * index + (9_000 + index) * (index % 7)).sum();
    assert_close(number(&plan, "/cost/per_month"), f64::from(a_day) / 1e6 * 730.0 / 24.0, 0.005);
}

#[test]
fn a_name_finds_its_own_price_and_never_a_neighbours() {
    let list = "# 2026-01-01\nmodel,input,cache_read,cache_write,hour_cache_write,output,batch_discount,list\n\
                big,4,,,,8,,L\nbig-2024-05-13,5,,,,8,,L\nmarket/maker/big,6,,,,8,,L\n";
    let input = |seller, name| {
        PriceList::read(list).unwrap().find(seller, name).and_then(|price| price.input_per_million)
    };
    for (name, price) in [
        ("BIG", 4.0),
        ("openai/big", 4.0),
        ("big-20250101", 4.0),
        ("big-2025-01-01", 4.0),
        ("big-2024-05-13", 5.0),
    ] {
        assert_eq!(input(None, name), Some(price), "{name}");
    }
    assert_eq!(input(Some("market"), "maker/big"), Some(6.0));
    for name in ["big-mini", "bi", "ft:big:acme", "big-2", "maker/big", "", "é-2025010é"] {
        assert_eq!(input(None, name), None, "{name}");
    }
    assert!(PriceList::read("<!doctype html>").is_none());
}

#[test]
fn every_listed_model_has_a_price() {
    let text = fs::read_to_string(project_file("assets/prices.csv")).unwrap();
    let list = PriceList::read(&text).unwrap();
    for name in
        text.lines().filter(|line| !line.starts_with('#')).skip(1).filter_map(|line| line.split(',').next())
    {
        assert!(list.find(None, name).and_then(|price| price.input_per_million) > Some(0.0), "{name}");
    }
}

#[test]
fn a_dear_model_in_batches_keeps_its_discount_beside_a_cheap_one() {
    let day = |day: u32| {
        format!("2026-05-0{day},big,batch,1000000,100000\n2026-05-0{day},small,standard,100000000,1000000\n")
    };
    let usage = format!("date,model,usage_type,input_tokens,output_tokens\n{}{}", day(1), day(2));
    let scenario = "fleet = { reserved_replicas = 0, max_burst_replicas = 0 }
        providers = [{ prices_by_model = true }]
        prices = [
            { model = 'big', input_per_million = 20, output_per_million = 100, batch_discount = 0.5 },
            { model = 'small', input_per_million = 0.1, output_per_million = 1 },
        ]";
    let folder = Folder::with(&[("usage.csv", &usage), ("plan.toml", scenario)]);
    // A day of the big model lists at $30, and one of the small at $11.
    for (set, a_day) in [
        ("", 15.0 + 11.0),
        (" --set providers.0.batch_discount=0.1", 27.0 + 11.0),
        (" --set providers.0.input_per_million=1", 5.5 + 101.0),
    ] {
        let plan = folder.json(&format!("plan plan.toml --usage usage.csv{set}"));
        assert_close(number(&plan, "/cost/per_month"), a_day * 730.0 / 24.0, 0.005);
    }
}
