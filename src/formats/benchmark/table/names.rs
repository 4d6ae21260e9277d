//! What people call the figures of a load test. A name that is not here is asked about.

use super::role::Role::{self, *};
pub(super) use crate::formats::text::name::words;

/// Names without their statistic and unit, as letters and digits. Of two columns, the earlier name wins.
#[rustfmt::skip]
const NAMES: &[(Role, &str)] = &[
    (Concurrency, "maxconcurrency maxrequestconcurrency maximumrequestconcurrency maxconc concurrency numconcurrency conc \
        concurrencylevel requestconcurrency concurrentrequests numconcurrentrequests concurrentusers concurrent users \
        numusers clients numclients virtualusers vus streams parallel parallelrequests batchsize batch bs c 并发数 并发"),
    (RequestRate, "requestrate reqrate trafficrequestrate requestrateconfigured arrivalrate targetrate offeredrate \
        offeredload rate"),
    (Arrivals, "arrivals"),
    (Requests, "numrequests completed successfulrequests completedrequests succeedrequests successrequests successful \
        numcompletedrequests requestcount requests totalrequests numprompts prompts nrequests"),
    (FailedRequests, "failedrequests failed errors numerrors errorcount failures"),
    (SuccessShare, "successshare successrate success"),
    (InputTokens, "inputtokens prompttokens inputtokensperrequest numinputtokens inputsequencelength inputseqlen \
        inputlength inputlen isl promptlength promptlen intokens tokensin intok inputtok prompttok inlen randominputlen \
        inputlengthtokens promptsize inputsize input prompt in 输入长度"),
    (OutputTokens, "outputtokens completiontokens generatedtokens outputtokensperrequest numoutputtokens \
        outputsequencelength outputseqlen outputlength outputlen osl genlen gentokens outtokens tokensout outtok \
        outputtok outlen randomoutputlen outputlengthtokens outputsize output out 输出长度"),
    (Lengths, "lengths islosl islperosl inputoutput inputperoutput inputperoutputtokens inputperoutputlength inperout"),
    (TotalInputTokens, "totalinputtokens totalprompttokens totalinput"),
    (TotalOutputTokens, "totaloutputtokens totalgeneratedtokens totalcompletiontokens totaloutput"),
    (CachedInputTokens, "cachedinputtokens cachedtokens cachedprompttokens"),
    (CachedShare, "cachedshare cachehitrate prefixcachehitrate kvcachehitrate cachehitratio prefixhitrate cachehit"),
    (LengthSpread, "lengthspread"),
    (TtftMs, "ttft timetofirsttoken timetofirsttokenttft ttftlatency firsttokenlatency firsttoken firsttokentime ftl"),
    (TpotMs, "tpot timeperoutputtoken timeperoutputtokentpot tpotpertoken timepertoken itl intertokenlatency \
        intertokenlatencyitl itlpertoken tbt timebetweentokens"),
    (LatencyMs, "latency e2el e2e e2elatency endtoendlatency requestlatency reqlatency latencye2e totallatency lat \
        latencyperrequest responsetime"),
    (Gpus, "gpucount numgpus ngpus gpus numgpu gpunum"),
    (Gpu, "gpu gputype gpuname gpumodel hardware hw accelerator device"),
    (Model, "model modelid modelname"),
    (Engine, "engine framework server runtime backend"),
];

const MEANS: [&str; 3] = ["mean", "avg", "average"];
const MEDIANS: [&str; 4] = ["median", "p50", "med", "mdn"];
const OTHER_STATISTICS: [&str; 9] =
    ["std", "stddev", "stdev", "sd", "min", "max", "peak", "percentile", "goodput"];
const MILLISECONDS: [&str; 5] = ["ms", "msec", "millis", "millisecond", "milliseconds"];
const MICROSECONDS: [&str; 7] = ["us", "µs", "μs", "usec", "micros", "microsecond", "microseconds"];
const NANOSECONDS: [&str; 5] = ["ns", "nsec", "nanos", "nanosecond", "nanoseconds"];
const SECONDS: [&str; 5] = ["s", "sec", "secs", "second", "seconds"];
const FILLERS: [&str; 6] = ["info", "number", "of", "the", "pct", "percent"];

