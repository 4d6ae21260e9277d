//! What each version wrote must open whole in every later release.
//!
//! The fixtures are never edited or made anew. A later version of a format gets a folder of its own.

use std::fs;

use loadline::{
    engine::{
        demand::Load,
        design::Design,
        param::{Kind, Table},
        scenario::{Scenario, Settings},
        serving::{autoscaler::Scaling, router::Routing, settings::Metric},
        workload::Workload,
    },
    formats::{
        link::{self, Record},
        scenario_file,
    },
};
use serde_json::{Map, Value, json};

use crate::common::{assert_close, project_file, settings};

fn fixture(name: &str) -> String {
    fs::read_to_string(project_file("tests/fixtures/share").join(name)).unwrap()
}

fn file(name: &str) -> Scenario {
    scenario_file::parse(name, &fixture(name)).unwrap()
}

/// Everything that the file says is in the scenario, by a TOML reader that knows nothing of it.
#[track_caller]
fn assert_holds(scenario: &Scenario, name: &str) {
    fn check(expected: &Value, found: &Value, key: &str) {
        match expected {
            Value::Object(entries) => {
                entries.iter().for_each(|(name, it)| check(it, &found[name], &format!("{key}.{name}")))
            }
            Value::Array(items) => {
                assert_eq!(found.as_array().map(Vec::len), Some(items.len()), "{key}");
                items
                    .iter()
                    .enumerate()
                    .for_each(|(index, it)| check(it, &found[index], &format!("{key}.{index}")));
            }
            _ => assert_eq!(found, expected, "{key}"),
        }
    }
    let [mut expected, found]: [Value; 2] =
        [fixture(name), scenario_file::write(scenario)].map(|text| toml::from_str(&text).unwrap());
    expected["version"] = Settings::default().version.into();
    check(&expected, &found, name);
}

#[test]
fn a_file_a_link_and_a_record_of_version_1_open_whole() {
    let record = Record::from_json(&fixture("v1/record.json")).unwrap();
    for scenario in
        [file("v1/scenario.toml"), link::decode(&fixture("v1/link.txt")).unwrap(), record.open().unwrap()]
    {
        assert_holds(&scenario, "v1/scenario.toml");
    }
    assert_eq!((record.date.as_str(), record.answer.as_str()), ("2026-05-01", "Reserve 2 GPUs."));
}

#[test]
fn every_key_of_version_1_still_opens() {
    assert_holds(&file("v1/every-key.toml"), "v1/every-key.toml");
    assert_holds(&link::decode(&fixture("v1/every-key-link.txt")).unwrap(), "v1/every-key.toml");
}

#[test]
fn a_short_link_of_version_1_opens_to_the_same_figures() {
    let opened = link::decode(&fixture("v1/short-link.txt")).unwrap();
    assert_holds(&opened, "v1/short-link-opened.toml");
    let total = |scenario: Scenario| scenario.profile.unwrap().loads.iter().copied().sum::<Load>().tokens();
    assert_close(total(opened), total(file("v1/scenario.toml")), 0.02);
}

/// A typed file leaves keys out, so a changed default would change its plan.
#[test]
fn each_versions_defaults_are_kept() {
    for version in 1..=Settings::default().version {
        let pinned: Map<String, Value> =
            serde_json::from_str(&fixture(&format!("v{version}/defaults.json"))).unwrap();
        let (mut current, opened) =
            (defaults(Settings::TABLE, ""), settings(&format!("version = {version}")).to_document());
        let unchanged = settings("").to_document();
        // A list's entries have gained keys since, and a later version pins those.
        for (list, entries) in
            current.iter_mut().filter_map(|(key, value)| Some((key, value.as_array_mut()?)))
        {
            let entries = entries.iter_mut().filter_map(Value::as_object_mut);
            entries.for_each(|entry| entry.retain(|key, _| pinned.contains_key(&format!("{list}.{key}"))));
        }
        for (key, value) in pinned.iter().filter(|(key, _)| *key != "version") {
            let pointer = format!("/{}", key.replace('.', "/"));
            let upgraded = opened.pointer(&pointer).filter(|_| !value.is_null());
            // Where a default has changed, the upgrade must write the old one in.
            let written = upgraded.filter(|it| !it.is_object() && Some(*it) != unchanged.pointer(&pointer));
            assert_eq!(
                written
                    .or(current.get(key).filter(|now| !now.is_null()))
                    .or(upgraded)
                    .unwrap_or(&Value::Null),
                value,
                "{key}"
            );
        }
    }
}

