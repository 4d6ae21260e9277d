//! The quick estimate: volume, request size, a peak multiplier and a growth buffer.

use crate::engine::{
    demand::{
        Assumption, Demand, Load, Margins, Stream, Timeline,
        day::{DAY_S, HOUR_S, MONTH_S, peaked_day},
    },
    param::{Param, choice, section},
};

section! {
    pub struct Quick {
        /// Calls to the model, on average over day and night.
        requests: f64 = 100_000.0 => Param::number("Volume", "requests", 0.0, 1e10).log_slider(10.0, 1e8).main();
        /// The time that the volume is counted over.
        per: Per = Per::Day => Param::choice("Counted over", Per::OPTIONS).main();
        /// Tokens that a request sends, with its instructions and context.
        input_tokens: f64 = 1000.0 => Param::number("Prompt", "tokens", 1.0, 1e7).log_slider(10.0, 2e5).main();
        /// Tokens that the model writes for a request.
        output_tokens: f64 = 250.0 => Param::number("Answer", "tokens", 1.0, 1e6).log_slider(10.0, 2e4).main();
        /// The busiest two hours of a day over the mean: 3 is usual, 5 is safe, and 1 is a flat load.
        peak_multiplier: f64 = 1.0 => Param::number("Peak multiplier", "×", 1.0, 12.0).main();
        /// Added to the volume for growth. 20 to 30% is usual.
        growth_buffer: f64 = 0.0 => Param::share("Growth buffer", 0.0, 10.0).slider(0.0, 1.0).main();
        /// How long a request takes, to count those in flight. Left out: as long as on your hardware.
        call_s: Option<f64> = None => Param::number("Time a call", "s", 0.0, 1e5).log_slider(0.1, 600.0);
    }
}

choice! {
    pub enum Per {
        Second = ("second", "a second"),
        Minute = ("minute", "a minute"),
        Hour = ("hour", "an hour"),
        Day = ("day", "a day"),
        Month = ("month", "a month"),
    }
}

impl Per {
    fn seconds(self) -> f64 {
        match self {
            Self::Second => 1.0,
            Self::Minute => 60.0,
            Self::Hour => HOUR_S,
            Self::Day => DAY_S,
            Self::Month => MONTH_S,
        }
    }
}

impl Quick {
    /// Every day is alike, and a week leaves room for weekly overlays.
    pub const DAYS: u32 = 7;

    /// With the usual rule's multiplier and buffer.
    pub fn usual() -> Self {
        Self { requests: 1e6, peak_multiplier: 3.0, growth_buffer: 0.25, ..Self::default() }
    }

    /// The peak multiplier shapes the day and leaves the volume alone, so tokens are not paid for
    /// at the peak rate all day.
    pub(in crate::engine::demand) fn demand(&self) -> Demand {
        let margins =
            Margins { peak_multiplier: self.peak_multiplier, growth_factor: 1.0 + self.growth_buffer };
        let requests_per_day = self.requests * (DAY_S / self.per.seconds()) * margins.growth_factor;
        let request = Load::request(self.input_tokens, self.output_tokens);
        let day: Vec<Load> = peaked_day(self.peak_multiplier)
            .into_iter()
            .map(|share| request * (requests_per_day * share))
            .collect();
        Demand {
            margins: Some(margins),
            assumptions: vec![self.assumption()],
            ..Demand::new(
                Timeline::days(Self::DAYS),
                vec![Stream::new("Requests", day.repeat(Self::DAYS as usize))],
            )
        }
    }

    fn assumption(&self) -> Assumption {
        let &Self { requests, per, peak_multiplier, growth_buffer, .. } = self;
        Assumption::Quick { requests, per: per.label(), peak_multiplier, growth_buffer }
    }
}
