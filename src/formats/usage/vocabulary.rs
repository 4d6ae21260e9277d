//! What the names of columns mean: the usual ones, and those that `vendors` add.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::{
    field::{Field, Fit, Meaning},
    mapping::Values,
    spelling::{base_name, fits, is_among, split_path, split_unit, squash, words},
    vendors::{self, Layout},
};

/// Squashed names, best first. API keys and their names are left out on purpose: they are never read
/// unless the user maps them.
const SYNONYMS: &[(Field, &str)] = &[
    (
        Field::Time,
        "timestamp arrival arrivedat arrivaltime starttime startingat requestcreatedat createdat created \
        requesttime requesttimestamp datetime time ts usagestarttime usagestartdate usagedate binstart bucketstart \
        windowstart periodstart intervalstart startedat start startdate timegenerated timebucket bucket window period \
        eventtime createtime creationtime loggedat receivedat sentat starttimeiso unixtime epoch date day hour minute \
        week month t datum zeit zeitstempel fecha",
    ),
    (
        Field::End,
        "endtime endingat usageendtime usageenddate bucketend windowend periodend intervalend binend end",
    ),
    (
        Field::Requests,
        "requests requestcount apirequests calls apicalls callcount queries reqs requestrate rps qps rpm",
    ),
    (
        Field::Prompt,
        "prompttokens prefilltokens inputlength inputlen promptlength promptlen isl inputtokenstotal",
    ),
    (Field::Input, "inputtokens inputtokencount tokensinput tokensin intokens"),
    (
        Field::Uncached,
        "uncachedinputtokens inputuncachedtokens noncachedinputtokens uncachedtokens inputtokensnocache",
    ),
    (
        Field::Cached,
        "cachedinputtokens inputcachedtokens cachedtokens tokenscached prompttokenscached cachedprompttokens \
        inputtokenscached cachehittokens",
    ),
    (
        Field::CacheRead,
        "cachereadinputtokens cachereadtokens inputtokenscacheread inputcacheread inputcachereadtokens cacheread",
    ),
    (
        Field::CacheWrite,
        "cachecreationinputtokens cachewriteinputtokens cachecreationtokens cachewritetokens inputtokenscachewrite \
        inputcachecreation inputcachewrite inputcachewritetokens cachewrite cachecreation cachecreate",
    ),
    (
        Field::Output,
        "outputtokens completiontokens generatedtokens generationtokens responsetokens decodetokens outputtokencount \
        tokensoutput tokensout outtokens outputlength outputlen responselength osl outputtokenstotal",
    ),
    (
        Field::Reasoning,
        "reasoningtokens reasoningoutputtokens outputreasoningtokens tokensreasoning thinkingtokens",
    ),
    (Field::Total, "totaltokens totaltokencount tokenstotal tokens tokencount"),
    (Field::Model, "model modelname modelversion modelid requestmodel responsemodel deployment"),
    (
        Field::Tenant,
        "tenant tenantid tenantname customer customerid customername organization organizationid org orgid \
        teamalias team teamid account client clientid enduser workspace workspaceid project projectname projectid user userid",
    ),
    (Field::Feature, "feature featurename usecase appname app application endpoint route operation"),
    (Field::Plan, "plan planname customerplan pricingplan priceplan billingplan subscriptionplan plantier"),
    (
        Field::Id,
        "responseid completionid messageid generationid spanid observationid requestid reqid callid id uuid",
    ),
    (Field::Parent, "parentspanid parentid"),
    (Field::Trace, "traceid"),
    (Field::Session, "session sessionid conversationid conversation"),
    (Field::Blocks, "hashids blockhashes"),
    (Field::RequestMark, "latency latencyms ttft ttftms durationms finishreason stopreason"),
];

const BARE: &[(Field, &str)] = &[
    (Field::Input, "input prompt in"),
    (Field::Cached, "cached"),
    (Field::Output, "output completion generation generated out"),
    (Field::Reasoning, "reasoning"),
    (Field::Requests, "count n request req"),
];

