//! One `[[providers]]` table.

use crate::engine::param::{Param, choice, section};

section! {
    pub struct Provider {
        /// What the plan calls it.
        name: String = "API".to_owned() => Param::text("Name");
        /// Price of a million prompt tokens.
        input_per_million: f64 = 0.0 => Param::number("Input price", "$/M tokens", 0.0, 1e4).log_slider(0.01, 100.0).main();
        /// Price of a million answer tokens.
        output_per_million: f64 = 0.0 => Param::number("Output price", "$/M tokens", 0.0, 1e4).log_slider(0.01, 100.0).main();
        /// How the provider counts a minute. A bucket holds a minute's worth and starts full.
        limiter: LimiterKind = LimiterKind::TokenBucket => Param::choice("Limiter", LimiterKind::OPTIONS);
        /// Requests a minute (RPM). Left out: no limit.
        requests_per_minute: Option<f64> = None => Param::number("Request limit", "requests/min", 0.0, 1e10).log_slider(10.0, 1e6);
        /// Input plus output tokens a minute (TPM). Left out: no limit.
        tokens_per_minute: Option<f64> = None => Param::number("Token limit", "tokens/min", 0.0, 1e13).log_slider(1e4, 1e9).main();
        /// Assumed time to its first token.
        ttft_ms: f64 = 500.0 => Param::number("Time to first token", "ms", 0.0, 6e5).log_slider(50.0, 1e4);
        /// Assumed time for each further token.
        tpot_ms: f64 = 15.0 => Param::number("Time a token", "ms", 0.0, 1e4).log_slider(1.0, 200.0);
        /// How often a refused request is sent again.
        max_retries: u32 = 2 => Param::whole("Retries", "", 0.0, 20.0);
    }
}

choice! {
    pub enum LimiterKind {
        TokenBucket = ("token_bucket", "Token bucket"),
        FixedWindow = ("fixed_window", "Fixed window"),
        SlidingWindow = ("sliding_window", "Sliding window"),
    }
}
