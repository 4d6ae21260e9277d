//! One `[[providers]]` table: an API with its prices, its limits and its client's retries.

use super::{limit::Limit, provisioned::Provisioned};
use crate::engine::{
    demand::Load,
    param::{Param, choice, section},
};

section! {
    pub struct Provider {
        /// What the plan calls it.
        name: String = "API".to_owned() => Param::text("Name");
        /// The preset that its limits came from, if any. It changes no number.
        tier: String = String::new() => Param::text("Tier").unlisted();
        /// Price of a million prompt tokens.
        input_per_million: f64 = 0.0 => Param::number("Input price", "$/M tokens", 0.0, 1e4).log_slider(0.01, 100.0).main();
        /// Price of a million answer tokens.
        output_per_million: f64 = 0.0 => Param::number("Output price", "$/M tokens", 0.0, 1e4).log_slider(0.01, 100.0).main();
        /// Price of a million prompt tokens read from its cache. Left out: the input price.
        cached_input_per_million: Option<f64> = None => Param::number("Cached input price", "$/M tokens", 0.0, 1e4).log_slider(0.001, 10.0);
        /// Price of a million prompt tokens written to its cache. Left out: the input price.
        cache_write_per_million: Option<f64> = None => Param::number("Cache write price", "$/M tokens", 0.0, 1e4).log_slider(0.01, 100.0);
        /// The same for writes that are kept for an hour. Left out: the price of other writes.
        hour_cache_write_per_million: Option<f64> = None => Param::number("Hour's cache write price", "$/M tokens", 0.0, 1e4).log_slider(0.01, 100.0);
        /// Off every price for batch work.
        batch_discount: f64 = 0.0 => Param::share("Batch discount", 0.0, 1.0);
        /// Whether the prices that are not given here are those of the models in the imported usage.
        prices_by_model: bool = false => Param::flag("Prices by model");
        /// The part of uncached prompt tokens that is written to its cache. Usage that has writes takes its place.
        cache_write_share: f64 = 0.0 => Param::share("Written to the cache", 0.0, 1.0);
        /// The part of those writes that is kept for an hour. Usage that has writes takes its place.
        hour_write_share: f64 = 0.0 => Param::share("Of which for an hour", 0.0, 1.0);
        /// The part of its bill, before the discount, that is batch work. Usage that marks batch work takes its place.
        batch_share: f64 = 0.0 => Param::share("Batch work", 0.0, 1.0);
        /// Providers of several workloads that have the same account share their limits.
        account: String = String::new() => Param::text("Account");
        /// The part of each limit that is left to this traffic. On a shared account it is worked out.
        limit_share: f64 = 1.0 => Param::share("Share of the limits", 0.0, 1.0);
        /// Requests a minute (RPM). Left out: no limit.
        requests_per_minute: Option<f64> = None => Param::number("Request limit", "requests/min", 0.0, 1e10).log_slider(10.0, 1e6);
        /// Input plus output tokens a minute (TPM). Left out: no limit.
        tokens_per_minute: Option<f64> = None => Param::number("Token limit", "tokens/min", 0.0, 1e13).log_slider(1e4, 1e9).main();
        /// Prompt tokens a minute, where they are counted apart. Left out: no limit.
        input_tokens_per_minute: Option<f64> = None => Param::number("Input limit", "tokens/min", 0.0, 1e13).log_slider(1e4, 1e9);
        /// Answer tokens a minute, where they are counted apart. Left out: no limit.
        output_tokens_per_minute: Option<f64> = None => Param::number("Output limit", "tokens/min", 0.0, 1e13).log_slider(1e4, 1e9);
        /// Requests a day. Left out: no limit.
        requests_per_day: Option<f64> = None => Param::number("Daily requests", "requests", 0.0, 1e13).log_slider(1e3, 1e9);
        /// Input plus output tokens a day. Left out: no limit.
        tokens_per_day: Option<f64> = None => Param::number("Daily tokens", "tokens", 0.0, 1e16).log_slider(1e6, 1e12);
        /// Requests that may be under way at once. Left out: no limit.
        concurrent_requests: Option<u32> = None => Param::whole("Concurrency limit", "requests", 0.0, 1e9).log_slider(1.0, 1e5);
        /// It refuses everything once a month's bill reaches this. Left out: no limit.
        spend_per_month: Option<f64> = None => Param::number("Spend cap", "$/month", 0.0, 1e12).log_slider(100.0, 1e7);
        /// How the provider counts a minute. A bucket holds a minute's worth and starts full.
        limiter: LimiterKind = LimiterKind::TokenBucket => Param::choice("Limiter", LimiterKind::OPTIONS);
        /// The request limit is applied in proportion over this long: 1 makes 60 a minute one a second.
        request_interval_s: f64 = 60.0 => Param::number("Requests counted over", "s", 1.0, 60.0);
        /// The hour at which its daily limits start again.
        day_starts_utc_hour: f64 = 0.0 => Param::number("Day starts at", "h UTC", 0.0, 24.0);
        /// The max_tokens that your requests state. It matters where the provider holds it.
        max_tokens: Option<u32> = None => Param::whole("Your max_tokens", "tokens", 1.0, 1e7).log_slider(16.0, 131_072.0);
        /// How max_tokens counts toward the minute's limit: in place of the answer's real length, for good or until it ends; as OpenAI does, if it is larger than the prompt; or as Bedrock does, with no weights until the answer ends.
        holds_max_tokens: Hold = Hold::No => Param::choice("Holds max_tokens", Hold::OPTIONS);
        /// An answer token counts as this many toward the joint token limits.
        output_weight: f64 = 1.0 => Param::number("Output weight", "×", 0.0, 100.0).slider(0.0, 15.0);
        /// Whether prompt tokens read from its cache count toward the limits.
        cached_input_counts: bool = true => Param::flag("Cached input counts");
        /// Whether a refused call still counts toward the requests a minute.
        refusals_count: bool = false => Param::flag("Refused calls count");
        /// Assumed time to its first token.
        ttft_ms: f64 = 500.0 => Param::number("Time to first token", "ms", 0.0, 6e5).log_slider(50.0, 1e4);
        /// Assumed time for each further token.
        tpot_ms: f64 = 15.0 => Param::number("Time a token", "ms", 0.0, 1e4).log_slider(1.0, 200.0);
        /// How often a refused request (a 429) is sent again.
        max_retries: u32 = 2 => Param::whole("Retries", "", 0.0, 20.0);
        /// The wait before the first retry. It doubles with each.
        retry_wait_s: f64 = 0.5 => Param::number("First retry after", "s", 0.0, 3600.0).log_slider(0.1, 60.0);
        /// The wait doubles up to this.
        retry_max_wait_s: f64 = 8.0 => Param::number("Longest retry wait", "s", 0.0, 3600.0).log_slider(1.0, 300.0);
        /// Each wait is cut by up to this part at random, so that clients do not retry together.
        retry_jitter: f64 = 0.25 => Param::share("Retry jitter", 0.0, 1.0);
        /// Up to this much is added to each wait at random.
        retry_jitter_s: f64 = 0.0 => Param::number("Added jitter", "s", 0.0, 3600.0).slider(0.0, 60.0);
        /// Whether the client waits as long as the provider's retry-after says, if that is two minutes or less.
        obeys_retry_after: bool = true => Param::flag("Obey retry-after");
        /// Hold requests on your side for up to this long, so that none is refused. Left out: send and retry.
        client_queue_s: Option<f64> = None => Param::number("Client-side queue", "s", 0.0, 1e6).log_slider(0.1, 600.0);
        /// Throughput that is bought in units, and tried first. What it refuses spills over to the prices and limits above, or to the next provider if there are no prices.
        provisioned: Option<Provisioned> = None => Param::table("Provisioned throughput", Provisioned::TABLE).main();
    }
}

