//! The `[usage]` table: which part of the imported usage counts, and how it is read.

use crate::engine::param::{Param, choice, section};

section! {
    pub struct UsageSettings {
        /// The time zone that days and hours are shown in, such as Europe/Berlin.
        zone: String = "UTC".to_owned() => Param::text("Time zone");
        /// Whether stretches with no rows were idle and count as zero, or are missing and left out.
        gaps: Gaps = Gaps::Idle => Param::choice("Gaps are", Gaps::OPTIONS);
        /// Reads from a `session` or `hash_ids` column what prompts share. Off: only a column of cached tokens counts.
        read_sharing: bool = true => Param::flag("Read what prompts share").unlisted();
        /// The tokens that one of a row's `hash_ids` stands for. Left out: 512, or fewer if the rows list too many for that.
        block_tokens: Option<u32> = None => Param::whole("Tokens a block", "tokens", 1.0, 1e6).log_slider(1.0, 4096.0).unlisted();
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
