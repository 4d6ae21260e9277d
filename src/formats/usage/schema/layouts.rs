//! Known sources: what each one's rows mean, beyond what the names of its columns say.

use super::names::squash;
use crate::formats::usage::{RowsAre, TimeUnit, report::Reason};

#[derive(Debug)]
pub struct Layout {
    pub name: &'static str,
    /// The columns that tell it, as [`squash`] writes them. `a|b` is either, and `a*` any that begins so.
    signature: &'static str,
    pub rows: Option<RowsAre>,
    pub time_unit: Option<TimeUnit>,
    /// Whether times without a zone are known to be UTC.
    pub utc: bool,
    pub filter: Option<RowFilter>,
    pub note: Option<&'static str>,
    pub warning: Option<&'static str>,
    /// What to say of a file that turns out to have no counts.
    pub refusal: Option<&'static str>,
}

/// Rows that never reached a model.
#[derive(Debug, Clone, Copy)]
pub struct RowFilter {
    pub column: &'static str,
    pub drops: fn(&str) -> bool,
    pub reason: Reason,
}

const fn layout(name: &'static str, signature: &'static str, rows: Option<RowsAre>) -> Layout {
    Layout {
        name,
        signature,
        rows,
        time_unit: None,
        utc: true,
        filter: None,
        note: None,
        warning: None,
        refusal: None,
    }
}

const fn log(name: &'static str, signature: &'static str) -> Layout {
    layout(name, signature, Some(RowsAre::Requests))
}

const fn buckets(name: &'static str, signature: &'static str) -> Layout {
    layout(name, signature, Some(RowsAre::Buckets))
}

const fn spend(name: &'static str, signature: &'static str, refusal: &'static str) -> Layout {
    Layout { refusal: Some(refusal), ..layout(name, signature, None) }
}

fn is_true(text: &str) -> bool {
    ["true", "t", "1", "yes", "wahr", "vrai", "verdadero"].iter().any(|word| text.eq_ignore_ascii_case(word))
}

const SECONDS: Option<TimeUnit> = Some(TimeUnit::Seconds);
const THROTTLED: Option<&str> =
    Some("Throttled calls are not in these metrics, so demand may have been higher.");

/// The first that matches wins.
const LAYOUTS: &[Layout] = &[
    log("Azure LLM inference trace", "timestamp contexttokens generatedtokens"),
    Layout {
        time_unit: SECONDS,
        note: Some("A row with no response tokens is a failed request. It counts as demand."),
        ..log("BurstGPT trace", "timestamp requesttokens responsetokens")
    },
    Layout { time_unit: SECONDS, ..log("Qwen Bailian trace", "timestamp inputlength outputlength chatid") },
    Layout {
        time_unit: Some(TimeUnit::Milliseconds),
        ..log("Mooncake trace", "timestamp inputlength outputlength")
    },
    Layout { time_unit: SECONDS, ..log("Vidur trace", "arrivedat numprefilltokens numdecodetokens") },
    buckets("OpenAI usage", "starttime nummodelrequests"),
    buckets("Anthropic console export", "usagedateutc usageinputtokensnocache"),
    buckets("Anthropic usage report", "startingat uncachedinputtokens"),
    log("OpenRouter activity", "createdat tokensprompt tokenscompletion"),
    buckets("OpenRouter summary", "date slug requests prompttokens"),
    Layout {
        filter: Some(RowFilter { column: "cachehit", drops: is_true, reason: Reason::ResponseCache }),
        ..log("LiteLLM spend logs", "starttime prompttokens cachehit|calltype")
    },
    Layout {
        filter: Some(RowFilter {
            column: "type",
            drops: |kind| !kind.is_empty() && !kind.eq_ignore_ascii_case("generation"),
            reason: Reason::NotGeneration,
        }),
        ..log(
            "Langfuse observations",
            "type starttime usagedetails*|usageinput|inputusage|traceid|completionstarttime",
        )
    },
    Layout {
        warning: Some(
            "Helicone does not say whether prompt_tokens includes cache reads. They are taken to be included; if they are not, map both columns as input.",
        ),
        ..log("Helicone requests", "requestcreatedat prompttokens promptcachereadtokens")
    },
    log("Helicone requests", "requestcreatedat prompttokens"),
    log("Bedrock invocation logs", "timestamp modelid inputinputtokencount"),
    log("Logged API responses", "created|createdat usageprompttokens|usageinputtokens"),
    Layout { note: THROTTLED, utc: false, ..buckets("CloudWatch metrics", "invocations") },
    Layout {
        note: THROTTLED,
        utc: false,
        ..buckets("Azure Monitor metrics", "azureopenairequests|processedprompttokens")
    },
    spend(
        "OpenAI cost export",
        "starttime amountvalue",
        "is OpenAI's cost export, which has money and no tokens. On the usage page, export the activity data instead.",
    ),
    spend(
        "Anthropic cost export",
        "usagedateutc|startingat costusd|amount",
        "is Anthropic's cost export, which has money and no tokens. Export from the console's Usage page instead.",
    ),
    spend(
        "LiteLLM daily spend",
        "starttime|date spend",
        "has spend and no tokens. Export LiteLLM's spend logs, a row a request, with /spend/logs?summarize=false.",
    ),
];

impl Layout {
    pub fn find(columns: &[String]) -> Option<&'static Self> {
        let names: Vec<String> = columns.iter().map(|column| squash(column)).collect();
        let has = |wanted: &str| match wanted.strip_suffix('*') {
            Some(start) => names.iter().any(|name| name.starts_with(start)),
            None => names.iter().any(|name| name == wanted),
        };
        LAYOUTS.iter().find(|layout| layout.signature.split(' ').all(|either| either.split('|').any(has)))
    }
}