impl Provider {
    /// SDKs take a longer retry-after for a mistake, and use their own backoff.
    const LONGEST_RETRY_AFTER_S: f64 = 120.0;

    /// Whether it serves by the token. One with units and no token prices has only its units.
    pub fn sells_tokens(&self) -> bool {
        self.provisioned.is_none() || self.input_per_million > 0.0 || self.output_per_million > 0.0
    }

    #[inline]
    pub fn cost(&self, load: &Load) -> f64 {
        let [input, read, write, hour, output] = self.prices_by_kind();
        let uncached =
            input + self.cache_write_share * (write - input + self.hour_write_share * (hour - write));
        ((load.input_tokens - load.cached_input_tokens) * uncached
            + load.cached_input_tokens * read
            + load.output_tokens * output)
            * 1e-6
            * (1.0 - self.batch_share * self.batch_discount)
    }

    /// In the order of `Tokens::by_kind`.
    #[inline]
    pub fn prices_by_kind(&self) -> [f64; 5] {
        let input = self.input_per_million;
        let write = self.cache_write_per_million.unwrap_or(input);
        let (read, hour) = (
            self.cached_input_per_million.unwrap_or(input),
            self.hour_cache_write_per_million.unwrap_or(write),
        );
        [input, read, write, hour, self.output_per_million]
    }

