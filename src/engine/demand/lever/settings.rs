//! The `[levers]` table. A lever is on when its table is there.

use crate::engine::param::{Param, choice, section};

section! {
    pub struct Levers {
        /// Answers a repeated question without calling the model. Agents' calls are not cached.
        response_cache: Option<ResponseCache> = None => Param::table("Response cache", ResponseCache::TABLE);
        /// Skips reading the start of a prompt that was seen before.
        prompt_cache: Option<PromptCache> = None => Param::table("Prompt cache", PromptCache::TABLE);
        /// Drops requests that were sent twice, and polls less often.
        duplicates: Option<Duplicates> = None => Param::table("No duplicates, less polling", Duplicates::TABLE);
        /// Sends several calls as one. An agent's calls wait for each other, so they are not merged.
        merged_calls: Option<MergedCalls> = None => Param::table("Merged calls", MergedCalls::TABLE);
        /// Trims instructions and context.
        shorter_prompts: Option<ShorterPrompts> = None => Param::table("Shorter prompts", ShorterPrompts::TABLE);
        /// Keeps batch jobs from all starting at once.
        stagger: Option<Stagger> = None => Param::table("Staggered jobs", Stagger::TABLE);
        /// Puts work off to the quietest hours before its deadline.
        off_peak: Option<OffPeak> = None => Param::table("Off-peak deferral", OffPeak::TABLE);
        /// Sends work that can wait to a provider's batch API, outside your GPUs and rate limits.
        batch_api: Option<BatchApi> = None => Param::table("Batch API", BatchApi::TABLE);
        /// Sends the easier requests to a smaller model that is paid for by the token.
        smaller_model: Option<SmallerModel> = None => Param::table("Smaller model", SmallerModel::TABLE);
    }
}

section! {
    pub struct ResponseCache {
        /// The part of requests that the cache answers.
        hit_rate: f64 = 0.15 => Param::share("Hit rate", 0.0, 1.0).main();
    }
}

section! {
    pub struct PromptCache {
        /// The part of prompt tokens that come from the cache, with those that already do.
        cached_share: f64 = 0.5 => Param::share("Prompt tokens cached", 0.0, 0.99).main();
    }
}

section! {
    pub struct Duplicates {
        /// The part of requests that repeat another. They are dropped.
        duplicate_share: f64 = 0.03 => Param::share("Duplicates", 0.0, 1.0).slider(0.0, 0.5).main();
        /// The part of the other requests that poll for changes.
        polling_share: f64 = 0.05 => Param::share("Polling", 0.0, 1.0).main();
        /// How much longer the time between two polls becomes.
        polling_slowdown: f64 = 2.0 => Param::number("Poll less often by", "×", 1.0, 1e4).log_slider(1.0, 60.0).main();
    }
}

section! {
    pub struct MergedCalls {
        /// The part of calls that can be sent together.
        share: f64 = 0.25 => Param::share("Calls that can merge", 0.0, 1.0).main();
        /// How many of them become one request. Their answers are still all written.
        calls_per_request: f64 = 3.0 => Param::number("Calls in a request", "calls", 1.0, 1e3).slider(1.0, 20.0).main();
        /// The part of their prompts that they have in common, and that is now sent once.
        shared_prompt: f64 = 0.6 => Param::share("Prompt in common", 0.0, 1.0).main();
    }
}

section! {
    pub struct ShorterPrompts {
        /// The part of every prompt that is cut.
        cut: f64 = 0.2 => Param::share("Prompt cut", 0.0, 0.99).main();
    }
}

section! {
    pub struct Stagger {
        /// How jobs are kept apart.
        method: StaggerMethod = StaggerMethod::Jitter => Param::choice("Method", StaggerMethod::OPTIONS).main();
        /// By jitter or by cohort, the time that jobs start within.
        within_minutes: f64 = 60.0 => Param::number("Start within", "min", 0.0, 1440.0).slider(0.0, 360.0).main();
        /// By cohort, the equal groups that start one after another.
        cohorts: u32 = 4 => Param::whole("Cohorts", "", 1.0, 48.0).slider(1.0, 24.0).main();
        /// By load, jobs are sent only while all load is under this share of the other work's busiest hour.
        under_use: f64 = 0.7 => Param::share("Send only under", 0.0, 1.0).main();
        /// All batch work is staggered, and this part of the rest. A usage file has no batch class.
        interactive_share: f64 = 0.0 => Param::share("Other work that is jobs", 0.0, 1.0).main();
    }
}

choice! {
    pub enum StaggerMethod {
        Jitter = ("jitter", "Random delay"),
        Cohort = ("cohort", "By cohort"),
        Load = ("load", "By load"),
    }
}

section! {
    pub struct OffPeak {
        /// All batch work is put off, and this part of the rest. A usage file has no batch class.
        interactive_share: f64 = 0.1 => Param::share("Other work that can wait", 0.0, 1.0).main();
        /// The longest that work may be put off.
        within_hours: u32 = 12 => Param::whole("Deadline", "hours", 1.0, 72.0).slider(1.0, 24.0).main();
    }
}

section! {
    pub struct BatchApi {
        /// The part of batch work that is sent.
        batch_share: f64 = 1.0 => Param::share("Batch work sent", 0.0, 1.0).main();
        /// The part of the rest that is sent. A usage file has no batch class.
        interactive_share: f64 = 0.1 => Param::share("Other work that can wait", 0.0, 1.0).main();
        /// Price of a million prompt tokens. Left out: half the first provider's.
        input_per_million: Option<f64> = None => Param::number("Input price", "$/M tokens", 0.0, 1e4).log_slider(0.01, 100.0).main();
        /// Price of a million answer tokens. Left out: half the first provider's.
        output_per_million: Option<f64> = None => Param::number("Output price", "$/M tokens", 0.0, 1e4).log_slider(0.01, 100.0).main();
        /// How long results take to come back.
        turnaround_hours: f64 = 24.0 => Param::number("Turnaround", "hours", 0.0, 168.0).slider(0.0, 48.0);
    }
}

section! {
    pub struct SmallerModel {
        /// The part of requests that it answers well enough.
        share: f64 = 0.25 => Param::share("Requests sent", 0.0, 1.0).main();
        /// Price of a million prompt tokens. Left out: a fifth of the first provider's.
        input_per_million: Option<f64> = None => Param::number("Input price", "$/M tokens", 0.0, 1e4).log_slider(0.01, 100.0).main();
        /// Price of a million answer tokens. Left out: a fifth of the first provider's.
        output_per_million: Option<f64> = None => Param::number("Output price", "$/M tokens", 0.0, 1e4).log_slider(0.01, 100.0).main();
    }
}
