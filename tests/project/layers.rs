//! Dependencies point one way, and the engine is pure.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    common::project_file,
    files,
    imports::{Library, Path},
};

/// Each may use only those before it.
const LAYERS: [&str; 24] = [
    "engine::stats",
    "engine::words",
    "engine::param",
    "engine::random",
    "engine::demand",
    "engine::serving",
    "engine::scenario",
    "engine::contracts",
    "engine::workload",
    "engine::design",
    "engine::split",
    "engine::evaluation",
    "engine::bill",
    "engine::verdict",
    "engine::sim",
    "engine::fit",
    "engine::flow",
    "engine::study",
    "explain",
    "formats",
    "chart",
    "worker",
    "opening",
    "ui",
];

#[test]
fn each_layer_uses_only_those_before_it() {
    let rank = |path: &Path| LAYERS.iter().position(|layer| path.join("::").starts_with(layer));
    let mut crossings = Library::read().uses();
    crossings.retain(|(user, used)| rank(user).is_none() || rank(used) > rank(user));
    assert!(crossings.is_empty(), "{crossings:?}");
}

#[test]
fn no_files_or_folders_import_each_other_in_a_ring() {
    // A use counts between the two files or folders that lie side by side where their paths part.
    let side_by_side = |(user, used): (Path, Path)| {
        let depth = user.iter().zip(&used).take_while(|(a, b)| a == b).count() + 1;
        [user, used].map(|path| path[..depth.min(path.len())].join("::"))
    };
    let mut edges: BTreeSet<[String; 2]> = Library::read().uses().into_iter().map(side_by_side).collect();
    // What uses nothing, or is used by nothing, is in no ring. Taking those out again and again leaves the rings.
    loop {
        let all = edges.clone();
        edges.retain(|[user, used]| {
            all.iter().any(|edge| edge[0] == *used) && all.iter().any(|edge| edge[1] == *user)
        });
        if edges == all {
            break;
        }
    }
    let lines: Vec<String> = edges.iter().map(|edge| edge.join(" uses ")).collect();
    assert!(lines.is_empty(), "{lines:#?}");
}

#[test]
fn the_engine_has_no_browser_files_clock_or_entropy() {
    let barred = [
        "web_sys",
        "js_sys",
        "leptos",
        "std::fs",
        "fs::",
        "Instant::",
        "SystemTime",
        "::now()",
        "std::env",
        "thread::",
        "RandomState",
        "OsRng",
    ];
    for (file, source) in files(&project_file("src/engine"), "rs") {
        assert_eq!(barred.iter().find(|word| source.contains(*word)), None, "{}", file.display());
    }
}

#[test]
fn a_type_of_the_engine_has_methods_in_at_most_one_file_beside_its_own() {
    let mut elsewhere: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (file, source) in files(&project_file("src/engine"), "rs") {
        let types = source.lines().filter_map(|line| line.strip_prefix("impl ")?.strip_suffix(" {"));
        let is_declared =
            |name: &str| ["struct", "enum"].iter().any(|kind| source.contains(&format!("{kind} {name}")));
        for name in types.filter(|name| name.chars().all(char::is_alphanumeric) && !is_declared(name)) {
            elsewhere.entry(name.to_owned()).or_default().push(file.display().to_string());
        }
    }
    elsewhere.retain(|_, files| files.len() > 1);
    assert!(elsewhere.is_empty(), "{elsewhere:#?}");
}