    /// The part of a limit that is left to this traffic: what the table states, times `limit_share`.
    pub fn limit(&self, limit: Limit) -> Option<f64> {
        let value = self.stated_limit(limit)? * self.limit_share;
        Some(if limit == Limit::ConcurrentRequests { value.ceil() } else { value })
    }

    /// The concurrency limit: how many requests may be under way at once.
    #[inline]
    pub fn places(&self) -> Option<u32> {
        self.limit(Limit::ConcurrentRequests).map(|places| places as u32)
    }

    fn stated_limit(&self, limit: Limit) -> Option<f64> {
        match limit {
            Limit::RequestsPerMinute => self.requests_per_minute,
            Limit::TokensPerMinute => self.tokens_per_minute,
            Limit::InputTokensPerMinute => self.input_tokens_per_minute,
            Limit::OutputTokensPerMinute => self.output_tokens_per_minute,
            Limit::ConcurrentRequests => self.concurrent_requests.map(f64::from),
            Limit::RequestsPerDay => self.requests_per_day,
            Limit::TokensPerDay => self.tokens_per_day,
            Limit::SpendPerMonth => self.spend_per_month,
        }
    }

    /// The limits that it has, with their values.
    pub fn limits(&self) -> impl Iterator<Item = (Limit, f64)> {
        Limit::ALL.into_iter().filter_map(|limit| Some((limit, self.limit(limit)?)))
    }

    /// A copy whose limits are all multiplied by `factor`.
    pub fn with_limits_times(&self, factor: f64) -> Self {
        let scaled = |limit: Limit| self.stated_limit(limit).map(|value| value * factor);
        Self {
            requests_per_minute: scaled(Limit::RequestsPerMinute),
            tokens_per_minute: scaled(Limit::TokensPerMinute),
            input_tokens_per_minute: scaled(Limit::InputTokensPerMinute),
            output_tokens_per_minute: scaled(Limit::OutputTokensPerMinute),
            concurrent_requests: scaled(Limit::ConcurrentRequests).map(|requests| requests.ceil() as u32),
            requests_per_day: scaled(Limit::RequestsPerDay),
            tokens_per_day: scaled(Limit::TokensPerDay),
            spend_per_month: scaled(Limit::SpendPerMonth),
            ..self.clone()
        }
    }

    /// The time from sending to the last token, added up over the load's requests.
    #[inline]
    pub fn busy_s(&self, load: &Load) -> f64 {
        (load.requests * self.ttft_ms + (load.output_tokens - load.requests).max(0.0) * self.tpot_ms) * 1e-3
    }

    /// The wait after a call's refusal number `attempt`, from 0. `draw` gives numbers from 0 to 1, for jitter.
    pub fn wait_to_retry_s(&self, attempt: u32, retry_after_s: f64, mut draw: impl FnMut() -> f64) -> f64 {
        if self.obeys_retry_after && retry_after_s <= Self::LONGEST_RETRY_AFTER_S {
            return retry_after_s;
        }
        let backoff_s = (self.retry_wait_s * f64::from(1_u32 << attempt)).min(self.retry_max_wait_s);
        backoff_s * (1.0 - self.retry_jitter * draw()) + self.retry_jitter_s * draw()
    }
}

choice! {
    pub enum LimiterKind {
        TokenBucket = ("token_bucket", "Token bucket"),
        FixedWindow = ("fixed_window", "Fixed window"),
        SlidingWindow = ("sliding_window", "Sliding window"),
    }
}

choice! {
    pub enum Hold {
        No = ("no", "No"),
        Kept = ("kept", "Yes"),
        Settled = ("settled", "Until the answer ends"),
        Larger = ("larger", "Or the prompt, if larger"),
        Unweighted = ("unweighted", "Unweighted, then settled"),
    }
}

impl Hold {
    /// Whether a request's charge is corrected when its answer ends.
    #[inline]
    pub fn settles(self) -> bool {
        matches!(self, Self::Settled | Self::Unweighted)
    }
}