/// A link leaves out new keys that are at their defaults.
#[test]
fn every_present_default_is_pinned() {
    let file = format!("v{}/defaults.json", Settings::default().version);
    let pinned: Map<String, Value> = serde_json::from_str(&fixture(&file)).unwrap();
    let mut lacking = defaults(Settings::TABLE, "");
    lacking.retain(|key, _| !pinned.contains_key(key));
    assert!(lacking.is_empty(), "add to {file}: {}", Value::Object(lacking));
}

#[test]
fn version_1_keeps_its_fleet_and_its_rules() {
    let design = |scenario: &Scenario| Design::fixed(&Workload::new(scenario, None));
    let counts = |design: Design| (design.fleet.reserved_replicas, design.fleet.max_burst_replicas);
    // As the release of version 1 planned them.
    assert_eq!(design(&file("v1/scenario.toml")).map(counts), Some((1, 0)));
    assert_eq!(design(&file("v1/every-key.toml")).map(counts), Some((1_000_020, 7)));

    // Hours that need 1 to 20 replicas: P50 is 10 and P95 is 19.
    let requests: Vec<u32> = (1..=20).map(|need| need * 3_600).collect();
    let typed = |keys: &str| {
        let text = format!(
            "{keys}\ndeployment.flat.output_tokens_per_s = 100\ndemand = {{ window = '1h', assumed.output_tokens = 100 }}\n\
             [profile]\nstart_s = 0\nstep_s = 3600\nsteps = 20\nrequests = {requests:?}"
        );
        design(&scenario_file::parse("typed.toml", &text).unwrap())
    };
    let kept = typed("version = 1").unwrap();
    assert_eq!((counts(kept), kept.routing), ((10, 9), Routing::Use { threshold: 0.8 }));
    assert_eq!(kept.scaling, Scaling { target_use: 0.8, scale_down_minutes: 10.0 });
    assert_eq!(typed("version = 1\nfleet.reserved_replicas = 4").map(counts), Some((4, 15)));
    assert_eq!(typed("version = 1\nrouter.max_wait_ms = 9").unwrap().routing, kept.routing);
    assert_eq!(typed(""), None);

    let rules = |keys: &str| settings(keys).autoscaler;
    let old = rules("version = 1");
    assert_eq!(
        (old.metric, old.look_ahead, old.step_limits(), old.least_replicas()),
        (Metric::Demand, true, [None; 2], 0)
    );
    assert!(!rules("version = 1\nautoscaler.look_ahead = false").look_ahead);
    assert_eq!(file("v1/scenario.toml").settings.autoscaler.metric, Metric::Demand);
}

#[test]
fn a_file_and_a_link_of_version_2_open_whole() {
    let linked = link::decode(&fixture("v2/link.txt")).unwrap();
    assert_holds(&file("v2/scenario.toml"), "v2/scenario.toml");
    assert_holds(&Scenario { settings: linked.settings.reopened(), ..linked.clone() }, "v2/scenario.toml");
    assert_holds(&linked, "v2/link-opened.toml");
    assert!(Design::fixed(&Workload::new(&linked, None)).is_some());
}

#[test]
fn a_record_of_a_later_version_says_so() {
    let later = fixture("v1/record.json").replace("\"version\":1", "\"version\":2");
    assert_eq!(Record::from_json(&later), Err(link::LinkError::TooNew));
}

/// Each key's default; for a table, whether it is there when left out.
fn defaults(table: &Table, path: &str) -> Map<String, Value> {
    let (values, mut found) = ((table.defaults)(), Map::new());
    for param in table.params {
        let (key, value) = (format!("{path}{}", param.name), &values[param.name]);
        found.insert(key.clone(), if value.is_object() { json!({}) } else { value.clone() });
        if let Kind::Table(inner) | Kind::List { item: inner, .. } = param.kind {
            found.extend(defaults(inner, &format!("{key}.")));
        }
    }
    found
}
