//! The `[profile]` table: imported usage as totals by the step.

use std::{ops::RangeInclusive, sync::Arc};

use serde_json::{Value, json};

pub use super::keys::{COLUMNS, column};
use super::{
    keys::{Keys, TOTAL, plain},
    roster,
};
use crate::engine::{
    demand::{
        Burstiness, Clock, Load, Profile, RequestSize, Timeline, burst,
        sharing::Sharing,
        usage::{ModelUse, Part, TenantSeries, UsageSettings},
    },
    param::ParamError,
    scenario::{MAX_WORKLOADS, keys::drop_nulls},
};

/// The table that holds imported usage, beside the settings' own keys.
pub const PROFILE: &str = "profile";

/// The list that holds the same table again for each workload's filters.
pub const PARTS: &str = "parts";
const MAX_MODELS: usize = 500_000;
pub const MAX_STEPS: usize = 1_000_000;
const MAX_TENANTS: usize = 64;
const MAX_SIZES: usize = 1_024;
/// From the year 1 to the year 9000, which leaves room for forecasts within the calendar.
const TIME_S: RangeInclusive<f64> = -6.2e10..=2.2e11;

pub fn store(profile: &Profile) -> Value {
    // Taken apart in full, so that a new field cannot be forgotten here.
    let Profile {
        source,
        timeline: Timeline { clock, start_s, step_s, len },
        loads,
        covered_s,
        missing,
        has_requests,
        has_input,
        has_output,
        from_log,
        rounded,
        sizes,
        burstiness,
        sharing,
        tenants,
        median_tenant_share,
        customers,
        models,
        parts,
    } = profile;
    let mut table = json!({
        "source": source,
        "from_log": from_log,
        "rounded": rounded,
        "start_s": start_s,
        "step_s": step_s,
        "steps": len,
        "covered_s": [plain(covered_s.0), plain(covered_s.1)],
        "missing": missing,
        "sizes": sizes.iter().map(|size| [size.input_tokens, size.output_tokens]).collect::<Vec<_>>(),
    });
    if let Clock::Calendar { zone, offsets } = clock {
        table["zone"] = json!(zone);
        table["zone_offsets_s"] = json!(offsets);
    }
    if let Some(Burstiness { variation, duration_s }) = burstiness {
        table["burstiness"] = json!({ "variation": variation, "duration_s": duration_s });
    }
    if let Some(sharing) = sharing {
        table["sharing"] = json!(sharing);
    }
    if let Some(share) = median_tenant_share {
        table["median_tenant_share"] = json!(share);
    }
    let has_cached = loads.iter().any(|load| load.cached_input_tokens > 0.0);
    for (index, present) in [*has_requests, *has_input, has_cached, *has_output].into_iter().enumerate() {
        if present {
            table[COLUMNS[index]] = column(loads, index);
        }
    }
    table["tenants"] = tenants.iter().map(store_tenant).collect();
    if let Some(customers) = customers {
        table["customers"] = roster::store(customers);
    }
    if !models.is_empty() {
        table["models"] = json!(models);
        drop_nulls(&mut table["models"]);
    }
    if !parts.is_empty() {
        table[PARTS] = parts.iter().map(store_part).collect();
    }
    table
}

fn store_part(part: &Part) -> Value {
    let mut table = store(&part.profile);
    table["usage"] = json!(part.usage);
    drop_nulls(&mut table["usage"]);
    table
}

/// A share that never changes is stored once.
fn store_tenant(tenant: &TenantSeries) -> Value {
    let is_constant = tenant.shares.windows(2).all(|pair| pair[0] == pair[1]);
    let shares = tenant.shares.iter().take(if is_constant { 1 } else { usize::MAX });
    // By way of its text, so that 0.3 is not widened to 0.30000001192092896.
    let shares: Value = shares.map(|share| plain(share.to_string().parse().unwrap_or(0.0))).collect();
    json!({ "name": tenant.name, "shares": shares })
}

pub fn load(table: Value) -> Result<Profile, ParamError> {
    let mut keys = Keys::of(table, PROFILE.to_owned())?;
    // Each workload has one, and so has each pool.
    let part = |(index, table): (usize, Value)| {
        let mut keys = Keys::of(table, format!("{PROFILE}.{PARTS}.{index}"))?;
        let usage = keys.entries.shift_remove("usage").ok_or_else(|| keys.absent("usage"))?;
        Ok(Part {
            usage: keys.checked("usage", UsageSettings::TABLE, usage)?,
            profile: load_totals(keys)?.into(),
        })
    };
    let parts = keys
        .tables(PARTS, 2 * MAX_WORKLOADS)?
        .into_iter()
        .enumerate()
        .map(part)
        .collect::<Result<_, ParamError>>()?;
    Ok(Profile { parts, ..load_totals(keys)? })
}

