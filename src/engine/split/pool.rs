//! The workloads of a pool as one demand, so that they share its GPUs in time.

use std::sync::Arc;

use super::{align, unit::Member};
use crate::engine::{
    demand::{
        Demand, DemandSettings, Load, Profile, RequestSize, Stream,
        sharing::Sharing,
        usage::{Dimension, ModelUse, UsageSettings},
    },
    param::Span,
    scenario::{Scenario, Settings},
    stats::ratio,
};

const SIZES: f64 = 64.0;

/// Under the strictest of their targets. `part` finds the totals of the rows under a filter.
pub fn joined(
    top: &Settings,
    members: &[Member],
    part: impl Fn(&UsageSettings) -> Option<Arc<Profile>>,
) -> Scenario {
    let all: Vec<&Settings> = members.iter().map(|member| &member.scenario.settings).collect();
    let mut settings = all[0].clone();
    for other in &all {
        let target = &mut settings.target;
        target.ttft_ms = target.ttft_ms.min(other.target.ttft_ms);
        target.tpot_ms = target.tpot_ms.min(other.target.tpot_ms);
        target.percentile = target.percentile.max(other.target.percentile);
    }
    let are_imported = members.iter().all(|member| member.scenario.profile.is_some());
    if let Some((profile, usage)) =
        usage_of(&all).filter(|_| are_imported).and_then(|usage| Some((part(&usage)?, usage)))
    {
        return Scenario { settings: Settings { usage, ..settings }, profile: Some(profile) };
    }
    // The sum is kept without the factors that they have in common, so that those still act on it.
    let common = |factor: fn(&DemandSettings) -> f64| match factor(&all[0].demand) {
        first if all.iter().all(|other| factor(&other.demand) == first) => first,
        _ => Some(factor(&top.demand)).filter(|factor| *factor > 0.0).unwrap_or(1.0),
    };
    (settings.demand.scale, settings.demand.prompt_scale) =
        (common(|it| it.scale), common(|it| it.prompt_scale));
    settings.usage = top.usage.clone();
    Scenario { profile: Some(Arc::new(summed(members, &settings.demand))), settings }
}

/// The one filter that keeps the rows of all of them, if there is one and they are scaled alike. Their log can then
/// be replayed.
pub fn usage_of(members: &[&Settings]) -> Option<UsageSettings> {
    let first = members
        .first()
        .filter(|first| members.len() > 1 && members.iter().all(|it| it.demand == first.demand))?;
    Dimension::ALL.into_iter().find_map(|dimension| {
        let with = |usage: &UsageSettings, names: Vec<String>| {
            let mut usage = usage.clone();
            *[&mut usage.models, &mut usage.tenants, &mut usage.features]
                .into_iter()
                .nth(dimension as usize)? = names;
            Some(usage)
        };
        let mut names: Vec<String> = Vec::new();
        for member in members {
            let own = dimension.filter(&member.usage);
            if own.is_empty()
                || own.iter().any(|name| names.contains(name))
                || with(&member.usage, Vec::new()) != with(&first.usage, Vec::new())
            {
                return None;
            }
            names.extend_from_slice(own);
        }
        with(&first.usage, names)
    })
}

