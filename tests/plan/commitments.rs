//! The vendors' own worked examples of provisioned throughput, on the presets that stand for their offers.

use loadline::engine::{
    bill::Bill,
    demand::Load,
    design::FleetSize,
    evaluation::Evaluation,
    param::validate,
    scenario::{Scenario, Settings},
    serving::provider::{
        Provider, Provisioned, Throughput, UnitLimiter, Units, products::PRODUCTS, unit_weights, units_for,
    },
    study::provisioned::{break_even_use, units_at_peak},
    workload::Workload,
};

use crate::{
    NO_GPUS,
    common::{assert_close, settings, with},
};

const AZURE: &str = "Azure PTU, Global";
const VERTEX: &str = "Vertex AI GSU";
const DAY_S: f64 = 86_400.0;

/// A provider at these input and output prices, with a preset's offer.
fn offered(product: &str, model: &str, months: u32, (input, output): (f64, f64)) -> Provider {
    let provider = Provider { input_per_million: input, output_per_million: output, ..Provider::default() };
    let product = PRODUCTS.named(product).unwrap();
    let term = product.terms.iter().find(|term| term.months == months).unwrap();
    let model = product.models().find(|known| known.name == model).unwrap();
    Provider { provisioned: product.offer(model, *term, &provider), ..provider }
}

fn typed(keys: &str) -> Provider {
    settings(&format!("[[providers]]\n{keys}")).providers.remove(0)
}

fn terms(provider: &Provider) -> &Provisioned {
    provider.provisioned.as_ref().unwrap()
}

/// So many requests in every minute.
fn steady(provider: &Provider, requests: f64, input: f64, output: f64) -> Workload {
    let demand = format!(
        "demand.quick = {{ requests = {}, per = 'second', input_tokens = {input}, output_tokens = {output} }}",
        requests / 60.0
    );
    let settings = Settings { providers: vec![provider.clone()], ..with(&settings(&demand), NO_GPUS) };
    Workload::new(&Scenario { settings, profile: None }, None)
}

fn bill(provider: &Provider, keys: &str, span_s: f64) -> f64 {
    let settings = Settings { providers: vec![provider.clone()], ..settings("") };
    let settings = with(&settings, &keys.replace('@', "providers.0.provisioned."));
    Bill::of(&settings, FleetSize::new(&settings, 0, 0), &Evaluation { span_s, ..Evaluation::default() })
        .total()
}

fn limiter(provider: &Provider, units: u32) -> UnitLimiter {
    UnitLimiter::new(Throughput::new(provider, Units { units, output_units: 0 }, 1.0).unwrap(), 0.0)
}

#[test]
fn azure_sizes_gpt_5_2_with_and_without_a_cache() {
    let provider = offered(AZURE, "gpt-5.2", 1, (0.0, 0.0));
    let minute = Load::request(200.0, 20.0) * 1_000.0;
    let cached = Load { cached_input_tokens: 100_000.0, ..minute };
    for (load, tokens, exact, order) in [(minute, 360_000.0, 105.88, 110), (cached, 260_000.0, 76.47, 80)] {
        let needed = units_for(&provider, &load, 60.0);
        assert_eq!(unit_weights(&provider)[0].of(&load), tokens);
        assert_close(needed[0], exact, 5e-5);
        assert_eq!(terms(&provider).order_for(needed).units, order);
    }
    assert_eq!(units_at_peak(&steady(&provider, 1_000.0, 200.0, 20.0), &provider).units, 110);
}

#[test]
fn azure_bills_by_the_hour_what_a_reservation_does_not_cover() {
    let (hourly, held) = (offered(AZURE, "gpt-5.2", 0, (0.0, 0.0)), "@held.units=500 @held.per_month=130000");
    let an_hour = |units: u32| bill(&hourly, &format!("{held} @units={units}"), 3_600.0);
    // The reservation is paid for though 200 are idle. With 300 more deployed, 100 are billed at $1.
    assert_close(an_hour(300), 130_000.0 / 730.0, 1e-12);
    assert_close(an_hour(600) - an_hour(300), 100.0, 1e-12);
    assert_eq!(terms(&hourly).commitment(Units { units: 600, output_units: 0 }), 0.0);
}

