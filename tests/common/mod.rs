//! What the test programs share.
#![allow(dead_code, reason = "each test program uses its own part")]

pub mod damage;

use std::{
    ffi::OsStr,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use loadline::engine::{
    demand::{Load, Profile, Timeline},
    scenario::Settings,
};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

pub fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path in the corpus of real files, or `None` with a notice where there is no corpus.
pub fn corpus(path: &str) -> Option<PathBuf> {
    let root = std::env::var_os("LOADLINE_CORPUS").map_or_else(|| project_file("../shared"), PathBuf::from);
    if root.join("usage").is_dir() {
        return Some(root.join(path));
    }
    // Written past the harness's capture, so that a passing run shows it.
    let test = std::thread::current().name().unwrap_or("test").to_owned();
    _ = writeln!(std::io::stderr(), "skipped {test}: LOADLINE_CORPUS names no corpus");
    None
}

/// Property tests run the same cases every time.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

pub fn loadline(args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Output {
    Command::new(env!("CARGO_BIN_EXE_loadline")).args(args).current_dir(project_file("")).output().unwrap()
}

/// Runs a command that must succeed, with `--json`.
pub fn loadline_json(args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Value {
    let output = loadline(args.into_iter().map(|arg| arg.as_ref().to_owned()).chain(["--json".into()]));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

pub fn settings(toml: &str) -> Settings {
    Settings::from_document(toml::from_str(toml).unwrap()).unwrap()
}

/// `base` with `KEY=VALUE` pairs that are set apart by spaces.
pub fn with(base: &Settings, keys: &str) -> Settings {
    keys.split_whitespace().fold(base.clone(), |settings, key| settings.with_assignment(key).unwrap())
}

/// The chance that all `servers` are busy, when refused requests leave.
pub fn erlang_b(servers: u32, load: f64) -> f64 {
    (1..=servers).fold(1.0, |fewer, count| load * fewer / (f64::from(count) + load * fewer))
}

/// Usage with a load for each step, and with requests, input and output all given.
pub fn profile(source: &str, timeline: Timeline, loads: Vec<Load>) -> Profile {
    Profile {
        source: source.to_owned(),
        covered_s: (timeline.time_s(0), timeline.end_s()),
        timeline,
        loads,
        missing: Vec::new(),
        has_requests: true,
        has_input: true,
        has_output: true,
        from_log: false,
        rounded: false,
        sizes: Vec::new(),
        burstiness: None,
        sharing: None,
        tenants: Vec::new(),
        median_tenant_share: None,
        customers: None,
        models: Vec::new(),
        parts: Vec::new(),
    }
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, relative: f64) {
    assert!(
        (found - expected).abs() <= relative * expected.abs(),
        "{found} is not within {relative} of {expected}"
    );
}
