//! The `[usage]` table: which part of the imported usage counts, and how it is read.

use crate::engine::param::{Param, section};

section! {
    pub struct UsageSettings {
        /// The time zone that days and hours are shown in.
        zone: String = "UTC".to_owned() => Param::text("Time zone");
    }
}