#[test]
fn azure_bills_a_quarter_of_the_hourly_price_for_15_minutes() {
    assert_close(bill(&offered(AZURE, "gpt-5.2", 0, (0.0, 0.0)), "@units=100", 900.0), 25.0, 1e-12);
}

#[test]
fn a_full_ptu_of_gpt_6_astra_is_worth_a_little_less_than_its_price() {
    let provider = offered(AZURE, "gpt-6-astra", 1, (10.0, 50.0));
    let (mut ptu, request) = (limiter(&provider, 1), Load::request(100.0, 40.0));
    // Twice what it can serve, for 30 days. The bucket starts empty, which adds a minute's worth.
    let sent = (0..30 * 5_760).filter(|call| ptu.send(&request, 1.0, f64::from(*call) * 15.0).is_ok());
    let served = request * sent.count() as f64;
    assert_close(unit_weights(&provider)[0].of(&served), 25.92e6, 1e-4);
    assert_close(provider.cost(&served), 259.20, 1e-4);
    assert_eq!(terms(&provider).per_unit_month, Some(260.0));
}

#[test]
fn vertex_sizes_gemini_2_0_flash_with_audio() {
    // 1,000 tokens of text and 500 of audio at 7 are 1,500 that weigh 3 on average.
    let provider =
        typed("output_weight = 4\nprovisioned = { tokens_per_minute_per_unit = 201600, input_weight = 3 }");
    let second = Load::request(1_500.0, 300.0) * 10.0;
    assert_eq!(unit_weights(&provider)[0].of(&second), 57_000.0);
    assert_close(units_for(&provider, &second, 1.0)[0], 16.96, 3e-4);
    assert_eq!(units_at_peak(&steady(&provider, 600.0, 1_500.0, 300.0), &provider).units, 17);
}

#[test]
fn cache_writes_weigh_more_than_input_where_the_vendor_says_so() {
    // Of 1,000 prompt tokens 200 are read, 400 are plain, 300 are written for 5 minutes and 100 for an hour.
    let load = Load { cached_input_tokens: 200.0, ..Load::request(1_000.0, 0.0) };
    let cases =
        [(VERTEX, "claude-sonnet-5", 995.0), (AZURE, "gpt-6-astra", 920.0), (AZURE, "gpt-5.2", 800.0)];
    for (product, model, tokens) in cases {
        let provider = Provider {
            cache_write_share: 0.5,
            hour_write_share: 0.25,
            ..offered(product, model, 1, (0.0, 0.0))
        };
        assert_close(unit_weights(&provider)[0].of(&load), tokens, 1e-12);
    }
}

#[test]
fn a_larger_order_of_gsus_has_a_shorter_window() {
    let provider = offered(VERTEX, "gemini-2.5-flash", 1, (0.0, 0.0));
    let fits = |units: u32, tokens: f64| {
        limiter(&provider, units).send(&Load::request(tokens, 0.0), 1.0, 0.0).is_ok()
    };
    for (units, window_s, tokens) in [(1, 120.0, 322_800.0), (25, 30.0, 2_017_500.0), (250, 5.0, 3_362_500.0)]
    {
        assert!(fits(units, tokens) && !fits(units, tokens + 1.0), "{units}");
        let mut full = limiter(&provider, units);
        full.send(&Load::request(tokens, 0.0), 1.0, 0.0).unwrap();
        assert_eq!(full.send(&Load::request(1.0, 0.0), 1.0, 0.5).unwrap_err().ready_s, window_s);
    }
    assert!(!fits(250, 5e6) && fits(250, 1e6));
}

#[test]
fn openais_reserved_tier_counts_dollars_a_minute() {
    let model = PRODUCTS.named("OpenAI Reserved Tier").unwrap().models().next().unwrap();
    let provider = offered("OpenAI Reserved Tier", &model.name, 1, (2.0, 10.0));
    // Eleven requests of $0.25 in one minute, with $2 reserved.
    let (mut reserved, request) = (limiter(&provider, 2), Load::request(100_000.0, 5_000.0));
    let spilled =
        (0..11).filter(|call| reserved.send(&request, 1.0, f64::from(*call) * 5.0).is_err()).count();
    assert_close(provider.cost(&request) * spilled as f64, 0.75, 1e-12);
    let discounted = terms(&provider).per_unit_month.unwrap() * 0.95;
    assert_close(bill(&provider, &format!("@units=1 @per_unit_month={discounted}"), DAY_S), 1_368.0, 1e-12);
}

