//! What the options that write files may and may not do.

use std::fs;

use crate::common::{loadline, project_file};

const LOG: &str = "arrival_s,input_tokens,output_tokens\n0,100,10\n30,200,20\n90,300,30\n";

#[test]
fn no_option_overwrites_an_input_under_any_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let sweep = fs::read_to_string(project_file("tests/fixtures/hardware/sweep.csv")).unwrap();
    let inputs = [("plan.toml", "demand.scale = 2"), ("log.csv", LOG), ("sweep.csv", &sweep)];
    for (name, text) in inputs {
        fs::write(path(name), text).unwrap();
    }
    fs::hard_link(path("log.csv"), path("twin.csv")).unwrap();
    let [scenario, log, sweep] = inputs.map(|(name, _)| path(name));
    for (command, option) in
        [("simulate", "--per-request"), ("plan", "--alert-rules"), ("plan", "--save"), ("link", "--save")]
    {
        for target in ["plan.toml", "./log.csv", "sweep.csv", "twin.csv"].map(path) {
            let output = loadline([command, &scenario, "--usage", &log, "--bench", &sweep, option, &target]);
            assert_eq!(output.status.code(), Some(1));
            assert!(String::from_utf8_lossy(&output.stderr).contains(&format!("{option} would overwrite")));
        }
    }
    inputs.iter().for_each(|(name, text)| assert_eq!(fs::read_to_string(path(name)).unwrap(), *text));
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_older_file_whole() {
    let folder = tempfile::tempdir().unwrap();
    let older = folder.path().join("plan.toml");
    fs::write(&older, "older").unwrap();
    // A limit of no bytes a file stands in for a full disk.
    let script = "trap '' XFSZ; ulimit -f 0; exec \"$0\" link --save \"$1\"";
    let mut shell = std::process::Command::new("sh");
    let output = shell.args(["-c", script, env!("CARGO_BIN_EXE_loadline")]).arg(&older).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(fs::read_to_string(&older).unwrap(), "older");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn symbolic_links_and_standard_output_are_written_through() {
    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["plan.toml", "latest.toml"].map(|name| folder.path().join(name));
    fs::write(&file, "older").unwrap();
    std::os::unix::fs::symlink(&file, &link).unwrap();
    let save = |path: &str| {
        loadline([
            "link",
            "--set",
            "fleet.reserved_replicas=20",
            "--set",
            "fleet.max_burst_replicas=0",
            "--save",
            path,
        ])
    };
    save(link.to_str().unwrap());
    let saved = fs::read_to_string(&file).unwrap();
    assert!(link.is_symlink() && saved.contains("[deployment"));
    assert!(save("/dev/stdout").stdout.starts_with(saved.as_bytes()));
}
