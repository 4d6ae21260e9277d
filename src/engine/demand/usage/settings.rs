//! The `[usage]` table: which part of the imported usage counts, and how it is read.

use crate::engine::param::{Param, choice, section};

section! {
    pub struct UsageSettings {
        /// The time zone that days and hours are shown in, such as Europe/Berlin.
        zone: String = "UTC".to_owned() => Param::text("Time zone");
        /// Whether stretches with no rows were idle and count as zero, or are missing and left out.
        gaps: Gaps = Gaps::Idle => Param::choice("Gaps are", Gaps::OPTIONS);
        /// Only these models count. Empty: all.
        models: Vec<String> = Vec::new() => Param::texts("Models").unlisted();
        /// Only these tenants count. Empty: all.
        tenants: Vec<String> = Vec::new() => Param::texts("Tenants").unlisted();
        /// Only these features count. Empty: all.
        features: Vec<String> = Vec::new() => Param::texts("Features").unlisted();
    }
}

choice! {
    pub enum Gaps {
        Idle = ("idle", "Idle time"),
        Missing = ("missing", "Missing data"),
    }
}