/// What a column's name says.
#[derive(Debug, Clone, Copy)]
pub(super) struct Guess {
    pub role: Role,
    /// The lowest wins where several columns could give a figure.
    pub rank: usize,
    pub is_mean: bool,
    pub is_median: bool,
    /// A time with no unit, or a throughput that does not say of what. The figures have to settle it.
    pub is_open: bool,
}

/// A column's name, apart from any unit that no role has.
pub(super) struct Units {
    /// As if its times were in milliseconds and its rates for a second.
    words: Vec<String>,
    /// The milliseconds in its unit of time, if that is finer.
    pub ms: Option<f64>,
    /// The seconds that its rate is for, if those are a minute or an hour.
    pub per_s: Option<f64>,
}

impl Units {
    pub fn of(name: &str) -> Self {
        let mut found = Self { words: Vec::new(), ms: None, per_s: None };
        for word in words(name) {
            let is_rate = found.words.last().is_some_and(|last| last == "per");
            let (usual, ms, per_s) = match word.as_str() {
                unit if MICROSECONDS.contains(&unit) => ("ms", Some(1e-3), None),
                unit if NANOSECONDS.contains(&unit) => ("ms", Some(1e-6), None),
                "min" | "minute" if is_rate => ("s", None, Some(60.0)),
                "h" | "hr" | "hour" if is_rate => ("s", None, Some(3_600.0)),
                "tpm" => ("tps", None, Some(60.0)),
                "rpm" | "qpm" => ("rps", None, Some(60.0)),
                other => (other, None, None),
            };
            found.words.push(usual.to_owned());
            (found.ms, found.per_s) = (found.ms.or(ms), found.per_s.or(per_s));
        }
        found
    }
}

pub(super) fn guess(name: &str) -> Option<Guess> {
    let Units { words, ms, per_s } = Units::of(name);
    let has = |any: &[&str]| words.iter().any(|word| any.contains(&word.as_str()));
    let asides = [&MEANS[..], &MEDIANS, &MILLISECONDS, &SECONDS, &FILLERS].concat();
    let kept: Vec<&str> = words.iter().map(String::as_str).filter(|word| !asides.contains(word)).collect();
    let is_per_second = words.windows(2).any(|pair| pair[0] == "per" && SECONDS.contains(&pair[1].as_str()));
    let (role, rank, is_open) = match listed(&kept).filter(|_| !is_per_second) {
        Some((role @ (TtftMs | TpotMs | LatencyMs), rank)) if has(&SECONDS) => {
            (role.in_seconds(), rank, false)
        }
        Some((role @ (TtftMs | TpotMs | LatencyMs), rank)) => (role, rank, !has(&MILLISECONDS)),
        // `Input (ms)` is a time, whatever else it says.
        Some(_) if has(&MILLISECONDS) || has(&SECONDS) => return None,
        Some((role, rank)) => (role, rank, false),
        None if is_statistic(name) => return None,
        None if is_per_second
            || has(&["throughput", "speed", "tput", "thr", "thpt", "tps", "rps", "qps", "tokps"]) =>
        {
            let (role, is_open) = rate(&words)?;
            (role, kept.len() + 20 * usize::from(is_open), is_open)
        }
        None => return None,
    };
    let (is_mean, is_median) = (has(&MEANS), has(&MEDIANS));
    let rank = rank
        + 1_000 * usize::from(is_median)
        + 2 * usize::from(ms.or(per_s).is_some())
        + usize::from(!is_mean);
    Some(Guess { role, rank, is_mean, is_median, is_open })
}

/// The result that a column seems to hold, though its name as a whole is not known, as in `TTFT (ticks)`.
pub(super) fn hinted(name: &str) -> Option<Role> {
    let role = words(name).iter().find_map(|word| match word.as_str() {
        "ttft" => Some(TtftMs),
        "tpot" | "itl" => Some(TpotMs),
        _ => None,
    });
    role.filter(|_| guess(name).is_none() && !is_statistic(name))
}

/// How many different figures these names give.
pub(super) fn known<'a>(names: impl Iterator<Item = &'a String>) -> usize {
    let named = names.filter(|name| name.starts_with(|mark: char| !mark.is_ascii_digit()));
    named.filter_map(|name| guess(name)).fold(0u64, |seen, guess| seen | 1 << guess.role as u8).count_ones()
        as usize
}

/// Whether a column holds a percentile, an extreme or a deviation.
pub(super) fn is_statistic(name: &str) -> bool {
    let is_percentile =
        |word: &str| word != "p50" && word.strip_prefix('p').is_some_and(|rank| rank.parse::<u32>().is_ok());
    Units::of(name).words.iter().any(|word| is_percentile(word) || OTHER_STATISTICS.contains(&word.as_str()))
}