fn summed(members: &[Member], pool: &DemandSettings) -> Profile {
    let steps_s = || {
        members
            .iter()
            .map(|it| it.scenario.profile.as_ref().map_or(Span::HOUR.seconds(), |it| it.timeline.step_s))
    };
    let step_s = steps_s().min().unwrap_or(1);
    let relative = |own: f64, pool: f64| if own == pool { 1.0 } else { own / pool };
    let scale = |member: &Member| relative(member.scenario.settings.demand.scale, pool.scale);
    let demand = |member: &Member| {
        let (source, own) = (member.scenario.source(), &member.scenario.settings.demand);
        let settings = DemandSettings {
            scale: scale(member),
            prompt_scale: relative(own.prompt_scale, pool.prompt_scale),
            ..own.clone()
        };
        source.refine(source.demand(&settings), &settings, step_s)
    };
    let demands: Vec<Demand> = members.iter().map(demand).collect();
    let base = align::base(
        members.iter().zip(&demands).map(|(member, demand)| (&member.scenario, &demand.timeline)),
    );
    let Demand { timeline, covered_s, missing_s, .. } = &demands[base];
    let (mut loads, mut streams) = (vec![Load::default(); timeline.len], Vec::new());
    for (member, demand) in members.iter().zip(&demands) {
        let own = align::aligned(&member.scenario, &demand.timeline, &demand.loads(), timeline);
        loads.iter_mut().zip(own).for_each(|(sum, load)| *sum += load);
        streams.extend(
            demand.streams.iter().map(|stream| (stream, ratio(stream.total().requests, demand.known_s()))),
        );
    }
    let per_s = |demand: &Demand| demand.total() * ratio(1.0, demand.known_s());
    let sharings: Vec<_> = demands.iter().map(Demand::sharing).collect();
    let sharings: Vec<_> = sharings.iter().map(Option::as_ref).zip(demands.iter().map(per_s)).collect();
    let imported = || members.iter().filter_map(|member| Some((member, member.scenario.profile.as_ref()?)));
    let scaled = |member: &Member, model: &ModelUse| ModelUse {
        all: model.all.times(scale(member)),
        batch: model.batch.map(|batch| batch.times(scale(member))),
        billed_cost: model.billed_cost.map(|cost| cost * scale(member)),
        ..model.clone()
    };
    Profile {
        source: imported().next().map_or("the workloads' estimates".to_owned(), |(_, it)| it.source.clone()),
        timeline: timeline.clone(),
        loads,
        covered_s: *covered_s,
        missing: missing_s
            .iter()
            .map(|(from_s, to_s)| (timeline.step_at(*from_s), timeline.step_at(to_s - 1e-3) + 1))
            .collect(),
        has_requests: true,
        has_input: true,
        has_output: true,
        from_log: false,
        rounded: imported().any(|(_, profile)| profile.rounded),
        sizes: sizes(&streams),
        burstiness: imported()
            .filter_map(|(_, it)| it.burstiness)
            .max_by(|a, b| a.variation.total_cmp(&b.variation)),
        sharing: Sharing::merged(&sharings),
        tenants: Vec::new(),
        median_tenant_share: None,
        models: imported()
            .flat_map(|(member, it)| it.models.iter().map(move |model| scaled(member, model)))
            .collect(),
        parts: Vec::new(),
        customers: None,
    }
}

/// Each stream's sizes around its own mean, as often as its rate of requests earns.
fn sizes(streams: &[(&Stream, f64)]) -> Vec<RequestSize> {
    let all: f64 = streams.iter().map(|(_, rate)| rate).sum();
    let of_stream = |&(stream, rate): &(&Stream, f64)| {
        let (total, count) = (stream.total(), (SIZES * ratio(rate, all)).ceil() as usize);
        let tokens = |index: usize, sum: f64, of: fn(&RequestSize) -> u32| {
            let mean: f64 =
                ratio(stream.sizes.iter().map(|size| f64::from(of(size))).sum(), stream.sizes.len() as f64);
            let size = stream.sizes.get((2 * index + 1) * stream.sizes.len() / (2 * count));
            (ratio(sum, total.requests) * size.map_or(1.0, |size| ratio(of(size).into(), mean))).round()
                as u32
        };
        let size = |index: usize| RequestSize {
            input_tokens: tokens(index, total.input_tokens, |size| size.input_tokens),
            output_tokens: tokens(index, total.output_tokens, |size| size.output_tokens),
        };
        (0..count).map(size).collect::<Vec<_>>()
    };
    streams.iter().flat_map(of_stream).collect()
}