fn load_totals(mut keys: Keys) -> Result<Profile, ParamError> {
    let timeline = load_timeline(&mut keys)?;
    let steps = timeline.len;
    let [requests, input, cached, output] = COLUMNS.map(|name| keys.series(name, (steps, "step"), TOTAL));
    let (requests, input, cached, output) = (requests?, input?, cached?, output?);
    let at = |column: &Option<Vec<f64>>, step: usize| column.as_ref().map_or(0.0, |column| column[step]);
    let loads = (0..steps).map(|step| Load {
        requests: at(&requests, step),
        input_tokens: at(&input, step),
        cached_input_tokens: at(&cached, step),
        output_tokens: at(&output, step),
    });
    let loads: Vec<Load> = loads.collect();
    if let Some(step) = loads.iter().position(|load| load.cached_input_tokens > load.input_tokens * 1.000_001)
    {
        let problem = "it is more than the step's input_tokens, which include the cached ones";
        return Err(keys.error(&format!("cached_input_tokens.{step}"), problem));
    }
    let whole = (timeline.time_s(0), timeline.end_s());
    let covered =
        |(from_s, to_s): &(f64, f64)| from_s <= to_s && TIME_S.contains(from_s) && TIME_S.contains(to_s);
    let in_steps = |ranges: &Vec<(usize, usize)>| ranges.iter().all(|&(from, to)| from <= to && to <= steps);
    let few = |sizes: &Vec<(u32, u32)>| sizes.len() <= MAX_SIZES;
    let sizes = keys.take("sizes", "a short list of [input tokens, output tokens]", few)?.unwrap_or_default();
    let profile = Profile {
        source: keys.take("source", "text in quotes", |_| true)?.unwrap_or_default(),
        covered_s: keys.take("covered_s", "[from, to] in seconds", covered)?.unwrap_or(whole),
        missing: keys.take("missing", "a list of [from step, to step]", in_steps)?.unwrap_or_default(),
        from_log: keys.take("from_log", "true or false", |_| true)?.unwrap_or_default(),
        rounded: keys.take("rounded", "true or false", |_| true)?.unwrap_or_default(),
        sizes: sizes
            .into_iter()
            .map(|(input_tokens, output_tokens)| RequestSize { input_tokens, output_tokens })
            .collect(),
        burstiness: load_burstiness(&mut keys)?,
        sharing: load_sharing(&mut keys)?,
        tenants: load_tenants(&mut keys, steps)?,
        median_tenant_share: keys
            .take("median_tenant_share", "a share from 0 to 1", |share| (0.0..=1.0).contains(share))?,
        customers: roster::load(&mut keys)?.map(Arc::new),
        models: load_models(&mut keys)?,
        parts: Vec::new(),
        has_requests: requests.is_some(),
        has_input: input.is_some(),
        has_output: output.is_some(),
        timeline,
        loads,
    };
    keys.finish().map(|()| profile)
}

fn load_timeline(keys: &mut Keys) -> Result<Timeline, ParamError> {
    let offsets_hold = |offsets: &Vec<(i64, i32)>| {
        offsets.is_sorted() && offsets.iter().all(|(_, offset_s)| offset_s.unsigned_abs() < 100_000)
    };
    let offsets =
        keys.take("zone_offsets_s", "a list of [from, seconds ahead of UTC] in order", offsets_hold)?;
    let clock = match keys.take("zone", "a time zone's name in quotes", |_| true)? {
        Some(zone) => Clock::Calendar { zone, offsets: offsets.unwrap_or_default() },
        None => Clock::Relative,
    };
    let timeline = Timeline {
        clock,
        start_s: keys.whole("start_s", TIME_S)? as i64,
        step_s: keys.whole("step_s", 1.0..=366.0 * 86_400.0)? as u32,
        len: keys.whole("steps", 1.0..=MAX_STEPS as f64)? as usize,
    };
    if TIME_S.contains(&timeline.end_s()) {
        Ok(timeline)
    } else {
        Err(keys
            .error("steps", "they run past the year 9000. Check start_s and step_s, which are in seconds"))
    }
}

fn load_burstiness(keys: &mut Keys) -> Result<Option<Burstiness>, ParamError> {
    let Some(table) = keys.entries.shift_remove("burstiness") else { return Ok(None) };
    let mut keys = Keys::of(table, keys.key("burstiness"))?;
    let variation = keys.number("variation", 0.0..=burst::MAX_VARIATION)?;
    let duration_s = keys.number("duration_s", burst::SHORTEST_SPELL_S..=burst::LONGEST_SPELL_S)?;
    keys.finish().map(|()| Some(Burstiness { variation, duration_s }))
}

fn load_sharing(keys: &mut Keys) -> Result<Option<Sharing>, ParamError> {
    keys.entries
        .shift_remove("sharing")
        .map(|table| keys.checked("sharing", Sharing::TABLE, table))
        .transpose()
}

fn load_tenants(keys: &mut Keys, steps: usize) -> Result<Vec<TenantSeries>, ParamError> {
    let tables = keys.tables("tenants", MAX_TENANTS)?;
    let tenant = |(index, table): (usize, Value)| {
        let len = if table["shares"].as_array().is_some_and(|shares| shares.len() == 1) { 1 } else { steps };
        let mut keys = Keys::of(table, keys.key(&format!("tenants.{index}")))?;
        let name = keys.take("name", "text in quotes", |_| true)?.ok_or_else(|| keys.absent("name"))?;
        let shares =
            keys.series("shares", (len, "step"), 0.0..=1.000_01)?.ok_or_else(|| keys.absent("shares"))?;
        let shares = shares.iter().cycle().take(steps).map(|share| *share as f32).collect();
        keys.finish().map(|()| TenantSeries { name, shares })
    };
    tables.into_iter().enumerate().map(tenant).collect()
}

fn load_models(keys: &mut Keys) -> Result<Vec<ModelUse>, ParamError> {
    let tables = keys.tables("models", MAX_MODELS)?.into_iter().enumerate();
    tables.map(|(index, table)| keys.checked(&format!("models.{index}"), ModelUse::TABLE, table)).collect()
}