#[test]
fn xai_sells_input_and_output_apart() {
    let month = 10.0 * 730.0 / 24.0;
    let provider = typed(&format!(
        "provisioned = {{ tokens_per_minute_per_unit = 31500, per_unit_month = {month}, \
         output = {{ tokens_per_minute_per_unit = 12500, per_unit_month = {month} }} }}"
    ));
    let order = units_at_peak(&steady(&provider, 100.0, 1_000.0, 500.0), &provider);
    assert_eq!(order.counts(), [4, 4]);
    assert_close(bill(&provider, "@units=4 @output.units=4", DAY_S), 80.0, 1e-12);
}

#[test]
fn the_use_to_break_even_is_as_the_price_lists_give() {
    let reserved = &PRODUCTS.named("OpenAI Reserved Tier").unwrap().models().next().unwrap().name;
    let cases = [
        (AZURE, "gpt-5.4", (2.5, 15.0), &[(1, 99.0), (0, 278.0), (12, 84.0)][..]),
        (AZURE, "gpt-4.1", (2.0, 8.0), &[(1, 99.0), (0, 278.0), (12, 84.0)]),
        (VERTEX, "gemini-3.5-flash", (1.5, 9.0), &[(1, 101.0), (12, 75.0)]),
        (VERTEX, "claude-sonnet-4-6", (3.0, 15.0), &[(1, 98.0), (12, 72.0)]),
        ("OpenAI Scale Tier", "gpt-5.4", (2.5, 15.0), &[(1, 167.0)]),
        ("OpenAI Reserved Tier", reserved, (2.0, 10.0), &[(1, 100.0)]),
    ];
    for (product, model, prices, on_terms) in cases {
        for (months, percent) in on_terms {
            let provider = offered(product, model, *months, prices);
            let found = break_even_use(&steady(&provider, 600.0, 900.0, 70.0), 0, terms(&provider)).unwrap();
            assert_eq!((100.0 * found).round(), *percent, "{model}, {months} months");
        }
    }
}

#[test]
fn a_full_input_unit_of_bedrock_is_3_30_a_million_and_its_output_has_no_price() {
    let provider = offered("Bedrock reserved tier", "A model at Sonnet's prices", 1, (3.0, 15.0));
    assert_close(terms(&provider).per_unit_month.unwrap() / (1_000.0 * 60.0 * 730.0) * 1e6, 3.30, 1e-9);
    assert_eq!(terms(&provider).order_for([1.0, 1.0]).counts(), [100, 10]);
    assert!(!terms(&provider).is_open());
}

#[test]
fn every_preset_is_valid_and_is_known_again() {
    let priced = Provider { input_per_million: 2.0, output_per_million: 10.0, ..Provider::default() };
    let file: serde_json::Value = toml::from_str(include_str!("../../assets/provisioned.toml")).unwrap();
    let models = file["models"].as_object().unwrap().values();
    for entry in models.chain([&file["products"]]).flat_map(|list| list.as_array().unwrap()) {
        validate(Provisioned::TABLE, &mut entry["keys"].clone()).unwrap();
    }
    for product in &PRODUCTS.products {
        assert!(product.models().count() > 0);
        for (model, term) in
            product.models().flat_map(|model| product.terms.iter().map(move |term| (model, term)))
        {
            let offer = product.offer(model, *term, &priced).unwrap();
            validate(Provisioned::TABLE, &mut serde_json::to_value(&offer).unwrap()).unwrap();
            assert_eq!(PRODUCTS.origin_of(&offer).unwrap().1.name, model.name);
        }
    }
    let regional = offered("Azure PTU, Regional", "gpt-5-mini", 1, (0.0, 0.0));
    assert_eq!([1.0, 25.0, 25.1].map(|units| terms(&regional).order_for([units, 0.0]).units), [25, 25, 50]);
}