/// Of a column such as `TTFT p50/p99 (ms)`, whose cells hold several statistics: its name with only the
/// mean or the median, and that one's place in a cell.
pub(super) fn central_statistic(name: &str) -> Option<(String, usize)> {
    let spaced = name.replace(" / ", "/");
    let list =
        spaced.split([' ', '(', ')']).find(|word| word.contains('/') && word.split('/').all(is_qualifier))?;
    let place = |names: &[&str]| list.split('/').position(|own| names.contains(&own.to_lowercase().as_str()));
    let place = place(&MEANS).or(place(&MEDIANS))?;
    Some((spaced.replace(list, list.split('/').nth(place)?), place))
}

/// Whether a cell only qualifies the name above it, as `mean` or `ms` does.
pub(super) fn is_qualifier(cell: &str) -> bool {
    let qualifiers =
        [&MEANS[..], &MEDIANS, &MILLISECONDS, &SECONDS, &["tok", "tokens", "req", "per"]].concat();
    Units::of(cell).words.iter().all(|word| qualifiers.contains(&word.as_str()) || is_statistic(word))
}

/// Whether a column tells when something happened, as those of usage do.
pub(super) fn is_time(name: &str) -> bool {
    let words = Units::of(name).words;
    let moments = [
        "timestamp",
        "date",
        "datetime",
        "minute",
        "hour",
        "day",
        "week",
        "month",
        "created",
        "start",
        "arrival",
        "arrived",
        "bucket",
        "ts",
    ];
    words == ["time"] || words.iter().any(|word| moments.contains(&word.as_str()))
}

/// The load that the head of a run's column names, such as `8 clients` or `qps=2.5`.
pub(super) fn load_in_title(title: &str) -> Option<(Role, &str)> {
    let is_digit = |mark: char| mark.is_ascii_digit();
    let number = &title[title.find(is_digit)?..=title.rfind(is_digit)?];
    number.parse::<f64>().ok()?;
    let name = title.replacen(number, " ", 1);
    let role = guess(&name).or_else(|| guess(&format!("{}s", name.trim())))?.role;
    match role {
        Concurrency | RequestRate => Some((role, number)),
        RequestThroughput => Some((RequestRate, number)),
        _ => None,
    }
}

/// The role and rank of a listed name, which may end in the unit `tokens`.
fn listed(words: &[&str]) -> Option<(Role, usize)> {
    let find = |stem: String| {
        NAMES
            .iter()
            .find_map(|(role, names)| Some((*role, 2 * names.split(' ').position(|name| name == stem)?)))
    };
    find(words.concat()).or_else(|| find(words.strip_suffix(&["tokens"])?.concat()))
}

/// What a figure for each second counts, and whether that is still open.
fn rate(words: &[String]) -> Option<(Role, bool)> {
    let has = |any: &[&str]| words.iter().any(|word| any.contains(&word.as_str()));
    let is_per =
        |any: &[&str]| words.windows(2).any(|pair| pair[0] == "per" && any.contains(&pair[1].as_str()));
    let is_output = has(&["output", "out", "gen", "generation", "generated", "completion"]);
    let is_tokens = is_output || has(&["tok", "toks", "token", "tokens", "tps", "t"]);
    if has(&["input", "in", "prompt", "prefill", "pp", "dollar", "watt", "cost", "mb", "gb", "bytes"]) {
        return None;
    }
    Some(match () {
        () if has(&["user", "interactivity"]) || is_per(&["request", "req", "query", "stream", "client"]) => {
            (SpeedPerUser, false)
        }
        () if !is_tokens && has(&["rate", "target", "offered", "configured"]) => (RequestRate, false),
        () if !is_tokens && has(&["request", "requests", "req", "reqs"]) => (RequestThroughput, false),
        // Sent or completed: it depends on whether the table has another load.
        () if !is_tokens && has(&["rps", "qps"]) => {
            (RequestThroughput, !has(&["achieved", "actual", "throughput"]))
        }
        () if is_per(&["gpu"]) => (ThroughputPerGpu, !is_output),
        () if is_output => (Throughput, false),
        () if has(&["total"]) => (TotalThroughput, true),
        () => (Throughput, true),
    })
}
