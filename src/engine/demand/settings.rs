//! The `[demand]` table.

use super::burst::BurstSettings;
use crate::engine::param::{Param, Span, section};

section! {
    pub struct DemandSettings {
        /// Multiplies the number of requests. Their sizes and the shape of the day stay.
        scale: f64 = 1.0 => Param::number("Demand scale", "×", 0.0, 1e6).log_slider(0.01, 10_000.0).main();
        /// Demand is averaged over this long before percentiles are taken. Left out: an hour, or less for a short file.
        window: Option<Span> = None => Param::span("Sizing window").main();
        /// How uneven arrivals are inside a bucket.
        burst: BurstSettings = BurstSettings::default() => Param::table("Bursts", BurstSettings::TABLE);
    }
}

section! {
    pub struct Overlays {}
}

section! {
    pub struct Levers {}
}
