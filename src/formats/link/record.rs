//! What the browser keeps of a scenario: in its history, as the last work, and under a name.
//!
//! A record is exact and names its tenants. Settings and usage are separate links, since usage is
//! slow to pack and seldom changes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{LinkError, decode, encode};
use crate::engine::scenario::{Scenario, Settings};

const VERSION: u32 = 1;

/// Stored as JSON under these field names, which later releases must go on reading.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    /// The day on which it was made, as `2026-05-01`.
    pub date: String,
    /// The plan's answer then, to know it by in a list.
    pub answer: String,
    settings: String,
    pub usage: Option<Arc<str>>,
}

impl Record {
    /// `usage` is any link that holds the usage. Its settings do not count.
    pub fn new(settings: &Settings, usage: Option<Arc<str>>, date: String, answer: String) -> Self {
        let settings = encode(&Scenario { settings: settings.clone(), profile: None });
        Self { version: VERSION, date, answer, settings, usage }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn from_json(text: &str) -> Result<Self, LinkError> {
        let value: serde_json::Value = serde_json::from_str(text).map_err(|_| LinkError::Damaged)?;
        if value["version"].as_u64().is_some_and(|version| version > VERSION.into()) {
            return Err(LinkError::TooNew);
        }
        serde_json::from_value(value).map_err(|_| LinkError::Damaged)
    }

    pub fn settings(&self) -> Result<Settings, LinkError> {
        Ok(decode(&self.settings)?.settings)
    }

    pub fn open(&self) -> Result<Scenario, LinkError> {
        let profile = self.usage.as_deref().map(decode).transpose()?.and_then(|usage| usage.profile);
        Ok(Scenario { settings: self.settings()?, profile })
    }
}