/// Words that change nothing in a count's name.
const FILLER: &str = "total sum num number of n usage vllm sglang tgi llamacpp litellm metric rate irate rate1m rate5m increase cumulative running \
    counter last delta per second sec s minute min hour day avg average mean";
/// Words that change nothing in a time's name.
const TIME_FILLER: &str =
    "utc local unix epoch s sec secs seconds ms millis milliseconds us µs micros microseconds ns nanos nano";
/// Words that make a column something other than a count of tokens or requests.
const NOT_COUNTS: &str = "cost costs price usd spend amount limit max maximum min minimum median p50 p90 p95 p99 peak \
    latency time duration seconds ms ratio share percent pct bucket created failed failure error errors throttled search \
    fetch storage waiting active accepted rejected remaining budget id statistic breakdown parameters throughput size";

static NAMES: LazyLock<HashMap<&str, (Field, usize)>> = LazyLock::new(|| {
    let lists = SYNONYMS.iter().chain(vendors::ALL.iter().flat_map(|vendor| vendor.names));
    let names = lists.flat_map(|(field, names)| names.split_whitespace().map(|name| (name, *field)));
    names.enumerate().map(|(rank, (name, field))| (name, (field, rank))).collect()
});

/// What a column means in a file of this layout, or of none.
pub fn meaning_in(layout: Option<&Layout>, name: &str) -> Option<Meaning> {
    let (fields, squashed) = (layout.map_or(&[][..], |layout| layout.fields), squash(name));
    match fields.iter().find(|(pattern, _)| fits(&squashed, pattern)) {
        Some(&(_, field)) => Some(Meaning { field, fit: Fit::Exact, rank: 0, values: None }),
        None => meaning(name),
    }
}

pub fn field(name: &str) -> Option<Field> {
    meaning(name).map(|meaning| meaning.field)
}

pub fn meaning(name: &str) -> Option<Meaning> {
    let base = base_name(&split_unit(Some(name).filter(|name| name.len() <= 400)?).1);
    let (parents, key) = split_path(&base);
    let (parent, key_words) = (squash(parents.rsplit('.').next().unwrap_or("")), words(key));
    // In an object of token counts, `input` is short for `input_tokens`.
    let of_tokens = fits(&parent, "*usage|*tokens|*tokencount|*tokencounts|*details");
    let (field, fit, rank) = exact(&format!("{parent}{}", squash(key)))
        .or_else(|| exact(&squash(key)).filter(|_| key != "id" || fits(&parent, "|data|body|result")))
        .or_else(|| by_words(&key_words, parents.is_empty()))
        .or_else(|| by_words(&words(&format!("{key} tokens")), false).filter(|_| of_tokens))?;
    // What stands under `input_tokens_details` and the like is a part of that count.
    let field = match field {
        _ if !field.is_count() => field,
        _ if words(parents).iter().any(|word| is_among(word, NOT_COUNTS)) => return None,
        _ if !parent.ends_with("details") || parent.ends_with("usagedetails") => field,
        Field::Cached | Field::CacheRead => Field::Cached,
        Field::CacheWrite | Field::Reasoning => field,
        _ => return None,
    };
    Some(Meaning { field, fit, rank, values: values(&key_words, field).filter(|_| field.is_count()) })
}

fn exact(name: &str) -> Option<(Field, Fit, usize)> {
    NAMES.get(name).map(|&(field, rank)| (field, Fit::Exact, rank))
}

