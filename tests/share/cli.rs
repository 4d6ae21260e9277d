use std::fs;

use crate::common::{loadline, loadline_json};

const TENANTS: &str = "[profile]\nstart_s = 0\nstep_s = 3600\nsteps = 2\nrequests = [5000, 9000]\n\
                       [[profile.tenants]]\nname = 'Globex'\nshares = [0.5, 0.25]";

fn link(args: &[&str]) -> String {
    loadline_json(["link"].iter().chain(args))["link"].as_str().unwrap().to_owned()
}

#[test]
fn a_printed_link_plans_as_its_scenario_does() {
    let changes = ["--set", "demand.scale=3", "--set", "fleet.reserved_discount=0.21"];
    let expected = loadline_json(["plan"].iter().chain(&changes));
    let fragment = link(&changes);
    assert!(fragment.starts_with("#v1."));
    assert_eq!(
        String::from_utf8(loadline(["link"].iter().chain(&changes)).stdout).unwrap(),
        format!("{fragment}\n")
    );
    let address = link(&[&fragment, "--page", "https://plan.example/loadline/#old"]);
    assert_eq!(address, format!("https://plan.example/loadline/{fragment}"));
    for given in [&fragment, &fragment[1..], &address] {
        assert_eq!(loadline_json(["plan", given]), expected);
    }
}

#[test]
fn a_cut_link_is_bad_input() {
    let fragment = link(&[]);
    let output = loadline(["link", &fragment[..fragment.len() - 3]]);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cut short"));
}

#[test]
fn tenant_names_travel_only_when_asked_for() {
    let folder = tempfile::tempdir().unwrap();
    let [given, saved] =
        ["given.toml", "saved.toml"].map(|name| folder.path().join(name).to_str().unwrap().to_owned());
    fs::write(&given, TENANTS).unwrap();
    let as_file = |scenario: &str| {
        link(&[scenario, "--save", &saved]);
        fs::read_to_string(&saved).unwrap()
    };
    assert!(as_file(&given).contains("Globex"));
    assert_eq!(as_file(&link(&[&given, "--tenant-names"])), as_file(&given));
    assert_eq!(as_file(&link(&[&given])), as_file(&given).replace("Globex", "Tenant 1"));
}
