//! The `[demand]` table.

use super::{
    burst::BurstSettings,
    day::DayShape,
    estimate::{Estimate, Quick},
};
pub use super::{lever::Levers, overlay::Overlays};
use crate::engine::param::{Param, Span, section};

section! {
    pub struct DemandSettings {
        /// Multiplies the number of requests. Their sizes and the shape of the day stay.
        scale: f64 = 1.0 => Param::number("Demand scale", "×", 0.0, 1e6).log_slider(0.01, 10_000.0).main();
        /// Demand is averaged over this long before percentiles are taken. Left out: an hour, or less for a short file.
        window: Option<Span> = None => Param::span("Sizing window").main();
        /// Multiplies the length of every prompt.
        prompt_scale: f64 = 1.0 => Param::number("Prompt length", "×", 0.0, 1e3).log_slider(0.1, 10.0);
        /// Demand from a volume and a request size. A usage file takes its place.
        quick: Option<Quick> = None => Param::table("Quick estimate", Quick::TABLE).unlisted();
        /// Demand from customers and the features that they use. A usage file takes its place.
        estimate: Option<Estimate> = None => Param::table("Full estimate", Estimate::TABLE).unlisted();
        /// Stands in for what a usage file does not say.
        assumed: Assumed = Assumed::default() => Param::table("Where the file is silent", Assumed::TABLE).unlisted();
        /// How uneven arrivals are inside a bucket.
        burst: BurstSettings = BurstSettings::default() => Param::table("Bursts", BurstSettings::TABLE);
    }
}

section! {
    pub struct Assumed {
        /// Used when the file has no prompt tokens, or to count requests when it has only those.
        input_tokens: f64 = 1000.0 => Param::number("Assumed prompt", "tokens", 1.0, 1e7).log_slider(10.0, 2e5).main();
        /// Used when the file has no answer tokens, or to count requests when it has only those.
        output_tokens: f64 = 250.0 => Param::number("Assumed answer", "tokens", 1.0, 1e6).log_slider(10.0, 2e4).main();
        /// Standard deviation of request sizes over their mean, for a file of totals. At 0 all have the mean size.
        size_variation: f64 = 0.0 => Param::number("Spread of sizes", "", 0.0, 3.0).slider(0.0, 2.0);
        /// Spreads totals that are coarser than an hour over the day.
        day: DayShape = DayShape::default() => Param::table("Assumed shape of the day", DayShape::TABLE);
    }
}