fn by_words(words: &[String], at_top: bool) -> Option<(Field, Fit, usize)> {
    let without = |filler: &str| {
        words.iter().map(String::as_str).filter(|word| !is_among(word, filler)).collect::<Vec<_>>()
    };
    let time = exact(&without(TIME_FILLER).concat());
    if let Some(time) = time.filter(|(field, ..)| matches!(field, Field::Time | Field::End)) {
        return Some(time);
    }
    let mut rest = without(FILLER);
    // `input_tokens_per_request` is a mean of input tokens.
    if words.windows(2).any(|pair| pair == ["per", "request"]) {
        rest.retain(|word| *word != "request");
    }
    // `min_input_tokens` and `num_requests_running` are no totals.
    let is_gauge = words.first().is_some_and(|word| word == "min")
        || words.iter().any(|word| word == "running") && !rest.contains(&"tokens");
    if is_gauge || rest.iter().any(|word| is_among(word, NOT_COUNTS)) {
        return None;
    }
    let known = exact(&rest.concat()).filter(|(field, ..)| field.is_count());
    let bare = || BARE.iter().find(|(_, names)| at_top && is_among(&rest.concat(), names));
    known
        .map(|(field, fit, rank)| (field, fit, rank + 1_000))
        .or_else(|| Some((bare()?.0, Fit::Bare, 0)))
        .or_else(|| Some((partial(&rest, at_top)?, Fit::Partial, 0)))
}

fn partial(words: &[&str], at_top: bool) -> Option<Field> {
    let has = |list: &str| words.iter().any(|word| is_among(word, list));
    let is_input = has("input prompt prefill inp");
    let is_output = has("output completion generation generated decode response outp");
    Some(match () {
        () if !has("token tokens tok tpm tps") => {
            (has("requests invocations") && at_top).then_some(Field::Requests)?
        }
        () if has("uncached") || has("cache cached") && has("miss no non") => Field::Uncached,
        () if has("cache cached") && has("write written creation") => Field::CacheWrite,
        () if has("cache cached cchd") => {
            if has("read") {
                Field::CacheRead
            } else {
                Field::Cached
            }
        }
        () if has("tool") && !is_output && words.len() < 5 => Field::ToolInput,
        () if is_input && !is_output => {
            if has("input") {
                Field::Input
            } else {
                Field::Prompt
            }
        }
        // More words than these name a model, as in `grok 4 fast reasoning output tokens`.
        () if has("reasoning thinking") && words.len() < 5 => Field::Reasoning,
        () if is_output && !is_input => Field::Output,
        () => return None,
    })
}

fn values(words: &[String], field: Field) -> Option<Values> {
    let has = |list: &str| words.iter().any(|word| is_among(word, list));
    let per = |list: &str| words.windows(2).any(|pair| pair[0] == "per" && is_among(&pair[1], list));
    if per("minute min m") || has("rpm tpm") {
        Some(Values::PerMinute)
    } else if per("second sec s") || has("rate irate rate1m rate5m rps qps tps") {
        Some(Values::PerSecond)
    } else if per("hour h") {
        Some(Values::PerHour)
    } else if field != Field::Requests && (per("request") || has("avg average mean")) {
        Some(Values::PerRequest)
    } else if has("cumulative running counter") {
        Some(Values::Counter)
    } else {
        has("increase").then_some(Values::Counts)
    }
}

#[cfg(test)]
mod tests {
    use super::{Field::*, *};

    #[test]
    fn names_are_known_however_they_are_written() {
        for (name, expected) in [
            ("CONTEXTTOKENS", Prompt),
            ("Total Input Tokens", Input),
            ("response.body.usage.prompt_tokens", Prompt),
            ("usage.input_token_details.cache_read", Cached),
            ("usageDetails.input_cache_read", CacheRead),
            ("sum(rate(vllm:generation_tokens_total{pod=\"a\"}[5m]))", Output),
            ("llm_tokens_total{pod=\"a\", type=\"cacheRead\"}", CacheRead),
            ("vllm:request_prompt_tokens_count", Requests),
            ("gpt-4.1 prompt tokens", Prompt),
            ("Time (UTC)", Time),
            ("bin_start_seconds", Time),
        ] {
            assert_eq!(field(name), Some(expected), "{name}");
        }
    }

    #[test]
    fn money_limits_and_timings_are_not_counts() {
        for name in [
            "input_cost_per_token",
            "costDetails.input",
            "max_output_tokens",
            "web_search_requests",
            "vllm:num_requests_running",
            "vllm:request_prompt_tokens_bucket",
            "vllm:request_generation_tokens_count",
            "vllm:time_per_output_token_seconds_sum",
            "api_key",
        ] {
            assert_eq!(field(name), None, "{name}");
        }
    }
}
