//! An exported file, and the names and numbers that the files share.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::engine::{design::Design, scenario::Settings};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct File {
    pub name: String,
    /// What it sets, in a few words.
    pub summary: String,
    pub text: String,
    /// What to fill in, and where the tool cannot do what was simulated.
    pub notes: Vec<String>,
}

impl File {
    /// With the notes as comments at its head, so they must hold nothing that a user typed.
    pub(super) fn yaml(name: &str, summary: String, document: &Value, notes: Vec<String>) -> Self {
        let mut text =
            format!("# Written by Loadline. Export it again when the plan changes.\n# {summary}\n");
        text.extend(notes.iter().map(|note| format!("# - {note}\n")));
        let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
        text += &serde_saphyr::to_string_with_options(document, options).expect("YAML can hold any JSON");
        Self { name: name.to_owned(), summary, text, notes }
    }
}

/// The name of the served model, and of its Deployment and Service. It is a DNS label, and safe in a shell.
pub(super) fn served_name(settings: &Settings) -> String {
    let words = settings.deployment.model_name().split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let name: String = words.join("-").to_ascii_lowercase().chars().take(40).collect();
    match name.trim_end_matches('-') {
        name if name.starts_with(|c: char| c.is_ascii_alphabetic()) => name.to_owned(),
        "" => "model".to_owned(),
        name => format!("model-{name}"),
    }
}

/// The reserved replicas that are not set aside for batch work.
pub(super) fn shared_reserved(settings: &Settings, design: &Design) -> u32 {
    design.fleet.reserved_replicas.saturating_sub(settings.tenancy.batch_replicas)
}

/// To six significant digits.
pub(super) fn rounded(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}
